import json
from functools import partial

import pytest

from towerkeeper.detect import Detector, Event, Memory, Settings
from towerkeeper.recordings.buffer import KEPT_S, BlackBox
from towerkeeper.recordings.reader import Recording
from towerkeeper.referee.commands import TakeBack
from towerkeeper.sim.mock.harness import Harness
from towerkeeper.sim.mock.scenes import Scene
from towerkeeper.store.disputes import save_minute
from towerkeeper_hw.samples import LoadSample


def assert_same_calls(ran, live, since):
    assert ran.status == 0, ran.err
    replayed = [event for event in map(json.loads, ran.out.splitlines()) if event["at"] > since]
    live = [event for event in live if event.at > since]
    assert live
    assert [(e["event"], e["sure"]) for e in replayed] == [(e.event, e.sure) for e in live]
    assert [e["at"] for e in replayed] == pytest.approx([e.at for e in live], abs=0.1)
    assert [e["grams"] for e in replayed] == pytest.approx([e.grams for e in live], abs=0.3)


@pytest.mark.parametrize(
    ("game", "name"),
    [("tipsy-tower", "leaning"), ("teeter-tower", "brisk")],
)
def test_a_minute_replays_with_the_same_calls_wherever_it_begins(towerkeeper, tmp_path, game, name):
    scene, box, live, captures = Scene(game, name, seed=1, seconds=92), BlackBox(), [], []
    detector = Detector(scene.settings)
    for batch in scene.batches():
        box.add(batch)
        live += detector.feed(batch)
        # A second apart, so that some of the minutes begin with a hand on the tower.
        if batch[-1].time_s > 85 and len(captures) < 3:
            captures.append(
                (batch[-1].time_s, list(live), box.capture(game, scene.settings, detector.memory))
            )

    for end, told, minute in captures:
        saved = save_minute(tmp_path, minute, {})
        assert_same_calls(towerkeeper("detect", saved, "--json"), told, since=end - KEPT_S)


def test_a_corrected_call_leaves_a_recording_of_it(towerkeeper, tmp_path):
    live = []
    with Harness(tmp_path) as harness:
        harness.core.subscribe(live.append, Event)
        harness.start("teeter-tower", "Red")
        harness.simulation.do({"do": "place", "piece": "tile"})
        harness.wait(6)
        harness.order(TakeBack())

    (saved,) = (tmp_path / "black-box").iterdir()
    assert_same_calls(towerkeeper("detect", saved, "--json"), live, since=0)


def filled():
    box = BlackBox()
    for second in range(600):
        box.add([LoadSample(second + n / 80, (7919 * n * second) % 101) for n in range(80)])
    return box.capture("teeter-tower", Settings(piece_grams=3), Memory())


def test_only_the_last_minute_and_its_lead_in_are_kept(tmp_path):
    saved = Recording(save_minute(tmp_path, filled(), {}))
    times = [sample.time_s for batch in saved.batches() for sample in batch]

    assert KEPT_S <= times[-1] - times[0] <= KEPT_S + 22
    assert times[-1] == 599 + 79 / 80


def test_the_oldest_minutes_make_room_and_other_files_stay(tmp_path):
    save = partial(save_minute, tmp_path, filled(), {}, max_bytes=150_000)
    (save().parent / "notes.txt").write_text("mine")

    names = [save().name for _ in range(20)]

    *kept, notes = sorted(path.name for path in (tmp_path / "black-box").iterdir())
    assert notes == "notes.txt"
    assert kept == names[-len(kept) :]
    assert len(kept) > 1
    assert sum(path.stat().st_size for path in (tmp_path / "black-box").glob("*/*")) <= 150_000
