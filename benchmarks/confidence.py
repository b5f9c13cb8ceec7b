"""How often calls are right, by the confidence that they were told with."""

import math
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from towerkeeper.recordings.score import Scored

EDGES = (0.0, 0.2, 0.5, 0.8, 0.95, 0.99, 0.997, 1.01)
INK, MUTED, RIGHT = "#1f2637", "#667085", "#3f86d4"


class Band(NamedTuple):
    least: float
    confidence: float
    """The mean within it."""
    calls: int
    right: int

    @property
    def is_calibrated(self) -> bool:
        """Its misses are within three standard errors, and one in a hundred calls, of what it claims."""
        error = math.sqrt(self.calls * self.confidence * (1 - self.confidence))
        return abs(self.right - self.confidence * self.calls) <= 3 * error + 0.01 * self.calls


def outcomes(calls: Iterable[Scored]) -> list[Band]:
    """A call is as confident as the least of its events, and right if they fit, whether sure or not."""
    told = [(min(event.confidence for event in call.changes), call.fits) for call in calls if call.changes]
    bands = []
    for least, most in pairwise(EDGES):
        if within := [(confidence, fits) for confidence, fits in told if least <= confidence < most]:
            confidences, fitting = zip(*within, strict=True)
            bands.append(Band(least, sum(confidences) / len(within), len(within), sum(fitting)))
    return bands


def print_outcomes(bands: list[Band]) -> None:
    for band in bands:
        print(f"Confidence from {band.least:<5g}: {band.right} of {band.calls} right")


def draw(bands: list[Band], picture: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 4.2), layout="constrained")
    axes, ticks = figure.subplots(), [0.1, 0.5, 0.9, 0.99, 0.999]
    axes.set(xscale="logit", yscale="logit", xlim=(0.05, 0.99995), ylim=(0.03, 0.9997))
    axes.plot(
        [0.01, 0.99999], [0.01, 0.99999], color=MUTED, lw=1, ls=":", label="As right as it is confident"
    )
    # Half a call each way keeps a band that has no miss on the page.
    shares = [(band.right + 0.5) / (band.calls + 1) for band in bands]
    axes.plot([band.confidence for band in bands], shares, "o-", color=RIGHT, label="Calls that were right")
    for band, share in zip(bands, shares, strict=True):
        words = f"{band.right} of {band.calls}"
        axes.annotate(
            words, (band.confidence, share), (5, -12), textcoords="offset points", color=INK, size=9
        )
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ticks, [f"{tick:g}" for tick in ticks])
        axis.set_ticks([], minor=True)
    axes.set(xlabel="Confidence", ylabel="Share right")
    axes.set_title("Calls at simulated venues", loc="left", color=INK, size=11)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left")
    figure.savefig(picture, dpi=110)
