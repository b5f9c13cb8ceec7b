"""Two models of a hand: one applies a chosen force, and one follows a path through springy finger pads."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from training.rigid_bodies.bystanders import Array
from training.rigid_bodies.rig import GRAVITY, STEP_S, Call, Piece, Rig

STILL = (0.0, 0.0, 0.0)


class Hand:
    """`press` is how hard the fingers press, in grams."""

    def __init__(self, rig: Rig) -> None:
        self._rig, self._rng, self._uniform = rig, rig.rng, rig.rng.uniform

    def place(
        self, piece: Piece, at: Array, quaternion: Array, press: float, velocity: ArrayLike = STILL
    ) -> None:
        """It goes inside a call, so that the spot on a swaying tower can be chosen at the last moment."""
        rig, uniform = self._rig, self._uniform
        rig.pose(piece)[:] = (*at, *quaternion)
        rig.velocity(piece)[:] = (*np.subtract(velocity, (0, 0, uniform(0.01, 0.04))), *STILL)
        piece.where = "tower"
        self._hold(piece, uniform(0.08, 0.25), piece.grams * 0.9, -press)
        self._hold(piece, uniform(0.05, 0.6), -press, -press * uniform(0.3, 1), tremor=0.3 * press)
        self._hold(piece, uniform(0.04, 0.12), -press * 0.5, 0)
        rig.calls[-1].released_at = rig.now

    def lift(self, piece: Piece, press: float) -> None:
        with self._rig.call("lift") as call:
            self._take(piece, press)
            call.released_at = self._rig.now

    def knock(self, pieces: list[Piece], direction: ArrayLike, metres_per_s: float) -> Call:
        """A sleeve or a knuckle catches the pieces from the side."""
        with self._rig.call("knock") as call:
            for piece in pieces:
                force = self._rig.force(piece.name)
                force[:2] = np.multiply(direction, piece.grams / 1000 * metres_per_s / 0.02)
                self._rig.wait(0.02)
                force[:] = 0
        return call

    def clear_plate(self) -> None:
        for piece in self._rig.lying("plate"):
            self.lift(piece, self._uniform(2, 15))

    def distract(self, top: Piece | None, press: float) -> None:
        """Now and then something happens that is no move."""
        rig, draw = self._rig, self._rng.random()
        if draw < 0.14:
            with rig.call("bump"):
                rig.force("table")[:3] = (self._uniform(-15, 15), 0, -self._uniform(3, 30))
                rig.wait(self._uniform(0.006, 0.015))
                rig.force("table")[:] = 0
        elif draw < 0.24 and top:
            with rig.call("touch"):
                self._touch(top, press)
        elif draw < 0.28:
            with rig.call("idle"):
                rig.wait(self._uniform(3, 8))

    def _take(self, piece: Piece, press: float) -> None:
        uniform = self._uniform
        self._hold(piece, uniform(0.05, 0.15), 0, -press)
        self._hold(piece, uniform(0.1, 0.4), -press, -press * uniform(0.3, 1), tremor=0.3 * press)
        self._hold(piece, uniform(0.08, 0.3), -press * 0.6, piece.grams * 0.99)
        self._rig.put_away(piece)

    def _touch(self, piece: Piece, press: float) -> None:
        self._hold(piece, 0.12, 0, -press)
        seconds = self._uniform(0.2, 4 if self._rng.random() < 0.2 else 1.2)
        self._hold(piece, seconds, -press, -press * self._uniform(0.5, 1.3), tremor=0.2 * press)
        self._hold(piece, 0.1, -press * 0.8, 0)

    def _tremors(self) -> tuple[Array, Array]:
        """Three rates, in radians a second, and their phases."""
        return math.tau * self._uniform([1, 3, 7], [3, 7, 12]), self._uniform(0, 6, 3)

    def _hold(self, piece: Piece, seconds: float, start: float, end: float, tremor: float = 0.0) -> None:
        """The fingers' upward force, in grams, eases from `start` to `end`."""
        rig, (rates, phases), steps = self._rig, self._tremors(), np.arange(round(seconds / STEP_S))
        shake = 0.8 * tremor * np.sin(np.outer(steps * STEP_S, rates) + phases).sum(axis=1)
        force, velocity = rig.force(piece.name), rig.velocity(piece)
        for grams in start + (end - start) * (1 - np.cos(math.pi * steps / len(steps))) / 2 + shake:
            force[:3] = (*-0.03 * piece.grams * velocity[:2], grams / 1000 * GRAVITY)
            rig.step()
        force[:] = 0


class Leg(NamedTuple):
    """A part of a hand's path."""

    seconds: float
    move_m: ArrayLike = STILL
    grip: float = 1.0
    """What the grip has come to at its end, from 0 to 1."""


class Style(NamedTuple):
    """Factors on an ordinary move, and the chance of brushing the tower afterwards."""

    duration: float = 1.0
    tremor: float = 1.0
    depth: float = 1.0
    brushes: float = 0.25


