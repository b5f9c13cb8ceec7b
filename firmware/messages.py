"""Messages over USB serial. docs/firmware.md describes them."""

import select
import sys
from binascii import crc32

MAX_LINE_BYTES = 400
# Reading is slow, so a long line is taken in parts, with a look at the scale between them.
BYTES_PER_POLL = 32


def checksum(body: bytes) -> bytes:
    return f"{crc32(body):08x}".encode()


def parse(line: bytes) -> tuple[str, list[int]] | None:
    body = line[:-9]
    if line[-9:] != b"*" + checksum(body):
        return None
    try:
        word, *fields = body.decode().split(" ")
        numbers = [int(field) for field in fields]
    except (ValueError, UnicodeError):
        return None
    return None if any(number < 0 for number in numbers) else (word, numbers)


class Messages:
    def __init__(self) -> None:
        self._poller = select.poll()
        self._poller.register(sys.stdin, select.POLLIN)
        self._byte = bytearray(1)
        self._line = bytearray()

    def send(self, word: str, *numbers: int) -> None:
        body = " ".join([word] + [str(number) for number in numbers]).encode()
        sys.stdout.buffer.write(b"$" + body + b"*" + checksum(body) + b"\n")

    def poll(self) -> tuple[str, list[int]] | None:
        """The next whole, unharmed message, if there is one. Never waits."""
        for _ in range(BYTES_PER_POLL):
            if not any(self._poller.ipoll(0)):  # poll() would make garbage, and collecting it delays samples
                break
            sys.stdin.buffer.readinto(self._byte)
            if self._byte == b"\n":
                line, self._line = bytes(self._line), bytearray()
                return parse(line)
            if self._byte == b"$" or len(self._line) >= MAX_LINE_BYTES:
                self._line = bytearray()
            else:
                self._line.extend(self._byte)
        return None
