import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from activefusion.jobs import services
from activefusion.jobs.models import Job
from activefusion.jobs.services import JobRequest
from activefusion.library.models import Revision
from activefusion_solver.errors import InputError
from tests.server.jobs import runners
from tests.server.samples import fetch, listed, pump, save, store, submit


@pytest.fixture
def model(api):
    return store(api)


def test_a_job_answers_for_the_revision_it_was_given(api, model, work):
    job = submit(api, model)
    assert (job["state"], job["result"], job["error"]) == ("queued", None, None)
    dearer = pump()
    dearer["nodes"][1]["sensor"]["cost"] = 15
    save(api, model, dearer, 1)
    later = submit(api, model)
    work()
    job, later = fetch(api, job), fetch(api, later)
    assert (job["state"], job["progress"], job["revision"]) == ("done", 1, 1)
    assert job["result"]["sets"][0]["net"] == pytest.approx(40)
    assert later["result"]["sets"][0]["net"] == pytest.approx(30)


def test_states_keep_their_order_in_a_result(api, model, work):
    job = submit(api, model, "infer")
    work()
    assert list(fetch(api, job)["result"]["posteriors"]["Fault"]) == ["yes", "no"]


@pytest.mark.parametrize(
    ("fields", "place"),
    [
        ({"options": {"top": 0}}, "top"),
        ({"options": {"bugdet": 3}}, "bugdet"),
        ({"options": {"costs": "costs.csv"}}, "costs"),
        ({"options": "options.json"}, "options"),
        ({"analysis": "track", "options": {"readings": "log.csv"}}, "readings"),
        ({"analysis": "guess"}, "analysis"),
    ],
)
def test_bad_options_are_refused_before_anything_is_queued(api, model, fields, place):
    response = api.post("/api/jobs/", {"model": model, "analysis": "select"} | fields)
    assert response.status_code == 400
    assert response.json()["flaws"][0]["field"].startswith(place)
    assert not Job.objects.exists()


def test_a_mistake_made_many_times_gets_a_short_answer(api, model):
    options = {"costs": {f"Sensor {number}": "free" for number in range(5_000)}}
    response = api.post("/api/jobs/", {"model": model, "analysis": "select", "options": options})
    assert len(response.json()["flaws"]) == 200


def test_a_mistake_that_the_solver_finds_fails_the_job_with_its_place(api, model, work):
    job = submit(api, model, "select", {"before": "Fault"})
    work()
    error = fetch(api, job)["error"]
    assert (error["code"], error["node"]) == ("not_an_open_decision", "Fault")


@pytest.mark.parametrize(
    ("runner", "code"),
    [(runners.crashing, "internal_error"), (runners.refused_memory, "out_of_memory")],
)
def test_a_crash_fails_one_job_and_shows_no_inner_detail(api, model, work, runner, code):
    [crash] = services.submit(api.user, [JobRequest("select", runner=runner)])
    after = submit(api, model)
    work()
    answer = api.get(f"/api/jobs/{crash.pk}/")
    assert answer.json()["error"]["code"] == code
    assert "inner detail" not in answer.text
    assert fetch(api, after)["state"] == "done"


def test_an_identical_job_is_reused_if_the_same_solver_made_it(api, model, work):
    first = submit(api, model)
    work()
    again = submit(api, store(api), options={"top": 10})
    assert again["reused"]
    assert again["result"] == fetch(api, first)["result"]
    assert not submit(api, model, options={"seed": 1})["reused"]
    Job.objects.update(solver="0.0.1")
    assert not submit(api, model)["reused"]


def test_a_result_that_was_cut_short_is_not_reused(api, work):
    request = JobRequest("select", runner=runners.cut_short)
    services.submit(api.user, [request])
    work()
    assert Job.objects.get().state == "done"
    assert not services.submit(api.user, [request])[0].reused


def test_a_cancelled_job_does_not_run_until_it_is_retried(api, model, work):
    job = submit(api, model)
    assert api.post(f"/api/jobs/{job['id']}/cancel/").json()["state"] == "cancelled"
    work()
    assert fetch(api, job)["result"] is None
    assert services.retry(Job.objects.all()) == 1
    work()
    assert api.post(f"/api/jobs/{job['id']}/cancel/").json()["state"] == "done"
    assert services.retry(Job.objects.all()) == 0


def test_a_full_queue_refuses_batch_jobs_but_not_quick_ones(api, other, model, settings):
    settings.BATCH_LIMIT, settings.QUEUED_LIMIT = 3, 3
    request = JobRequest("select", revision=Revision.objects.get())
    with pytest.raises(InputError, match="at most 3"):
        services.submit(api.user, [request] * 4, lane="batch")
    services.submit(api.user, [request] * 3, lane="batch")
    refused = api.post("/api/jobs/", {"model": model, "analysis": "select", "lane": "batch"})
    assert (refused.status_code, refused.json()["code"]) == (429, "too_many_jobs")
    assert submit(api, model)["state"] == submit(other, store(other), lane="batch")["state"]
    lanes = api.get("/api/queue/").json()["lanes"]
    assert [(lane["queued"], lane["yours"]) for lane in lanes] == [(1, 1), (4, 3)]


def test_the_list_filters_and_leaves_out_transient_jobs(api, model):
    submit(api, model, "infer", transient=True)
    submit(api, model, "infer"), submit(api, store(api), "select", lane="batch")
    assert listed(api, "/api/jobs/", "analysis") == ["select", "infer"]
    assert listed(api, "/api/jobs/", "analysis", model=model, revision=1) == ["infer"]
    assert listed(api, "/api/jobs/", "analysis", lane="batch", state="queued") == ["select"]


@pytest.mark.parametrize("path", ["/api/jobs/", "/api/models/?search=pump", "/api/collections/"])
def test_a_list_takes_as_many_queries_whatever_its_length(api, path):
    counts = []
    for _ in range(2):
        for _ in range(3):
            collection = api.post("/api/collections/", {"name": "Plant"}).json()["id"]
            submit(api, store(api, tags=["a", "b"], collection=collection))
        with CaptureQueriesContext(connection) as queries:
            assert api.get(path).json()["results"]
        counts.append(len(queries))
    assert counts[0] == counts[1]
