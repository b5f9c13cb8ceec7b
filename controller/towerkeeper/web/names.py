"""The routes by which an owner merges and forgets the names in History."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any

from aiohttp import web
from msgspec import Struct

from towerkeeper.rules import Refused
from towerkeeper.store.history import forgetting, known_names
from towerkeeper.store.names import Forget, Merge, load_names, save_names
from towerkeeper.web.json_io import checked, read_object, reply

Changes = tuple[Merge | Forget, ...]


class OneName(Struct, forbid_unknown_fields=True):
    name: str


class Joined(OneName, forbid_unknown_fields=True):
    into: str


class NameRoutes:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._alone = asyncio.Lock()

    def routes(self) -> list[web.RouteDef]:
        changes = (self.merge, self.forget, self.undo)
        return [web.get("/api/names", self.look), *(web.post(f"/api/names/{c.__name__}", c) for c in changes)]

    async def look(self, _: web.Request) -> web.Response:
        return reply(await asyncio.to_thread(self._as_json))

    async def merge(self, request: web.Request) -> web.Response:
        asked = checked(await read_object(request), Joined)
        if asked.name == asked.into:
            raise Refused("Choose two different names.")
        merge = Merge(asked.name, asked.into)
        return await self._change(lambda changes: (*changes, merge), asked.name, asked.into)

    async def forget(self, request: web.Request) -> web.Response:
        name = checked(await read_object(request), OneName).name
        return await self._change(lambda changes: (*changes, forgetting(self._folder, name)), name)

    async def undo(self, request: web.Request) -> web.Response:
        """It names the change's name, so that a double tap takes back one change."""
        name = checked(await read_object(request), OneName).name

        def without_the_last(changes: Changes) -> Changes:
            if not changes or changes[-1].name != name:
                raise Refused(f"The last change was not to {name[:64]!r}.")
            return changes[:-1]

        return await self._change(without_the_last)

    async def _change(self, edit: Callable[[Changes], Changes], *names: str) -> web.Response:
        def work() -> dict[str, Any]:
            if unknown := set(names) - known_names(self._folder).keys():
                raise Refused(f"History has nobody called {min(unknown)[:64]!r}.")
            save_names(self._folder, *edit(load_names(self._folder).changes))
            return self._as_json()

        async with self._alone:
            return reply(await asyncio.to_thread(work))

    def _as_json(self) -> dict[str, Any]:
        known, changes = known_names(self._folder), load_names(self._folder).changes
        return {
            "names": [{"name": name, "games": known[name]} for name in sorted(known, key=str.casefold)],
            "last_change": changes[-1] if changes else None,
        }
