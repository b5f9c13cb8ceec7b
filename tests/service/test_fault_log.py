import logging

import pytest

from tests.hw.bench import HX711, NAU7802, Bench
from towerkeeper.service.fault_log import CHECK_EVERY_S, FaultLog


@pytest.fixture
def watch(caplog):
    """Gives a bench, and a way to run it that returns what was logged meanwhile."""
    caplog.set_level(logging.INFO)

    def begin(config=NAU7802, faults=()):
        bench = Bench(config, faults=faults)
        faults_log = FaultLog(bench.rig)

        def logged(seconds):
            caplog.clear()
            for _ in range(round(seconds / CHECK_EVERY_S)):
                faults_log.check()
                bench.run(CHECK_EVERY_S)
            return [(record.levelname, record.getMessage()) for record in caplog.records]

        return bench, logged

    return begin


@pytest.mark.parametrize("config", [NAU7802, HX711])
def test_a_healthy_rig_logs_nothing(watch, config):
    _, logged = watch(config)

    assert logged(10) == []


@pytest.mark.parametrize(
    ("fault", "part", "words"),
    [
        ("imu-missing", "IMU", "No MPU6050 at 0x68 on I2C bus 1. Check its four wires"),
        ("scale-overload", "scale", "Take weight off"),
        ("display-missing", "display", "display.fitted"),
    ],
)
def test_a_fault_is_told_once_with_its_remedy_and_so_is_its_end(watch, fault, part, words):
    bench, logged = watch()
    logged(3)

    bench.mock.inject(fault)
    ((level, message),) = logged(30)
    assert (level, message.startswith(f"{part}: "), words in message) == ("WARNING", True, True)

    bench.mock.repair()
    assert logged(10) == [("INFO", f"{part}: Working again.")]


@pytest.mark.parametrize(
    ("fault", "parts", "words", "within_s"),
    [
        ("imu-frozen", ["IMU"], "frozen", 2),
        ("imu-jammed", ["IMU"], "jammed", 2),
        ("i2c-hung", ["IMU", "display", "scale"], "bus is hung", 2),
        ("i2c-shorted", ["IMU", "display", "scale"], "SDA is held low", 2),
        ("scale-drifting", ["scale"], "g a second", 8),
    ],
)
def test_a_part_that_seems_to_answer_is_told_of_soon_and_once(watch, fault, parts, words, within_s):
    bench, logged = watch()
    logged(2)

    bench.mock.inject(fault)
    told = logged(within_s)
    assert sorted(message.partition(":")[0] for _, message in told) == parts
    assert all(level == "WARNING" and words in message for level, message in told)
    assert logged(10) == []

    bench.mock.repair()
    assert {level for level, _ in logged(12)} == {"INFO"}


@pytest.mark.parametrize(
    ("fault", "words"), [("imu-substitute", "substitute"), ("imu-offset", "offset"), ("scale-slow", "slow")]
)
def test_what_works_all_the_same_is_mentioned_once(watch, fault, words):
    _, logged = watch(faults=[fault])

    ((level, message),) = logged(30)
    assert (level, words in message) == ("INFO", True)
