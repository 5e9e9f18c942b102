from datetime import timedelta

import pytest
from django.utils import timezone
from kombu import Connection

from activefusion.broker import Transport
from activefusion.jobs import memory, queue, services
from activefusion.jobs.models import Job, State
from activefusion.jobs.services import JobRequest
from tests.server.jobs import runners

LONG_AGO = timezone.now() - timedelta(days=1)


def enqueue(client, count=1, lane="batch", **fields):
    requests = [JobRequest("select", runner=runners.cut_short)] * count
    return services.submit(client.user, requests, lane=lane, **fields)


def lose_the_worker():
    Job.objects.filter(state="running").update(lease=LONG_AGO)
    queue.sweep()


def next_owners(count):
    return "".join(queue.claim("worker", "batch").owner.username[0] for _ in range(count))


def test_users_take_turns_however_late_one_comes(api, other):
    enqueue(api, 30)
    assert next_owners(20) == "a" * 20
    enqueue(other, 3)
    assert next_owners(9) == "aabababaa"


def test_every_worker_takes_interactive_jobs_first_and_one_takes_nothing_else(api, other):
    enqueue(api, 2)
    assert queue.claim("worker", "interactive") is None
    enqueue(other, lane="interactive")
    assert next_owners(2) == "ba"


def test_a_flood_of_interactive_jobs_spills_into_the_batch_lane(api):
    lanes = [enqueue(api, lane="interactive")[0].lane for _ in range(18)]
    assert lanes == ["interactive"] * 16 + ["batch"] * 2


def test_a_worker_that_lost_its_lease_cannot_write(api):
    enqueue(api)
    late = queue.claim("frozen", "batch")
    queue.sweep()
    assert queue.renew(late)
    lose_the_worker()
    current = queue.claim("fresh", "batch")
    assert not queue.renew(late)
    queue.finish(queue.held(late), State.DONE, result="late")
    queue.finish(queue.held(current), State.DONE, result="current")
    queue.finish(queue.held(late), State.DONE, result="late")
    assert Job.objects.get().result == "current"


def test_a_job_that_kills_three_workers_fails(api):
    enqueue(api)
    for _ in range(3):
        assert queue.claim("doomed", "batch")
        lose_the_worker()
    job = Job.objects.get()
    assert (job.state, job.error["code"]) == ("failed", "worker_lost")


def test_a_worker_that_only_slept_takes_back_the_loss(api):
    enqueue(api)
    for _ in range(5):
        job = queue.claim("laptop", "batch")
        lose_the_worker()
        queue.forgive_loss(job)
    assert Job.objects.get().state == "queued"


def test_a_job_that_gave_way_waits_for_its_memory_while_small_ones_pass(api, settings):
    settings.JOB_MEMORY_LIMIT = 100
    enqueue(api, 3)
    first, second = queue.claim("one", "batch"), queue.claim("two", "batch")
    Job.objects.filter(pk=first.pk).update(memory=60, started=LONG_AGO)
    assert [memory.must_give_way(second, held) for held in (40, 41)] == [False, True]
    queue.requeue(queue.held(second), lost=False, memory=41)
    assert queue.claim("two", "batch") not in (None, second)
    assert queue.claim("two", "batch") is None
    queue.held(first).update(machine="another")
    assert queue.claim("two", "batch") == second


def test_orderly_restarts_do_not_count_against_a_job(api):
    enqueue(api)
    for _ in range(5):
        assert queue.claim("leaving", "batch")
        queue.check_out("leaving", lost=False)
    assert Job.objects.get().state == "queued"


def test_a_cancelled_job_whose_worker_dies_is_not_run_again(api):
    enqueue(api)
    queue.claim("doomed", "batch")
    services.cancel(Job.objects.all())
    lose_the_worker()
    assert Job.objects.get().state == "cancelled"


def test_transient_jobs_are_swept_away_once_there_was_time_to_fetch_them(api, work):
    [kept], _ = enqueue(api), enqueue(api, transient=True)
    work()
    queue.sweep()
    assert Job.objects.update(created=LONG_AGO) == 2
    queue.sweep()
    assert Job.objects.update(finished=LONG_AGO) == 2
    queue.sweep()
    assert Job.objects.get() == kept


def test_health_needs_a_live_worker(client, db):
    assert client.get("/api/health/").status_code == 503
    queue.check_in("worker", "batch")
    assert client.get("/api/health/").json() == {"database": True, "workers": 1}


def test_the_embedded_broker_delivers_each_message_once_and_in_order(tmp_path):
    def connect():
        return Connection(transport=Transport, transport_options={"path": tmp_path / "broker"})

    with connect() as one, connect() as another:
        ends = [connection.SimpleQueue("numbers", no_ack=True) for connection in (one, another)]
        for number in range(10):
            ends[0].put(number)
        assert ends[1].qsize() == 10
        assert [ends[turn % 2].get_nowait().payload for turn in range(8)] == list(range(8))
        assert ends[0].clear() == 2
        with pytest.raises(ends[1].Empty):
            ends[1].get_nowait()
