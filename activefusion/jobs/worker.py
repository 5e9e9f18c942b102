"""One worker process: its main thread runs jobs while a second one keeps watch over them."""

import os
import threading
import time
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NoReturn

import psutil
from django.conf import settings
from django.utils import timezone

from activefusion.columns import column_text
from activefusion.jobs import doorbell, memory, queue
from activefusion.jobs.models import Job, Lane, State
from activefusion.jobs.naps import Naps
from activefusion.jobs.running import SMALLER, execute
from activefusion.jobs.trouble import SuppressAndLog
from activefusion_solver.public import Progress

_BEAT = 0.25
_CHECK_IN_EVERY = 1.0
_GRACE = 2.0
"""Seconds for which a cancelled job is waited for, in the hope of its best answer."""
_QUICK = 1.0
"""Seconds for which a job may keep the interactive worker from others."""
_PATIENCE = timedelta(seconds=0.25)


@dataclass
class Run:
    """A job in progress, as the two threads share it."""

    job: Job
    memory_before: int
    started: float = field(default_factory=time.monotonic)
    progress: Progress = field(default_factory=lambda: Progress(0))
    stopped: float | None = None
    napped: bool = False
    """The process was asleep since it last renewed the lease."""

    def monitor(self, progress: Progress) -> bool:
        self.progress = progress
        return self.stopped is not None


class JobWorker:
    def __init__(self, name: str, lane: str) -> None:
        self.name = name
        self.lane = lane
        self._run: Run | None = None
        self._process = psutil.Process()

    def drain(self) -> None:
        """Run jobs until none is left."""
        while job := queue.claim(self.name, self.lane):
            self._run = run = Run(job, self._process.memory_info().rss)
            try:
                execute(job, run.monitor)
            finally:
                self._run = None

    def start_watching(self) -> None:
        threading.Thread(target=self._watch, daemon=True).start()

    def leave(self) -> NoReturn:
        """End the process at once, from any thread. The supervisor starts another."""
        try:
            queue.check_out(self.name, lost=False)
        finally:
            os._exit(0)

    def _watch(self) -> None:
        next_check_in, suppress_errors = 0.0, SuppressAndLog("report to the database")
        naps, last = Naps(), time.monotonic()
        while True:
            now = time.monotonic()
            if naps.just_woke() and (run := self._run):
                # Time asleep does not count towards the job's limit.
                run.started, run.napped = min(run.started + now - last, now), True
            last = now
            with suppress_errors:
                if now >= next_check_in:
                    queue.check_in(self.name, self.lane)
                    next_check_in = now + _CHECK_IN_EVERY
                if (run := self._run) and now - run.started > _BEAT / 2:
                    self._tend(run)
            time.sleep(_BEAT)

    def _tend(self, run: Run) -> None:
        row, now = queue.held(run.job), time.monotonic()
        held = self._check_memory(run)
        if run.stopped is not None:
            if now - run.stopped > _GRACE:
                queue.finish(row, State.CANCELLED)
            if now - run.stopped > settings.JOB_LEASE:
                self.leave()  # A thread cannot be made to stop; a process can.
            return
        if now - run.started > settings.JOB_TIME_LIMIT:
            limit = f"{settings.JOB_TIME_LIMIT:,} seconds"
            advice = f"{SMALLER}, or raise ACTIVEFUSION_JOB_SECONDS."
            queue.fail(row, "out_of_time", f"The job ran for over {limit}. {advice}")
        elif self.lane == Lane.INTERACTIVE and now - run.started > _QUICK and _someone_waits():
            queue.requeue(row, lost=False, lane=Lane.BATCH, turn=queue.front(Lane.BATCH) - 1)
            doorbell.ring(Lane.BATCH)
        progress = run.progress
        best = {"best": progress.best} if progress.best else {}
        message = column_text(progress.message)
        if not queue.renew(
            run.job, progress=progress.fraction, message=message, memory=held, **best
        ):
            run.stopped = now
            if run.napped:
                queue.forgive_loss(run.job)
        run.napped = False

    def _check_memory(self, run: Run) -> int | None:
        """Return what the job counts for. If that is too much, end the process to free it."""
        row, grown = queue.held(run.job), self._process.memory_info().rss - run.memory_before
        if grown > settings.JOB_MEMORY_LIMIT:
            limit = f"{settings.JOB_MEMORY_LIMIT >> 20:,} MB"
            advice = f"{SMALLER}, or raise ACTIVEFUSION_JOB_MEMORY_MB."
            queue.fail(row, "out_of_memory", f"The job needs over {limit} of memory. {advice}")
            self.leave()
        # A job that gave way before will need as much again.
        held = memory.counted(min(max(grown, run.job.memory or 0), settings.JOB_MEMORY_LIMIT))
        if held and memory.must_give_way(run.job, held):
            queue.requeue(row, lost=False, memory=held, message="Waiting for memory")
            self.leave()
        return held


def _someone_waits() -> bool:
    """Tell whether an interactive job is waiting that no batch worker was free to take."""
    waiting = queue.queued(Lane.INTERACTIVE).filter(created__lt=timezone.now() - _PATIENCE)
    return waiting.filter(memory=None).exists()  # The others wait for memory, not for a worker.
