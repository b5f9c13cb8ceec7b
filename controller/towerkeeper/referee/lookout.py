"""What a change of weight means for whatever stands open, before any judge hears of it."""

from msgspec.structs import replace

from towerkeeper.detect import Event
from towerkeeper.referee.clerk import Clerk
from towerkeeper.referee.doubts import Doubt, Ruling
from towerkeeper.referee.verdicts import Call

# Nobody rolls a die and gets a piece onto the tower in less.
NEXT_PLAYER_S = 1.0


def look(clerk: Clerk, now: float) -> None:
    """Judges the events that wait, in order, as far as an open question lets it."""
    waiting, sheet = clerk.case.backlog.events, clerk.sheet
    while waiting and not clerk.state.over:
        first = waiting[0]
        as_left = first.unseen and first.event != "fell" and sheet.judge.negligible(first.grams)
        if as_left and not sheet.ledger.rough:
            waiting.pop(0)
        elif not clerk.question:
            _weigh(clerk, 1, now)
        elif _withdraws_question(clerk, waiting):
            _weigh(clerk, len(waiting), now)
        else:
            return


def _withdraws_question(clerk: Clerk, events: list[Event]) -> bool:
    """The table has been put right, the fall has gone on, or players have answered by tidying."""
    doubt, sheet, last = clerk.case.matter, clerk.sheet, events[-1]
    assert isinstance(doubt, Doubt)
    assert clerk.question
    if clerk.case.unchecked:
        return True  # It was asked with no weight to go by.
    put_right = not sheet.square and sheet.judge.negligible(sheet.ledger.residual + clerk.case.backlog.grams)
    # After a sure fall the same weight again is the next piece, and both must be counted.
    if put_right and (last.unseen or not (doubt.fell and doubt.sure)):
        return True
    if not doubt.fell:
        return sheet.ledger.rough  # It asks about the table as a whole.
    if len(events) > 1:
        return False
    if last.event == "fell" and last.sure and doubt.sure and clerk.evidence:
        return last.at - clerk.evidence[-1].known_at < NEXT_PLAYER_S
    return clerk.question.settled_by_tidying and last.event == "removed"


def _weigh(clerk: Clerk, count: int, now: float) -> None:
    sheet, ledger, case = clerk.sheet, clerk.sheet.ledger, clerk.case
    before, mixed, awaited = ledger.residual, not sheet.square, not ledger.within_slack
    event = clerk.take_in(count)[-1]
    unweighed, felt = case.unchecked, not event.grams and (event.unseen or not clerk.weighing)
    unseen, case.unchecked = event.unseen or unweighed, felt or (unweighed and not clerk.weighing)
    ruling = case.matter if isinstance(case.matter, Ruling) else None
    # The share that is left of a difference which players had been told to put right, or were about to.
    left = ledger.residual / before if ruling and mixed else 0.0
    called = ruling and ruling.fall and (mixed or event.at < clerk.called_at)
    called = called and (felt or sheet.square or ledger.residual > 0)
    # Just what was extra has gone, and it may as well have been lifted.
    cleared = before > 0 and mixed and sheet.square and not event.sure
    fell = event.event == "fell" and not (called or cleared)
    if not (fell or unseen):
        if awaited and ledger.weighs_one_piece:
            return clerk.book(Call(), "sensor", now)
        nearer = left > 0 and (left < 1 or event.event == "fell")
        if ruling and nearer and not (sheet.square or ledger.within_slack):
            return clerk.rule(replace(ruling, text=None))
    tidying = clerk.asks_of_a_fall and (event.event == "fell" or unweighed or not (mixed and sheet.square))
    doubt = Doubt(
        fell=fell or tidying,
        sure=event.sure and not unseen,
        touched=event.touched or tidying,
        after_fall=tidying or (sheet.standing is sheet.last and sheet.last.kind == "fell"),
        on_the_heels=event.at - clerk.called_at < NEXT_PLAYER_S,
        gradual=event.gradual,
        unseen=unseen,
        mixed=mixed,
        wary=left > 1 or (ledger.rough and not fell),
    )
    return clerk.hear(doubt, now)
