"""Coin Stack: add a coin in turn. Whoever's turn it is when the stack falls has lost."""

from collections.abc import Sequence
from typing import Any, ClassVar

from towerkeeper.detect import Tower
from towerkeeper.games import (
    Change,
    Choice,
    Game,
    Judge,
    Look,
    Mismatch,
    Outputs,
    Verdict,
    call,
    offer,
)
from towerkeeper.rules import Fell, Move, Options, Placed, Refused, Rules, Settled, State, one
from towerkeeper.sim import Bots, Script, VirtualTable


class Dodge(Move, frozen=True):
    """Sit this turn out. Each player may, once."""


class CoinOptions(Options, frozen=True):
    dodging: bool = True


class Coins(State, frozen=True, kw_only=True):
    may_dodge: tuple[str, ...]
    coins: int = 0
    """Those that have stood their time."""

    height_unit: ClassVar[str] = "coins"

    @property
    def height(self) -> int:
        return self.coins


def begin(players: tuple[str, ...], first: str, options: CoinOptions) -> Coins:
    may_dodge = players if options.dodging else ()
    return Coins(game="coin-stack", players=players, phase="place", turn=first, may_dodge=may_dodge)


def place(state: Coins, move: Placed) -> Coins:
    one("coin", move)
    return state.but(phase="settle")


def settle(state: Coins, _: Settled) -> Coins:
    return state.but(coins=state.coins + 1).next_turn("place")


def dodge(state: Coins, _: Dodge) -> Coins:
    if state.turn not in state.may_dodge:
        raise Refused(f"{state.turn} has no dodge left.")
    others = tuple(player for player in state.may_dodge if player != state.turn)
    return state.but(may_dodge=others).next_turn("place")


def fall(state: Coins, _: Fell) -> Coins:
    return state.won_by(set(state.players) - {state.turn})


RULES = Rules(
    name="coin-stack",
    title="Coin Stack",
    players=range(2, 7),
    options=CoinOptions,
    begin=begin,
    table={
        ("place", Placed): place,
        ("place", Dodge): dodge,
        ("place", Fell): fall,
        ("settle", Settled): settle,
        ("settle", Fell): fall,
    },
)


class CoinJudge(Judge[Coins]):
    rules = RULES
    variants: ClassVar[dict[str, dict[str, Any]]] = {"One dodge each": {}, "No dodges": {"dodging": False}}

    def weigh(self, state: Coins, change: Change) -> Verdict:
        coins = round(change.grams / self.grams["coin"])
        if change.fell:
            return call(Fell(piece="coin", count=max(-coins, 1)))
        if coins == 0:
            return call()
        if coins == 1 and state.phase == "place":
            return call(Placed(piece="coin"))
        return Mismatch("Take off what is extra." if coins > 0 else "Put back what was taken.")

    def press(self, state: Coins, weighing: bool) -> Verdict:
        # With no scale, Roll is needed to say that a coin is on.
        return call(Dodge()) if weighing and state.phase == "place" else None

    def prompt(self, state: Coins) -> str:
        if state.phase == "settle":
            return "Hands off!"
        return f"{state.turn}, add a coin." + " Or dodge." * (state.turn in state.may_dodge)

    def progress(self, state: Coins) -> list[Choice]:
        if state.phase == "settle":
            return [offer("It stands", Settled())]
        dodges = [offer("Dodge", Dodge())] if state.turn in state.may_dodge else []
        return [offer("Coin placed", Placed(piece="coin")), *dodges]

    def setbacks(self, state: Coins) -> list[Choice]:
        return [offer("It fell", Fell(piece="coin"))]

    def tell(self, before: Coins, move: Move, after: Coins) -> str:
        return f"{before.turn} dodged." if isinstance(move, Dodge) else super().tell(before, move, after)

    @classmethod
    def setup_steps(cls, options: CoinOptions) -> list[str]:
        return ["Clear the plate, and find some thirty coins of one kind.", "Use one hand. Roll dodges."]


class CoinLook(Look[Coins]):
    short_name = "CoIn"

    def steady(self, state: Coins) -> Outputs:
        return Outputs(pips=state.seat(state.turn), display=f"{state.coins:4}")


class CoinBots(Bots[Coins, VirtualTable]):
    def play(self, state: Coins) -> Script[Sequence[Move]]:
        if state.turn in state.may_dodge and self.rng.random() < state.coins / 10:
            yield from self.press("roll")
            return [Dodge()]
        nerve = max(1 - state.coins / 20, 0)
        self.table.place("coin", spot=self.table.aim(self.rng, skill=nerve))
        deeds = yield from self.watch()
        fell = any(deed.what == "fell" for deed in deeds)
        return [Placed(piece="coin"), Fell(piece="coin")] if fell else [Placed(piece="coin")]


GAME = Game(judge=CoinJudge, look=CoinLook(), bots=CoinBots, tower=Tower(), grams={"coin": 7.5})
