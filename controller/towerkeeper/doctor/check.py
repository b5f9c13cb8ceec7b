"""The result of one check."""

from typing import Self

from msgspec import Struct

from towerkeeper_hw.errors import HardwareError


class Check(Struct, frozen=True):
    check: str
    ok: bool
    detail: str
    remedy: str = ""
    """Every failure has one. So has a part that works, but could work better."""

    @classmethod
    def failed(cls, name: str, error: HardwareError) -> Self:
        return cls(name, False, error.detail, error.remedy)

    @classmethod
    def judged(cls, name: str, ok: bool, detail: str, remedy: str) -> Self:
        return cls(name, ok, detail, "" if ok else remedy)
