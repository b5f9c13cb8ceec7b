"""Builds each game's tower and plays on it. Each function returns the rig and the lightest piece's grams."""

import math
from contextlib import suppress

import numpy as np
from numpy.random import Generator

from training.rigid_bodies.bystanders import Array
from training.rigid_bodies.hands import Fingers, Hand, hand_for
from training.rigid_bodies.rig import GRAVITY, PLATE_TOP_M, Piece, Rig
from training.rigid_bodies.worlds import World

# Each ring of Tipsy Tower: its height and half its width, in metres.
RINGS = ((0.05, 0.052), (0.085, 0.050), (0.12, 0.048), (0.155, 0.046))
# A piece is let go of this far above what will bear it.
GAP_M = 0.0004


def tipsy_tower(rng: Generator, world: World) -> tuple[Rig, float]:
    rig, grams = _rocker(rng, world)
    hand, tower = hand_for(rig), rig.data.body("tower")
    rig.start(settle_s=14)
    for _ in range(16 if world.realistic else 26):
        rig.clear_table()
        hand.distract(next(reversed(rig.lying("tower")), None), rng.uniform(0.5, 2))
        hand.clear_plate()
        if not rig.lying("box") or abs(tower.xpos[:2]).max() > 0.03:  # The rocker can walk off the plate.
            break
        pawn = rig.lying("box")[0]
        with rig.call("place") as call:
            if (at := _free_spot(rig)) is None:
                call.action = "idle"
            else:
                twist = rig.data.joint("rocker").qvel
                velocity = twist[:3] + np.cross(tower.xmat.reshape(3, 3) @ twist[3:], at - tower.xpos)
                hand.place(pawn, at, tower.xquat, rng.uniform(0, 1.5) * grams, velocity)
        if pawn.where == "tower" and rng.random() < (0.2 if world.realistic else 0.08):
            hand.lift(pawn, rng.uniform(0, 1.2) * grams)
        elif pawn.where == "tower" and (world.crowded or world.varied_hands) and rng.random() < 0.25:
            outwards = (rig.pose(pawn)[:3] - tower.xpos)[:2]
            hand.knock([pawn], outwards / np.linalg.norm(outwards), rng.uniform(0.4, 0.7))
    return rig, grams


def _rocker(rng: Generator, world: World) -> tuple[Rig, float]:
    uniform = rng.uniform
    grams, radius, kg = uniform(1.2, 2.6), uniform(0.055, 0.07), uniform(0.11, 0.18)
    # The centre of mass lies this far below the centre of the round base.
    low_m = grams / 1000 * 0.045 / math.radians(uniform(2.6, 3.6)) / kg
    rim = "".join(
        f'<geom type="sphere" size="0.002" pos="{0.04 * math.cos(angle)} {0.04 * math.sin(angle)} 0.0165" '
        'contype="2" conaffinity="0"/>'
        for angle in np.arange(12) * math.pi / 6
    )
    rings = "".join(f'<geom type="box" size="{w} {w} 0.002" pos="0 0 {z - 0.002}"/>' for z, w in RINGS)
    ball_kg = rng.choice([1e-5, grams / 1000 * uniform(0.8, 1.5)], p=[0.25, 0.75])
    xml = f"""<body name="tower" pos="0 0 {PLATE_TOP_M}">
 <freejoint name="rocker"/>
 <inertial pos="0 0 {radius - low_m}" mass="{kg}" diaginertia="{kg * 0.004} {kg * 0.004} {kg * 0.0015}"/>
 <geom type="sphere" size="{radius}" pos="0 0 {radius}" contype="2" conaffinity="0"
  friction="0.8 0.001 0.0001"/>
 {rim}{rings}
 <geom type="box" size="0.015 0.015 0.07" pos="0 0 0.1"/>
 <site name="imu" pos="0.008 0 0.012"/>
 <body pos="0 0 0.025">
  <joint type="hinge" axis="0 0 1" damping="{uniform(4e-6, 1e-5)}" armature="2e-6"/>
  <geom type="sphere" size="0.005" pos="0.03 0 0" mass="{ball_kg}" conaffinity="0"/>
 </body>
</body>"""
    count = 12 if world.realistic else 24
    pawns = [Piece(f"pawn{i}", grams * rng.normal(1, 0.02), (0.0045, 0.0045, 0.014)) for i in range(count)]
    rig = Rig(rng, world, pawns, 0.052 if world.realistic else 0.046, uniform(0.26, 0.36), rocker_xml=xml)
    turning = rig.model.body("tower").dofadr[0] + np.arange(3, 6)
    rig.model.dof_damping[turning] = uniform(0.3, 0.55) * math.sqrt(kg * GRAVITY * low_m * kg * 0.007)
    return rig, grams


