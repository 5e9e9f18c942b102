"""`select` on varied large problems, beside greedy with swaps and, for coverage, HiGHS.

Every set is judged by the same call of `voi`, on draws that no search has seen. Problems that need
../shared are left out if it is absent.
"""

import json
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

import activefusion_solver as af
from activefusion_solver.effort import WorkBudget
from activefusion_solver.examples import generators
from activefusion_solver.model.diagram import Model
from activefusion_solver.search.schema import SetValue
from activefusion_solver.selection.schema import SelectOptions
from activefusion_solver.value.kinds import valuer_for
from benchmarks.harness import Figure, timed
from benchmarks.headline import FIRST_SEED
from tests.oracle.rivals import Names, greedy_with_swaps, highs_coverage
from tests.shared_files import CASES, CORPUS, PROBLEMS
from tests.solver.diagrams import alike_alarms

Data = dict[str, Any]
_TIME_LIMIT = 10
_RIVALS_SECONDS = 4
"""Greedy always grows its sets in full, but swaps only until this much time has gone."""
_JUDGES_TOLERANCE = 0.001
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Problem:
    name: str
    source: Any
    """A document, or the path of a file."""
    limits: Data = field(default_factory=dict)
    question: Data = field(default_factory=dict)
    is_coverage: bool = False


def run(full: bool) -> Iterator[Figure]:
    af.select(generators.paper_style(0, 20, 3), time_limit=1)  # Loads the kernel and SciPy.
    patience = 6 if full else 1
    losses, optimal = [], []
    for problem in problems():
        model = af.load(problem.source)
        options = problem.limits | problem.question
        seconds, found = timed(af.select, model, time_limit=patience * _TIME_LIMIT, **options)
        ours = _judged(model, problem, found.sets[0].sensors)
        greedy = _judged(model, problem, _greedy(model, options, patience * _RIVALS_SECONDS))
        left = (found.upper_bound - found.sets[0].net) / found.perfect_information
        verdict = f"{left:.1%} of EVPI left" if found.optimality == "unproven" else found.optimality
        note = f"{ours.net:,.2f} against {greedy.net:,.2f}; {seconds:.1f} s, {verdict}"
        doubt = sum(value.interval[1] - value.gross for value in (ours, greedy)) + _ROUNDING
        lead = [
            100 * amount / found.perfect_information for amount in (ours.net - greedy.net, doubt)
        ]
        figure = Figure(
            f"{problem.name}: lead in EVPI", round(lead[0], 3), "%", None, -round(lead[1], 3), note
        )
        losses.append(not figure.met)
        yield figure
        if problem.is_coverage:
            seconds, chosen = timed(highs_coverage, problem.source, **problem.limits)
            share = 100 * ours.net / _judged(model, problem, chosen).net
            optimal.append(share >= 100 - _ROUNDING)
            note = f"HiGHS took {seconds:.1f} s"
            yield Figure("  share of HiGHS's optimum", share, "%", at_least=99.5, note=note)
    yield Figure("Losses to greedy", sum(losses), at_most=0, note=f"in {len(losses)} problems")
    yield Figure("Coverage solved to HiGHS's optimum", 100 * fmean(optimal), "%", at_least=75)


def problems() -> Iterator[Problem]:
    yield from _generated(iter(range(FIRST_SEED, FIRST_SEED + 100)))
    if PROBLEMS.is_dir():
        yield from _reference_problems()
        yield from _published_networks()


