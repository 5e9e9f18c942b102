"""Submitting, cancelling and retrying jobs."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Count, F, Max, Min, Q, QuerySet
from django.utils import timezone
from pydantic_core import to_json

from activefusion.accounts.models import User
from activefusion.jobs import queue
from activefusion.jobs.models import Batch, Job, Lane, State
from activefusion.jobs.running import solver_version
from activefusion.library.models import Revision
from activefusion.rest.errors import TooManyError
from activefusion.storage import quota
from activefusion_solver.public import ANALYSES, InputError, Monitor, Output, parse_options

_INTERACTIVE_JOBS_A_USER = 16
_ROWS_A_QUERY = 500


@dataclass(frozen=True)
class JobRequest:
    """What to run: by default, the solver's `analysis` of `revision` with `options`.

    A `runner` is a module-level function that the worker calls instead. It reads what it needs
    from the job (`options`, `inputs`, `revision`), and may fetch bulky data or vary the document.
    The caller then checks the options, and that the user may read what `inputs` refer to.
    """

    analysis: str
    options: Mapping[str, Any] = field(default_factory=dict)
    revision: Revision | None = None
    runner: Callable[[Job, Monitor], Output] | None = None
    inputs: Mapping[str, Any] = field(default_factory=dict)
    reusable: bool = True
    """False if the result depends on anything but the fields above, or the runner has effects."""


def submit(
    user: User,
    requests: Sequence[JobRequest],
    *,
    lane: str = Lane.INTERACTIVE,
    batch: Batch | None = None,
    transient: bool = False,
) -> list[Job]:
    """Queue a job for each request, in order. One that the user has had answered is done at once.

    A `transient` job is left out of lists and deleted a few minutes after it ends.
    """
    check_batch_size(len(requests))
    jobs = [job_for(request, owner=user, batch=batch, transient=transient) for request in requests]
    _reuse_results(user, jobs)
    if not transient:
        quota.reserve(user.pk, *([job.options, job.inputs, job.result] for job in jobs))
    with transaction.atomic():
        if new := [job for job in jobs if job.state == State.QUEUED]:
            lane, first = _make_room(user.pk, lane, len(new))
            for turn, job in enumerate(new, first):
                job.lane, job.turn = lane, turn
        return Job.objects.bulk_create(jobs, batch_size=_ROWS_A_QUERY)


def check_batch_size(count: int) -> None:
    """Refuse too many jobs; call it with the count before building a large grid."""
    if count > settings.BATCH_LIMIT:
        message = f"That is {count:,} jobs, and a batch holds at most {settings.BATCH_LIMIT:,}."
        raise InputError("batch_too_large", f"{message} Split it into smaller ones.")


def job_for(request: JobRequest, **fields: Any) -> Job:
    """Return the unsaved job of a request."""
    revision, runner = request.revision, request.runner
    job = Job(
        analysis=request.analysis,
        options=dict(request.options),
        inputs=dict(request.inputs),
        revision=revision,
        model_id=revision.model_id if revision else None,
        runner=f"{runner.__module__}:{runner.__qualname__}" if runner else "",
        lane=Lane.BATCH if fields["batch"] else Lane.INTERACTIVE,
        **fields,
    )
    # Parsed options have their defaults, so spelling a default out makes no new fingerprint.
    options: object = job.options
    if revision and not runner:
        options = parse_options(ANALYSES[job.analysis].options, revision.parsed, job.options)
    if request.reusable:
        parts = [job.analysis, revision and revision.digest, options, job.runner, job.inputs]
        job.fingerprint = hashlib.sha256(to_json(parts)).hexdigest()
    return job


def _reuse_results(user: User, jobs: list[Job]) -> None:
    # Only the user's own results are reused: an instant answer would betray what others ran.
    for start in range(0, len(jobs), _ROWS_A_QUERY):
        some = jobs[start : start + _ROWS_A_QUERY]
        same = Job.objects.filter(fingerprint__in={job.fingerprint for job in some} - {""})
        rows = same.values_list("fingerprint", "pk", "owner", "state", "solver")
        wanted = (user.pk, State.DONE, solver_version())
        sources = {row[0]: row[1] for row in rows if row[2:] == wanted}
        done = Job.objects.filter(pk__in=sources.values())
        results = dict(done.values_list("fingerprint", "result"))
        for job in some:
            if job.fingerprint in results:
                job.result, job.solver = results[job.fingerprint], solver_version()
                job.state, job.progress, job.reused = State.DONE, 1, True
                job.started = job.finished = job.created
                job.fingerprint = ""  # The original serves later requests.


def _make_room(user: int, lane: str, count: int) -> tuple[str, int]:
    """Return the lane and first turn of `count` new jobs, and ring once they are committed."""
    waiting, last = _backlog(user, lane)
    # A full queue of batch jobs must not stop its owner from working in the editor.
    if lane == Lane.INTERACTIVE and waiting + count > _INTERACTIVE_JOBS_A_USER:
        lane = Lane.BATCH
        waiting, last = _backlog(user, lane)
    if lane == Lane.BATCH and waiting + count > settings.QUEUED_LIMIT:
        raise TooManyError(
            f"You have {waiting:,} jobs queued, and {count:,} more would pass the limit of "
            f"{settings.QUEUED_LIMIT:,}. Wait for some to finish, or cancel them.",
            "too_many_jobs",
        )
    transaction.on_commit(partial(queue.wake, lane, count))
    return lane, last + 1


def _backlog(user: int, lane: str) -> tuple[int, int]:
    """Return how many of the user's jobs wait in a lane, and the turn that new ones follow."""
    # A condition on the rows instead would lead SQLite through all of the user's past jobs.
    own = Q(owner=user)
    found = queue.queued(lane).aggregate(
        waiting=Count("turn", filter=own),
        last=Max("turn", filter=own),
        front=Min("turn", default=0),
    )
    return found["waiting"], found["last"] if found["waiting"] else found["front"]


@transaction.atomic
def cancel(jobs: QuerySet[Job]) -> None:
    """Drop those that are queued; ask the running ones to stop with their best answer so far."""
    jobs.filter(state=State.QUEUED).update(state=State.CANCELLED, finished=timezone.now())
    jobs.filter(state=State.RUNNING).update(cancel=True)


@transaction.atomic
def retry(jobs: QuerySet[Job]) -> int:
    """Queue again those that failed or were cancelled, and return how many they are."""
    ended = jobs.filter(state__in=(State.FAILED, State.CANCELLED)).order_by()
    blank = queue.AFRESH | dict.fromkeys(["error", "result", "finished"])
    again = 0
    for owner, count, earliest in list(
        ended.values_list("owner").annotate(Count("pk"), Min("turn"))
    ):
        lane, first = _make_room(owner, Lane.BATCH, count)
        again += ended.filter(owner=owner).update(
            **blank, losses=0, cancel=False, lane=lane, turn=F("turn") + (first - earliest)
        )
    return again
