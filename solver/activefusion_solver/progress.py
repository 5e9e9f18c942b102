"""The one callback through which long work reports and learns that it should stop."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from activefusion_solver.errors import StoppedError
from activefusion_solver.schema import Result

_REPORT_EVERY = 0.1
_GRACE = 0.5


@dataclass(frozen=True)
class Progress:
    """How far the work is, from 0 to 1, and its best answer so far if it has one."""

    fraction: float
    message: str = ""
    best: Result | None = None


Monitor = Callable[[Progress], bool | None]
"""Hears of progress about ten times a second, and returns True to stop the work."""


class WorkBudget:
    """Paces reports to a monitor and keeps the time limit. Cheap enough for inner loops."""

    def __init__(self, monitor: Monitor | None = None, time_limit: float | None = None) -> None:
        self._monitor = monitor
        self._started = time.monotonic()
        self._next_report = self._started + _REPORT_EVERY
        self._fraction = 0.0
        self._message = ""
        self.time_limit = math.inf if time_limit is None else time_limit
        self._grace_ends = -math.inf
        self.best: Callable[[], Result] | None = None
        """Makes the best answer so far, for reports from code that does not know it."""
        self.cancelled = False
        self.stopped = False
        """The work has been told to stop, by the monitor or by the time limit."""

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    def should_stop(
        self,
        fraction: float | None = None,
        message: str | None = None,
        best: Callable[[], Result] | None = None,
    ) -> bool:
        """Report if a report is due; tell whether the work is cancelled or out of time."""
        now = time.monotonic()
        if fraction is not None:
            self._fraction = min(max(fraction, self._fraction), 1.0)
        if message is not None:
            self._message = message
        if self._monitor and now >= self._next_report and not self.cancelled:
            best = best or self.best
            progress = Progress(self._fraction, self._message, best() if best else None)
            self.cancelled = bool(self._monitor(progress))
            # Counted from the end of the report, so that a slow one cannot starve the work.
            now = time.monotonic()
            self._next_report = now + _REPORT_EVERY
        if now < self._grace_ends:
            return False
        self.stopped = self.cancelled or now - self._started >= self.time_limit
        return self.stopped

    def grant_grace(self) -> None:
        """Allow stopped work half a second, once, to put its answer in order."""
        if self.stopped and self._grace_ends < 0:
            self._grace_ends = time.monotonic() + _GRACE

    def check(self, fraction: float | None = None, message: str | None = None) -> None:
        """Like `should_stop`, for work with no partial answer: raise `StoppedError` instead."""
        if self.should_stop(fraction, message):
            raise StoppedError
