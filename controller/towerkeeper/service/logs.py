"""Internal: formats log lines for systemd's journal or for a terminal."""

import logging
import os
import re
import sys
from functools import lru_cache
from typing import TextIO

from towerkeeper.service.token_bucket import Bucket
from towerkeeper.text import plain
from towerkeeper_hw.clock import Clock, SystemClock

BURST = 5
"""Repeats that are shown in full: enough to see that something flaps, and how fast."""
REPEAT_EVERY_S = 60.0
"""After the burst. A fault that lasts all day then writes about 100 kB to the SD card."""
REMEMBERED = 256
"""Kinds of message. The one that has been silent longest is forgotten first."""

_SYSLOG_PRIORITIES = {"CRITICAL": 2, "ERROR": 3, "WARNING": 4, "INFO": 6, "DEBUG": 7}


def configure_logging() -> None:
    """Sends all logging, and Python's warnings, to standard error."""
    logging.basicConfig(level=logging.INFO, handlers=[LogHandler(sys.stderr, SystemClock())], force=True)
    logging.captureWarnings(True)


class LogHandler(logging.StreamHandler[TextIO]):
    """Writes records as plain text, and thins out those that repeat."""

    terminator = ""

    def __init__(self, stream: TextIO, clock: Clock) -> None:
        super().__init__(stream)
        self._clock, self._to_journal = clock, _is_journal(stream)
        self._bucket_of = lru_cache(REMEMBERED)(lambda *_: Bucket())

    def format(self, record: logging.LogRecord) -> str:
        message, level, formatter = record.getMessage(), record.levelno, logging.Formatter()
        # Warnings that differ only in their numbers are one fault. Other messages must match exactly.
        bucket = self._bucket_of(level, re.sub(r"\d+", "0", message) if level >= logging.WARNING else message)
        if not bucket.take(self._clock.now(), per_s=1 / REPEAT_EVERY_S, burst=BURST):
            return ""
        lines = [f"{message} (and {bucket.refused} more like it)" if bucket.refused else message]
        bucket.refused = 0
        if trace := record.exc_text or (record.exc_info and formatter.formatException(record.exc_info)):
            lines += [f"  {line}" for line in trace.split("\n")]
        if self._to_journal:
            prefix = f"<{_SYSLOG_PRIORITIES.get(record.levelname, 6)}>"
        else:
            prefix = f"{formatter.formatTime(record, '%H:%M:%S')} {record.levelname.lower():<7} "
        # Control characters are spelt out, so that no text can forge a line or steer a terminal.
        return "".join(f"{prefix}{plain(line)}\n" for line in lines)


def _is_journal(stream: TextIO) -> bool:
    """Children inherit JOURNAL_STREAM whatever their output is, so it must name this very stream."""
    try:
        file = os.fstat(stream.fileno())
    except OSError:
        return False
    return os.environ.get("JOURNAL_STREAM") == f"{file.st_dev}:{file.st_ino}"
