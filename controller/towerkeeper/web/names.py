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
from towerkeeper.store.names import Forget, Merge, load_names, save_names
from towerkeeper.web.json_io import json_route


class NameBody(Struct, forbid_unknown_fields=True):
    name: str


class MergeBody(NameBody):
    into: str


def name_routes(service: Service) -> list[web.RouteDef]:
    one_at_a_time = asyncio.Lock()

    async def change(work: Callable[[Service, Any], None], body: NameBody) -> object:
        async with one_at_a_time:
            await asyncio.to_thread(work, service, body)
            return await asyncio.to_thread(_as_json, service)

    return [
        json_route("GET /api/names", partial(asyncio.to_thread, _as_json, service)),
        json_route("POST /api/names/merge", partial(change, _merge), MergeBody),
        json_route("POST /api/names/forget", partial(change, _forget), NameBody),
        json_route("POST /api/names/undo", partial(change, _undo), NameBody),
    ]


def _merge(service: Service, body: MergeBody) -> None:
    if (name := _known(service, body.name)) == (into := _known(service, body.into)):
        raise Refused("Choose two different names.")
    save_names(service.folder, *load_names(service.folder).changes, Merge(name, into))


def _forget(service: Service, body: NameBody) -> None:
    forget = Forget(_known(service, body.name), last_game=max(past.id for past in every_game(service.folder)))
    save_names(service.folder, *load_names(service.folder).changes, forget)
    service.core.erase_names().result()
    if load_names(service.folder).to_erase:
        raise UserError(f"The name is hidden, but not yet erased. {service.core.health()['problem']}")


def _undo(service: Service, body: NameBody) -> None:
    """The request names the change, so that a double tap takes back only one."""
    names = load_names(service.folder)
    if not names.undoable or names.undoable.name != body.name:
        raise Refused("The last change was not to that name, and an erased name cannot be brought back.")
    save_names(service.folder, *names.changes[:-1])


def _known(service: Service, name: str) -> str:
    if (name := normalize("NFC", name)) not in known_names(service.folder):
        raise Refused(f"History has nobody called {name[:64]!r}.")
    return name


def _as_json(service: Service) -> object:
    known = known_names(service.folder)
    names = [{"name": name, "games": known[name]} for name in sorted(known, key=str.casefold)]
    return {"names": names, "last_change": load_names(service.folder).undoable}
