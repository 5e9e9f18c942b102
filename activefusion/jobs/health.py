"""Whether the server can do its work: store a change, wake a worker, and have one answer."""

import os
import shutil
import socket
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection
from django.db.models import QuerySet
from django.db.models.functions import Now

from activefusion.jobs import doorbell, queue
from activefusion.jobs.models import Lane, Supervisor

_LEAST_FREE_MB = 16


@dataclass(frozen=True)
class Health:
    database: bool
    workers: int
    problem: str | None = None


def check() -> Health:
    try:
        workers = queue.live_workers().count()
    except (DatabaseError, InterfaceError):
        return Health(False, 0, "The database cannot be reached.")
    try:
        announce()
    except (DatabaseError, InterfaceError):
        return Health(False, workers, "The database cannot be written to.")
    if _disk_is_full():
        return Health(False, workers, f"The database's disk has under {_LEAST_FREE_MB} MB free.")
    if not doorbell.works(Lane.INTERACTIVE):
        return Health(True, workers, "The broker takes no messages, so jobs do not start.")
    return Health(True, workers, None if workers else "No worker is running.")


def _disk_is_full() -> bool:
    """SQLite's log has room for a small write long after the disk has none for a model."""
    file = Path(connection.settings_dict["NAME"])
    if connection.vendor != "sqlite" or not file.exists():
        return False
    return shutil.disk_usage(file.parent).free < _LEAST_FREE_MB * settings.MEGABYTE


def _own_name() -> str:
    return f"{socket.gethostname()}/{os.getpid()}"


def announce(**facts: bool) -> None:
    """Record that this process is using the database."""
    own = Supervisor(name=_own_name(), seen=Now(), **facts)
    Supervisor.objects.bulk_create(
        [own], update_conflicts=True, unique_fields=["name"], update_fields=["seen", *facts]
    )


def withdraw() -> None:
    Supervisor.objects.filter(name=_own_name()).delete()


def expects_workers() -> bool:
    """Tell whether a worker is alive, or is being started and will soon be."""
    return queue.live_workers().exists() or live_supervisors().filter(has_workers=True).exists()


def live_supervisors() -> QuerySet[Supervisor]:
    return Supervisor.objects.filter(seen__gte=Now() - queue.lease())
