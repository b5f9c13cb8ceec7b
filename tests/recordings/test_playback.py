import math
from random import Random

import pytest

from tests.recordings.made_up import SETUP, imu_csv, load_csv, load_rows, save, set_down
from tests.recordings.playback_harness import PlaybackHarness
from towerkeeper.config import Config, Thresholds
from towerkeeper.detect import Detector, Event
from towerkeeper.errors import UserError
from towerkeeper.recordings.reader import Recording
from towerkeeper.recordings.score import read_truth
from towerkeeper.referee.view import View
from towerkeeper.service.messages import Samples
from towerkeeper.sim.mock.playback import LoadedRecording
from towerkeeper.store.calibration import Calibration, save_calibration
from towerkeeper_hw.samples import ImuSample, LoadSample


def grams_csv(hz, seconds=8, first_s=0.0, grams=lambda s: set_down(4, (s - 3) / 0.5), digits=3):
    rng = Random(hz)
    times = [step / hz for step in range(round(seconds * hz))]
    rows = (f"{first_s + s:.4f},{rng.gauss(250 + grams(s), 0.03):.{digits}f}\n" for s in times)
    return "time_s,grams\n" + "".join(rows)


@pytest.fixture
def recording(tmp_path):
    def make(setup=SETUP, **files):
        (folder := tmp_path / "recording").mkdir()
        save(folder, setup, "recording.toml")
        for name, content in files.items():
            save(folder, content, f"{name}.csv")
        return folder

    return make


@pytest.fixture
def opened(tmp_path):
    harnesses = []
    yield lambda *given: harnesses.append(PlaybackHarness(tmp_path / "state", *given)) or harnesses[-1]
    for harness in harnesses:
        harness.close()


def final(events):
    return [event for event in events if event.final and event.event != "bumped"]


def calls(events):
    return [(event.event, round(event.grams)) for event in final(events)]


def heard_in(harness, seconds):
    heard = []
    stop = harness.core.subscribe(heard.append, View, Event)
    harness.wait(seconds)
    stop()
    return [news for news in heard if isinstance(news, Event)]


def samples_of(folder):
    return [sample for batch in Recording(folder).batches() for sample in batch]


@pytest.mark.parametrize(("hz", "first_s"), [(5, 0), (10.64, 1.7e9), (60, 86_400), (100, 0), (320, 0)])
def test_every_reading_of_the_scale_reaches_the_detector_at_its_time(recording, opened, hz, first_s):
    folder = recording(load=grams_csv(hz, 5, first_s))
    harness, tapped = opened(folder), []
    harness.core.subscribe(tapped.extend, Samples)
    harness.play()

    wanted, gain = samples_of(folder), harness.core.calibration.counts_per_gram
    zero_at = harness.simulation.zero_at
    got = [sample for sample in tapped if sample.time_s - zero_at > wanted[0].time_s - 0.001][: len(wanted)]
    assert [mine.time_s - zero_at for mine in got] == pytest.approx([s.time_s for s in wanted], abs=0.003)
    assert [(mine.counts - got[0].counts) / gain for mine in got] == pytest.approx(
        [theirs.counts - wanted[0].counts for theirs in wanted], abs=0.025
    )
    health = harness.core.health()
    assert (health["status"], health["scale"]["lost"], health["imu"]["fitted"]) == ("ready", 0, False)


def test_weights_keep_their_times_beside_the_imu(recording, opened):
    harness, tapped = opened(recording(load=load_csv(), imu=imu_csv())), []
    harness.core.subscribe(tapped.extend, Samples)
    harness.play()

    times = [
        sample.time_s - harness.simulation.zero_at for sample in tapped if isinstance(sample, LoadSample)
    ]

    assert [at for at in times if -0.005 < at < 8.995] == pytest.approx(
        [row[0] / 1000 for row in load_rows()], abs=0.003
    )


@pytest.mark.parametrize("every", [1, 2])
def test_the_imu_gives_its_frames_with_nothing_added(recording, opened, every):
    header, *rows = imu_csv().splitlines(keepends=True)
    folder = recording(SETUP.replace("teeter", "tipsy"), imu=header + "".join(rows[::every]))
    harness, tapped = opened(folder), []
    harness.core.subscribe(tapped.extend, Samples)

    [tip] = [event for event in harness.play() if event.event == "tipped"]

    wanted = [sample for sample in samples_of(folder) if 4 <= sample.time_s < 5]
    got = [sample for sample in tapped if isinstance(sample, ImuSample) and sample.gx_dps > 10]
    assert len(got) == len(wanted) == 200 // every
    for mine, theirs in zip(got, wanted, strict=True):
        assert mine.time_s - harness.simulation.zero_at == pytest.approx(theirs.time_s, abs=0.008)
        assert mine[1:4] == pytest.approx(theirs[1:4], abs=1e-4)
    assert tip.at == pytest.approx(4.7, abs=0.05)
    assert not harness.core.health()["scale"]["fitted"]


@pytest.mark.parametrize("seed", range(4))
def test_a_game_is_followed_as_detect_follows_it(towerkeeper, opened, tmp_path, seed):
    folder = tmp_path / "evening"
    towerkeeper("record", folder, "--mock", "--seed", seed, "--seconds", 16)
    read = Recording(folder)
    wanted = final(Detector(read.settings).feed(samples_of(folder)))
    harness = opened(folder)

    got = final(harness.play(die="box", answering=True))

    assert [event.event for event in got] == [event.event for event in wanted] != []
    assert [event.grams for event in got] == pytest.approx([event.grams for event in wanted], abs=0.2)
    pawns = round(sum(truth.net_grams for truth in read_truth(folder)) / read.setup.piece_grams)
    # The rules allow no lift, so a pawn that is still in somebody's hand is shown as a mismatch.
    assert bool(harness.view.mismatch) == (harness.view.state.on_tower != pawns)