def _free_spot(rig: Rig) -> Array | None:
    """Somewhere on the edge of one ring. A careful player takes the highest of a few."""
    rng, tower = rig.rng, rig.data.body("tower")
    height, half_width = RINGS[rng.integers(len(RINGS))]
    spots: list[Array] = []
    for _ in range(60):
        edge, along = half_width - rng.uniform(0.006, 0.011), rng.uniform(-1, 1) * (half_width - 0.007)
        x, y = [(edge, along), (-edge, along), (along, edge), (along, -edge)][rng.integers(4)]
        at = tower.xpos + tower.xmat.reshape(3, 3) @ (x, y, height + 0.0143)
        if all(np.linalg.norm(at - rig.pose(pawn)[:3]) > 0.027 for pawn in rig.lying("tower")):
            spots.append(at)
    return max(spots[: 8 if rng.random() < 0.3 else 1], key=lambda spot: spot[2], default=None)


class _Collapsed(Exception):
    pass


class _TeeterTower:
    def __init__(self, rng: Generator, world: World) -> None:
        self._rng, self._edge_m = rng, rng.choice([0.012, 0.014, 0.016])
        self.die_grams = self._edge_m**3 * 1.15e6
        tile_grams, half_m = rng.uniform(6, 13), rng.uniform(0.04, 0.048)
        tiles, dice = (3, 13) if world.realistic else (8, 32)
        tile_size, die_size = (half_m, half_m, 0.0015), (self._edge_m / 2,) * 3
        self._tiles = [Piece(f"tile{i}", tile_grams * rng.normal(1, 0.03), tile_size) for i in range(tiles)]
        self._dice = [Piece(f"die{i}", self.die_grams * rng.normal(1, 0.015), die_size) for i in range(dice)]
        base = f'<geom type="box" size="0.028 0.028 0.01" pos="0 0 0.01" mass="{rng.uniform(0.015, 0.04)}"/>'
        plate_half_m = 0.047 if world.realistic else 0.028
        self.rig = Rig(rng, world, self._tiles + self._dice, plate_half_m, rng.uniform(0.35, 0.5), base)
        self._hand = hand_for(self.rig)

    def play(self) -> None:
        """Builds a few levels, and then knocks the top one off."""
        rig, rng, top_m = self.rig, self._rng, PLATE_TOP_M + 0.02
        rig.start(settle_s=1)
        for tile in self._tiles[: 3 if rig.world.realistic else rng.integers(5, 9)]:
            at = np.array([*rng.normal(0, 0.0015, 2), top_m + 0.0015 + GAP_M])
            with rig.call("place"):
                self._hand.place(tile, at, _yaw(rng.normal(0, 0.03)), rng.uniform(0, 12))
            self._tidy_up()
            top_m = rig.pose(tile)[2] + 0.0015
            level = [*self._place_dice(top_m + self._edge_m / 2 + GAP_M), tile]
            top_m += self._edge_m
        self._hand.knock([piece for piece in level if piece.where == "tower"], (1, 0), 1.0)

    def _place_dice(self, height_m: float) -> list[Piece]:
        rig, rng, hand = self.rig, self._rng, self._hand
        count = rng.integers(3, 5)
        angles = rng.uniform(0, 6) + math.tau * np.arange(count) / count
        reaches = rng.uniform(0.022, 0.026, count)
        spots = list(np.c_[reaches * np.cos(angles), reaches * np.sin(angles), [height_m] * count])
        dice = [die for die in self._dice if die.where == "box"][:count]
        together = 0
        if isinstance(hand, Fingers) and rig.world.fidgets and rng.random() < 0.5:
            together = 2
            with rig.call("place"):
                hand.place_together(dice[:2], spots[:2], _yaw(rng.uniform(0, 1.5)))
        for die, at in zip(dice[together:], spots[together:], strict=True):
            self._place_die(die, at)
            hand.distract(die if die.where == "tower" else None, rng.uniform(0.5, 1.5) * self.die_grams)
            self._tidy_up()
        return dice

    def _place_die(self, die: Piece, at: Array) -> None:
        """It may be lifted or knocked off, and is then placed again."""
        rig, rng, hand = self.rig, self._rng, self._hand
        while die in rig.lying("box"):
            with rig.call("place"):
                hand.place(die, at, _yaw(rng.uniform(0, 1.5)), rng.uniform(0, 1.2) * self.die_grams)
            self._tidy_up()
            if die.where != "tower" or rng.random() > (0.45 if rig.world.realistic else 0.3):
                return
            if rng.random() < 0.5:
                hand.lift(die, rng.uniform(0, 1.2) * self.die_grams)
            else:
                hand.knock([die], at[:2] / np.linalg.norm(at[:2]), rng.uniform(0.62, 0.85))
            self._tidy_up()

    def _tidy_up(self) -> None:
        if any(tile.where in ("table", "plate") for tile in self._tiles):
            raise _Collapsed
        self.rig.clear_table()
        self._hand.clear_plate()


