"""`towerkeeper replay`: the states that a file of moves leads to."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer
from typer import Argument

from towerkeeper.cli._options import AsJson
from towerkeeper.errors import UserError
from towerkeeper.rules import Match, Move, Roll, Start, State
from towerkeeper.store.moves_file import Played, Refusal, play_file
from towerkeeper.text import plain


def replay(
    file: Annotated[Path, Argument(help="One JSON move a line, or - for standard input.", readable=False)],
    as_json: AsJson = False,
) -> None:
    """Play a file of moves, and print the state after each. Exits with 1 if any was refused."""
    piped = file == Path("-")
    try:
        source = open(sys.stdin.fileno() if piped else file, "rb", closefd=not piped)  # noqa: SIM115
    except OSError as error:
        raise UserError(f"Cannot read the moves in {file}: {error.strerror}.") from error
    refused = False
    outcome = None
    before: State | None = None
    with source:
        # A program that feeds moves through a pipe waits for each answer.
        flush = not source.seekable()
        for outcome in play_file(source):
            refused |= isinstance(outcome, Refusal)
            if as_json:
                print(_as_json(outcome), flush=flush)
            else:
                typer.echo(_for_people(outcome, before))
                before = outcome.match.state if isinstance(outcome, Played) else before
    if outcome is None:
        print(f"There are no moves in {'the input' if piped else file}.", file=sys.stderr)
    raise typer.Exit(refused)


def _as_json(outcome: Played | Refusal) -> str:
    if isinstance(outcome, Refusal):
        return msgspec.json.encode({"refused": f"Line {outcome.line}: {outcome.why}"}).decode()
    return msgspec.json.encode(outcome.match.state.as_json()).decode()


def _for_people(outcome: Played | Refusal, before: State | None) -> str:
    number = typer.style(f"{outcome.line:>4}  ", dim=True)
    if isinstance(outcome, Refusal):
        return number + typer.style(f"refused: {plain(outcome.why)}", fg="red")
    state = outcome.match.state
    if isinstance(outcome.move, Start) or before is None:
        return number + typer.style(plain(_opening(outcome.match)), bold=True)
    move = plain(_said(outcome.move, state))
    now = plain(_now(state))
    if changes := plain(", ".join(_changes(before.as_json(), state.as_json()))):
        now = f"{now:<20}  {typer.style(changes, dim=True)}"
    return f"{number}{move:<20}  {typer.style(now, fg='green') if state.over else now}"


def _opening(match: Match[Any]) -> str:
    options = "".join(f", {name} {_word(value)}" for name, value in match.opening.options.items())
    return f"{match.rules.title}{options}: {', '.join(match.state.players)}. {match.state.turn} begins."


def _said(move: Move, state: State) -> str:
    """Such as `placed die x3`."""
    fields = move.as_json() | ({"face": state.face} if isinstance(move, Roll) else {})
    count = fields.pop("count", 1)
    return " ".join(_word(value) for value in fields.values()) + (f" x{count}" if count != 1 else "")


def _now(state: State) -> str:
    if not state.over:
        return f"{state.turn}: {state.phase}"
    sides = (("Won", state.winners), ("Lost", state.losers))
    return " ".join(f"{result}: {', '.join(players)}." for result, players in sides if players)


def _changes(before: dict[str, Any], after: dict[str, Any]) -> Iterator[str]:
    """What is the game's own in the state, and differs."""
    for name, value in after.items():
        if name in State.__struct_fields__ or value == before.get(name):
            continue
        if isinstance(value, dict) and isinstance(before.get(name), dict):
            value = [f"{key} {each}" for key, each in value.items() if each != before[name].get(key)]
        elif isinstance(value, list | tuple) and len(value) == len(before.get(name) or ()):
            value = [new for new, old in zip(value, before[name], strict=True) if new != old]
        yield f"{name.replace('_', ' ')} {_word(value)}"


def _word(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Iterable) and not isinstance(value, str):
        return "/".join(map(str, value)) or "none"
    return "none" if value is None else str(value)
