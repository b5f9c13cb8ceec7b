"""Plays a game in MuJoCo, and turns it into a labelled recording."""

import json
import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from training.rigid_bodies.bystanders import STEPS_PER_S, Array
from training.rigid_bodies.games import GAMES
from training.rigid_bodies.rig import Call
from training.rigid_bodies.sensors import ideal_readings, read_imu, read_scale
from training.rigid_bodies.worlds import WORLDS

TIP_DEGREES = 14


class Recording(NamedTuple):
    """The arrays have the columns of load.csv and imu.csv, and `truth` has the lines of truth.jsonl."""

    game: str
    piece_grams: float
    counts_per_gram: float
    load: Array
    imu: Array
    truth: list[dict[str, Any]]

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        imu_header = "time_s,ax_g,ay_g,az_g,gx_dps,gy_dps,gz_dps"
        np.savetxt(folder / "load.csv.gz", self.load, "%.4f,%d", header="time_s,counts", comments="")
        np.savetxt(folder / "imu.csv.gz", self.imu, "%.4f" + ",%.3f" * 6, header=imu_header, comments="")
        (folder / "truth.jsonl").write_text("".join(json.dumps(line) + "\n" for line in self.truth))
        (folder / "recording.toml").write_text(
            f'format = 1\ngame = "{self.game}"\npiece_grams = {self.piece_grams:.2f}\n'
            f"counts_per_gram = {self.counts_per_gram:.1f}\ntip_degrees = {TIP_DEGREES}\n"
        )


def simulate(game: str, world_name: str, seed: int) -> Recording | None:
    """None if the labels disagree with the weight, as when a fallen piece leans against the plate."""
    world, rng = WORLDS[world_name], np.random.default_rng([seed, *f"{game} {world_name}".encode()])
    rig, piece_grams = GAMES[game](rng, world)
    log = rig.log()
    grams, motion, up = log[:, 0], log[:, 1:7], log[:, 7:]
    if not all(_agrees(call, grams, piece_grams) for call in rig.calls):
        return None
    upright = up[STEPS_PER_S // 2]
    if world.cheap_parts:
        heading, grams_per_degree = rng.uniform(0, math.tau), rng.uniform(0.02, 0.07) * piece_grams
        lean_degrees = np.degrees(up - upright) @ (math.cos(heading), math.sin(heading), 0)
        grams = grams + grams_per_degree * lean_degrees
    load, counts_per_gram = read_scale(rng, world, grams, heavy=game == "tower-of-power")
    tilt_degrees = np.degrees(np.arccos(np.clip(up @ upright, -1, 1)))
    truth = [_truth_line(call, tilt_degrees) for call in rig.calls]
    calibrated = counts_per_gram * rng.uniform(0.997, 1.003)
    return Recording(game, piece_grams, calibrated, load, read_imu(rng, world, motion), truth)


def simulate_ideal(game: str, world_name: str, seed: int) -> tuple[float, Array, list[dict[str, Any]]]:
    """For training: the lightest piece, rows of `ideal_readings`, and the calls whose labels hold."""
    rng = np.random.default_rng([seed, *f"{game} {world_name}".encode()])
    rig, piece_grams = GAMES[game](rng, WORLDS[world_name])
    log = rig.log()
    calls = [call for call in rig.calls if _agrees(call, log[:, 0], piece_grams)]
    truth = [_truth_line(call, np.zeros(len(log))) | {"tip": None} for call in calls]
    return float(piece_grams), ideal_readings(log[:, 0], log[:, 1:7]), truth


def _agrees(call: Call, grams: Array, piece_grams: float) -> bool:
    def level(at_s: float) -> float:
        """The window tapers, so that a table that still rings averages out."""
        end = round(at_s * STEPS_PER_S)
        return float(np.average(grams[end - 500 : end], weights=np.hanning(500)))

    if call.net_grams is None:
        return True
    error = level(call.end) - level(call.start) - call.net_grams
    return abs(error) < max(piece_grams / 4, abs(call.net_grams) / 200)


def _truth_line(call: Call, tilt_degrees: Array) -> dict[str, Any]:
    """A tip is judged only where it is clear: never near the limit, or well under it and then well over."""
    tilt = tilt_degrees[round(call.start * STEPS_PER_S) : round(call.end * STEPS_PER_S)]
    tip, tipped_at = None, None
    if tilt.max() < TIP_DEGREES - 1.5:
        tip = False
    elif tilt[0] < TIP_DEGREES - 4 and tilt.max() > TIP_DEGREES + 2:
        tip, tipped_at = True, call.start + int(np.argmax(tilt > TIP_DEGREES)) / STEPS_PER_S
    line = {
        "from": call.start,
        "to": call.end,
        "action": call.action,
        "released_at": call.released_at,
        "net_grams": call.net_grams,
        "fell_pieces": call.fell_pieces,
        "fell_at": call.fell_at,
        "tip": tip,
        "tipped_at": tipped_at,
    }
    return {key: round(float(value), 3) if isinstance(value, float) else value for key, value in line.items()}
