import argparse
import logging
import sys
import time
from collections import Counter

import benchmarks.stories
from benchmarks.stories import tell
from benchmarks.stories.story import Broken
from benchmarks.stories.tables import TABLES

SHOWN = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=benchmarks.stories.__doc__)
    parser.add_argument("--sketched", type=int, default=10_000, help="stories on made-up events")
    parser.add_argument("--whole", type=int, default=120, help="stories through chips, drivers and detector")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--game", action="append", choices=list(TABLES))
    asked = parser.parse_args()
    logging.disable(logging.WARNING)
    games, failed = asked.game or list(TABLES), False
    for kind, stories in (("sketched", asked.sketched), ("whole", asked.whole)):
        for index, game in enumerate(games * bool(stories)):
            total, broken, began = Counter(), [], time.process_time()
            seeds = range(asked.first_seed + index, asked.first_seed + stories, len(games))
            for seed in seeds:
                try:
                    total += tell(kind, game, seed)
                except Broken as story:
                    broken.append(str(story))
            for story in sorted(broken, key=len)[:SHOWN]:
                print(story)
            figures = ", ".join(f"{count} {name}" for name, count in total.items())
            seconds = time.process_time() - began
            print(
                f"{game:15} {len(seeds)} {kind}: {len(broken)} broken; {figures}; {seconds:.0f} CPU-s",
                flush=True,
            )
            failed |= bool(broken)
    sys.exit(failed)


main()
