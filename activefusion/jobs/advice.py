"""Where the jobs that advise live runs stand in the queue.

Someone waits for each, yet devices can send them without end. So they go near the head of the
batch lane, and get the interactive worker only while no other advice is being worked out.
"""

from functools import partial

from django.db import transaction
from django.db.models import Count, Min, Q

from activefusion.jobs import doorbell, queue
from activefusion.jobs.models import UNFINISHED, Job, Lane, State

ANALYSIS = "advice"
_IS_ADVICE = Q(analysis=ANALYSIS)


def enqueue(job: Job) -> None:
    """Store a new job of advice. No limit on queued jobs refuses it: a run has only one."""
    if Job.objects.filter(_IS_ADVICE, state__in=UNFINISHED, cancel=False).exists():
        found = queue.queued(Lane.BATCH).aggregate(
            other=Min("turn", filter=~_IS_ADVICE),
            front=Min("turn", default=0),
            own=Count("turn", filter=_IS_ADVICE & Q(owner=job.owner_id)),
        )
        # It follows the next ordinary job, which keeps experiments moving, and users take turns.
        front = found["front"] if found["other"] is None else found["other"]
        job.lane, job.turn = Lane.BATCH, front + found["own"]
    else:
        job.lane, job.turn = Lane.INTERACTIVE, queue.front(Lane.INTERACTIVE)
    job.save(force_insert=True)
    transaction.on_commit(partial(queue.wake, job.lane, 1))


def hurry() -> None:
    """Keep advice coming while long jobs hold every batch worker."""
    unfinished = Job.objects.filter(_IS_ADVICE, state__in=UNFINISHED)
    if unfinished.filter(Q(state=State.RUNNING) | Q(lane=Lane.INTERACTIVE)).exists():
        return
    if first := unfinished.order_by("turn", "created").values_list("pk", flat=True).first():
        waiting = queue.queued(Lane.BATCH).filter(pk=first)
        waiting.update(lane=Lane.INTERACTIVE, turn=queue.front(Lane.INTERACTIVE))
        doorbell.ring(Lane.INTERACTIVE)
