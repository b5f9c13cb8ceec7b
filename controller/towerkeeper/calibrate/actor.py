"""Whoever does the steps of a calibration at a virtual table."""

from typing import Protocol

from towerkeeper.calibrate.steps import Step


class Actor(Protocol):
    def act(self, step: Step) -> str:
        """Sets about the step, and returns what they would type. Raises UserError if the table cannot."""

    def is_ready(self, step: Step) -> bool: ...

    def clear_plate(self) -> None: ...
