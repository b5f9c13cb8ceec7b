"""Decides between a call and a question, from the sensors' confidence, the game, and the cost of a mistake.

A judge says what a change would mean if it were certain. The referee calls it if the expected cost of being
wrong is below that of asking, which is 1.
"""

from typing import Any

from towerkeeper.detect import Event
from towerkeeper.games import Ask, Call, Change, Judge, Mismatch, Verdict, call, yes_or_no
from towerkeeper.games.verdicts import is_move
from towerkeeper.referee.call_log import CallLog
from towerkeeper.referee.ledger import Ledger
from towerkeeper.referee.states import Observation, Origin
from towerkeeper.rules import Match, Tare

# What a mistake costs, in questions. One press undoes a wrong move, but a false fall starts an argument.
WRONG_CALL = 10
FALSE_FALL = 50
LOST_GAME = 200

# How many times as often players make the move that is due, as that weight comes or goes in another way.
DUE_ODDS = 20
# How often they lift one piece against the rules, for each time that one falls. Each further piece is rarer.
SLIP_ODDS = 0.5
FURTHER_SLIP_ODDS = 0.05

# From this confidence, a question about a fall does not wait for the piece to be put back.
PROBABLE_FALL = 0.9

# No detector has been checked on enough calls to be trusted beyond this.
MOST_ODDS = 10_000

_STILL_MATCHES = "Does the game still match the table?"
_PUT_RIGHT = "Make the table match the game."


def expected(judge: Judge[Any], match: Match[Any], change: Change, confidence: float) -> Change:
    """Takes a change as the detector told it, and sets `fell` and `sure` by what the game expects too."""
    state, odds = match.state, max(confidence, 1 / MOST_ODDS) / max(1 - confidence, 1 / MOST_ODDS)
    if judge.negligible(change.grams) or (change.grams > 0 and (change.fell or change.sure)):
        return change
    if change.grams > 0:
        due = is_move(_likeliest(judge.weigh(state, change._replace(sure=True))))
        return change._replace(sure=due and odds * DUE_ODDS > WRONG_CALL)
    slips = judge.unexpected(state, change.plain())
    felt_odds = odds if change.fell else 1 / odds
    lift_odds = (SLIP_ODDS * FURTHER_SLIP_ODDS ** (slips - 1) if slips else DUE_ODDS) / felt_odds
    if lift_odds >= 1:
        return change._replace(fell=False, sure=lift_odds > WRONG_CALL)
    fall = judge.weigh(state, change._replace(fell=True, sure=True))
    if is_move(fall) and match.play(*fall.moves).state.over:  # Expectation alone never ends a game.
        return change._replace(fell=True, sure=felt_odds > FALSE_FALL and lift_odds * LOST_GAME < 1)
    return change._replace(fell=True, sure=lift_odds * FALSE_FALL < 1)


def can_wait(ask: Ask, log: CallLog, event: Event) -> bool:
    """Whether the next change may well settle a question, as when one piece was lifted and is put back."""
    if event.unseen or event.grams >= 0 or log.judge.negligible(event.grams):
        return ask.settled_by_next_piece
    probable_fall = event.event == "fell" and event.confidence >= PROBABLE_FALL
    return ask.doubt and not probable_fall and log.judge.unexpected(log.match.state, log.change()) == 1


def implied_answer(ask: Ask, log: CallLog, following: Event) -> Call | None:
    """The first choice, if the next piece settles the question that way."""
    first = ask.choices[0].verdict
    if not (ask.settled_by_next_piece and is_move(first) and following.event == "placed" and following.sure):
        return None
    then = log.judge.weigh(log.match.play(*first.moves).state, log.change()._replace(grams=following.grams))
    return first if is_move(_likeliest(then)) else None


def _likeliest(verdict: Verdict) -> Verdict:
    """A question is not worth asking if one answer is far likelier than the others."""
    if isinstance(verdict, Ask) and verdict.odds:
        best = max(verdict.odds)
        if best > WRONG_CALL * (sum(verdict.odds) - best):
            return verdict.choices[verdict.odds.index(best)].verdict
    return verdict


def verdict_on(seen: Observation, judge: Judge[Any], match: Match[Any], ledger: Ledger) -> Verdict:
    """The judge's verdict, or the question that must come first, as far as players have answered it."""
    verdict = _or_fall(seen, judge, match)
    if not judge.negligible(seen.change.grams) or (ledger.estimated and seen.origin is Origin.UNSEEN):
        differs = judge.differs(match.state, seen.change)
        if differs and judge.negligible(seen.change.grams):  # The scale cannot say which way it differs.
            differs = _PUT_RIGHT
        verdict = _if_trusted(seen, verdict, differs, ledger)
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
    change = seen.change
    verdict = _confirmed(judge, match, change, seen.origin)
    if change.sure or change.fell or change.grams >= 0 or judge.negligible(change.grams):
        return verdict
    fall = _confirmed(judge, match, change._replace(fell=True), seen.origin)
    if not isinstance(fall, Ask) or fall == verdict:
        return verdict
    if isinstance(verdict, Ask) and not is_move(denied := verdict.choices[-1].verdict):
        return verdict.otherwise(fall.otherwise(denied))
    return fall if isinstance(verdict, Mismatch) else verdict


def _confirmed(judge: Judge[Any], match: Match[Any], change: Change, origin: Origin) -> Verdict:
    """A move that rests on an unsure change becomes a question."""
    verdict = judge.weigh(match.state, change)
    if change.sure and origin is Origin.SINGLE:
        return _likeliest(verdict)
    if (change.sure and origin is Origin.SUM) or not is_move(verdict):
        return verdict
    otherwise = judge.weigh(match.state, change.plain()) if change.fell else verdict
    if otherwise == verdict:
        differs = not judge.negligible(change.grams) and judge.differs(match.state, change)
        otherwise = Mismatch(differs) if differs else None
    return yes_or_no(f"Is this right? {judge.narrate(match, verdict.moves)}", verdict, otherwise)
