"""A plan for more sensors than can be solved: read them in a fixed order, and stop once sure.

At each pause the plan stops if the best action leads the next best by enough. How much is enough
is fitted on simulated worlds, from the last pause back to the first, as in optimal stopping by
simulation. Its value is then measured on other worlds, so that the fit cannot flatter it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from activefusion_solver.decision.remaining import RemainingDecisions
from activefusion_solver.inference.cases import Cases, grouped
from activefusion_solver.model.tables import Array
from activefusion_solver.plans.policy import NextReadings, ReadingPolicy
from activefusion_solver.plans.problem import PlanningProblem
from activefusion_solver.plans.simulation import SimulatedWorlds, weighted_mean
from activefusion_solver.search.sets import SensorIndex, SensorSet, set_of

_PAUSES = 16
_READINGS_SIMULATED = 2_000_000
_FEWEST_WORLDS, _MOST_WORLDS = 3_000, 20_000
_FITTING, _MEASURING = 20, 21


class IfStopped(NamedTuple):
    """What each case would do and earn if it stopped reading now."""

    worth: Array
    """The expected utility, before costs."""
    leader: np.ndarray
    """The best option of the first decision."""
    lead: Array
    """Its margin over the next best option; the least such margin, with several decisions."""


@dataclass(frozen=True)
class StoppingRule(ReadingPolicy):
    """Reads sensors in a fixed `order`, and stops at a pause if the best option leads enough."""

    final_decisions: RemainingDecisions
    order: Sequence[SensorIndex]
    thresholds: dict[int, dict[int, float]]
    """For the number of sensors read at each pause but the last: each leader's sufficient lead."""

    def next_readings(self, cases: Cases, read: SensorSet, phase: int) -> Iterator[NextReadings]:
        count = read.bit_count()
        pause = min((later for later in self.thresholds if later > count), default=len(self.order))
        stops = np.zeros(len(cases), dtype=bool)
        if count in self.thresholds:
            stops = _stops(_if_stopped(self.final_decisions, cases), self.thresholds[count])
        yield NextReadings(np.flatnonzero(stops), [])
        yield NextReadings(np.flatnonzero(~stops), self.order[count:pause])


class MeasuredRule(NamedTuple):
    """A stopping rule, with its value as simulated and the 95% margin of that."""

    rule: StoppingRule
    advantage: float
    """Its net value less the best fixed set's."""
    margin: float
    cost: float


def fit_stopping_rule(problem: PlanningProblem, order: Sequence[SensorIndex]) -> MeasuredRule:
    """Fit and measure a rule. `order` begins with the best fixed set, and is allowed as a whole."""
    catalogue, final_decisions = problem.catalogue, problem.final_decisions
    prefixes = [set_of(order[:count]) for count in range(len(order) + 1)]
    fixed = problem.best_set.bit_count()
    # Early pauses save the most, so they lie closer together.
    wanted = {round(len(order) * (k / _PAUSES) ** 1.5) for k in range(_PAUSES + 1)} | {fixed}
    pauses = [count for count in sorted(wanted) if catalogue.allows(prefixes[count])]
    size = min(max(_READINGS_SIMULATED // max(len(order), 1), _FEWEST_WORLDS), _MOST_WORLDS)

    def stopping_after(worlds: SimulatedWorlds, count: int) -> tuple[IfStopped, Array, float]:
        """Return how the worlds stand after `count` readings, their net values and the cost."""
        problem.work.check(message="Simulating when to stop")
        found = _if_stopped(final_decisions, worlds.showing(problem.variables(prefixes[count])))
        cost = catalogue.cost(prefixes[count])
        return found, found.worth + catalogue.net(0.0, cost), cost

    thresholds: dict[int, dict[int, float]] = {}
    for stream in (_FITTING, _MEASURING):
        worlds = SimulatedWorlds(problem, size, (problem.options.seed, stream))
        _, nets, cost = stopping_after(worlds, pauses[-1])
        fixed_nets, costs = nets, np.full(size, cost)
        for count in reversed(pauses[:-1]):
            here, now, cost = stopping_after(worlds, count)
            if stream == _FITTING:
                thresholds[count] = _sufficient_leads(here, (now - nets) * worlds.weights)
            stops = _stops(here, thresholds[count])
            nets, costs = np.where(stops, now, nets), np.where(stops, cost, costs)
            fixed_nets = now if count == fixed else fixed_nets
    advantage, margin = weighted_mean(nets - fixed_nets, worlds.weights)
    rule = StoppingRule(final_decisions, order, thresholds)
    return MeasuredRule(rule, advantage, margin, weighted_mean(costs, worlds.weights)[0])


def _if_stopped(final_decisions: RemainingDecisions, cases: Cases) -> IfStopped:
    tables = final_decisions.given(cases)
    worth, choices = final_decisions.worth(tables), list(final_decisions.choices(tables).values())
    if not choices:
        return IfStopped(worth, np.zeros(len(cases), dtype=int), worth)
    return IfStopped(worth, choices[0].best, np.min([each.margins for each in choices], axis=0))


def _sufficient_leads(stopped: IfStopped, gains: Array) -> dict[int, float]:
    """Return, for each leader, the lead above which stopping gains the most in total."""
    leads = {}
    for rows in grouped(stopped.leader):
        ranked = rows[np.argsort(-stopped.lead[rows])]
        lead = stopped.lead[ranked]
        last_of_its_lead = np.append(~np.isclose(lead[1:], lead[:-1], 1e-9, 0), True)
        totals = np.where(last_of_its_lead, np.cumsum(gains[ranked]), -np.inf)
        if totals.max() > 0:
            least = float(lead[totals.argmax()])
            leads[int(stopped.leader[rows[0]])] = least - 1e-10 * abs(least)
    return leads


def _stops(stopped: IfStopped, thresholds: dict[int, float]) -> np.ndarray:
    """Mark the cases whose best option leads by at least its threshold."""
    stops = np.zeros(len(stopped.lead), dtype=bool)
    for leader, least in thresholds.items():
        stops |= (stopped.leader == leader) & (stopped.lead >= least)
    return stops