def _generated(seeds: Iterator[int]) -> Iterator[Problem]:
    for sensors, events, spread, limits in [
        (100, 300, 0.0, {"budget": 8}),
        (100, 300, 0.6, {"budget": 6}),
        (60, 1000, 0.9, {"budget": 10}),
        (150, 300, 0.3, {"budget": 12}),
        (200, 500, 0.0, {"max_size": 6}),
        (300, 600, 0.5, {"budget": 5, "max_size": 7}),
    ]:
        document = generators.coverage(next(seeds), sensors, events, price_spread=spread)
        name = f"Coverage of {events:,} events by {sensors} alarms"
        yield Problem(name, document, limits, is_coverage=True)
    missing = generators.coverage(next(seeds), detection=0.7, price_spread=0.5)
    yield Problem("Alarms that miss 30% of events", missing, {"budget": 12})
    crying_wolf = generators.coverage(next(seeds), 60, 60, detection=0.9, false_alarm=0.005)
    yield Problem("Alarms that are sometimes false", crying_wolf, {"max_size": 8})
    yield Problem("Leaks, 40 gauges", generators.leaks(next(seeds)), {"budget": 6})
    yield Problem("Leaks, no budget", generators.leaks(next(seeds), 50, 12, 4, noise=0.1))
    noiseless = generators.leaks(next(seeds), 80, 100, 9, noise=0)
    yield Problem("Leaks, 80 noiseless gauges", noiseless, {"budget": 8})
    yield Problem("12 faults", generators.many_faults(next(seeds), 12), {"budget": 30})
    yield Problem("40 faults", generators.many_faults(next(seeds), 40), {"budget": 60})
    yield Problem("A field of 6 by 6", generators.field(next(seeds), 6, 6), {"budget": 60})
    yield Problem("A chain of 60", generators.field(next(seeds), 60, 1), {"max_size": 6})
    yield Problem("100 alike alarms", alike_alarms(100, 0.01, 0.7, 0.2, 40, cost=0.004))
    for sensors, states in [(60, 2), (50, 3), (40, 5)]:
        document = generators.independent_sensors(next(seeds), sensors, states)
        yield Problem(f"{sensors} weak sensors, {states} states", document)
    for sensors, states in [(60, 2), (40, 4)]:
        document = generators.paper_style(next(seeds), sensors, states)
        yield Problem(f"{sensors} paper-style sensors, {states} states", document, {"max_size": 8})


def _reference_problems() -> Iterator[Problem]:
    document = json.loads((PROBLEMS / "coverage.json").read_text(encoding="utf-8"))
    yield Problem("coverage.json", document, {"budget": 8}, is_coverage=True)
    for path, limits, question in [
        (PROBLEMS / "alarms_after_a_decision.json", {}, {"before": "Act"}),
        (PROBLEMS / "many_faults.json", {"budget": 60}, {}),
        (PROBLEMS / "field.json", {"budget": 100}, {}),
        (PROBLEMS / "forty_3_states_4.json", {}, {}),
        (CASES / "parity_40_decoys.json", {}, {}),
    ]:
        yield Problem(path.name, path, limits, question)


def _published_networks() -> Iterator[Problem]:
    """The target is to be named for 1,000, and each leaf of the network costs 2 to read."""
    for title, file, target, max_size in [
        ("HEPAR II", "hepar2.bif", "Cirrhosis", 8),
        ("Pathfinder", "pathfinder.bif.gz", "Fault", 5),
        ("ALARM", "alarm.bif", "INTUBATION", 6),
        ("Hailfinder", "hailfinder.bif", "Scenario", 5),
    ]:
        model = af.load(CORPUS / "bif" / file)
        effects = zip(model.ids, model.network.effects, strict=True)
        costs = {name: 2 for name, children in effects if not children and name != target}
        question = {"target": target, "stakes": 1000, "costs": costs}
        yield Problem(title, CORPUS / "bif" / file, {"max_size": max_size}, question)


def _greedy(model: Model, options: Data, seconds: float) -> Names:
    """Run the rival on the values by which our own search steers, so only the searches differ."""
    valuer = valuer_for(model, SelectOptions(**options), WorkBudget())
    catalogue, end = valuer.catalogue, time.process_time() + seconds
    return greedy_with_swaps(
        lambda names: valuer.steering_value(catalogue.set_of(names)).gross,
        dict(zip(catalogue.names, catalogue.costs, strict=True)),
        should_stop=lambda: time.process_time() > end,
        **{key: options[key] for key in ("budget", "max_size") if key in options},
    )


def _judged(model: Model, problem: Problem, names: Iterable[str]) -> SetValue:
    return af.voi(model, sorted(names), tolerance=_JUDGES_TOLERANCE, seed=1, **problem.question)
