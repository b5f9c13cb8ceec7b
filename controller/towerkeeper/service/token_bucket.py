"""Internal: a token bucket, for whatever must not come too often."""

from math import inf


class Bucket:
    """It begins full."""

    def __init__(self) -> None:
        self._tokens, self._filled_at = 0.0, -inf
        self.refused = 0
        """How often it has been found empty. Whoever reports that may clear it."""

    def take(self, now: float, *, per_s: float, burst: float) -> bool:
        self._tokens, self._filled_at = min(burst, self._tokens + (now - self._filled_at) * per_s), now
        if self._tokens < 1:
            self.refused += 1
            return False
        self._tokens -= 1
        return True
