"""What the rig says during Tower of Power. It never praises, counts or hurries a drink."""

from collections.abc import Iterator
from math import inf

from towerkeeper.games import Host, Moment
from towerkeeper.games.tower_of_power.rules import Power


class PowerHost(Host[Power]):
    def call(self, moment: Moment[Power]) -> str:
        state = moment.state
        if moment.kind == "roll" and state.phase == "race":
            return " ".join(f"{name} is safe." for name in moment.before.rolling if name not in state.rolling)
        if moment.kind == "roll":
            return moment.pick("Six!", "A six!") if state.face == 6 else ""
        if moment.kind == "placed":
            return f"Level {state.levels}."
        return f"Down to {state.levels}." if moment.kind == "removed" and state.levels else moment.text

    def cue(self, moment: Moment[Power]) -> str | None:
        state = moment.state
        if state.phase == "roll":
            return f"{state.turn}." if state.turn_known else ""
        if state.phase == "build":
            return f"Add the {state.drinks[state.levels]}."
        if state.phase == "take":
            return f"Lift the {state.drinks[state.levels - 1]}."
        if state.phase == "rebuild":
            return f"Build it back to level {state.levels}."
        if state.phase == "ready":
            return "Press Roll to start the race."
        if moment.kind == "drinking" and state.options.die != "box":
            return f"Press Roll when {state.drinker} has finished."
        return "" if moment.kind == "roll" else None

    def remarks(self, moment: Moment[Power]) -> Iterator[str]:
        """There are no records here, since the height is a number of drinks."""
        if (moment.before.round, moment.state.round) == (1, 2):
            yield moment.pick("Now it comes down.", "That is the top. Now take it down.")
        if moment.kind == "fell":
            yield moment.pick("No harm done.", "It costs nobody anything.")

    def farewell(self, moment: Moment[Power]) -> str:
        return moment.pick("It was all down to the dice.", "Thanks for playing, everyone.", "Good game, all.")

    def patience_s(self, state: Power) -> float:
        """Nobody is hurried over a drink, and the rig cannot hear players roll their own dice."""
        unhurried = state.round > 1 or state.options.die == "box"
        return inf if unhurried and state.phase in ("roll", "race") else 30.0
