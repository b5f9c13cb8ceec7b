"""Whatever happens on the line, only what the Pico said becomes a sample, and only once."""

import random
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.firmware.bench import rig_config
from towerkeeper_hw.clock import VirtualClock
from towerkeeper_hw.drivers.pico import Pico
from towerkeeper_hw.drivers.pico_protocol import MAX_LINE_BYTES, VERSION, WRAP, Decoder, TickClock, encode
from towerkeeper_hw.mock.pico import BOOT_TEXT, PortInfo
from towerkeeper_hw.ports import Ports

PERIOD_US = 12_500
HARMS = ["none", "garbage", "repeat", "old", "stranger", "cut", "headless", "flip", "insert", "drop"]


class ScriptedPort:
    def __init__(self):
        self.waiting = b""

    def write(self, data):
        [(word, numbers)] = Decoder().feed(data)
        if word == "HELLO":
            self.session = numbers[1]
            self.waiting += encode("READY", VERSION, self.session, WRAP - 5 * PERIOD_US)

    def read(self, size):
        data, self.waiting = self.waiting, b""
        return data


def load(session, sequence, counts):
    return encode("LOAD", session, sequence, (sequence - 5) * PERIOD_US % WRAP, counts)


def harmed(line, harm, place, noise, earlier, stranger):
    """What reaches the host in place of a line, and whether the line is still in it."""
    at = 1 + place % (len(line) - 2)
    return {
        "none": (line, True),
        "garbage": (noise + line, True),
        "repeat": (line + line, True),
        "old": (line + earlier, True),
        "stranger": (stranger + line, True),
        "cut": (line[:at] + b"\n" * (place % 2), False),
        "headless": (b"\n" + line[at:], False),
        "flip": (line[:at] + bytes([line[at] ^ 1 << place % 8]) + line[at + 1 :], False),
        "insert": (line[:at] + b"7" + line[at:], False),
        "drop": (b"", False),
    }[harm]


noises = st.binary(max_size=40) | st.sampled_from([BOOT_TEXT, b"$", b"$LOAD 1 2 3 4*", b"5" * 1000])
fates = st.tuples(st.integers(-0x800000, 0x7FFFFF), st.sampled_from(HARMS), st.integers(0, 999), noises)


@settings(max_examples=300)
@given(st.lists(fates, min_size=1, max_size=30))
def test_garbage_cut_lines_and_repeats_never_become_a_sample(story):
    clock, port = VirtualClock(), ScriptedPort()
    driver = Pico(rig_config(), Ports(clock, None, None, lambda: [PortInfo("tty", None)], lambda _: port))
    list(map(clock.sleep, driver.connect()))
    whole, batches = {}, []

    for sequence, (counts, harm, place, noise) in enumerate(story, start=1):
        clock.sleep(PERIOD_US * 1e-6)
        line = load(port.session, sequence, counts)
        earlier = load(port.session, 1 + place % sequence, 12345)
        stranger = load(port.session + 1, sequence, 54321)
        data, survives = harmed(line, harm, place, noise, earlier, stranger)
        if survives:
            whole[sequence] = counts
        split = place % (len(data) + 1)
        for port.waiting in (data[:split], data[split:]):
            batches.append(driver.read())

    samples = [sample for batch in batches for sample in batch.samples]
    assert [sample.counts for sample in samples] == list(whole.values())
    assert sum(batch.lost for batch in batches) == max(whole, default=0) - len(whole)
    assert all(a.time_s < b.time_s for a, b in pairwise(samples))


def test_endless_garbage_is_counted_and_not_hoarded():
    decoder = Decoder()
    for _ in range(100):
        decoder.feed(b"x" * 1000)

    assert decoder.garbage_bytes == 100_000 - MAX_LINE_BYTES


@pytest.mark.parametrize("drift", [-550e-6, 0, 550e-6])
def test_the_clocks_stay_fitted_for_an_hour_of_drift_wraps_and_late_messages(drift):
    rng = random.Random(0)
    clock = TickClock(0, arrived_at=0.0)
    worst_s = 0.0
    for step in range(1, 36_000):
        true_s = step / 10
        ticks_us = round(true_s * (1 + drift) * 1e6) % WRAP
        clock.learn(ticks_us, true_s + rng.uniform(0, 0.009) + 0.5 * (rng.random() < 0.02))
        worst_s = max(worst_s, abs(clock.host_time(ticks_us) - true_s))

    assert worst_s < 0.005
