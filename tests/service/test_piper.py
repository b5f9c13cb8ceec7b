"""Real Piper, to ALSA's device that is a file. `.ci/run` shows how to install it for these tests."""

import os
from array import array
from pathlib import Path

import pytest

from tests.service.test_speaker import children, to_file, until
from towerkeeper.service.speaker import Speaker, Utterance

PIPER = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "towerkeeper/piper"
WAV_HEADER_BYTES = 44


@pytest.fixture
def sound(tmp_path, program):
    program("espeak-ng")
    program("aplay")
    return tmp_path / "sound"


def by_espeak(line, sound):
    Utterance(line, to_file(sound)).wait()
    samples = sound.read_bytes()
    sound.unlink()
    return samples


def heard(sound, samples):
    return sound.exists() and samples in sound.read_bytes()


def test_espeak_speaks_until_piper_is_ready_and_what_is_rendered_is_kept(sound, tmp_path):
    if not (PIPER / "bin/piper").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"Piper is not installed in {PIPER}")
    speech, cache, others = to_file(sound, piper_folder=str(PIPER)), tmp_path / "cache", children()
    robotic = by_espeak("Red, roll.", sound)

    with Speaker(lambda: speech, cache) as speaker:
        speaker.say("Red, roll.")
        until(lambda: heard(sound, robotic))
        speaker.prepare(["That was close!"])
        until(lambda: len(list(cache.glob("*.wav"))) == 2)
    assert children() == others

    rendered = [file.read_bytes()[WAV_HEADER_BYTES:] for file in cache.glob("*.wav")]
    assert all(len(each) > 20_000 and max(array("h", each)) > 5000 for each in rendered)
    with Speaker(lambda: speech, cache) as speaker:
        speaker.say("That was close! Red, roll.")
        until(lambda: all(heard(sound, each) for each in rendered))


def test_a_piper_that_fails_is_logged_and_espeak_goes_on(sound, tmp_path, caplog):
    (tmp_path / "voices").mkdir()
    (tmp_path / "voices/lost.onnx").touch()
    robotic = by_espeak("Red, roll.", sound)

    with Speaker(lambda: to_file(sound, piper_folder=str(tmp_path)), tmp_path / "cache") as speaker:
        speaker.say("Red, roll.")
        until(lambda: heard(sound, robotic) and caplog.records)

    assert "Piper has stopped" in caplog.text
    assert "bin/piper" in caplog.text
