"""Every file of settings is read with the same limits, and no message passes its control characters on."""

import pytest

from towerkeeper.errors import UserError
from towerkeeper.files import MAX_SETTINGS_BYTES, read_toml
from towerkeeper.games.teeter_tower.tiles_file import load_tiles
from towerkeeper.store.calibration import load_calibration
from towerkeeper.store.names import load_names

DEEP = [
    "a = " + "[" * 5000,
    "a = " + "{a = " * 5000,
    "[web]\nport" + ".a" * 200_000 + " = 1",
    "[" + "a." * 40 + "a]",
]


@pytest.fixture(params=["config.toml", "hotspot.toml", "recording.toml"])
def complaint(request, towerkeeper, tmp_path):
    """What the command that reads the file says of a text."""

    def about(text):
        (tmp_path / "config.toml").touch()
        (tmp_path / "load.csv").write_text("time_s,grams\n0,1\n")
        (tmp_path / request.param).write_text(text)
        command = (
            ("detect", tmp_path) if "rec" in request.param else ("link", "--config", tmp_path / "config.toml")
        )
        ran = towerkeeper(*command)
        assert ran.status == 2
        return ran.err

    return about


@pytest.mark.parametrize("text", DEEP, ids=range(4))
def test_deep_toml_gets_a_message(complaint, text):
    assert "nests more than 32 deep, the limit" in complaint(text)


@pytest.mark.parametrize("text", DEEP, ids=range(4))
def test_deep_tile_faces_get_a_message(tmp_path, text):
    (tmp_path / "teeter-tiles.toml").write_text(text)

    with pytest.raises(UserError, match="nests more than 32 deep"):
        load_tiles(tmp_path)


@pytest.mark.parametrize(
    ("name", "load"), [("calibration.json", load_calibration), ("names.json", load_names)]
)
def test_deep_json_gets_a_message(tmp_path, name, load):
    (tmp_path / name).write_text("[" * 100_000)

    with pytest.raises(UserError, match="nests more than 32 deep"):
        load(tmp_path)


@pytest.mark.parametrize(
    "text", ['"\\u001b[2J\\n\\u009b\\u202e" = 1', "\x1b]0;\x07 = 1", 'game = "\\u001b[2J"'], ids=range(3)
)
def test_a_files_control_characters_are_spelt_out(complaint, text):
    assert complaint(text).removesuffix("\n").isprintable()


def test_a_deep_option_gets_a_message(towerkeeper):
    assert towerkeeper("autoplay", "tipsy-tower", "--option", "ball=" + "[" * 5000).status == 2


def test_control_characters_in_a_files_name_are_spelt_out(towerkeeper, tmp_path):
    assert "\\x1b[2J" in towerkeeper("detect", tmp_path / "\x1b[2J.csv").err


def test_the_limit_of_size_holds_to_the_byte(tmp_path):
    (path := tmp_path / "rig.toml").write_bytes("a = 1\r\n#é".encode().ljust(MAX_SETTINGS_BYTES))
    assert read_toml(path) == {"a": 1}

    path.write_bytes(path.read_bytes() + b"\n")
    with pytest.raises(ValueError, match="longer than 1048576 bytes, the limit"):
        read_toml(path)
