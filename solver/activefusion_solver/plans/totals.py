"""A policy's expected total in each criterion: over every case that it can meet, or by simulation.

The policy is chosen once, on the weighted sum of the criteria, and then evaluated for each of them.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from activefusion_solver.decision.rollback import first_best
from activefusion_solver.errors import StoppedError
from activefusion_solver.inference.cases import UNKNOWN, Cases, blank_cases, case_probabilities
from activefusion_solver.inference.lookup import Indices
from activefusion_solver.model.criteria import criterion_of, money_sign
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import UtilityNode
from activefusion_solver.model.network import Network
from activefusion_solver.model.tables import Array
from activefusion_solver.plans.policy import ReadingPolicy
from activefusion_solver.plans.problem import PlanningProblem
from activefusion_solver.plans.scoring import play, total_payoff
from activefusion_solver.plans.simulation import SimulatedWorlds
from activefusion_solver.search.sets import NO_SENSORS, SensorSet, only
from activefusion_solver.value.schema import Totals

_MOST_CASES = 2**14
_WORLDS = 2**14
_CELLS_AT_ONCE = 2**20
_STREAM = 30


class Simulated(NamedTuple):
    """The worlds in which a policy was followed to its end."""

    states: Mapping[int, Indices]
    costs: Array
    weights: Array


def criterion_networks(model: Model, network: Network) -> dict[str, Network]:
    """Return, for each criterion, `network` with only its payoffs, unweighted and risk neutral."""
    payoffs: dict[str, dict[int, Array]] = {own.id: {} for own in model.document.criteria}
    for name, criterion in criterion_of(model.document).items():
        variable = model.index[name]
        node = model.nodes[variable]
        assert isinstance(node, UtilityNode)
        shape = network.utilities[variable].shape
        payoffs[criterion][variable] = np.array(node.table, dtype=np.float64).reshape(shape)
    return {c: replace(network, utilities=own, risk_tolerance=None) for c, own in payoffs.items()}


def with_price(model: Model, totals: dict[str, float], price: float) -> dict[str, float]:
    """Pay for the sensors in the first criterion."""
    money = model.document.criteria[0].id
    return totals | {money: totals[money] - money_sign(model.document) * price}


def plan_totals(problem: PlanningProblem, policy: ReadingPolicy, cost: float) -> Totals:
    """Return the totals of a plan that is expected to spend `cost`."""
    model, findings = problem.diagram.model, problem.diagram.timeline.findings
    if not model.document.criteria or problem.final_decisions.stakes is not None:
        return Totals()
    try:
        cases = _every_case(problem, policy)
    except _TooManyCasesError:
        return simulated_totals(problem, simulate(problem, policy), cost)
    mass, scale = case_probabilities(problem.network, cases, (), findings)
    peak, totals = scale[mass > 0].max(), {}
    for criterion, network in criterion_networks(model, problem.network).items():
        total = 0.0
        for utility in network.utilities:
            payoff = network.factor(utility).given(findings)
            table, logs = case_probabilities(network, cases, (), findings, [payoff])
            total += float(table @ np.exp(np.where(table != 0, logs - peak, 0)))
        totals[criterion] = total / float(mass @ np.exp(np.where(mass > 0, scale - peak, 0)))
    return Totals(totals=with_price(model, totals, cost))


def simulate(problem: PlanningProblem, policy: ReadingPolicy) -> Simulated:
    """Follow a policy in simulated worlds, which are the same for every policy of a problem."""
    network, batches = problem.network, []
    size = min(
        max(_CELLS_AT_ONCE // (len(network.cards) + problem.final_decisions.width), 64), 4096
    )
    paid_on = {parent for utility in network.utilities for parent in network.parents[utility]}
    with suppress(StoppedError):
        for done in range(0, _WORLDS, size):
            worlds = SimulatedWorlds(problem, size, (problem.options.seed, _STREAM, done))
            played = play(problem, [policy], worlds)
            states = {variable: played.states[variable] for variable in paid_on}
            batches.append(Simulated(states, played.costs, worlds.weights))
            problem.work.check()
    weights = np.concatenate([batch.weights for batch in batches])
    return Simulated(
        {v: np.concatenate([batch.states[v] for batch in batches]) for v in paid_on},
        np.concatenate([batch.costs for batch in batches]),
        weights / weights.sum(),
    )


def simulated_totals(problem: PlanningProblem, worlds: Simulated, cost: float) -> Totals:
    model, size = problem.diagram.model, len(worlds.weights)
    totals = {
        criterion: float(worlds.weights @ total_payoff(network, worlds.states, size))
        for criterion, network in criterion_networks(model, problem.network).items()
    }
    return Totals(totals=with_price(model, totals, cost), totals_estimated=True)


class _TooManyCasesError(Exception):
    """A plan has more branches than can be listed."""


def _every_case(problem: PlanningProblem, policy: ReadingPolicy) -> Cases:
    """List the leaves of a plan's tree, each with all that was read, seen and decided."""
    network, final = problem.network, problem.final_decisions
    groups = [(NO_SENSORS, blank_cases(network, 1))]
    for number in range(len(problem.phases)):
        entered, groups, count = groups, [], 0
        for read, cases in entered:
            for group in _through_phase(problem, policy, number, read, cases):
                groups.append(group)
                if (count := count + len(group[1])) * max(final.width, 16) > 16 * _MOST_CASES:
                    raise _TooManyCasesError
    cases = np.concatenate([own for _, own in groups])
    leaf = np.arange(len(cases))
    for (events, _), table in zip(final.parts, final.given(cases), strict=True):
        for position, event in enumerate(events):
            if final.is_choice(event):
                earlier = tuple(cases[:, v] for v in events[:position])
                values = final.rolled_back(table, events[position + 1 :])
                cases[:, event] = first_best(np.moveaxis(values, position, -1)[*earlier, leaf], -1)
            else:
                cases, leaf = _branched(network, cases, event), leaf.repeat(network.cards[event])
    return cases


def _through_phase(
    problem: PlanningProblem, policy: ReadingPolicy, phase: int, read: SensorSet, cases: Cases
) -> Iterator[tuple[SensorSet, Cases]]:
    """Take cases to a phase and through it; yield them by the set that they end up having read."""
    network = problem.network
    for event in [v for v in problem.phases[phase].history if cases[0, v] == UNKNOWN]:
        if event in network.decisions:
            cases[:, event] = policy.decide(event, cases, read)
        else:
            cases = _branched(network, cases, event)
    waiting = [(read, cases)]
    while waiting:
        read, cases = waiting.pop()
        for rows, sensors in policy.next_readings(cases, read, phase):
            larger, own = read, cases[rows]
            for sensor in sensors:
                own = _branched(network, own, problem.diagram.readings[sensor])
                larger |= only(sensor)
            if len(own) and sensors:
                waiting.append((larger, own))
            elif len(own):
                yield read, own


def _branched(network: Network, cases: Cases, variable: int) -> Cases:
    """Replace each case by one for each state of a variable."""
    states = network.cards[variable]
    if len(cases) * states > _MOST_CASES:
        raise _TooManyCasesError
    branched = cases.repeat(states, axis=0)
    branched[:, variable] = np.tile(np.arange(states), len(cases))
    return branched
