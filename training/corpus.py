"""Which simulated clips the model learns from. Their seeds are under 10,000, and figures come from others."""

from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from scipy.ndimage import median_filter

from towerkeeper.detect import Settings
from towerkeeper.detect.windows import SLOT_HZ, Array
from towerkeeper.errors import UserError
from towerkeeper.games import find_game
from towerkeeper.recordings.reader import Recording
from towerkeeper.recordings.score import read_truth
from towerkeeper.recordings.truth import Truth
from towerkeeper.sim import Venue
from towerkeeper.sim.mock.scenes import Scene
from training.clips import Clip
from training.scenes import ideal_readings, scene_names

GAMES = ("tipsy-tower", "teeter-tower", "tower-of-power")
RIGID_WORLDS = ("kitchen", "lounge", "camping", "party", "varied", "crowded", "standard", "brisk")

RARE = ("fumble", "part-fumble", "lower-tile", "lands-on-plate", "restless-start")
"""Ordinary play has too few of these cases to learn them from."""

CLIP_S, LEAD_S = 90, 3.0
"""An owner's recording is cut into clips this long, each with this much before its first call."""


class TableScene(NamedTuple):
    """A scene of the virtual table."""

    game: str
    scene: str
    seed: int
    at_venue: bool = True
    seconds: int = 90

    def play(self) -> Clip:
        venue = _flawless(Venue.draw(self.seed)) if self.at_venue else None
        if venue and self.scene == "crowded" and self.seed % 5 < 2:
            venue = venue.with_varied_hands()
        scene = Scene(self.game, self.scene, self.seed, venue=venue, seconds=self.seconds)
        sensed = np.array(list(ideal_readings(scene, SLOT_HZ)))
        return _ideal_clip(self.game, scene.settings.piece_grams, sensed, scene.truth)


class RigidScene(NamedTuple):
    """A game among rigid bodies, which takes twenty times as long to simulate."""

    game: str
    scene: str
    seed: int

    def play(self) -> Clip:
        from training.rigid_bodies.recording import simulate_ideal

        return _ideal_clip(self.game, *simulate_ideal(*self))


def _ideal_clip(game: str, piece_grams: float, sensed: Array, truth: list[dict[str, Any]]) -> Clip:
    rows = np.column_stack([np.arange(len(sensed)) / SLOT_HZ, sensed])
    settings = Settings(tower=find_game(game).tower, piece_grams=piece_grams)
    truths = msgspec.convert(truth, list[Truth])
    return Clip.of(settings, truths, rows[:, :2], np.delete(rows, 1, axis=1), ideal=True)


def _flawless(venue: Venue) -> Venue:
    """Augmentation draws the sensors' flaws afresh each time that a clip is used."""
    flaws = ("noise_pieces", "hum_pieces", "creep_grams_per_s", "wave_grams", "wire_grams_per_degree")
    return replace(venue, sensors=replace(venue.sensors, offset_g=(0, 0, 0), **dict.fromkeys(flaws, 0)))


def table_scenes() -> list[TableScene]:
    scenes = []
    for seed in range(720):
        game, (tens, place) = GAMES[seed % 3], divmod(seed // 3, 10)
        hard = [name for name in scene_names(game) if name != "drift"]
        name = hard[(3 * tens + place - 7) % len(hard)]
        scenes.append(
            TableScene(game, "wide", seed)
            if place < 7
            else TableScene(game, name, seed, seed // 3 % 7 < 4, 60)
        )
    names = ("crowded", "varied", "crowded", "wide", "wide")
    scenes += [TableScene(GAMES[seed % 3], names[seed // 12 % 5], seed) for seed in range(1000, 1600)]
    rare = [(game, name) for game in GAMES for name in scene_names(game) if name in RARE] * 10
    return scenes + [TableScene(*case, 2000 + seed, seed % 5 < 2, 50) for seed, case in enumerate(rare)]


def rigid_scenes() -> list[RigidScene]:
    """Pawns and dice fall in more ways than cups do, so they get more. Pawns also slide off by themselves."""
    games, worlds = (*GAMES, *GAMES[:2]), ("standard", "kitchen", "crowded")
    mixed = [RigidScene(games[seed % 5], RIGID_WORLDS[seed % 8], seed) for seed in range(3000, 3080)]
    return mixed + [RigidScene(GAMES[0], worlds[seed % 3], seed) for seed in range(3080, 3098)]


def cached(scene: TableScene | RigidScene, folder: Path) -> Path:
    """Plays the scene unless `folder` has it."""
    file = folder / f"{scene.game}.{scene.scene}.{scene.seed}.npz"
    if not file.exists():
        scene.play().save(file)
    return file


def recorded(path: Path) -> list[Clip]:
    """An owner's labelled recording, cut between calls into clips of about the usual length."""
    recording = Recording(path)
    imu, load = map(np.vstack, zip(*recording.arrays(), strict=True))
    load[:, 1] /= recording.settings.counts_per_gram
    settings, clips = Settings(tower=recording.settings.tower, piece_grams=recording.settings.piece_grams), []
    truths = [_with_release(truth, load, settings.piece_grams) for truth in read_truth(recording.path)]
    for _, group in groupby(truths, lambda truth: truth.start // CLIP_S):
        calls = list(group)
        start_s, end_s = calls[0].start - LEAD_S, calls[-1].end
        parts = [rows[(start_s < rows[:, 0]) & (rows[:, 0] < end_s)] for rows in (load, imu)]
        if any(len(rows) > LEAD_S * 5 for rows in parts):
            start_s = min(rows[0, 0] for rows in parts if len(rows))
            for rows in parts:
                rows[:, 0] -= start_s
            clips.append(Clip.of(settings, [_earlier(call, start_s) for call in calls], *parts, ideal=False))
    if not clips:
        raise UserError(
            f"{path} labels no call that it has samples of, so there is nothing to learn from it."
        )
    return clips


def _with_release(truth: Truth, load: Array, piece_grams: float) -> Truth:
    """A rig's own labels do not say when the fingers let go. It was when the weight came to rest."""
    times, grams = load[(truth.start < load[:, 0]) & (load[:, 0] < truth.end)].T
    if truth.released_at is not None or truth.action not in ("place", "lift"):
        return truth
    if not len(times):
        return msgspec.structs.replace(truth, action="undone")
    smooth = median_filter(grams, 5)
    moving = np.abs(smooth - np.median(smooth[times > times[-1] - 0.4])) > piece_grams / 4
    return msgspec.structs.replace(truth, released_at=float(times[moving].max(initial=truth.start)))


def _earlier(truth: Truth, by_s: float) -> Truth:
    times = {name: getattr(truth, name) for name in ("start", "end", "released_at", "fell_at")}
    return msgspec.structs.replace(truth, **{name: at - by_s for name, at in times.items() if at is not None})
