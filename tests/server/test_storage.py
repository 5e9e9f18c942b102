"""Each user's storage quota."""

import io

import pytest

from activefusion.storage.models import Tally
from tests.server.samples import fetch, pump, save, share, store, submit
from tests.server.sharing.world import build


def used(client):
    return client.get("/api/storage/").json()


def fill(client, settings, room=0):
    settings.STORAGE_LIMIT = used(client)["used"] + room
    Tally.objects.all().delete()


def test_what_is_stored_is_counted_in_bytes_and_against_its_owner_alone(api, other, work):
    things, _ = build(api, work)
    before = used(api)
    assert all(before["kinds"].values())
    assert used(other)["used"] == 0
    api.patch(f"/api/models/{things['models']}/", {"description": "é" * 5_000})
    # The text stands in the revision, in the library's list and among the words to search.
    assert 10_000 < used(api)["used"] - before["used"] < 32_000


def test_at_the_quota_nothing_is_added_and_everything_still_opens(api, other, work, settings):
    things, _ = build(api, work)
    model = things["models"]
    api.patch(f"/api/models/{model}/", {"collection": things["collections"]})
    archive = api.get(f"/api/collections/{things['collections']}/archive/").getvalue()
    share(api, f"/api/models/{model}/", "editor", user=other.user.pk)
    fill(api, settings)
    before = used(api)
    answers = [
        api.post("/api/models/", {"document": pump()}),
        save(api, model, pump(), 1),
        save(other, model, pump(), 1),
        api.post(f"/api/models/{model}/fork/"),
        api.post(f"/api/models/{model}/links/", {"jobs": [things["jobs"]]}),
        api.post("/api/collections/import/", {"file": io.BytesIO(archive)}, "multipart"),
        api.post("/api/jobs/", {"model": model, "analysis": "infer"}),
        api.post("/api/experiments/", {"name": "More", "design": {"models": [{"model": model}]}}),
        api.post("/api/datasets/upload/", {"file": io.BytesIO(b"a,b\n1,2\n")}, "multipart"),
        api.post("/api/runs/", {"model": model}),
        api.post(f"/api/runs/{things['runs']}/readings/", {"step": 1, "advance": True}),
        api.post("/api/searches/", {"example": "racks"}),
    ]
    assert [(a.status_code, a.json().get("code")) for a in answers] == [(413, "over_quota")] * 12
    assert used(api) == before
    assert api.get(f"/api/models/{model}/").json()["revision"] == 1
    assert store(other)
    beliefs = submit(api, model, "infer", transient=True)
    work()
    assert fetch(api, beliefs)["state"] == "done"


@pytest.mark.parametrize("freed_by", ["bin", "job"])
def test_deleting_makes_room_at_once(api, work, settings, freed_by):
    model = store(api)
    job = submit(api, model, "explain")
    work()
    fill(api, settings)
    assert api.post("/api/models/", {"document": pump()}).status_code == 413
    paths = {"bin": [f"models/{model}", f"bin/{model}"], "job": [f"jobs/{job['id']}"]}
    for path in paths[freed_by]:
        assert api.delete(f"/api/{path}/").status_code == 204
    assert store(api)


def test_a_result_that_does_not_fit_fails_its_job(api, work, settings):
    model = store(api)
    fill(api, settings, room=100)
    job = submit(api, model, "explain")
    work()
    assert fetch(api, job)["error"]["code"] == "over_quota"
