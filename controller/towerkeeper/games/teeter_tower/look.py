"""How Teeter Tower looks on the console."""

from towerkeeper.games import RINGS, Look, Outputs, seat_and
from towerkeeper.games.teeter_tower.rules import Teeter


class TeeterLook(Look[Teeter]):
    short_name = "tEEt"

    def steady(self, state: Teeter) -> Outputs:
        seat = state.seat(state.turn)
        return Outputs(
            pips=state.on_tile if state.phase == "dice" else seat,
            colour="green" if state.phase in ("dice", "capstone-die") else None,
            rings=RINGS[: len(RINGS) * state.tiles_placed // state.tiles_goal],
            display=seat_and(state.bag, seat),
        )
