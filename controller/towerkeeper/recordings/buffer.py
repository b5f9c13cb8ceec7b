"""Internal: the one place where the service keeps samples. It holds them as a recording's gzipped rows."""

import gzip
import heapq
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from towerkeeper_hw.samples import ImuSample, LoadSample, Sample

MAX_BYTES = 9 << 20
"""About 45 minutes of both sensors, and what the service can spare within its 80 MB."""

CHUNK_S = 2.0
"""Long enough to compress well, and short enough that compressing it delays no alert."""

LEAD_IN_S = 20.0
"""A replay needs a still table to find its zero. An excerpt looks this far back for one."""

_NAMES: dict[type[Sample], str] = {ImuSample: "imu.csv.gz", LoadSample: "load.csv.gz"}
# The digits that are left out lie far below the sensors' noise.
_ROWS = {ImuSample: "%.5f" + ",%.3f" * 3 + ",%.2f" * 3 + "\n", LoadSample: "%.5f,%.10g\n"}

Files = dict[str, list[bytes]]
"""Each file's content in pieces, which are shared with the buffer so that a download copies nothing."""


class _Chunk(NamedTuple):
    start: float
    end: float
    still_s: float
    """For how long the table had been still at its end."""
    rows: dict[type[Sample], bytes]
    """Each is a whole gzip member. Members that follow one another make a valid file."""

    @classmethod
    def of(cls, samples: Sequence[Sample], still_s: float) -> "_Chunk":
        texts = {kind: "".join([row % s for s in samples if type(s) is kind]) for kind, row in _ROWS.items()}
        rows = {kind: _gzip(text) for kind, text in texts.items() if text}
        return cls(samples[0].time_s, samples[-1].time_s, min(still_s, CHUNK_S), rows)

    @property
    def size(self) -> int:
        return sum(map(len, self.rows.values()))

    def samples(self, kind: type[Sample]) -> Iterator[Sample]:
        lines = gzip.decompress(self.rows.get(kind, b"")).splitlines()
        return (kind._make(map(float, line.split(b","))) for line in lines)


class SampleBuffer:
    """Drops its oldest samples beyond `max_bytes`. One thread adds to it, and any may read it."""

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self._free_bytes = max_bytes
        self._chunks: deque[_Chunk] = deque()
        self._newest: list[Sample] = []
        self._lock = threading.Lock()

    def add(self, samples: Sequence[Sample], still_s: float = 0.0) -> None:
        """Takes both sensors' samples in time order."""
        with self._lock:
            self._newest += samples
            if samples and samples[-1].time_s - self._newest[0].time_s >= CHUNK_S:
                self._chunks.append(chunk := _Chunk.of(self._newest, still_s))
                self._newest = []
                self._free_bytes -= chunk.size
                while self._free_bytes < 0:
                    self._free_bytes += self._chunks.popleft().size

    def samples(self, after: float = -inf) -> Iterator[Sample]:
        for chunk in self._snapshot():
            if chunk.end > after:
                merged = heapq.merge(*map(chunk.samples, _ROWS))
                yield from (sample for sample in merged if sample.time_s > after)

    def excerpt(self, start: float = -inf, end: float = inf) -> tuple[Files, float, float]:
        """The CSV files of that time, from the stillest moment shortly before it, and the span they cover."""
        chunks = [chunk for chunk in self._snapshot() if chunk.end > start - LEAD_IN_S and chunk.start < end]
        lead_in = [chunk.still_s for chunk in chunks if chunk.start <= start] or [0.0]
        chunks = chunks[lead_in.index(max(lead_in)) :]
        files = {
            name: [_gzip(",".join(kind._fields) + "\n"), *pieces]
            for kind, name in _NAMES.items()
            if (pieces := [chunk.rows[kind] for chunk in chunks if kind in chunk.rows])
        }
        return (files, chunks[0].start, chunks[-1].end) if chunks else ({}, inf, -inf)

    def _snapshot(self) -> list[_Chunk]:
        with self._lock:
            chunks, newest = list(self._chunks), list(self._newest)
        return [*chunks, _Chunk.of(newest, 0.0)] if newest else chunks


def _gzip(text: str) -> bytes:
    return gzip.compress(text.encode(), compresslevel=4, mtime=0)
