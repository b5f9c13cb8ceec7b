"""Internal: what a drill asks of a person."""

from typing import Literal

from msgspec import Struct

from towerkeeper.games import Game
from towerkeeper.referee.judge import counted

Action = Literal["still", "place", "lift", "knock", "bump", "touch", "clear"]

# Each bout begins and ends with none of its pieces on the tower, so one that goes wrong spoils no other.
# They come in like pairs, since each half of a drill is judged by what the other half taught.
_BOUTS: tuple[tuple[tuple[Action, int], ...], ...] = (
    (("place", 1), ("place", 1), ("lift", 1), ("knock", 1)),
    (("place", 1), ("bump", 0), ("knock", 1)),
    (("place", 1), ("place", 1), ("lift", 1), ("lift", 1)),
    (("place", 1), ("place", 1), ("knock", 2)),
    (("place", 1), ("touch", 0), ("lift", 1)),
    (("place", 1), ("place", 1), ("knock", 1), ("lift", 1)),
)

_INSTRUCTIONS: dict[Action, str] = {
    "still": "Keep your hands off the table for a moment.",
    "place": "Put {pieces} on, as you would in a game.",
    "lift": "Lift {pieces} off, as you would in a game.",
    "knock": "Knock {pieces} off, onto the table and clear of the plate.",
    "bump": "Bump the table, gently enough that nothing falls.",
    "touch": "Touch the tower, and let go. Nothing may fall.",
    "clear": "Take off each {piece} that the drill put on, and any that lies on the plate.",
}


class DrillStep(Struct, frozen=True):
    action: Action
    piece: str
    count: int
    instruction: str


def step(action: Action, piece: str, count: int = 0) -> DrillStep:
    words = {"pieces": counted(count, piece), "piece": piece.replace("-", " ")}
    return DrillStep(action, piece, count, _INSTRUCTIONS[action].format(**words))


def piece_of(game: Game) -> str:
    """The kind of which there are most."""
    return max(game.grams, key=lambda piece: game.handfuls.get(piece, 1))


def opening(game: Game) -> list[DrillStep]:
    return [step("still", piece_of(game)), *(step("place", piece, 1) for piece in game.footing)]


def bouts(game: Game) -> list[list[DrillStep]]:
    return [[step(action, piece_of(game), count) for action, count in bout] for bout in _BOUTS for _ in "ab"]


def preparation(game: Game) -> str:
    pieces = [*(counted(1, piece) for piece in game.footing), f"{counted(2, piece_of(game))} or more"]
    return (
        f"Set {game.rules.title} up as for a new game, on the table where you play it, and have "
        f"{' and '.join(pieces)} to hand. Each step follows by itself. It takes about four minutes."
    )
