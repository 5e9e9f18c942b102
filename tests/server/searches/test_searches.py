import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from activefusion.searches import memory, services
from activefusion.searches.models import StoredItems, StoredSearch

GRID = "id,x,y\n" + "\n".join(f"p{x}-{y},{x},{y}" for x in range(20) for y in range(20))


def upload(api, text=GRID, **options):
    form = {"file": SimpleUploadedFile("yard.csv", text.encode()), "options": json.dumps(options)}
    return api.post("/api/searches/", form, format="multipart")


def move(api, search, action="answer", **body):
    body = {"query": search["state"]["query"]} | body
    return api.post(f"/api/searches/{search['id']}/{action}/", body)


def fetch(api, search, part=""):
    return api.get(f"/api/searches/{search['id']}/{part}")


@pytest.fixture
def search(api):
    response = upload(api)
    assert response.status_code == 201, response.json()
    return response.json()


def test_a_device_finds_the_item(api, search):
    assert (search["name"], search["item_count"], search["layout"]) == ("yard", 400, "coordinates")
    while not search["done"]:
        members = [
            fetch(api, search, f"members/?node={cluster['node']}").json()["ids"]
            for cluster in search["state"]["clusters"]
        ]
        answer = next((index for index, ids in enumerate(members) if "p13-4" in ids), None)
        search = move(api, search, answer=answer).json()
    assert search["state"]["summary"]["best"] == "p13-4"
    assert search["state"]["leader"]["box"] == {"x": [13, 13], "y": [4, 4]}
    [row] = api.get("/api/searches/").json()["results"]
    assert (row["best"], row["done"], row["answered"]) == ("p13-4", True, search["answered"])


@pytest.mark.parametrize("options", [{}, {"goal": "several"}, {"response": "noisy_or"}])
def test_a_search_resumes_from_its_row_alone(api, options):
    search = upload(api, **options).json()
    for answer in (2, None, 0):
        search = move(api, search, answer=answer).json()
    picture = fetch(api, search, "map/").json()
    memory._held.clear()
    assert fetch(api, search).json() == search
    assert fetch(api, search, "map/").json() == picture


def test_a_stale_answer_changes_nothing(api, search):
    later = move(api, search, answer=1).json()
    refused = move(api, search, answer=2)
    assert (refused.status_code, refused.json()["code"]) == (409, "stale_query")
    assert fetch(api, search).json() == later


def test_undo_reopens_the_query_under_a_new_number(api, search):
    undone = move(api, move(api, search, answer=1).json(), "undo").json()
    assert undone["state"] == search["state"] | {"query": 3}
    assert move(api, search, answer=1).status_code == 409
    assert move(api, undone, "undo").json()["code"] == "nothing_to_undo"


def test_an_answer_that_another_process_beats_is_dropped(api, search, monkeypatch):
    state = services._state

    def beaten(live):
        StoredSearch.objects.update(query=2)
        return state(live)

    monkeypatch.setattr(services, "_state", beaten)
    assert move(api, search, answer=0).status_code == 409
    assert fetch(api, search).json()["state"] == search["state"] | {"query": 2}


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ({"answer": None}, "impossible_answer"),
        ({"answer": 3}, "bad_answer"),
        ({"answer": "0"}, "bad_answer"),
        ({"answer": [0, 1]}, "bad_answer"),
        ({}, "required"),
    ],
)
def test_a_bad_answer_changes_nothing(api, body, code):
    search = upload(api, "id,path\na,p\nb,p\nc,q", noise=0).json()
    refused = move(api, search, **body)
    assert (refused.status_code, refused.json()["code"]) == (400, code)
    assert fetch(api, search).json() == search
    assert move(api, search, answer=0).json()["done"]


def test_bad_items_and_options_store_nothing(api):
    refusals = [
        upload(api, "id,x\na,1\na,2"),
        upload(api, "id,x,prior\na,1,0"),
        upload(api, k=0),
        api.post("/api/searches/", {}),
        api.post("/api/searches/", {"file": "items.csv"}),
        api.post("/api/searches/", {"example": "leak", "options": "k=4"}),
    ]
    assert {refused.status_code for refused in refusals} == {400}
    assert "yard.csv, cell A3" in refusals[0].json()["message"]
    assert not StoredItems.objects.exists()


def test_simulated_answers_are_marked_and_lead_to_the_hidden_item(api):
    search = api.post("/api/searches/", {"example": "racks", "options": {"noise": 0}}).json()
    assert search["state"]["hidden"] == []
    while not search["done"]:
        search = move(api, search, "simulate").json()
    assert [item["name"] for item in search["state"]["hidden"]] == [search["best"]]
    assert all(answer["simulated"] for answer in search["state"]["recent"])
    rack = fetch(api, search, "treemap/").json()["trail"][-1]
    assert search["best"] in [unit["name"] for unit in rack["parts"]]


def test_sharing_rules(api, other, search):
    def statuses():
        reads = [fetch(other, search, part) for part in ("", "map/", "treemap/", "members/")]
        copy = other.post("/api/searches/", {"items_of": search["id"]})
        moves = [
            move(other, fetch(api, search).json(), action, **body)
            for action, body in (("answer", {"answer": 0}), ("simulate", {}), ("undo", {}))
        ]
        return {r.status_code for r in reads}, copy.status_code, {m.status_code for m in moves}

    def share(role):
        api.post(f"/api/searches/{search['id']}/shares/", {"everyone": True, "role": role})

    assert statuses() == ({404}, 400, {404})
    share("viewer")
    assert statuses() == ({200}, 201, {403})
    share("editor")
    assert statuses() == ({200}, 201, {200})
    assert other.delete(f"/api/searches/{search['id']}/").status_code == 403


def test_items_are_stored_once_and_go_with_their_last_search(api, search):
    again = api.post("/api/searches/", {"items_of": search["id"], "options": {"k": 2}}).json()
    assert len(again["state"]["clusters"]) == 2
    for each in (search, again):
        assert StoredItems.objects.count() == 1
        assert api.delete(f"/api/searches/{each['id']}/").status_code == 204
    assert not StoredItems.objects.exists()


def test_only_the_name_can_be_edited(api, search):
    edited = api.patch(f"/api/searches/{search['id']}/", {"name": "East", "done": True}).json()
    assert (edited["name"], edited["done"], edited["state"]) == ("East", False, search["state"])
