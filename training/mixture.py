"""How often the network is shown each source of clips."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import count

from training import formulas
from training.clips import Clip
from training.draws import Draws
from training.examples import Example, example

SHARES = {"table": 0.58, "rigid": 0.23, "hands": 0.17, "handling": 0.02, "own": 0.2}
"""They are scaled to add up to 1, without the sources that are empty."""

USES, POOL = 3, 600
"""Augmenting a clip costs as much as learning from it. So each is used again, from a pool of the latest."""


def examples(clips: dict[str, Sequence[Clip]], seed: int) -> Iterator[Example]:
    """For ever. `clips` holds those of the virtual table, of rigid bodies, and an owner's own."""
    pool, draws = deque[Example](maxlen=POOL), Draws(seed)
    for fresh in _fresh_examples(clips, seed):
        pool.append(fresh)
        yield fresh
        yield from (pool[draws.rng.integers(len(pool))] for _ in range(USES - 1))


def _fresh_examples(clips: dict[str, Sequence[Clip]], seed: int) -> Iterator[Example]:
    made = {"hands": formulas.hands, "handling": formulas.handling}
    shares = {name: share for name, share in SHARES.items() if name in made or clips.get(name)}
    chances = [share / sum(shares.values()) for share in shares.values()]
    for number in count():
        draws = Draws(seed, number)
        name = draws.rng.choice(list(shares), p=chances)
        clip = made[name](draws) if name in made else clips[name][draws.rng.integers(len(clips[name]))]
        yield example(clip, draws)
