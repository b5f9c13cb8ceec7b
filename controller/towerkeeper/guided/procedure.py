"""What the runner needs of a list of steps."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from towerkeeper_hw.config import ImuPlace
from towerkeeper_hw.samples import Sample

Kind = Literal["calibration", "drill", "self-test"]
CalibrationAction = Literal["zero", "mass", "handful", "upright", "tip"]
DrillAction = Literal["still", "place", "lift", "knock", "clear"]


class Step(Struct, frozen=True, kw_only=True):
    kind: CalibrationAction | DrillAction | Literal["look", "press"]
    title: str
    instruction: str
    game: str | None = None
    piece: str | None = None
    suggested: int | None = None
    """How many pieces a calibration asks for. Any other number will do, if it is given."""

    @property
    def is_reference(self) -> bool:
        """The steps after it are measured against it, so they are skipped with it."""
        return self.kind in ("zero", "upright")

    @property
    def tilts(self) -> bool:
        return self.kind in ("upright", "tip")


class Procedure(ABC):
    """A state machine that is fed samples and told the time."""

    kind: Kind
    steps: list[Step]
    number = 0
    """Identifies the step that is due. A command names it, so that a double tap counts once."""
    imu_place: ImuPlace | None = None
    """Which of two IMUs it needs now."""
    remark = ""
    """What was wrong with the last step."""

    @property
    def step(self) -> Step | None:
        """None once all are done."""
        return self.steps[self.number] if self.number < len(self.steps) else None

    def feed(self, samples: Sequence[Sample]) -> None:  # noqa: B027  Not every procedure needs them.
        """Takes both sensors' samples in time order."""

    @abstractmethod
    def advance(self, now: float, fault: str) -> None:
        """Is called often, with samples or without. `fault` says which sensors have failed, and why."""

    @abstractmethod
    def skip(self) -> None: ...

    def as_json(self) -> dict[str, Any]:
        return {"done": self.number, "left": len(self.steps) - self.number}
