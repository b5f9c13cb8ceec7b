"""Draws lifts and falls at three venues: `python -m docs.img.venues`."""

from pathlib import Path

from matplotlib.figure import Figure

from towerkeeper.sim import Venue
from towerkeeper.sim.mock.scenes import Scene
from towerkeeper_hw.samples import LoadSample

VENUES = (4, 2, 7)
COLOURS = {"lift": "#3f86d4", "knock": "#d1352b"}
TITLES = {"lift": "lifted", "knock": "knocked off"}


def draw(picture):
    figure = Figure(figsize=(11, 5), layout="constrained")
    grid = figure.subplots(2, len(VENUES), sharex=True, sharey=True)
    for column, venue in zip(grid.T, map(Venue.draw, VENUES), strict=True):
        scene = Scene("teeter-tower", "drill", venue=venue)
        loads = [sample for batch in scene.batches() for sample in batch if isinstance(sample, LoadSample)]
        for axes, action in zip(column, COLOURS, strict=True):
            for line in [line for line in scene.truth if line["action"] == action][:5]:
                at = line["released_at"] or line["fell_at"]
                shown = [load for load in loads if -0.9 < load.time_s - at < 0.6]
                piece = -line["net_grams"] * scene.settings.counts_per_gram
                before = next(load.counts for load in loads if load.time_s > line["from"] + 0.2)
                pieces = [(load.counts - before) / piece for load in shown]
                axes.plot(
                    [load.time_s - at for load in shown], pieces, color=COLOURS[action], lw=0.8, alpha=0.7
                )
            axes.set_title(
                f"Venue {venue.seed}, {venue.furniture.kind}: {TITLES[action]}", loc="left", size=11
            )
            axes.set(ylim=(-2, 4))
            axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("Seconds from coming clear, or from landing (simulated)", size=10)
    figure.supylabel("Weight, in pieces", size=10)
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    draw(Path(__file__).parent / "venues.png")
