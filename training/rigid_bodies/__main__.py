"""Writes labelled recordings: `python -m training.rigid_bodies OUT --world crowded --seeds 1 2 3`."""

from argparse import ArgumentParser
from itertools import product
from pathlib import Path

from training.rigid_bodies import GAMES, WORLDS, simulate

parser = ArgumentParser(prog="python -m training.rigid_bodies", description=__doc__)
parser.add_argument("out", type=Path)
parser.add_argument("--games", nargs="+", choices=GAMES, default=list(GAMES))
parser.add_argument("--world", choices=WORLDS, default="standard")
parser.add_argument("--seeds", nargs="+", type=int, default=[0])
args = parser.parse_args()

for seed, game in product(args.seeds, args.games):
    folder = args.out / f"{game}-{args.world}-{seed}"
    if recording := simulate(game, args.world, seed):
        recording.write(folder)
    else:
        print(f"{folder} was left out, because its labels disagree with the weight on the plate.")
