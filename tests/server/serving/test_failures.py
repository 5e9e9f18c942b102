"""Real workers that are killed, frozen, starved and overrun."""

import sqlite3
import time
from contextlib import closing

import psutil
import pytest
import redis

from tests.served import POSTGRES, Server, until
from tests.server.samples import pump


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    limits = {
        "ACTIVEFUSION_LEASE_SECONDS": "3",
        "ACTIVEFUSION_JOB_SECONDS": "4",
        "ACTIVEFUSION_JOB_MEMORY_MB": "200",
    }
    with Server(tmp_path_factory.mktemp("failures"), **limits) as server:
        yield server


@pytest.fixture
def model(server):
    server.wait_for_workers()
    return server.owner.create_model(pump())


def enqueue(server, model, lane, *runners_and_counts):
    done = server.python("-m", "tests.server.jobs.runners", model, lane, *runners_and_counts)
    assert done.returncode == 0, done.stderr
    return [{"id": job, "finished": None} for job in done.stdout.split()]


def look(server, job):
    return server.owner.get(f"/api/jobs/{job['id']}/").json()


def empty_the_broker(server):
    if POSTGRES:
        redis.Redis.from_url(server.environment["CELERY_BROKER_URL"]).flushdb()
    else:
        with closing(sqlite3.connect(server.home / "broker.sqlite3", timeout=30)) as broker, broker:
            broker.execute("DELETE FROM message")


def test_a_long_job_reports_gives_way_to_a_quick_one_and_can_be_cancelled(server, model):
    first, second = enqueue(server, model, "interactive", "endless", 2)
    running = until(lambda: (job := look(server, first))["best"] and job)
    assert (running["progress"], running["message"]) == (0.5, "Searching")
    until(lambda: look(server, second)["state"] == "running")

    assert server.owner.run(model, "infer")["state"] == "done"
    jobs = {job["state"]: job for job in (look(server, first), look(server, second))}
    assert jobs["queued"]["lane"] == "batch"

    for job in jobs["queued"], jobs["running"]:
        server.owner.post(f"/api/jobs/{job['id']}/cancel/")
    stopped = server.owner.wait(jobs["running"])
    assert (stopped["state"], stopped["result"]["notes"]) == ("cancelled", ["At the end"])


def test_jobs_past_their_memory_or_time_fail_and_the_queue_goes_on(server, model):
    jobs = enqueue(server, model, "batch", "hungry", 1, "deaf", 1, "slow_select", 2)
    hungry, deaf, *others = map(server.owner.wait, jobs)
    assert "over 200 MB of memory" in hungry["error"]["message"]
    assert "over 4 seconds" in deaf["error"]["message"]
    assert [job["state"] for job in others] == ["done", "done"]


@pytest.fixture
def patient_server(tmp_path):
    """On a busy machine, the other server's short lease and time limit would end a job first."""
    limits = {"ACTIVEFUSION_LEASE_SECONDS": "120", "ACTIVEFUSION_JOB_MEMORY_MB": "200"}
    with Server(tmp_path, **limits) as server:
        server.wait_for_workers()
        yield server


def test_two_jobs_that_fit_the_allowance_only_alone_take_turns(patient_server):
    server = patient_server
    queued = enqueue(server, server.owner.create_model(pump()), "interactive", "large", 2)

    def one_gave_way():
        jobs = sorted((look(server, job) for job in queued), key=lambda job: job["message"])
        assert not any(job["finished"] for job in jobs), jobs
        return [job["message"] for job in jobs] == ["Searching", "Waiting for memory"] and jobs

    for job in until(one_gave_way):
        until(lambda job=job: look(server, job)["message"] == "Searching")
        server.owner.post(f"/api/jobs/{job['id']}/cancel/")
        assert server.owner.wait(job)["result"]["notes"] == [str(120 * 2**20)]


def test_a_machine_that_sleeps_keeps_its_job(server, model):
    [job] = enqueue(server, model, "batch", "endless", 1)
    before = until(lambda: (now := look(server, job))["best"] and now)
    supervisor, workers = psutil.Process(server.process.pid), server.worker_processes()
    for process in supervisor, *workers:
        process.suspend()
    time.sleep(4.5)  # Longer than the lease, and than the job's time limit.
    supervisor.resume()
    time.sleep(1.2)  # It sweeps before any worker has stirred.
    for worker in workers:
        worker.resume()
    server.wait_for_workers()
    server.owner.post(f"/api/jobs/{job['id']}/cancel/")
    after = server.owner.wait(job)
    assert (after["started"], after["error"]) == (before["started"], None)
    assert after["result"]["notes"] == ["At the end"]


def test_every_job_finishes_once_through_kills_a_lost_broker_and_a_restart(server, model):
    def done():
        page = server.owner.get("/api/jobs/", params={"model": model, "state": "done"}).json()
        return {job["id"]: job["finished"] for job in page["results"]}

    jobs = enqueue(server, model, "batch", "slow_select", 30)
    until(done)
    for worker in server.worker_processes():
        worker.kill()
    empty_the_broker(server)
    after_the_kill = done()
    before_the_crash = until(lambda: len(now := done()) > len(after_the_kill) and now)
    server.kill()
    assert len(before_the_crash) < len(jobs)
    empty_the_broker(server)
    server.start()

    for cost, job in enumerate(map(server.owner.wait, jobs)):
        assert job["result"]["sets"][0]["net"] == pytest.approx(45 - cost)
    assert before_the_crash.items() <= done().items()


def test_workers_leave_when_their_server_is_killed(server, model):
    workers = server.worker_processes()
    server.process.kill()

    def running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    assert len(workers) == 2
    until(lambda: not any(map(running, workers)))
