"""Internal: formats log lines for systemd's journal or for a terminal."""

import logging
import os
import re
import sys
from typing import TextIO

from towerkeeper.service.token_bucket import Bucket, Buckets
from towerkeeper.text import plain
from towerkeeper_hw.clock import Clock, SystemClock

BURST = 5
"""Repeats that are shown in full: enough to see that something flaps, and how fast."""
REPEAT_EVERY_S = 60.0
"""After the burst. A fault that lasts all day then writes about 100 kB to the SD card."""
REMEMBERED = 256
"""Kinds of message. The one that has been silent longest is forgotten first."""

_SYSLOG_PRIORITIES = {"CRITICAL": 2, "ERROR": 3, "WARNING": 4, "INFO": 6, "DEBUG": 7}


def configure_logging(level: int = logging.INFO) -> None:
    """Sends all logging, and Python's warnings, to standard error."""
    logging.basicConfig(level=level, handlers=[LogHandler(sys.stderr, SystemClock())], force=True)
    logging.captureWarnings(True)


class LogHandler(logging.Handler):
    """Writes records as plain text, and thins out those that repeat."""

    def __init__(self, stream: TextIO, clock: Clock) -> None:
        super().__init__()
        self._stream = stream
        self._clock = clock
        self._to_journal = _is_journal(stream)
        self._buckets = Buckets(REMEMBERED)

    def emit(self, record: logging.LogRecord) -> None:
        try:
            message = record.getMessage()
            bucket = self._bucket(record.levelno, message)
            if not bucket.take():
                return
            if bucket.refused:
                message += f" (and {bucket.refused} more like it)"
            bucket.refused = 0
            self._write(record, message)
        except Exception:  # noqa: BLE001  as in every handler: a log line must not stop its caller
            self.handleError(record)

    def _bucket(self, level: int, message: str) -> Bucket:
        # Warnings that differ only in their numbers are one fault. Other messages must match exactly.
        kind = (level, re.sub(r"\d+", "0", message) if level >= logging.WARNING else message)
        return self._buckets.of(kind, self._clock.now(), per_s=1 / REPEAT_EVERY_S, burst=BURST)

    def _write(self, record: logging.LogRecord, message: str) -> None:
        formatter = logging.Formatter()
        lines = [message]
        if trace := record.exc_text or (record.exc_info and formatter.formatException(record.exc_info)):
            lines += [f"  {line}" for line in trace.split("\n")]
        if self._to_journal:
            prefix = f"<{_SYSLOG_PRIORITIES.get(record.levelname, 6)}>"
        else:
            prefix = f"{formatter.formatTime(record, '%H:%M:%S')} {record.levelname.lower():<7} "
        # Control characters are spelt out, so that no text can forge a line or steer a terminal.
        self._stream.write("".join(f"{prefix}{plain(line)}\n" for line in lines))
        self._stream.flush()


def _is_journal(stream: TextIO) -> bool:
    """Children inherit JOURNAL_STREAM whatever their output is, so it must name this very stream."""
    try:
        file = os.fstat(stream.fileno())
    except OSError:
        return False
    return os.environ.get("JOURNAL_STREAM") == f"{file.st_dev}:{file.st_ino}"
