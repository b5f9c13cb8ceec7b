"""Internal: steps that turn a logger's times into ones that rise. Each takes rows, and gives rows."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain, groupby, islice

from towerkeeper.recordings.columns import Unreadable

MAX_RATE_HZ = 2000
"""Twice what an MPU6050 can give."""
MAX_ROWS_BEHIND = 10
"""Real loggers misdate a row now and then. A time that stays behind is a restart, or two files joined."""

_DAY_S = 86_400
_IGNORE_TIMES = "To go by the rows' order alone, pass --rate with the samples a second."

Rows = Iterator[tuple[int, list[float]]]
"""Each row's line, and its values with the time first."""


def in_order(rows: Rows, skip: Callable[[int, str], None], stamped: bool) -> Rows:
    """A `stamped` time may come again, and may be a time of day that passes midnight."""
    last, behind = -math.inf, list[tuple[int, float]]()
    for line, row in rows:
        if stamped and row[0] < _DAY_S and last - row[0] > _DAY_S / 2:
            row[0] += _DAY_S * round((last - row[0]) / _DAY_S)
        if row[0] > last or (stamped and row[0] == last):
            last, behind = row[0], []
            yield line, row
            continue
        skip(line, "that is no later than the one before")
        behind.append((line, last - row[0]))
        if len(behind) > MAX_ROWS_BEHIND:
            line, by_s = behind[0]
            raise Unreadable(
                f"the time {f'goes back by {by_s:.6g} s' if by_s else 'stands still'}, for more rows than "
                f"the limit of {MAX_ROWS_BEHIND}. If the logger restarted, split the file. {_IGNORE_TIMES}",
                line,
            )


def spread(rows: Rows) -> Rows:
    """Rows that share a stamp were taken one after another since the stamp before. The first stays put."""
    batches = ((at, list(islice(same, MAX_RATE_HZ + 1))) for at, same in groupby(rows, lambda row: row[1][0]))
    first = list(islice(batches, 2))
    before, shift = 2 * first[0][0] - first[-1][0] if first else 0, None
    for at, batch in chain(first, batches):
        if len(batch) > (MAX_RATE_HZ if at > before else 1):
            raise Unreadable(f"the time stands still. {_IGNORE_TIMES}", batch[0][0])
        step, before = (at - before) / len(batch), at
        shift = step * (len(batch) - 1) if shift is None else shift
        for early, (line, row) in enumerate(batch, 1 - len(batch)):
            yield line, [at + shift + early * step, *row[1:]]


def within_rate(rows: Rows) -> Iterator[list[float]]:
    """The last step, which leaves the lines behind."""
    second = deque([-math.inf], maxlen=MAX_RATE_HZ)
    for line, row in rows:
        if row[0] - second[0] < 1 - 0.5 / MAX_RATE_HZ:
            advice = "Thin the file out, or pass --time-unit if the times were misread."
            raise Unreadable(f"more than {MAX_RATE_HZ} samples a second, the limit. {advice}", line)
        second.append(row[0])
        yield row
