"""The list of who has access is true, and nobody else's collection widens it unseen."""

import io
import random
from zipfile import ZipFile

import pytest

from tests.server.samples import created, listed, share, store

STRENGTH = [None, "viewer", "editor", "owner"]


def role(client, model):
    return client.get(f"/api/models/{model}/").json().get("role")


def access(client, model):
    return client.get(f"/api/models/{model}/shares/access/").json()


def accept(client, model, given, role):
    return client.post(f"/api/models/{model}/shares/accept/", {"share": given, "role": role})


def collection_of(client):
    return created(client.post("/api/collections/", {"name": "Plant"}))["id"]


def test_a_team_that_has_the_collection_is_listed_with_its_members(api, other):
    team = created(api.post("/api/teams/", {"name": "Lab", "member_ids": [other.user.pk]}))["id"]
    collection = collection_of(api)
    model = store(api, collection=collection)
    share(api, f"/api/collections/{collection}/", team=team)
    owner, lab = access(api, model)
    assert (owner["user"]["username"], owner["role"]) == ("ada", "owner")
    assert (lab["team"]["name"], lab["role"]) == ("Lab", "viewer")
    assert lab["collection"]["name"] == "Plant"
    assert [member["username"] for member in lab["members"]] == ["ada", "ben"]


def test_a_later_share_of_anothers_collection_waits_for_the_models_owner(api, other, client_for):
    cy, collection = client_for("cy"), collection_of(other)
    path = f"/api/collections/{collection}/"
    share(other, path, "editor", user=api.user.pk)
    model = store(api, collection=collection)
    given = share(other, path, user=cy.user.pk)

    assert (role(other, model), role(cy, model)) == ("editor", None)
    assert listed(cy, "/api/collections/", "model_count") == [0]
    assert ZipFile(io.BytesIO(cy.get(f"{path}archive/").getvalue())).namelist() == [
        "collection.json"
    ]
    assert [(each["role"], each["offered"]) for each in access(api, model)] == [
        ("owner", None),
        ("editor", None),
        (None, "viewer"),
    ]
    # Neither saving the same filing again, nor the collection's owner, can accept it.
    api.patch(f"/api/models/{model}/", {"collection": collection})
    assert accept(other, model, given, "viewer").status_code == 403
    assert role(cy, model) is None

    assert accept(api, model, given, "viewer").status_code == 204
    share(other, path, "editor", user=cy.user.pk)
    assert (role(cy, model), access(api, model)[-1]["offered"]) == ("viewer", "editor")
    assert listed(cy, "/api/collections/", "model_count") == [1]
    assert accept(api, store(api), given, "viewer").json()["code"] == "unknown_share"


@pytest.mark.parametrize("seed", range(3))
def test_the_list_agrees_with_what_each_person_can_really_do(api, other, client_for, seed):
    rng, people = random.Random(seed), [api, other, client_for("cy"), client_for("di")]
    members = {"name": "Lab", "member_ids": [other.user.pk, people[2].user.pk]}
    team = created(api.post("/api/teams/", members))["id"]
    parties = [{"user": each.user.pk} for each in people[1:]] + [{"team": team}, {"everyone": True}]
    model, mine, theirs = store(api), collection_of(api), collection_of(other)
    share(other, f"/api/collections/{theirs}/", "editor", user=api.user.pk)
    for party in parties[1:3]:
        share(other, f"/api/collections/{theirs}/", **party)
    api.patch(f"/api/models/{model}/", {"collection": theirs})
    things = [(api, f"/api/models/{model}/"), (api, f"/api/collections/{mine}/")]
    things += [(other, f"/api/collections/{theirs}/")] * 3
    for _ in range(30):
        (owner, path), move = rng.choice(things), rng.random()
        shares = listed(owner, f"{path}shares/", "id")
        if move < 0.5 or not shares:
            share(owner, path, rng.choice(STRENGTH[1:3]), **rng.choice(parties))
        elif move < 0.7:
            answer = accept(api, model, rng.choice(shares), rng.choice(STRENGTH[:3]))
            assert answer.status_code in (204, 400)
        elif move < 0.9:
            owner.delete(f"{path}shares/{rng.choice(shares)}/")
        else:
            api.patch(f"/api/models/{model}/", {"collection": rng.choice([None, mine, theirs])})
        ways = access(api, model)
        for person in people:
            roles = [way["role"] for way in ways if reaches(way, person.user.pk)]
            assert role(person, model) == max(roles, key=STRENGTH.index, default=None)


def reaches(way, person):
    named = [way["user"]] if way["user"] else way["members"]
    return not named or person in [each["id"] for each in named]
