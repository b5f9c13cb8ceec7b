"""JSON in and out."""

from typing import Any, TypeVar

import msgspec
from aiohttp import web

from towerkeeper.errors import UserError, plainly
from towerkeeper.text import nests_beyond
from towerkeeper.web.limits import NESTING

T = TypeVar("T")


def reply(body: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(body), status=status, content_type="application/json")


async def read_object(request: web.Request) -> dict[str, Any]:
    """The body, whatever its content type says. An empty one is an empty object."""
    return parse_object(await request.read())


def parse_object(text: bytes) -> dict[str, Any]:
    too_deep = UserError(f"The JSON nests more than {NESTING} deep, the limit.")
    try:
        fields = msgspec.json.decode(text.removeprefix(b"\xef\xbb\xbf").strip() or b"{}")
    except RecursionError as error:
        raise too_deep from error
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UserError(f"Send one JSON object, in UTF-8. {error}.") from error
    if not isinstance(fields, dict):
        raise UserError('Send one JSON object, such as {"move": "roll"}.')
    if nests_beyond(NESTING, fields):
        raise too_deep
    return fields


def checked(fields: dict[str, Any], shape: type[T], strict: bool = True) -> T:
    """Without `strict`, text such as a query's counts as the number that it spells."""
    try:
        return msgspec.convert(fields, shape, strict=strict)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise UserError(f"{plainly(error)}.") from error
