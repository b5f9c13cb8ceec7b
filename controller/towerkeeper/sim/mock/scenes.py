"""Seeded scenes: acts on a virtual table, sampled by the real drivers from the mock chips, with the truth."""

from bisect import bisect_left
from collections.abc import Iterator
from random import Random
from typing import Any, Literal

from towerkeeper.detect.events import Settings
from towerkeeper.errors import UserError
from towerkeeper.games import Game, find_game
from towerkeeper.recordings.setup import Setup
from towerkeeper.rules import Match, Start, State
from towerkeeper.sim.mock.truth import TipLabeller, truth_line
from towerkeeper.sim.playlists import DRILL, Act
from towerkeeper.sim.venue import TABLES, Venue
from towerkeeper_hw.clock import VirtualClock
from towerkeeper_hw.config import Display, Imu, RigConfig, ScaleSection
from towerkeeper_hw.mock.rig import MockRig
from towerkeeper_hw.rig import Rig
from towerkeeper_hw.samples import LoadSample, Sample

# The chips take a second to start, and a detector then needs a still table.
FIRST_ACT_S = 3.0
# Longer than any sample is held up in a FIFO, so that sorting what is older gives the final order.
IN_ORDER_AFTER_S = 1.0
# A detector needs this long to report the last call.
TAIL_S = 1.5

WIDE_SCENES = ("wide", *TABLES, "crowded", "varied", "drill")
"""Every game has these too. They play at a venue."""


def first_state(game: Game, seed: int = 0, **options: Any) -> State:
    """The start of a game for as few players as it allows."""
    players = tuple(f"Seat {seat + 1}" for seat in range(game.rules.players[0]))
    start = Start(game.rules.name, players, seed=seed, options=options)
    return Match[State].start(game.rules, start).state


def venue_grams(game: Game, venue: Venue) -> dict[str, float]:
    """What the pieces in that household's box weigh."""
    return _drawn_grams(game, Random(f"venue {venue.seed} {game.rules.name}"))


def _drawn_grams(game: Game, rng: Random) -> dict[str, float]:
    ranges = game.playlist.grams.items()
    return {**game.grams, **{piece: round(rng.uniform(*span), 2) for piece, span in ranges}}


class Scene:
    """The seed fixes the pieces' weights, the table, the chips and every act. It plays once.

    With a `venue` the seed fixes only the acts. `WIDE_SCENES` draw one if they are given none.
    It plays until the first call that ends after `seconds`. `fault` holds throughout.
    """

    def __init__(
        self,
        game: str,
        name: str = "mixed",
        seed: int = 0,
        *,
        seconds: float | None = None,
        sensors: Literal["both", "imu", "scale"] = "both",
        fault: str | None = None,
        venue: Venue | None = None,
    ) -> None:
        bundle = find_game(game)
        self._playlist = bundle.playlist
        cases = {**self._playlist.cases, **dict.fromkeys(WIDE_SCENES, self._playlist.wide), "drill": DRILL}
        if name not in cases:
            raise UserError(f"{game} has no scene {name!r}. Its scenes are {', '.join(cases)}.")
        if name in WIDE_SCENES:
            venue = venue or Venue.draw(seed, name if name in TABLES else None)
            venue = venue.crowded() if name == "crowded" else venue
            venue = venue.with_varied_hands() if name == "varied" else venue
        self.venue, self._case = venue, cases[name]
        self.seconds = self._case.seconds if seconds is None else seconds
        self._rng = rng = Random(f"{game}:{name}:{seed}" + (f":{venue.seed}" if venue else ""))

        self.grams = venue_grams(bundle, venue) if venue else _drawn_grams(bundle, rng)
        state = first_state(bundle, seed, **rng.choice(self._playlist.options))
        table_seed, chips_seed = (venue.seed,) * 2 if venue else (rng.getrandbits(32), rng.getrandbits(32))
        self.table = bundle.table(state, self.grams, table_seed)
        self.table.pause_s = self._case.pause_s
        if venue:
            self.table.move_to(venue, rng.getrandbits(32))
            self.table.pause_s = min(self._case.pause_s, venue.habits.pause_s)

        self.clock = VirtualClock()
        self._config = RigConfig(
            imu=Imu(fitted=sensors != "scale"),
            scale=ScaleSection(fitted=sensors != "imu"),
            display=Display(fitted=False),
        )
        self._mock = MockRig(self._config, self.table, self.clock, chips_seed)
        if fault:
            self._mock.inject(fault)
        self._tilt = TipLabeller()

        lightest, gain = min(self.grams.values()), round(self._mock.counts_per_gram, 2)
        self.setup = Setup(game=game, piece_grams=lightest, counts_per_gram=gain)
        self.settings = Settings(tower=bundle.tower, piece_grams=lightest, counts_per_gram=gain)
        self.truth: list[dict[str, Any]] = []
        """A line for each call that has been played so far."""

    def batches(self) -> Iterator[list[Sample]]:
        """Plays the scene, and gives both sensors' samples in time order, a second or so at a time."""
        held: list[Sample] = []
        handed_at = 0.0
        with Rig(self._config, self._mock.ports) as rig:
            for now in self.play():
                self.clock.sleep(rig.poll() - self.clock.now())
                for batch in rig.take():
                    held += batch.samples
                if now > handed_at + IN_ORDER_AFTER_S:
                    held.sort(key=_order)
                    ready = bisect_left(held, (handed_at, False), key=_order)
                    if ready:
                        yield held[:ready]
                    held, handed_at = held[ready:], now
        yield sorted(held, key=_order)

    def play(self) -> Iterator[float]:
        """Does the acts. Whenever it yields the time, the caller senses the table and moves `clock` on."""
        if self._case.throughout:
            self.table.do(self._case.throughout, seconds=max(self.seconds, 1.0))
        if self._case.opening:
            self.table.do(self._case.opening, seconds=self._rng.uniform(2.0, 4.0))
            yield from self._call(self._case.opening)
        while self.clock.now() < FIRST_ACT_S:
            yield self._tick()
        episode: list[Act] = []
        while self.clock.now() < self.seconds:
            if not episode:
                episode = self._next_episode()
            name, fields = episode.pop(0)
            try:
                self.table.do(name, **fields)
            except ValueError:
                # The table is not fit for it now, say with nothing to lift. A scene of episodes alone goes on
                # to the next act, or it would begin the same one for ever.
                episode = episode if self._case.share == 1 else []
            else:
                yield from self._call(name)
        ended_at = self.clock.now()
        while self.clock.now() < ended_at + TAIL_S:
            yield self._tick()

    def _next_episode(self) -> list[Act]:
        hard = self._case.episode(self._rng) if self._rng.random() < self._case.share else []
        return hard or [self._playlist.ordinary(self.table, self._rng)]

    def _call(self, act: str) -> Iterator[float]:
        start = self.clock.now()
        while self.table.busy:
            yield self._tick()
        self.truth.append(truth_line(act, start, self.clock.now(), self.table.deeds, self._tilt.end_call()))
        self.table.deeds.clear()

    def _tick(self) -> float:
        self._tilt.see(abs(self.table.tilt))
        return self.clock.now()


def _order(sample: Sample) -> tuple[float, bool]:
    """On equal times the IMU goes first, as when a recording is read."""
    return sample.time_s, isinstance(sample, LoadSample)
