"""A plan for more sensors than can be solved: read them in a fixed order, and stop once sure.

At each pause the plan stops if the best action leads the next best by enough. How much is enough
is fitted on simulated worlds, from the last pause back to the first, as in optimal stopping by
simulation. Its value is then measured on other worlds, so that the fit cannot flatter it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from activefusion_solver.decision.remaining import RemainingDecisions
from activefusion_solver.inference.cases import Cases, grouped
from activefusion_solver.model.tables import Array
from activefusion_solver.plans.problem import Order, PlanningProblem, ReadingPolicy
from activefusion_solver.plans.simulation import SimulatedWorlds, weighted_mean

_PAUSES = 16
_READINGS_SIMULATED = 2_000_000
_FEWEST_WORLDS, _MOST_WORLDS = 3_000, 20_000
_FITTING, _MEASURING = 20, 21


class Standing(NamedTuple):
    """Where each case stands at a pause."""

    worth: Array
    leader: np.ndarray
    """The best option of the first decision."""
    lead: Array


@dataclass(frozen=True)
class StoppingRule(ReadingPolicy):
    remaining: RemainingDecisions
    order: Sequence[int]
    enough: dict[int, dict[int, float]]
    """For the number of sensors read at each pause but the last: each leader's sufficient lead."""

    def orders(self, cases: Cases, read: int, phase: int) -> Iterator[Order]:
        count = read.bit_count()
        pause = min((later for later in self.enough if later > count), default=len(self.order))
        stops = np.zeros(len(cases), dtype=bool)
        if count in self.enough:
            stops = _stops(_standing(self.remaining, cases), self.enough[count])
        yield Order(np.flatnonzero(stops), [])
        yield Order(np.flatnonzero(~stops), self.order[count:pause])


class Measured(NamedTuple):
    rule: StoppingRule
    advantage: float
    """Its net value less the best fixed set's."""
    margin: float
    cost: float


def fit_stopping_rule(planning: PlanningProblem, order: Sequence[int]) -> Measured:
    """Fit and measure a rule. `order` begins with the best fixed set, and is allowed as a whole."""
    catalogue, remaining = planning.catalogue, planning.remaining
    prefixes = list(accumulate((1 << sensor for sensor in order), initial=0))
    fixed = planning.best_set.bit_count()
    # Early pauses save the most, so they lie closer together.
    wanted = {round(len(order) * (k / _PAUSES) ** 1.5) for k in range(_PAUSES + 1)} | {fixed}
    pauses = [count for count in sorted(wanted) if catalogue.allows(prefixes[count])]
    size = min(max(_READINGS_SIMULATED // max(len(order), 1), _FEWEST_WORLDS), _MOST_WORLDS)

    def standing(worlds: SimulatedWorlds, count: int) -> tuple[Standing, Array, float]:
        planning.work.check(message="Simulating when to stop")
        found = _standing(remaining, worlds.showing(planning.variables(prefixes[count])))
        cost = catalogue.cost(prefixes[count])
        return found, found.worth + catalogue.net(0.0, cost), cost

    enough: dict[int, dict[int, float]] = {}
    for stream in (_FITTING, _MEASURING):
        worlds = SimulatedWorlds(planning, size, (planning.options.seed, stream))
        _, nets, cost = standing(worlds, pauses[-1])
        fixed_nets, costs = nets, np.full(size, cost)
        for count in reversed(pauses[:-1]):
            here, now, cost = standing(worlds, count)
            if stream == _FITTING:
                enough[count] = _sufficient_leads(here, (now - nets) * worlds.weights)
            stops = _stops(here, enough[count])
            nets, costs = np.where(stops, now, nets), np.where(stops, cost, costs)
            fixed_nets = now if count == fixed else fixed_nets
    advantage, margin = weighted_mean(nets - fixed_nets, worlds.weights)
    rule = StoppingRule(remaining, order, enough)
    return Measured(rule, advantage, margin, weighted_mean(costs, worlds.weights)[0])


def _standing(remaining: RemainingDecisions, cases: Cases) -> Standing:
    tables = remaining.given(cases)
    worth, choices = remaining.worth(tables), list(remaining.choices(tables).values())
    if not choices:
        return Standing(worth, np.zeros(len(cases), dtype=int), worth)
    return Standing(worth, choices[0].best, np.min([each.margins for each in choices], axis=0))


def _sufficient_leads(standing: Standing, gains: Array) -> dict[int, float]:
    """Return, for each leader, the lead above which stopping gains the most in total."""
    leads = {}
    for rows in grouped(standing.leader):
        ranked = rows[np.argsort(-standing.lead[rows])]
        lead = standing.lead[ranked]
        last_of_its_lead = np.append(~np.isclose(lead[1:], lead[:-1], 1e-9, 0), True)
        totals = np.where(last_of_its_lead, np.cumsum(gains[ranked]), -np.inf)
        if totals.max() > 0:
            least = float(lead[totals.argmax()])
            leads[int(standing.leader[rows[0]])] = least - 1e-10 * abs(least)
    return leads


def _stops(standing: Standing, enough: dict[int, float]) -> np.ndarray:
    stops = np.zeros(len(standing.lead), dtype=bool)
    for leader, least in enough.items():
        stops |= (standing.leader == leader) & (standing.lead >= least)
    return stops
