"""How Tower of Power looks on the console."""

from towerkeeper.games import RINGS, Look, Outputs, seat_and
from towerkeeper.games.tower_of_power.rules import Power


class PowerLook(Look[Power]):
    short_name = "PoUr"

    def steady(self, state: Power) -> Outputs:
        cups = (state.levels + 1) // 2
        return Outputs(
            pips=state.face if isinstance(state.face, int) else 0,
            colour={"build": "green", "take": "yellow", "rebuild": "red", "race": "green"}.get(state.phase),
            rings=RINGS[:cups],
            display=seat_and(state.levels, state.seat(state.turn))
            if state.turn_known
            else f"{state.levels:4}",
        )
