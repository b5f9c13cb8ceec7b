"""Internal: token buckets, for whatever must not come too often."""

from collections.abc import Hashable
from dataclasses import dataclass


@dataclass
class Bucket:
    tokens: float
    at: float
    refused: int = 0
    """How often it has been found empty. Whoever reports that may clear it."""

    def take(self) -> bool:
        if self.tokens < 1:
            self.refused += 1
            return False
        self.tokens -= 1
        return True


class Buckets:
    """One for each key. Beyond `most` keys, the one that has been unused longest is forgotten."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._buckets: dict[Hashable, Bucket] = {}

    def of(self, key: Hashable, now: float, *, per_s: float, burst: float) -> Bucket:
        """The key's bucket, filled up to `now`. A new one is full."""
        bucket = self._buckets[key] = self._buckets.pop(key, Bucket(burst, now))
        bucket.tokens, bucket.at = min(burst, bucket.tokens + (now - bucket.at) * per_s), now
        if len(self._buckets) > self._most:
            del self._buckets[next(iter(self._buckets))]
        return bucket
