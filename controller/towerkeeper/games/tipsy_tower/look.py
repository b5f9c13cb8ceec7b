"""How Tipsy Tower looks on the console."""

from towerkeeper.games import Look, Outputs, seat_and
from towerkeeper.games.tipsy_tower.rules import Tipsy


class TipsyLook(Look[Tipsy]):
    short_name = "tIPS"

    def steady(self, state: Tipsy) -> Outputs:
        seat = state.seat(state.turn)
        shown = self.die(state.face) if state.phase == "place" and state.face else Outputs(pips=seat)
        return shown._replace(display=seat_and(state.piles[state.turn], seat))
