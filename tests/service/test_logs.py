import io
import logging
import os
import re

import pytest

from towerkeeper.service.logs import BURST, REMEMBERED, LogHandler
from towerkeeper_hw.clock import VirtualClock


def logger_on(stream, clock):
    log = logging.Logger("test")
    log.addHandler(LogHandler(stream, clock))
    return log


@pytest.fixture
def clock():
    return VirtualClock()


@pytest.fixture
def journal(tmp_path):
    return tmp_path / "journal"


@pytest.fixture
def log(journal, clock, monkeypatch):
    with journal.open("w", encoding="utf-8") as stream:
        file = os.fstat(stream.fileno())
        monkeypatch.setenv("JOURNAL_STREAM", f"{file.st_dev}:{file.st_ino}")
        yield logger_on(stream, clock)


def lines(journal):
    return journal.read_text(encoding="utf-8").splitlines()


def test_the_journal_gets_priorities(log, journal):
    for level in ("debug", "info", "warning", "error", "critical"):
        getattr(log, level)(level)

    assert lines(journal) == ["<7>debug", "<6>info", "<4>warning", "<3>error", "<2>critical"]


def test_every_line_of_a_traceback_has_its_priority(log, journal):
    log.error("Broke", exc_info=ValueError("one\n<0>two"))

    assert lines(journal) == ["<3>Broke", "<3>  ValueError: one", "<3>  <0>two"]


def test_a_stream_that_is_not_the_journal_gets_time_and_level(clock, monkeypatch):
    monkeypatch.setenv("JOURNAL_STREAM", "8:1234")
    terminal = io.StringIO()

    logger_on(terminal, clock).warning("No scale")

    assert re.fullmatch(r"\d\d:\d\d:\d\d warning No scale\n", terminal.getvalue())


def test_control_characters_stay_text(log, journal):
    log.info("%s won", "Röd\n<0>\x1b[2J\u202e")

    assert lines(journal) == [r"<6>Röd\n<0>\x1b[2J\u202e won"]


def test_a_fault_that_repeats_for_an_hour_writes_a_line_a_minute(log, journal, clock):
    for attempt in range(3600 * 4):
        log.warning("No scale, try %d", attempt)
        clock.sleep(0.25)

    assert len(lines(journal)) == BURST + 59
    assert re.search(r"\(and 2[34]\d more like it\)$", lines(journal)[-1])


def test_a_flood_hides_neither_another_fault_nor_the_game(log, journal):
    for _ in range(100):
        log.warning("No %s", "scale")
    log.warning("No %s", "IMU")
    for move in range(20):
        log.info("Move %d", move)

    assert lines(journal)[BURST:] == ["<4>No IMU", *(f"<6>Move {move}" for move in range(20))]


def test_a_flood_stays_thinned_among_many_other_messages(log, journal):
    for move in range(3 * REMEMBERED):
        log.info("Move %d", move)
        log.warning("No scale")

    assert lines(journal).count("<4>No scale") == BURST
