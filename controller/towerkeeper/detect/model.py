"""Internal: weighs evidence. The log-odds of a fall are a sum, with one term for each measure.

A term is a line through a few points, and flat beyond them. The points are in model.toml, which
`make model` fits.
"""

import math
from bisect import bisect_right
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

import msgspec
from msgspec import Struct

from towerkeeper.detect.evidence import MEANINGS, Evidence, Number, Stage

STRANGE_SPANS = 0.15
"""A measure this far outside all that was seen in the fit, as a share of that span, halves the log-odds."""

KINDS = {True: "rocking", False: "stacked"}

WORTH_TELLING = 0.5
"""A smaller term is no reason to give."""


class Term(Struct, frozen=True):
    at: tuple[Number, ...]
    odds: tuple[Number, ...]
    seen: tuple[Number, Number]
    """The least and the most of this measure in the fit."""

    def __post_init__(self) -> None:
        rising = all(before < after for before, after in (*pairwise(self.at), self.seen))
        if not (rising and 0 < len(self.at) == len(self.odds)):
            raise ValueError("a term needs rising points, with odds for each")

    def shares(self, value: float) -> dict[int, float]:
        """How much each point has to say about this value."""
        after = bisect_right(self.at, value)
        if after in (0, len(self.at)):
            return {max(after - 1, 0): 1.0}
        share = (value - self.at[after - 1]) / (self.at[after] - self.at[after - 1])
        return {after - 1: 1 - share, after: share}

    def __call__(self, value: float) -> float:
        return sum(self.odds[point] * share for point, share in self.shares(value).items())

    def strangeness(self, value: float) -> float:
        least, most = self.seen
        return max(least - value, value - most, 0.0) / (STRANGE_SPANS * (most - least))


class Table(Struct, frozen=True):
    base: Number
    terms: dict[str, Term]


Model = Mapping[Stage, Table]


class Opinion(NamedTuple):
    odds: float
    """The log-odds that something fell."""
    terms: dict[str, float]

    @property
    def fall(self) -> float:
        return chance(self.odds)

    def reasons(self, for_fall: bool) -> list[str]:
        """The largest terms on one side, in words."""
        side = 1 if for_fall else -1
        ranked = sorted(self.terms, key=lambda name: -side * self.terms[name])
        meanings = (MEANINGS[name] for name in ranked if side * self.terms[name] > WORTH_TELLING)
        return list(dict.fromkeys(meaning.of_fall if for_fall else meaning.of_hand for meaning in meanings))


def weigh(evidence: Evidence, model: Model) -> Opinion:
    tables = [tables[evidence.stage] for tables in (model,) if evidence.stage in tables]
    terms, strangeness = {}, 0.0
    for name, value in evidence.measures.items():
        if known := [table.terms[name] for table in tables if name in table.terms]:
            terms[name] = sum(term(value) for term in known)
            strangeness += min(term.strangeness(value) for term in known) ** 2
    odds = sum(table.base for table in tables) + sum(terms.values())
    # What is strange casts doubt on a call. It is no reason to think that a fall hid where none shows.
    return Opinion(odds / (1 + strangeness) if odds > 0 or evidence.stage == "gone" else odds, terms)


def chance(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


@cache
def shipped(rocks: bool) -> Model:
    """A pawn slides off a tower that rocks without a jolt, as nothing leaves a stack. Each has its own."""
    text = files(__package__).joinpath("model.toml").read_bytes()
    return msgspec.toml.decode(text, type=dict[str, dict[Stage, Table]])[KINDS[rocks]]
