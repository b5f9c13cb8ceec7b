import gzip
import math
from datetime import UTC, datetime, timedelta

import pytest

from tests.recordings.made_up import imu_csv, imu_rows, load_csv, load_rows, read, same, save
from towerkeeper.errors import UserError
from towerkeeper.recordings.columns import Hints
from towerkeeper.recordings.reader import Recording

CLEAN = load_csv()
LOAD = [(ms / 1000, counts) for ms, counts in load_rows()]
IMU = [(ms / 1000, *axes) for ms, *axes in imu_rows()]
BOOT = "ets Jul 29 2019 12:21:46\nrst:0x1 (POWERON_RESET),boot:0x13\nload:0x3fff0018,len:4\nTare: 8123\n\n"


def spelt(spell, header="time,counts"):
    return header + "\n" + "".join(spell(ms, counts) + "\n" for ms, counts in load_rows())


def dated(pattern, separator=","):
    midnight = datetime(2026, 3, 1, 23, 59, 57, tzinfo=UTC)
    return spelt(
        lambda ms, counts: f"{midnight + timedelta(milliseconds=ms):{pattern}}{separator}{counts}",
        f"Timestamp{separator}Raw",
    )


EXACT = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "a space after each comma": CLEAN.replace(",", ", "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas and tabs": CLEAN.replace(",", "\t").replace(".", ","),
    "decimal commas and no header": load_csv(None).replace(",", ";").replace(".", ","),
    "decimal commas in quotes": load_csv(row='"{s}"|"{counts}"').replace(".", ",").replace("|", ","),
    "thousands commas": load_csv(row='{s},"{counts:,}"'),
    "thousands spaces": load_csv("time_s;counts", "{s};{counts:_}").replace("_", "\u00a0").replace(".", ","),
    "thousands points, later on": load_csv("time_s;counts", "{s};{counts}", load_rows()[:50]).replace(
        ".", ","
    )
    + load_csv(None, "{s};{counts:_}", load_rows()[50:]).replace(".", ",").replace("_", "."),
    "an accountant's brackets": load_csv(row="{s},{counts})").replace("-", "("),
    "a minus at the end": load_csv(row="{s},{counts}-").replace(",-", ","),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "units in the cells": load_csv(row="{s} s,{counts}"),
    "a byte-order mark": CLEAN.encode("utf-8-sig"),
    "a byte-order mark and no header": load_csv(None).encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-be"),
    "Latin-1": ("Wägezelle\n" + CLEAN).encode("latin-1"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "gzip under any name": gzip.compress(CLEAN.encode()),
    "a title": "Kitchen table, second try\n\n" + CLEAN,
    "a title that sounds like a header": "Weight over time\nDate, 2026-03-01\n" + CLEAN,
    "a title that sounds like a header, and no header": "Weight over time\n" + load_csv(None),
    "boot text": b"\xff\x00\x80" + (BOOT + CLEAN).encode(),
    "boot text and no header": BOOT + load_csv(None),
    "numbers above the header": "1,2\n3,4\n5,6\n" + CLEAN,
    "a half line at the start": load_csv("5000"),
    "Excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "a commented header": "# " + CLEAN,
    "a row of units": load_csv("Time,Reading\nms,counts", "{ms},{counts}"),
    "other spellings": load_csv("Time (s), Raw ADC"),
    "German": load_csv("Zeit [s];Rohwert", "{s};{counts}"),
    "names that say nothing": load_csv("a,b"),
    "the other order": load_csv("counts,time_s", "{counts},{s}"),
    "more columns": load_csv(",time_s,note,counts,temp_c", "7,{s},ok,{counts},21.5"),
    "counts beside grams": load_csv("time_s,grams,counts", "{s},0.0,{counts}"),
    "a trailing separator": load_csv("time_s,counts,", "{s},{counts},"),
    "milliseconds": load_csv("time_ms,counts", "{ms},{counts}"),
    "millis": load_csv("millis,value", "{ms},{counts}"),
    "milliseconds with no unit": load_csv("time,counts", "{ms},{counts}"),
    "milliseconds with no header": load_csv(None, "{ms},{counts}"),
    "microseconds with no header": load_csv(None, "{ms}000,{counts}"),
    "no header": load_csv(None),
    "the Arduino monitor's stamps": "".join(f"20:15:01.250 -> {line}" for line in CLEAN.splitlines(True)),
    "blank rows": CLEAN.replace("0\n", "0\n\n  \n,\n"),
    "the header again": CLEAN.replace("\n1.2,", "\ntime_s,counts\n1.2,"),
    "no last line end": CLEAN.rstrip(),
    "a last line cut in the time": CLEAN + "9.",
    "a last line cut at the comma": CLEAN + "9.0,",
    "a last line cut in the counts": CLEAN + "9.0,-46201",
    "zeros after a power cut": CLEAN + "9.0,-4" + "\0" * 100_000,
    "erased flash after a power cut": CLEAN.encode() + b"\xff" * 8192,
}
SHIFTED = {
    "Unix times": spelt(lambda ms, counts: f"{1_700_000_000 + ms / 1000:.3f},{counts}"),
    "Unix milliseconds": spelt(lambda ms, counts: f"{1_700_000_000_000 + ms},{counts}"),
    "Unix nanoseconds": spelt(lambda ms, counts: f"{1_700_000_000_000 + ms}000000,{counts}"),
    "Unix times with thousands spaces": "".join(
        f"{counts:_};{1_700_000_000_000 + ms:_}\n".replace("_", " ") for ms, counts in load_rows()
    ),
    "ISO times": dated("%Y-%m-%dT%H:%M:%S.%f%z"),
    "a spreadsheet's times": dated("%Y-%m-%d %H:%M:%S,%f", ";"),
    "times of day, over midnight": dated("%H:%M:%S.%f"),
    "the Arduino monitor's times": dated("%H:%M:%S.%f", " -> ").partition("\n")[2],
}


@pytest.mark.parametrize("form", EXACT)
def test_a_file_as_people_save_it_gives_the_clean_samples(tmp_path, form):
    assert read(save(tmp_path, EXACT[form])) == LOAD


@pytest.mark.parametrize("form", SHIFTED)
def test_dates_count_from_the_first_sample(tmp_path, form):
    assert same(read(save(tmp_path, SHIFTED[form])), LOAD)


@pytest.mark.parametrize(
    ("header", "grams"), [("t,grams", 1), ("Time,Weight (g)", 1), ("t,mass_kg", 1000), (None, 1)]
)
def test_weights_become_grams(tmp_path, header, grams):
    samples = read(save(tmp_path, load_csv(header)), counts_per_gram=None)

    assert same(samples, [(time, grams * value) for time, value in LOAD])


def test_a_column_of_grams_is_not_divided_by_counts_per_gram(tmp_path):
    path = save(tmp_path, load_csv("time_s,grams"))

    assert Recording(path, {"game": "teeter-tower", "counts_per_gram": 1000}).settings.counts_per_gram == 1


def in_si_units(ms, *axes):
    return ms, *(value * 9.80665 for value in axes[:3]), *map(math.radians, axes[3:])


@pytest.mark.parametrize(
    "text",
    [
        imu_csv(),
        imu_csv(None),
        imu_csv("t,AcX,AcY,AcZ,GyX,GyY,GyZ"),
        imu_csv("Time (s),Accel X (g),Accel Y (g),Accel Z (g),Gyro X (°/s),Gyro Y (°/s),Gyro Z (°/s)"),
        imu_csv("gyroX,gyroY,gyroZ,temp,accX,accY,accZ,ms", lambda ms, *axes: (*axes[3:], 21, *axes[:3], ms)),
        imu_csv("ms,ax [m/s²],ay [m/s²],az [m/s²],wx [rad/s],wy [rad/s],wz [rad/s]", in_si_units),
    ],
    ids=range(6),
)
def test_an_imu_file_gives_g_and_degrees_a_second(tmp_path, text):
    assert same(read(save(tmp_path, text, "walk.csv")), IMU)


@pytest.mark.parametrize(
    ("text", "option", "hints"),
    [
        (load_csv(None, "{ms},21.5,{counts}"), "--columns", Hints(columns="time_ms,-,counts")),
        (load_csv("t,raw 1,raw 2", "{s},5,{counts}"), "--columns", Hints(columns="t,-,raw")),
        (load_csv("time_s,counts", "{ms},{counts}"), "--time-unit", Hints(time_unit="ms")),
        (load_csv("ms\tcounts", "{ms}\t{counts:,}"), "--decimal", Hints(decimal=".")),
        (load_csv("ms;counts", "{ms};{counts:,}").replace(",", "."), "--decimal", Hints(decimal=",")),
    ],
    ids=range(5),
)
def test_an_ambiguous_file_names_the_option_that_settles_it(tmp_path, text, option, hints):
    path = save(tmp_path, text)

    with pytest.raises(UserError, match=rf"load.csv, line \d: .*{option}"):
        read(path)
    assert read(path, hints) == LOAD


def test_row_numbers_are_not_taken_for_times(tmp_path):
    path = save(tmp_path, load_csv(None, "{ms},{counts}", enumerate(counts for _, counts in LOAD)))

    with pytest.raises(UserError, match="rise by 1 a row"):
        read(path)


def test_commas_for_both_decimals_and_columns_are_named(tmp_path):
    with pytest.raises(UserError, match="commas separate both"):
        read(save(tmp_path, CLEAN.replace(".", ",")))


def test_a_gyro_beside_metres_a_second_squared_must_name_its_unit(tmp_path):
    with pytest.raises(UserError, match="units are in doubt"):
        read(save(tmp_path, imu_csv("ms,ax,ay,az,gx,gy,gz", in_si_units)))


def test_wherever_a_file_is_cut_it_gives_only_samples_of_the_whole(tmp_path):
    for whole, expected in ((CLEAN, LOAD), (imu_csv(spell=lambda ms, *axes: fixed(ms, axes)), IMU)):
        for size in range(400, 520):
            samples = read(save(tmp_path, whole[:size]))
            assert samples == expected[: len(samples)]
            assert len(samples) >= whole[:size].count("\n") - 1


def fixed(ms, axes):
    return [f"{value:.3f}" for value in (ms / 1000, *axes)]
