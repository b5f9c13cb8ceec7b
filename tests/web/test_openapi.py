"""The service keeps to its own description."""

import re
from pathlib import Path

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.generation import GenerationMode
from schemathesis.specs.openapi import checks

CONFORMANCE = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


def test_generated_requests_get_the_answers_that_it_describes(served):
    served.speed = 0
    served.start("tipsy-tower", "Red", "Blue")
    description = served.get("/api/openapi.json").json
    schema = schemathesis.openapi.from_dict(description)
    schema.validate()
    statuses = set()

    for operation in (result.ok() for result in schema.get_all_operations()):

        @settings(max_examples=5, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy(generation_mode=GenerationMode.POSITIVE))
        def keeps_to_it(case):
            statuses.add(case.call_and_validate(base_url=served.url, checks=CONFORMANCE).status_code)

        keeps_to_it()

    assert statuses >= {200, 400, 404, 409}


def test_it_has_each_route_of_the_manual_and_the_types_that_they_check(served):
    description = served.get("/api/openapi.json").json
    paths, schemas = description["paths"], description["components"]["schemas"]
    manual = (Path(__file__).parents[2] / "docs/api.md").read_text("utf-8")

    for method, path in re.findall(r"`(GET|POST) (/api/[a-z./-]+)`", manual):
        assert method.lower() in paths[path]
    (body,) = paths["/api/answers"]["post"]["requestBody"]["content"]["application/json"]["schema"]["anyOf"]
    assert schemas[body["$ref"].split("/")[-1]]["required"] == ["question", "choice"]
    assert schemas["Roll"]["properties"].keys() == {"move", "face", "player", "after"}
