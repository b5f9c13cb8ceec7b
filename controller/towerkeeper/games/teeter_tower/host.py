"""What the rig says during Teeter Tower."""

from collections.abc import Iterator

from towerkeeper.games import Host, Moment, counted
from towerkeeper.games.teeter_tower.rules import DRAW, Teeter

ON_TILE = ("One die.", "Two dice.", "Three dice.", "Four dice.")
CAPSTONE_CUES = {
    "capstone-tile": "{turn}, the capstone tile.",
    "capstone-die": "Now its die.",
    "settle": "Hands off!",
}


class TeeterHost(Host[Teeter]):
    def call(self, moment: Moment[Teeter]) -> str:
        """It says the count that now stands, which players can check at a glance."""
        state = moment.state
        if moment.kind == "placed" and state.phase == "dice":
            return ON_TILE[state.on_tile - 1] if state.on_tile else f"Tile {state.height}."
        return {"pass": "", "placed": "", "redraw": "Draw again."}.get(moment.kind, moment.text)

    def cue(self, moment: Moment[Teeter]) -> str | None:
        state = moment.state
        if state.phase in CAPSTONE_CUES:
            return CAPSTONE_CUES[state.phase].format(turn=state.turn)
        if not state.bag:
            return None
        if state.turn == moment.before.turn:
            return "Next tile." if moment.kind == "pass" else ""
        return moment.pick(f"{state.turn}'s turn.", f"Now {state.turn}.")

    def remarks(self, moment: Moment[Teeter]) -> Iterator[str]:
        before, state = moment.before, moment.state
        left = state.tiles_goal - state.tiles_placed
        if state.tiles_placed > before.tiles_placed and left in (state.tiles_goal // 2, 0):
            yield moment.pick("Halfway up!", "That is half the tower.") if left else "The last tile!"
        if left and state.bag < left + DRAW <= before.bag:
            yield f"Careful: the bag has {counted(state.bag, 'die')} for {counted(left, 'more tile')}."
        yield from super().remarks(moment)

    def patience_s(self, state: Teeter) -> float:
        """It takes a while to draw and roll the dice, and to talk them over."""
        return 45.0 if state.phase == "tile" else 30.0
