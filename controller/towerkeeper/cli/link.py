"""`towerkeeper link`"""

import json
import os
from pathlib import Path
from typing import Annotated

import segno
from typer import Option

from towerkeeper.cli._options import AsJson, ConfigFile, StateFolder
from towerkeeper.config import SYSTEM_CONFIG, load_config, state_folder
from towerkeeper.errors import UserError
from towerkeeper.web.addresses import is_everywhere, is_loopback, local_name, network_addresses, url
from towerkeeper.web.card import STAY_CONNECTED, draw_card, read_hotspot
from towerkeeper.web.key import Rank, ensure_key, replace_key

STDOUT = Path("-")


def link(
    config: ConfigFile = None,
    state: StateFolder = None,
    host: Annotated[str | None, Option(help="Where the service listens, if not as in the config.")] = None,
    port: Annotated[int | None, Option(min=1, max=65535, help="Its port, if not as in the config.")] = None,
    guest: Annotated[
        bool,
        Option("--guest", help="Give the guests' key, which plays but cannot calibrate or edit History."),
    ] = False,
    new_key: Annotated[
        bool, Option("--new-key", help="Replace both keys, or with --guest only theirs.")
    ] = False,
    card: Annotated[
        Path | None, Option(metavar="FILE.svg", help="Write a card to print; - is stdout.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print the page's address as a QR code that carries the key."""
    settings, folder = load_config(config), state_folder(state)
    host = settings.web.host if host is None else host
    port = port or settings.web.port
    if card and card != STDOUT and card.suffix.lower() != ".svg":
        raise UserError(f"The card is an SVG file. Name it {card.stem or 'card'}.svg.")
    hotspot = read_hotspot((config or SYSTEM_CONFIG).with_name("hotspot.toml"))
    key = _key(folder, Rank.GUEST if guest else Rank.OWNER, new_key)

    def link_to(name: str) -> str:
        return f"{url(name, port)}?key={key}"

    # `run --host` may have opened a service that the config keeps on loopback, so offer the network too.
    names = [local_name(), *network_addresses()] if is_everywhere(host) or is_loopback(host) else [host]
    drawing = draw_card(
        settings.table.name, link_to(names[0]), hotspot, link_to(hotspot.address) if hotspot else ""
    )
    if card == STDOUT:
        print(drawing, end="")
        return
    if card:
        _write_privately(card, drawing)
    if hotspot:
        # While the hotspot is open, its address is the surest way in. At home it leads nowhere.
        is_open = hotspot.address in network_addresses()
        names = list(dict.fromkeys([hotspot.address, *names] if is_open else [*names, hotspot.address]))
    links = [link_to(name) for name in names]
    if as_json:
        print(json.dumps({"url": links[0], "others": links[1:], "key": key}))
        return
    _show(links)
    if hotspot:
        print(f"\nFor {hotspot.address}, join the Wi-Fi {hotspot.ssid!r}. Its password is {hotspot.password}")
        print(*STAY_CONNECTED, sep="\n")
    if is_loopback(host):
        print(f"\nA service on {host} answers only this machine, at {url(host, port)}")
        print('To let phones in, start it with --host 0.0.0.0, or set web.host = "0.0.0.0".')
    if card:
        powers = "can play" if guest else "can play and calibrate. For a card that only plays, add --guest"
        print(f"\nThe card is in {card}. Whoever holds it {powers}.")


def _key(folder: Path, rank: Rank, new: bool) -> str:
    try:
        return replace_key(folder, rank) if new else ensure_key(folder, rank)
    except OSError as error:
        raise UserError(
            f"Cannot keep the key in {folder}: {error.strerror}. Try again with sudo, or check --state."
        ) from error


def _show(links: list[str]) -> None:
    """Two codes at most: by name, and by number for a phone that knows no .local names."""
    for number, address in enumerate(links):
        if number == 1:
            print("\nIf that does not open:")
        if number < 2:
            try:
                segno.make_qr(address).terminal(compact=True, border=2)
            except UnicodeEncodeError:
                segno.make_qr(address).terminal(border=2)
        print(address)


def _write_privately(path: Path, text: str) -> None:
    try:
        with open(path, "w", encoding="utf-8", opener=lambda name, how: os.open(name, how, 0o600)) as file:
            file.write(text)
    except OSError as error:
        raise UserError(f"Cannot write the card {path}: {error.strerror}.") from error
