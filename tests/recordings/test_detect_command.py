import gzip
import json
import shutil
import tracemalloc
from pathlib import Path

import pytest

from tests.recordings.made_up import BARE, SETUP, imu_csv, load_csv, load_rows, read, save
from towerkeeper.cli import _recording
from towerkeeper.errors import UserError
from towerkeeper.recordings.reader import Recording


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "evening"
    folder.mkdir()
    save(folder, SETUP, "recording.toml")
    save(folder, load_csv())
    return folder


def told(ran):
    assert ran.status == 0, ran.err
    return [json.loads(line) for line in ran.out.splitlines()]


def with_line(number, line):
    lines = load_csv().splitlines()
    lines[number - 1] = line
    return "\n".join(lines) + "\n"


def test_a_folder_and_its_bare_file_give_the_same_calls(towerkeeper, folder):
    events = told(towerkeeper("detect", folder, "--json"))

    assert [(event["event"], round(event["grams"])) for event in events] == [("placed", 9), ("placed", 4)]
    assert {event["known_at"] for event in events} <= {ms / 1000 for ms, _ in load_rows()}
    assert told(towerkeeper("detect", folder / "load.csv", "--json", *BARE)) == events
    assert "placed" in towerkeeper("detect", folder).out


def test_a_bare_imu_file_gives_its_tip(towerkeeper, tmp_path):
    path = save(tmp_path, imu_csv(), "rocking.csv")

    events = told(towerkeeper("detect", path, "--game", "tipsy-tower", "--json"))

    assert [event["at"] for event in events if event["event"] == "tipped"] == [pytest.approx(4.7, abs=0.05)]


def test_a_cut_at_the_deciding_sample_keeps_the_call(towerkeeper, folder):
    first, _ = told(towerkeeper("detect", folder, "--json"))
    kept = [row for row in load_rows() if row[0] / 1000 <= first["known_at"]]
    save(folder, load_csv(rows=kept).rstrip())

    assert told(towerkeeper("detect", folder, "--json")) == [first]


def test_both_files_are_merged_in_time_order_from_one_origin(folder):
    save(folder, load_csv(row="17000000{s:06.3f},{counts}", rows=load_rows(90)[100:]))
    unix = imu_csv(spell=lambda ms, *axes: (f"17000000{ms / 1000:06.3f}", *axes))
    save(folder, gzip.compress(unix.encode()), "IMU.csv.gz")

    samples = [sample for batch in Recording(folder).batches() for sample in batch]

    assert len(samples) == 7400 + 1800
    assert [sample.time_s for sample in samples] == sorted(sample.time_s for sample in samples)
    assert next(sample.time_s for sample in samples if len(sample) == 2) == pytest.approx(1.2)


