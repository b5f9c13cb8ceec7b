"""How fast `detect` reads a recording, and in how much memory, from ten minutes to twelve hours."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from towerkeeper.recordings.writer import RecordingWriter
from towerkeeper.sim.mock.scenes import Scene
from towerkeeper_hw.samples import Sample

SCENE_S = 600.0
REPEATS = (1, 6, 72)
LEAST_SPEED = 400
MOST_GROWTH = 1.2

DETECT = "from towerkeeper.cli import main; main(['detect', sys.argv[1], '--json'])"
BASELINE = """
from pathlib import Path
from benchmarks.baseline import Baseline
from towerkeeper.recordings.reader import Recording
recording = Recording(Path(sys.argv[1]))
detector = Baseline(recording.settings)
for batch in recording.batches():
    detector.feed(batch)
"""
# A child's own peak: getrusage would count the memory of the process that it was forked from.
REPORT = """
import atexit, sys, time
peak = lambda: next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1]
atexit.register(lambda: print(time.process_time(), peak(), file=sys.stderr))
"""


class Cost(NamedTuple):
    speed: float
    megabytes: float


def cost(program: str, folder: Path, seconds: float) -> Cost:
    """Of a whole process, with its start-up."""
    ran = subprocess.run([sys.executable, "-c", REPORT + program, folder], capture_output=True, check=True)
    cpu_s, kibibytes = map(float, ran.stderr.splitlines()[-1].split())
    return Cost(seconds / cpu_s, kibibytes * 1024 / 1e6)


def record(folder: Path, scene: Scene, samples: list[Sample], repeats: int) -> None:
    with RecordingWriter(folder, scene.setup) as writer:
        for repeat in range(repeats):
            writer.write(one._replace(time_s=round(one.time_s + repeat * SCENE_S, 6)) for one in samples)


def main() -> None:
    scene = Scene("tipsy-tower", seconds=SCENE_S)
    samples = [sample for batch in scene.batches() for sample in batch if sample.time_s < SCENE_S]
    costs = []
    for repeats in REPEATS:
        with TemporaryDirectory() as folder:
            record(Path(folder), scene, samples, repeats)
            ours, baseline = (cost(code, Path(folder), repeats * SCENE_S) for code in (DETECT, BASELINE))
        costs.append(ours)
        print(
            f"{repeats * SCENE_S / 60:4.0f} min: {ours.speed:.0f}x real time in {ours.megabytes:.0f} MB"
            f" (baseline {baseline.speed:.0f}x in {baseline.megabytes:.0f} MB)",
            flush=True,
        )
    print(f"target: {LEAST_SPEED}x from an hour on, and no more than {MOST_GROWTH:g} times its memory")
    _, hour, longest = costs
    grew = max(longest.megabytes / hour.megabytes, hour.speed / longest.speed)
    sys.exit(min(hour.speed, longest.speed) < LEAST_SPEED or grew > MOST_GROWTH)


if __name__ == "__main__":
    main()
