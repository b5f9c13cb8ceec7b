"""Reads and checks the JSON of a request, and writes that of a response."""

import asyncio
from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from inspect import isawaitable
from typing import Any, NamedTuple, TypeVar

import msgspec
from aiohttp import web
from aiohttp.typedefs import LooseHeaders

from towerkeeper.errors import UserError, plainly
from towerkeeper.files import parse_shallow
from towerkeeper.web.limits import NESTING

T = TypeVar("T")


class RouteTypes(NamedTuple):
    takes: Sequence[Any] = ()
    gives: Any = Any


def json_route(
    line: str,
    handler: Callable[..., object],
    takes: Any = None,
    *,
    with_request: bool = False,
    one_of: Sequence[type] = (),
    gives: Any = Any,
) -> web.RouteDef:
    """A route such as "POST /api/moves". `handler` returns the JSON, or something to await for it.

    It is passed the body or query, checked against `takes`, and the path's variables by name. The API's
    description is made from `takes`, or from `one_of` for a handler that checks further itself.
    """
    method, path = line.split()

    async def handle(request: web.Request) -> web.Response:
        arguments: list[object] = [request] if with_request else []
        if takes:
            fields = parse_object(await request.read()) if method == "POST" else dict(request.query)
            arguments.append(checked(fields, takes, strict=method == "POST"))
        answer = handler(*arguments, **request.match_info)
        return reply(await answer if isawaitable(answer) else answer)

    vars(handle)["types"] = RouteTypes(one_of or ([takes] if takes else []), gives)
    return web.route(method, path, handle)


async def result_of(future: Future[T]) -> T:
    """It is shielded, since a cancelled future would raise in the thread that completes it."""
    return await asyncio.shield(asyncio.wrap_future(future))


def types_of(handler: object) -> RouteTypes:
    return getattr(handler, "types", RouteTypes())


def reply(body: object, status: int = 200, headers: LooseHeaders | None = None) -> web.Response:
    text = msgspec.json.encode(body)
    return web.Response(body=text, status=status, headers=headers, content_type="application/json")


def parse_object(text: bytes) -> dict[str, Any]:
    """An empty text counts as an empty object."""
    try:
        fields = parse_shallow(msgspec.json.decode, text.removeprefix(BOM_UTF8).strip() or b"{}", NESTING)
    except (msgspec.DecodeError, ValueError) as error:
        raise UserError(f"Send one JSON object, in UTF-8: {error}.") from error
    if not isinstance(fields, dict):
        raise UserError('Send one JSON object, such as {"move": "roll"}.')
    return fields


def checked(fields: dict[str, Any], shape: type[T], strict: bool = True) -> T:
    """Without `strict`, text such as a query's counts as the number that it spells."""
    try:
        return msgspec.convert(fields, shape, strict=strict)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise UserError(f"{plainly(error)}.") from error
