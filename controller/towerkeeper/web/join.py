"""A screen that cannot scan shows a short code, and a phone that has a key lets it in.

The code is no secret, and opens nothing: the key goes only to the screen that holds the ticket for it.
"""

import secrets
from dataclasses import dataclass
from html import escape
from pathlib import Path
from string import Template

DIGITS = 6
REFRESH_S = 3
# A TV that is switched off stops asking. One that stays on gets a fresh code now and then.
SILENCE_S = 60
LIFE_S = 600
MOST_WAITING = 64
MOST_PER_ADDRESS = 4
PAGE = Template(Path(__file__).with_name("join.html").read_text("utf-8"))
PAGE_FILES = ("/static/css/base.css", "/static/css/join.css", "/static/favicon.svg")
"""What that page needs, and so all that is served without a key."""


@dataclass
class Screen:
    ticket: str
    code: str
    address: str | None
    since: float
    seen_at: float
    key: str | None = None
    """Set once it has been let in."""
    notice: str = ""
    """It is kept here because the page reloads without the key that was refused."""

    def page(self, table: str) -> str:
        code = f"{self.code[:3]} {self.code[3:]}"
        return PAGE.substitute(table=escape(table), code=code, notice=escape(self.notice))


class WaitingScreens:
    def __init__(self) -> None:
        self._waiting: dict[str, Screen] = {}

    def visit(self, ticket: str, address: str | None, now: float) -> Screen:
        """A screen with no ticket, or an old one, gets a new one. A ticket fetches its key once."""
        self._drop_expired(now)
        if (screen := self._waiting.get(ticket)) is None:
            return self._add(address, now)
        screen.seen_at = now
        return self._waiting.pop(ticket) if screen.key else screen

    def approve(self, code: str, key: str, now: float) -> bool:
        """False if no screen shows that code."""
        self._drop_expired(now)
        found = [screen for screen in self._waiting.values() if screen.code == code and not screen.key]
        for screen in found:
            screen.key, screen.since = key, now
        return bool(found)

    def _add(self, address: str | None, now: float) -> Screen:
        """One address that keeps asking crowds out only itself."""
        everyone = sorted(self._waiting.values(), key=lambda screen: screen.seen_at)
        own = [screen for screen in everyone if screen.address == address]
        if len(own) >= MOST_PER_ADDRESS or len(everyone) >= MOST_WAITING:
            del self._waiting[(own or everyone)[0].ticket]
        taken = {screen.code for screen in everyone}
        while (code := f"{secrets.randbelow(10**DIGITS):0{DIGITS}}") in taken:
            pass
        ticket = secrets.token_urlsafe(16)
        return self._waiting.setdefault(ticket, Screen(ticket, code, address, now, now))

    def _drop_expired(self, now: float) -> None:
        self._waiting = {
            ticket: screen
            for ticket, screen in self._waiting.items()
            if now - screen.seen_at <= SILENCE_S and now - screen.since <= LIFE_S
        }
