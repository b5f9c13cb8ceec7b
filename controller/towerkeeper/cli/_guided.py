"""The terminal's front end for a calibration or a drill. It shows what the page would."""

import io
import re
import select
import sys
from contextlib import suppress
from typing import Any

from rich.console import Console
from rich.text import Text

from towerkeeper.cli._client import Client
from towerkeeper.errors import UserError
from towerkeeper.guided.procedure import Kind

_BACK = re.compile(r"(?:b|back)(?: ?([0-9]{1,4}))?")
_UNCHANGED = {"calibration": "The calibration is as it was.", "drill": "The profile is as it was."}
_KEYS = {
    "calibration": "Do each step, then press Enter. `s` skips it and keeps the earlier value.\n"
    "`b` goes back to the last step, and `b 2` to step 2. Ctrl-C stops.",
    "drill": "`s` and Enter skips a step. `x` leaves the last one out. Ctrl-C stops.",
}


class Guide:
    """With `simulated`, the simulated user does every step, and the terminal only watches."""

    def __init__(self, client: Client, kind: Kind, out: Console, simulated: bool) -> None:
        self._client, self._kind, self._out, self._simulated = client, kind, out, simulated
        self._calibrating = kind == "calibration"
        self._shown: dict[str, Any] = {}
        self._prompted = False

    def lead(self, **start: Any) -> dict[str, Any]:
        """Runs the session to its end, and returns the service's last answer. Raises UserError."""
        if isinstance(sys.stdin, io.TextIOWrapper):
            with suppress(io.UnsupportedOperation):
                sys.stdin.reconfigure(errors="replace")  # A stray byte is a wrong answer like any other.
        number = self._send("start", **start)["run"]["number"]
        self._out.print("A simulated person does the steps." if self._simulated else _KEYS[self._kind])
        try:
            if self._simulated:
                self._send("act", step=number, all=True)
            answer = self._follow()
        except BaseException as error:
            with suppress(UserError):
                self._send("cancel")
            if isinstance(error, KeyboardInterrupt | EOFError):
                raise UserError(f"\nStopped. {_UNCHANGED[self._kind]}") from error
            raise
        if answer["problem"]:
            raise UserError(answer["problem"])
        return answer

    def _follow(self) -> dict[str, Any]:
        run = None
        while True:
            try:
                answer: dict[str, Any] = self._client.ask(self._kind)
                if answer["under_way"] != self._kind:
                    break
                if not (run := answer["run"]):
                    self._client.wait()  # A drill's report is being made.
                    continue
                self._show(run)
                saves = self._take_input(run)
            except KeyboardInterrupt:
                if not (run and run.get("changed")):
                    raise
                saves, self._shown = self._ask_whether_to_save(), {}
            if saves:
                return self._send("save") | {"changed": run["changed"]}
        if not (answer["problem"] or answer.get("card")):
            raise UserError(f"The {self._kind} was ended on the page or at the rig.")
        return answer

    def _show(self, run: dict[str, Any]) -> None:
        out, shown, self._shown = self._out, self._shown, run
        moved = run["number"] != shown.get("number")
        if moved and shown and shown["number"] == run.get("last"):
            found = run["found"][run["last"]]
            out.print(found or "Skipped.", style="green" if found else "dim")
        for key, style in (("fault", "red"), ("remark", "yellow")):
            if run[key] and (run[key] != shown.get(key) or (moved and key == "remark")):
                out.print("\n" * self._prompted + run[key], style=style)
                self._prompted = False
        if moved and (step := run["step"]):
            total = run["done"] + run["left"]
            place = Text(f"{min(run['done'] + 1, total)}/{total}  ", "dim")
            title = Text(f"{step['title']}\n", "bold") if self._calibrating else Text()
            out.print(Text.assemble("\n" * bool(title), place, title, step["instruction"]))
        self._prompted &= not moved

    def _take_input(self, run: dict[str, Any]) -> bool:
        """Waits a moment, or obeys a line of input. True when the calibration is to be saved."""
        step, asks = run["step"], self._calibrating and not run["measuring"]
        if self._simulated or run.get("measuring"):
            self._client.wait()
            return not step
        if asks and not self._prompted:
            self._out.print(_question(step), end="")
            self._prompted = True
        try:
            line = self._read(blocking=asks and not sys.stdin.isatty())
        except EOFError:  # Answers from a file may end with the steps, and a drill needs none.
            if asks and step:
                raise
            return asks
        if line is None:
            return False
        self._prompted = False
        try:
            return self._run_line(run, line)
        except UserError as refusal:
            self._out.print(str(refusal), style="red")
        return False

    def _run_line(self, run: dict[str, Any], line: str) -> bool:
        if self._calibrating and (back := _BACK.fullmatch(line)):
            if (to := int(back[1]) - 1 if back[1] else run["last"]) is None:
                raise UserError("This is the first step.")
            self._send("again", step=run["number"], to=to)
            self._shown = {}
        elif not run["step"]:
            return True
        elif line in ("s", "skip"):
            self._send("skip", step=run["number"])
        elif self._calibrating:
            self._shown = self._send("measure", step=run["number"], answer=line)["run"]
        elif line == "x":
            self._send("strike", step=run["number"])
        return False

    def _read(self, blocking: bool) -> str | None:
        """Unless it is `blocking`, the rig keeps sampling, and None means that nothing has been typed."""
        if not blocking:
            self._client.wait()
            if not select.select([sys.stdin], [], [], 0)[0]:
                return None
        return input().strip().lower()

    def _ask_whether_to_save(self) -> bool:
        self._out.print("\nType `save` or `discard` for what has been measured, or Enter to go on. ", end="")
        if (line := self._read(blocking=True)) in ("d", "discard"):
            raise KeyboardInterrupt
        return line in ("s", "save")

    def _send(self, command: str, **fields: Any) -> dict[str, Any]:
        return dict(self._client.ask(f"{self._kind}/{command}", **fields))


def _question(step: dict[str, Any] | None) -> str:
    if not step:
        return "\nThat was the last step. Press Enter to finish, or `b` to go back. "
    if step["kind"] == "mass":
        return "Grams, or coins such as 12 x euro-1: "
    return f"How many [{step['suggested']}]? " if step["suggested"] else "Press Enter. "
