"""Keeping each user within the storage quota.

Measuring reads everything that a user stores, so it is not done at every write. Each write adds
its size to a tally, and no deletion takes anything off. Only when the tally reaches the quota is
the truth measured, and only the truth refuses a write.
"""

from django.conf import settings
from django.db.models import F
from django.utils import timezone
from pydantic_core import to_json
from rest_framework.exceptions import APIException

from activefusion.storage.models import Tally
from activefusion.storage.usage import measure

_SLOW_SECONDS = 0.5
_REST_AFTER_SLOW = 5
"""As a multiple of the time that the measurement took."""


class OverQuotaError(APIException):
    status_code = 413
    default_code = "over_quota"


def reserve(owner: int, *contents: object) -> None:
    """Call this before storing bytes or JSON data for the user `owner`; it refuses too much."""
    reserve_bytes(owner, sum(len(c if isinstance(c, bytes) else to_json(c)) for c in contents))


def reserve_bytes(owner: int, size: int) -> None:
    if _add(owner, size):
        return
    if not Tally.objects.filter(user=owner, settled_until__gt=timezone.now()).exists():
        _settle(owner)
        if _add(owner, size):
            return
    tally = Tally.objects.select_related("user").get(user=owner)
    raise OverQuotaError(
        f"This needs {_megabytes(size)}, and {tally.user.username} has used "
        f"{_megabytes(tally.size)} of a storage quota of {settings.STORAGE_LIMIT >> 20:,} MB. "
        "Empty the bin, delete experiments, data sets or runs, "
        "or raise ACTIVEFUSION_STORAGE_MB on the server."
    )


def _add(owner: int, size: int) -> bool:
    within = Tally.objects.filter(user=owner, size__lte=settings.STORAGE_LIMIT - size)
    return within.update(size=F("size") + size) > 0


def _settle(owner: int) -> None:
    started = timezone.now()
    tally = Tally(user_id=owner, size=sum(measure(owner).values()), settled_until=started)
    if (took := timezone.now() - started).total_seconds() > _SLOW_SECONDS:
        tally.settled_until += took * (1 + _REST_AFTER_SLOW)
    Tally.objects.bulk_create(
        [tally],
        update_conflicts=True,
        unique_fields=["user"],
        update_fields=["size", "settled_until"],
    )


def _megabytes(size: int) -> str:
    return f"{max(size / settings.MEGABYTE, 0.01):,.2f} MB"
