"""Letting a request wait for a job, without taking the threads that other requests need."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.conf import settings
from django.db import connection

from activefusion.jobs.models import UNFINISHED, Job

_LONGEST_PAUSE = 0.1
_seats = threading.Semaphore(settings.WAITING_REQUESTS)
_advice_seats = threading.Semaphore(settings.WAITING_FOR_ADVICE)


def wait_for(job: UUID, seconds: float) -> bool:
    """Tell whether the job ended in time. If too many requests wait already, this one does not."""
    started = time.monotonic()
    unfinished = Job.objects.filter(pk=job, state__in=UNFINISHED)
    # Building the query costs many times what running it does, so it is built once.
    query, values = unfinished.values("state").query.sql_with_params()
    with _seat(_seats) as seated, connection.cursor() as cursor:
        while seated and (waited := time.monotonic() - started) < seconds:
            cursor.execute(query, values)
            if not cursor.fetchall():
                return True
            time.sleep(min(0.004 + waited / 10, _LONGEST_PAUSE))
    return False


def wait_for_advice(job: UUID, seconds: float) -> bool:
    """Wait as `wait_for` does. Such waits are long, so they may not take every seat."""
    with _seat(_advice_seats) as seated:
        return seated and wait_for(job, seconds)


def wait_briefly(job: Job) -> Job:
    """Give a quick job time to finish, so that one request gets its result."""
    if job.state not in UNFINISHED:
        return job
    wait_for(job.pk, settings.QUICK_JOB_WAIT)
    return Job.objects.filter(pk=job.pk).first() or job


@contextmanager
def _seat(seats: threading.Semaphore) -> Iterator[bool]:
    seated = seats.acquire(blocking=False)
    try:
        yield seated
    finally:
        if seated:
            seats.release()