class Fingers(Hand):
    """The force comes from the path and the pads, so `press` and `velocity` are not used."""

    def __init__(self, rig: Rig) -> None:
        super().__init__(rig)
        self._pad_firmness = self._uniform(0.3, 1)
        self._style = Style()

    def place(
        self, piece: Piece, at: Array, quaternion: Array, press: float, velocity: ArrayLike = STILL
    ) -> None:
        self.place_together([piece], [at], quaternion)

    def place_together(self, pieces: list[Piece], spots: list[Array], quaternion: Array) -> None:
        rig, uniform = self._rig, self._uniform
        self._choose_style()
        dropped = rig.world.fidgets and not rig.rocks and pieces[0].grams < 30 and self._rng.random() < 0.3
        for piece, at in zip(pieces, spots, strict=True):
            rig.pose(piece)[:] = (*np.add(at, (0, 0, dropped * uniform(0.0005, 0.0015))), *quaternion)
            rig.velocity(piece)[:] = 0
            piece.where = "tower"
        sag_m = pieces[0].grams / 1000 * GRAVITY / self._newtons_per_m(pieces[0])
        down_m = 0 if dropped else sag_m + 0.0004 + uniform(0, 0.0002) * self._firmness()
        down = Leg(uniform(0.1, 0.3), (0, 0, -down_m))
        self._follow(pieces, [down, Leg(uniform(0.03, 0.4)), Leg(uniform(0.03, 0.1), grip=0)], sag_m)
        rig.calls[-1].released_at = rig.now

    def _take(self, piece: Piece, press: float) -> None:
        self._choose_style()
        path = [*self._grasp(), Leg(self._uniform(0.4, 0.9), (0, 0, 0.08))]
        # On the rocker, the next ring lies close above a pawn.
        self._follow([piece], path, clear_m=0.0012 if self._rig.rocks else 0.006)
        self._rig.put_away(piece)
        if self._rng.random() < self._style.brushes:
            self._brush(piece)

    def _touch(self, piece: Piece, press: float) -> None:
        uniform = self._uniform
        self._choose_style()
        shift_m = (*uniform(-0.0015, 0.0015, 2), 0) if self._rig.world.fidgets else STILL
        path = [*self._grasp(), Leg(uniform(0.2, 1.2), shift_m), Leg(uniform(0.03, 0.1), grip=0)]
        self._follow([piece], path)

    def _choose_style(self) -> None:
        if self._rig.world.varied_hands:
            uniform = self._uniform
            slow = Style(uniform(1.5, 5), uniform(0.05, 0.5), uniform(0, 1), brushes=0.15)
            light = Style(uniform(0.4, 0.9), uniform(0.2, 1), uniform(0, 0.3), brushes=0.6)
            self._style = (slow, light, Style())[self._rng.choice(3, p=(0.45, 0.4, 0.15))]

    def _newtons_per_m(self, piece: Piece) -> float:
        """A heavier piece is gripped harder, which stiffens the pads."""
        return self._pad_firmness * min(300 + 12 * piece.grams, 3000)

    def _firmness(self) -> float:
        """Real hands press with anything from no force to several times the piece's weight."""
        return self._style.depth * math.exp(self._uniform(0, math.log(3 if self._rig.rocks else 10)))

    def _grasp(self) -> list[Leg]:
        uniform = self._uniform
        depth_m = uniform(-0.00002, 0.00015) * self._firmness()
        path = []
        if self._rng.random() < 0.3:  # The fingers feel for the piece first.
            path.append(Leg(uniform(0.05, 0.1), (0, 0, -abs(depth_m) / 2)))
            path.append(Leg(uniform(0.1, 0.4), (0, 0, abs(depth_m) / 2), grip=0))
        return [*path, Leg(uniform(0.04, 0.12), (0, 0, -depth_m)), Leg(uniform(0.02, 0.25))]

    def _brush(self, piece: Piece) -> None:
        """The lifted piece, or a finger, touches the tower once more on its way out."""
        rig, uniform = self._rig, self._uniform
        force = rig.force("tower" if rig.rocks else "plate")
        rig.wait(uniform(0.02, 0.12))
        newtons = uniform(0.5, 1.5) * min(piece.grams, 60) / 1000 * GRAVITY
        for share in np.arange(0, 1, STEP_S / uniform(0.05, 0.12)):
            force[2] = -newtons * math.sin(math.pi * share) ** 2
            rig.step()
        force[2] = 0

    def _follow(
        self, pieces: list[Piece], path: list[Leg], sag_m: float = 0.0, clear_m: float = math.inf
    ) -> None:
        """With a `sag_m` the pieces hang in the fingers at the start. It ends once they rise by `clear_m`."""
        rig, (rates, phases) = self._rig, self._tremors()
        tremor_m = self._style.tremor * self._uniform(10e-6, 35e-6) * np.array([1.5, 0.7, 0.6])
        origins = [rig.pose(piece)[:3].copy() for piece in pieces]
        hand, grip, began = np.array([0, 0, sag_m]), float(sag_m > 0), rig.now
        for leg in path:
            for share in np.arange(0, 1, STEP_S / (leg.seconds * self._style.duration)):
                at = hand + np.multiply(leg.move_m, share**3 * (10 - 15 * share + 6 * share**2))
                at[2] += tremor_m @ (np.sin(rates * (rig.now - began) + phases) - np.sin(phases))
                for piece, origin in zip(pieces, origins, strict=True):
                    self._pull(piece, origin + at, grip + (leg.grip - grip) * share)
                rig.step()
                if rig.pose(pieces[0])[2] - origins[0][2] > clear_m:
                    break
            hand, grip = np.add(hand, leg.move_m), leg.grip
        for piece in pieces:
            rig.force(piece.name)[:] = 0

    def _pull(self, piece: Piece, towards: Array, grip: float) -> None:
        rig, stiffness = self._rig, self._newtons_per_m(piece)
        body, velocity = rig.data.body(piece.name), rig.velocity(piece)
        damping = 0.8 * math.sqrt(stiffness * piece.grams / 1000)
        pull = stiffness * (towards - rig.pose(piece)[:3]) - damping * velocity[:3]
        spin = body.ximat.reshape(3, 3) @ (rig.model.body_inertia[body.id] * velocity[3:])
        body.xfrc_applied[:3] = grip * pull * (0.3, 0.3, 1)
        body.xfrc_applied[3:] = -grip * spin / 0.003


def hand_for(rig: Rig) -> Hand:
    return Fingers(rig) if rig.world.realistic else Hand(rig)
