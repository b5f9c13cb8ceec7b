import math
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from towerkeeper.cli._client import Client, connect
from towerkeeper.cli._options import ConfigFile, Fault, Mock, StateFolder, check_mock_only
from towerkeeper.cli._recording import Progress
from towerkeeper.config import Config, load_config, state_folder
from towerkeeper.errors import UserError, os_error_as
from towerkeeper.games import find_game, installed_games
from towerkeeper.recordings.setup import Setup
from towerkeeper.recordings.writer import RecordingWriter
from towerkeeper_hw.samples import ImuSample, LoadSample, Sample

if TYPE_CHECKING:
    from towerkeeper.sim.mock.scenes import Scene

LONGEST_S = 86_400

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
        str | None, Option(metavar="KIND", help="With --mock: the venue's table, such as stone.")
    ] = None,
    fault: Fault = None,
    config_file: ConfigFile = None,
    state: StateFolder = None,
) -> None:
    """Save the sensors' readings, for `detect` and `plot`. From the mock, with the truth for `score`."""
    game, config = find_game(name), load_config(config_file)
    if seconds is not None and not 0 < seconds <= LONGEST_S:
        raise UserError(f"--seconds must be more than 0, and at most {LONGEST_S}.")
    check_mock_only(mock, scene=scene, seed=seed, fault=fault, venue=venue, table=table)
    with os_error_as(f"Cannot write to {folder}"):
        if folder.exists() and any(folder.iterdir()):
            raise UserError(f"{folder} is not empty. Name a new folder.")
        if mock:
            more = {"seconds": seconds, "sensors": _sensors(config), "fault": fault}
            play = _scene(name, scene or "mixed", seed or 0, venue, table, **more)
            length_s = _from_scene(play, folder, packed)
        else:
            with connect(config, state_folder(state)) as client:
                length_s = _from_rig(client, game.rules.name, folder, packed, seconds or math.inf)
    print(f"Saved {length_s:.0f} s of {'simulated ' * mock}{game.rules.title} in {folder}")


def _sensors(config: Config) -> Literal["both", "imu", "scale"]:
    if not (config.imu.fitted or config.scale.fitted):
        raise UserError("There is nothing to record: the config fits neither sensor.")
    return "imu" if not config.scale.fitted else "both" if config.imu.fitted else "scale"


def _scene(game: str, name: str, seed: int, number: int | None, table: str | None, **more: Any) -> "Scene":
    from towerkeeper.sim.mock.scenes import Scene  # A real rig never loads the simulator.
    from towerkeeper.sim.venue import TABLES, Venue

    if number is None and table is None:
        return Scene(game, name, seed, **more)
    if name in TABLES and table not in (None, name):
        raise UserError(f"--scene {name} names a table already. Leave out --table, or use --scene wide.")
    venue = Venue.draw(seed if number is None else number, name if name in TABLES else table)
    return Scene(game, name, seed, venue=venue, **more)


def _from_scene(scene: "Scene", folder: Path, packed: bool) -> float:
    progress, length_s = Progress(), 0.0
    with RecordingWriter(folder, scene.setup, packed=packed) as writer:
        with suppress(KeyboardInterrupt):
            for batch in filter(None, scene.batches()):
                writer.write(_from_zero(batch, 0.0))
                length_s = batch[-1].time_s
                progress.report(f"{min(length_s, scene.seconds):.0f} of {scene.seconds:.0f} s")
        writer.write_truth(scene.truth)
    return length_s


def _from_rig(client: Client, game: str, folder: Path, packed: bool, seconds: float) -> float:
    first = answer = client.ask("recording/samples", game=game, after=None)
    _check_sensors(first["health"])
    began_at = after = first["now"]
    progress = Progress()
    # `timeout` and systemd stop a program with SIGTERM, and the files should be whole then too.
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        RecordingWriter(folder, Setup(**first["setup"]), packed=packed) as writer,
        suppress(KeyboardInterrupt),
    ):
        print("Recording. Keep the table still for the first 2 s. Ctrl-C stops.", file=sys.stderr)
        while answer["now"] - began_at < seconds:
            client.wait()
            answer = client.ask("recording/samples", game=game, after=after)
            samples = [(LoadSample if len(row) == 2 else ImuSample)._make(row) for row in answer["samples"]]
            writer.write(_from_zero(samples, began_at))
            after = samples[-1].time_s if samples else after
            progress.report(f"{answer['now'] - began_at:.0f} s")
    signal.signal(signal.SIGTERM, handler)
    for name, sensor in (("IMU", "imu"), ("scale", "scale")):
        if lost := answer["health"][sensor]["lost"] - first["health"][sensor]["lost"]:
            print(f"The {name} lost {lost} samples.", file=sys.stderr)
    return float(answer["now"] - began_at)


def _check_sensors(health: dict[str, Any]) -> None:
    sensors = health["imu"], health["scale"]
    remarks = [f"{sensor['detail']} {sensor['remedy']}" for sensor in sensors if sensor["detail"]]
    if not any(sensor["ok"] for sensor in sensors):
        raise UserError(" ".join(["There is nothing to record: neither sensor works.", *remarks]))
    if health["scale"]["fitted"] and not health["calibrated"]:
        remarks.append("The scale is not calibrated, so `detect` will need --counts-per-gram.")
    for remark in remarks:
        print(remark, file=sys.stderr)


def _from_zero(samples: Sequence[Sample], began_at: float) -> Iterator[Sample]:
    """To the microsecond: more digits would only double the files."""
    return (s._replace(time_s=round(s.time_s - began_at, 6)) for s in samples if s.time_s >= began_at)
