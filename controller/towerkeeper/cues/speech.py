"""Chooses what the rig says. Each line cuts off the last, so each ends with what players must do now."""

import re
from collections.abc import Container
from typing import Any, Literal, NamedTuple

from towerkeeper.games.host import Host, Moment
from towerkeeper.referee.series import Series
from towerkeeper.referee.view import Question, View

Level = Literal["calls", "normal", "teaching"]

YES_OR_NO = "Roll for yes, Undo for no."
HELP = "If I get it wrong, press Undo. If I miss something, or someone leaves, hold Roll."
NOT_SAVING = "The game is not being saved."
MOST_REMARKS = 2
# After one of these, players may have lost track, so they hear all of it.
CORRECTIONS = ("undo", "amend", "next", "join", "leave", "tare")

_SENTENCE_END = re.compile(r"(?<=[.!?]) ")
_GRAMS = re.compile(r"(?<=\d) g\b")


class Context(NamedTuple):
    """What the choice of words depends on, beside the game. `Moment` explains the last two."""

    level: Level = "normal"
    known: Container[str] = ()
    """The steps that these players need not have explained again."""
    close_call: bool = False
    record: int = 0


class Line(NamedTuple):
    text: str
    reminder: str = ""
    """What it left out, to be said if players hesitate."""
    explains: tuple[str, ...] = ()
    """The steps that it explains."""


def news(before: View, view: View, host: Host[Any], context: Context) -> Line | None:
    """The line for a change of view, or None if players have heard it all."""
    told = [view.notice] if view.notice and view.notice != before.notice else []
    if before.saved and not view.saved:
        told.append(NOT_SAVING)
    if view.call and view.has_new_call(before):
        if view.call.number and not before.call:
            # After a restart the last call is old news, but which game goes on is not.
            return Line(in_full(view, *told, f"{view.title}."))
        line = _call(before, view, host, context)
        return line._replace(text=_join(*told, line.text))
    asked, question = _open_question(before), _open_question(view)
    if not told and asked and question and asked.id == question.id:
        return None if question == asked else Line(_join(f"{question.choices[question.selected]}?"))
    changed = told or question or _instruction(view) != _instruction(before)
    return Line(in_full(view, *told)) if changed else None


def in_full(view: View, *told: str) -> str:
    """What is `told`, and all of what to do now."""
    return _join(*told, _unsaid(_instruction(view), *told))


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def _call(before: View, view: View, host: Host[Any], context: Context) -> Line:
    moment, level = _moment(before, view, context), context.level
    corrects = any(move.word() in CORRECTIONS for move in moment.moves)
    if view.question or view.mismatch or view.paused or view.menu or corrects:
        return Line(in_full(view, moment.text))
    remarks = [] if level == "calls" else _remarks(moment, host, view.series)
    prompt, step = _unsaid(view.prompt, moment.text), _step(view)
    starts = moment.kind == "start"
    unknown = step not in context.known and (starts or view.prompt != before.prompt)
    if level == "teaching" or (level == "normal" and unknown):
        helps = starts and (level == "teaching" or HELP not in context.known)
        text = _join(moment.text, *remarks, prompt, HELP * helps)
        return Line(text, explains=(step, HELP) if helps else (step,))
    call, cue = (moment.text, "") if starts or moment.state.over else (host.call(moment), host.cue(moment))
    if level == "calls":
        return Line(_join(call, cue or ""))
    return (
        Line(_join(call, *remarks, prompt))
        if cue is None
        else Line(_join(call, *remarks, cue), _join(prompt))
    )


def _moment(before: View, view: View, context: Context) -> Moment[Any]:
    assert view.call
    return Moment(
        before=before.state if before.serial == view.serial and before.state else view.state,
        state=view.state,
        moves=view.call.moves,
        text=view.call.text,
        number=view.call.number + 1000 * view.serial,
        close_call=context.close_call,
        record=context.record,
        recap=view.recap.sentences if view.recap else (),
    )


def _remarks(moment: Moment[Any], host: Host[Any], series: Series) -> list[str]:
    if moment.state.over:
        return [host.farewell(moment), *moment.recap, _standings(series, moment.state.present)]
    return [] if moment.kind == "start" else list(host.remarks(moment))[:MOST_REMARKS]


def _standings(series: Series, players: tuple[str, ...]) -> str:
    """It names only those who are ahead. One game is no series yet."""
    most = max(series.wins[name] for name in players)
    leaders = [name for name in players if series.wins[name] == most]
    if series.games < 2 or not most:
        return ""
    if len(leaders) == len(players):
        return f"You have {'each ' * (len(players) > 1)}won {most} of {series.games}."
    who = " and ".join(leaders) if len(leaders) <= 2 else f"{len(leaders)} of you"
    return f"{who} {'leads' if len(leaders) == 1 else 'lead'} the series with {most}."


def _step(view: View) -> str:
    """The prompt without its names, numbers and die face, so that it is the same in each turn."""
    assert view.state
    words = sorted((*view.state.players, str(view.state.face)), key=len, reverse=True)
    return re.sub(rf"(?:(?<!\w)(?:{'|'.join(map(re.escape, words))}|\d+)(?!\w)(?:, )?)+", "*", view.prompt)


def _instruction(view: View) -> str:
    if not (question := _open_question(view)):
        return " ".join((view.prompt, *(view.menu.steps if view.menu and not view.calibrating else ())))
    match question.choices:
        case ["Yes", "No"]:
            return f"{question.text} {YES_OR_NO}"
        case [first, second]:
            return f"{question.text} Roll for: {first}. Undo for: {second}."
        case [first, second, "Neither"]:
            return f"{question.text} Roll for: {first}. Undo for: {second}. For neither, hold Roll."
    return f"{question.text} {question.choices[question.selected]}? {YES_OR_NO}"


def _open_question(view: View) -> Question | None:
    return None if view.paused or view.menu or view.calibrating else view.question


def _unsaid(text: str, *told: str) -> str:
    said = sentences(" ".join(told))
    return " ".join(sentence for sentence in sentences(text) if sentence not in said)


def _join(*parts: str) -> str:
    return _GRAMS.sub(" grams", " ".join(filter(None, parts)))
