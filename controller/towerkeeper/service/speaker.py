"""Internal: says one line at a time, through espeak-ng or Piper, and ALSA."""

import logging
import re
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import SimpleQueue
from subprocess import DEVNULL, PIPE, Popen, run
from typing import Self

from towerkeeper.config import Speech
from towerkeeper.service.piper import Piper, chosen_voice

log = logging.getLogger(__name__)

ESPEAK = ("espeak-ng", "--stdin", "--stdout", "-b", "1")
SOUND_CARDS = Path("/proc/asound")
# Minutes of speech, and still less than a pipe holds, so that handing it over never waits.
LONGEST_LINE = 4000

# espeak-ng obeys what follows a control character, and reads what is in double brackets as phonemes.
# Every bracket goes, since it overlooks a soft hyphen between two.
_NOT_TEXT = re.compile(r"[\x00-\x1f\x7f-\x9f\[\]]")


def as_text(line: str) -> str:
    return _NOT_TEXT.sub(" ", line[:LONGEST_LINE]).encode(errors="replace").decode()


def espeak_lacks(voice: str) -> bool:
    """False if espeak-ng is not installed, since then nobody can tell."""
    with suppress(OSError):
        return run(["espeak-ng", "-q", "-v", voice, ""], capture_output=True).returncode != 0
    return False


def likeliest_device(cards: Path = SOUND_CARDS) -> str:
    """A USB speaker if there is one, since on a Pi ALSA's default is HDMI or the jack."""
    usb = (mark.parent for mark in sorted(cards.glob("card[0-9]*/usbid")))
    playing = (card.name.removeprefix("card") for card in usb if (card / "pcm0p").exists())
    return next((f"plughw:{number}" for number in playing), "default")


class Utterance:
    """One line on its way through aplay, from `files` or else from espeak-ng. It may raise OSError."""

    def __init__(self, line: str, speech: Speech, files: Sequence[Path] = ()) -> None:
        play = ["aplay", "-q", "-D", speech.device or likeliest_device()]
        voice = ["-v", speech.voice, "-s", str(speech.words_per_minute), "-a", str(speech.volume)]
        self._processes: list[Popen[bytes]] = []
        with ExitStack() as started:
            if files:
                self._run(started, [*play, *map(str, files)], DEVNULL, DEVNULL)
            else:
                maker = self._run(started, [*ESPEAK, *voice], PIPE, PIPE)
                assert maker.stdin
                assert maker.stdout
                with maker.stdout, suppress(BrokenPipeError), maker.stdin:
                    self._run(started, play, maker.stdout.fileno(), DEVNULL)
                    maker.stdin.write(as_text(line).encode())
            self._started = started.pop_all()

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

    def _run(self, started: ExitStack, command: list[str], stdin: int, stdout: int) -> Popen[bytes]:
        process = started.enter_context(Popen(command, stdin=stdin, stdout=stdout, stderr=PIPE))
        started.callback(process.kill)
        self._processes.append(process)
        return process


class Speaker:
    """A new line cuts off the last. Each tries afresh, so a speaker may be plugged in at any time."""

    def __init__(self, settings: Callable[[], Speech], cache: Path | None = None) -> None:
        """`settings` is asked before each line. Piper speaks only if there is a `cache` for its files."""
        self._settings, self._cache = settings, cache
        self._piper: Piper | None = None
        self._piper_for: object = None
        self._lines: SimpleQueue[str | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._speak, name="speaker")
        self._logged: set[str] = set()

    def say(self, line: str) -> None:
        """Only hands over. Any thread may call it. An empty line silences the last."""
        self._lines.put(line)

    def prepare(self, lines: Iterable[str]) -> None:
        """These may be said next. They are read only if Piper is in use."""
        if piper := self._piper:
            piper.prepare(map(as_text, lines))

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._lines.put(None)
        self._thread.join()
        if self._piper:
            self._piper.close()

    def _speak(self) -> None:
        utterance = None
        while True:
            line = self._lines.get()
            if utterance:
                self._log_once(utterance.cut())
                utterance = None
            if line is None:
                return
            try:
                utterance = self._utter(line) if line and self._lines.empty() else None
            except OSError as error:
                self._log_once(str(error))

    def _utter(self, line: str) -> Utterance | None:
        speech = self._settings()
        voice = chosen_voice(speech)
        if self._cache and (speech, voice) != self._piper_for:
            if self._piper:
                self._piper.close()
            self._piper = Piper(speech, voice, self._cache) if voice else None
            self._piper_for = speech, voice
        if not speech.enabled:
            return None
        return Utterance(line, speech, self._piper.files(as_text(line)) if self._piper else ())

    def _log_once(self, failure: str | None) -> None:
        if failure and failure not in self._logged:
            self._logged.add(failure)
            log.info("Playing without speech. %s", failure)