def teeter_tower(rng: Generator, world: World) -> tuple[Rig, float]:
    game = _TeeterTower(rng, world)
    with suppress(_Collapsed):
        game.play()
    game.rig.calls[-1].net_grams = None
    return game.rig, game.die_grams


def tower_of_power(rng: Generator, world: World) -> tuple[Rig, float]:
    """The tower is built and taken down twice. The second time, a cup may be knocked off."""
    uniform, coaster_grams, stack = rng.uniform, rng.uniform(6, 25), []
    cups = (((330, 560), 0.036, 0.06), ((180, 320), 0.033, 0.045), ((110, 200), 0.028, 0.04))
    for i, (grams, radius_m, half_height_m) in enumerate((*cups, ((45, 110), 0.02, 0.028))):
        stack.append(Piece(f"cup{i}", uniform(*grams), (radius_m, radius_m, half_height_m)))
        stack.append(Piece(f"coaster{i}", coaster_grams * rng.normal(1, 0.04), (0.048, 0.048, 0.003)))
    stack.pop()
    rig = Rig(rng, world, stack, plate_half_m=0.046, friction=0.5)
    hand = hand_for(rig)
    rig.start(settle_s=1)
    for knock_chance in (0.0, 0.6):
        _build(rig, hand)
        for piece in reversed(stack):
            clumsy = piece in stack[2::2] and rng.random() < knock_chance
            if clumsy and hand.knock([piece], (1, 0), uniform(1.0, 1.3)).fell_pieces:
                rig.calls[-1].net_grams = None
                return rig, coaster_grams
            hand.lift(piece, uniform(5, 120))
    return rig, coaster_grams


def _build(rig: Rig, hand: Hand) -> None:
    rng, top_m = rig.rng, PLATE_TOP_M
    for piece in rig.pieces:
        at = np.array([*rng.normal(0, 0.002, 2), top_m + piece.half_size_m[2] + GAP_M])
        with rig.call("place"):
            hand.place(piece, at, _yaw(rng.uniform(0, 0.3)), rng.uniform(5, 150))
        top_m = rig.pose(piece)[2] + piece.half_size_m[2]
        hand.distract(piece, rng.uniform(20, 200))


def _yaw(radians: float) -> Array:
    return np.array([math.cos(radians / 2), 0, 0, math.sin(radians / 2)])


GAMES = {"tipsy-tower": tipsy_tower, "teeter-tower": teeter_tower, "tower-of-power": tower_of_power}
