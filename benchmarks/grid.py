"""Proofs, gaps and brackets on the log-odds grid, for hypotheses of two and three states."""

import time
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean, median

import activefusion_solver as af
from activefusion_solver.examples.generators import independent_sensors, paper_style
from activefusion_solver.selection.schema import Selection
from benchmarks.harness import Figure, median_time, timed
from benchmarks.headline import FIRST_SEED
from tests.shared_files import PROBLEMS
from tests.solver.diagrams import sensor_ids

_SECONDS_FOR_FORTY = {2: 1, 3: 15}


def run(full: bool) -> Iterator[Figure]:
    af.select(paper_style(0, 20, 3))  # Loads the kernel and SciPy.
    seeds = range(FIRST_SEED, FIRST_SEED + (12 if full else 4))
    for states in _SECONDS_FOR_FORTY:
        yield from _forty(states, seeds)
    for count in (200, 1000):
        seconds, found = timed(af.select, af.load(independent_sensors(FIRST_SEED, count)))
        name = f"Gap to the bound, {count:,} sensors of two states"
        yield Figure(name, _gap(found), "% of EVPI", at_most=3, note=f"in {seconds:.1f} s")
    yield from _a_thousand()
    if full:
        yield from _reach(seeds[:3])
    for states in (2, 3):
        model = af.load(paper_style(FIRST_SEED, 12, states))
        seconds = timed(af.uncertainty, model, sample_size=500)[0]
        limit = 1 if states == 2 else None
        yield Figure(f"uncertainty, 12 sensors, {states} states", seconds, "s", at_most=limit)


def _forty(states: int, seeds: range) -> Iterator[Figure]:
    kinds = {
        "in small groups": sorted(PROBLEMS.glob(f"forty_{states}_states_*.json")),
        "independent": [independent_sensors(seed, 40, states) for seed in seeds],
        "paper-style": [paper_style(seed, 40, states) for seed in seeds],
    }
    for kind, models in kinds.items():
        if not models:
            continue
        times, found = zip(*(timed(af.select, af.load(model)) for model in models), strict=True)
        name, limit = f"Top ten of 40 sensors, {states} states, {kind}", _SECONDS_FOR_FORTY[states]
        yield Figure(name, median(times), "s", at_most=limit, note=f"slowest {max(times):.1f} s")
        widest = f"widest gap {max(map(_gap, found)):.2g}% of EVPI"
        yield Figure(
            "  best set proven", 100 * fmean(f.proven_sets > 0 for f in found), "%", note=widest
        )
        yield Figure("  all ten proven", 100 * fmean(f.optimality == "proven" for f in found), "%")


def _reach(seeds: range) -> Iterator[Figure]:
    """Measure the rows of "How far proofs reach" in the manual that lie beyond those above."""
    for count, states in (100, 3), (13, 4), (20, 4), (40, 4), (40, 5):
        generate = independent_sensors if states == 3 else paper_style
        found = [af.select(af.load(generate(seed, count, states))) for seed in seeds]
        name, verdicts = f"Gap, {count} sensors, {states} states", [f.optimality for f in found]
        yield Figure(name, median(map(_gap, found)), "% of EVPI", note=", ".join(verdicts))


def _a_thousand() -> Iterator[Figure]:
    document = independent_sensors(FIRST_SEED, 1000)
    model, names = af.load(document), sensor_ids(document)
    seconds = median_time(lambda: af.voi(model, names))
    yield Figure("Value of 1,000 sensors, two states", seconds, "s", at_most=0.2)
    value = af.voi(model, names)
    assert value.method == "grid"
    assert value.interval
    width = 100 * (value.interval[1] - value.interval[0]) / value.perfect_information
    yield Figure("  width of its bracket", width, "% of EVPI", at_most=0.1)
    looks = [time.perf_counter()]
    af.select(model, monitor=lambda _: looks.append(time.perf_counter()))
    longest = max(later - earlier for earlier, later in pairwise(looks))
    yield Figure("Longest wait for a cancel while they are searched", longest, "s", at_most=1)


def _gap(found: Selection) -> float:
    return 100 * (found.upper_bound - found.sets[0].net) / found.perfect_information