@pytest.mark.parametrize("line", ["1.188,nan", "1.188,-inf", "NaN,5", "1.188,", "1.188,#N/A", "0.1,-475000"])
def test_a_row_with_no_reading_or_a_stray_time_is_skipped_and_said(towerkeeper, folder, line):
    save(folder, with_line(101, line))

    ran = towerkeeper("detect", folder, "--json")

    assert [event["event"] for event in told(ran)] == ["placed", "placed"]
    assert "load.csv, line 101: skipped a row" in ran.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (with_line(300, "3.576,12x4"), "load.csv, line 300: 'counts' should be a number, but is '12x4'"),
        (with_line(300, "3.576,1_000"), "line 300: 'counts' should be a number"),
        (with_line(300, "3.576"), "line 300: expected 2 values, found 1"),
        (with_line(300, "3.576,-4753.588,-475000"), "line 300: expected 2 values, found 3"),
        (with_line(300, "3.576,1e300"), "line 300: 'counts' is '1e300', which no sensor"),
        (with_line(300, "\x1b[2J\x00,\ufffd"), "line 300: 'time_s' should be a number, but is '\\x1b"),
        (with_line(300, "9" * 5000), "line 300: over 4096 characters, the limit"),
        (load_csv() + load_csv(None), "line 752: the time goes back"),
        (load_csv(row="1.7E+09,{counts}"), "the time stands still"),
        (load_csv(rows=[(n / 10, 5) for n in range(5000)]), "more than 2000 samples a second"),
        (load_csv() + "\n" * 20_000, "no new sample for 10000 lines"),
        (gzip.compress(load_csv().encode())[:-200], "the gzip file is damaged"),
        (b"PK\x03\x04" + bytes(50), "load.csv is a workbook"),
        (bytes(range(256)) * 8, "line 1: found no table"),
        ("", "load.csv is empty"),
        ("time_s,counts\n", "holds no samples"),
        (
            imu_csv("time_s,ax,ay,az", lambda ms, *axes: (ms / 1000, *axes[:3])),
            "the gyro's columns are missing",
        ),
    ],
    ids=range(17),
)
def test_a_damaged_file_gets_one_message_with_its_place(towerkeeper, folder, content, message):
    save(folder, content)

    ran = towerkeeper("detect", folder, "--json")

    assert ran.status == 2
    assert message in ran.err
    assert ran.err.count("\n") == 1


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        (SETUP.replace("format = 1", "format = 2\nnovelty = 1"), "is in format 2"),
        (SETUP.replace("piece_grams", "peice_grams"), "Did you mean piece_grams?"),
        (SETUP.replace("= 4", "= nan"), "piece_grams: Expected"),
        (SETUP.replace("= 4", "= 4,5"), "at line 3"),
        (SETUP.replace("1000", "0"), "counts_per_gram cannot be 0"),
        (SETUP.replace("teeter", "teter"), "The games are"),
        (SETUP + "up = [0, 0, 0]\n", "up must point"),
        ('game = "teeter-tower"\n', "--counts-per-gram"),
        ("", "--game"),
    ],
    ids=range(9),
)
def test_a_bad_setup_names_its_key(towerkeeper, folder, setup, message):
    save(folder, setup, "recording.toml")

    ran = towerkeeper("detect", folder)

    assert (ran.status, message in ran.err) == (2, True), ran.err


def test_a_setup_saved_by_notepad_is_read(towerkeeper, folder):
    save(folder, SETUP.replace("\n", "\r\n").encode("utf-16"), "recording.toml")

    assert len(told(towerkeeper("detect", folder, "--json"))) == 2


def test_a_path_that_is_no_recording_is_named(towerkeeper, tmp_path):
    assert "No such file" in towerkeeper("detect", tmp_path / "absent").err
    assert "has no load.csv and no imu.csv" in towerkeeper("detect", tmp_path).err


@pytest.mark.parametrize("filling", [b"0", b"\0", b"\n", b"9.5,1\n", b"#" * 500 + b"\n"], ids=range(5))
def test_a_gzip_bomb_is_refused(tmp_path, filling):
    megabyte = gzip.compress(filling * (2**20 // len(filling)))

    with pytest.raises(UserError, match=r"load.csv, line \d+.* limit"):
        read(save(tmp_path, gzip.compress(load_csv().encode()) + megabyte * 20))


def test_an_endless_truth_is_refused_and_its_zip_is_not_even_unpacked(towerkeeper, folder):
    save(folder, '{"from": 1, "to": 2, "action": "place"}\n' * 100_001, "truth.jsonl")

    ran, zipped = (
        towerkeeper("score", path) for path in (folder, shutil.make_archive(folder, "zip", folder))
    )

    assert (zipped.status, "unpacks to over" in zipped.err) == (2, True)
    assert (ran.status, "truth.jsonl, line 100001: more than 100000 lines" in ran.err) == (2, True)


def test_memory_does_not_grow_with_the_recording(folder):
    def peak_bytes(seconds):
        save(folder, load_csv(rows=load_rows(seconds)))
        tracemalloc.start()
        try:
            assert sum(map(len, Recording(folder).batches())) == 1000 * seconds // 12
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak_bytes(540) < 1.3 * peak_bytes(180)


def test_a_long_run_shows_progress_on_stderr_only(towerkeeper, folder, monkeypatch):
    monkeypatch.setattr(_recording, "_PROGRESS_EVERY_S", 0)

    ran = towerkeeper("detect", folder, "--json")

    assert len(told(ran)) == 2
    assert "evening: at minute 0" in ran.err


def test_a_recording_in_format_1_still_replays(towerkeeper):
    ran = towerkeeper("score", Path(__file__).with_name("format-1"), "--json")

    figures = json.loads(ran.out)
    assert figures["right"] == figures["calls"] > 0
