"""For each game: the pieces that a state stands for, and what a hand can do next."""

from collections import Counter

from towerkeeper.games.teeter_tower.rules import DRAW, Pass, TeeterAmend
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
        return {"roll": (Roll(), "place", "pawn"), "place": (None, "place", "pawn")}.get(state.phase)

    def true_count(self, state, tower):
        held = state.in_play - len(tower)
        piles = {"Red": held // 2, "Blue": held - held // 2}
        return TipsyAmend(piles=piles, on_tower=len(tower)) if held > 3 else None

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
    longest_opening = 27
    acts = ("place",) * 16 + ("lift",) * 4 + ("knock", "drop", "fumble")

    def stack(self, state):
        capstone = {"capstone-die": ["capstone-tile"], "settle": ["capstone-tile", "capstone-die"]}
        stack = [kind for dice in state.stack for kind in ("tile", *["die"] * dice)]
        return stack + capstone.get(state.phase, [])

    def true_count(self, state, tower):
        stack = _dice_on_tiles(tower)
        valid = 0 not in stack[:-1] and max(stack, default=0) <= DRAW and sum(stack) < 40
        plain = not any(kind.startswith("capstone") for kind in (*tower, *self.stack(state)))
        fits = valid and plain and len(stack) <= state.tiles_goal
        return TeeterAmend(stack=stack, bag=state.options.dice - sum(stack)) if fits else None

    def good_step(self, state, rng):
        if state.phase == "dice" and not state.on_tile:
            spare = state.bag - (state.tiles_goal - state.tiles_placed)
            return None, "place", "die", rng.randint(1, max(min(spare, 3), 1))
        if state.on_tile:
            tile = "capstone-tile" if state.tiles_placed == state.tiles_goal else "tile"
            return (Pass(), "place", tile) if state.bag or tile != "tile" else None
        return None if state.phase in ("settle", "over") else (None, "place", state.phase)

    def next_pieces(self, state, tower, rng):
        if state.phase.startswith("capstone") and state.phase not in tower and tower == self.stack(state):
            return [state.phase]
        if any(kind.startswith("capstone") for kind in tower):
            return []
        on_top = tower[::-1].index("tile") if "tile" in tower else None
        if on_top is None or (on_top and rng.random() < 0.6) or on_top >= 4:
            return ["tile"] * (tower.count("tile") < state.tiles_goal)
        return ["die"] * rng.randint(1, min(3, 5 - on_top)) * (tower.count("die") < 34)

    def amend(self, state, tower, rng):
        stack = rng.choice((_dice_on_tiles(tower), (*state.stack[: rng.choice((-1, 9))], rng.randint(0, 4))))
        return TeeterAmend(stack=stack, bag=state.options.dice - sum(stack))

    def confuses(self, change: Counter) -> bool:
        """A tile weighs two and a half dice, so a tile for two or three dice may go unnoticed."""
        tiles, dice = change["tile"] + change["capstone-tile"], change["die"] + change["capstone-die"]
        return any(change.values()) and abs(2.5 * tiles + dice) <= 0.5


def _dice_on_tiles(tower):
    plain = " ".join(kind for kind in tower if not kind.startswith("capstone"))
    return tuple(len(part.split()) for part in plain.split("tile")[1:])


class Power(Table):
    variants = ({}, {"die": "box"})
    longest_opening = 14
    acts = ("place",) * 8 + ("lift",) * 4 + ("knock",)

    def stack(self, state):
        return [("cup", "coaster")[level % 2] for level in range(state.levels)]

    def good_step(self, state, rng):
        if state.phase not in ("roll", "build", "take"):
            return None
        six = Roll(face=6) if state.phase == "roll" and state.turn_known else None
        return (six, "place", ("cup", "coaster")[state.levels % 2]) if state.round == 1 else (six, "lift")

    def true_count(self, state, tower):
        return PowerAmend(levels=len(tower), round=state.round if tower and state.round < 3 else 1)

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
