"""What the referee makes of the residual. A judge says what it would mean; doubt makes that a question."""

from typing import Any

from msgspec import Struct

from towerkeeper.referee.judge import Judge
from towerkeeper.referee.ledger import Ledger
from towerkeeper.referee.verdicts import Ask, Call, Change, Mismatch, Verdict, call, is_move, yes_or_no
from towerkeeper.rules import Match, Tare


class Ruling(Struct, frozen=True, tag=True, omit_defaults=True):
    """Players have had their say. If the table differs from it, they are told, and nothing is called."""

    text: str | None = None
    """What to tell them, where the judge's `differs` will not do."""
    waiting: bool = False
    """They have only just called a piece, which may be on its way."""
    fall: bool = False
    """They called a fall, which the scale may have yet to tell."""


class Doubt(Struct, frozen=True, kw_only=True, tag=True, omit_defaults=True):
    """How the residual came about. A restart derives the open question or mismatch from it again."""

    fell: bool = False
    sure: bool = True
    touched: bool = False
    after_fall: bool = False
    on_the_heels: bool = False
    gradual: bool = False
    unseen: bool = False
    mixed: bool = False
    """It is the sum of more than one change."""
    wary: bool = False
    """Part of it has been disputed, so even a sure call is asked about."""
    answers: tuple[int, ...] = ()
    """Given so far, where one question leads to another."""

    def verdict(self, judge: Judge[Any], match: Match[Any], change: Change, ledger: Ledger) -> Verdict:
        """`change` is the ledger's residual."""
        change = change._replace(
            fell=self.fell,
            sure=self.sure,
            touched=self.touched,
            after_fall=self.after_fall,
            on_the_heels=self.on_the_heels,
            gradual=self.gradual,
        )
        verdict = self._or_fall(judge, match, change)
        if not judge.negligible(change.grams) or (ledger.rough and self.unseen):
            verdict = self._checked(verdict, judge.differs(match.state, change), ledger)
        for answer in self.answers:
            verdict = verdict.choices[answer].verdict if isinstance(verdict, Ask) else verdict
        return verdict

    def _checked(self, verdict: Verdict, differs: str | None, ledger: Ledger) -> Verdict:
        """A judge may take a change as it is, but only one that was seen, and on its own."""
        unknown = ledger.within_slack or (ledger.rough and self.unseen)
        if differs and (unknown or (self.unseen and verdict == Call())):
            matches = yes_or_no(_STILL_MATCHES, Call(), Mismatch(differs))
            if self.fell and isinstance(verdict, Ask):
                return verdict.otherwise(matches)
            return verdict if self.fell and is_move(verdict) else matches
        if self.unseen and isinstance(verdict, Mismatch):
            text = f"The weight changed by {ledger.residual:+.0f} g while the scale was off or paused."
            return yes_or_no(f"{text} {_STILL_MATCHES}", call(Tare()), verdict)
        return Mismatch(differs) if differs and verdict == Call() and (self.mixed or self.wary) else verdict

    def _or_fall(self, judge: Judge[Any], match: Match[Any], change: Change) -> Verdict:
        """Weight that went, nobody knows how, may have fallen. That is asked if nothing likelier is true."""
        verdict = self._confirmed(judge, match, change)
        if change.sure or change.fell or change.grams >= 0 or judge.negligible(change.grams):
            return verdict
        fall = self._confirmed(judge, match, change._replace(fell=True))
        if not isinstance(fall, Ask) or fall == verdict:
            return verdict
        if isinstance(verdict, Ask) and not is_move(denied := verdict.choices[-1].verdict):
            return verdict.otherwise(fall.otherwise(denied))
        return fall if isinstance(verdict, Mismatch) else verdict

    def _confirmed(self, judge: Judge[Any], match: Match[Any], change: Change) -> Verdict:
        verdict = judge.weigh(match.state, change)
        if (change.sure and not self.wary) or not is_move(verdict):
            return verdict
        otherwise = judge.weigh(match.state, change.plain()) if change.fell else verdict
        if otherwise == verdict:
            differs = not judge.negligible(change.grams) and judge.differs(match.state, change)
            otherwise = Mismatch(differs) if differs else None
        return yes_or_no(f"Is this right? {judge.narrate(match, verdict.moves)}", verdict, otherwise)


_STILL_MATCHES = "Does the game still match the table?"
