"""Schemathesis, against every endpoint. FUEXAMPLES=200 makes a long run with a new seed."""

import json
import os
from datetime import timedelta

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from django.utils import timezone
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from activefusion.accounts.models import ApiToken
from activefusion.jobs.models import Worker
from activefusion.rest.openapi import openapi_json
from tests.server.sharing.world import build, requests_naming

EXAMPLES = int(os.environ.get("FUEXAMPLES", 0))
IDS = {"model", "datasets", "collection", "team", "items_of"}


@pytest.fixture
def world(api, work):
    return build(api, work)


@pytest.fixture
def application(world):
    """The WSGI application, kept from closing the connection that holds the test's data."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield get_wsgi_application()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def test_no_request_is_a_server_error_and_answers_fit_the_schema(api, world, application, subtests):
    things, parameters = world
    # With no worker, the health check would rightly answer 503.
    Worker.objects.create(name="one", lane="batch", seen=timezone.now() + timedelta(days=1))
    bodies = dict(requests_naming(things))
    headers = {"Authorization": f"Token {ApiToken.issue(api.user).secret}"}
    headers["Accept-Encoding"] = "identity"  # This client does not decompress what it asks for.
    schema = schemathesis.openapi.from_dict(json.loads(openapi_json()))
    schema.app = application

    @settings(
        max_examples=EXAMPLES or 4,
        derandomize=not EXAMPLES,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(data=st.data())
    def fuzz(operation, cases, data):
        case = data.draw(cases)
        # Random ids would all end at the same 404, so most requests are aimed at real things.
        if data.draw(st.integers(0, 9)) < 9:
            real = parameters | {"id": things.get(operation.path.split("/")[2])}
            case.path_parameters = {
                name: real.get(name) or value for name, value in case.path_parameters.items()
            }
            if isinstance(case.body, dict):
                named = bodies.get(operation.path, {})
                case.body |= {name: named[name] for name in case.body.keys() & named.keys() & IDS}
        # No worker is running, so a request that asks to wait would sleep for all of that time.
        if isinstance(wait := (case.query or {}).get("wait"), int | float) and 0 < wait <= 3600:
            case.query["wait"] = 0.01
        with transaction.atomic():
            checks = [not_a_server_error, response_schema_conformance]
            case.call_and_validate(headers=headers, checks=checks)
            transaction.set_rollback(True)

    for operation in (result.ok() for result in schema.get_all_operations()):
        has_input = operation.body or operation.query
        modes = list(GenerationMode) if has_input else [GenerationMode.POSITIVE]
        with subtests.test(operation.label):
            fuzz(operation, st.one_of(operation.as_strategy(generation_mode=m) for m in modes))
