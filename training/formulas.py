"""Clips made from formulas. They cover hands, loads and handling that neither simulator has."""

import math
from collections.abc import Callable

import numpy as np

from towerkeeper.detect import Settings, Tower
from towerkeeper.detect.windows import SLOT_HZ, SLOTS, Array
from towerkeeper.recordings.truth import Truth
from training.augment import ring
from training.clips import Clip
from training.draws import Draws

SECONDS = 70


class Script:
    """One player at a scale. The weight is a line through points, and a hand makes it tremble."""

    def __init__(self, draws: Draws) -> None:
        self._draws = draws
        self.tower = [Tower(), Tower(), Tower(pours=True), Tower(rocks=True)][draws.rng.integers(4)]
        self.piece = draws.size(1.2, 5) if draws.chance(0.6) else draws.size(5, 300)
        self._pace = draws.size(0.7, 3)
        self._heaviest = 1.05 if draws.chance(0.7 if self.tower.rocks else 0.3) else draws.size(2, 45)
        self.points = [(0.0, 0.0, 0.0)]
        """The time, the grams on the plate, and how hard a hand is at work."""
        self.blows: list[tuple[float, float]] = []
        self.landings: list[tuple[float, float]] = []
        self.truths: list[Truth] = []
        self._pieces = [self._grams() for _ in range(3)]
        self._load = 0.0
        self._go(0, draws.between(1.2, 3), 0)
        acts = [self._place] * 7 + [self._lift] * 6 + [self._touch] * 2 + [self._fall] * 2 + [self._slip]
        while self._now < SECONDS:
            self._call(acts[draws.rng.integers(len(acts))] if self._pieces else self._place)

    @property
    def _now(self) -> float:
        return self.points[-1][0]

    def _grams(self) -> float:
        return self.piece * self._draws.size(0.95, self._heaviest)

    def _go(self, grams: float, seconds: float, effort: float) -> None:
        self.points.append((self._now + seconds, self._load + grams, abs(effort)))

    def _slowly(self, least_s: float, most_s: float) -> float:
        return self._pace * self._draws.size(least_s, most_s)

    def _call(self, act: Callable[[], dict[str, object]]) -> None:
        start, before = self._now, self._load
        self._go(0, 0.4, 0)
        fields = act()
        self._go(0, self._draws.size(0.7, 3.5), 0)
        self.truths.append(Truth(start=start, end=self._now, net_grams=self._load - before, **fields))  # type: ignore[arg-type]

    def _press(self, grams: float, most: float) -> float:
        return grams * self._draws.size(0.04, most) * self._draws.chance(0.75)

    def _tap(self, grams: float) -> None:
        self._go(grams, self._draws.size(0.015, 0.15), grams)
        self._go(0, self._draws.size(0.015, 0.15), 0)

    def _place(self) -> dict[str, object]:
        draws, grams = self._draws, self._grams()
        if draws.chance(0.15):
            self._tap(grams * draws.between(0.1, 1.2))
            self._go(0, draws.between(0.02, 0.4), 0)
        if draws.chance(0.2):
            self._go(part := grams * draws.between(0.2, 0.8), self._slowly(0.05, 0.3), grams / 2)
            self._go(part * draws.between(0.8, 1.2), self._slowly(0.03, 0.2), grams / 2)
        press = self._press(grams, 2)
        self._go(grams + press, self._slowly(0.02, 0.35), press + grams / 8)
        if press:
            self._go(
                grams + press * draws.between(0.5, 1.2),
                self._slowly(0.02, 0.4) * (8 if draws.chance(0.1) else 1),
                press + grams / 8,
            )
        self._go(grams, draws.size(0.03, 0.3), 0)
        self.blows.append((self._now, grams * draws.size(0.003, 0.1) * draws.chance(0.5)))
        self._pieces.append(grams)
        self._load += grams
        return {"action": "place", "released_at": self._now}

    def _lift(self) -> dict[str, object]:
        draws, grams = self._draws, self._pieces.pop()
        if draws.chance(0.06):
            self._touch()
        elif draws.chance(0.15):
            self._tap(grams * draws.size(0.05, 1.5))
        if press := self._press(grams, 6 if grams < 5 * self.piece else 1):
            self._go(press, self._slowly(0.04, 0.3), press)
            self._go(press * draws.between(0.6, 1.1), self._slowly(0.01, 0.2), press)
        if draws.chance(0.3):  # It comes up by one edge first, or is dragged off.
            part = grams * draws.between(0.05, 0.8)
            self._go(-part, self._slowly(0.05, 0.3), grams / 3)
            self._go(-part * draws.between(0.8, 1.2), self._slowly(0.02, 0.3), grams / 3)
        self._go(-grams, self._slowly(0.05, 0.35), 0)
        self._load -= grams
        released_at = self._now
        self.blows.append((self._now, grams * draws.size(0.003, 0.1) * draws.chance(0.4)))
        if draws.chance(0.2):
            self._go(0, draws.size(0.03, 0.3), 0)
            self._tap(grams * draws.size(0.1, 1.5))
        if draws.chance(0.15):  # A footstep, or the piece is put down beside the plate.
            self.landings.append((released_at + draws.between(0.1, 0.9), draws.size(0.001, 0.01)))
        return {"action": "lift", "released_at": released_at}

    def _touch(self) -> dict[str, object]:
        draws = self._draws
        force, change = self.piece * draws.size(0.4, 5 if draws.chance(0.6) else 150), draws.size(0.01, 1.5)
        for _ in range(round(draws.size(1, 20))):
            grams = force * max(1 + change * draws.between(-1, 1), 0)
            self._go(grams, self._slowly(0.05, 0.6), grams + self.piece / 2)
        self._go(0, self._slowly(0.05, 0.5), 0)
        return {"action": "touch"}

    def _slip(self) -> dict[str, object]:
        """A piece that is put on slides off at once."""
        draws, grams = self._draws, self._grams()
        self._go(grams * draws.between(0.7, 2.5), draws.size(0.02, 0.15), grams / 2)
        self._go(grams * draws.between(0.4, 1.0), draws.size(0.02, 0.3), 0)
        self._go(0, draws.size(0.01, 0.08), 0)
        self.landings.append((self._now + draws.between(0.1, 0.45), draws.size(0.004, 0.04)))
        self._go(0, 0.45, 0)
        return {"action": "knock", "fell_at": self.landings[-1][0]}

    def _fall(self) -> dict[str, object]:
        draws, grams = self._draws, self._pieces.pop()
        if draws.chance(0.7):
            self.blows.append((self._now, grams * draws.size(0.2, 3)))
            self._go(grams * draws.between(-0.7, 1.5), draws.size(0.005, 0.03), 0)
            self._go(0, draws.size(0.005, 0.03), 0)
        left_at = self._now
        self._go(-grams, draws.size(0.005, 0.07), 0)
        self._load -= grams
        fell_at = left_at + draws.between(0.1, 0.3)
        self.landings.append((fell_at, draws.size(0.004, 0.04)))
        self._go(0, 0.3, 0)
        return {"action": "knock", "fell_at": fell_at}


