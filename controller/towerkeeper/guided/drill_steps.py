"""What a drill asks of a person."""

from towerkeeper.games import Game
from towerkeeper.games.judge import counted
from towerkeeper.guided.procedure import DrillAction, Step

# Each round begins and ends with none of its pieces on the tower, so one that goes wrong spoils no other.
_ROUNDS: tuple[tuple[DrillAction, ...], ...] = (
    ("place", "place", "lift", "knock"),
    ("place", "place", "lift", "lift"),
    ("place", "place", "knock", "lift"),
    ("place", "place", "lift", "lift"),
    ("place", "place", "lift", "knock"),
)

ROUNDS_ON_A_STACK = 3
"""Only a tower that rocks has a wire's drag to measure, which takes all of them."""

_INSTRUCTIONS: dict[DrillAction, str] = {
    "still": "Keep your hands off the table for a moment.",
    "place": "Put {one} on, as you would in a game.",
    "lift": "Lift {one} off, as you would in a game.",
    "knock": "Knock {one} off, onto the table and clear of the plate.",
    "clear": "Take off each {piece} that the drill put on, and any that lies on the plate.",
}


def drill_step(game: Game, action: DrillAction, piece: str | None = None) -> Step:
    piece = piece or drilled_piece(game)
    instruction = _INSTRUCTIONS[action].format(one=counted(1, piece), piece=piece.replace("-", " "))
    return Step(
        kind=action, title=game.rules.title, instruction=instruction, game=game.rules.name, piece=piece
    )


def drilled_piece(game: Game) -> str:
    """The kind of which there are most."""
    return max(game.grams, key=lambda piece: game.handfuls.get(piece, 1))


def opening(game: Game) -> list[Step]:
    return [drill_step(game, "still"), *(drill_step(game, "place", piece) for piece in game.footing)]


def rounds(game: Game) -> list[list[Step]]:
    wanted = _ROUNDS if game.tower.rocks else _ROUNDS[:ROUNDS_ON_A_STACK]
    return [[drill_step(game, action) for action in actions] for actions in wanted]


def preparation(game: Game) -> str:
    pieces = [*(counted(1, piece) for piece in game.footing), f"{counted(2, drilled_piece(game))} or more"]
    return (
        f"Set {game.rules.title} up as for a new game, on the table where you play it, and have "
        f"{' and '.join(pieces)} to hand.{' Use all sides of the tower.' * game.tower.rocks} "
        "Each step follows by itself. It takes about two minutes."
    )
