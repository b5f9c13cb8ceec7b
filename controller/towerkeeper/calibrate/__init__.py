"""Internal: guided calibration. One procedure, with no I/O, serves the terminal and the page."""

from towerkeeper.calibrate.actor import Actor
from towerkeeper.calibrate.findings import Finding, findings
from towerkeeper.calibrate.procedure import Procedure
from towerkeeper.calibrate.steps import COINS, Step, plan, read_amount

__all__ = ["COINS", "Actor", "Finding", "Procedure", "Step", "findings", "plan", "read_amount"]
