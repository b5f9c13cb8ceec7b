"""Checks that a signal is possible: times rise, counts are continuous, and a gyro agrees with gravity."""

from collections.abc import Callable, Iterator
from itertools import chain, groupby, islice
from operator import itemgetter

import numpy as np

from towerkeeper.recordings.columns import Rows, Unreadable
from towerkeeper_hw.samples import GRAVITY_G

MAX_RATE_HZ = 2000
"""Twice what an MPU6050 can give."""
MAX_ROWS_BEHIND = 10
"""Real loggers misdate a row now and then. A time that stays behind is a restart, or two files joined."""
IMU_ROWS_TO_JUDGE = 30_000
"""A wrong unit or range shows from the start."""

_DAY_S = 86_400
# A hand that tilts the IMU scatters its readings by up to 0.3 g. A buzzer scatters them by over 2 g, and
# their mean is then no longer gravity.
_VIBRATION_G = 0.5
_IGNORE_TIMES = "To go by the rows' order alone, pass --rate with the samples a second."


def in_order(blocks: Iterator[Rows], skip: Callable[[int, str], None], stamped: bool) -> Iterator[Rows]:
    """A `stamped` time may come again, and may be a time of day that passes midnight."""
    latest, behind = np.array([-np.inf]), list[tuple[int, float]]()
    for rows in blocks:
        if stamped and rows[:, 0].max() < _DAY_S:
            rows[:, 0] = np.unwrap(np.append(max(latest[-1], rows[0, 0]), rows[:, 0]), period=_DAY_S)[1:]
        latest = np.maximum.accumulate(np.append(latest[-1], rows[:, 0]))
        late = rows[:, 0] < latest[:-1] if stamped else rows[:, 0] <= latest[:-1]
        for row, due in zip(rows[late], latest[:-1][late], strict=True):
            skip(int(row[-1]), "that is no later than the one before")
            behind = [*(one for one in behind if one[1] == due), (int(row[-1]), due)]
            if len(behind) > MAX_ROWS_BEHIND:
                raise Unreadable(
                    f"the time {'goes back' if due > row[0] else 'stands still'}, for more rows than the "
                    f"limit of {MAX_ROWS_BEHIND}. If the logger restarted, split the file. {_IGNORE_TIMES}",
                    behind[0][0],
                )
        yield rows[~late]


def spread(blocks: Iterator[Rows]) -> Iterator[list[float]]:
    """Rows that share a stamp were taken one after another since the stamp before. The first stays put."""
    stamps = groupby((row for rows in blocks for row in rows.tolist()), itemgetter(0))
    batches = ((at, list(islice(same, MAX_RATE_HZ + 1))) for at, same in stamps)
    first = list(islice(batches, 2))
    before, shift = 2 * first[0][0] - first[-1][0] if first else 0, None
    for at, batch in chain(first, batches):
        if len(batch) > (MAX_RATE_HZ if at > before else 1):
            raise Unreadable(f"the time stands still. {_IGNORE_TIMES}", int(batch[0][-1]))
        step, before = (at - before) / len(batch), at
        shift = step * (len(batch) - 1) if shift is None else shift
        yield from ([at + shift + early * step, *row[1:]] for early, row in enumerate(batch, 1 - len(batch)))


def within_rate(blocks: Iterator[Rows]) -> Iterator[Rows]:
    times = np.full(MAX_RATE_HZ, -np.inf)
    for rows in blocks:
        times = np.append(times[-MAX_RATE_HZ:], rows[:, 0])
        for row in rows[rows[:, 0] - times[:-MAX_RATE_HZ] < 1 - 0.5 / MAX_RATE_HZ]:
            advice = "Thin the file out, or pass --time-unit if the times were misread."
            raise Unreadable(f"more than {MAX_RATE_HZ} samples a second, the limit. {advice}", int(row[-1]))
        yield rows


def unwrapped(blocks: Iterator[Rows], warn: Callable[[str], None]) -> Iterator[Rows]:
    """Counts wrap around if one step crosses nearly the whole of a word that has held every reading."""
    seen, last, bits = np.empty(0), np.empty(0), 0
    for rows in blocks:
        counts = np.append(seen, rows[:, 1])
        seen = np.array([counts.min(), counts.max(), counts[-1]])
        word, step = int(np.ptp(counts)).bit_length(), np.abs(np.diff(counts[2:])).max(initial=0)
        if not bits and word in (16, 24, 32) and step > 2**word * 7 / 8 and abs(seen).max() < 2**word:
            warn(f"the counts wrap around at {(bits := word)} bits, so they were unwrapped.")
        if bits:
            rows[:, 1] = np.unwrap(np.append(last, rows[:, 1]), period=2**bits)[len(last) :]
        last = rows[-1:, 1]
        yield rows


def imu_problem(rows: Rows) -> str | None:
    """Gravity must read 1 g, and in the two seconds after a rest, turn as far as the gyro says."""
    spin = np.radians(rows[:, 4:7] - np.median(rows[:, 4:7], axis=0))
    angles = np.cumsum(spin * np.diff(rows[:, :1], axis=0, prepend=rows[:1, :1]), axis=0)
    quarters = np.split(np.hstack([rows[:, 1:4], angles]), np.flatnonzero(np.diff(rows[:, 0] // 0.25)) + 1)
    up, angles = np.hsplit(np.array([quarter.mean(axis=0) for quarter in quarters]), 2)
    if not GRAVITY_G[0] < (pull := np.median(np.linalg.norm(up, axis=1))) < GRAVITY_G[1]:
        return f"gravity reads {pull:.2g} g, so the tilt is wrong. Check the accelerometer's range and unit."
    now = np.arange(len(up))
    rest = np.maximum.accumulate(now * (np.linalg.norm(up - np.roll(up, 1, axis=0), axis=1) < 0.005))
    lean, turn = np.cross(up, up[rest]), angles - angles[rest]
    scatter_g = np.linalg.norm([quarter[:, :3].std(axis=0) for quarter in quarters], axis=1)
    unshaken = (abs(np.linalg.norm(up, axis=1) - 1) < 0.1) & (scatter_g < _VIBRATION_G)
    judged = (np.linalg.norm(lean, axis=1) > np.radians(5)) & (now - rest <= 8) & unshaken & unshaken[rest]
    gains = np.vecdot(turn[judged], lean[judged]) / np.vecdot(lean[judged], lean[judged])
    if len(gains) and not 0.6 < (gain := np.median(gains)) < 1.6:
        return f"the gyro disagrees with the accelerometer: it turns {gain:.2g} times as far. Check its unit."
    return None
