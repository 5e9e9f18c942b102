"""The weight of the first load, and experiments of three sizes over REST and in the browser."""

from collections.abc import Iterator
from typing import Any

from playwright.sync_api import Page

import activefusion_solver as af
from benchmarks.browser import browsing, heap_megabytes, seconds_until
from benchmarks.harness import Figure, median_time, timed
from tests.served import until

_MOST_KB = {"the start page": 216, "a model": 385}
_BUDGETS = list(range(0, 500, 10))
_TRANSFERRED = """() => performance.getEntries()
    .filter(entry => "encodedBodySize" in entry)
    .reduce((sum, entry) => sum + entry.encodedBodySize, 0)"""


def run(full: bool) -> Iterator[Figure]:
    with browsing() as (page, user):
        model = user.create_model(af.example("test-panel").document.as_data())
        yield from _first_loads(page, model)
        for cases in (1, 20, 200):
            yield from _experiment(page, user, model, cases)


def _first_loads(page: Page, model: str) -> Iterator[Figure]:
    ready = {
        "the start page": ("/", page.get_by_role("list", name="Examples")),
        "a model": (f"/models/{model}", page.locator("[data-node]")),
    }
    for name, (path, shown) in ready.items():
        page.context.new_cdp_session(page).send("Network.clearBrowserCache")
        seconds = seconds_until(lambda path=path: page.goto(path, wait_until="commit"), shown)
        page.wait_for_load_state("networkidle")
        kilobytes = page.evaluate(_TRANSFERRED) / 1000
        yield Figure(f"First load of {name}, gzipped", kilobytes, "kB", at_most=_MOST_KB[name])
        yield Figure(f"First load of {name}", seconds, "s")


def _experiment(page: Page, user: Any, model: str, cases: int) -> Iterator[Figure]:
    """The cases differ only in name, so after the first experiment every result is reused."""
    design = {
        "models": [{"model": model}],
        "cases": [{"case": f"Ward {number}", "cost_scale": 2} for number in range(cases)],
        "grid": [{"vary": "budget", "values": _BUDGETS}],
    }
    seconds, response = timed(
        user.post, "/api/experiments/", json={"name": "Wards", "design": design}
    )
    experiment = response.json()
    subject = f"Experiment of {experiment['size']:,} jobs"
    yield Figure(f"{subject}: submit", seconds, "s")
    url = f"/api/experiments/{experiment['id']}/"
    until(lambda: user.get(url).json()["finished"])
    for name, path in [("progress", ""), ("results", "results/"), ("CSV", "csv/")]:
        seconds = median_time(lambda path=path: user.get(url + path), repeat=3)
        yield Figure(f"{subject}: {name} over REST", seconds, "s")

    chart = page.get_by_role("img", name="Net value by").locator("svg")
    address = f"/experiments/{experiment['id']}"
    seconds = seconds_until(lambda: page.goto(address, wait_until="commit"), chart)
    yield Figure(f"{subject}: table and charts", seconds, "s")
    heading = page.get_by_role("button", name="Net value")
    seconds = seconds_until(heading.click, page.locator("[aria-sort=descending]"))
    yield Figure(f"{subject}: sort", seconds, "s")
    yield Figure(f"{subject}: the page's memory", heap_megabytes(page), "MB")
