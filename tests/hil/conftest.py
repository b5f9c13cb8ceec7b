"""One suite for the mock and for real hardware. Only this file and `station.py` know which it is."""

from contextlib import closing

import pytest

from tests.hil.station import MockStation, RealStation
from towerkeeper.config import Config, load_config
from towerkeeper_hw.config import PicoSection, ScaleSection
from towerkeeper_hw.errors import HardwareError
from towerkeeper_hw.rig import Rig

MOCK_CONFIGS = {
    "nau7802": Config(),
    "pico": Config(scale=ScaleSection(chip="hx711"), pico=PicoSection(strip_leds=12)),
}


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(*parts): imu, scale, nau7802, pico, display, i2c or person")


def pytest_generate_tests(metafunc):
    if "rig_config" in metafunc.fixturenames:
        options = metafunc.config.option
        configs = {"real": load_config(options.rig_config)} if options.rig == "real" else MOCK_CONFIGS
        metafunc.parametrize("rig_config", configs.values(), ids=list(configs))


def pytest_collection_modifyitems(config, items):
    """Leaves out the tests of what the config does not claim. A part that it claims must be there."""
    person = config.option.guided or config.option.rig == "mock"
    left_out = [item for item in items if not _applies(item, person)]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


def _applies(item, person):
    if not (marker := item.get_closest_marker("needs")):
        return True
    rig = item.callspec.params["rig_config"]
    has = {
        "imu": rig.imu.fitted,
        "scale": rig.scale.fitted,
        "nau7802": rig.has_nau7802,
        "pico": rig.has_pico,
        "display": rig.display.fitted,
        "i2c": rig.needs_i2c,
        "person": person,
    }
    return all(has[part] for part in marker.args)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call):
    """Missing hardware is told in its own words, not by a traceback."""
    report = yield
    if call.excinfo and isinstance(call.excinfo.value, HardwareError):
        report.longrepr = str(call.excinfo.value)
    return report


@pytest.fixture
def station(rig_config, pytestconfig, capsys):
    kind = RealStation if pytestconfig.option.rig == "real" else MockStation
    return kind(rig_config, pytestconfig.option, capsys)


@pytest.fixture
def bus(station):
    """With no driver running, and the pins held so that the service cannot be."""
    with Rig(station.config, station.ports), closing(station.ports.open_bus()) as bus:
        yield bus


@pytest.fixture
def rig(station):
    """Polled by the test's own thread, so that a test can stall it."""
    with Rig(station.config, station.ports) as rig:
        rig.collect(3)
        yield rig
