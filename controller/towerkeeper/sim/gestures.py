"""Scripts for what hands and the room do to a stand, in any game."""

from random import Random

from towerkeeper.sim.acts import Doing
from towerkeeper.sim.pieces import Spot
from towerkeeper.sim.stand import Stand


def press(stand: Stand, grams: float, seconds: float, tremor: float | None = None) -> Doing:
    """Eases the hand's force to `grams`. Fingers tremble in proportion to how hard they press."""
    stand.hand.force.go(stand.now, grams, seconds)
    stand.hand.tremor.go(stand.now, max(grams, 0.0) if tremor is None else tremor, seconds)
    yield seconds


def let_go(stand: Stand, rng: Random) -> Doing:
    yield from press(stand, 0.0, rng.uniform(0.08, 0.13))
    stand.hand.spot = None


def take_weight(stand: Stand, rng: Random, grams: float) -> Doing:
    """Ends as the piece comes clear. The caller takes it off the plate in the same instant."""
    yield from press(stand, -grams, rng.uniform(0.22, 0.32))
    stand.hand.force.go(stand.now, 0.0, 0.0)
    stand.hand.spot = None


def bump(stand: Stand, rng: Random, strength: float) -> Doing:
    stand.jolt(strength * rng.uniform(0.12, 0.35), sideways=rng.uniform(0.2, 0.4))
    yield 0.3


def lean_on(stand: Stand, rng: Random, seconds: float) -> Doing:
    """Elbows land, the table sags and bends the cell's foot a little, and both come back."""
    sag, misread = rng.uniform(0.2, 0.7), rng.uniform(-0.5, 0.5)
    for sign, stay_s in ((1, seconds), (-1, 0.0)):
        stand.jolt(rng.uniform(0.01, 0.05), sideways=0.6)
        stand.slope.go(stand.now, stand.slope.target + sign * sag, 0.6)
        stand.strain_grams.go(stand.now, stand.strain_grams.target + sign * misread, 0.6)
        yield 0.6 + stay_s


def bass(stand: Stand, rng: Random, seconds: float) -> Doing:
    """Each beat shakes the table at the loudspeaker's pitch, and makes it ring at its own."""
    beat_s, size_g = 60 / rng.uniform(100, 140), rng.uniform(0.02, 0.06)
    for _ in range(max(round(seconds / beat_s), 1)):
        stand.boom(size_g * rng.uniform(0.8, 1.2))
        stand.jolt(0.15 * size_g, sideways=0.1)
        yield beat_s


def roll_dice(stand: Stand, rng: Random) -> Doing:
    """A few dice bounce on the table, each time lower and sooner."""
    metres_per_s, dice = rng.uniform(1.0, 1.6), rng.randint(1, 4)
    while metres_per_s > 0.15:
        for _ in range(dice):
            stand.hit_table(4.0, metres_per_s)
            yield metres_per_s * rng.uniform(0.05, 0.15) / dice
        metres_per_s *= rng.uniform(0.55, 0.75)


def move_rig(stand: Stand, rng: Random) -> Doing:
    """It is dragged by its pedestal: it judders, turns, and stops where the table is not quite as level."""
    seconds, shove_g = rng.uniform(1.0, 2.0), rng.uniform(0.015, 0.035)
    stand.slope.go(stand.now, rng.uniform(-0.8, 0.8), seconds)
    stand.strain_grams.go(stand.now, rng.uniform(-0.25, 0.25), seconds)
    for shove, yaw_dps in ((shove_g, rng.uniform(-30, 30)), (-shove_g, rng.uniform(-10, 10)), (0.0, 0.0)):
        stand.shove.go(stand.now, shove, seconds / 3)
        stand.yaw_dps.go(stand.now, yaw_dps, seconds / 3)
        for _ in range(8):
            stand.jolt(rng.uniform(-0.06, 0.06), sideways=0.8)
            yield seconds / 24


def warm(stand: Stand, seconds: float) -> Doing:
    stand.warmth.go(stand.now, stand.warmth.at(stand.now) + 1, seconds)
    yield 0.0


def fidget(stand: Stand, rng: Random, spot: Spot, grams: float, seconds: float) -> Doing:
    """Someone is still setting up: the tower is fingered and the table jogged."""
    until = stand.now + seconds
    while stand.now < until:
        stand.jolt(rng.uniform(0.03, 0.15), sideways=0.4)
        stand.hand.spot = spot
        yield from press(stand, grams * rng.uniform(0.5, 1.5), rng.uniform(0.12, 0.17))
        yield rng.uniform(0.1, 0.4)
        yield from let_go(stand, rng)
