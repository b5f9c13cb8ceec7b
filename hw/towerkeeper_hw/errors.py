"""The errors that drivers raise."""


class HardwareError(Exception):
    """Something is missing or broken, and the owner can do something about it."""

    def __init__(self, detail: str, remedy: str) -> None:
        super().__init__(f"{detail} {remedy}")
        self.detail = detail
        self.remedy = remedy


class NeedsReset(HardwareError):
    """A chip answers, but does not measure."""


class LockedUp(NeedsReset):
    """A chip gives readings that are frozen or at full scale. Its wires are not to blame."""


class PinsBusy(HardwareError):
    """Another program, most likely the service, holds the pins."""
