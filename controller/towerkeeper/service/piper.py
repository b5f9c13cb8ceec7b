"""Internal: has Piper render sentences to files, ahead of need.

Piper is under the GPL and takes some 240 MB, so it is never imported: it runs as a program of its own.
"""

import hashlib
import logging
import re
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from tempfile import TemporaryDirectory

from towerkeeper.config import Speech
from towerkeeper.cues.speech import sentences
from towerkeeper.store.folder import replacing

log = logging.getLogger(__name__)

MOST_FILES = 600  # About 40 MB.
MOST_STARTS = 3


def installed_voices(speech: Speech) -> list[str]:
    """The one that was installed last is first."""
    models = [path for path in Path(speech.piper_folder, "voices").glob("*.onnx") if path.is_file()]
    return [path.stem for path in sorted(models, key=lambda path: -path.stat().st_mtime)]


def chosen_voice(speech: Speech) -> str:
    """Empty if espeak-ng is to do all the speaking."""
    return next((name for name in installed_voices(speech) if speech.piper_voice in (None, name)), "")


class Piper:
    """No method but `close` waits for the program. Lines must be plain text, with no line break."""

    def __init__(self, speech: Speech, voice: str, cache: Path) -> None:
        folder, self._cache = Path(speech.piper_folder), cache
        self._command = [
            *("nice", "-n", "10", str(folder / "bin/piper"), "--model", str(folder / f"voices/{voice}.onnx")),
            *("--length-scale", str(Speech().words_per_minute / speech.words_per_minute)),
            *("--volume", str(speech.volume / 100)),
        ]
        self._forecast: list[str] = []
        self._missed = ""
        self._wake = threading.Event()
        self._process: Popen[str] | None = None
        self._closed = False
        self._thread = threading.Thread(target=self._work, name="piper")
        self._thread.start()

    def files(self, line: str) -> list[Path]:
        """One for each sentence, if all are ready. If not, there are none, and they will be next time."""
        files = [self._file(sentence) for sentence in sentences(line)]
        if all(file.exists() for file in files):
            return files
        self._missed = line
        self._wake.set()
        return []

    def prepare(self, lines: Iterable[str]) -> None:
        """They replace the last forecast."""
        self._forecast = list(lines)
        self._wake.set()

    def close(self) -> None:
        self._closed = True
        self._wake.set()
        while self._thread.is_alive():
            if process := self._process:
                process.kill()
            self._thread.join(0.1)

    def _file(self, sentence: str) -> Path:
        name = hashlib.blake2s(repr((self._command, sentence.strip())).encode(), digest_size=12).hexdigest()
        return self._cache / f"{name}.wav"

    def _work(self) -> None:
        for _ in range(MOST_STARTS):
            try:
                self._render()
            except OSError as error:
                if not self._closed:
                    log.warning("Piper has stopped, so espeak-ng speaks whatever is not ready. %s", error)
            if self._closed:
                return

    def _render(self) -> None:
        """Until it is closed. Piper writes one file for each line that it reads, and then logs its path."""
        self._cache.mkdir(exist_ok=True)
        for old in sorted(self._cache.glob("*.wav"), key=lambda path: -path.stat().st_mtime)[MOST_FILES:]:
            old.unlink()
        with TemporaryDirectory() as drafts, self._start(drafts) as piper:
            self._process = piper
            while sentence := self._next_sentence():
                draft = _ask(piper, sentence)
                with replacing(self._file(sentence), 0o600) as kept:
                    kept.write(draft.read_bytes())
                draft.unlink()

    def _next_sentence(self) -> str | None:
        """Waits until one is wanted. None once it is closed."""
        while not self._closed:
            for line in (*self._forecast, self._missed):
                for sentence in filter(str.strip, sentences(line)):
                    if not self._file(sentence).exists():
                        return sentence
            self._wake.wait()
            self._wake.clear()
        return None

    def _start(self, drafts: str) -> Popen[str]:
        command = [*self._command, "--output-dir", drafts]
        return Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=PIPE, encoding="utf-8")


def _ask(piper: Popen[str], sentence: str) -> Path:
    assert piper.stdin
    assert piper.stderr
    with suppress(BrokenPipeError):  # Its last line on stderr names the cause.
        print(sentence, file=piper.stdin, flush=True)
    said = ""
    for said in piper.stderr:
        if wrote := re.search(r"Wrote (.+\.wav)$", said):
            return Path(wrote[1])
    raise OSError(said.strip())
