"""What a drill and five games teach random rigs of the wide virtual table, with and without wrong labels.

Each rig is drilled by the shipped drill and its simulated person. A game is 45 s of the `wide` scene,
in which players answer each question and correct each wrong call. Every profile is then marked on the same
two minutes of play, which none of them has learnt from.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import replace as retuned
from random import Random

import msgspec
from msgspec.structs import replace

from towerkeeper.config import Config
from towerkeeper.detect import Profile
from towerkeeper.detect.evidence import Evidence
from towerkeeper.detect.learning import refine
from towerkeeper.drill.bench import sit
from towerkeeper.drill.card import Marks, conclude
from towerkeeper.errors import UserError
from towerkeeper.games import Game, installed_games
from towerkeeper.learning.fitting import Lesson, play
from towerkeeper.recordings.truth import Scored, Truth, match_calls
from towerkeeper.service import labels
from towerkeeper.service.drilling import after_drill, new_drill
from towerkeeper.service.tuning import Tuning
from towerkeeper.sim import Venue
from towerkeeper.sim.mock.scenes import Scene
from towerkeeper.sim.mock.venue_simulation import VenueSimulation
from towerkeeper_hw.clock import VirtualClock
from towerkeeper_hw.rig import Rig

FIRST_VENUE = 70_000
"""Far from those that the model is fitted on."""

GAMES, GAME_S, EXAM_S = 5, 45.0, 120.0
WRONG_SHARE = 0.1

BEFORE = "Before the drill"
ROWS = {
    0.0: ("After the drill", "After five games"),
    WRONG_SHARE: ("After the drill, one label in ten wrong", "After five games, one label in ten wrong"),
}


class Household:
    def __init__(self, seed: int) -> None:
        games = list(installed_games().values())
        self.game: Game = games[seed % len(games)]
        self.name, self.venue = self.game.rules.name, Venue.draw(seed)
        stage = VenueSimulation(self.venue, Config(), VirtualClock())
        self._tuning = Tuning(Config(), stage.calibration)
        self.drill = new_drill(self._tuning, self.game)
        with Rig(Config(), stage.ports) as rig:
            sit(self.drill, rig, stage.ports.clock, lambda: stage.pupil(self.game).follow)
        self.games = [self._scene(number, GAME_S) for number in range(GAMES)]
        self.exam = self._scene(GAMES, EXAM_S)
        self.kept: Counter[float] = Counter()

    def drilled(self, wrong: float, rng: Random) -> Profile:
        sitting = self.drill.sitting()
        truths = [_flipped(truth) if rng.random() < wrong else truth for truth in sitting.lesson.truths]
        with suppress(UserError):
            card, learnt = conclude(sitting._replace(lesson=sitting.lesson._replace(truths=truths)))
            if card.kept:
                self.kept[wrong] += 1
                return after_drill(self._tuning, self.game, learnt, self.drill.profile)
        return self.drill.profile

    def played(self, profile: Profile, wrong: float, rng: Random) -> Profile:
        for game in self.games:
            calls, evidence = self.calls(game, profile)
            said = [label for call in calls if call.verdict != "right" for label in _said(call)]
            said = [_mistaken(label) if rng.random() < wrong else label for label in said]
            if examples := [example for label in said for example in labels.examples(label, evidence)]:
                profile = refine(profile, self.game.tower, examples)
        return profile

    def calls(self, lesson: Lesson, profile: Profile) -> tuple[list[Scored], list[Evidence]]:
        tuning = retuned(self._tuning, profiles={self.name: profile})
        events, evidence = play(
            lesson._replace(settings=tuning.settings(self.game)), tuning.profile(self.game)
        )
        return list(match_calls(lesson.truths, events, lesson.settings.piece_grams)), evidence

    def _scene(self, seed: int, seconds: float) -> Lesson:
        scene = Scene(self.name, "wide", seed, seconds=seconds, venue=self.venue)
        samples = [sample for batch in scene.batches() for sample in batch]
        return Lesson(scene.settings, samples, msgspec.convert(scene.truth, list[Truth]))


def _said(call: Scored) -> Iterator[labels.Label]:
    """Players say whether something fell. Of several changes, that is the one which lost most."""
    changes = sorted((event for event in call.changes if event.final), key=lambda event: event.grams)
    if call.truth.fell_at is None:
        yield from (labels.Label(event, "touch") for event in changes)
    else:
        falls = [event for event in changes if event.event == "fell"]
        yield from (labels.Label(event, "knock") for event in falls or changes[:1])


def _mistaken(label: labels.Label) -> labels.Label:
    return label._replace(action="touch" if label.action == "knock" else "knock")


def _flipped(truth: Truth) -> Truth:
    if truth.fell_at is None:
        return replace(truth, action="knock", fell_at=truth.start + 1)
    return replace(truth, action="lift", fell_at=None)


def measure(seed: int) -> tuple[dict[str, Marks], Counter[float]]:
    home, rng = Household(seed), Random(seed)
    profiles = {BEFORE: home.drill.profile}
    for wrong, (drilled, played) in ROWS.items():
        profiles[drilled] = home.drilled(wrong, rng)
        profiles[played] = home.played(profiles[drilled], wrong, rng)
    return {row: Marks.of(home.calls(home.exam, each)[0]) for row, each in profiles.items()}, home.kept


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rigs", type=int, default=50)
    parser.add_argument("--first", type=int, default=FIRST_VENUE, help="The first rig's venue.")
    parser.add_argument("--jobs", type=int, default=None)
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.rigs)
    rigs, kept = [], Counter[float]()
    with ProcessPoolExecutor(options.jobs) as pool:
        for seed, (marks, kept_here) in zip(seeds, pool.map(measure, seeds), strict=True):
            rigs.append(marks)
            kept += kept_here
            print(seed, *(f"{m.asked}/{m.wrong}/{m.false_falls}" for m in marks.values()), flush=True)
    calls = sum(first.right + first.asked + first.wrong for first in (rig[BEFORE] for rig in rigs))
    print(f"\n{len(rigs)} rigs, {calls} calls. Drills kept: {kept[0.0]}, mislabelled {kept[WRONG_SHARE]}.")
    print("| | Wrong | Asked | False falls | Rigs that gained one |\n| --- | --: | --: | --: | --: |")
    for row in rigs[0]:
        wrong, asked, false = (
            sum(getattr(rig[row], name) for rig in rigs) for name in ("wrong", "asked", "false_falls")
        )
        gained = sum(rig[row].false_falls > rig[BEFORE].false_falls for rig in rigs)
        print(
            f"| {row} | {wrong} ({wrong / calls:.1%}) | {asked} ({asked / calls:.1%}) | {false} | {gained} |"
        )


if __name__ == "__main__":
    main()
