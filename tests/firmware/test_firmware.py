"""What only the firmware does, under real MicroPython."""

import random
import subprocess
import sys
from contextlib import closing

import pytest

from tests.firmware.bench import Bench, missing, numbers
from tests.firmware.board import FIRMWARE
from towerkeeper_hw.drivers.pico_protocol import VERSION, Decoder, encode


@pytest.mark.parametrize("source", sorted(FIRMWARE.glob("*.py")), ids=lambda path: path.name)
def test_it_compiles_for_the_pico(source, tmp_path):
    compiled = tmp_path / "out.mpy"
    subprocess.run([sys.executable, "-m", "mpy_cross", "-march=armv6m", "-o", compiled, source], check=True)

    assert compiled.read_bytes().startswith(b"M")


def test_the_unsettled_first_readings_are_not_sent(firmware):
    bench = Bench(firmware).connect()

    assert numbers(bench.run(0.2))[0] == 5


def test_a_silent_hx711_is_reset_every_second(firmware):
    bench = Bench(firmware).connect()
    bench.run(3)
    assert bench.board.report["hx711_resets"] == 1

    bench.cell.silent = True
    bench.run(3.5)
    assert bench.board.report["hx711_resets"] == 4


@pytest.mark.parametrize("seconds", [0.03, 0.05, 0.5])
def test_readings_missed_while_the_loop_is_held_up_are_counted(firmware, seconds):
    bench = Bench(firmware).connect()
    before = bench.run(0.5)
    bench.lost = 0
    bench.board.hold_up(seconds)
    after = bench.run(0.5)

    assert 0 < missing(before + after) == bench.lost
    assert bench.worst_time_error_s(after) < bench.cell.period_s


@pytest.mark.parametrize("counts", [-0x800000, -1, 0, 1, 0x7FFFFF])
def test_readings_keep_their_sign_up_to_full_scale(firmware, counts):
    bench = Bench(firmware).connect()
    ramp = bench.cell.take
    bench.cell.take = lambda: [(time_s, counts) for time_s, _ in ramp()]

    assert {sample.counts for sample in bench.run(0.2)} == {counts}


def test_ctrl_c_stops_the_watchdog_for_flashing_and_darkens_the_strip(firmware):
    bench = Bench(firmware).connect()
    assert bench.show((9, 9, 9))
    assert 0 < bench.board.report["watchdog_ms"] <= 8388  # the most that an RP2040 takes

    bench.board.interrupt()

    watchdog_ctrl_clear, enable = 0x4005B000, 0x40000000
    assert bench.board.report["registers"] == [[watchdog_ctrl_clear, enable]]
    assert not any(bench.board.report["strip"])


@pytest.fixture
def line(firmware):
    """The board, and a function that sends it bytes and gives its answers."""
    board = Bench(firmware).board
    with closing(board.open_serial(board.list_serial()[0].device)) as port:
        yield board, lambda data: port.write(data) and Decoder().feed(port.read(4096))


def test_no_host_can_ask_for_more_current_than_usb_gives(line):
    board, send = line
    send(encode("HELLO", VERSION, 7, 1_000_000, 9000) + encode("SHOW", 7, 1, 0xFFFFFF))

    assert len(board.strip()) == 144
    assert 144 + sum(map(sum, board.strip())) * 20 / 255 <= 400


def test_garbage_and_senseless_messages_change_nothing(line):
    board, send = line
    send(encode("HELLO", VERSION, 7, 2, 400) + encode("SHOW", 7, 1, 0x010203))
    show = encode("SHOW", 7, 2, 0x0A0B0C)
    rng = random.Random(1)
    nonsense = [
        *(show[:cut] + b"\n" for cut in range(len(show) - 1)),
        *(show[:at] + bytes([show[at] ^ 1]) + show[at + 1 :] for at in range(1, len(show) - 1)),
        *(rng.randbytes(size) for size in (1, 10, 100, 1000)),
        b"9" * 1000,
        encode("SHOW"),
        encode("SHOW", 8, 2, 0x0A0B0C),
        encode("HELLO"),
        encode("HELLO", VERSION, 8),
        encode("HELLO", VERSION, 8, -1, -1),
        encode("SHOW x"),
        encode("DANCE", 7),
    ]
    for data in nonsense:
        assert send(data) == []
    assert board.strip() == ((1, 2, 3),) * 2

    assert [answer.word for answer in send(b"\xff" + show)] == ["SHOWN"]
    assert board.strip() == ((10, 11, 12),) * 2
