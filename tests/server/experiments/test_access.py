import pytest

READS = ("", "design/", "results/", "results/1/", "csv/")


@pytest.fixture
def url(start, work):
    experiment = start().json()
    work()
    return f"/api/experiments/{experiment['id']}/"


def share(api, url, other, role="viewer"):
    return api.post(f"{url}shares/", {"user": other.user.pk, "role": role}).json()["id"]


def test_a_stranger_finds_nothing(other, url, model):
    assert {other.get(url + path).status_code for path in READS} == {404}
    assert {other.post(url + path).status_code for path in ("cancel/", "retry/")} == {404}
    assert other.get("/api/experiments/").json()["count"] == 0
    design = {"models": [{"model": model}]}
    for path, named in (("", {"name": "Mine"}), ("preview/", {})):
        refused = other.post(f"/api/experiments/{path}", named | {"design": design})
        assert refused.json()["code"] == "unknown_model"


def test_results_are_seen_only_by_those_who_may_see_the_model(api, other, url, model):
    share(api, url, other)
    assert other.get(f"{url}results/").json()["rows"] == []
    assert other.get(f"{url}results/1/").status_code == 404
    assert b"Vibration" not in other.get(f"{url}csv/").getvalue()

    share(api, f"/api/models/{model}/", other)
    assert {other.get(url + path).status_code for path in READS} == {200}
    assert other.get(f"{url}results/").json() == api.get(f"{url}results/").json()


def test_a_viewer_changes_nothing_and_an_editor_cannot_delete(api, other, url):
    share(api, url, other)
    assert {other.post(url + path).status_code for path in ("cancel/", "retry/")} == {403}
    assert other.patch(url, {"name": "Theirs"}).status_code == 403

    share(api, url, other, "editor")
    assert other.patch(url, {"name": "Ours", "size": 7}).json()["size"] == 1
    assert api.get(url).json()["name"] == "Ours"
    assert other.delete(url).status_code == 403


def test_losing_a_model_hides_ones_own_results_of_it(api, other, model, work):
    granted = share(api, f"/api/models/{model}/", other)
    body = {"name": "Borrowed", "design": {"models": [{"model": model}]}}
    results = f"/api/experiments/{other.post('/api/experiments/', body).json()['id']}/results/"
    work()
    assert len(other.get(results).json()["rows"]) == 1

    api.delete(f"/api/models/{model}/shares/{granted}/")
    assert other.get(results).json()["rows"] == []
