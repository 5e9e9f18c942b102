"""Replaying an uploaded log as a job."""

from typing import NamedTuple

from activefusion.accounts.models import User
from activefusion.jobs.models import Job
from activefusion.jobs.running import model_of, run_analysis
from activefusion.jobs.services import JobRequest, submit
from activefusion.library.models import Revision
from activefusion_solver.public import (
    Log,
    LogOptions,
    Monitor,
    Result,
    log_headings,
    over_time,
    read_sheet,
    watched,
)


class Upload(NamedTuple):
    """A log as it was sent, with the model and the options to read it by."""

    revision: Revision
    name: str
    content: bytes
    encoding: str | None
    options: LogOptions

    def read(self) -> Log:
        model = self.revision.load()
        expect = log_headings(model, self.options)
        sheet = read_sheet(self.content, self.name, expect, encoding=self.encoding)
        return Log(model, sheet, self.options)


def submit_replay(user: User, upload: Upload) -> Job:
    """Check the log, and queue a `track`; by default, of the nodes that matter most."""
    log, revision, options = upload.read(), upload.revision, upload.options
    nodes = options.nodes or watched(over_time(revision.load(), options.persist))
    asked = options.of_replay() | {"nodes": nodes}
    # The steps are inputs, not options, so that they are not sent back with every look at the job.
    inputs = log.inputs() | {"notes": log.notes}
    return submit(user, [JobRequest("track", asked, revision, replay, inputs)])[0]


def replay(job: Job, monitor: Monitor) -> Result:
    steps = {name: value for name, value in job.inputs.items() if name != "notes"}
    result = run_analysis("track", model_of(job), job.options | steps, monitor)
    return result.model_copy(update={"notes": [*job.inputs["notes"], *result.notes]})
