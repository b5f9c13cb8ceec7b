from playwright.sync_api import expect

from tests.recordings.made_up import SETUP, load_csv, save
from tests.recordings.playback_harness import PlaybackHarness
from tests.web import served


def test_a_recording_takes_the_virtual_tables_place(screens, serving, monkeypatch, tmp_path):
    (recording := tmp_path / "monday").mkdir()
    save(recording, SETUP, "recording.toml")
    save(recording, load_csv())
    monkeypatch.setattr(served, "Harness", lambda folder, config: PlaybackHarness(folder, recording, config))
    rig = serving()
    rig.start("teeter-tower", "Red", "Blue")

    screen = screens(rig.url)

    expect(screen.page.locator(".virtual .intro")).to_contain_text("monday has ended")
    expect(screen.call).to_contain_text("die")
    expect(screen.button("Press Roll")).to_be_visible()
    expect(screen.button("Knock")).to_be_hidden()
