import math
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from towerkeeper.cli._options import ConfigFile, Mock, StateFolder
from towerkeeper.cli._recording import Fault, Progress, named_game
from towerkeeper.config import Config, load_config, state_folder
from towerkeeper.errors import UserError
from towerkeeper.games import Game, installed_games
from towerkeeper.recordings.setup import Setup
from towerkeeper.recordings.writer import RecordingWriter
from towerkeeper.service.tuning import Tuning
from towerkeeper.sim.mock.scenes import Scene
from towerkeeper.sim.venue import TABLES, Venue
from towerkeeper.store.calibration import Calibration, load_calibration
from towerkeeper_hw.clock import Clock
from towerkeeper_hw.ports import real_ports
from towerkeeper_hw.rig import Rig
from towerkeeper_hw.samples import Sample

LONGEST_S = 86_400

_WAIT_S = 0.1
_FIRST_GAME = next(iter(installed_games()))


def record(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="A new or empty folder.")],
    name: Annotated[str, Option("--game", metavar="GAME", help="What is on the plate.")] = _FIRST_GAME,
    seconds: Annotated[
        float | None, Option(metavar="N", help="How long. Else until Ctrl-C, or to the scene's end.")
    ] = None,
    packed: Annotated[bool, Option("--gzip", help="A fifth of the size, but lost in a power cut.")] = False,
    mock: Mock = False,
    scene: Annotated[str | None, Option(metavar="NAME", help="With --mock: what happens.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="With --mock: fixes rig and acts.")] = None,
    venue: Annotated[
        int | None, Option(metavar="N", help="With --mock: the table, rig and hands, apart from the acts.")
    ] = None,
    table: Annotated[
        str | None, Option(metavar="KIND", help=f"With --mock: the venue's table is {', '.join(TABLES)}.")
    ] = None,
    fault: Fault = None,
    config_file: ConfigFile = None,
    state: StateFolder = None,
) -> None:
    """Save the sensors' readings, for `detect` and `plot`. From the mock, with the truth for `score`."""
    game, config = named_game(name), load_config(config_file)
    if seconds is not None and not 0 < seconds <= LONGEST_S:
        raise UserError(f"--seconds must be more than 0, and at most {LONGEST_S}.")
    if not mock and (scene or fault or seed is not None):
        raise UserError("--scene, --seed and --fault are for --mock only.")
    if not mock and (table or venue is not None):
        raise UserError("--venue and --table are for --mock only.")
    try:
        if folder.exists() and any(folder.iterdir()):
            raise UserError(f"{folder} is not empty. Name a new folder.")
        if mock:
            scene, seed, sensors = scene or "mixed", seed or 0, _sensors(config)
            place = _venue(scene, seed, venue, table)
            play = Scene(name, scene, seed, seconds=seconds, sensors=sensors, fault=fault, venue=place)
            length_s = _from_scene(play, folder, packed)
        else:
            tuning = Tuning(config, load_calibration(state_folder(state)) or Calibration())
            length_s = _from_rig(config, game, _setup(tuning, game), folder, packed, seconds or math.inf)
    except OSError as error:
        raise UserError(f"Cannot write to {folder}: {error.strerror}.") from error
    print(f"Saved {length_s:.0f} s of {'simulated ' * mock}{game.rules.title} in {folder}")


def _sensors(config: Config) -> Literal["both", "imu", "scale"]:
    if not (config.imu.fitted or config.scale.fitted):
        raise UserError("There is nothing to record: the config fits neither sensor.")
    return "imu" if not config.scale.fitted else "both" if config.imu.fitted else "scale"


def _venue(scene: str, seed: int, number: int | None, table: str | None) -> Venue | None:
    if number is None and table is None:
        return None
    if scene in TABLES and table not in (None, scene):
        raise UserError(f"--scene {scene} names a table already. Leave out --table, or use --scene wide.")
    try:
        return Venue.draw(seed if number is None else number, scene if scene in TABLES else table)
    except ValueError as error:
        raise UserError(str(error)) from error


def _from_scene(scene: Scene, folder: Path, packed: bool) -> float:
    progress, length_s = Progress(), 0.0
    with RecordingWriter(folder, scene.setup, packed=packed) as writer:
        with suppress(KeyboardInterrupt):
            for batch in filter(None, scene.batches()):
                writer.write(_from_zero(batch, 0.0))
                length_s = batch[-1].time_s
                progress.tell(f"{min(length_s, scene.seconds):.0f} of {scene.seconds:.0f} s")
        writer.write_truth(scene.truth)
    return length_s


def _setup(tuning: Tuning, game: Game) -> Setup:
    if tuning.config.scale.fitted and not tuning.calibrated:
        print("The scale is not calibrated, so `detect` will need --counts-per-gram.", file=sys.stderr)
    settings = tuning.settings(game)
    return Setup(
        game=game.rules.name,
        piece_grams=settings.piece_grams,
        counts_per_gram=tuning.calibration.counts_per_gram,
        tip_degrees=settings.tip_degrees,
    )


def _from_rig(config: Config, game: Game, setup: Setup, folder: Path, packed: bool, seconds: float) -> float:
    ports = real_ports(config)
    with Rig(config, ports) as rig:
        rig.use_imu("tower" if game.tower.rocks else "plate")
        rig.start()
        _await_sensors(rig)
        with RecordingWriter(folder, setup, packed=packed) as writer:
            print("Recording. Keep the table still for the first 2 s. Ctrl-C stops.", file=sys.stderr)
            length_s = _copy(rig, ports.clock, writer, seconds)
        health = rig.health()
    for name, sensor in (("IMU", health.imu), ("scale", health.scale)):
        if sensor.lost:
            print(f"The {name} lost {sensor.lost} samples.", file=sys.stderr)
    return length_s


def _await_sensors(rig: Rig) -> None:
    while not rig.ready:
        rig.take(_WAIT_S)
    health = rig.health()
    remarks = [f"{part.detail} {part.remedy}" for part in (health.imu, health.scale) if part.detail]
    if not (health.imu.ok or health.scale.ok):
        raise UserError(" ".join(["There is nothing to record: neither sensor works.", *remarks]))
    for remark in remarks:
        print(remark, file=sys.stderr)


def _copy(rig: Rig, clock: Clock, writer: RecordingWriter, seconds: float) -> float:
    progress, began_at = Progress(), clock.now()
    # `timeout` and systemd stop a program with SIGTERM, and the files should be whole then too.
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        while (length_s := clock.now() - began_at) < seconds:
            for batch in rig.take(_WAIT_S):
                writer.write(_from_zero(batch.samples, began_at))
            progress.tell(f"{length_s:.0f} s")
    signal.signal(signal.SIGTERM, handler)
    return clock.now() - began_at


def _from_zero(samples: Sequence[Sample], began_at: float) -> Iterator[Sample]:
    """To the microsecond: more digits would only double the files."""
    return (s._replace(time_s=round(s.time_s - began_at, 6)) for s in samples if s.time_s >= began_at)
