"""A sprung table, a plate on a load cell, and loose pieces, stepped in MuJoCo."""

import math
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

import mujoco
import numpy as np

from training.rigid_bodies.bystanders import STEPS_PER_S, Array, Bystanders
from training.rigid_bodies.worlds import World

STEP_S = 1 / STEPS_PER_S
GRAVITY = 9.81
PLATE_TOP_M = 0.04
# Of each pause, this much belongs to the next call.
LEAD_S = 0.5


@dataclass
class Piece:
    name: str
    grams: float
    half_size_m: tuple[float, float, float]
    where: Literal["box", "tower", "plate", "table"] = "box"

    @property
    def weighed(self) -> bool:
        return self.where in ("tower", "plate")


@dataclass
class Call:
    """One action and the pause after it. Times are in seconds."""

    action: str
    start: float
    end: float = 0.0
    released_at: float | None = None
    fell_at: float | None = None
    fell_pieces: int = 0
    net_grams: float | None = 0.0
    """None after a collapse, when nobody can say what the plate bears."""


class Rig:
    """`base_xml` is fixed to the plate. `rocker_xml` is a free body called "tower" that carries the IMU."""

    def __init__(
        self,
        rng: np.random.Generator,
        world: World,
        pieces: list[Piece],
        plate_half_m: float,
        friction: float,
        base_xml: str = "",
        rocker_xml: str = "",
    ) -> None:
        self.rng, self.world, self.pieces, self.rocks = rng, world, pieces, bool(rocker_xml)
        self.calls: list[Call] = []
        self.model = model = mujoco.MjModel.from_xml_string(
            self._xml(plate_half_m, friction, base_xml, rocker_xml)
        )
        self.data = mujoco.MjData(model)
        self.bystanders = Bystanders(rng)
        self._log = array("d")
        self._steps = 0
        self._by_geom = {model.geom(piece.name).id: piece for piece in pieces}
        self._joints = {p.name: self.data.joint(model.body(p.name).jntadr[0]) for p in pieces}
        self._table_geom = model.geom("table").id
        # Cups stand on the plate itself, so touching it is no fall for them.
        lands_on_plate = self.rocks or (world.realistic and base_xml)
        self._grounds = [self._table_geom, *([model.geom("plate").id] if lands_on_plate else [])]
        cell, pitch = model.joint("cell"), model.joint("pitch")
        off_centre = rng.uniform(-0.1, 0.1) if world.realistic else 0.0
        self._grams_per_qpos = np.zeros(model.nq)
        self._grams_per_qpos[cell.qposadr] = -cell.stiffness * 1000 / GRAVITY
        self._grams_per_qpos[pitch.qposadr] = off_centre * pitch.stiffness * 1000 / GRAVITY
        self._imu_up = self.data.site("imu").xmat[6:]
        self._table_force = self.data.qfrc_applied[:2]
        for piece in pieces:
            self.put_away(piece)

    def _xml(self, plate_half_m: float, friction: float, base_xml: str, rocker_xml: str) -> str:
        uniform = self.rng.uniform
        kilograms, vertical_hz, sideways_hz = (uniform(*span) for span in self.world.table)
        heave, sway = math.tau * vertical_hz, math.tau * sideways_hz
        imu = "" if rocker_xml else '<site name="imu" pos="0.01 0.005 -0.004"/>'
        pieces = "".join(
            f'<body name="{piece.name}"><freejoint/><geom name="{piece.name}" type="box" contype="1" '
            f'size="{" ".join(map(str, piece.half_size_m))}" mass="{piece.grams / 1000}"/></body>'
            for piece in self.pieces
        )
        return f"""<mujoco>
<option timestep="{STEP_S}" integrator="implicitfast" cone="elliptic" impratio="10"/>
<default>
 <geom contype="0" conaffinity="1" friction="{friction} 0.001 0.0001" solref="0.003 0.7"
  solimp="0.97 0.995 0.0005"/>
</default>
<worldbody>
 <body name="table" gravcomp="1">
  <joint type="slide" axis="0 0 1" stiffness="{kilograms * heave**2}" damping="{0.08 * kilograms * heave}"/>
  <joint type="slide" axis="1 0 0" stiffness="{kilograms * sway**2}" damping="{0.16 * kilograms * sway}"/>
  <geom name="table" type="box" size="1.5 1.5 0.05" pos="0 0 -0.05" mass="{kilograms}"/>
  <body name="plate" pos="0 0 {PLATE_TOP_M}">
   <joint name="cell" type="slide" axis="0 0 1" stiffness="{uniform(25e3, 60e3)}" damping="{uniform(3, 8)}"/>
   <joint type="hinge" axis="1 0 0" stiffness="{uniform(40, 90)}" damping="0.02" armature="1e-4"/>
   <joint name="pitch" type="hinge" axis="0 1 0" stiffness="{uniform(40, 90)}" damping="0.02"
    armature="1e-4"/>
   <geom name="plate" type="box" size="{plate_half_m} {plate_half_m} 0.01" pos="0 0 -0.01"
    mass="{uniform(0.08, 0.14)}" conaffinity="3"/>
   {imu}{base_xml}
  </body>
 </body>
 {rocker_xml}{pieces}
</worldbody>
<sensor><accelerometer site="imu"/><gyro site="imu"/></sensor>
</mujoco>"""

    @property
    def now(self) -> float:
        return self._steps * STEP_S

    def log(self) -> Array:
        """A row for each step: grams, acceleration (3), rate of turn (3), and the IMU's up vector (3)."""
        return np.array(self._log).reshape(-1, 10)

    def pose(self, piece: Piece) -> Array:
        """Its position and quaternion. Like the next two, it can be written to."""
        return np.asarray(self._joints[piece.name].qpos)

    def velocity(self, piece: Piece) -> Array:
        return np.asarray(self._joints[piece.name].qvel)

    def force(self, body: str) -> Array:
        return np.asarray(self.data.body(body).xfrc_applied)

    def lying(self, where: str) -> list[Piece]:
        return [piece for piece in self.pieces if piece.where == where]

    def put_away(self, piece: Piece) -> None:
        """A model cannot lose a body, so the piece hovers far from the table."""
        self.pose(piece)[:] = (5 + self.model.body(piece.name).id, 0, 3, 1, 0, 0, 0)
        self.velocity(piece)[:] = 0
        self.force(piece.name)[:] = (0, 0, piece.grams / 1000 * GRAVITY, 0, 0, 0)
        piece.where = "box"

    def clear_table(self) -> None:
        for piece in self.lying("table"):
            self.put_away(piece)

    def start(self, settle_s: float) -> None:
        """Lets the rig settle, and then begins the recording with three still seconds."""
        self.wait(settle_s)
        self._log, self._steps = array("d"), 0
        if self.world.fidgets:
            self.bystanders.walk_about()
        if self.world.crowded:
            self.bystanders.crowd_round()
        self.wait(3.0)

    def step(self) -> None:
        data, newtons = self.data, self.bystanders.newtons
        self._table_force[:] = newtons[self._steps % len(newtons)]
        mujoco.mj_step(self.model, data)
        self._log.append(self._grams_per_qpos @ data.qpos)
        self._log.frombytes(data.sensordata.tobytes() + self._imu_up.tobytes())
        self._steps += 1
        if self.calls and self._steps % 2 == 0:
            self._notice_landings()

    def wait(self, seconds: float) -> None:
        for _ in range(round(seconds / STEP_S)):
            self.step()

    @contextmanager
    def call(self, action: str) -> Iterator[Call]:
        """Labels what is done inside it, then waits for the pieces to rest and for the players' pause."""
        call, grams_before = Call(action, self.now), self._weighed_grams()
        self.calls.append(call)
        self.wait(LEAD_S)
        yield call
        if self.world.crowded and self.rng.random() < 0.3:
            self.bystanders.disturb(self.now + self.rng.uniform(0, 0.4))
        for _ in range(4):
            fallen = call.fell_pieces
            self._wait_for_rest()
            self.wait(self.rng.uniform(*self.world.pause_s) - LEAD_S / 2)
            if call.fell_pieces == fallen or (not self.rocks and fallen > 2):
                break
        call.end, call.net_grams = self.now, self._weighed_grams() - grams_before

    def _wait_for_rest(self) -> None:
        for _ in range(40):
            if all(np.abs(self.velocity(piece)[:3]).max() < 0.015 for piece in self.pieces if piece.weighed):
                return
            self.wait(0.1)

    def _weighed_grams(self) -> float:
        return sum(piece.grams for piece in self.pieces if piece.weighed)

    def _notice_landings(self) -> None:
        for pair in self.data.contact.geom.tolist():
            for ground in self._grounds:
                if ground in pair and (piece := self._by_geom.get(sum(pair) - ground)):
                    self._land(piece, "table" if ground == self._table_geom else "plate")
        if self.rocks and self._steps % 10 == 0:
            for piece in self.lying("tower"):
                if self.pose(piece)[2] < PLATE_TOP_M / 2:  # It lies on other fallen pawns.
                    self._land(piece, "table")

    def _land(self, piece: Piece, where: Literal["plate", "table"]) -> None:
        call = self.calls[-1]
        if piece.where == "tower":
            call.fell_pieces += 1
            call.fell_at = call.fell_at or self.now
        if piece.where != "table":
            piece.where = where
