"""Policies over time: how soon they come, what they gain, and how far the bound is."""

import json
from collections.abc import Iterator
from statistics import median

import activefusion_solver as af
from activefusion_solver.examples.generators import watched_part, wearing_parts
from activefusion_solver.horizon.schema import PlanOverTime
from activefusion_solver.model.diagram import Model
from benchmarks.harness import Figure, timed
from tests.shared_files import PROBLEMS

_GIRDER_SECONDS = {13: 2, None: 10}


def run(full: bool) -> Iterator[Figure]:
    af.plan_over_time(watched_part(0, sensors=1))  # The first call imports what all need.
    yield from _girder()
    for name in ("pump", "stress"):
        yield from _example(name, af.example(name))
    limit = 60 if full else 30
    for name, document in [
        ("40 sensors on a three-state part", watched_part(0)),
        ("1,000 joint states", wearing_parts()),
    ]:
        seconds, plan = timed(af.plan_over_time, document, time_limit=limit)
        yield Figure(f"{name}: a policy", seconds, "s", at_most=60, note=_totals(plan))
        yield Figure(f"{name}: gap to the bound", _gap(plan), "%")
    seconds = _live_step(af.load(watched_part(0)))
    yield Figure("40 sensors on a three-state part: a live step", seconds, "s", at_most=0.1)


def _girder() -> Iterator[Figure]:
    if not (answers := PROBLEMS / "expected.json").exists():
        return
    for case in json.loads(answers.read_bytes())["files"]["girder.json"]["value_at_least"]:
        if most := _GIRDER_SECONDS.get(steps := case["steps"]):
            name = f"Girder, {steps} steps" if steps else "Girder, no end"
            model = af.load(PROBLEMS / "girder.json")
            seconds, plan = timed(af.plan_over_time, model, steps, case["discount"])
            short = max(100 * (case["value"] - plan.value) / abs(case["value"]), 0)
            yield Figure(f"{name}: a policy", seconds, "s", at_most=most, note=_totals(plan))
            yield Figure(f"{name}: short of the reference", round(short, 4), "%", at_most=0.1)
            yield Figure(f"{name}: gap to the bound", _gap(plan), "%", at_most=1)


def _example(name: str, model: Model) -> Iterator[Figure]:
    title = f"The {name} model, no end"
    seconds, plan = timed(af.plan_over_time, model, None, 0.95)
    yield Figure(f"{title}: a policy", seconds, "s", at_most=30, note=_totals(plan))
    yield Figure(f"{title}: gap to the bound", _gap(plan), "%")
    lives = af.compare(model, steps=None, discount=0.95, time_limit=20)
    totals = {own.strategy: own.net.mean for own in lives.strategies}
    gain = 100 * (totals["policy"] - totals["best_set"]) / abs(totals["best_set"])
    yield Figure(f"{title}: gain on one step ahead", gain, "%", at_least=0, note="same lives")
    yield Figure(f"{title}: a live step", _live_step(model), "s", at_most=0.1)


def _live_step(model: Model) -> float:
    live = af.LiveRun(model, steps=None, discount=0.95)

    def step() -> None:
        best, chances = live.advice.best_set, live.step.posteriors
        sensors = best.sensors if best else []
        live.read({name: max(chances[name], key=chances[name].__getitem__) for name in sensors})
        live.act()

    return median(timed(step)[0] for _ in range(21))


def _gap(plan: PlanOverTime) -> float:
    return 100 * (plan.upper_bound - plan.value) / abs(plan.value)


def _totals(plan: PlanOverTime) -> str:
    return f"policy {plan.value:,.1f}, calendar {plan.schedule.value:,.1f}"
