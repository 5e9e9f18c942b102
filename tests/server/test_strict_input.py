"""Nothing that a request says is dropped or misread in silence."""

import json
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from rest_framework import serializers

import activefusion_solver as af
from activefusion.jobs.models import Job
from activefusion.library.models import Revision
from activefusion.rest.openapi import openapi_json
from activefusion.rest.strictness import refuse_ignored
from tests.server.samples import fetch, pump, save, store, submit
from tests.server.sharing.world import build


def test_every_endpoint_refuses_a_key_that_it_does_not_know(api, work):
    things, parameters = build(api, work)
    tried = []
    for template, operations in json.loads(openapi_json())["paths"].items():
        if "/auth/join/" in template or "{share}" in template:  # The world holds neither.
            continue
        path = template.format_map(parameters | {"id": things.get(template.split("/")[2])})
        for method, operation in operations.items():
            paged = any(each["name"] == "page" for each in operation.get("parameters", []))
            if method == "delete" or (method == "get" and not paged):
                continue
            forms = operation.get("requestBody", {}).get("content", {})
            options = {"format": "multipart"} if "multipart/form-data" in forms else {}
            answer = getattr(api, method)(path, {"surplus": 1}, **options)
            tried.append((method, template, answer.status_code, answer.json().get("code")))
    assert len(tried) > 40
    assert [each for each in tried if each[2:] != (400, "unknown_key")] == []


def test_a_query_that_one_model_does_not_take_is_refused_before_anything_is_done(api):
    model = api.post("/api/models/", {"document": pump()}).json()
    url = f"/api/models/{model['id']}/"
    assert api.get(f"{url}?revision=1").json()["code"] == "unknown_key"
    assert api.delete(f"{url}?dry_run=true").json()["code"] == "unknown_key"
    assert api.get(url).status_code == 200


def test_a_misspelt_reading_does_not_end_the_step(api, work):
    url = f"/api/runs/{build(api, work)[0]['runs']}/"
    post = {"step": 1, "reading": {"Vibration": "high"}, "advance": True}
    assert "Did you mean 'readings'?" in api.post(f"{url}readings/", post).json()["message"]
    assert api.get(url).json()["step"] == 1


def test_nested_keys_and_numbers_are_checked_too():
    class Part(serializers.Serializer):
        weight = serializers.FloatField()

    class Whole(serializers.Serializer):
        parts = Part(many=True)

    with pytest.raises(af.InputError) as refusal:
        refuse_ignored(Whole(), {"parts": [{"weight": 1}, {"wieght": 1}, {"weight": True}]})
    assert [flaw.field for flaw in refusal.value.flaws] == ["parts.1.wieght", "parts.2.weight"]


def test_an_answer_may_be_sent_back_but_not_with_a_change_that_would_be_lost(api):
    path = f"/api/models/{store(api)}/"
    first = api.get(path).json()
    assert api.put(path, first | {"tags": ["new"]}).json()["code"] == "unknown_key"
    assert api.patch(path, {"document": pump(name="Other")}).json()["code"] == "unknown_key"
    assert api.put(path, first).json()["revision"] == 2
    assert api.put(path, first).status_code == 409
    assert api.patch("/api/me/", api.get("/api/me/").json() | {"name": "Ada"}).status_code == 200


@pytest.mark.parametrize(
    ("analysis", "options", "code"),
    [
        ("infer", {"evidence": {"Fualt": "yes"}}, "unknown_node"),
        ("infer", {"evidence": {"Fault": "maybe"}}, "unknown_state"),
        ("infer", {"nodes": ["Fualt"]}, "unknown_node"),
        ("voi", {"sensors": ["Fualt"]}, "unknown_node"),
        ("select", {"costs": {"Fualt": 1}}, "unknown_node"),
        ("select", {"target": "Fualt"}, "unknown_node"),
        ("select", {"before": "Fualt"}, "unknown_node"),
        ("explain", {"baseline": ["Fualt"]}, "unknown_node"),
        ("sweep", {"vary": "cost(Fualt)"}, "unknown_parameter"),
        ("tornado", {"vary": ["P(Fualt=yes)"]}, "unknown_parameter"),
        ("track", {"readings": [{}, {"Fualt": "yes"}]}, "unknown_node"),
        ("compare", {"persist": {"Fualt": 1}}, "unknown_node"),
        ("select", {"budget": True}, "bad_option"),
        ("select", {"top": True}, "bad_option"),
        ("select", {"costs": {"Vibration": False}}, "bad_option"),
    ],
)
def test_a_job_with_a_wrong_name_or_number_is_never_queued(api, analysis, options, code):
    answer = api.post("/api/jobs/", {"model": store(api), "analysis": analysis, "options": options})
    assert (answer.status_code, answer.json()["code"]) == (400, code)
    assert not Job.objects.exists()


def with_booleans():
    document = pump()
    document["nodes"][0] |= {"table": [[True, False]], "locked": True}
    return document


def test_true_is_no_number_in_a_document(api):
    answer = api.post("/api/models/", {"document": with_booleans()}).json()
    assert (answer["node"], answer["flaws"][0]["field"]) == ("Fault", "table")
    assert "not true or false" in answer["message"]
    with pytest.raises(af.InputError, match="not true or false"):
        af.load(with_booleans())


def test_booleans_that_an_earlier_release_stored_become_the_numbers_they_meant(api, work):
    model = store(api)
    job = submit(api, model)
    Revision.objects.update(document=with_booleans())
    Job.objects.update(options={"top": True})
    migration = import_module("activefusion.jobs.migrations.0002_booleans_as_numbers")
    migration.convert(apps, SimpleNamespace(connection=connection))
    work()
    assert len(fetch(api, job)["result"]["sets"]) == 1
    document = api.get(f"/api/models/{model}/").json()["document"]
    assert json.dumps(document["nodes"][0]["table"]) == "[[1, 0]]"
    assert document["nodes"][0]["locked"] is True
    assert save(api, model, document, 1).status_code == 200
