import io

import pytest
from rich.cells import cell_len
from rich.console import Console

from towerkeeper.referee.commands import Play
from towerkeeper.rules import Start
from towerkeeper.terminal.runner import GUEST_STAYS_S, DemoRunner
from towerkeeper.terminal.schedule import ALL_THREE, FEATURED
from towerkeeper.terminal.screen import Screen
from towerkeeper_hw.clock import VirtualClock


def drawn(runner, columns=80, rows=24):
    console = Console(width=columns, height=rows, file=io.StringIO())
    lines = console.render_lines(Screen(runner, "http://here/"), console.options.update(height=rows))
    return ["".join(segment.text for segment in line) for line in lines]


@pytest.fixture
def runner(tmp_path):
    runner = DemoRunner(tmp_path, FEATURED["tipsy-tower"], 3.0, VirtualClock())
    with runner.harness:
        runner.step()
        yield runner


def test_it_plays_all_three_games_to_their_ends_at_its_pace_and_shows_each_call(tmp_path):
    wall, kinds = VirtualClock(), {}
    runner = DemoRunner(tmp_path, ALL_THREE, 3.0, wall)
    began = wall.now()
    with runner.harness:
        while not runner.finished:
            runner.step()
            told = list(runner.observer.unprinted)
            runner.observer.unprinted.clear()
            for line in told:
                if line.kind not in kinds.setdefault(runner.game, set()):
                    assert line.text[:20] in "\n".join(drawn(runner))
                kinds[runner.game].add(line.kind)

    assert [("over" in seen) for seen in kinds.values()] == [True] * 3
    assert {"tipped", "fell"} <= kinds[1], "choose other seeds in terminal/schedule.py"
    assert wall.now() - began == pytest.approx(runner.harness.clock.now() / 3, abs=2)
    assert wall.now() - began < 150


@pytest.mark.parametrize("size", [(80, 24), (200, 60), (40, 12), (3, 2)])
def test_the_screen_fills_any_terminal_exactly(runner, size):
    assert [cell_len(line) for line in drawn(runner, *size)] == [size[0]] * size[1]


def test_the_smallest_usual_terminal_shows_everything(runner):
    screen = "\n".join(drawn(runner))

    for word in ("Tipsy Tower", "simulated", "Red", "Purple", "Red, roll.", "http://here/"):
        assert word in screen
    for heading in ("Players", "Console", "Tilt, which tips at 14°", "Weight", "Calls"):
        assert f" {heading} ─" in screen


def test_a_guest_gets_real_time_and_their_name_as_typed_and_the_demo_still_ends(runner):
    runner.harness.order(Play(Start("tipsy-tower", ("[red]青", "Blue"))))
    runner.step()
    assert runner.speed == 1
    assert "[red]青, roll." in "\n".join(drawn(runner))

    runner.harness.clock.sleep(GUEST_STAYS_S)
    runner.step()
    assert runner.finished


def test_into_a_pipe_it_narrates_in_plain_text(towerkeeper):
    ran = towerkeeper("demo", "tipsy-tower", "--speed", 1000, "--port", 0)

    assert ran.status == 0
    assert "placed a pawn." in ran.out
    assert ran.out.splitlines()[-2].endswith("wins!")
    assert "\x1b" not in ran.out


@pytest.mark.parametrize(
    ("arguments", "said"), [(["jenga"], "no game 'jenga'"), (["--speed", "nan"], "speed")]
)
def test_a_mistake_gets_one_message(towerkeeper, arguments, said):
    ran = towerkeeper("demo", *arguments)

    assert (ran.status, ran.out) == (2, "")
    assert said in ran.err
