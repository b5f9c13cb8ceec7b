"""Internal: guided calibration. One procedure, with no I/O, serves the terminal and the page."""

from towerkeeper.calibrate.actor import Actor
from towerkeeper.calibrate.findings import Fitness, findings
from towerkeeper.calibrate.procedure import Procedure
from towerkeeper.calibrate.steps import COINS, Step, plan, read_amount

__all__ = ["COINS", "Actor", "Fitness", "Procedure", "Step", "findings", "plan", "read_amount"]
