"""A person places, tips and knocks. The calls are scored from the saved recording, as `score` would."""

import time
from pathlib import Path

import pytest

from tests.hil.station import GAME, Request
from towerkeeper.recordings.score import Score
from towerkeeper.recordings.setup import Setup
from towerkeeper.recordings.writer import RecordingWriter
from towerkeeper.service.tuning import Tuning
from towerkeeper_hw.outputs import Outputs

PATIENCE_S = 60
SETTLE_S = 2.5

READY = Request("Stand the empty Tipsy Tower on its plate, and let it come to rest.", "wait", {"seconds": 1})
PLACE = Request("Put one pawn on the lowest ring, so that it stays.", "place", {})
LIFT = Request("Lift one pawn off.", "lift", {})
KNOCK = Request("Flick one pawn off, so that it lands on the table.", "knock", {})
BUMP = Request("Bump the table, so lightly that nothing falls.", "bump", {})
TIP = Request("Tip the empty tower by about 25 degrees, and ease it back.", "tip", {"degrees": 25})
STEPS = (TIP, PLACE, PLACE, BUMP, LIFT, PLACE, KNOCK, PLACE, BUMP, KNOCK, LIFT, TIP)


def truth_of(request, start, end, pawn_grams):
    """What was asked for. Nothing times a person's hand, so a fall is dated at the request."""
    line = {"from": start, "to": end, "action": request.act, "net_grams": 0.0}
    if request is TIP:
        return line | {"action": "touch", "tip": True}
    if request is KNOCK:
        return line | {"net_grams": -pawn_grams, "fell_at": start}
    if request is BUMP:
        return line | {"tip": False}
    return line | {"net_grams": pawn_grams if request is PLACE else -pawn_grams}


def carry_out(station, rig, request):
    """Returns the samples, up to a while after the press that says it is done."""
    clock, batches = station.ports.clock, []
    station.ask(request)
    rig.show(Outputs(colour="green"))
    give_up_at = clock.now() + PATIENCE_S
    while "roll" not in rig.pressed():
        assert clock.now() < give_up_at, f"Nobody pressed roll within {PATIENCE_S} s."
        batches += rig.collect(0.02)
        station.look_up()
    rig.show(Outputs())
    return [sample for batch in batches + rig.collect(SETTLE_S) for sample in batch.samples]


@pytest.mark.needs("imu", "scale", "person")
def test_every_call_is_right_or_asked(station, rig, pytestconfig, tmp_path, request):
    clock = station.ports.clock
    settings = Tuning(station.config, station.calibration).settings(GAME)
    setup = Setup(
        game=GAME.rules.name,
        piece_grams=settings.piece_grams,
        counts_per_gram=settings.counts_per_gram,
        tip_degrees=settings.tip_degrees,
    )
    options = pytestconfig.option
    keep_in = options.recordings or (Path("recordings") if options.rig == "real" else tmp_path)
    folder = keep_in / f"guided-{request.node.callspec.id}-{time.strftime('%Y%m%d-%H%M%S')}"

    carry_out(station, rig, READY)
    # Kept in memory until the end, since this thread also samples and must not wait for a disk.
    samples, truths = [sample for batch in rig.collect(3) for sample in batch.samples], []
    for step in STEPS:
        start = clock.now()
        samples += carry_out(station, rig, step)
        truths.append(truth_of(step, start, clock.now(), settings.piece_grams))
    with RecordingWriter(folder, setup) as recording:
        recording.write(samples)
        recording.write_truth(truths)

    score = Score()
    score.add_recording(folder)
    figures = score.figures()
    station.say("\n".join([f"{figures['right']} of {len(STEPS)} right. Saved in {folder}", *score.misses]))
    assert (figures["wrong"], figures["false_falls"], figures["false_tips"]) == (0, 0, 0)
    assert (figures["falls_caught"], figures["tips_caught"]) == (STEPS.count(KNOCK), STEPS.count(TIP))
    assert figures["asked"] <= 2
