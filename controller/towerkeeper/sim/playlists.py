"""What people do at a table: in ordinary play, and in the cases that are hard to call."""

from collections.abc import Callable, Mapping
from random import Random
from typing import Any, NamedTuple

from towerkeeper.sim.table import VirtualTable

Act = tuple[str, dict[str, Any]]
"""A name and its fields."""


class Case(NamedTuple):
    """What a scene mixes into ordinary play."""

    episode: Callable[[Random], list[Act]] = lambda _: []
    """Draws the acts of one episode, which are played in order."""
    opening: str | None = None
    """An act for the very start."""
    throughout: str | None = None
    """An act that lasts as long as the scene."""
    seconds: float = 120.0
    pause_s: float = 2.0
    share: float = 0.4
    """The chance that an episode comes next."""


def only(*names: str) -> Case:
    return Case(lambda _: [(name, {}) for name in names])


def _for_seconds(name: str, least: float, most: float) -> Case:
    return Case(lambda rng: [(name, {"seconds": rng.uniform(least, most)})])


CASES = {
    "mixed": Case(),
    "brisk": Case(pause_s=1.0),
    "resting-hand": _for_seconds("rest", 2, 8),
    "held-piece": Case(lambda rng: [("hold", {"seconds": rng.uniform(2, 6), "leave": rng.random() < 0.6})]),
    "fumble": only("fumble"),
    "lands-on-plate": only("drop", "pick-up"),
    "leant-on": _for_seconds("lean-on", 2, 8),
    "bass": Case(throughout="bass"),
    "dice-beside": only("roll-dice"),
    "drift": _for_seconds("wait", 30, 240)._replace(throughout="warm", seconds=3600.0),
    "rig-moved": only("move-rig"),
    "restless-start": Case(opening="restless"),
}


# Lifts and falls are what is hard to tell apart. Most follow a placement, so that the tower still grows.
_WIDE_EPISODES: dict[tuple[str, ...], float] = {
    ("place", "lift"): 0.35,
    ("lift",): 0.15,
    ("place", "knock"): 0.2,
    ("knock",): 0.06,
    ("fumble",): 0.04,
    **{(name,): 0.04 for name in ("touch", "hold", "rest", "lean-on", "roll-dice")},
}


def _wide_episode(rng: Random) -> list[Act]:
    [names] = rng.choices(list(_WIDE_EPISODES), list(_WIDE_EPISODES.values()))
    fields: dict[str, dict[str, Any]] = {
        "knock": {"count": rng.choice((1, 1, 1, 1, 1, 2, 3, 5))},
        "hold": {"seconds": rng.uniform(0.5, 3), "leave": rng.random() < 0.6},
        **{name: {"seconds": rng.uniform(0.5, 3)} for name in ("rest", "lean-on")},
    }
    return [(name, fields.get(name, {})) for name in names]


WIDE = Case(_wide_episode, share=0.45)
_ROUND = ("place", "place", "lift", "place", "knock")
DRILL = only(*_ROUND, "bump", *_ROUND, "touch", *_ROUND, "lift")._replace(share=1.0, seconds=100.0)


class Playlist(NamedTuple):
    grams: Mapping[str, tuple[float, float]]
    """The range that real pieces' weights are thought to lie in."""
    ordinary: Callable[[VirtualTable, Random], Act]
    cases: Mapping[str, Case]
    options: tuple[dict[str, Any], ...] = ({},)
    wide: Case = WIDE
    """What is mixed into play at a venue."""


def mostly_placing(rng: Random, placing: dict[str, Any], lifts: float) -> Act:
    shares = {"place": 0.65, "lift": lifts, "knock": 0.06, "bump": 0.09, "touch": 0.08, "wait": 0.04}
    [name] = rng.choices(list(shares), list(shares.values()))
    return name, placing if name == "place" else {}


def stacking(table: VirtualTable, rng: Random) -> Act:
    """A short tower is taken down as often as it is built up."""
    spot = table.aim(rng, skill=0.75)
    return mostly_placing(rng, {"spot": spot}, lifts=0.1 * len(table.pieces))


PLAIN = Playlist({}, stacking, CASES)
"""The playlist of a game that brings none."""
