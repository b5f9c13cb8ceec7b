import shutil
from pathlib import Path

import msgspec
import pytest

from tests.sim.bench import GAMES, Bench
from towerkeeper.sim.mock.table_file import FILE_NAME, TableFile

OWN_ACTS = {
    "tipsy-tower": ("lean", {"degrees": 5}),
    "teeter-tower": ("hop", {}),
    "tower-of-power": ("pour", {"grams": 40}),
}


def played(game):
    bench = Bench(game)
    bench.do("place", times=6)
    bench.do("drop")
    if game == "teeter-tower":
        bench.do("place")
    bench.do(OWN_ACTS[game][0], **OWN_ACTS[game][1])
    bench.do("move-rig")
    bench.do("warm", seconds=20)
    bench.do("wait", seconds=300)
    return bench


@pytest.mark.parametrize("game", GAMES)
def test_a_table_stands_again_as_it_stood(game, tmp_path):
    old, new = played(game), Bench(game)
    TableFile(tmp_path).save(old.table)

    assert TableFile(tmp_path).restore(new.table)
    new.run(2)

    assert new.table.sense(new.now) == pytest.approx(old.table.sense(old.now), abs=0.02)
    before, after = old.table.picture(), new.table.picture()
    for angle in ("tilt_degrees", "lean_degrees"):
        assert after.pop(angle) == pytest.approx(before.pop(angle), abs=0.2)
    assert after == before
    new.do("place")
    assert len({piece.id for piece in new.table.pieces + new.table.on_plate}) == len(old.table.pieces) + 2


@pytest.mark.parametrize(
    ("game", "grams", "pieces"),
    [("tipsy-tower", 155.07, 5), ("teeter-tower", 156.04, 6), ("tower-of-power", 901.44, 5)],
)
def test_a_table_that_0_2_0_saved_weighs_what_it_did_then(game, grams, pieces, tmp_path):
    shutil.copy(Path(__file__).with_name("format-1") / f"{game}.json", tmp_path / FILE_NAME)
    bench = Bench(game)

    assert TableFile(tmp_path).restore(bench.table)
    assert (bench.weighs(), len(bench.table.pieces)) == (pytest.approx(grams, abs=0.03), pieces)


def test_fallen_levels_can_be_rebuilt_after_a_restart(tmp_path):
    old, new = Bench("tower-of-power"), Bench("tower-of-power")
    old.do("place", times=2)
    old.do("place", grams=77)
    whole = old.table.grams
    old.do("knock", count=2)
    TableFile(tmp_path).save(old.table)

    TableFile(tmp_path).restore(new.table)
    new.do("rebuild")

    assert new.table.grams == whole


def test_an_elbow_on_the_table_is_not_kept(tmp_path):
    old, new, file = Bench("teeter-tower"), Bench("teeter-tower"), TableFile(tmp_path)
    file.save(old.table)
    old.table.do("lean-on", seconds=10)
    old.run(4)
    file.save(old.table)

    assert file.restore(new.table)
    assert old.table.tilt != 0 == new.table.tilt


@pytest.mark.parametrize(
    "damage",
    [{"pieces": 3}, {"own": {}}, {"pieces": [{"kind": "pawn", "grams": 0}]}, {"stand": {"warmth": 1e99}}],
)
def test_a_damaged_file_is_named_and_not_used(damage, tmp_path, caplog):
    table = Bench("tipsy-tower").table
    (tmp_path / FILE_NAME).write_bytes(msgspec.json.encode(msgspec.to_builtins(table.saved()) | damage))

    assert not TableFile(tmp_path).restore(table)
    assert FILE_NAME in caplog.text


def test_a_table_that_cannot_be_saved_says_so_once(tmp_path, caplog):
    (tmp_path / "file").touch()
    file, table = TableFile(tmp_path / "file"), Bench("tipsy-tower").table

    file.save(table)
    file.save(table)

    assert caplog.text.count("will not survive") == 1
