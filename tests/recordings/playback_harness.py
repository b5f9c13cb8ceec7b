"""A recording through the whole service, on a virtual clock."""

from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from towerkeeper.config import Config
from towerkeeper.detect import Event
from towerkeeper.games import find_game
from towerkeeper.sim.mock.harness import Harness
from towerkeeper.sim.mock.playback import LoadedRecording, Playback

# Long enough to tell what happened in the recording's last moment.
TAIL_S = 2.0


class PlaybackHarness(Harness):
    simulation: Playback

    def __init__(self, folder: Path, recording: Path, config: Config | None = None) -> None:
        """`folder` is the state folder."""
        self.loaded = LoadedRecording(recording)
        super().__init__(
            folder, self.loaded.config(config or Config()), simulation=partial(Playback, self.loaded)
        )

    def play(self, answering: bool = False, **options: Any) -> list[Event]:
        """Plays its game to the end. `answering` says yes to each question. Events have its own times."""
        rules = find_game(self.loaded.setup.game).rules
        events: list[Event] = []
        self.start(rules.name, *(f"Seat {seat + 1}" for seat in range(rules.players[0])), **options)
        stop_listening = self.core.subscribe(events.append, Event)
        until = self.clock.now() + self.simulation.left_s + TAIL_S
        while self.clock.now() < until:
            self.step()
            if answering and self.view.question:
                self.press("roll")
        stop_listening()
        zero = self.simulation.zero_at
        return [replace(event, at=event.at - zero, known_at=event.known_at - zero) for event in events]
