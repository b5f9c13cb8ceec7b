"""The routes by which an owner merges and forgets the names in History."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any
from unicodedata import normalize

from aiohttp import web
from msgspec import Struct

from towerkeeper.errors import UserError
from towerkeeper.rules import Refused
from towerkeeper.service.app import Service
from towerkeeper.store.history import every_game, known_names
from towerkeeper.store.names import Change, Forget, Merge, load_names, save_names
from towerkeeper.web.json_io import json_route, reply


class NameBody(Struct, forbid_unknown_fields=True):
    name: str


class MergeBody(NameBody, forbid_unknown_fields=True):
    into: str


class NameRoutes:
    def __init__(self, service: Service) -> None:
        self._core, self._folder = service.core, service.folder
        self._one_at_a_time = asyncio.Lock()

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/names", self._list),
            json_route("POST /api/names/merge", MergeBody, partial(self._change, self._merge)),
            json_route("POST /api/names/forget", NameBody, partial(self._change, self._forget)),
            json_route("POST /api/names/undo", NameBody, partial(self._change, self._undo)),
        ]

    async def _list(self, _: web.Request) -> web.Response:
        return reply(await asyncio.to_thread(self._as_json))

    async def _change(self, change: Callable[[Any], None], _: web.Request, body: NameBody) -> object:
        async with self._one_at_a_time:
            await asyncio.to_thread(change, body)
            return await asyncio.to_thread(self._as_json)

    def _merge(self, body: MergeBody) -> None:
        if (name := self._known(body.name)) == (into := self._known(body.into)):
            raise Refused("Choose two different names.")
        save_names(self._folder, *load_names(self._folder).changes, Merge(name, into))

    def _forget(self, body: NameBody) -> None:
        forget = Forget(self._known(body.name), last_game=max(past.id for past in every_game(self._folder)))
        save_names(self._folder, *load_names(self._folder).changes, forget)
        self._core.erase_names().result()
        if load_names(self._folder).to_erase:
            raise UserError(f"The name is hidden, but not yet erased. {self._core.health()['problem']}")

    def _undo(self, body: NameBody) -> None:
        """The request names the change, so that a double tap takes back only one."""
        if not (last := self._last_change()) or last.name != body.name:
            raise Refused("The last change was not to that name, and an erased name cannot be brought back.")
        save_names(self._folder, *load_names(self._folder).changes[:-1])

    def _known(self, name: str) -> str:
        if (name := normalize("NFC", name)) not in known_names(self._folder):
            raise Refused(f"History has nobody called {name[:64]!r}.")
        return name

    def _last_change(self) -> Change | None:
        """None unless it can be taken back."""
        last = load_names(self._folder).changes[-1:]
        return next((each for each in last if not isinstance(each, Forget)), None)

    def _as_json(self) -> dict[str, Any]:
        known = known_names(self._folder)
        return {
            "names": [{"name": name, "games": known[name]} for name in sorted(known, key=str.casefold)],
            "last_change": self._last_change(),
        }
