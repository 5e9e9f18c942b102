"""Jobs that behave in chosen ways, and a command that queues them on a real server's database.

python -m tests.server.jobs.runners MODEL LANE RUNNER COUNT [RUNNER COUNT ...]
"""

import sys
import time

from activefusion_solver.effort import WorkBudget

from activefusion.serving.startup import set_up_django
from activefusion_solver.schema import Result


def slow_select(job, monitor):
    from activefusion.jobs.running import model_of, run_analysis

    time.sleep(0.1)
    costs = {"Vibration": job.inputs["place"]}
    return run_analysis("select", model_of(job), {"costs": costs}, monitor)


def endless(job, monitor):
    work = WorkBudget(monitor)
    while not work.should_stop(0.5, "Searching", lambda: Result(notes=["So far"])):
        time.sleep(0.01)
    return Result(notes=["At the end"], cut_short=True)


def deaf(job, monitor):
    time.sleep(3_600)


def hungry(job, monitor):
    meal = b"x" * 2**28
    time.sleep(3_600)
    return Result(notes=[str(len(meal))])


def large(job, monitor):
    """Holds over half of a 200 MB allowance until it is cancelled."""
    meal = b"x" * (120 * 2**20)
    return endless(job, monitor).model_copy(update={"notes": [str(len(meal))]})


def cut_short(job, monitor):
    return Result(cut_short=True)


def crashing(job, monitor):
    raise KeyError("an inner detail")


def refused_memory(job, monitor):
    raise MemoryError


def main(model_id, lane, *arguments):
    set_up_django()
    from activefusion.jobs.services import JobRequest, submit
    from activefusion.library.models import StoredModel
    from tests.server.jobs import runners

    model = StoredModel.objects.get(pk=model_id)
    for name, count in zip(arguments[::2], arguments[1::2], strict=True):
        runner = getattr(runners, name)
        requests = [
            JobRequest("select", {}, model.latest, runner, {"place": place}, reusable=False)
            for place in range(int(count))
        ]
        print(*(job.pk for job in submit(model.owner, requests, lane=lane)))


if __name__ == "__main__":
    main(*sys.argv[1:])
