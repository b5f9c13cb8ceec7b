"""Samples in; placed, removed, fell, tipped and bumped out. Streaming, causal, and with no I/O."""

from towerkeeper.detect.detector import Detector
from towerkeeper.detect.events import Event, Memory, Reading, Settings, Tower
from towerkeeper.detect.profile import Profile
from towerkeeper_hw.merger import Merger
from towerkeeper_hw.samples import Batch, ImuSample, LoadSample

__all__ = [
    "Batch",
    "Detector",
    "Event",
    "ImuSample",
    "LoadSample",
    "Memory",
    "Merger",
    "Profile",
    "Reading",
    "Settings",
    "Tower",
]
