"""How a game looks on the console while nothing is happening."""

from typing import Generic

from towerkeeper.rules import Face
from towerkeeper.rules.state import S
from towerkeeper_hw.outputs import COLOURS, RINGS, Outputs


class Look(Generic[S]):
    """As it is, this shows whose turn it is. Pips above seven are shown as a six and then the rest."""

    short_name = "PLAY"
    """For the menu, in letters that seven segments can form."""

    def steady(self, state: S) -> Outputs:
        seat = state.seat(state.turn)
        return Outputs(pips=seat, display=f"P {seat:2}")

    def die(self, face: Face) -> Outputs:
        if isinstance(face, int):
            return Outputs(pips=face)
        if face in COLOURS:
            return Outputs(colour=face, rings=(face,) if face in RINGS else ())
        return Outputs(colour="white", rings=RINGS)


def seat_and(number: int, seat: int) -> str:
    """Both on four digits, with a dot between them."""
    return f"{seat:2}.{number:2}"
