import io
import json
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from tests.server.samples import created, listed, pump, save, store

RELEASED = Path(__file__).parents[1] / "stored" / "0.1.0.collection.zip"


@pytest.fixture
def archive(api):
    collection = created(api.post("/api/collections/", {"name": 'Plant "north"'}))["id"]
    model = store(api, collection=collection, tags=["plant"])
    save(api, model, pump(name="Scribble"), 1, autosave=True)
    save(api, model, pump(name="Reviewed"), 2, revision_name="Signed off", autosave=True)
    save(api, model, pump(name="Latest"), 3, autosave=True)
    api.delete(f"/api/models/{store(api, collection=collection)}/")
    return b"".join(api.get(f"/api/collections/{collection}/archive/").streaming_content)


def upload(client, content):
    return client.post("/api/collections/import/", {"file": io.BytesIO(content)}, "multipart")


def altered(archive, ending, content):
    copy = io.BytesIO()
    with ZipFile(io.BytesIO(archive)) as source, ZipFile(copy, "w", ZIP_DEFLATED) as target:
        for name in source.namelist():
            target.writestr(name, content if name.endswith(ending) else source.read(name))
    return copy.getvalue()


def test_an_archive_carries_models_tags_and_named_versions(other, archive):
    collection = created(upload(other, archive))
    assert (collection["name"], collection["model_count"]) == ('Plant "north"', 1)
    [model] = listed(other, "/api/models/", "id", collection=collection["id"], tag="plant")
    assert other.get(f"/api/models/{model}/").json()["document"] == pump(name="Latest")
    assert listed(other, f"/api/models/{model}/revisions/") == ["", "Signed off", ""]


def history(client, collection, **query):
    [model] = listed(client, "/api/models/", "id", collection=collection["id"], **query)
    rows = client.get(f"/api/models/{model}/revisions/").json()["results"]
    return model, [(row["number"], row["author"], row["imported_author"]) for row in rows]


def test_numbers_and_authors_are_kept_but_no_author_passes_for_an_account(other, archive):
    collection = created(upload(other, archive))
    model, rows = history(other, collection)
    assert rows == [(4, None, "ada"), (3, None, "ada"), (1, None, "ada")]
    assert save(other, model, pump(name="Mine"), 4).json()["revision"] == 5
    again = other.get(f"/api/collections/{collection['id']}/archive/").getvalue()
    _, rows = history(other, created(upload(other, again)))
    assert rows[:2] == [(5, None, "ben"), (4, None, "ada")]


def test_revisions_out_of_order_are_refused(other, archive):
    manifest = json.loads(ZipFile(io.BytesIO(archive)).read("collection.json"))
    manifest["models"][0]["revisions"][0]["number"] = 3
    answer = upload(other, altered(archive, "collection.json", json.dumps(manifest))).json()
    assert "not in rising order" in answer["message"]


def test_an_archive_of_the_first_release_opens_whole(api):
    collection = created(upload(api, RELEASED.read_bytes()))
    assert (collection["name"], collection["description"]) == ("Plant", "Pumps of the north plant.")
    assert sorted(listed(api, "/api/models/")) == ["Draft", "Latest"]
    model, rows = history(api, collection, tag="pumps")
    assert rows == [(4, None, ""), (3, None, ""), (1, None, "")]
    with ZipFile(RELEASED) as released:
        for entry, number in zip(
            json.loads(released.read("collection.json"))["models"][0]["revisions"],
            (1, 3, 4),
            strict=True,
        ):
            revision = api.get(f"/api/models/{model}/revisions/{number}/").json()
            assert revision["document"] == json.loads(released.read(entry["file"]))
            assert (revision["name"], revision["created"]) == (entry["name"], entry["created"])


@pytest.mark.parametrize(
    ("ending", "content", "said"),
    [
        ("revision-4.json", json.dumps({"nodes": 3}), "revision-4.json"),
        ("revision-1.json", "{", "not valid JSON"),
        ("collection.json", "{}", "'format' is missing"),
        ("revision-1.json", " " * 2**21, "1 MB unpacked"),
    ],
    ids=["document", "json", "manifest", "size"],
)
def test_a_bad_archive_stores_nothing(other, archive, settings, ending, content, said):
    settings.UPLOAD_LIMIT = 2**20
    assert said in upload(other, altered(archive, ending, content)).json()["message"]
    assert listed(other, "/api/collections/") == listed(other, "/api/models/") == []


def test_a_cut_off_archive_is_refused(other, archive):
    assert upload(other, archive[:-40]).json()["code"] == "bad_archive"


def test_a_collection_is_exported_only_if_it_can_be_imported(api, other, settings):
    collection = created(api.post("/api/collections/", {"name": "Plant"}))["id"]
    model, path = store(api, collection=collection), f"/api/collections/{collection}/archive/"
    for revision in range(1, 30):
        save(api, model, pump(name=f"Version {revision}"), revision)
    content = api.get(path).getvalue()
    parts = ZipFile(io.BytesIO(content)).infolist()
    settings.UPLOAD_LIMIT = sum(part.file_size for part in parts if "/" in part.filename)
    created(upload(other, api.get(path).getvalue()))
    settings.UPLOAD_LIMIT -= 1
    assert api.get(path).json()["code"] == "archive_too_large"
