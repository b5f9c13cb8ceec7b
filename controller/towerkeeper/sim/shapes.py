"""What scenery is drawn with."""

import cmath
import math
from typing import NamedTuple

from towerkeeper_hw.outputs import Rgb


class Shape(NamedTuple):
    """A box, which can be rounded into a disc or tapered into a cup. Points are x + yj, with y upwards."""

    centre: complex
    width: float
    height: float
    colour: Rgb
    radius: float = 0.0
    taper: float = 0.0
    """How much narrower the bottom is than the top, as a share of the width. Negative narrows the top."""
    turn: float = 0.0
    """In radians, anticlockwise."""

    @property
    def top(self) -> float:
        return self.centre.imag + self.height / 2

    def moved(self, by: complex) -> "Shape":
        return self._replace(centre=self.centre + by)

    def turned(self, turn: float, pivot: complex) -> "Shape":
        centre = pivot + (self.centre - pivot) * cmath.rect(1, turn)
        return self._replace(centre=centre, turn=self.turn + turn)

    def scaled(self, by: float) -> "Shape":
        return self._replace(
            centre=self.centre * by, width=self.width * by, height=self.height * by, radius=self.radius * by
        )

    def outline(self) -> list[complex]:
        points, spin = [], cmath.rect(1, self.turn)
        for quarter, (right, up) in enumerate(((1, 1), (-1, 1), (-1, -1), (1, -1))):
            width = self.width * (1 - max(-up * self.taper, 0))
            corner = complex(right * (width / 2 - self.radius), up * (self.height / 2 - self.radius))
            for third in range(4 if self.radius else 1):
                points.append(corner + cmath.rect(self.radius, (quarter + third / 3) * math.pi / 2))
        return [self.centre + point * spin for point in points]


def standing(x: float, y: float, width: float, height: float, colour: Rgb, taper: float = 0.0) -> Shape:
    """A box whose bottom edge has its middle at x, y."""
    return Shape(complex(x, y + height / 2), width, height, colour, taper=taper)


def disc(centre: complex, radius: float, colour: Rgb) -> Shape:
    return Shape(centre, 2 * radius, 2 * radius, colour, radius)
