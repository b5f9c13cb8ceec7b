"""Internal: says one line at a time, through espeak-ng and ALSA."""

import logging
import re
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import SimpleQueue
from subprocess import DEVNULL, PIPE, Popen
from typing import Self

from towerkeeper.config import Speech

log = logging.getLogger(__name__)

SOUND_CARDS = Path("/proc/asound")
# Minutes of speech, and still less than a pipe holds, so that handing it over never waits.
LONGEST_LINE = 4000

# espeak-ng obeys what follows a control character, and reads what is in double brackets as phonemes.
# Every bracket goes, since it overlooks a soft hyphen between two.
_NOT_TEXT = re.compile(r"[\x00-\x1f\x7f-\x9f\[\]]")


def as_text(line: str) -> bytes:
    return _NOT_TEXT.sub(" ", line[:LONGEST_LINE]).encode(errors="replace")


def likeliest_device(cards: Path = SOUND_CARDS) -> str:
    """A USB speaker if there is one, since on a Pi ALSA's default is HDMI or the jack."""
    usb = (mark.parent for mark in sorted(cards.glob("card[0-9]*/usbid")))
    playing = (card.name.removeprefix("card") for card in usb if (card / "pcm0p").exists())
    return next((f"plughw:{number}" for number in playing), "default")


class Utterance:
    """One line, on its way from espeak-ng through aplay. Raises OSError if either cannot be run."""

    def __init__(self, line: str, speech: Speech) -> None:
        voice = ["-v", speech.voice, "-s", str(speech.words_per_minute)]
        device = speech.device or likeliest_device()
        with ExitStack() as started:
            maker = self._run(started, ["espeak-ng", "--stdin", "--stdout", "-b", "1", *voice], PIPE, PIPE)
            assert maker.stdin
            assert maker.stdout
            with maker.stdout, suppress(BrokenPipeError), maker.stdin:
                player = self._run(started, ["aplay", "-q", "-D", device], maker.stdout.fileno(), DEVNULL)
                maker.stdin.write(as_text(line))
            self._processes, self._started = (maker, player), started.pop_all()

    def wait(self) -> None:
        for process in self._processes:
            process.wait()

    def cut(self) -> str | None:
        """Ends it, and returns why it had failed, if it had."""
        with self._started:
            for process in self._processes:
                if (process.poll() or 0) > 0 and process.stderr:
                    return process.stderr.read().decode(errors="replace").strip().rpartition("\n")[2]
        return None

    @staticmethod
    def _run(started: ExitStack, command: list[str], stdin: int, stdout: int) -> Popen[bytes]:
        process = started.enter_context(Popen(command, stdin=stdin, stdout=stdout, stderr=PIPE))
        started.callback(process.kill)
        return process


class Speaker:
    """A new line cuts off the last. Each tries afresh, so a speaker may be plugged in at any time."""

    def __init__(self, speech: Speech) -> None:
        self._speech = speech
        self._lines: SimpleQueue[str | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._speak, name="speaker")
        self._told: set[str] = set()

    def say(self, line: str) -> None:
        """Only hands over. Any thread may call it."""
        if self._speech.enabled:
            self._lines.put(line)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._lines.put(None)
        self._thread.join()

    def _speak(self) -> None:
        utterance = None
        while True:
            line = self._lines.get()
            if utterance:
                self._tell(utterance.cut())
                utterance = None
            if line is None:
                return
            try:
                utterance = Utterance(line, self._speech) if self._lines.empty() else None
            except OSError as error:
                self._tell(str(error))

    def _tell(self, failure: str | None) -> None:
        if failure and failure not in self._told:
            self._told.add(failure)
            log.info("Playing without speech. %s", failure)
