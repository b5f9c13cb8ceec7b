"""What a scale cannot tell about Teeter Tower's pieces."""

from collections.abc import Iterator, Mapping

from towerkeeper.games import counted
from towerkeeper.games.teeter_tower.judge import SLACK_DICE, SLACK_SHARE
from towerkeeper.games.teeter_tower.rules import DRAW


def lookalikes(grams: Mapping[str, float]) -> Iterator[str]:
    """Tiles that weigh what a few dice do, within the judge's slack. The rules keep the two dice apart."""
    for tile in ("tile", "capstone-tile"):
        count = min(max(round(grams[tile] / grams["die"]), 1), DRAW)
        few = count * grams["die"]
        # The tile's own share is for how much one of its kind may differ from the mean.
        if abs(grams[tile] - few) <= SLACK_DICE * grams["die"] + SLACK_SHARE * (few + grams[tile]):
            yield (
                f"It cannot tell {counted(1, tile)} ({grams[tile]:.1f} g) from {counted(count, 'die')} "
                f"({few:.1f} g). Press Roll to end each turn, or the referee may have to ask."
            )
