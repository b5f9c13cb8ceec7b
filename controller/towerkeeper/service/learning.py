"""Internal: learns in play. It takes labels on the core's thread, and does all else aside."""

import logging
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from functools import partial

from msgspec.structs import replace

from towerkeeper.detect import Event, Profile
from towerkeeper.detect.evidence import Example
from towerkeeper.detect.learning import refine
from towerkeeper.games import Game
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

CAUTIONS = {"less": -1.0, "usual": 0.0, "more": 1.0}
"""How much it asks, in log-odds. A step is about threefold in the doubt that it puts up with."""

NOTICED_S = 10.0
"""Players call a fall that the rig has missed within this time."""

Revision = Callable[[Profile], Profile]


class Tutor:
    def __init__(
        self, core: Core, watch: Sensing, profiles: Profiles, dispute_recorder: DisputeRecorder, aside: Worker
    ) -> None:
        self._core, self._sensing, self._dispute_recorder, self._aside = core, watch, dispute_recorder, aside
        self.profiles = profiles
        self._sheet = core.sheet
        self._state = self._sheet and self._sheet.match.state
        self._taught: dict[float, list[Example]] = {}
        """In this game, by the `known_at` of their events, so that a later word can replace them."""
        self._by_hand: dict[int, Correction] = {}
        """What undoing each call by hand would say, by its number. The referee reports only its own."""
        core.subscribe(self._on_commit, Commit)

    def change(self, game: str, change: Revision) -> Future[None]:
        """For any thread. Done once the new profile is saved. Fails with UserError."""
        return self._aside.thread.submit(self.apply, game, change)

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
            self._sheet, self._state, self._taught, self._by_hand = sheet, None, {}, {}
        before, self._state = self._state, (state := sheet.match.state)
        standing = sheet.standing.number if sheet.standing else 0
        retracted = [self._by_hand.pop(number) for number in list(self._by_hand) if number > standing]
        if not before or not (corrections or retracted or (state.over and not before.over)):
            return
        game, said = self._core.games[state.game], []
        for correction in (*retracted, *corrections):
            heard = self._labels(correction, lowered=state.height < before.height)
            self._dispute_recorder.note(
                sheet, correction, heard, opens=correction.disputes and correction not in retracted
            )
            if correction.how == "call":
                events = tuple(label.event for label in heard)
                self._by_hand[standing] = correction._replace(how="undo", events=events)
            said += heard
        self._learn(game, said, labels.reweighed(sheet, game, self._core.tuning.grams(game)))

    def _labels(self, correction: Correction, lowered: bool) -> list[Label]:
        if correction.events or correction.how != "call":
            return labels.labels_of(correction, lowered, self._sensing.settings.piece_grams)
        now = self._core.stepped_at
        heard = labels.missed(correction, Event(event="bumped", at=now - 1, known_at=now))
        stirred = [one for one in self._sensing.detector.evidence if now - one.known_at < NOTICED_S]
        if not (heard and heard[0].action == "knock" and stirred):
            return heard
        # A fall that left the weight as it was hid in the last disturbance.
        at, known_at = stirred[-1].at, stirred[-1].known_at
        return [Label(Event(event="bumped", at=at, known_at=known_at), "knock")]

    def _learn(self, game: Game, said: Sequence[Label], grams: Mapping[str, float]) -> None:
        evidence = self._sensing.detector.evidence
        found = {label.event.known_at: labels.examples(label, evidence) for label in said}
        news = {when: each for when, each in found.items() if each and each != self._taught.get(when)}
        withdrawn = [example for when in news for example in self._taught.get(when, ())]
        added = [example for each in news.values() for example in each]
        self._taught |= news
        if not (added or grams):
            return
        tuning = self._core.tuning

        def change(profile: Profile) -> Profile:
            profile = tuning.with_grams(game, profile, grams) if grams else profile
            if not added:
                return profile
            profile = replace(profile, examples=tuple(e for e in profile.examples if e not in withdrawn))
            return self._aside.compute(partial(refine, profile, game.tower, added))

        self._aside.later(partial(self.apply, game.rules.name, change), "Cannot learn from that call")
