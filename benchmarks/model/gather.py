"""Measures labelled recordings and scenes into rows of evidence, for the model to be fitted on."""

import csv
import gzip
import io
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, cast
from zlib import crc32

import msgspec

from towerkeeper.detect import Detector, ImuSample, LoadSample
from towerkeeper.detect.evidence import MEANINGS, Evidence, Measures, Stage
from towerkeeper.detect.signal.window import smooth
from towerkeeper.games import installed_games
from towerkeeper.learning.fitting import Labelled as Lesson
from towerkeeper.recordings.reader import Recording
from towerkeeper.recordings.score import Truth, read_truth
from towerkeeper.sim.mock.scenes import Scene, scene_names
from towerkeeper.sim.venue import TABLES, Venue

FLIGHT_S = 0.6
"""Evidence from within this time of a piece's landing is evidence of that fall."""

VENUES = 8
"""For each game and kind of table."""

LONE = ("handful", "part-fumble")
"""No other scene and no recording holds these acts, so they are played at more venues."""

ROUGH = ("brisk", "glitchy", "slow")
"""These recordings are too few to be a world each."""

SLOW_PERIOD_S = 0.095
"""Between the 10 readings a second that an HX711 promises and the 11 that it gives."""


class Row(NamedTuple):
    world: str
    rocks: bool
    stage: Stage
    fell: bool
    share: float
    """The looks at one drop share one vote."""
    measures: Measures


class Take(NamedTuple):
    """A scene of the virtual table."""

    world: str
    game: str
    scene: str
    seed: int

    def lesson(self) -> Lesson:
        venue = Venue.draw(self.seed, self.world) if self.world in TABLES else None
        return lesson_of(Scene(self.game, self.scene, self.seed, venue=venue))


def lesson_of(scene: Scene) -> Lesson:
    samples = [sample for batch in scene.batches() for sample in batch]
    return Lesson(scene.settings, samples, msgspec.convert(scene.truth, list[Truth]))


def takes() -> Iterator[Take]:
    """Their seeds are under 1,000. Figures come from others."""
    for game in installed_games():
        hard = [name for name in scene_names(game) if name != "drift"]
        lone = [name for name in hard if name in LONE]
        yield from (Take("plain", game, name, 100 + at) for at, name in enumerate(hard))
        for first, table in enumerate(TABLES):
            # Each hard case is played on half of the tables.
            for start, names in ((200, ["wide"] * VENUES), (280, hard[first % 2 :: 2]), (400, lone * 2)):
                for at, name in enumerate(names):
                    yield Take(table, game, name, start + first + at * len(TABLES))


def of_take(take: Take) -> list[Row]:
    name = "-".join(map(str, take))
    return rows(take.world, take.lesson(), crc32(name.encode()), poorer=1)


def of_recording(folder: Path) -> list[Row]:
    """Its world is the word before the number in its name, as in teeter-tower-kitchen-201, or its drill."""
    name = folder.parent.name if folder.name == "drill" else folder.name
    recording = Recording(folder)
    samples = [sample for batch in recording.batches() for sample in batch]
    lesson = Lesson(recording.settings, samples, read_truth(folder), recording.memory)
    world = name.split("-")[-2]
    return rows(world if world not in ROUGH else "rough", lesson, crc32(name.encode()), poorer=4)


def rows(world: str, lesson: Lesson, turn: int, poorer: int) -> list[Row]:
    """As it was recorded, and as so many poorer rigs would have: with one sensor, or a slow scale."""
    felt = [sample for sample in lesson.samples if isinstance(sample, ImuSample)]
    weighed = [sample for sample in lesson.samples if isinstance(sample, LoadSample)]
    slow = _slowed(weighed, order=1 + turn % 3)
    others = [felt, weighed, sorted([*felt, *slow]) if slow else [], slow]
    rigs = [lesson.samples, *(others[(turn + more) % len(others)] for more in range(poorer))]
    return [row for samples in rigs for row in _rows(world, lesson._replace(samples=samples))]


def label(evidence: Evidence, truth: Truth) -> bool | None:
    """Whether this evidence, from within this call, is of a fall. None if the truth cannot say."""
    if truth.fell_at is None:
        return False
    # Only the first landing is labelled. Weight that goes after it is falling too.
    if evidence.stage in ("going", "gone"):
        return True if evidence.known_at > truth.fell_at - FLIGHT_S else None
    if evidence.known_at < truth.fell_at:
        return False
    return True if evidence.at < truth.fell_at + FLIGHT_S else None


def _rows(world: str, lesson: Lesson) -> Iterator[Row]:
    detector = Detector(lesson.settings, lesson.memory)
    # No fall is called early, so what is measured does not depend on the model that is being replaced.
    detector._caller.is_fall = lambda *_: False  # type: ignore[method-assign]
    seen = detector._caller.evidence = deque[Evidence]()
    detector.feed(lesson.samples)
    seen = deque({(one.stage, one.known_at): one for one in seen}.values())
    for truth in lesson.truths:
        within = [one for one in seen if truth.start <= one.at < truth.end]
        # The first looks at a drop are the ones that decide, and the later ones are much alike.
        going = [one for one in within if one.stage == "going"]
        within = going[:2] + going[2::3] + [one for one in within if one.stage != "going"]
        looks = Counter(one.stage for one in within)
        for one in within:
            if (fell := label(one, truth)) is not None:
                measures = {name: round(value, 2) for name, value in one.measures.items()}
                yield Row(
                    world,
                    lesson.settings.tower.rocks,
                    one.stage,
                    fell,
                    round(1 / looks[one.stage], 2),
                    measures,
                )


def _slowed(readings: list[LoadSample], order: int) -> list[LoadSample]:
    """What a slow converter would have read, through `order` running means. Nothing, if this one is slow."""
    if len(readings) < 2:
        return []
    width = round(SLOW_PERIOD_S * (len(readings) - 1) / (readings[-1].time_s - readings[0].time_s))
    counts = [reading.counts for reading in readings]
    for _ in range(order):
        counts = smooth(counts, width)
    late = readings[order * (width - 1) :]
    return [LoadSample(one.time_s, value) for one, value in zip(late, counts, strict=True)][::width] * (
        width > 2
    )


def write(file: Path, rows: Iterable[Row]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(
        text, ["world", "rocks", "stage", "fell", "share", *MEANINGS], lineterminator="\n"
    )
    writer.writeheader()
    for world, rocks, stage, fell, share, measures in rows:
        about = {"world": world, "rocks": int(rocks), "stage": stage, "fell": int(fell), "share": share}
        writer.writerow(about | measures)
    file.write_bytes(gzip.compress(text.getvalue().encode(), mtime=0))


def read(file: Path) -> Iterator[Row]:
    with gzip.open(file, "rt", encoding="utf-8") as text:
        for line in csv.DictReader(text):
            measures = {name: float(line[name]) for name in MEANINGS if line[name]}
            rocks, stage, fell = line["rocks"] == "1", cast(Stage, line["stage"]), line["fell"] == "1"
            yield Row(line["world"], rocks, stage, fell, float(line["share"]), measures)
