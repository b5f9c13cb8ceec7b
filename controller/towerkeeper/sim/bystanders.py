"""Internal: other people who walk by or use the table, whatever the player is doing."""

import math
from collections.abc import Callable
from random import Random

from towerkeeper.sim import gestures
from towerkeeper.sim.acts import Doing
from towerkeeper.sim.stand import Stand
from towerkeeper.sim.venue import Room, scattered

# A detector learns its zero from a table that nobody shakes.
FIRST_NOISE_S = 3.0
LOOK_EVERY_S = 0.02
# A noise just after a hand has left is the hardest to tell from a piece that lands, so it is made common.
AFTER_A_MOVE = 0.3


def footsteps(stand: Stand, rng: Random, room: Room) -> Doing:
    """Each walker comes nearer, and goes away again."""
    yield FIRST_NOISE_S
    while room.walking:
        steps, stride_s = rng.randint(3, 14), rng.uniform(0.4, 0.7)
        yield rng.expovariate(room.walking / (1 - room.walking) / (steps * stride_s))
        for step in range(steps):
            stand.footstep(room.footstep_g * math.sin(math.pi * (step + 0.5) / steps))
            yield stride_s * rng.uniform(0.9, 1.1)


def crowd(stand: Stand, rng: Random, gap_s: float, start: Callable[[Doing], None]) -> Doing:
    """Uses `start` to run each disturbance beside the others."""
    yield FIRST_NOISE_S
    while gap_s:
        touched = stand.hand.spot is not None
        yield LOOK_EVERY_S
        just_left = touched and stand.hand.spot is None
        if rng.random() < (AFTER_A_MOVE if just_left else LOOK_EVERY_S / gap_s):
            start(_disturb(stand, rng))


def _disturb(stand: Stand, rng: Random) -> Doing:
    yield rng.uniform(0.0, 0.4)
    kinds = {_set_glass_down: 0.4, _knock: 0.2, _lean: 0.2, gestures.roll_dice: 0.1, _ring_phone: 0.1}
    [kind] = rng.choices(list(kinds), list(kinds.values()))
    yield from kind(stand, rng)


def _set_glass_down(stand: Stand, rng: Random) -> Doing:
    """One edge lands first, and the other follows."""
    grams, metres_per_s = scattered(rng, 30, 600), scattered(rng, 0.02, 0.4)
    stand.hit_table(grams, metres_per_s)
    yield rng.uniform(0.02, 0.12)
    stand.hit_table(grams, metres_per_s * rng.uniform(0.0, 0.6))


def _knock(stand: Stand, rng: Random) -> Doing:
    size_g = scattered(rng, 0.01, 0.3)
    for _ in range(rng.randint(1, 3)):
        stand.jolt(size_g, sideways=rng.uniform(0.05, 0.6))
        yield rng.uniform(0.12, 0.25)


def _lean(stand: Stand, rng: Random) -> Doing:
    return gestures.lean_on(stand, rng, scattered(rng, 0.3, 5))


def _ring_phone(stand: Stand, rng: Random) -> Doing:
    size_g, hz, burst_s = scattered(rng, 0.01, 0.5), rng.uniform(110, 240), rng.uniform(0.2, 1.0)
    for _ in range(rng.randint(1, 4)):
        yield from stand.buzz(size_g, hz, burst_s)
        yield 0.6 * burst_s
