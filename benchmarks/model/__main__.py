"""Fits the detector's model to the evidence in this folder, and says how it does on unseen worlds."""

import argparse
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.model import gather
from benchmarks.model.fit import as_toml, fit
from towerkeeper import detect
from towerkeeper.detect import Tower
from towerkeeper.detect.calls import Caller, Finding
from towerkeeper.detect.evidence import Evidence
from towerkeeper.detect.model import weigh

HERE = Path(__file__).parent
VIRTUAL, RECORDED = HERE / "virtual-table.csv.gz", HERE / "rigid-bodies.csv.gz"
MODEL = Path(detect.__file__).with_name("model.toml")


def all_rows() -> list[gather.Row]:
    return [*gather.read(RECORDED), *gather.read(VIRTUAL)]


def fitted(rows: Sequence[gather.Row]) -> str:
    return as_toml({rocks: fit(rows, rocks) for rocks in (False, True)})


def left_out(world: str) -> Counter[str]:
    """How a model that never met this world calls its losses of weight, with both sensors and without."""
    rows, tally = all_rows(), Counter[str]()
    others = [row for row in rows if row.world != world]
    models = {rocks: fit(others, rocks, ["gone"]) for rocks in (False, True)}
    for row in rows:
        if row.world == world and row.stage == "gone":
            evidence, caller = Evidence("gone", 0, 0, row.measures), Caller(Tower(rocks=row.rocks))
            found = Finding(evidence, weigh(evidence, models[row.rocks]))
            told = "fall" if caller.is_fall(found) else "lift" if caller.is_lift(found) else "asked"
            rig = "whole" if {"jolt", "ragged"} <= row.measures.keys() else "poorer"
            tally.update([f"{rig} {'fall' if row.fell else 'lift'} as {told}", rig])
    return tally


def report(worlds: Iterable[str], tallies: Iterable[Counter[str]]) -> None:
    print("Each world left out of the fit. Both sensors and a fast scale | one sensor or a slow scale:")
    print(f"{'':10}", *["  losses   asked   false falls   falls as lifts"] * 2, sep=" |")
    for world, tally in zip(worlds, tallies, strict=True):
        cells = (
            f"{tally[rig]:8}{tally[f'{rig} fall as asked'] + tally[f'{rig} lift as asked']:8}"
            f"{tally[f'{rig} lift as fall']:14}{tally[f'{rig} fall as lift']:17}"
            for rig in ("whole", "poorer")
        )
        print(f"{world:10}", *cells, sep=" |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--play", action="store_true", help="first measure the virtual table again")
    parser.add_argument(
        "--recordings",
        nargs="+",
        type=Path,
        metavar="FOLDER",
        help=f"first measure these into {RECORDED.name}",
    )
    asked = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        for file, measure, sources in (
            (VIRTUAL, gather.of_take, list(gather.takes()) if asked.play else []),
            (RECORDED, gather.of_recording, sorted(asked.recordings or [])),
        ):
            if sources:
                gather.write(file, (row for rows in pool.map(measure, sources) for row in rows))
        rows = all_rows()
        MODEL.write_text(fitted(rows), encoding="utf-8")
        print(f"Fitted {MODEL.name} on {len(rows):,} rows.")
        worlds = list(dict.fromkeys(row.world for row in rows))
        report(worlds, pool.map(left_out, worlds))


if __name__ == "__main__":
    main()
