"""Draws the pictures of the detector's pages, from the virtual table: `python -m docs.img.detection`."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from matplotlib.figure import Figure

from towerkeeper.cli import main as towerkeeper
from towerkeeper.detect import Detector
from towerkeeper.sim.mock.scenes import Scene
from towerkeeper_hw.samples import LoadSample

HERE = Path(__file__).parent
TITLES = {
    "place": "Placed: a hand presses, then lets go",
    "lift": "Lifted: a press, then a slope",
    "knock": "Fell: a step, a calm flight, a landing",
    "bump": "Bumped: ringing around the old weight",
}
INK, WEIGHT, CALL = "#1f2637", "#3f86d4", "#d1352b"


def draw_signs(picture):
    scene = Scene("teeter-tower", seed=3, seconds=180)
    samples = [sample for batch in scene.batches() for sample in batch]
    events = Detector(scene.settings).feed(samples)
    loads = [sample for sample in samples if isinstance(sample, LoadSample)]
    figure = Figure(figsize=(10, 5.2), layout="constrained")
    for axes, (action, title) in zip(figure.subplots(2, 2).flat, TITLES.items(), strict=True):
        truth = next(line for line in scene.truth if line["action"] == action)
        event = next(event for event in events if event.at >= truth["from"])
        start_s = event.at - (0.7 if action == "lift" else 0.3)
        shown = [load for load in loads if start_s < load.time_s < start_s + 1.6]
        grams = [(load.counts - shown[0].counts) / scene.settings.counts_per_gram for load in shown]
        axes.plot([load.time_s - start_s for load in shown], grams, ".-", color=WEIGHT, lw=0.9, ms=3)
        if action != "bump":
            axes.axvline(event.known_at - start_s, color=CALL, lw=1.2, label="called")
        if truth["fell_at"]:
            axes.axvline(truth["fell_at"] - start_s, color=INK, lw=1, ls=":", label="lands")
            axes.legend(frameon=False)
        axes.set_title(title, loc="left", color=INK, fontsize=11)
        axes.set(xlabel="s", ylabel="g")
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(picture, dpi=100)


def draw_recording(picture):
    with TemporaryDirectory() as folder:
        harness = str(Path(folder) / "evening")
        recording = ["record", harness, "--mock", "--scene", "tips", "--seed", "2", "--seconds", "60"]
        for command in (recording, ["plot", harness, str(picture)]):
            with suppress(SystemExit):
                towerkeeper(command)


if __name__ == "__main__":
    draw_signs(HERE / "signs.png")
    draw_recording(HERE / "recording.png")
