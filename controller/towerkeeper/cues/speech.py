"""What the rig says. Each line cuts off the last, so each ends with all that players must do now."""

import re

from towerkeeper.referee.view import Question, View

YES_OR_NO = "Roll for yes, Undo for no."
HELP = "If I get it wrong, press Undo. If I miss something, or someone leaves, hold Roll."
NOT_SAVING = "The game is not being saved."
GOODBYE = "Shutting down."

_SENTENCE_END = re.compile(r"(?<=[.!?]) ")
_GRAMS = re.compile(r"(?<=\d) g\b")


def news(before: View, view: View) -> str:
    """The line for a change of view, or "" if players have heard it all."""
    told = [view.notice] if view.notice and view.notice != before.notice else []
    if before.saved and not view.saved:
        told.append(NOT_SAVING)
    if view.call and view.call is not before.call:
        # After a restart the last call is old news, but which game goes on is not.
        told.append(view.call.text if before.call or not view.call.number else f"{view.title}.")
        return line(view, *told, then=HELP if not view.call.number else "")
    asked, question = _open_question(before), _open_question(view)
    if not told and asked and question and asked.id == question.id:
        return "" if question == asked else _spelt(f"{question.choices[question.selected]}?")
    return line(view, *told) if told or question or _instruction(view) != _instruction(before) else ""


def line(view: View, *told: str, then: str = "") -> str:
    """What is `told`, and what to do now."""
    first = " ".join(told)
    said = _SENTENCE_END.split(first)
    rest = [sentence for sentence in _SENTENCE_END.split(_instruction(view)) if sentence not in said]
    return _spelt(" ".join(filter(None, (first, *rest, then))))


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


def _spelt(text: str) -> str:
    return _GRAMS.sub(" grams", text)
