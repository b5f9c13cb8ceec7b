"""A sketch of a table and its detector, under the real referee, journal and restart path.

It has no samples: each act becomes the events that a detector might tell of it, with their delays and doubts.
"""

from contextlib import suppress
from pathlib import Path
from random import Random

from towerkeeper.detect import Event, Memory, Reading
from towerkeeper.games import installed_games
from towerkeeper.referee.presses import press
from towerkeeper.referee.session import Session
from towerkeeper.rules import Refused
from towerkeeper.service.journal_writer import InlineExecutor, JournalWriter
from towerkeeper.store.journal import Journal

STEP_S = 0.25
SETTLE_S = 3.0
NOISE_GRAMS = 0.04
UNSURE = 0.1


class Sketch:
    def __init__(self, folder: Path, game: str, seed: int) -> None:
        self._folder, self._rng = folder, Random(seed)
        self._nominal = installed_games()[game].grams
        self._tower: list[tuple[str, float]] = []
        self._plate: list[tuple[str, float]] = []
        self._cups = {level: self._rng.uniform(55 if level else 300, 520) for level in range(8)}
        self._now = self._stirred_at = self._level = 0.0
        self._pending: tuple[float, dict] | None = None
        """The event that is being weighed, and when it will be told."""
        self._broken = False
        self._boot()

    @property
    def pieces(self) -> tuple[list[str], list[str]]:
        return [kind for kind, _ in self._tower], [kind for kind, _ in self._plate]

    @property
    def busy(self) -> bool:
        return self._pending is not None

    def order(self, command) -> None:
        self._stop_deferring()
        self.session.execute(command, self._now)
        self._commit()

    def press(self, gesture: str) -> None:
        down_at = self._now
        self.wait(1.25 if gesture.startswith("hold") else STEP_S)
        self._stop_deferring()
        with suppress(Refused):
            press(self.session, gesture, down_at, self._now)
            self._commit()

    @property
    def top_grams(self) -> float:
        return self._tower[-1][1]

    def act(self, name: str, piece: str | None = None, count: int = 1, grams=None, left=None) -> None:
        while self.busy:
            self.wait(STEP_S)
        rng, tower = self._rng, self._tower
        if name == "put-back":
            name, piece, grams = "place", "cup", left * self._cups[0]
        kind = {"place": "placed", "lift": "removed", "pick-up": "removed"}.get(name, "fell")
        if name == "place":
            for _ in range(count):
                nominal = self._nominal.get(piece)
                tower.append(
                    (
                        piece,
                        grams or (nominal * rng.uniform(0.97, 1.03) if nominal else self._cups[len(tower)]),
                    )
                )
        elif name == "pick-up":
            self._plate.clear()
        elif name != "fumble":
            self._plate += tower[-count:] if name == "drop" else []
            del tower[-count:]
        sure = rng.random() > UNSURE and name != "drop"
        if not sure and name in ("lift", "knock"):
            kind = rng.choice(("removed", "fell"))
        told = {"event": kind, "at": self._now, "sure": sure, "touched": name not in ("knock", "drop")}
        told["confidence"] = 1.0 if sure else rng.uniform(0.3, 0.9)
        if kind == "fell" and sure and not self._broken:
            self._tell(Event(**told, known_at=self._now, final=False))
        self._pending = self._now + rng.uniform(0.4, 1.6), told

    def fault(self, broken: bool) -> None:
        if self._broken and not broken:
            self._come_back()
        self._broken, self.session.weighing = broken, not broken
        self._commit()

    def restart(self, meanwhile) -> None:
        self._journal_writer.commit(self._calls, self._snapshot, lambda: None)
        broken, self._broken, self._pending = self._broken, True, None
        meanwhile()
        self._broken = broken
        self._boot()
        self._come_back()

    def close(self) -> None:
        self._journal_writer.close()

    def wait(self, seconds: float) -> None:
        for _ in range(round(seconds / STEP_S)):
            self._now += STEP_S
            if self._pending and self._now >= self._pending[0]:
                self._settle(self._pending[1])
            still_s = 0.0 if self.busy else self._now - self._stirred_at
            reading = Reading(None if self._broken else self._level, still_s=still_s)
            if self.session.referee and self.session.wait(reading, SETTLE_S, self._now):
                self._commit()

    def _stop_deferring(self) -> None:
        if self.session.stop_deferring(self._now):
            self._commit()

    def _come_back(self) -> None:
        earlier = self._pending[1] if self._pending else {"event": "placed", "at": self._now}
        self._pending = (
            self._now + 1.0,
            earlier | {"sure": False, "confidence": 0.5, "touched": False, "unseen": True},
        )

    def _settle(self, told: dict) -> None:
        self._pending, self._stirred_at = None, self._now
        if self._broken:
            if told["event"] == "fell" and (self.session.referee.queue.falling or self._rng.random() < 0.5):
                self._tell(Event(event="fell", at=told["at"], known_at=self._now, sure=False, unseen=True))
            return
        weight = sum(grams for _, grams in self._tower + self._plate) + self._rng.gauss(0, NOISE_GRAMS)
        grams, self._level = weight - self._level, weight
        if told["event"] != "fell":
            if abs(grams) < min(self._nominal.values()) / 2:
                return
            told = told | {"event": "placed" if grams > 0 else "removed"}
        self._tell(Event(**told, known_at=self._now, grams=grams))

    def _tell(self, event: Event) -> None:
        self.session.see(event, self._now)
        if event.final and not self.view.state.over:
            self._commit()

    def _commit(self) -> None:
        """To save time, the journal gets the calls and the latest snapshot only before a restart."""
        self.view = self.session.view()
        self._calls += self.session.referee.call_log.take_new()[0]
        self._snapshot = self.session.snapshot(Memory(zero_counts=0.0, level_counts=self._level))

    def _boot(self) -> None:
        judges = {name: game.judge(game.grams) for name, game in installed_games().items()}
        self.session = Session(judges, last_id=self._rng.getrandbits(30))
        self.session.weighing = not self._broken
        self._journal_writer, self._calls = (
            JournalWriter(Journal(self._folder), InlineExecutor(), lambda: self._now),
            [],
        )
        calls, snapshot = self._journal_writer.resume()
        if calls:
            self._level = self.session.restore(calls, snapshot, self._now).level_counts
            self._commit()
