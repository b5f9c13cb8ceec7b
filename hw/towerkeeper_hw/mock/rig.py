"""A whole emulated rig, whose chips sense the `World` that it is given."""

import threading
from collections.abc import Callable, Container
from random import Random

from towerkeeper_hw.clock import Clock
from towerkeeper_hw.config import NAU7802_ADDRESS, RigConfig
from towerkeeper_hw.errors import HardwareError
from towerkeeper_hw.mock.bus import Chip, MockBus
from towerkeeper_hw.mock.cell import MockCell
from towerkeeper_hw.mock.faults import FAULTS
from towerkeeper_hw.mock.ht16k33 import MockHt16k33
from towerkeeper_hw.mock.mpu6050 import MockMpu6050
from towerkeeper_hw.mock.nau7802 import MockNau7802
from towerkeeper_hw.mock.pico import MockPico
from towerkeeper_hw.mock.pins import MockHeader
from towerkeeper_hw.outputs import Outputs
from towerkeeper_hw.ports import Ports
from towerkeeper_hw.world import World

# Longer than the sampler ever sleeps, so the reader of the pins moves the table only if no sensor does.
_STALE_S = 0.05


class MockRig:
    """Any thread may press, inject, repair and look, even while it holds a lock that `world.sense` takes."""

    def __init__(
        self,
        config: RigConfig,
        world: World,
        clock: Clock,
        seed: int = 0,
        *,
        make_imu: Callable[[Clock, Random, set[str]], MockMpu6050] = MockMpu6050,
        make_cell: Callable[[float, Random, Container[str], float], MockCell] = MockCell,
    ) -> None:
        def rng(part: str) -> Random:
            return Random(f"{seed} {part}")

        self._world, self._clock = world, clock
        self._faults: set[str] = set()
        self._world_lock = threading.Lock()
        self.imu = make_imu(clock, rng("imu"), self._faults)
        self._tower_imu = None
        self._streams_loads = config.has_hx711
        self._cell = make_cell(config.scale.rate_hz, rng("cell"), self._faults, clock.now())
        self._display = MockHt16k33()
        self._pico = pico = MockPico(config, clock, self._take_loads, self._faults)
        self.header = MockHeader(config.pins, clock, rng("pins"), self._faults, self._keep_up)
        chips: dict[int, Chip] = {}
        if config.imu.fitted:
            chips[config.imu.address] = self.imu
        if config.imu.fitted and config.imu.tower_address:
            self._tower_imu = make_imu(clock, rng("tower's imu"), self._faults)
            chips[config.imu.tower_address] = self._tower_imu
            self._tower_imu.missing_with += ("imu-misplaced",)
        if config.has_nau7802:
            chips[NAU7802_ADDRESS] = MockNau7802(self._cell, clock, rng("adc"), self._faults)
        if config.display.fitted:
            chips[config.display.address] = self._display
        self.bus = bus = MockBus(chips, clock, rng("bus"), self._faults, self._catch_up)
        list_serial = pico.list_serial if config.has_pico else list
        self.ports = Ports(clock, lambda: bus, self.header.open, list_serial, pico.open_serial)

    @property
    def counts_per_gram(self) -> float:
        return self._cell.counts_per_gram

    @property
    def faults(self) -> list[str]:
        """Those in force. One that happens once leaves when it has."""
        return sorted(self._faults.copy())

    def press(self, button: str, seconds: float = 0.12) -> None:
        self.header.press(button, seconds)

    def inject(self, fault: str) -> None:
        if fault not in FAULTS:
            raise HardwareError(f"There is no fault {fault!r}.", f"The faults are {', '.join(FAULTS)}.")
        self._faults.add(fault)

    def repair(self) -> None:
        self._faults.clear()

    def outputs(self) -> Outputs:
        """Read back from the pins, the display's RAM and the strip."""
        display = "" if "display-missing" in self._faults else self._display.text()
        return self.header.outputs()._replace(display=display, strip=self._pico.strip())

    def _catch_up(self) -> None:
        """Runs both converters up to the present, in time order."""
        imu, tower_imu, cell, now = self.imu, self._tower_imu, self._cell, self._clock.now()
        if imu.next_at > now < cell.next_at:
            return
        with self._world_lock:
            if now - imu.next_at > _STALE_S:  # The rig is at rest, and the mock should cost as little.
                self._skip_to(now)
            sense = self._world.sense
            while imu.next_at <= now or cell.next_at <= now:
                if imu.next_at < cell.next_at:
                    sensed = sense(imu.next_at)
                    imu.convert(sensed)
                    cell.feel(sensed.grams)
                    while tower_imu and tower_imu.next_at < imu.next_at:  # Both sense the same motion.
                        tower_imu.convert(sensed)
                else:
                    cell.convert(sense(cell.next_at).grams)

    def _skip_to(self, now: float) -> None:
        imus = [imu for imu in (self.imu, self._tower_imu) if imu]
        if any(imu.streams for imu in imus):
            return
        for imu in imus:
            imu.skip_to(now)
        if not self._streams_loads:
            self._cell.skip_to(now)

    def _keep_up(self) -> None:
        if self._clock.now() - self.imu.next_at > _STALE_S and not self._world_lock.locked():
            self._catch_up()

    def _take_loads(self) -> list[tuple[float, int]]:
        self._catch_up()
        return self._cell.take() if self._streams_loads else []
