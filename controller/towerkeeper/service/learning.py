"""Internal: learns in play. It takes labels on the core's thread, and does all else aside."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial

from towerkeeper.detect import Event, Profile
from towerkeeper.referee.corrections import Correction
from towerkeeper.referee.scoresheet import Scoresheet
from towerkeeper.service import labels
from towerkeeper.service.core import Core
from towerkeeper.service.disputes import DisputeRecorder
from towerkeeper.service.labels import Label
from towerkeeper.service.messages import Commit
from towerkeeper.service.sensing import Sensing
from towerkeeper.service.worker import Worker
from towerkeeper.store.profiles import Profiles

log = logging.getLogger(__name__)

Revision = Callable[[Profile], Profile]


class Tutor:
    def __init__(
        self, core: Core, watch: Sensing, profiles: Profiles, dispute_recorder: DisputeRecorder, aside: Worker
    ) -> None:
        self._core, self._sensing, self._dispute_recorder, self._aside = core, watch, dispute_recorder, aside
        self.profiles = profiles
        self._sheet = core.sheet
        self._state = self._sheet and self._sheet.match.state
        self._by_hand: dict[int, Correction] = {}
        """What undoing each call by hand would say, by its number. The referee reports only its own."""
        core.subscribe(self._on_commit, Commit)

    def forget(self, game: str) -> Future[None]:
        def forget() -> None:
            self.profiles.forget(game)
            self._core.adopt(self.profiles.in_force)

        return self._aside.thread.submit(forget)

    def apply(self, game: str, change: Revision) -> None:
        """Only for work that is already aside."""
        old = self.profiles.in_force[game]
        if (new := change(old)) != old:
            try:
                self.profiles.keep(new)
            finally:
                self._core.adopt(self.profiles.in_force)

    def _on_commit(self, commit: Commit) -> None:
        try:
            self._take(*commit)
        except Exception:  # It would be taken for a bug of the game's, and end that game.
            log.exception("Cannot learn from that call.")

    def _take(self, sheet: Scoresheet, corrections: Sequence[Correction]) -> None:
        if sheet is not self._sheet:
            self._sheet, self._state, self._by_hand = sheet, None, {}
        before, self._state = self._state, (state := sheet.match.state)
        standing = sheet.standing.number if sheet.standing else 0
        retracted = [self._by_hand.pop(number) for number in list(self._by_hand) if number > standing]
        if not before or not (corrections or retracted or (state.over and not before.over)):
            return
        for correction in (*retracted, *corrections):
            heard = self._labels(correction, lowered=state.height < before.height)
            self._dispute_recorder.note(
                sheet, correction, heard, opens=correction.disputes and correction not in retracted
            )
            if correction.how == "call":
                events = tuple(label.event for label in heard)
                self._by_hand[standing] = correction._replace(how="undo", events=events)
        game, tuning = self._core.games[state.game], self._core.tuning
        if grams := labels.reweighed(sheet, game, tuning.grams(game)):
            change = partial(tuning.with_grams, game, grams=grams)
            self._aside.later(partial(self.apply, state.game, change), "Cannot save the pieces' weights")

    def _labels(self, correction: Correction, lowered: bool) -> list[Label]:
        if correction.events or correction.how != "call":
            return labels.labels_of(correction, lowered, self._sensing.settings.piece_grams)
        now = self._core.stepped_at
        return labels.missed(correction, Event(event="bumped", at=now - 1, known_at=now))
