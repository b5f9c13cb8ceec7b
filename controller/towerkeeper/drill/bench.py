"""Internal: takes a drill through its steps on a rig that nothing else is using."""

from collections.abc import Callable

from towerkeeper.detect import Merger
from towerkeeper.drill.run import Drill
from towerkeeper.errors import UserError
from towerkeeper_hw.clock import Clock, VirtualClock
from towerkeeper_hw.rig import Rig
from towerkeeper_hw.samples import Batch

WAIT_S = 0.05

SILENT_S = 30.0
"""No plug takes longer to push back in."""


def sit(drill: Drill, rig: Rig, clock: Clock, when_ready: Callable[[], Callable[[Drill], None]]) -> None:
    """`when_ready` is called once the chips are set up. It gives the person, who then sees every turn."""
    rig.use_imu("tower" if drill.game.tower.rocks else "plate")
    while not rig.ready:
        _take(rig, clock)
    person, merger = when_ready(), Merger()
    rig.take()  # What queued up meanwhile is from before the table was ready.
    heard_at = clock.now()
    while drill.step:
        for batch in _take(rig, clock):
            merger.push(batch)
        if samples := merger.pop(clock.now()):
            heard_at = clock.now()
            drill.feed(samples)
        elif clock.now() - heard_at > SILENT_S:
            raise UserError("The sensors have gone silent. `towerkeeper doctor` will say why.")
        person(drill)


def _take(rig: Rig, clock: Clock) -> list[Batch]:
    """On a virtual clock it runs the sampler itself. On any other, the rig must have been started."""
    if not isinstance(clock, VirtualClock):
        return rig.take(WAIT_S)
    clock.sleep(rig.poll() - clock.now())
    return rig.take()
