"""The checks that a running service makes of itself, for the page's checklist and for `doctor`."""

from collections import deque
from collections.abc import Iterator

from towerkeeper.doctor.check import Check
from towerkeeper.doctor.sensors import LISTEN_S, part_checks
from towerkeeper.doctor.storage import gain_check
from towerkeeper.service.app import Service
from towerkeeper.service.messages import Samples
from towerkeeper_hw.samples import Sample

# About two seconds of both sensors.
_KEPT_SAMPLES = 600


class ServiceChecks:
    """It keeps the latest samples to judge their noise. A rig at rest has none, and gets no noise check."""

    def __init__(self, service: Service) -> None:
        self._service, self._samples = service, deque[Sample](maxlen=_KEPT_SAMPLES)
        service.core.subscribe(self._samples.extend, Samples)

    def __iter__(self) -> Iterator[Check]:
        service, core = self._service, self._service.core
        fresh = [sample for sample in self._samples.copy() if sample.time_s > core.stepped_at - LISTEN_S]
        gain, report = core.calibration.counts_per_gram, core.health()
        yield from part_checks(service.config, service.rig.health(), fresh, gain)
        if service.config.scale.fitted:
            yield gain_check(gain)
        detail = "Games are being saved." if report["saved"] else report["problem"]
        remedy = "Free some space, and see `journalctl -u towerkeeper`."
        yield Check.judged("disk", report["saved"], detail or "Games are not being saved.", remedy)