def _rung(times: Array, blows: list[tuple[float, float]], hz: float, decay_s: float) -> Array:
    pulses = np.zeros(len(times))
    for at, size in blows:
        pulses[min(int(at * SLOT_HZ), len(times) - 1)] += size
    return ring(pulses, hz, decay_s)


def hands(draws: Draws) -> Clip:
    script = Script(draws)
    knots, grams, efforts = np.array(script.points).T
    times = np.arange(0, knots[-1], 1 / SLOT_HZ)
    place = np.interp(times, knots, np.arange(len(knots)))
    if draws.chance(0.7):
        place -= np.sin(math.tau * place) / math.tau
    grams, efforts = (np.interp(place, np.arange(len(knots)), values) for values in (grams, efforts))
    beat, steadiness = np.sin(math.tau * draws.between(6, 11) * times), draws.between(0, 1.2)
    tremor = steadiness * beat + max(1 - steadiness, 0) * draws.wander(times, draws.size(3, 20))
    grams += efforts * tremor * draws.size(0.015, 0.2)

    plate_grams = max(draws.size(120, 400), script.piece * draws.size(5, 60))
    table_hz, plate_hz = draws.size(10, 40), draws.size(1.5, 12) if draws.chance(0.3) else draws.size(20, 70)
    table_g = _rung(times, script.landings, table_hz, draws.size(2, 6) / table_hz)
    plate_g = _rung(times, script.blows, plate_hz, draws.size(1, 6) / plate_hz) / plate_grams
    grams += plate_grams * (1 + table_g + plate_g * np.sinc(plate_hz / 80) ** 3)
    imu = np.zeros((len(times), 7))
    imu[:, 0], imu[:, 3] = times, 1 + table_g + plate_g * (plate_hz > 12)
    imu[:, 1], imu[:, 4] = np.outer((draws.size(0.1, 10), draws.size(5, 200)), plate_g * (plate_hz > 12))
    load = np.column_stack([times, np.convolve(grams - grams[0], [0.25, 0.5, 0.25])[: len(times)] + grams[0]])
    settings = Settings(tower=script.tower, piece_grams=script.piece)
    return Clip(settings, script.truths, load, imu[: len(imu) * draws.chance(0.35)], np.zeros(1), ideal=True)


def handling(draws: Draws) -> Clip:
    """An IMU alone is picked up, tilted, spun, knocked and shaken. Nothing falls."""
    times = np.arange(0, SECONDS, 1 / SLOT_HZ)

    def spells(hz: float) -> Array:
        return (draws.wander(times, hz) - 0.3).clip(0) * (times > 2)

    def smooth(values: Array) -> Array:
        return np.convolve(values, np.hanning(61) / 30, "same")

    held = np.minimum(5 * spells(0.15), 1)
    degrees = smooth(held * draws.wander(times, draws.size(0.3, 3))) * draws.size(3, 60)
    yaw_dps = smooth(spells(0.4) * draws.size(5, 150))
    imu = np.zeros((len(times), 7))
    imu[:, 0], imu[:, 2], imu[:, 3] = times, np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    imu[:, 4], imu[:, 6] = np.gradient(degrees) * SLOT_HZ, yaw_dps
    knocks = [(draws.between(2, SECONDS), draws.size(0.02, 1.5)) for _ in range(draws.rng.integers(30))]
    hz = draws.size(4, 90)
    for shaking_g in (
        held * draws.wander(times, 20) * draws.size(0.005, 0.05),
        _rung(times, knocks, draws.size(10, 90), draws.size(0.01, 0.2)),
        np.minimum(9 * spells(0.2), 1) * np.sin(math.tau * hz * times) * draws.size(0.02, 1.8),
    ):
        imu[:, 1:] += np.outer(shaking_g, [*draws.direction(), *draws.direction() * draws.size(10, 150)])
    settings = Settings(tower=Tower(rocks=draws.chance(0.5)), piece_grams=draws.size(1.2, 5))
    truth = Truth(start=0, end=SECONDS, action="bump", net_grams=0)
    return Clip(settings, [truth], np.empty((0, 2)), imu, np.abs(degrees[SLOTS - 1 :: SLOTS]), ideal=True)
