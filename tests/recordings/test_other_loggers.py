"""Labels, units, stamps and missing times, as serial monitors and data loggers write them."""

import gzip
import json
import math
import re

import pytest

from tests.recordings.made_up import BARE, imu_csv, imu_rows, load_csv, load_rows, read, same, save
from towerkeeper.errors import UserError
from towerkeeper.recordings.columns import Hints

GRAMS = [(ms / 1000, counts / 1000 + 475) for ms, counts in load_rows(2)]
IMU = [(ms / 1000, *axes) for ms, *axes in imu_rows()]
GAME = BARE[:4]


def logged(row, header=None, rows=GRAMS):
    lines = [
        row.format(
            s=s,
            ms=round(1000 * s),
            at=f"{5 + s:06.3f}",
            g=g,
            kg=g / 1000,
            lb=g / 453.59237,
            oz=g / 28.349523125,
            n=g * 9.80665e-3,
        )
        for s, g in rows
    ]
    return "".join(f"{line}\r\n" for line in [header, *lines] if line is not None)


WEIGHTS = {
    "kg in each cell": logged("{s},{kg:.7f} kg", "time,weight"),
    "pounds with no space": logged("{s},{lb:.9f}lbs"),
    "ounces and semicolons": logged("{s};{oz:.7f} OZ").replace(".", ","),
    "newtons": logged("{s}\t{n:.9f} N"),
    "a cell's unit against the header's": logged("{s},{g:.3f} g", "time,kg"),
    "a cell's unit against `raw`": logged("{s},{kg:.7f} kg", "time,raw"),
    "a unit in a column of its own": logged("{ms},{kg:.7f},kg,", "millis,reading,unit,"),
    "units among spaces": logged("{ms} ms {kg:.7f} kg"),
    "a scale that changes its unit": logged("{s},{g:.3f} g", rows=GRAMS[:50])
    + logged("{s},{kg:.7f} kg", rows=GRAMS[50:]),
    "a stamp and a unit": logged("19:04:{at} -> {kg:.7f}kg"),
    "a stamp with no padding": logged("9:4:{at} -> {g:.3f}"),
    "a stamp in brackets": logged("[2026-03-01 19:04:{at}] {g:.3f}"),
    "another monitor's stamp": logged("19:04:{at} > {g:.3f}"),
    "a header typed above stamps": logged("19:04:{at} -> {kg:.7f}", "time,weight_kg"),
    "a label": logged("19:04:{at} -> Mass: {g:.3f} g"),
    "a label of several words": logged("19:04:{at} -> Load_cell output val: {g:.3f}"),
    "a label with no colon": logged("19:04:{at} -> Weight {oz:.7f} oz"),
    "a label with the unit": logged("19:04:{at} -> Gewicht (kg):\t{kg:.7f}"),
    "a second labelled value": logged("19:04:{at} -> Reading: {lb:.9f} lbs calibration_factor: -7050.00"),
    "labels on both": logged("t={ms}ms, weight={kg:.7f}kg"),
    "a plotter's labels": logged("millis:{ms},temp:21.5,mass:{g:.3f}"),
    "a unit in brackets": logged("19:04:{at} -> Weight: {kg:.7f} [kg]"),
    "a label and a decimal comma": logged("19:04:{at} -> Gewicht: {kg:.7f} kg").replace("0.0", "0,0"),
    "a title with a comma": logged("{s},{g:.3f}", "Scale log, kitchen"),
    "a unit on a time with no name": logged("{ms},{g:.3f}").replace("\n600,", "\n600 ms,"),
    "a column that fills late": logged("{s},{g:.3f},", "time,g,temp", GRAMS[:50])
    + logged("{s},{g:.3f},21.5", rows=GRAMS[50:]),
    "a bench scale": logged("19:04:{at} -> ST,GS,{kg:+11.7f} kg"),
    "labels that take turns": logged("19:04:{at} -> Temp: 21.5 C\n19:04:{at} -> Mass: {g:.3f} g"),
    "boot text with numbers": logged(
        "19:04:{at} -> {g:.3f}", "19:04:01.000 -> HX711 5kg scale\n19:04:02.000 -> Tare: 8123"
    ),
    "boot text under the header": logged("{s},{kg:.7f}", "time_s,weight_kg\nTaring...\nDone"),
    "a day-first date": logged("01.03.2026 19:04:{at};{g:.3f}", "Zeit;Gewicht"),
    "an American date": logged("3/1/2026 7:04:{at} PM,{g:.3f}"),
    "the weight before the time": logged("{g:.3f},{ms}"),
    "the weight before a Unix time": logged("{g:.3f},180000000{s:.3f}"),
    "a stamp, a time and a weight": logged("20:15:01.250 -> {ms},{g:.3f}"),
    "microseconds in Latin-1": logged("{ms}000,{g:.3f}", "Time (µs),g").encode("latin-1"),
    "labels with no space before them": logged("t: {ms}weight: {kg:.7f}kgtemp: 21.5"),
    "a reset's zero at the start": "\0\0" + logged("{s},{g:.3f}"),
}


