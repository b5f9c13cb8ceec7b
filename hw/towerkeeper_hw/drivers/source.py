"""The interface between the sampler and each driver."""

from collections.abc import Iterator
from typing import Protocol

from towerkeeper_hw.samples import Batch

Waits = Iterator[float]
"""Set-up that yields the seconds it would have slept, so that the sampler can serve the others meanwhile."""

NOTHING = Batch([])

UNHURRIED_S = 0.055
"""Four conversions of the scale. Samples cost far less handed on in such a batch than one by one."""


class Source(Protocol):
    """No method sleeps. After an OSError or a HardwareError the sampler closes it and connects again."""

    unhurried: bool = False
    """Samples may be kept back for up to `UNHURRIED_S`. Any thread may set it."""

    @property
    def due_at(self) -> float:
        """When it next wants to be read. It may be read sooner."""

    @property
    def note(self) -> str | None:
        """Anything unusual about a part that works."""
        return None

    def connect(self) -> Waits: ...

    def read(self) -> Batch:
        """Whatever is new, which may be nothing."""

    def close(self) -> None:
        """Never raises, and may be called when it is not connected."""
        return
