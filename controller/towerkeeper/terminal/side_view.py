"""The virtual table, drawn: the rig, the tower on it, a hand, and whatever is falling."""

import math
from collections.abc import Iterator
from random import Random

from rich.console import Console, ConsoleOptions
from rich.segment import Segment

from towerkeeper.games import find_game
from towerkeeper.sim.palette import INK, NAMED, NIGHT, RED, STEEL, TRACK, WALL, WOOD, YELLOW, mix
from towerkeeper.sim.scenery import Json, Scenery
from towerkeeper.sim.shapes import Shape, standing
from towerkeeper.terminal.canvas import ACROSS, UP, Canvas
from towerkeeper.terminal.observer import Debris, Frame

PLATE_WIDTH = 2.7
LEAST_WIDTH = 3.7
HEADROOM = 0.5
# Far weaker than the real thing, under which a fall is over between two frames.
GRAVITY = 3.0
CONFETTI = 36


class SideView:
    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._scenery = _scenery(frame, frame.picture)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        frame = self._frame
        wall = {"tipped": mix(WALL, YELLOW, 0.12), "fell": mix(WALL, RED, 0.18)}.get(frame.alert, WALL)
        canvas = Canvas(options.max_width, options.height or console.height, wall)
        unit = UP // 2 * max(canvas.height // (16 * UP), 1)
        plate = complex(canvas.width / 2, 5 * unit)
        scale = max(min(canvas.width / LEAST_WIDTH, (canvas.height - plate.imag) / self._height()), 1.0)
        shapes = [*self._scenery.tower(), *self._on_plate(), *self._hand()]
        for debris in frame.debris:
            shapes += self._fallen(debris, floor=-3 * unit / scale, side=canvas.width / 2 / scale)
        for shape in (*self._confetti(canvas), *self._rig(canvas, unit, PLATE_WIDTH * scale)):
            canvas.draw(shape)
        for shape in shapes:
            canvas.draw(shape.scaled(scale).moved(plate))
        return canvas.segments()

    def _height(self) -> float:
        """What has just fallen still counts, or the view would jump as it fell."""
        frame, view = self._frame, self._scenery
        pieces = (*frame.picture["pieces"], *(debris.piece for debris in frame.debris))
        return max([view.least_height, *(view.piece(piece)[0].top for piece in pieces)]) + HEADROOM

    def _rig(self, canvas: Canvas, unit: int, plate_width: float) -> Iterator[Shape]:
        """In dots: the table top, the stand with its strip of lights, and the plate."""
        middle, strip = canvas.width / 2, self._frame.outputs.strip
        yield standing(middle, 0, canvas.width, 2 * unit, WOOD)
        yield standing(middle, 2 * unit, 0.7 * plate_width, 2 * unit, TRACK)
        yield standing(middle, 4 * unit, plate_width, unit, STEEL)
        for index, colour in enumerate(strip):
            width = 0.6 * plate_width / len(strip)
            yield standing(middle + (index + 0.5 - len(strip) / 2) * width, 2 * unit, width, unit, colour)

    def _on_plate(self) -> Iterator[Shape]:
        for index, piece in enumerate(self._frame.picture["on_plate"]):
            colour = self._scenery.piece(piece | {"level": 0})[0].colour
            yield standing((-1) ** index * (PLATE_WIDTH / 2 - 0.2), 0.2 * (index // 2), 0.3, 0.2, colour)

    def _hand(self) -> Iterator[Shape]:
        """A gloved finger, on the piece that went on last."""
        picture = self._frame.picture
        if not picture["hand"] or not picture["pieces"]:
            return
        shapes = self._scenery.piece(picture["pieces"][-1])
        tip = complex(shapes[0].centre.real, max(shape.top for shape in shapes))
        glove = (
            Shape(tip + 0.25j, 0.18, 0.5, INK, radius=0.09),
            Shape(tip + 0.1 + 0.58j, 0.46, 0.42, INK, radius=0.15),
            Shape(tip + 0.1 + 0.88j, 0.46, 0.2, mix(NAMED["blue"], NIGHT, 0.3)),
        )
        yield from (shape.turned(math.copysign(0.9, -tip.real), tip) for shape in glove)

    def _fallen(self, debris: Debris, floor: float, side: float) -> list[Shape]:
        """It tumbles outwards in an arc, and lies where it lands."""
        shapes = _scenery(self._frame, debris.picture).piece(debris.piece)
        body, rng = shapes[0], Random(debris.piece["id"])
        start, way = body.centre, math.copysign(1, body.centre.real + rng.uniform(-0.2, 0.2))
        end = complex(way * side * rng.uniform(0.72, 0.92), floor + min(body.width, body.height) / 2)
        fall_s = math.sqrt(2 * max(start.imag - end.imag, 0.1) / GRAVITY)
        share = min((self._frame.now - debris.at) / fall_s, 1.0)
        way_gone = complex((end - start).real * share, (end - start).imag * share**2)
        flat = body.width > 2 * body.height
        turn = -share * (way * math.pi * (1.0 if flat else 1.5) + body.turn)
        return [shape.turned(turn, start).moved(way_gone) for shape in shapes]

    def _confetti(self, canvas: Canvas) -> Iterator[Shape]:
        state, rng = self._frame.view.state, Random(0)
        for _ in range(CONFETTI if state and state.winners else 0):
            drop = rng.random() + self._frame.now * rng.uniform(0.07, 0.14)
            x = rng.random() * canvas.width + ACROSS * math.sin(20 * drop)
            yield standing(x, (1 - drop % 1) * canvas.height, 1, 1, rng.choice(list(NAMED.values())))


def _scenery(frame: Frame, picture: Json) -> Scenery:
    return find_game(picture["game"]).scenery(picture, frame.facing, frame.owners, frame.outputs)
