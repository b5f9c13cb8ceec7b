"""Internal: puts the show on the pins, a frame at a time."""

from collections.abc import Mapping

from towerkeeper.cues.show import Show
from towerkeeper.cues.signals import Status
from towerkeeper.games import Game
from towerkeeper_hw.rig import Rig


class Lights:
    def __init__(self, rig: Rig, games: Mapping[str, Game], sound: bool, now: float) -> None:
        self._rig, self.sound = rig, sound
        looks = {name: game.look for name, game in games.items()}
        self.show = Show(looks, lambda state: list(games[state.game].rules.faces(state)))
        self.due_at = now
        """When the next frame is."""

    def draw(self, now: float, status: Status, tilt_share: float, holding: bool) -> None:
        outputs = self.show.frame(now, status, tilt_share, holding)
        self.due_at = now + self.show.frame_s(now)
        self._rig.show(outputs if self.sound else outputs._replace(buzzer=False))
