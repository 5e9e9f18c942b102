"""Multi-resolution search: queries needed, the quality of each, and the time that a step takes."""

import time
from collections.abc import Iterator
from statistics import fmean, median
from typing import Any, NamedTuple

import numpy as np

from activefusion_solver.multiresolution.comparison import information_bound
from activefusion_solver.multiresolution.items import Items
from activefusion_solver.multiresolution.schema import LocateOptions
from activefusion_solver.multiresolution.search import AnsweredQuery, ItemSearch
from activefusion_solver.multiresolution.simulation import GroundTruth
from benchmarks.harness import Figure, median_time
from tests.oracle.queries import random_search, share_of_optimum

MILLION = 1_000_000
MOST_QUERIES = 300


class Outcome(NamedTuple):
    queries: int
    right: bool
    step_seconds: float


def run(full: bool) -> Iterator[Figure]:
    items, runs = Items.numbered(MILLION), 500 if full else 100
    yield from _one_target(items, runs)
    yield from _rivals(items, runs)
    flat = LocateOptions(method="published")
    seconds = median_time(
        lambda search: search.record(AnsweredQuery([7], [0])), 3, lambda: ItemSearch(items, flat)
    )
    yield Figure("A million items: flat KL projection", seconds, "s", at_most=1)
    for goal in ("one", "several"):
        for costs in (False, True):
            shares = [
                100 * share_of_optimum(random_search(seed, 12, seed % 4, costs, goal=goal))
                for seed in range(200)
            ]
            name = f"Query against brute force, goal {goal}{', with costs' if costs else ''}"
            yield Figure(f"{name}: mean", fmean(shares), "%", at_least=99.5)
            yield Figure(f"{name}: worst", min(shares), "%", at_least=85)


def _one_target(items: Items, runs: int) -> Iterator[Figure]:
    for name, noise, target in (("clean answers", 0, 7), ("10% noise", 0.1, 10)):
        outcomes = _simulate(items, runs, noise=noise)
        queries = [outcome.queries for outcome in outcomes]
        bound = information_bound(items, LocateOptions(noise=noise))
        note = f"bound {bound:.1f}; most {max(queries)}; {runs} runs"
        name = f"A million items, {name}"
        yield Figure(f"{name}: mean queries", fmean(queries), at_most=target, note=note)
        yield Figure(f"{name}: right", 100 * fmean(o.right for o in outcomes), "%", at_least=99)
    step = median(outcome.step_seconds for outcome in outcomes)
    yield Figure("A million items: a step, single target", step, "s", at_most=0.005)


def _rivals(items: Items, runs: int) -> Iterator[Figure]:
    name = "A million items, three rivals"
    tree = _simulate(items, runs, until_ranked=True, noise=0.05, goal="several")
    yield Figure(f"{name}: queries to rank", fmean(o.queries for o in tree), at_most=22)
    step = median(outcome.step_seconds for outcome in tree)
    yield Figure("A million items: a step, Dirichlet tree", step, "s", at_most=0.005)
    said = _simulate(
        items, runs, until_ranked=True, noise=0.05, goal="several", response="threshold"
    )
    yield Figure(f"{name}: yes-or-no queries to rank", fmean(o.queries for o in said), at_most=12)


def _simulate(items: Items, runs: int, until_ranked: bool = False, **given: Any) -> list[Outcome]:
    """Search until the method stops by itself, or until the heaviest item leads outright."""
    options = LocateOptions(**given)
    # Among rivals, it is the draw of an item by its weight that makes a choice uncertain.
    by_draw = options.goal == "several" and options.response == "choice"
    world = options.model_copy(update={"noise": 0}) if by_draw else options
    outcomes = []
    for seed in range(runs):
        random = np.random.default_rng(seed)
        truth = GroundTruth.drawn(items, options.goal == "several", random)
        search, finished = ItemSearch(items, options), False
        started = time.perf_counter()
        while not finished and len(search.steps) < MOST_QUERIES:
            search.answer(truth.answer([cluster.node for cluster in search.query()], world, random))
            finished = search.done
            if until_ranked:
                first, second = search.belief.masses.leaders(2)
                finished = search.best == truth.ids[0] and first[1] > second[1] * (1 + 1e-6)
        step = (time.perf_counter() - started) / len(search.steps)
        outcomes.append(Outcome(len(search.steps), search.best == truth.ids[0], step))
    return outcomes
