"""A fall's replay names its player, count and time, survives a restart, and is never an older fall's."""

import shutil
import time
from pathlib import Path

import pytest

from towerkeeper.referee.commands import Answer, Pause, Resume, TakeBack
from towerkeeper.rules import Fell
from towerkeeper.store.disputes import dispute_ids, read_dispute


@pytest.fixture
def fallen(table):
    table.start("tipsy-tower", "Red", "Blue")
    table.take_turns(4)
    table.do("knock", count=2)
    return table


def replay(table):
    return table.service.fall_replay.last


def test_it_names_the_fall_and_outlasts_a_restart_but_not_its_game(fallen, tmp_path):
    fall = replay(fallen)
    assert (fall.player, fall.count, fall.call) == ("Blue", 2, fallen.view.call.number)
    assert fall.time == pytest.approx(time.time(), abs=60)
    assert b"Blue" not in (tmp_path / "last-fall.json").read_bytes()

    fallen.restart()
    assert replay(fallen) == fall

    fallen.start("tipsy-tower", "Red", "Blue")
    fallen.restart()
    assert replay(fallen) is None


def test_a_fall_that_no_sensor_told_has_a_replay_of_its_own(fallen):
    older = replay(fallen)
    fallen.take_turns(1)

    fallen.by_phone(Fell(piece="pawn"))

    fall = replay(fallen)
    assert (fall.player, fall.count) == ("Red", 1)
    assert fall.at > older.at
    assert fall.why[0].startswith("Players called it")


def test_a_fall_that_is_counted_anew_keeps_its_replay(fallen):
    first = replay(fallen)

    fallen.order(TakeBack())
    assert (replay(fallen).at, replay(fallen).count) == (first.at, None)
    fallen.by_phone(Fell(piece="pawn"))
    assert (replay(fallen).at, replay(fallen).count) == (first.at, 1)


def test_a_fall_during_a_pause_has_a_reason_and_its_dispute_says_why_it_has_no_samples(fallen, tmp_path):
    fallen.order(Pause())
    fallen.do("knock")
    fallen.order(Resume())
    fallen.wait(2)
    if question := fallen.view.question:
        [fall] = (nth for nth, choice in enumerate(question.choices) if "fell" in choice or choice == "Yes")
        fallen.order(Answer(question.id, fall))
    else:
        fallen.by_phone(Fell(piece="pawn"))

    assert (replay(fallen).count, bool(replay(fallen).why[0])) == (1, True)
    fallen.order(TakeBack())
    assert "during a pause" in read_dispute(tmp_path, dispute_ids(tmp_path)[0])["problem"]


def test_the_last_fall_of_version_0_2_is_shown(set_up, tmp_path):
    shutil.copytree(Path(__file__).with_name("format-1") / "state", tmp_path, dirs_exist_ok=True)

    fall = replay(set_up())

    assert (fall.player, fall.count, bool(fall.why), len(fall.points) > 50) == ("Red", 1, True, True)


@pytest.mark.parametrize("damaged", [False, True])
def test_a_file_that_a_power_cut_left_behind_is_not_shown(fallen, tmp_path, damaged):
    file = tmp_path / "last-fall.json"
    older = file.read_bytes()
    fallen.do("knock")

    fallen.restart(lambda: file.write_bytes(older[: 100 if damaged else None]))

    assert replay(fallen) is None
