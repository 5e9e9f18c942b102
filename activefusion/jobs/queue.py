"""Claim, lease and fence: how a job passes from the queue to one worker, and back if it dies."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models import F, Min, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from activefusion.jobs import doorbell
from activefusion.jobs.memory import this_machine
from activefusion.jobs.models import UNFINISHED, Job, Lane, State, Supervisor, Worker
from activefusion.rest.errors import ApiError

AFRESH: dict[str, Any] = {
    "state": State.QUEUED,
    "worker": "",
    "lease": None,
    "started": None,
    "progress": 0,
    "message": "",
    "best": None,
}
_CLAIM = """
    UPDATE jobs_job
    SET state = 'running', attempt = attempt + 1, worker = %(worker)s, machine = %(machine)s,
        started = {now}, lease = {lease}
    WHERE id = (
        SELECT id FROM jobs_job AS waiting WHERE state = 'queued' AND lane >= %(lane)s AND (
            memory IS NULL OR %(allowance)s >= coalesce(waiting.memory + (
                SELECT sum(memory) FROM jobs_job WHERE state = 'running' AND machine = %(machine)s
            ), 0)
        )
        ORDER BY lane DESC, turn, created LIMIT 1 {lock}
    )
    RETURNING *
"""
"""It relies on 'interactive' sorting after 'batch'. It passes over a job that gave way for
lack of memory, until what it held then is free or no other job counts for any."""
_DIALECTS = {
    "postgresql": {
        "now": "now()",
        "lease": "now() + make_interval(secs => %(seconds)s)",
        "lock": "FOR UPDATE SKIP LOCKED",
    },
    "sqlite": {
        "now": "strftime('%%Y-%%m-%%d %%H:%%M:%%f', 'now')",
        "lease": "strftime('%%Y-%%m-%%d %%H:%%M:%%f', 'now', %(seconds)s || ' seconds')",
        "lock": "",  # SQLite has one writer at a time.
    },
}
_MOST_LOSSES = 3
_TRANSIENT_LIFE = timedelta(minutes=2)


def lease() -> timedelta:
    return timedelta(seconds=settings.JOB_LEASE)


def queued(lane: str) -> QuerySet[Job]:
    return Job.objects.filter(state=State.QUEUED, lane=lane)


def front(lane: str) -> int:
    """Return the turn that is next in a lane."""
    return queued(lane).aggregate(turn=Min("turn"))["turn"] or 0


def wake(lane: str, count: int) -> None:
    """Ring for `count` new jobs."""
    doorbell.ring(lane, count)
    if (
        lane == Lane.INTERACTIVE
        and Job.objects.filter(lane=lane, state__in=UNFINISHED)[1:2].exists()
    ):
        doorbell.ring(Lane.BATCH, count)  # The interactive worker has its hands full.


def claim(worker: str, lane: str) -> Job | None:
    """Take the next job for a worker of `lane`. Every worker takes interactive jobs first."""
    # One statement, because through the ORM a claim costs as much as a small solve.
    claimed = Job.objects.raw(
        _CLAIM.format(**_DIALECTS[connection.vendor]),
        {
            "worker": worker,
            "lane": str(lane),
            "seconds": float(settings.JOB_LEASE),
            "machine": this_machine(),
            "allowance": settings.JOB_MEMORY_LIMIT,
        },
    )
    return next(iter(claimed), None)


def held(job: Job) -> QuerySet[Job]:
    """Return the job's row if this attempt still holds it. A worker writes only through this."""
    return Job.objects.filter(pk=job.pk, state=State.RUNNING, attempt=job.attempt)


def renew(job: Job, **fields: Any) -> bool:
    """Extend the lease, and tell whether the job is still wanted from this worker."""
    return held(job).filter(cancel=False).update(lease=Now() + lease(), **fields) > 0


def finish(jobs: QuerySet[Job], state: State, **fields: Any) -> None:
    jobs.update(state=state, finished=timezone.now(), lease=None, message="", **fields)


def fail(jobs: QuerySet[Job], code: str, message: str) -> None:
    finish(jobs, State.FAILED, error=ApiError(code=code, message=message))


@transaction.atomic
def requeue(running: QuerySet[Job], *, lost: bool, **fields: Any) -> None:
    """Put running jobs back in their places. `lost` counts against a job that kills workers."""
    finish(running.filter(cancel=True), State.CANCELLED)
    if lost:
        message = (
            f"{_MOST_LOSSES} workers in a row were lost while running this job. Run it again, or "
            "if their machine ran out of memory, make the problem smaller."
        )
        fail(running.filter(losses__gte=_MOST_LOSSES - 1), "worker_lost", message)
    running.update(**AFRESH | fields, losses=F("losses") + int(lost))


def forgive_loss(job: Job) -> None:
    """Take back the loss that was counted against a job whose worker was only asleep."""
    Job.objects.filter(pk=job.pk, losses__gt=job.losses).update(losses=F("losses") - 1)


def check_in(worker: str, lane: str) -> None:
    if not Worker.objects.filter(name=worker).update(seen=Now()):
        Worker.objects.create(name=worker, lane=lane, seen=Now())


def check_out(worker: str, *, lost: bool) -> None:
    """Forget a worker that has stopped, and free its job without waiting for the lease."""
    requeue(Job.objects.filter(state=State.RUNNING, worker=worker), lost=lost)
    Worker.objects.filter(name=worker).delete()


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen__gte=Now() - lease())


def sweep(*, patient: bool = False) -> None:
    """Mend what lost workers and lost messages leave behind. Any number of processes may sweep.

    A `patient` sweep takes no job from a silent worker.
    """
    expired = Job.objects.filter(state=State.RUNNING, lease__lt=Now())
    if not patient and expired.exists():
        requeue(expired, lost=True)
    forgotten = timezone.now() - _TRANSIENT_LIFE
    for stale in (
        Worker.objects.filter(seen__lt=Now() - lease()),
        Supervisor.objects.filter(seen__lt=Now() - lease()),
        # `finished` decides; `created` is there because it has the index.
        Job.objects.filter(transient=True, created__lt=forgotten, finished__lt=forgotten),
    ):
        if stale.exists():  # Looking first spares SQLite a write lock every second.
            stale.delete()
    waiting = False
    for lane in (Lane.INTERACTIVE, Lane.BATCH):  # Batch workers take the jobs of both.
        waiting = waiting or queued(lane).exists()
        if waiting and doorbell.is_silent(lane):
            doorbell.ring(lane)
