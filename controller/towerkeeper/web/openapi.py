"""GET /api/openapi.json: lists every route under /api/, with the types that `json_route` was given."""

import re
from collections import defaultdict
from typing import Any

import msgspec
from aiohttp import web

from towerkeeper.service.health import VERSION
from towerkeeper.web.json_io import RouteTypes, reply, types_of


class Failure(msgspec.Struct, forbid_unknown_fields=True):
    """One sentence for people: `refused` with status 409, and `error` with any other."""

    error: str = ""
    refused: str = ""


async def openapi(request: web.Request) -> web.Response:
    routes = [
        (route.resource.canonical, route.method.lower(), types_of(route.handler))
        for route in request.app.router.routes()
        if route.resource and route.resource.canonical.startswith("/api/") and route.method != "HEAD"
    ]
    kinds = [Failure, *(kind for *_, types in routes for kind in (*types.takes, types.gives))]
    found, components = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    schemas = dict(zip(kinds, found, strict=True))
    paths: dict[str, dict[str, Any]] = defaultdict(dict)
    for path, method, types in routes:
        paths[path].setdefault(method, _operation(path, method, types, schemas))
    security = {"key": {"type": "http", "scheme": "bearer"}}
    return reply(
        {
            "openapi": "3.1.0",
            "info": {"title": "Towerkeeper", "version": VERSION},
            "paths": dict(sorted(paths.items())),
            "components": {"schemas": components, "securitySchemes": security},
            "security": [{"key": []}, {}],
        }
    )


def _operation(path: str, method: str, types: RouteTypes, schemas: dict[Any, Any]) -> dict[str, Any]:
    success = {"application/zip": {}} if path.endswith(".zip") else _json(schemas[types.gives])
    responses = {
        "200": {"description": "Success", "content": success},
        "4XX": {"description": "Nothing has changed", "content": _json(schemas[Failure])},
    }
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"{(\w+)}", path)
    ]
    operation: dict[str, Any] = {"parameters": parameters, "responses": responses}
    choices = [schemas[kind] for kind in types.takes]
    if method == "post":
        operation["requestBody"] = {"content": _json({"anyOf": choices or [{"type": "object"}]})}
    else:
        parameters += [{"name": "query", "in": "query", "explode": True, "schema": each} for each in choices]
    return operation


def _json(schema: object) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}
