"""A short recording with two placements in it, as rows that a test can spell in its own way."""

import math
from random import Random

import pytest

from towerkeeper.recordings.reader import Recording

COUNTS_PER_GRAM = 1000
BARE = ("--game", "teeter-tower", "--piece-grams", 4, "--counts-per-gram", COUNTS_PER_GRAM)
SETUP = f'format = 1\ngame = "teeter-tower"\npiece_grams = 4\ncounts_per_gram = {COUNTS_PER_GRAM}\n'


def load_rows(seconds=9):
    """Whole milliseconds and counts. A finger sets down 9 g at 3 s, and 4 g at 6 s."""
    rng = Random(1)
    rows = []
    for ms in range(0, 1000 * seconds, 12):
        grams = sum(set_down(put, (ms - at) / 500) for at, put in ((3000, 9), (6000, 4)))
        rows.append((ms, round(-475_000 + COUNTS_PER_GRAM * rng.gauss(grams, 0.05))))
    return rows


def set_down(grams, share):
    """The piece's weight comes on early in the gesture. The finger's comes and goes."""
    share = min(max(share, 0), 1)
    return grams * min(4 * share, 1) + 5 * math.sin(math.pi * share)


def imu_rows(seconds=9):
    """It leans by 20 degrees between 4 and 5 s."""
    rng = Random(2)
    rows = []
    for ms in range(0, 1000 * seconds, 5):
        angle = math.radians(20 * min(max(ms / 1000 - 4, 0), 1))
        exact = (0, math.sin(angle), math.cos(angle), 20 * (4000 <= ms < 5000), 0, 0)
        rows.append((ms, *(round(rng.gauss(value, 0.004), 3) for value in exact)))
    return rows


def load_csv(header="time_s,counts", row="{s},{counts}", rows=None):
    lines = [row.format(ms=ms, s=ms / 1000, counts=counts) for ms, counts in rows or load_rows()]
    return "".join(line + "\n" for line in [header, *lines] if line is not None)


def imu_csv(header="time_s,ax_g,ay_g,az_g,gx_dps,gy_dps,gz_dps", spell=lambda ms, *axes: (ms / 1000, *axes)):
    lines = [",".join(map(str, spell(*row))) for row in imu_rows()]
    return "".join(line + "\n" for line in [header, *lines] if line is not None)


def save(folder, content, name="load.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def same(samples, expected, within=1e-6):
    flat = [value for row in expected for value in row]
    return [value for row in samples for value in row] == pytest.approx(flat, abs=within, rel=0)


def read(path, hints=None, counts_per_gram=COUNTS_PER_GRAM):
    recording = Recording(path, {"game": "teeter-tower", "counts_per_gram": counts_per_gram}, hints)
    return [sample for batch in recording.batches() for sample in batch]
