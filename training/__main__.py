"""Simulates the clips that are not cached yet, trains the network, and writes the detector's model."""

import argparse
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import torch

from towerkeeper.detect.neural_network import MODEL_FILE
from towerkeeper.errors import UserError
from training import corpus
from training.clips import Clip
from training.mixture import examples
from training.trainer import Model, train

UPDATES, SIZE, SEED = 54_000, 96, 0


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="make model", description=__doc__)
    parser.add_argument("recordings", nargs="*", type=Path, help="your own labelled ones: folders or zips")
    parser.add_argument("--out", type=Path, default=MODEL_FILE)
    parser.add_argument(
        "--cache", type=Path, default=Path(".cache/clips"), help="delete it to simulate again"
    )
    parser.add_argument("--share", type=float, default=1.0, help="of the simulated clips, for a quick trial")
    parser.add_argument("--updates", type=int, default=UPDATES)
    parser.add_argument("--size", type=int, default=SIZE, help="of the network's memory")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="that simulate")
    asked = parser.parse_args(arguments)
    try:
        clips = {"own": [clip for path in asked.recordings for clip in corpus.recorded(path)]}
    except UserError as error:
        sys.exit(str(error))
    asked.cache.mkdir(parents=True, exist_ok=True)
    asked.out.parent.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(asked.jobs) as pool:
        for name, scenes in {"table": corpus.table_scenes(), "rigid": corpus.rigid_scenes()}.items():
            chosen = scenes[: int(asked.share * len(scenes))]
            print(f"Simulating {len(chosen)} {name} clips, or reading them from {asked.cache}.", flush=True)
            files = pool.map(partial(corpus.cached, folder=asked.cache), chosen)
            clips[name] = [Clip.read(file) for file in files]
    print(f"Learning from {', '.join(f'{len(each)} {name}' for name, each in clips.items())} clips.")
    torch.set_num_threads(1)  # The network is too small to gain from more.
    torch.manual_seed(SEED)
    model = train(Model(asked.size), examples(clips, SEED), asked.updates, partial(print, flush=True))
    model.save(asked.out)
    print(f"Wrote {asked.out}. `make accuracy` measures it.")


if __name__ == "__main__":
    main()
