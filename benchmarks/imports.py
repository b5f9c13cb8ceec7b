"""What `towerkeeper run` spends on imports, beside what its libraries alone do."""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory

import towerkeeper
import towerkeeper_hw

MOST_TIMES = 1.3
GAMES = "import towerkeeper.games; towerkeeper.games.installed_games()"
RUN = f"import towerkeeper.cli; towerkeeper.cli.load('run'); {GAMES}"
BARE = f"import towerkeeper.cli.run; {GAMES}"
LIBRARIES = "import adafruit_mpu6050, aiohttp.web, gpiozero, msgspec, numpy, serial, smbus2, typer"


def cpu_s(code: str, cache: str, compiling: bool = False) -> float:
    """In a new interpreter, which keeps its bytecode in `cache`, and adds to that only when `compiling`."""
    timed = f"import time; began = time.process_time(); {code}; print(time.process_time() - began)"
    settings = {"PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": "" if compiling else "1"}
    return float(subprocess.check_output([sys.executable, "-c", timed], env=os.environ | settings))


def compare(label: str, code: str, cache: str, runs: int) -> float:
    # In turns, and the quickest of each, since whatever else the machine does only adds time.
    pairs = [(cpu_s(code, cache), cpu_s(LIBRARIES, cache)) for _ in range(runs)]
    run_s, alone_s = map(min, zip(*pairs, strict=True))
    print(
        f"{label}: {1000 * run_s:.0f} ms, its libraries {1000 * alone_s:.0f} ms: {run_s / alone_s:.2f} times"
    )
    return run_s / alone_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15)
    runs = parser.parse_args().runs
    with TemporaryDirectory() as cache:
        cpu_s(f"{RUN}; {LIBRARIES}", cache, compiling=True)
        times = compare(f"Compiled, as pip installs it (target {MOST_TIMES} times)", RUN, cache, runs)
        compare("By a bare import, which leaves the garbage collector running", BARE, cache, runs)
        for package in (towerkeeper, towerkeeper_hw):
            rmtree(Path(cache, *Path(package.__path__[0]).absolute().parts[1:]))
        compare("From a checkout that has no bytecode", RUN, cache, runs)
    sys.exit(times > MOST_TIMES)


if __name__ == "__main__":
    main()
