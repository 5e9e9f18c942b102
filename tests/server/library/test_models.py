import gzip
import json
from importlib.resources import files

import pytest

from activefusion_solver.examples import NAMES
from tests.server.samples import created, listed, pump, save, store


def test_a_document_comes_back_exactly_as_posted(api):
    document = dict(reversed(pump(name="Pumpe \0 <b>größer</b> 😀").items()))
    model = api.get(f"/api/models/{store(api, document)}/").json()
    assert json.dumps(model["document"]) == json.dumps(document)
    assert (model["revision"], model["flaws"], model["sensor_count"]) == (1, [], 1)


def test_an_unfinished_draft_saves_with_its_flaws(api):
    draft = pump()
    draft["nodes"][0]["parents"] = ["Vibration"]
    model = created(api.post("/api/models/", {"document": draft}))
    assert "cycle" in [flaw["code"] for flaw in model["flaws"]]
    assert model["flaw_count"] == len(model["flaws"])
    assert len(model["thumbnail"]["nodes"]) == 4
    assert created(api.post("/api/models/", {"document": {"nodes": []}}))["name"]


def test_a_misshapen_document_is_refused_with_its_place(api):
    document = pump()
    document["nodes"][1]["table"] = "many"
    response = api.post("/api/models/", {"document": document})
    assert response.status_code == 400
    assert (response.json()["node"], response.json()["flaws"][0]["field"]) == ("Vibration", "table")


def test_a_path_in_place_of_a_document_is_not_opened(api, tmp_path):
    (path := tmp_path / "model.json").write_text(json.dumps(pump()))
    assert api.post("/api/models/", {"document": str(path)}).json()["code"] == "bad_document"


@pytest.mark.parametrize(
    "body",
    [
        "{",
        "[]",
        "[" * 100_000,
        '{"document": {"nodes": [], "name": "\\ud800"}}',
        '{"document": {"nodes": [{"id": "U", "kind": "utility", "table": [NaN]}]}}',
        '{"document": {"nodes": [{"id": "U", "kind": "utility", "table": [1e999]}]}}',
    ],
    ids=["cut", "list", "nested", "surrogate", "nan", "overflow"],
)
def test_bad_json_is_a_400_in_the_one_error_shape(api, body):
    response = api.post("/api/models/", body, content_type="application/json")
    assert response.status_code == 400
    assert response.json().keys() == {"code", "message", "node", "flaws"}


def test_a_request_past_the_limit_is_refused_unread(api, settings):
    settings.JSON_LIMIT = 2**20
    response = api.post("/api/models/", "x" * (2**20 + 1), content_type="application/json")
    assert response.status_code == 413
    assert "1 MB" in response.json()["message"]


def test_a_save_on_a_stale_revision_is_a_conflict_and_changes_nothing(api):
    model = store(api)
    assert save(api, model, pump(name="First"), 1).json()["revision"] == 2
    for stale in (1, 3):
        assert save(api, model, pump(name="Second"), stale).status_code == 409
    assert api.get(f"/api/models/{model}/").json()["document"]["name"] == "First"


def test_renaming_makes_a_revision_and_tagging_does_not(api):
    path = f"/api/models/{store(api)}/"
    tagged = api.patch(path, {"tags": ["Plant", "plant", "a"], "name": "Pump", "description": ""})
    assert (tagged.json()["tags"], tagged.json()["revision"]) == (["a", "plant"], 1)
    renamed = api.patch(path, {"name": "Fan"}).json()
    assert (renamed["name"], renamed["document"]["name"], renamed["revision"]) == ("Fan", "Fan", 2)


def test_a_fork_keeps_its_origin_and_outlives_it(api):
    model = store(api, tags=["plant"])
    save(api, model, pump(name="Fan", description="Later"), 1)
    fork = created(api.post(f"/api/models/{model}/fork/", {"revision": 1, "name": "Mine"}))
    assert fork["document"] == pump(name="Mine")
    assert fork["origin"] == {"model": model, "name": "Fan", "revision": 1}
    api.delete(f"/api/models/{model}/"), api.delete(f"/api/bin/{model}/")
    assert api.get(f"/api/models/{fork['id']}/").json()["origin"]["name"] == "Fan"


def test_a_deleted_model_waits_in_the_bin(api):
    model = store(api)
    assert api.delete(f"/api/bin/{model}/").status_code == 404
    api.delete(f"/api/models/{model}/")
    assert api.get(f"/api/models/{model}/").status_code == 404
    assert (listed(api, "/api/models/"), listed(api, "/api/bin/")) == ([], ["Pump"])
    assert api.post(f"/api/bin/{model}/restore/").json()["document"] == pump()
    assert (listed(api, "/api/models/"), listed(api, "/api/bin/")) == (["Pump"], [])


def test_search_reads_names_descriptions_tags_and_nodes(api):
    store(api, pump(name="Größe", description="100% of the north plant"), tags=["rotating"])
    store(api, {"name": "blood", "nodes": []}, tags=["rotating", "lab"])

    def found(**query):
        return listed(api, "/api/models/", ordering="name", **query)

    assert found() == found(search="ROTAT") == ["blood", "Größe"]
    assert found(search="GRÖSSE") == found(search="north vibration") == ["Größe"]
    assert found(search="%") == ["Größe"]
    assert found(tag="Lab") == ["blood"]
    assert found(search="blood north") == found(scope="shared") == []
    assert api.get("/api/tags/").json()[0] == {"name": "rotating", "count": 2}


def test_a_thumbnail_puts_parents_above_children_when_there_are_no_positions(api):
    thumbnail = api.get(f"/api/models/{store(api)}/").json()["thumbnail"]
    nodes = thumbnail["nodes"]
    assert [node["kind"] for node in nodes] == ["chance", "sensor", "decision", "utility"]
    assert sorted(thumbnail["arcs"]) == [[0, 1], [0, 3], [2, 3]]
    assert all(nodes[parent]["y"] < nodes[child]["y"] for parent, child in thumbnail["arcs"])


def test_every_example_opens_without_flaws(api):
    examples = api.get("/api/examples/").json()
    assert [example["name"] for example in examples] == list(NAMES)
    for example in examples:
        assert created(api.post("/api/models/", {"document": example["document"]}))["flaws"] == []


def test_an_example_keeps_its_formulas(api):
    bundled = files("activefusion_solver.examples") / "targeted-therapy.json"
    [given] = (
        example["document"]
        for example in api.get("/api/examples/").json()
        if example["name"] == "targeted-therapy"
    )
    tables = [node.get("table") for node in given["nodes"]]
    assert tables == [node.get("table") for node in json.loads(bundled.read_bytes())["nodes"]]
    assert tables[0][0][0] == "=prevalence"


def test_examples_are_compressed_for_a_browser(api):
    packed = api.get("/api/examples/", headers={"Accept-Encoding": "gzip"})
    assert gzip.decompress(packed.content) == api.get("/api/examples/").content


@pytest.mark.parametrize(("wanted", "given"), [("none", []), ("pump", ["pump"])])
def test_examples_can_be_listed_without_their_documents(api, wanted, given):
    examples = api.get(f"/api/examples/?document={wanted}").json()
    assert [example["name"] for example in examples] == list(NAMES)
    assert [example["name"] for example in examples if "document" in example] == given
