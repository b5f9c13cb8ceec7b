"""What this machine is called, and where it can be reached."""

import fcntl
import ipaddress
import socket
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

SIOCGIFADDR = 0x8915
ADDRESS_FILE = ".address"  # A backup leaves out hidden files.


def is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"


def is_everywhere(host: str) -> bool:
    return host in ("", "0.0.0.0", "::")


def local_name() -> str:
    """What mDNS calls this machine."""
    return socket.gethostname().partition(".")[0].lower() + ".local"


def url(host: str, port: int) -> str:
    name = local_name() if is_everywhere(host) else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}/"


@contextmanager
def announced(folder: Path, host: str, port: int) -> Iterator[None]:
    """Notes in the state folder where commands on this machine can reach the service."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    with suppress(OSError):  # A disk in trouble must not stop a game.
        (folder / ADDRESS_FILE).write_text(f"{host} {port}\n")
    try:
        yield
    finally:
        with suppress(OSError):
            (folder / ADDRESS_FILE).unlink()


def network_addresses() -> list[str]:
    """The IPv4 address of each interface but loopback. It asks the kernel, and sends nothing."""
    found = []
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        for _, interface in socket.if_nameindex():
            try:
                answer = fcntl.ioctl(probe, SIOCGIFADDR, struct.pack("40s", interface.encode()))
            except OSError:
                continue  # It is down, or has no address.
            found.append(socket.inet_ntoa(answer[20:24]))
    return [address for address in found if not is_loopback(address)]
