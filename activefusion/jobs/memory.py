"""One allowance of memory for all the jobs that run on a machine.

What a job will need is not known in advance. So each reports what it holds, and when the sum
passes the allowance the latest to start gives way. It keeps its figure, and is not claimed again
until that much is free. The earliest never gives way, so the work always goes forward.
"""

import socket
from functools import cache
from pathlib import Path

from django.conf import settings
from django.db.models import Q, Sum

from activefusion.jobs.models import Job, State

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


@cache
def this_machine() -> str:
    """Containers have host names of their own, but share the kernel and its memory."""
    return _BOOT_ID.read_text().strip() if _BOOT_ID.exists() else socket.gethostname()


def counted(held: int) -> int | None:
    """Leave small jobs out of the sum, so that a large one never holds up the editor."""
    return held if held > min(64 * settings.MEGABYTE, settings.JOB_MEMORY_LIMIT // 16) else None


def must_give_way(job: Job, held: int) -> bool:
    """Tell whether the jobs that started earlier leave no room for `held` bytes more."""
    earlier = Job.objects.filter(
        Q(started__lt=job.started) | Q(started=job.started, pk__lt=job.pk),
        state=State.RUNNING,
        machine=this_machine(),
    ).exclude(pk=job.pk)
    return (
        earlier.aggregate(held=Sum("memory", default=0))["held"] + held > settings.JOB_MEMORY_LIMIT
    )
