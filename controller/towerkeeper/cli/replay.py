import io
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer
from typer import Argument

from towerkeeper.cli._options import AsJson
from towerkeeper.errors import os_error_as
from towerkeeper.games import advance, read_move
from towerkeeper.rules import Malformed, Match, Move, Refused, Roll, Start, State
from towerkeeper.text import decoded, plain

# A start with twelve of the longest names, every letter escaped, takes a sixth of this.
LONGEST_LINE = 65_536
# Beside white space: the byte order marks of files that were joined, and the end mark of DOS.
PADDING = " \t\r\n\xa0\ufeff\x1a"


def replay(
    file: Annotated[Path, Argument(help="One JSON move a line, or - for standard input.", readable=False)],
    as_json: AsJson = False,
) -> None:
    """Play a file of moves, and print the state after each. Exits with 1 if any was refused."""
    piped = file == Path("-")
    with os_error_as(f"Cannot read the moves in {file}"):
        source = open(sys.stdin.fileno() if piped else file, "rb", closefd=not piped)  # noqa: SIM115
    match: Match[Any] | None = None
    refused = False
    with source:
        for number, line in _lines(source):
            try:
                move = read_move(_decode(line), match.rules.name if match else None)
                before, match = match, advance(match, move)
            except (Malformed, Refused) as error:
                refused, fields = True, {"refused": f"Line {number}: {error}"}
                words = typer.style(f"refused: {plain(str(error))}", fg="red")
            else:
                fields, words = match.state.as_json(), "" if as_json else _for_people(move, before, match)
            if as_json:  # A program that feeds moves through a pipe waits for each answer.
                print(msgspec.json.encode(fields).decode(), flush=not source.seekable())
            else:
                typer.echo(typer.style(f"{number:>4}  ", dim=True) + words)
    if not (match or refused):
        print(f"There are no moves in {'the input' if piped else file}.", file=sys.stderr)
    raise typer.Exit(refused)


def _lines(source: io.BufferedReader) -> Iterator[tuple[int, str]]:
    """Numbers the lines, and skips blank ones. A long line is cut short, to bound the memory used."""
    text = decoded(source, source.peek(4)[:4], "replace")
    if text.encoding.startswith("utf-8"):
        text.reconfigure(errors="surrogateescape")
    for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE + 1), ""), start=1):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = text.readline(LONGEST_LINE)
        if len(line.removesuffix("\n")) > LONGEST_LINE or (line := line.strip(PADDING)):
            yield number, line


def _decode(line: str) -> object:
    if len(line) > LONGEST_LINE:
        raise Malformed(
            f"It is longer than {LONGEST_LINE:,} characters, the limit. Put each move on a line of its own."
        )
    try:
        return msgspec.json.decode(line)
    except UnicodeError as error:
        raise Malformed("It is not UTF-8. Save the file as UTF-8.") from error
    except (msgspec.DecodeError, RecursionError) as error:
        problem = "nested too deep" if isinstance(error, RecursionError) else str(error).split(": ")[-1]
        raise Malformed(
            f'It is not JSON: {problem}. Write one move a line, such as {{"move": "roll"}}.'
        ) from error


def _for_people(move: Move, before: Match[Any] | None, after: Match[Any]) -> str:
    if isinstance(move, Start) or before is None:
        return typer.style(plain(_opening(after)), bold=True)
    state = after.state
    now = plain(_now(state))
    if changes := plain(", ".join(_changes(before.state.as_json(), state.as_json()))):
        now = f"{now:<20}  {typer.style(changes, dim=True)}"
    return f"{plain(_said(move, state)):<20}  {typer.style(now, fg='green') if state.over else now}"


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
