"""What the rig says during Tipsy Tower."""

from collections.abc import Iterator

from towerkeeper.games import Host, Moment
from towerkeeper.games.tipsy_tower.rules import Tipsy


class TipsyHost(Host[Tipsy]):
    def call(self, moment: Moment[Tipsy]) -> str:
        """A pawn that went on before the rig's roll is news, since it may stand on the wrong ring."""
        if (
            len(moment.moves) > 1
            and moment.moves[0].word() == "roll"
            and moment.state.face in moment.state.rings
        ):
            return moment.text
        return moment.text.rpartition(" placed a pawn. ")[2] if moment.kind == "fell" else ""

    def cue(self, moment: Moment[Tipsy]) -> str | None:
        state = moment.state
        if state.phase == "settle":
            return "Hands off!"
        if state.phase == "place":
            return f"{state.face} ring.".capitalize() if state.face in state.rings else ""
        if state.piles[state.turn] == 1 and state.turn == _leader(state):
            return f"{state.turn}, last pawn!"
        return f"{state.turn}."

    def remarks(self, moment: Moment[Tipsy]) -> Iterator[str]:
        before, state, leader = moment.before, moment.state, _leader(moment.state)
        if state.phase == "settle" and state.height == moment.record:
            return  # Each game without a fall ends at that height.
        if moment.kind == "fell" and before.on_tower - state.on_tower > 2:
            yield moment.pick("Bad luck!", "It happens to everyone.", "What a tumble!")
        if leader != _leader(before):
            yield moment.pick(f"{leader} takes the lead.", f"Now {leader} leads.")
        elif state.piles[leader] == 3 < before.piles[leader]:
            yield f"{leader} leads."
        yield from super().remarks(moment)

    def patience_s(self, state: Tipsy) -> float:
        return 25.0 if state.phase == "place" or state.options.die == "box" else 12.0


def _leader(state: Tipsy) -> str:
    """Whoever wins if nothing more falls: of those with the fewest pawns, the next to play."""
    seat = state.present.index(state.turn)
    return min(state.present[seat:] + state.present[:seat], key=state.piles.__getitem__)
