"""How long the rig speaks in a game: `python -m benchmarks.speech [--level LEVEL] [--read]`.

Four bots play a first game of each kind and then three more. Each line counts in full, at the length that
espeak-ng gives it with the default voice and pace, although in play the next line may cut it off.
"""

import argparse
import subprocess
import sys
from functools import cache
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from towerkeeper.config import Config, Speech
from towerkeeper.service.messages import Say
from towerkeeper.sim.mock.autoplay import autoplay, opening
from towerkeeper.sim.mock.harness import Harness

TARGETS_S = {"tipsy-tower": 184 / 3, "teeter-tower": 227 / 3, "tower-of-power": 514 / 3}
GAMES = 4
WAV_HEADER_BYTES, BYTES_PER_S = 44, 2 * 22050


@cache
def seconds(line: str) -> float:
    speech = Speech()
    command = ["espeak-ng", "--stdin", "--stdout", "-v", speech.voice, "-s", str(speech.words_per_minute)]
    sound = subprocess.run(command, input=line.encode(), capture_output=True, check=True).stdout
    return (len(sound) - WAV_HEADER_BYTES) / BYTES_PER_S


def transcripts(game: str, config: Config) -> list[list[str]]:
    """The lines of each game, in one evening."""
    games: list[list[str]] = []
    with TemporaryDirectory() as folder, Harness(Path(folder), config) as harness:
        harness.core.subscribe(lambda said: games[-1].append(said.text), Say)
        for seed in range(GAMES):
            games.append([])
            autoplay(harness, opening(game, 4, seed, {}))
    return games


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--level", choices=("calls", "normal", "teaching"), default="normal")
    parser.add_argument("--read", action="store_true", help="Print the transcripts too.")
    arguments = parser.parse_args()
    missed = False
    for game, target_s in TARGETS_S.items():
        games = transcripts(game, Config(speech=Speech(level=arguments.level)))
        for lines in games if arguments.read else ():
            print(*lines, sep=" | ", end="\n\n")
        first, *later = (sum(map(seconds, lines)) for lines in games)
        each = ", ".join(f"{total:.0f}" for total in later)
        print(f"{game}: first {first:.0f} s, later {fmean(later):.0f} s ({each}), target {target_s:.0f} s")
        missed |= arguments.level == "normal" and fmean(later) > target_s
    print("These games are simulated.")
    return missed


if __name__ == "__main__":
    sys.exit(main())
