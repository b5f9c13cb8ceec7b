"""What the whole service costs while a game waits for its next move, on a bus of canned bytes."""

import asyncio
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.canned import COUNTS_PER_GRAM, canned_ports
from towerkeeper.config import Config
from towerkeeper.referee.orders import Play
from towerkeeper.rules import Start
from towerkeeper.service.host import host
from towerkeeper.service.wiring import Service
from towerkeeper.store.calibration import Calibration, save_calibration

SECONDS = 30
MOST_PERCENT, MOST_MEGABYTES = 3.0, 80.0

# No Python program can follow a scale that has no FIFO for less than waking once for each reading.
BASELINE = """
import time
began = time.process_time()
for _ in range(800):
    time.sleep(1 / 80)
print(10 * (time.process_time() - began))
"""


def main() -> None:
    floor = float(subprocess.run([sys.executable, "-c", BASELINE], capture_output=True, check=True).stdout)
    figures = {}

    async def idle(_: str) -> None:
        await asyncio.wrap_future(service.core.submit(Play(Start("tipsy-tower", ("Red", "Blue")))))
        await asyncio.sleep(5)
        began = time.process_time()
        await asyncio.sleep(SECONDS)
        figures.update(percent=100 * (time.process_time() - began) / SECONDS, **service.core.health())

    with TemporaryDirectory() as folder:
        save_calibration(Path(folder), Calibration(counts_per_gram=COUNTS_PER_GRAM))
        service = Service(Config(), Path(folder), canned_ports(Config()))
        host(service, "127.0.0.1", 0, idle)
    peak = next(line for line in Path("/proc/self/status").read_text().splitlines() if "VmHWM" in line)
    megabytes, imu, scale = int(peak.split()[1]) * 1024 / 1e6, figures["imu"], figures["scale"]
    print(f"baseline, an empty loop at 80 Hz: {floor:.2f}% of a core")
    print(f"idle service: {figures['percent']:.2f}% of a core (target {MOST_PERCENT:g}%)")
    print(f"peak memory: {megabytes:.0f} MB (target {MOST_MEGABYTES:g} MB)")
    for name, sensor in (("IMU", imu), ("scale", scale)):
        print(f"{name}: {sensor['rate']:.0f} samples a second, {sensor['lost']} lost")
    sys.exit(
        figures["percent"] > MOST_PERCENT or megabytes > MOST_MEGABYTES or not (imu["ok"] and scale["ok"])
    )


if __name__ == "__main__":
    main()