@pytest.mark.parametrize("form", WEIGHTS)
def test_a_loggers_weights_become_grams(tmp_path, form):
    assert same(read(save(tmp_path, WEIGHTS[form]), counts_per_gram=None), GRAMS, within=1e-4)


def test_a_unit_in_a_cell_is_not_taken_for_counts(towerkeeper, tmp_path):
    rows = [(ms / 1000, counts / 1000) for ms, counts in load_rows()]

    ran = towerkeeper("detect", save(tmp_path, logged("{s},{kg:.7f} kg", rows=rows)), *BARE, "--json")

    assert [round(json.loads(line)["grams"]) for line in ran.out.splitlines()] == [9, 4]


@pytest.mark.parametrize("unit", ["stone", "ms", "%"])
def test_a_unit_that_is_no_weight_is_named(tmp_path, unit):
    with pytest.raises(UserError, match=f"line 2: .*'{unit}' is no known unit of weight"):
        read(save(tmp_path, logged("{s},{g:.3f} " + unit, "time,weight")), counts_per_gram=None)


@pytest.mark.parametrize("tick_s", [0.047, 0.25, 1.0])
@pytest.mark.parametrize("row", ["19:04:{at} -> {g:.3f}", "{s},{g:.3f}"])
def test_rows_that_share_a_stamp_are_spread_out(tmp_path, row, tick_s):
    rows = [(ms / 1000, counts) for ms, counts in load_rows(9)]
    stamped = [(round(s // tick_s * tick_s, 3), counts) for s, counts in rows]

    samples = read(save(tmp_path, logged(row, None if ">" in row else "time_s,grams", stamped)))

    assert same(samples[:-80], rows[:-80], within=0.025)


@pytest.mark.parametrize(
    "text",
    [
        logged("{g:.3f}"),
        logged("{kg:.7f}", "Weight (kg)"),
        logged("Weight: {kg:.7f} kg", "Starting\nTare: 8123"),
        logged("{g:.3f},21.5", "weight,temp"),
        logged("{g:.3f},21.5", "weight,temp", GRAMS[:9]) + logged("{g:.3f},21.6", rows=GRAMS[9:]),
        logged("19:04:05 -> {g:.3f}"),
        logged("{g:.3f},0", "grams,time"),
    ],
    ids=range(7),
)
def test_a_file_with_no_usable_times_asks_for_the_rate_and_takes_it(tmp_path, text):
    path = save(tmp_path, text)

    with pytest.raises(UserError, match="--rate"):
        read(path, counts_per_gram=None)
    assert same(read(path, Hints(rate_hz=1000 / 12), counts_per_gram=None), GRAMS, within=1e-4)


def test_at_a_rate_a_row_with_no_reading_keeps_its_place(tmp_path):
    assert read(save(tmp_path, "1.5\n1.6\nnan\n#VALUE!\n1.7\n"), Hints(rate_hz=10)) == [
        (0, 1.5),
        (0.1, 1.6),
        (0.4, 1.7),
    ]


def test_six_axes_take_a_rate_too(tmp_path):
    assert same(read(save(tmp_path, imu_csv(None, lambda ms, *axes: axes)), Hints(rate_hz=200)), IMU)


@pytest.mark.parametrize("rate", ["0", "-5", "nan", "2000.1"])
def test_a_rate_that_no_sensor_has_is_refused(towerkeeper, tmp_path, rate):
    ran = towerkeeper("detect", save(tmp_path, logged("{g}")), *GAME, "--rate", rate)

    assert (ran.status, "from 1 to 2000" in ran.err) == (2, True)


def scaled(g, dps=1.0):
    return lambda ms, *axes: (ms, *(g * value for value in axes[:3]), *(dps * value for value in axes[3:]))


@pytest.mark.parametrize(
    "text",
    [
        imu_csv("ms,aX,aY,aZ,gX,gY,gZ", scaled(1000)),
        imu_csv(None, scaled(1000)),
        imu_csv("ms,ax,ay,az,gx_rads,gy_rads,gz_rads", scaled(9.80665, math.pi / 180)),
        imu_csv(
            None,
            lambda ms, *a: [
                "t = {} | aX = {} | aY = {} | aZ = {} | gX = {} | gY = {} | gZ = {}".format(ms, *a)
            ],
        ),
    ],
    ids=range(4),
)
def test_gravity_gives_the_accelerometers_unit(tmp_path, text):
    assert same(read(save(tmp_path, text)), IMU)


@pytest.mark.parametrize(
    "text",
    [
        imu_csv("ms,ax_g,ay_g,az_g,gx_dps,gy_dps,gz_dps", scaled(1000)),
        imu_csv("ms,ax_g,ay_g,az_g,gx_dps,gy_dps,gz_dps", scaled(9.80665)),
        imu_csv("n,ms,ax,ay,az,gx,gy,gz,temp", lambda *row: (7, *scaled(9.80665, math.pi / 180)(*row), 21)),
        imu_csv("ms,ax_mg,ay_mg,az_mg,gx_rads,gy_rads,gz_rads", scaled(1, math.pi / 180)),
        imu_csv("ms,ax_g,ay_g,az_g,gx_mdps,gy_mdps,gz_mdps", scaled(1000, 1000)),
    ],
    ids=range(5),
)
def test_the_columns_that_a_doubt_about_units_advises_are_right(tmp_path, text):
    path = save(tmp_path, text)

    with pytest.raises(UserError, match="units are in doubt") as doubt:
        read(path)
    advice = re.search(r"--columns ([\w,-]+)", str(doubt.value))[1]
    assert same(read(path, Hints(columns=advice)), IMU)


@pytest.mark.parametrize("g", [16384, 0.01])
def test_an_accelerometer_that_shows_no_gravity_is_refused(tmp_path, g):
    with pytest.raises(UserError, match="not 1 g"):
        read(save(tmp_path, imu_csv(spell=lambda ms, *axes: scaled(g)(ms / 1000, *axes))))


@pytest.mark.parametrize(
    "header", [None, "time,x,y,z", "Time (ms),Acceleration x,Acceleration y,Acceleration z"]
)
def test_three_axes_are_told_that_the_gyro_is_missing(tmp_path, header):
    with pytest.raises(UserError, match="the gyro's columns are missing"):
        read(save(tmp_path, imu_csv(header, lambda ms, *axes: (ms, *axes[:3]))))


def test_the_columns_that_an_unknown_table_advises_fit_it(tmp_path):
    path = save(tmp_path, logged("{ms},21.5,3,{g:.3f}"))

    with pytest.raises(UserError, match="--columns time,-,-,grams"):
        read(path, counts_per_gram=None)
    assert same(read(path, Hints(columns="time,-,-,grams")), GRAMS, within=1e-4)


def test_one_weight_with_a_decimal_comma_asks_for_the_mark(tmp_path):
    path = save(tmp_path, logged("19:04:{at} -> {g:.3f}").replace(".", ","))

    with pytest.raises(UserError, match="--decimal comma"):
        read(path)
    assert same(read(path, Hints(decimal=",")), GRAMS, within=1e-4)


@pytest.mark.parametrize(
    "row", ["#VALUE!,#VALUE!", "#N/A,#N/A", "#WERT!,5", "#DIV/0!,", "#NV,#NV", "Err:502,1", "####,5"]
)
def test_a_spreadsheets_errors_are_skipped_with_a_note_and_comments_without(towerkeeper, tmp_path, row):
    text = load_csv().replace("\n1.2,", f"\n{row}\n# NOTE, again\n#TODO\n{row}\n1.2,")

    ran = towerkeeper("detect", save(tmp_path, text), *BARE)

    assert (ran.status, ran.out.count("placed")) == (0, 2)
    assert "line 102: skipped a row that lacks a value, and 1 more" in ran.err


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_a_weight_that_never_stands_still_is_no_quiet_evening(towerkeeper, tmp_path, flags):
    rows = [(n / 80, 0.02 * n * n) for n in range(320)]

    ran = towerkeeper("detect", save(tmp_path, logged("{s},{g:.1f}", rows=rows)), *GAME, *flags)

    assert (ran.status, ran.out) == (0, "")
    assert "never stood still, so there was no zero" in ran.err


def test_two_glued_readings_are_told_apart_by_the_columns_that_are_advised(tmp_path):
    path = save(tmp_path, load_csv(None, "left: 4983right: {counts}"))

    with pytest.raises(UserError, match=r"'left: 4983 \| right: .*--columns -,counts,"):
        read(path, Hints(rate_hz=80))
    assert [counts for _, counts in read(path, Hints("-,counts", rate_hz=80))] == [c for _, c in load_rows()]


@pytest.mark.parametrize(("bits", "lowest"), [(16, -(2**15)), (16, 0), (24, 0), (24, -(2**23)), (32, 0)])
def test_counts_that_wrap_around_are_unwrapped_with_a_note(towerkeeper, tmp_path, bits, lowest):
    rows = [(ms, (counts + 470_000) % 2**bits + lowest) for ms, counts in load_rows()]

    ran = towerkeeper("detect", save(tmp_path, load_csv(rows=rows)), *BARE, "--json")

    assert [round(json.loads(line)["grams"]) for line in ran.out.splitlines()] == [9, 4]
    assert f"wrap around at {bits} bits" in ran.err


@pytest.mark.parametrize("spike", [0, -1, 2**23 - 1, -(2**23)])
def test_a_spike_is_no_wrap(tmp_path, spike):
    rows = [(ms, spike if ms == 1200 else counts) for ms, counts in load_rows()]

    assert [counts for _, counts in read(save(tmp_path, load_csv(rows=rows)))] == [c for _, c in rows]


@pytest.mark.parametrize(
    ("g", "dps", "warning"),
    [
        (1, 1, ""),
        (1, 2, "turns 2"),
        (1, -1, "turns -1"),
        (1, math.pi / 180, "turns 0.01"),
        (2, 1, "reads 2 g"),
    ],
)
def test_an_imu_that_cannot_be_right_gets_a_warning(towerkeeper, tmp_path, g, dps, warning):
    text = imu_csv("ms,ax_g,ay_g,az_g,gx_dps,gy_dps,gz_dps", scaled(g, dps))

    ran = towerkeeper("detect", save(tmp_path, text), "--game", "tipsy-tower")

    assert warning in ran.err if warning else not ran.err


def test_an_imu_that_is_shaken_hard_gets_no_warning_about_its_gyro(towerkeeper, tmp_path):
    def on_a_buzzer(ms, ax, *others):
        """A vibration of 3 g leaves means that look like leans, though nothing has turned."""
        buzz = (3 * (-1) ** (ms // 5) + 0.2 * (-1) ** (ms // 250)) * (1000 <= ms < 3000)
        return ms / 1000, round(ax + buzz, 3), *others

    ran = towerkeeper("detect", save(tmp_path, imu_csv(spell=on_a_buzzer)), "--game", "tipsy-tower")

    assert (ran.status, ran.err) == (0, "")


def at_rate(hertz):
    return logged("{s:.7f},{g}", "time_s,g", [(n / hertz, n % 7) for n in range(4500)])


@pytest.mark.parametrize(
    ("limit", "file_of"),
    [
        (4096, lambda n: load_csv().replace("\n1.2,", f"\r\n{'#' * n}\r\n1.2,")),
        (64, lambda n: load_csv("time_s,counts" + ",x" * (n - 2), "{s},{counts}" + ",1" * (n - 2))),
        (1000, lambda n: "boot\n" * n + load_csv()),
        (1000, lambda n: "boot step 7\n" * n + load_csv(None)),
        (2000, at_rate),
        (10, lambda n: load_csv().replace("\n1.2,", "\n0.1,5" * n + "\n1.2,")),
        (10000, lambda n: load_csv().replace("\n1.2,", "\n" * n + "\n1.2,")),
    ],
    ids=range(7),
)
def test_a_limit_holds_exactly_and_names_itself(tmp_path, limit, file_of):
    assert len(read(save(tmp_path, file_of(limit)))) in (750, 4500)
    with pytest.raises(UserError, match=rf"limit of {limit}\b|\b{limit} [a-z ]+, the limit"):
        read(save(tmp_path, file_of(limit + 1)))


def test_a_gzip_file_may_unpack_to_exactly_a_hundred_times_its_size(tmp_path):
    def packed(size):
        text = (load_csv() + ("#" * 99 + "\n") * 10_000)[:size]
        return save(tmp_path, gzip.compress(text.encode()).ljust(9000, b"\0"))  # gzip passes over the zeros.

    assert len(read(packed(900_000))) == 750
    with pytest.raises(UserError, match="over 100 times its size, the limit"):
        read(packed(900_001))
