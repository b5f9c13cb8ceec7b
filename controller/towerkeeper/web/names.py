"""The routes by which an owner merges and forgets the names in History."""

import asyncio
from typing import Any
from unicodedata import normalize

from aiohttp import web
from msgspec import Struct

from towerkeeper.rules import Refused
from towerkeeper.service.app import Service
from towerkeeper.store.history import every_game, known_names
from towerkeeper.store.names import Forget, Merge, load_names, save_names
from towerkeeper.web.json_io import checked, read_object, reply


class NameBody(Struct, forbid_unknown_fields=True):
    name: str


class MergeBody(NameBody, forbid_unknown_fields=True):
    into: str


class NameRoutes:
    def __init__(self, service: Service) -> None:
        self._core, self._folder = service.core, service.folder
        self._one_at_a_time = asyncio.Lock()

    def routes(self) -> list[web.RouteDef]:
        changes = (self.merge, self.forget, self.undo)
        return [
            web.get("/api/names", self.names),
            *(web.post(f"/api/names/{c.__name__}", c) for c in changes),
        ]

    async def names(self, _: web.Request) -> web.Response:
        return reply(await asyncio.to_thread(self._as_json))

    async def merge(self, request: web.Request) -> web.Response:
        body = checked(await read_object(request), MergeBody)
        async with self._one_at_a_time:
            await asyncio.to_thread(self._merge, body)
        return await self.names(request)

    async def forget(self, request: web.Request) -> web.Response:
        body = checked(await read_object(request), NameBody)
        async with self._one_at_a_time:
            await asyncio.to_thread(self._forget, body.name)
        return await self.names(request)

    async def undo(self, request: web.Request) -> web.Response:
        body = checked(await read_object(request), NameBody)
        async with self._one_at_a_time:
            await asyncio.to_thread(self._undo, body.name)
        return await self.names(request)

    def _merge(self, body: MergeBody) -> None:
        if (name := self._known(body.name)) == (into := self._known(body.into)):
            raise Refused("Choose two different names.")
        save_names(self._folder, *load_names(self._folder).changes, Merge(name, into))

    def _forget(self, name: str) -> None:
        forget = Forget(self._known(name), last_game=max(past.id for past in every_game(self._folder)))
        save_names(self._folder, *load_names(self._folder).changes, forget)

    def _undo(self, name: str) -> None:
        """The request names the merge, so that a double tap takes back only one."""
        if not (last := self._last_merge()) or last.name != name:
            raise Refused("The last merge was not of that name, and an erased name cannot be brought back.")
        save_names(self._folder, *load_names(self._folder).changes[:-1])

    def _known(self, name: str) -> str:
        if (name := normalize("NFC", name)) not in known_names(self._folder):
            raise Refused(f"History has nobody called {name[:64]!r}.")
        return name

    def _last_merge(self) -> Merge | None:
        return next((each for each in load_names(self._folder).changes[-1:] if isinstance(each, Merge)), None)

    def _as_json(self) -> dict[str, Any]:
        known = known_names(self._folder)
        return {
            "names": [{"name": name, "games": known[name]} for name in sorted(known, key=str.casefold)],
            "last_change": self._last_merge(),
        }
