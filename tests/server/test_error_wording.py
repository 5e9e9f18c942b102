"""A refusal is a sentence. The path that programs need stands in the flaw's `field`."""

import pytest

from tests.server.samples import pump, store


@pytest.mark.parametrize(
    ("path", "body", "field", "message"),
    [
        (
            "models",
            {"document": pump(), "tags": ["short", "x" * 51]},
            "tags.1",
            "Entry 2 of the field 'tags' must have no more than 50 characters.",
        ),
        ("teams", {"name": " "}, "name", "The field 'name' may not be blank."),
        ("teams", {}, "name", "The field 'name' is required."),
        (
            "searches",
            {"example": "racks", "options": {"noise": 3}},
            "options.noise",
            "The option 'noise' is not valid: input should be less than",
        ),
        (
            "auth/password",
            {"new_password": "password"},
            "new_password",
            "This password is too common.",
        ),
        (
            "models",
            {"document": pump(exclusive=[["Vibration", 3]])},
            "exclusive.0.1",
            "Entry 2 of entry 1 of the field 'exclusive' of the document is not valid",
        ),
    ],
)
def test_the_place_is_named_in_words(api, path, body, field, message):
    [flaw] = api.post(f"/api/{path}/", body).json()["flaws"]
    assert flaw["field"] == field
    assert flaw["message"].startswith(message)


def test_so_is_a_place_inside_a_jobs_option(api):
    job = {"model": store(api), "analysis": "infer", "options": {"nodes": ["Fault", 3]}}
    message = api.post("/api/jobs/", job).json()["message"]
    assert message.startswith("Entry 2 of the option 'nodes' is not valid")
