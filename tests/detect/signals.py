"""Readings made from plain formulas, so that a test says exactly what the sensors felt."""

import math
from random import Random

from towerkeeper.detect import Detector, Settings, Tower
from towerkeeper_hw.samples import ImuSample, LoadSample

PIECE = 2.0
LADEN_GRAMS = 200
STACK, ROCKER, DRINKS = Tower(), Tower(rocks=True), Tower(pours=True)


def nothing(_):
    return 0.0


def ramp(at, seconds, size):
    return lambda time: size * min(max((time - at) / seconds, 0), 1)


def ringing(at, size, hz=21, decay_s=0.14):
    def felt(time):
        since = max(time - at, 0)
        return size * math.exp(-since / decay_s) * math.sin(math.tau * hz * since)

    return felt


def press(at, seconds, grams):
    """A finger, with its tremor."""
    on, off = ramp(at, 0.1, grams), ramp(at + seconds - 0.1, 0.1, grams)
    return lambda time: (on(time) - off(time)) * (1 + 0.2 * math.sin(math.tau * 7 * time))


def together(*signals):
    return lambda time: sum(signal(time) for signal in signals)


def scale(grams=nothing, heave_g=nothing, *, seconds=8, hz=80, noise=0.1, seed=0):
    """Each reading is a mean since the one before, as a converter's is."""
    rng = Random(seed)

    def read(time):
        moments = [time - part / 8 / hz for part in range(8)]
        return sum(grams(moment) + LADEN_GRAMS * heave_g(moment) for moment in moments) / 8

    return [LoadSample(tick / hz, rng.gauss(read(tick / hz), noise)) for tick in range(int(seconds * hz))]


def imu(tilt=nothing, heave_g=nothing, *, shove_g=nothing, seconds=8, hz=200, seed=0):
    """With the noise and the biases of a real chip."""
    rng = Random(seed)

    def read(time):
        angle, up = math.radians(tilt(time)), 1 + heave_g(time)
        rate_dps = (tilt(time) - tilt(time - 1 / hz)) * hz
        felt = (shove_g(time) + 0.04, up * math.sin(angle), up * math.cos(angle))
        turned = (rate_dps + 4.5, -2, 1)
        return (*(rng.gauss(g, 0.0035) for g in felt), *(rng.gauss(dps, 0.1) for dps in turned))

    return [ImuSample(tick / hz, *read(tick / hz)) for tick in range(int(seconds * hz))]


def merged(*streams):
    return sorted((sample for stream in streams for sample in stream), key=lambda sample: sample.time_s)


def events(*streams, tower=STACK, piece=PIECE, **learnt):
    return Detector(Settings(tower=tower, piece_grams=piece), **learnt).feed(merged(*streams))


def calls(*streams, **settings):
    """Such as "placed +2" or "fell? -2", leaving out bumps and a fall's early line."""
    told = (event for event in events(*streams, **settings) if event.final and event.event != "bumped")
    return [
        f"{event.event}{'' if event.sure else '?'}" + (f" {round(event.grams):+}" * (event.event != "tipped"))
        for event in told
    ]
