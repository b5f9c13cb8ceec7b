"""For each game: the pieces that a state stands for, and what a hand can do next."""

from collections import Counter

from towerkeeper.games.teeter_tower.rules import Pass, TeeterAmend
from towerkeeper.games.tipsy_tower.rules import TipsyAmend
from towerkeeper.games.tower_of_power.rules import PowerAmend
from towerkeeper.rules import Roll


class Table:
    def confuses(self, change: Counter) -> bool:
        """Whether these pieces coming and going leave the weight much as it was."""
        return False

    def hides_pieces(self, state, tower) -> bool:
        """If so, players take one off at once."""
        return False

    def loses_track(self, kept: Counter) -> bool:
        """Whether keeping this difference makes later pieces look like no move."""
        return False


class Tipsy(Table):
    variants = ({}, {"die": "box"})
    longest_opening = 20
    acts = ("place",) * 8 + ("lift", "lift", "knock", "knock", "drop", "fumble")

    def stack(self, state):
        return ["pawn"] * state.on_tower

    def good_step(self, state, rng):
        return None if state.phase != "roll" else (Roll(), "place", "pawn")

    def next_pieces(self, state, tower, rng):
        return ["pawn"] * min(rng.choice((1, 1, 1, 1, 2)), 22 - len(tower))

    def amend(self, state, tower, rng):
        name, on_tower = (
            rng.choice(state.players),
            rng.choice((len(tower), state.on_tower + rng.randint(-2, 2))),
        )
        return TipsyAmend(piles={name: state.piles[name] + state.on_tower - on_tower}, on_tower=on_tower)


class Teeter(Table):
    variants = ({}, {"difficulty": "hard"})
    longest_opening = 16
    acts = ("place",) * 16 + ("lift",) * 4 + ("knock", "drop", "fumble")

    def stack(self, state):
        return [kind for dice in state.stack for kind in ("tile", *["die"] * dice)]

    def good_step(self, state, rng):
        if state.phase == "dice" and not state.on_tile:
            return None, "place", "die", rng.randint(1, 3)
        return (Pass() if state.on_tile else None), "place", "tile"

    def next_pieces(self, state, tower, rng):
        on_top = tower[::-1].index("tile") if "tile" in tower else None
        if on_top is None or (on_top and rng.random() < 0.6) or on_top >= 4:
            return ["tile"] * (tower.count("tile") < 9)
        return ["die"] * rng.randint(1, min(3, 5 - on_top)) * (tower.count("die") < 34)

    def amend(self, state, tower, rng):
        true = tuple(len(part.split()) for part in " ".join(tower).split("tile")[1:])
        stack = rng.choice((true, (*state.stack[: rng.choice((-1, 9))], rng.randint(0, 4))))
        return TeeterAmend(stack=stack, bag=state.options.dice - sum(stack))

    def confuses(self, change: Counter) -> bool:
        """A tile weighs two and a half dice, so a tile for two or three dice may go unnoticed."""
        return bool(change["tile"]) and abs(2.5 * change["tile"] + change["die"]) <= 0.5


class Power(Table):
    variants = ({}, {"die": "box"})
    longest_opening = 14
    acts = ("place",) * 8 + ("lift",) * 4 + ("knock",)

    def stack(self, state):
        return [("cup", "coaster")[level % 2] for level in range(state.levels)]

    def good_step(self, state, rng):
        if state.phase != "roll":
            return None
        return (
            (Roll(face=6), "place", ("cup", "coaster")[state.levels % 2])
            if state.round == 1
            else (Roll(face=6), "lift")
        )

    def next_pieces(self, state, tower, rng):
        return [("cup", "coaster")[len(tower) % 2]] * (len(tower) <= min(state.levels, 6) and state.round < 3)

    def amend(self, state, tower, rng):
        return PowerAmend(levels=rng.choice((len(tower), state.levels + rng.randint(-2, 1))))

    def confuses(self, change: Counter) -> bool:
        """An empty cup may weigh what a coaster does."""
        return bool(change["cup"]) and not change.total()

    def hides_pieces(self, state, tower) -> bool:
        """A drink may weigh anything, so one that is weighed with another level would hide it."""
        return len(tower) > state.levels + 1

    def loses_track(self, kept: Counter) -> bool:
        """A cup that goes where the game already has one looks like a drink being poured."""
        return kept.total() < 0


TABLES = {"tipsy-tower": Tipsy(), "teeter-tower": Teeter(), "tower-of-power": Power()}
