"""Internal: moves a profile towards labelled examples. It is plain Python, and runs on the Pi."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from towerkeeper.detect.events import Tower
from towerkeeper.detect.evidence import Evidence, Example, Stage
from towerkeeper.detect.model import Table, Term, chance, shipped, weigh
from towerkeeper.detect.profile import Profile

DOUBT = 0.8
"""A rig's terms are expected to differ from the shipped ones by about this many log-odds each."""

WRONG_LABELS = 0.1
"""So many labels may be mistakes. One that flatly contradicts the evidence then counts for almost nothing."""

KEEP_EXAMPLES = 150
"""For each stage. Older ones make way, so that a profile follows a rig that has changed."""

HEARING = 0.2
"""But every label is first given this much trust, so that three which agree can overturn a sure call."""

PASSES = 15
"""The sums stop moving well before this."""

Point = tuple[str, int]
BASE: Point = ("", 0)


def refine(profile: Profile, tower: Tower, examples: Iterable[Example]) -> Profile:
    """The profile with these examples too. It takes a second or two on a Pi, so keep it off the core."""
    by_stage: defaultdict[Stage, list[Example]] = defaultdict(list)
    for example in (*profile.examples, *examples):
        by_stage[example.stage].append(example)
    kept = {stage: known[-KEEP_EXAMPLES:] for stage, known in by_stage.items()}
    return replace(
        profile,
        examples=tuple(example for known in kept.values() for example in known),
        tables={stage: _fit(shipped(tower.rocks)[stage], known) for stage, known in kept.items()},
    )


def examples_of(evidence: Iterable[Evidence], fell: bool) -> list[Example]:
    """Labels the evidence of one call. Of the many looks at a stage, the last stands for all."""
    last = {one.stage: one for one in evidence}
    return [
        Example(one.stage, {k: round(x, 3) for k, x in one.measures.items()}, fell) for one in last.values()
    ]


def _fit(table: Table, examples: Sequence[Example]) -> Table:
    """The likeliest shifts of the table's points. Each example pulls on its own, until all are in balance."""
    shifts: Counter[Point] = Counter()
    rows = [_points(table, example) for example in examples]
    priors = [weigh(Evidence(e.stage, 0, 0, e.measures), {e.stage: table}, {}).odds for e in examples]
    pulls = [0.0] * len(examples)
    for least_trust in [HEARING] * PASSES + [0.0] * PASSES:
        for index, (example, row) in enumerate(zip(examples, rows, strict=True)):
            odds = priors[index] + sum(shifts[point] * share for point, share in row.items())
            stiffness = 1 + DOUBT**2 * sum(share**2 for share in row.values()) / 4
            step = (_pull(odds, example.fell, least_trust) - pulls[index]) / stiffness
            pulls[index] += step
            shifts.update({point: DOUBT**2 * step * share for point, share in row.items()})
    return Table(round(shifts[BASE], 3), {name: _term(name, table, shifts, examples) for name in table.terms})


def _points(table: Table, example: Example) -> dict[Point, float]:
    measured = ((name, value) for name, value in example.measures.items() if name in table.terms)
    return {BASE: 1.0} | {
        (name, point): share
        for name, value in measured
        for point, share in table.terms[name].shares(value).items()
    }


def _pull(odds: float, fell: bool, least_trust: float) -> float:
    """How hard a label pulls on the log-odds, times the chance that the label is right."""
    side = 1 if fell else -1
    believed = chance(side * odds) * (1 - WRONG_LABELS)
    trust = believed / (believed + chance(-side * odds) * WRONG_LABELS)
    return side * max(trust, least_trust) * chance(-side * odds)


def _term(name: str, table: Table, shifts: Counter[Point], examples: Sequence[Example]) -> Term:
    term = table.terms[name]
    seen = [*term.seen, *(example.measures[name] for example in examples if name in example.measures)]
    return Term(
        term.at, tuple(round(shifts[name, at], 3) for at in range(len(term.at))), (min(seen), max(seen))
    )
