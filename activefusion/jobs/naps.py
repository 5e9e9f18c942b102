"""Noticing that this process did not run for a while, as when a laptop's lid was shut."""

import time

from django.conf import settings


class Naps:
    """Call `just_woke` at every round of a loop that goes round much faster than a lease."""

    def __init__(self) -> None:
        self._idle = self._idle_time()

    @staticmethod
    def _idle_time() -> float:
        # The monotonic clock stands still while the machine sleeps, and leases do not. A loop
        # that the process's own work held up was not asleep.
        return time.time() - time.process_time()

    def just_woke(self) -> bool:
        before, self._idle = self._idle, self._idle_time()
        return self._idle - before > max(settings.JOB_LEASE / 2, 1.5)
