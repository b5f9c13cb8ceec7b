"""Internal: follows the game and speaks. It remembers what the pure `cues.speech` needs to be told."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from math import inf
from pathlib import Path

from msgspec.structs import replace

from towerkeeper.config import Config
from towerkeeper.cues import speech
from towerkeeper.cues.show import NEAR_TIP_FROM
from towerkeeper.cues.speech import Context, Line
from towerkeeper.games import Call, Host
from towerkeeper.referee.view import View
from towerkeeper.rules import Refused
from towerkeeper.service.core import Core
from towerkeeper.service.messages import Say, Tick
from towerkeeper.service.plugin_guard import GameBug
from towerkeeper.service.worker import Worker
from towerkeeper.store.history import load_history

EXPLANATIONS = 2
LIKELY_MOVES = 6
# As a share of the tip angle. Without it, a tower that leans ever further would be remarked on in each turn.
CLOSER_BY = 0.1


class Announcer:
    """It works on the core's thread."""

    def __init__(
        self,
        core: Core,
        speak: Callable[[str], object],
        prepare: Callable[[Iterable[str]], object],
        folder: Path,
        worker: Worker,
    ) -> None:
        """`speak` is the rig's own speaker. `prepare` is offered the lines that may come next."""
        self._core, self._speak, self._prepare = core, speak, prepare
        self._folder, self._worker = folder, worker
        self._config, self._view = core.tuning.config, View()
        self._explained: dict[str, Counter[str]] = {}
        self._players: set[str] = set()
        self._record, self._close_from = 0, NEAR_TIP_FROM
        self._reminder, self._remind_at = "", inf
        core.subscribe(self._on_view, View)
        core.subscribe(self._reconfigure, Config)
        core.subscribe(self._on_say, Say)
        core.subscribe(self._on_tick, Tick)
        self._on_view(core.view)

    def _on_tick(self, now: float) -> None:
        if now >= self._remind_at:
            self._remind_at = inf
            self._core.notify(Say(self._reminder))

    def _on_say(self, line: Say) -> None:
        if self._config.table.sound and self._config.speech.enabled:
            self._speak(line.text)

    def _on_view(self, view: View) -> None:
        before, self._view = self._view, view
        if view.state and not self._players.issuperset(view.state.players):
            self._players.update(view.state.players)
            self._explained.clear()  # A newcomer has heard none of it.
        if view.state and before.state and view.state.players != before.state.players:
            self._reminder, self._remind_at = "", inf  # It may hold a name that has been erased.
        if view.state and view.serial != before.serial:
            self._begin_game(view.state.game)
        tilt_share = view.placement.tilt_degrees / self._core.tip_degrees if view.placement else 0.0
        line, patience_s = self._choose(before, view, tilt_share > self._close_from)
        if view.state and view.call and view.has_new_call(before):
            if tilt_share > self._close_from:
                self._close_from = tilt_share + CLOSER_BY
            self._record = 0 if view.state.height > self._record else self._record
        if line:
            self._steps.update(line.explains)
            self._reminder = line.reminder
            self._remind_at = self._core.stepped_at + patience_s if line.reminder else inf
            if line.text:
                self._core.notify(Say(line.text))
            self._prepare(self._forecast(view))

    @property
    def _steps(self) -> Counter[str]:
        """How often each step of this game has been explained."""
        return self._explained.setdefault(self._view.title, Counter())

    def _begin_game(self, game: str) -> None:
        """Steps that were explained in an earlier game are not explained again."""
        self._steps.update(dict.fromkeys(self._steps, EXPLANATIONS))
        self._record, self._close_from = 0, NEAR_TIP_FROM
        self._worker.later(partial(self._load_record, game), "The record cannot be read")

    def _load_record(self, game: str) -> None:
        for kind in load_history(self._folder, limit=0).by_game:
            if kind.game == game and kind.tallest:
                self._record = kind.tallest[0].height

    def _choose(self, before: View, view: View, close_call: bool) -> tuple[Line | None, float]:
        """The line, and how long its reminder waits. A bug in a game's host costs only its own words."""
        known = {step for step, times in self._steps.items() if times >= EXPLANATIONS}
        context = Context(self._config.speech.level, known, close_call, self._record)
        if view.state:
            host = self._core.games[view.state.game].host
            with suppress(GameBug), self._core.plugin_guard.around(view.state.game):
                return speech.news(before, view, host, context), float(host.patience_s(view.state))
        return speech.news(before, view, Host(), context), inf

    def _forecast(self, view: View) -> Iterator[str]:
        """The lines that may come next, the likeliest first. It costs nothing unless it is read."""
        log = self._core.call_log
        if not (log and view.state and view.call and self._core.shown):
            return
        verdicts = [choice.verdict for choice in view.by_hand[:LIKELY_MOVES]]
        for moves in (verdict.moves for verdict in verdicts if isinstance(verdict, Call)):
            with suppress(Refused), self._core.plugin_guard.around(view.state.game, allowing=(Refused,)):
                state, text = log.match.play(*moves).state, log.judge.narrate(log.match, moves)
                call = view.call._replace(number=view.call.number + 1, moves=moves, text=text)
                prompt = "" if state.over else log.judge.prompt(state)
                after = replace(view, state=state, call=call, prompt=prompt, question=None, mismatch=None)
                yield from (
                    line.text for close in (False, True) if (line := self._choose(view, after, close)[0])
                )
        yield self._reminder

    def _reconfigure(self, config: Config) -> None:
        """Whoever changes the sound wants to hear the result."""
        before, self._config = self._config, config
        if (before.table.sound, before.speech) != (config.table.sound, config.speech):
            self._speak("This is how I sound." if config.table.sound and config.speech.enabled else "")
