"""Twenty devices post readings to a real server without a pause, while another user works."""

import itertools
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

import activefusion_solver as af
from activefusion_solver.examples.generators import independent_sensors, paper_style
from benchmarks.harness import Figure, resident_memory, timed
from tests.served import Client, Server

_DEVICES = 20


def run(full: bool) -> Iterator[Figure]:
    seconds = 60 if full else 15
    slow = independent_sensors(0, 60)
    slow["nodes"][0]["previous"] = "same"
    stress = af.example("stress").document.as_data()
    cases = [
        ("the stress model", stress, ""),
        ("the stress model, not waiting for advice", stress, "?wait=0"),
        ("60 sensors", slow, ""),
    ]
    with tempfile.TemporaryDirectory() as home, Server(home, workers=2) as server:
        server.wait_for_workers()
        for name, document, query in cases:
            yield from _under_load(server, name, document, query, seconds)
        yield Figure("Memory of the web server", resident_memory(server.process.pid), "MB")


def _under_load(
    server: Server, name: str, document: dict[str, Any], query: str, seconds: int
) -> Iterator[Figure]:
    owner, colleague, stop = server.new_user(), server.new_user(), threading.Event()
    body = {"model": owner.create_model(document)}
    runs = [owner.post("/api/runs/?wait=0", json=body).json() for _ in range(_DEVICES)]
    _work(colleague, 1)  # The first requests of a kind load code.
    with ThreadPoolExecutor(_DEVICES) as threads:
        devices = [
            threads.submit(_post, Client(server.url, owner.token), run, query, stop) for run in runs
        ]
        try:
            work = _work(colleague, seconds)
        finally:
            stop.set()
    posts = [taken for device in devices for taken in device.result()]
    for each in runs:
        owner.delete(f"/api/runs/{each['id']}/").raise_for_status()
    note = f"{len(posts) / seconds:.0f} steps a second in all"
    yield Figure(f"{_DEVICES} devices on {name}: a post, p95", _p95(posts), "s", note=note)
    for task, times in work.items():
        yield Figure(f"  another user {task}, p95", _p95(times), "s", at_most=0.2)


def _post(device: Client, state: dict[str, Any], query: str, stop: threading.Event) -> list[float]:
    """End one step after another, each with one reading, as the manual's device does."""
    sensor = next(node for node in state["nodes"] if node["role"] == "sensor")
    path, times = f"/api/runs/{state['id']}/readings/{query}", list[float]()
    for step, shown in enumerate(itertools.cycle(sensor["states"]), 1):
        if stop.is_set():
            break
        body = {"step": step, "readings": {sensor["id"]: shown}, "advance": True}
        taken, answer = timed(device.post, path, json=body)
        answer.raise_for_status()
        times.append(taken)
    return times


def _work(user: Client, seconds: int) -> dict[str, list[float]]:
    document, counter = paper_style(0), itertools.count(1)
    model = user.create_model(document)
    path, revisions = f"/api/models/{model}/", itertools.count(1)

    def save() -> None:
        body = {"document": document, "revision": next(revisions), "autosave": True}
        user.put(path, json=body).raise_for_status()

    def solve() -> None:
        assert user.run(model, "select", seed=next(counter))["state"] == "done"

    tasks = {
        "lists models": lambda: user.get("/api/models/").raise_for_status(),
        "opens one": lambda: user.get(path).raise_for_status(),
        "saves it": save,
        "solves it": solve,
    }
    times: dict[str, list[float]] = {name: [] for name in tasks}
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        for name, task in tasks.items():
            times[name].append(timed(task)[0])
            time.sleep(0.02)
    return times


def _p95(times: list[float]) -> float:
    return float(np.percentile(times, 95))
