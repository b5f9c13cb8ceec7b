"""The weight on the plate, against the weight that the calls account for."""

from collections.abc import Callable, Collection
from itertools import combinations, pairwise, takewhile
from math import copysign

from msgspec import Struct, field

EITHER_WAY = 2
"""The slack once pieces of unknown weight have both come and gone, or several at once."""

MOST_TARES = 10
"""An `amend` tries every set of the latest so many."""


class Line(Struct, omit_defaults=True):
    """A call that changed what the plate should weigh."""

    depth: int
    """How many moves stood once it was made."""
    balance: float
    """What the plate should weigh after it."""
    grams: float | None = None
    """Its own weight, if the scale had it on its own."""
    promised: bool = False
    """Players made it, and the scale has yet to bear them out."""
    slack: float = 0
    """Where a drink was never weighed: 1 if `balance` is only the least that it can be, -1 the most."""
    voids: tuple[int, ...] | None = None
    """For an `amend`: the depths of the tares that it has explained."""

    @property
    def loose(self) -> bool:
        return self.promised or bool(self.slack)


class Ledger(Struct):
    grams: float = 0.0
    """On the plate, above its zero: the sum of the changes that have been looked at."""
    lines: list[Line] = field(default_factory=lambda: [Line(0, 0.0)])
    zeroed: bool = False
    stale: bool = False
    """Calls were made or a fall was felt with the scale out, so the residual says nothing for now."""
    vouched: bool = False
    """A weight of unknown meaning was taken on players' word, so the scale cannot contradict their count."""
    zero_lost: bool = False
    """The saved zero was lost, so players must be asked whether the new one fits the game."""

    @property
    def residual(self) -> float:
        return self.grams - self.lines[-1].balance

    @property
    def estimated(self) -> bool:
        """The balance holds a piece that was never weighed."""
        return bool(self.lines[-1].slack)

    @property
    def within_slack(self) -> bool:
        """The weight has moved as the pieces that were never weighed could have moved it."""
        slack = self.lines[-1].slack
        if slack == EITHER_WAY:
            return self.grams != next(line.balance for line in reversed(self.lines) if not line.loose)
        return self.residual * slack > 0

    @property
    def weighs_one_piece(self) -> bool:
        """Only the last call's piece is of unknown weight, and something has come that can be it."""
        last = self.lines[-1]
        return self.within_slack and last.promised and last.slack != EITHER_WAY and not self.lines[-2].loose

    def enter(self, depth: int, grams: float) -> None:
        """A call, as weighed."""
        self.lines.append(Line(depth, self.lines[-1].balance + grams, grams))

    def promise(self, depth: int, grams: float, unweighed: int = 0) -> None:
        """A call, at what it should weigh. It adds that many `unweighed` pieces, or takes them away."""
        last = self.lines[-1]
        slack = EITHER_WAY if abs(unweighed) > 1 else unweighed or last.slack
        slack = slack if last.slack in (0, slack) else EITHER_WAY
        self.lines.append(Line(depth, last.balance + grams, promised=True, slack=slack))

    def drop_after(self, depth: int) -> None:
        """Only `depth` moves stand now. The others' grams go with them."""
        while self.lines[-1].depth > depth:
            self.lines.pop()

    def top_up(self, grams: float) -> None:
        """The last piece now weighs this much more, as a cup that is filled."""
        last = self.lines[-1]
        last.balance += grams
        last.grams = None if last.grams is None else last.grams + grams

    def void_tares(self, depths: Collection[int], negligible: Callable[[float], bool]) -> None:
        """If the scale has yet to bear out an `amend`, cancels the earlier tares that its count explains."""
        if not (amend := next((line for line in self._loose[::-1] if line.voids is not None), None)):
            return
        void = {depth for line in self.lines for depth in line.voids or ()}
        tares = [line for line in self.lines if line.depth in depths and line.depth not in void][-MOST_TARES:]
        slack = self.lines[-1].slack
        for some in (some for size in range(len(tares), 0, -1) for some in combinations(tares, size)):
            left = self.residual + (grams := sum(line.grams or 0.0 for line in some))
            if negligible(left) or (not self.within_slack and (slack == EITHER_WAY or left * slack > 0)):
                amend.voids = (*(amend.voids or ()), *(line.depth for line in some))
                for line in self.lines:
                    line.balance -= grams * (line.depth >= amend.depth)
                return

    @property
    def _loose(self) -> list[Line]:
        return list(takewhile(lambda line: line.loose, reversed(self.lines)))[::-1]

    def settle(self) -> None:
        """The table matches the game. What is left over is spent, so that tolerances never add up."""
        loose, left, estimated = self._loose, self.residual, self.estimated
        one_piece = len(loose) == 1 and loose[0].balance != self.lines[-2].balance
        for number, line in enumerate(loose, start=1):
            line.balance += left * (bool(line.slack) if estimated else number / len(loose))
        for line, above in pairwise(loose):
            # Its share of the weight is not known, only that undoing the call above must change some.
            line.slack = line.slack and copysign(1, line.balance - above.balance)
        if one_piece and loose[0].promised and not loose[0].voids:
            loose[0].grams = loose[0].balance - self.lines[-2].balance
        self.take_as_found()

    def take_zero(self) -> None:
        """The scale has its zero. If that is new, it was taken with the calls' pieces on the plate."""
        if self.stale and not self.zeroed:
            self.take_as_found()
            self.stale, self.vouched = self.zero_lost, len(self.lines) > 1
            if self.zero_lost:
                self.promise(self.lines[-1].depth, 0.0, unweighed=EITHER_WAY)
        self.zeroed, self.zero_lost = True, False

    def take_as_found(self) -> None:
        """Whatever the plate weighs now is what the calls account for."""
        for line in self.lines:
            line.promised = False
        self.lines[-1].slack = 0
        self.grams = self.lines[-1].balance

    def take_as_promised(self) -> None:
        """Likewise, but what the last call should weigh is known to be right."""
        if (last := self.lines[-1]).promised and not last.slack:
            last.grams = last.balance - self.lines[-2].balance
        self.take_as_found()

    def rescale(self, ratio: float) -> None:
        """A new calibration has changed what a gram is to the scale."""
        steps = [above.balance - line.balance for line, above in pairwise(self.lines)]
        self.grams *= ratio
        self.lines[0].balance *= ratio
        for (line, above), step in zip(pairwise(self.lines), steps, strict=True):
            above.balance = line.balance + step * (1 if above.promised else ratio)
            above.grams = above.grams and above.grams * ratio
