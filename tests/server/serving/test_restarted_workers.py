"""An experiment outlives its workers. CI runs this on PostgreSQL and Redis too."""

from contextlib import suppress

import psutil
import pytest

from tests.served import Server, until
from tests.server.samples import pump
from tests.server.serving.test_failures import empty_the_broker

COSTS = [number / 20 for number in range(600)]


def kill(command):
    for process in [*command.children(), command]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    command.wait()


def test_an_experiment_ends_whole_when_its_workers_are_stopped_and_killed_midway(tmp_path):
    with Server(tmp_path, workers=0, ACTIVEFUSION_LEASE_SECONDS="3") as web:
        user = web.owner
        grid = [{"vary": "cost(Vibration)", "values": COSTS}]
        design = {"models": [{"model": user.create_model(pump())}], "grid": grid}
        created = user.post("/api/experiments/", json={"name": "Costs", "design": design}).json()

        def done(page_size=1):
            query = {"state": "done", "page_size": page_size}
            return user.get("/api/jobs/", params=query).json()

        def work_until(count, end):
            command = web.start_workers(2)
            try:
                until(lambda: done()["count"] >= count, pause=0.01)
            finally:
                end(command)
                command.wait()
            return {job["id"]: job["finished"] for job in done(1_000)["results"]}

        stopped = work_until(1, psutil.Popen.terminate)
        killed = work_until(len(stopped) + 1, kill)
        assert len(stopped) < len(killed) < len(COSTS)
        empty_the_broker(web)
        finished = work_until(len(COSTS), psutil.Popen.terminate)
        assert stopped.items() <= killed.items() <= finished.items()
        rows = user.get(f"/api/experiments/{created['id']}/results/").json()["rows"]
    # The sensor is worth 45, as `tests.solver.diagrams.pump` works out by hand.
    assert [row["answer"]["net"] for row in rows] == pytest.approx([45 - cost for cost in COSTS])
