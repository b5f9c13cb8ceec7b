"""What the whole service costs at rest, and while a game waits for its next move, on canned bytes."""

import asyncio
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.canned import COUNTS_PER_GRAM, canned_ports
from towerkeeper.cli._network import network
from towerkeeper.config import Config
from towerkeeper.referee.commands import Play
from towerkeeper.rules import Start
from towerkeeper.service.app import Service
from towerkeeper.service.fault_log import FaultLog
from towerkeeper.service.runner import run_service
from towerkeeper.store.calibration import Calibration, save_calibration

SECONDS, SETTLE_S = 30, 8
MOST_AT_REST_PERCENT, MOST_IN_A_GAME_PERCENT, MOST_MEGABYTES = 1.0, 3.0, 80.0

# No Python program can follow a scale that has no FIFO for less than waking once for each reading.
BASELINE = """
import time
began = time.process_time()
for _ in range(800):
    time.sleep(1 / 80)
print(10 * (time.process_time() - began))
"""


async def percent_of_a_core() -> float:
    await asyncio.sleep(SETTLE_S)
    began = time.process_time()
    await asyncio.sleep(SECONDS)
    return 100 * (time.process_time() - began) / SECONDS


def main() -> None:
    floor = float(subprocess.run([sys.executable, "-c", BASELINE], capture_output=True, check=True).stdout)
    figures = {}

    async def idle(_: str) -> None:
        fault_log = asyncio.create_task(FaultLog(service.rig).run())
        figures["at rest"] = await percent_of_a_core()
        figures["status at rest"] = service.core.health()["status"]
        await asyncio.wrap_future(service.core.submit(Play(Start("tipsy-tower", ("Red", "Blue")))))
        figures["in a game"] = await percent_of_a_core()
        figures.update(service.core.health())
        fault_log.cancel()

    with TemporaryDirectory() as folder:
        save_calibration(Path(folder), Calibration(counts_per_gram=COUNTS_PER_GRAM))
        service = Service(Config(), Path(folder), canned_ports(Config()))
        run_service(service, network(service, "127.0.0.1", 0), idle)
    peak = next(line for line in Path("/proc/self/status").read_text().splitlines() if "VmHWM" in line)
    megabytes, imu, scale = int(peak.split()[1]) * 1024 / 1e6, figures["imu"], figures["scale"]
    targets = {"at rest": MOST_AT_REST_PERCENT, "in a game": MOST_IN_A_GAME_PERCENT}
    print(f"baseline, an empty loop at 80 Hz: {floor:.2f}% of a core")
    for state, target in targets.items():
        print(f"{state}: {figures[state]:.2f}% of a core (target {target:g}%)")
    print(f"peak memory: {megabytes:.0f} MB (target {MOST_MEGABYTES:g} MB)")
    for name, sensor in (("IMU", imu), ("scale", scale)):
        print(f"{name}: {sensor['rate']:.0f} samples a second, {sensor['lost']} lost")
    sys.exit(
        any(figures[state] > target for state, target in targets.items())
        or megabytes > MOST_MEGABYTES
        or not figures["status at rest"] == figures["status"] == "ready"
    )


if __name__ == "__main__":
    main()
