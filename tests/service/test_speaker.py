"""Real espeak-ng and aplay, on ALSA's device that is a file."""

import logging
import os
import time
from array import array
from contextlib import suppress
from pathlib import Path

import pytest

from towerkeeper.config import Speech
from towerkeeper.service.speaker import Speaker, Utterance, likeliest_device


@pytest.fixture(autouse=True)
def _programs(program):
    program("espeak-ng")
    program("aplay")


def to_file(path, **more):
    return Speech(device=f"file:FILE={path},FORMAT=raw", **more)


def until(condition):
    """Gives up only when a loaded machine cannot be the cause."""
    for _ in range(9000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("It never happened.")


def children():
    found = set()
    for task in Path("/proc/self/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):  # A thread lingers a moment after its `join`.
            found.update((task / "children").read_text().split())
    return found


@pytest.fixture
def sound(tmp_path):
    def of(line, **settings):
        utterance = Utterance(line, to_file(tmp_path / "sound", **settings))
        utterance.wait()
        assert utterance.cut() is None
        return (tmp_path / "sound").read_bytes()

    return of


@pytest.mark.parametrize(
    ("name", "as_if"),
    [
        ("[[h@l'oU]]", "h@l'oU"),
        ("[\xad[h@l'oU]]", "\xad h@l'oU"),
        ("\x010AAnn", "0AAnn"),  # The command for no volume.
        ("Ann\x00", "Ann"),
    ],
)
def test_a_name_is_no_phoneme_and_no_command(sound, name, as_if):
    assert sound(f"{name} rolled green.") == sound(f"{as_if} rolled green.")


@pytest.mark.parametrize("name", ["--version", "-q", "<prosody volume='0'>", "<!--", "$(true)", "🐙", "Дима"])
def test_a_name_is_no_option_and_no_markup(sound, name):
    def loud(samples):
        return len(samples.replace(b"\0", b""))

    assert loud(sound(f"{name} rolled green.")) > loud(sound("rolled green.")) + 2000


def test_the_volume_scales_the_sound(sound):
    full, half = (max(array("h", sound("Red, roll.", volume=volume))) for volume in (100, 50))

    assert half == pytest.approx(full / 2, rel=0.1)


def test_a_new_line_cuts_off_the_last_and_nothing_outlives_the_speaker(tmp_path):
    os.mkfifo(tmp_path / "deaf")  # Nobody reads it, so no line ever ends by itself.
    others = children()
    with Speaker(lambda: to_file(tmp_path / "deaf")) as speaker:
        speaker.say("Red, roll. " * 20)
        until(lambda: len(children() - others) == 2)
        first = children() - others

        speaker.say("Taken back. " * 20)

        until(lambda: len(children() - others - first) == 2)
        assert not children() & first
    assert children() == others


@pytest.mark.parametrize(
    ("speech", "path", "why"),
    [
        (Speech(device="plughw:31"), None, "aplay"),
        (Speech(device="null", voice="nobody"), None, "voice does not exist"),
        (Speech(), "", "espeak-ng"),
    ],
)
def test_what_keeps_it_silent_is_no_fault_and_is_logged_once(speech, path, why, caplog, monkeypatch):
    caplog.set_level(logging.INFO)
    if path is not None:
        monkeypatch.setenv("PATH", path)

    with Speaker(lambda: speech) as speaker:
        until(lambda: speaker.say("Red, roll.") or time.sleep(0.3) or caplog.records)
        speaker.say("Blue, roll.")

    [record] = caplog.records
    assert (record.levelname, why in record.message) == ("INFO", True)


def test_a_usb_speaker_comes_before_hdmi_and_a_microphone_is_none(tmp_path):
    def plug(card, *files):
        (tmp_path / card).mkdir()
        for name in files:
            (tmp_path / card / name).touch()
        return likeliest_device(tmp_path)

    assert plug("card0", "pcm0p") == "default"
    assert plug("card1", "usbid", "pcm0c") == "default"
    assert plug("card2", "usbid", "pcm0p") == "plughw:2"
