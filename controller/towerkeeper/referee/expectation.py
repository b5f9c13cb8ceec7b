"""Decides between a call and a question. A judge says what a change would mean if it were certain."""

from typing import Any

from towerkeeper.games import Ask, Call, Change, Judge, Mismatch, Verdict, call, yes_or_no
from towerkeeper.games.verdicts import is_move
from towerkeeper.referee.ledger import Ledger
from towerkeeper.referee.states import Observation, Origin
from towerkeeper.rules import Match, Tare

_STILL_MATCHES = "Does the game still match the table?"


def verdict_on(seen: Observation, judge: Judge[Any], match: Match[Any], ledger: Ledger) -> Verdict:
    """The judge's verdict, or the question that must come first, as far as players have answered it."""
    verdict = _or_fall(seen, judge, match)
    if not judge.negligible(seen.change.grams) or (ledger.estimated and seen.origin is Origin.UNSEEN):
        verdict = _if_trusted(seen, verdict, judge.differs(match.state, seen.change), ledger)
    for answer in seen.answers:
        verdict = verdict.choices[answer].verdict if isinstance(verdict, Ask) else verdict
    return verdict


def _if_trusted(seen: Observation, verdict: Verdict, differs: str | None, ledger: Ledger) -> Verdict:
    """A judge may accept a change without a move, but only one that was seen, and on its own."""
    fell, unseen = seen.change.fell, seen.origin is Origin.UNSEEN
    if differs and (ledger.within_slack or (unseen and (ledger.estimated or verdict == Call()))):
        matches = yes_or_no(_STILL_MATCHES, Call(), Mismatch(differs))
        if fell and isinstance(verdict, Ask):
            return verdict.otherwise(matches)
        return verdict if fell and is_move(verdict) else matches
    if unseen and isinstance(verdict, Mismatch):
        text = f"The weight changed by {ledger.residual:+.0f} g while the scale was off or paused."
        return yes_or_no(f"{text} {_STILL_MATCHES}", call(Tare()), verdict)
    return Mismatch(differs) if differs and verdict == Call() and seen.origin > Origin.SINGLE else verdict


def _or_fall(seen: Observation, judge: Judge[Any], match: Match[Any]) -> Verdict:
    """Weight that went, nobody knows how, may have fallen. That is asked if nothing likelier is true."""
    change, disputed = seen.change, seen.origin is Origin.DISPUTED
    verdict = _confirmed(judge, match, change, disputed)
    if change.sure or change.fell or change.grams >= 0 or judge.negligible(change.grams):
        return verdict
    fall = _confirmed(judge, match, change._replace(fell=True), disputed)
    if not isinstance(fall, Ask) or fall == verdict:
        return verdict
    if isinstance(verdict, Ask) and not is_move(denied := verdict.choices[-1].verdict):
        return verdict.otherwise(fall.otherwise(denied))
    return fall if isinstance(verdict, Mismatch) else verdict


def _confirmed(judge: Judge[Any], match: Match[Any], change: Change, disputed: bool) -> Verdict:
    """A move that rests on an unsure change becomes a question."""
    verdict = judge.weigh(match.state, change)
    if (change.sure and not disputed) or not is_move(verdict):
        return verdict
    otherwise = judge.weigh(match.state, change.plain()) if change.fell else verdict
    if otherwise == verdict:
        differs = not judge.negligible(change.grams) and judge.differs(match.state, change)
        otherwise = Mismatch(differs) if differs else None
    return yes_or_no(f"Is this right? {judge.narrate(match, verdict.moves)}", verdict, otherwise)
