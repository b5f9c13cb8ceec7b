import pytest

from tests.firmware.board import FirmwarePico
from towerkeeper_hw.mock.pico import MockPico


@pytest.fixture
def firmware(program):
    """Makes boards that run the shipped firmware, as MockPico makes mock ones."""
    boards = []

    def make(config, clock, take_loads, faults):
        boards.append(FirmwarePico(program("micropython"), clock, take_loads, faults))
        return boards[-1]

    yield make
    for board in boards:
        board.close()


@pytest.fixture(params=["mock", "firmware"])
def either(request):
    return MockPico if request.param == "mock" else request.getfixturevalue("firmware")