def test_it_rests_until_a_start_and_after_its_end_and_plays_again_at_the_next(recording, opened):
    harness = opened(recording(load=load_csv()))

    assert heard_in(harness, 12) == []
    assert harness.simulation.look()["recording"] == {"name": "recording", "seconds": 9, "at_s": None}
    first = harness.play()
    assert heard_in(harness, 12) == []
    assert harness.core.reading.grams == pytest.approx(13, abs=0.3)
    assert harness.simulation.look()["recording"]["at_s"] == 9
    assert calls(harness.play()) == calls(first) == [("placed", 9), ("placed", 4)]


def test_a_logger_that_rounds_is_not_a_stuck_scale(recording, opened):
    harness = opened(recording(load=grams_csv(80, digits=0)))

    assert calls(harness.play()) == [("placed", 4)]
    assert harness.core.health()["scale"]["ok"]


@pytest.mark.parametrize("hz", [10, 80])
def test_neither_a_spike_at_the_start_nor_a_move_at_the_end_is_repeated(recording, opened, hz):
    def grams(s):
        return 300 * (s == 0.5) + set_down(4, (s - 3) / 0.5)

    harness, tapped = opened(recording(load=grams_csv(hz, 3.9, grams=grams))), []
    harness.core.subscribe(tapped.extend, Samples)

    def swing_grams():
        tapped.clear()
        harness.wait(4)
        counts = [sample.counts for sample in tapped if isinstance(sample, LoadSample)]
        return (max(counts) - min(counts)) / harness.core.calibration.counts_per_gram

    assert swing_grams() < 0.3
    harness.play()
    assert swing_grams() < 0.3
    assert harness.core.reading.grams == pytest.approx(4, abs=0.3)


def test_a_tower_that_was_cut_off_in_mid_swing_stays_where_it_was(recording, opened):
    header, *rows = imu_csv().splitlines(keepends=True)
    harness = opened(recording(SETUP.replace("teeter", "tipsy"), imu=header + "".join(rows[:900])))

    # So sudden a stop may be asked about, as a swerve. It is never a tip, or any other call.
    assert calls(event for event in harness.play() + heard_in(harness, 8) if event.sure) == []
    assert harness.core.reading.tilt_degrees == pytest.approx(9, abs=2)


@pytest.mark.parametrize(("piece_grams", "tile"), [(1.5, "kept"), (25, "grown")])
def test_its_piece_is_the_lightest_of_every_game(recording, piece_grams, tile):
    loaded = LoadedRecording(recording(SETUP.replace("= 4", f"= {piece_grams}"), load=load_csv()))

    weights = loaded.config(Config(weights={"teeter-tower": {"die": 3.0, "tile": 9.0}})).weights

    assert all(math.isclose(min(each.values()), piece_grams) for each in weights.values())
    assert weights["teeter-tower"]["tile"] == {"kept": 9.0, "grown": 3 * piece_grams}[tile]


def test_the_virtual_tables_calibration_is_not_used_and_the_configs_tip_angle_is(recording, opened, tmp_path):
    save_calibration(tmp_path / "state" / "mock", Calibration(counts_per_gram=-7, tip_degrees=30))
    folder = recording(SETUP + "tip_degrees = 9", load=load_csv())

    with PlaybackHarness(tmp_path / "state", folder) as harness:
        assert calls(harness.play()) == [("placed", 9), ("placed", 4)]
        assert harness.core.tip_degrees == 9
    assert opened(folder, Config(thresholds=Thresholds(tip_degrees=20))).core.tip_degrees == 20


def test_buttons_and_faults_work_and_hands_do_not(recording, opened):
    harness = opened(recording(load=load_csv()))
    harness.start("tipsy-tower", "Red", "Blue")

    harness.simulation.do({"do": "press", "button": "roll"})
    harness.simulation.do({"do": "fault", "name": "scale-missing"})
    harness.wait(2)

    assert (harness.view.state.phase, harness.core.health()["scale"]["ok"]) == ("place", False)
    for act in ("place", "bots", ["press"]):
        with pytest.raises(UserError, match="A recording is on the table"):
            harness.simulation.do({"do": act})


@pytest.mark.parametrize(
    ("files", "told"),
    [
        ({}, "has no load.csv and no imu.csv"),
        ({"load": "time_s,grams\n"}, "holds no samples"),
        ({"load": "time_s,grams\n0,5\n"}, "its scale gives 0 samples a second"),
        ({"load": grams_csv(1, 30)}, "its scale gives 1 samples a second"),
        ({"load": load_csv(), "setup": "game = 'chess'"}, "chess"),
    ],
    ids=range(5),
)
def test_a_recording_that_cannot_be_played_is_refused(towerkeeper, recording, tmp_path, files, told):
    ran = towerkeeper("run", "--mock", "--port", 0, "--recording", recording(**files))

    assert (ran.status, told in ran.err) == (2, True), ran.err
    assert not (tmp_path / "state").exists()


def test_it_takes_a_folder_and_the_mock(towerkeeper, recording, tmp_path):
    folder = recording(load=load_csv())

    assert "Add --mock" in towerkeeper("run", "--recording", folder).err
    assert "put it in a folder" in towerkeeper("run", "--mock", "--recording", folder / "load.csv").err
    assert "No such file" in towerkeeper("run", "--mock", "--recording", tmp_path / "nothing").err
