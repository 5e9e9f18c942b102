"""A change that is made from a stale screen undoes nobody else's."""

from datetime import UTC, datetime

from activefusion.library.models import Revision
from tests.server.samples import created, listed, pump, save, store


def test_tags_are_added_and_removed_one_by_one(api):
    path = f"/api/models/{store(api, tags=['old', 'theirs'])}/"
    changed = api.patch(path, {"add_tags": ["Mine", "theirs"], "remove_tags": ["OLD", "gone"]})
    assert (changed.json()["tags"], changed.json()["revision"]) == (["mine", "theirs"], 1)
    too_many = api.patch(path, {"add_tags": [f"tag {number}" for number in range(49)]})
    assert too_many.json()["code"] == "too_many_tags"
    assert api.get(path).json()["tags"] == ["mine", "theirs"]
    assert api.patch(path, {"tags": ["only"]}).json()["tags"] == ["only"]


def test_members_are_added_and_removed_one_by_one_and_the_owner_stays(api, other, client_for):
    cy, di = client_for("cy").user.pk, client_for("di").user.pk
    team = created(api.post("/api/teams/", {"name": "Lab", "add_members": [other.user.pk, cy]}))
    change = {"add_members": [di], "remove_members": [cy, api.user.pk]}
    members = api.patch(f"/api/teams/{team['id']}/", change).json()["members"]
    assert sorted(member["username"] for member in members) == ["ada", "ben", "di"]


def test_what_a_restore_sets_aside_is_never_thinned(api):
    model = store(api)
    for number in range(2, 36):
        if number == 8:
            api.post(f"/api/models/{model}/revisions/4/restore/")
        else:
            assert save(api, model, pump(), number - 1, autosave=True).status_code == 200
        Revision.objects.update(created=datetime(2020, 1, 1, tzinfo=UTC))
    kept = listed(api, f"/api/models/{model}/revisions/", "number")
    assert sorted(kept) == [1, 4, 5, 6, 7, 8, *range(26, 36)]
