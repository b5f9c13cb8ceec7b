import select
import sys
from collections.abc import Callable
from functools import partial
from typing import Annotated

import msgspec
from rich.console import Console
from rich.table import Table
from rich.text import Text
from typer import Exit, Option

from towerkeeper.cli._options import AsJson, ConfigFile, Mock, StateFolder
from towerkeeper.cli._recording import named_game
from towerkeeper.config import Config, load_config, state_folder
from towerkeeper.doctor.storage import writable_bytes
from towerkeeper.drill.bench import sit
from towerkeeper.drill.card import Card
from towerkeeper.drill.findings import learnt
from towerkeeper.drill.outcome import outcome
from towerkeeper.drill.run import Drill
from towerkeeper.drill.steps import preparation
from towerkeeper.errors import UserError
from towerkeeper.games import Game
from towerkeeper.service.drilling import after_drill, check_scale, new_drill
from towerkeeper.service.speaker import Speaker
from towerkeeper.service.tuning import Tuning
from towerkeeper.sim import Venue
from towerkeeper.sim.mock.simulation import Simulation
from towerkeeper.store.calibration import Calibration, calibration_folder, load_calibration
from towerkeeper.store.folder import sole_writer
from towerkeeper.store.profiles import Profiles
from towerkeeper_hw.clock import VirtualClock
from towerkeeper_hw.errors import PinsBusy
from towerkeeper_hw.ports import real_ports
from towerkeeper_hw.rig import Rig

_ON_THE_PAGE = "do the drill on its page, under Rig (`towerkeeper link` has the address)"


def drill(
    name: Annotated[str, Option("--game", metavar="GAME", help="The game to learn.")],
    mock: Mock = False,
    venue: Annotated[
        int | None, Option(metavar="N", help="With --mock: that household's table, sensors and hands.")
    ] = None,
    config_file: ConfigFile = None,
    state: StateFolder = None,
    as_json: AsJson = False,
) -> None:
    """Teach the rig its own table, with a few dozen placements, lifts and knocks."""
    game, config = named_game(name), load_config(config_file)
    name, folder = game.rules.name, calibration_folder(state_folder(state), mock=mock)
    if venue is not None and not mock:
        raise UserError("--venue is for --mock only.")
    out, simulation = Console(stderr=as_json, markup=False, highlight=False), _simulation(config, mock, venue)
    writable_bytes(folder)  # Better found out now than after all the steps.
    with sole_writer(state_folder(state), _ON_THE_PAGE):
        profiles = Profiles(folder, [name])
        profiles.check_replaceable(name)
        calibration = load_calibration(folder) or (simulation.calibration if simulation else Calibration())
        tuning = Tuning(config, calibration, profiles.in_force)
        done = _sit(game, tuning, simulation, out)
        with out.status("Learning"):
            card, profile = outcome(done.sitting(), profiles.drill_path(name))
        if card.kept:
            profiles.keep(after_drill(tuning, game, profile, profiles.in_force[name]))
    _report(card, profiles, out)
    if as_json:
        print(msgspec.json.encode(card).decode())
    if name in profiles.problems or not profiles.path(name).exists():
        raise Exit(1)


def _simulation(config: Config, mock: bool, venue: int | None) -> Simulation | None:
    if venue is not None:
        return Simulation(config, VirtualClock(), venue=Venue.draw(venue))
    return Simulation(config, VirtualClock()) if mock else None


def _sit(game: Game, tuning: Tuning, simulation: Simulation | None, out: Console) -> Drill:
    ports, run = simulation.ports if simulation else real_ports(tuning.config), new_drill(tuning, game)
    try:
        with Rig(tuning.config, ports) as rig, Speaker(tuning.config.speech) as speaker:
            if not simulation:
                rig.start()
            rig.use_gain(tuning.calibration.counts_per_gram)

            def when_ready() -> Callable[[Drill], None]:
                check_scale(tuning, rig.health())
                if simulation:
                    out.print("A simulated person drills a simulated rig.")
                    return partial(_lead, simulation.pupil(game).follow, out, lambda _: None)
                out.print(preparation(game))
                out.print("`s` and Enter skips a step. `x` leaves the last one out. Ctrl-C stops.")
                out.input("Press Enter to begin. ")
                return partial(
                    _lead, _read_keys, out, speaker.say if tuning.config.table.sound else lambda _: None
                )

            sit(run, rig, ports.clock, when_ready)
    except PinsBusy as error:
        raise UserError(
            f"{error.detail} If that is the service, {_ON_THE_PAGE}, or stop it first: "
            "sudo systemctl stop towerkeeper"
        ) from error
    except (KeyboardInterrupt, EOFError) as error:
        raise UserError("\nStopped. The profile is as it was.") from error
    return run


def _lead(person: Callable[[Drill], None], out: Console, say: Callable[[str], None], run: Drill) -> None:
    if news := run.news():
        place = f"{len(run.done) + 1}/{len(run.done) + run.left}" if run.step else ""
        remark = (run.remark, "yellow")
        out.print(Text.assemble((f"{place:>5}  ", "dim"), remark, news.removeprefix(run.remark)))
        say(news)
    person(run)


def _read_keys(run: Drill) -> None:
    if select.select([sys.stdin], [], [], 0)[0]:
        answer = sys.stdin.buffer.readline().strip().lower()
        if answer in (b"s", b"skip"):
            run.skip()
        elif answer == b"x":
            run.strike()


def _report(card: Card, profiles: Profiles, out: Console) -> None:
    table = Table("", "Right", "Asked", "Wrong", box=None)
    for column in table.columns[1:]:
        column.justify = "right"
    for when, marks in (("Before", card.before), ("After", card.after)):
        table.add_row(when, str(marks.right), str(marks.asked), str(marks.wrong))
    out.print("\nReport card, from calls that it did not learn from", style="bold")
    out.print(table)
    out.print(f"\n{card.verdict}", style="green" if card.kept else "yellow")
    for line in learnt(profiles.in_force[card.game]) if card.kept else ():
        out.print(f"  {line}")
    out.print("\nWhat to change" if card.advice else "\nNothing on the rig needs changing.", style="bold")
    for line in card.advice:
        out.print(f"  {line}")
    saved = profiles.path(card.game) if card.kept else profiles.drill_path(card.game)
    out.print(f"\n{'Saved' if card.kept else 'The recording is'} in {saved}", soft_wrap=True)
