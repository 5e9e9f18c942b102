"""Runs on a real server: devices that post at once, and a power cut."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import activefusion_solver as af
from tests.served import Client, Server


def test_posts_that_race_all_count_once_and_survive_a_restart(tmp_path):
    model = af.example("pump")
    readings = {"Flow": "low", "Pressure": "low", "Temperature": "normal", "Acoustic": None}
    expected = af.LiveRun(model)
    expected.act(readings)
    with Server(tmp_path) as server:
        user = server.new_user()
        body = {"model": user.create_model(model.document.as_data())}
        started = user.post("/api/runs/", json=body).json()
        assert started["advice"]["next"]["sensor"] == af.LiveRun(model).advice.next.sensor
        url = f"/api/runs/{started['id']}/"

        def post(reading):
            with Client(server.url, user.token) as device:
                body = {"step": 1, "readings": dict([reading])}
                return device.post(f"{url}readings/", json=body).status_code

        with ThreadPoolExecutor(8) as devices:
            assert set(devices.map(post, [*readings.items()] * 2)) == {200}
        user.post(f"{url}readings/", json={"step": 1, "advance": True})
        server.kill()
        server.start(healthy=False)  # The post arrives while the workers are still starting.
        run = user.post(f"{url}readings/", json={"step": 2, "readings": {"Flow": "low"}}).json()
        # Only solving finds that the required sensors cost more than the budget.
        document = model.document.as_data()
        next(n for n in document["nodes"] if n["id"] == "Flow")["sensor"]["status"] = "required"
        body = {"model": user.create_model(document), "options": {"budget": 0}}
        assert user.post("/api/runs/", json=body).status_code == 400
        assert user.get("/api/runs/").json()["count"] == 1
    beliefs = expected.read({"Flow": "low"}).posteriors
    assert run["advice"]["best_set"]["net"] == pytest.approx(expected.advice.best_set.net)
    assert (run["step"], run["spent"]) == (2, expected.spent)
    assert run["current"]["posteriors"]["Cavitation"] == pytest.approx(beliefs["Cavitation"])
