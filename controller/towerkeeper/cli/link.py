import json
from pathlib import Path
from typing import Annotated

import segno
from typer import Option

from towerkeeper.cli._options import AsJson, ConfigFile, MockState, StateFolder
from towerkeeper.config import SYSTEM_CONFIG, load_config, state_folder
from towerkeeper.errors import UserError, os_error_as
from towerkeeper.games import installed_games
from towerkeeper.service.settings import Settings
from towerkeeper.store.folder import recover
from towerkeeper.text import plain
from towerkeeper.web.addresses import is_everywhere, is_loopback, local_name, network_addresses, url
from towerkeeper.web.cheat_sheet import draw_crib
from towerkeeper.web.key import Role, ensure_key, replace_key
from towerkeeper.web.qr_card import STAY_CONNECTED, Hotspot, draw_card, read_hotspot

STDOUT = Path("-")


def link(
    config: ConfigFile = None,
    state: StateFolder = None,
    mock: MockState = False,
    host: Annotated[str | None, Option(help="Where the service listens, if not as in the config.")] = None,
    port: Annotated[int | None, Option(min=1, max=65535, help="Its port, if not as in the config.")] = None,
    guest: Annotated[
        bool,
        Option("--guest", help="Give the guests' key, which plays but cannot calibrate or edit History."),
    ] = False,
    owner: Annotated[bool, Option("--owner", help="Put the owner's key on the card.")] = False,
    new_key: Annotated[
        bool, Option("--new-key", help="Replace both keys, or with --guest only theirs.")
    ] = False,
    card: Annotated[
        Path | None, Option(metavar="FILE.svg", help="Write a card with the guests' key; - is stdout.")
    ] = None,
    crib: Annotated[
        Path | None, Option(metavar="FILE.svg", help="Write a page on the buttons and lights; - is stdout.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print the page's address as a QR code that carries the key."""
    folder = recover(state_folder(state, mock))
    settings = Settings(load_config(config), folder).config
    host = settings.web.host if host is None else host
    port = port or settings.web.port
    _check_names(card, crib)
    if guest and owner:
        raise UserError("--guest and --owner name two keys. Choose one.")
    if crib:
        games = [game for name, game in installed_games().items() if name not in settings.table.hidden_games]
        _write(crib, "crib", draw_crib(settings.table.name, games), mode=0o666)
        if crib == STDOUT and not new_key:
            return
    hotspot = read_hotspot((config or SYSTEM_CONFIG).with_name("hotspot.toml"))
    key = (replace_key if new_key else ensure_key)(folder, Role.GUEST if guest else Role.OWNER)

    def link_to(name: str, key: str = key) -> str:
        return f"{url(name, port)}?key={key}"

    # `run --host` may have opened a service that the config keeps on loopback, so offer the network too.
    names = [local_name(), *network_addresses()] if is_everywhere(host) or is_loopback(host) else [host]
    if card:
        card_key = ensure_key(folder, Role.OWNER if owner else Role.GUEST)
        away = link_to(hotspot.address, card_key) if hotspot else ""
        drawing = draw_card(settings.table.name, link_to(names[0], card_key), hotspot, away)
        _write(card, "card", drawing, mode=0o600)
    if STDOUT in (card, crib):
        return
    if hotspot:
        # While the hotspot is open, its address is the surest way in. At home it leads nowhere.
        is_open = hotspot.address in network_addresses()
        names = list(dict.fromkeys([hotspot.address, *names] if is_open else [*names, hotspot.address]))
    links = [link_to(name) for name in names]
    if as_json:
        print(json.dumps({"url": links[0], "others": links[1:], "key": key}))
        return
    _show(links, hotspot)
    if is_loopback(host):
        print(f"\nA service on {host} answers only this machine, at {url(host, port)}")
        print('To let phones in, start it with --host 0.0.0.0, or set web.host = "0.0.0.0".')
    _report_files(card, crib, owner)


def _report_files(card: Path | None, crib: Path | None, owner: bool) -> None:
    if card:
        powers = "is an owner, so keep it off the table" if owner else "can play, as a guest"
        print(f"\nThe card is in {card}. Whoever holds it {powers}.")
    if crib:
        print(f"\nThe crib is in {crib}. It holds no key, and fits on A4 or Letter.")


def _check_names(card: Path | None, crib: Path | None) -> None:
    for what, path in (("card", card), ("crib", crib)):
        if path and path != STDOUT and path.suffix.lower() != ".svg":
            raise UserError(f"The {what} is an SVG file. Name it {path.stem or what}.svg.")
    if card and crib and (card.resolve() == crib.resolve() or crib == STDOUT):
        raise UserError("The card and the crib are two pages. Give each a file of its own.")


def _show(links: list[str], hotspot: Hotspot | None) -> None:
    """Two codes at most: by name, and by number for a phone that knows no .local names."""
    for number, address in enumerate(links):
        if number == 1:
            print("\nIf that does not open:")
        if number < 2:
            segno.make_qr(address).terminal(compact=True, border=2)
        print(plain(address))
    if hotspot:
        join = f"For {hotspot.address}, join the Wi-Fi {hotspot.ssid!r}. Its password is {hotspot.password}"
        print("", plain(join), *STAY_CONNECTED, sep="\n")


def _write(path: Path, what: str, text: str, mode: int) -> None:
    if path == STDOUT:
        print(text, end="")
        return
    with os_error_as(f"Cannot write the {what} {path}"):
        path.touch(mode)
        path.write_text(text, "utf-8")
