"""The host driver against the mock Pico, and against the shipped firmware under MicroPython."""

import errno
import random
from itertools import pairwise

import pytest

from tests.firmware.bench import Bench, missing, numbers, rig_config
from towerkeeper_hw.clock import VirtualClock
from towerkeeper_hw.drivers import pico
from towerkeeper_hw.drivers.pico_protocol import MAX_BANDS, USB_ID, VERSION
from towerkeeper_hw.errors import HardwareError
from towerkeeper_hw.mock.pico import FIRST_WRAP_S, MockPico, PortInfo
from towerkeeper_hw.ports import Ports

RED, GREEN, BLUE, WHITE = (200, 0, 0), (0, 100, 0), (0, 0, 50), (255, 255, 255)


@pytest.mark.parametrize("rate_hz", [10, 11.3, 80, 92])
def test_every_reading_arrives_with_its_true_time_while_the_ticks_wrap(either, rate_hz):
    bench = Bench(either).connect()
    bench.cell.period_s = 1 / rate_hz
    bench.run(2)  # the fit needs ten readings or so
    samples = bench.run(FIRST_WRAP_S + 1)

    assert len(samples) == pytest.approx((FIRST_WRAP_S + 1) * rate_hz, abs=2)
    assert samples[0].counts < 0 < samples[-1].counts
    assert missing(samples) == bench.lost == 0
    assert bench.worst_time_error_s(samples) < 0.002
    assert bench.driver.note is None


def test_readings_that_waited_for_a_busy_host_keep_their_times(either):
    bench = Bench(either).connect()
    before = bench.run(1)
    bench.clock.sleep(0.8)
    after = bench.run(1)

    assert missing(before + after) == 0
    assert bench.worst_time_error_s(after) < 0.002


def test_an_unplugged_pico_is_missed_and_found_again_under_another_name(either):
    bench = Bench(either).connect()
    before = bench.run(1)
    [first_port] = bench.board.list_serial()

    bench.faults.add("pico-unplugged")
    with pytest.raises(HardwareError, match="port is gone"):
        bench.run(0.1)
    with pytest.raises(HardwareError, match="No Pico is on USB"):
        bench.connect()
    bench.faults.clear()
    after = bench.connect().run(1)

    assert bench.board.list_serial()[0].device != first_port.device
    assert len(after) > 75
    assert all(a.time_s < b.time_s for a, b in pairwise(before + after))
    assert bench.worst_time_error_s(after) < 0.004


def test_a_silent_scale_does_not_end_the_link(either):
    bench = Bench(either).connect()
    bench.cell.silent = True
    assert bench.run(5) == []

    bench.cell.silent = False
    assert len(bench.run(1)) > 75


def test_bands_are_stretched_over_the_strip(either):
    bench = Bench(either).connect()

    assert bench.show(RED, GREEN, BLUE) == (RED,) * 3 + (GREEN,) * 3 + (BLUE,) * 2
    assert bench.show() == ()


def test_a_strip_beside_a_nau7802_gives_no_readings(either):
    bench = Bench(either, chip="nau7802").connect()

    assert bench.show(GREEN) == (GREEN,) * 8
    assert bench.run(2) == []


@pytest.mark.parametrize(("leds", "milliamps"), [(8, 250), (30, 100), (60, 400), (144, 400)])
def test_the_strip_is_dimmed_to_its_current(either, leds, milliamps):
    shown = Bench(either, strip_leds=leds, strip_milliamps=milliamps).connect().show(WHITE)

    drawn = leds + sum(map(sum, shown)) * 20 / 255
    assert 0.85 * milliamps < drawn <= milliamps


def test_the_strip_goes_dark_when_the_host_falls_silent_or_leaves(either):
    bench = Bench(either).connect()
    bench.show(RED)
    bench.run(10)
    bench.clock.sleep(2)
    assert bench.board.strip()
    bench.clock.sleep(1.1)
    assert bench.board.strip() == ()

    with pytest.raises(HardwareError, match="stopped answering"):
        bench.run(2)
    assert bench.connect().show(RED)
    bench.driver.close()
    assert bench.board.strip() == ()


@pytest.mark.parametrize("leds", [1, 7, 30, 144])
def test_the_mock_shows_just_what_the_firmware_does(firmware, leds):
    mock, real = (Bench(board, strip_leds=leds).connect() for board in (MockPico, firmware))
    rng = random.Random(leds)
    for count in [1, 2, 3, 5, 8, MAX_BANDS, 200]:
        bands = [tuple(rng.randbytes(3)) for _ in range(count)]
        assert mock.show(*bands) == real.show(*bands) != ()


def test_the_longest_line_gets_through(either):
    shown = Bench(either, strip_leds=MAX_BANDS).connect().show(*[WHITE] * MAX_BANDS)

    assert len(shown) == MAX_BANDS


def test_garbage_is_reported_and_what_it_destroys_is_counted():
    bench = Bench(MockPico)
    bench.faults.add("pico-garbage")
    samples = bench.connect().run(30)

    assert all(number.is_integer() for number in numbers(samples))
    assert 0 < missing(samples) == bench.lost < 30
    assert "Garbage" in bench.driver.note
    bench.faults.clear()
    bench.run(6)
    assert bench.driver.note is None


class Mute:
    """A port with a hung board behind it, or MicroPython's prompt, which only echoes."""

    def __init__(self, echoes):
        self.written, self._echoes = [], echoes

    def write(self, data):
        self.written.append(data)

    def read(self, size):
        return b"".join(self.written[-1:]) + b"SyntaxError: invalid syntax\r\n>>> " if self._echoes else b""


def connect(found, open_serial, **settings):
    clock = VirtualClock()
    driver = pico.Pico(rig_config(**settings), Ports(clock, None, None, lambda: found, open_serial))
    with pytest.raises(HardwareError) as caught:
        list(map(clock.sleep, driver.connect()))
    return str(caught.value)


ONE, TWO = PortInfo("/dev/ttyACM0", "aa11"), PortInfo("/dev/ttyACM1", "bb22")


@pytest.mark.parametrize("echoes", [False, True])
def test_a_pico_without_the_firmware_is_told_to_be_flashed(echoes):
    port = Mute(echoes)

    assert "mpremote cp" in connect([ONE], lambda _: port)
    assert len(port.written) < 16


def test_other_serial_devices_are_left_alone():
    printer = PortInfo("/dev/ttyACM0", "cc33", usb_id=(USB_ID[0], 0x000A))

    assert "No Pico is on USB" in connect([printer], pytest.fail)


def test_between_two_picos_the_serial_number_decides():
    assert 'pico.serial_number to "aa11" (/dev/ttyACM0) or "bb22"' in connect([ONE, TWO], pytest.fail)
    assert "No Pico has the serial number cc33" in connect([ONE], pytest.fail, serial_number="cc33")
    assert "on /dev/ttyACM1" in connect([ONE, TWO], lambda _: Mute(False), serial_number="BB22")


@pytest.mark.parametrize(
    ("code", "remedy"), [(errno.EACCES, "dialout"), (errno.EAGAIN, "mpremote"), (errno.EIO, "cable")]
)
def test_a_port_that_will_not_open_names_its_remedy(code, remedy):
    def refuse(device):
        raise OSError(code, "could not open port")

    assert remedy in connect([ONE], refuse)


def test_firmware_of_another_version_is_named(firmware, monkeypatch):
    monkeypatch.setattr(pico, "VERSION", VERSION + 1)

    with pytest.raises(HardwareError, match=f"protocol {VERSION}, and this program {VERSION + 1}.*mpremote"):
        Bench(firmware).connect()
