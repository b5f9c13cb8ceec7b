"""Grams become blocks. The full tower is the zero, so a block in the hand is one too few."""

from block_tower.rules import RULES, Blocks
from towerkeeper.games import Change, Choice, Judge, Mismatch, Verdict, call, offer, yes_or_no
from towerkeeper.rules import Fell, Options, Placed, Removed, Settled

TAKE, STACK = Removed(piece="block"), Placed(piece="block")


class BlockJudge(Judge[Blocks]):
    rules = RULES

    def weigh(self, state: Blocks, change: Change) -> Verdict:
        blocks = round(change.grams / self.grams["block"])
        collapse = call(Fell(piece="block", count=max(-blocks, 1)))
        if change.fell and blocks != -1:
            return collapse
        if blocks == 0:
            return call()
        if (state.phase, blocks) == ("take", -1):
            # A block that slides out with a jerk is felt much as one that drops.
            return yes_or_no("Did a block fall?", collapse, call(TAKE)) if change.fell else call(TAKE)
        if (state.phase, blocks) == ("stack", 1):
            return call(STACK)
        if blocks > 0:
            return Mismatch("Take off what is extra.")
        return yes_or_no("Did the tower fall?", collapse, Mismatch("Put back what was taken."))

    def load_grams(self, state: Blocks) -> float:
        return -self.grams["block"] if state.phase == "stack" else 0.0

    def prompt(self, state: Blocks) -> str:
        return {
            "take": f"{state.turn}, take a block from below.",
            "stack": f"{state.turn}, put it on top.",
            "settle": "Hands off!",
        }[state.phase]

    def progress(self, state: Blocks) -> list[Choice]:
        return {
            "take": [offer("Block taken", TAKE)],
            "stack": [offer("Block on top", STACK)],
            "settle": [offer("It stands", Settled())],
        }[state.phase]

    def setbacks(self, state: Blocks) -> list[Choice]:
        return [offer("It fell", Fell(piece="block"))]

    @classmethod
    def setup_steps(cls, options: Options) -> list[str]:
        return [
            "Build the whole tower on the plate, three blocks to a storey, before you start.",
            "Hold each block until it is called. One that goes straight on top leaves the weight as it was.",
        ]
