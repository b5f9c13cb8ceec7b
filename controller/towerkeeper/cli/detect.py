import sys

import msgspec

from towerkeeper.cli import _recording as options
from towerkeeper.cli._options import AsJson
from towerkeeper.detect import Event
from towerkeeper.recordings.reader import Recording
from towerkeeper.text import plain


@options.takes_a_recording
def detect(recording: Recording, as_json: AsJson = False) -> None:
    """Print the events that the detector finds in a recording."""
    detector = recording.detector()
    events = 0
    for imu, load in options.with_progress(recording):
        for event in detector.feed_arrays(imu, load):
            print(msgspec.json.encode(event).decode() if as_json else _for_people(event))
            events += 1
    for note in (blind := recording.never_still(detector.memory)):
        print(plain(note), file=sys.stderr)
    if not (events or blind or as_json):
        print("Nothing happened.")


def _for_people(event: Event) -> str:
    grams = f"{event.grams:+.1f} g" if event.grams else ""  # A fall is reported before it is weighed.
    what = event.event + ("" if event.sure else "?")
    delay_ms = 1000 * (event.known_at - event.at)
    # Cut, not rounded: nothing is called 100% sure that is not.
    how = f"{int(1000 * event.confidence) / 10:5.1f}%  told in {delay_ms:4.0f} ms"
    return f"{event.at:9.2f} s  {what:<8} {grams:>10}  {how}  {event.why}".rstrip()
