import asyncio
import os
import socket
import uuid

import pytest

from towerkeeper.service import systemd
from towerkeeper.service.systemd import power_off


@pytest.fixture
def heard(monkeypatch):
    """Listens as systemd does, and gives what it was told since it was last asked."""
    name = f"towerkeeper-test-{uuid.uuid4()}"
    monkeypatch.setenv("NOTIFY_SOCKET", f"@{name}")
    monkeypatch.delenv("WATCHDOG_PID", raising=False)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as listener:
        listener.bind(f"\0{name}")

        def drain():
            lines = []
            while True:
                try:
                    lines += listener.recv(4096).decode().split("\n")
                except BlockingIOError:
                    return lines

        yield drain


def test_systemd_hears_of_readiness_and_of_the_stop(heard):
    systemd.notify(ready=1, status="No game")
    systemd.notify(stopping=1, status="Stopping")

    assert heard() == ["READY=1", "STATUS=No game", "STOPPING=1", "STATUS=Stopping"]


def test_a_name_cannot_slip_an_assignment_into_the_status(heard):
    systemd.notify(status="Red\nWATCHDOG=trigger\ud800")

    assert heard() == [r"STATUS=Red\nWATCHDOG=trigger\ud800"]


def test_a_socket_that_has_gone_is_only_a_warning(monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("NOTIFY_SOCKET", str(tmp_path / "gone"))

    systemd.notify(ready=1, status="No game")

    assert "Cannot notify systemd" in caplog.text


@pytest.mark.parametrize(("stuck", "moving"), [("sampler", "referee"), ("referee", "sampler")])
def test_the_watchdog_is_fed_often_but_not_while_a_part_is_stuck(heard, caplog, monkeypatch, stuck, moving):
    monkeypatch.setenv("WATCHDOG_USEC", "20000000")
    progress, checks = iter([{stuck: 0, moving: 0}, {stuck: 0, moving: 1}, {stuck: 1, moving: 1}]), []

    async def sleep(seconds):
        checks.append((seconds, heard()))
        if len(checks) == 3:
            raise asyncio.CancelledError

    monkeypatch.setattr(asyncio, "sleep", sleep)
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(systemd.feed_watchdog(lambda: next(progress)))

    assert checks == [(5, ["WATCHDOG=1"]), (5, []), (5, ["WATCHDOG=1"])]
    assert f"No progress from the {stuck}:" in caplog.text


def test_a_watchdog_that_is_set_for_another_process_is_left_alone(heard, monkeypatch):
    monkeypatch.setenv("WATCHDOG_USEC", "20000000")
    monkeypatch.setenv("WATCHDOG_PID", str(os.getpid() + 1))

    asyncio.run(systemd.feed_watchdog(dict))

    assert heard() == []


def test_a_shutdown_is_asked_for_with_a_file(monkeypatch, tmp_path):
    monkeypatch.setenv("TOWERKEEPER_POWER_OFF_FILE", str(tmp_path / "power-off"))

    assert power_off()
    assert (tmp_path / "power-off").exists()


def test_outside_the_service_a_shutdown_is_only_talked_about(monkeypatch, caplog):
    monkeypatch.delenv("TOWERKEEPER_POWER_OFF_FILE", raising=False)

    assert not power_off()
    assert "Not shutting down" in caplog.text


def test_a_shutdown_that_cannot_be_asked_for_is_reported(monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("TOWERKEEPER_POWER_OFF_FILE", str(tmp_path / "gone" / "power-off"))

    assert not power_off()
    assert "Cannot ask for a shutdown" in caplog.text
