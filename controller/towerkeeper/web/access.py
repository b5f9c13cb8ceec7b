"""Access control: the rate, the Host, the Origin and the key are checked before any route."""

import asyncio
import re
import secrets
import socket
from pathlib import Path
from urllib.parse import urlsplit

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler
from msgspec import Struct

from towerkeeper.rules import Refused
from towerkeeper.service.app import Service
from towerkeeper.web import join
from towerkeeper.web.addresses import is_loopback, local_name
from towerkeeper.web.json_io import json_route, reply
from towerkeeper.web.key import Role, ensure_key, read_key
from towerkeeper.web.limits import Throttle

COOKIE = "towerkeeper-key"
TICKET = "towerkeeper-ticket"
COOKIE_LIFE_S = 365 * 24 * 3600
NO_KEY = "This table needs its key. Scan the QR code that `towerkeeper link` prints."
OLD_KEY = "This card or link is out of date: the table has a new key. Ask its owner for the new card."
NOT_OWNER = "Only the table's owner can do that. A guest's key is for playing."
OWNER_PATHS = (
    "/api/calibration",
    "/api/checklist",
    "/api/self-test",
    "/api/drill",
    "/api/disputes",
    "/api/recording",
    "/api/profile",
    "/api/names",
    "/api/backup",
    "/api/settings",
)
"""Every route whose path begins with one of these needs the owner's key."""
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # Revalidated, so that an upgrade never leaves a phone with half of the old page.
    "Cache-Control": "private, no-cache",
}


class Approval(Struct, forbid_unknown_fields=True):
    code: str
    owner: bool = False


class Access:
    def __init__(self, service: Service, key_folder: Path | None) -> None:
        """With no `key_folder` nobody is asked for a key, and everyone is the owner."""
        own = (socket.gethostname(), local_name(), local_name().removesuffix(".local"))
        self._names = {name.lower().rstrip(".") for name in (*own, *service.config.web.names)}
        self._key_folder = key_folder
        self._throttle = Throttle()
        self._service, self._screens = service, join.WaitingScreens()

    def routes(self) -> list[web.RouteDef]:
        return [
            json_route("GET /api/access", self._describe, with_request=True),
            json_route("POST /api/screens", self._let_in, Approval, with_request=True),
        ]

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if not self.within_rate(request):
            raise web.HTTPTooManyRequests(text="Too many requests. Slow down.", headers={"Retry-After": "1"})
        if not self._is_own_host(request):
            raise web.HTTPForbidden(text="This table does not answer to that name. Add it to web.names.")
        if not _is_own_origin(request):
            raise web.HTTPForbidden(text="Pages from other sites may not use this table.")
        if not (role := self.role(request)) and request.path not in join.PAGE_FILES:
            return self._ask_for_key(request)
        if role is not Role.OWNER and request.path.startswith(OWNER_PATHS):
            raise web.HTTPForbidden(text=NOT_OWNER)
        if self._key_folder and request.path == "/" and request.query.get("key"):
            # An owner who scans the guests' card stays the owner.
            kept = request.cookies.get(COOKIE, "")
            return _store_in_cookie(kept if self._role_of(kept) is Role.OWNER else request.query["key"])
        return await handler(request)

    def within_rate(self, request: web.Request) -> bool:
        """Charges the sender for one request or message."""
        return self._throttle.allows(request.remote, _now())

    def role(self, request: web.Request) -> Role | None:
        """None unless the request carries a key that is still valid."""
        return self._role_of(_offered(request))

    def _role_of(self, offered: str) -> Role | None:
        """The keys are read afresh, since `link` may have replaced them."""
        if self._key_folder is None:
            return Role.OWNER
        for role in Role if offered.isascii() else ():
            if (key := read_key(self._key_folder, role)) and secrets.compare_digest(offered, key):
                return role
        return None

    def _describe(self, request: web.Request) -> object:
        return {"keyed": self._key_folder is not None, "owner": self.role(request) is Role.OWNER}

    def _let_in(self, request: web.Request, approval: Approval) -> object:
        if self._key_folder is None:
            raise Refused("This table asks for no key, so a screen needs no code.")
        if approval.owner and self.role(request) is not Role.OWNER:
            raise web.HTTPForbidden(text=NOT_OWNER)
        key = ensure_key(self._key_folder, Role.OWNER if approval.owner else Role.GUEST)
        if not self._screens.approve(re.sub(r"[\s-]", "", approval.code), key, _now()):
            raise Refused("No screen shows that code. Look again: it may have changed.")
        return {"owner": approval.owner}

    def _ask_for_key(self, request: web.Request) -> web.Response:
        outdated = OLD_KEY if _offered(request) else ""
        if request.path == "/":
            screen = self._screens.visit(request.cookies.get(TICKET, ""), request.remote, _now())
            if screen.key:
                return _store_in_cookie(screen.key)
            screen.notice = screen.notice or outdated
            # With no script, so that it works in any TV's browser.
            page = screen.page(self._service.config.table.name)
            response = web.Response(text=page, content_type="text/html", status=401)
            response.headers["Refresh"] = f"{join.REFRESH_S}; url=/"
            response.set_cookie(TICKET, screen.ticket, httponly=True, samesite="Lax")
        elif request.path.startswith("/api/"):
            response = reply({"error": outdated or NO_KEY}, 401)
        else:
            response = web.Response(text=outdated or NO_KEY, status=401)
        response.headers[hdrs.WWW_AUTHENTICATE] = "Bearer"
        return response

    def _is_own_host(self, request: web.Request) -> bool:
        """A site that points its own name at this address would otherwise count as the same origin."""
        if hdrs.HOST not in request.headers:
            return True  # HTTP/1.0, which no browser speaks.
        try:
            name = (urlsplit("//" + request.headers[hdrs.HOST]).hostname or "").rstrip(".")
        except ValueError:
            return False
        reached_at = request.get_extra_info("sockname", [None])[0]
        return is_loopback(name) or name == reached_at or name in self._names


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)


def _is_own_origin(request: web.Request) -> bool:
    host = request.headers.get(hdrs.HOST, "").lower()
    origin = request.headers.get(hdrs.ORIGIN)
    return origin is None or origin.lower() in (f"http://{host}", f"https://{host}")


def _now() -> float:
    return asyncio.get_running_loop().time()


def _offered(request: web.Request) -> str:
    scheme, _, token = request.headers.get(hdrs.AUTHORIZATION, "").partition(" ")
    bearer = token.strip() if scheme.lower() == "bearer" else None
    return request.query.get("key") or bearer or request.cookies.get(COOKIE, "")


def _store_in_cookie(key: str) -> web.Response:
    """Moves the key from the address bar, where a TV shows it to the room, into a cookie."""
    response = web.Response(status=303, headers={hdrs.LOCATION: "/"})
    response.set_cookie(COOKIE, key, max_age=COOKIE_LIFE_S, httponly=True, samesite="Lax")
    return response
