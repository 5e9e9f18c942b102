"""Simulated worlds, and what a policy reads in them.

Every policy meets the same worlds (common random numbers), so their differences are measured far
more closely than their values. Rare, costly states are reached by importance sampling.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from graphlib import TopologicalSorter
from itertools import count

import numpy as np

from activefusion_solver.decision.importance import by_regret
from activefusion_solver.inference.cases import UNKNOWN, Cases, blank_cases
from activefusion_solver.inference.engine import eliminate
from activefusion_solver.inference.lookup import Indices
from activefusion_solver.inference.sampling import draw, draw_eliminated
from activefusion_solver.model.network import Scope
from activefusion_solver.model.tables import Array
from activefusion_solver.plans.policy import ReadingPolicy
from activefusion_solver.plans.problem import PlanningProblem
from activefusion_solver.search.sets import NO_SENSORS, SensorSet, set_of
from activefusion_solver.value.reduction import DecisionProblem

_RARE = 0.01

_Group = tuple[ReadingPolicy, SensorSet, Indices]
"""A policy, the set that it has read, and the worlds in which it has."""


class SimulatedWorlds:
    """Draws of all that no decision can change; the same seed gives the same worlds.

    `weights` holds their importance weights, which every mean over them must use.
    """

    def __init__(self, problem: PlanningProblem, size: int, seed: tuple[int, ...]) -> None:
        self._problem, self._seed, self.size = problem, seed, size
        network, findings = problem.network, problem.diagram.timeline.findings
        rng = np.random.default_rng(seed)
        hypothesis, regret = _rare_regrets(problem)
        factors = network.factors(hypothesis, findings)
        elimination = eliminate(factors, network.cards, hypothesis, reversible=True)
        prior = elimination.table.ravel() / elimination.table.sum()
        proposal = by_regret(prior, regret, with_prior=True)
        # One draw from each of equal slices gives every state its due share of the worlds.
        theta = proposal.draw((rng.permutation(size) + rng.random(size)) / size)
        self.weights = proposal.weights(theta)
        states = np.unravel_index(theta, elimination.table.shape) if hypothesis else ()
        drawn = dict(zip(hypothesis, states, strict=True))
        draw_eliminated(elimination, drawn, (rng.random(size) for _ in count()))
        drawn |= {variable: np.full(size, state) for variable, state in findings.items()}
        self._order = list(TopologicalSorter(dict(enumerate(network.causes))).static_order())
        self.states = self.with_effects(drawn)
        """Each variable's state in each world."""

    def with_effects(self, states: dict[int, Indices]) -> dict[int, Indices]:
        """Add a draw of every variable whose causes are among `states`, or follow from them."""
        network, states = self._problem.network, dict(states)
        for variable in self._order:
            wanted = variable in network.tables and variable not in states
            if wanted and all(cause in states for cause in network.causes[variable]):
                luck = np.random.default_rng((*self._seed, variable + 1)).random(self.size)
                draw([network.factor(variable)], states, luck)
        return states

    def showing(self, variables: Iterable[int], states: dict[int, Indices] | None = None) -> Cases:
        """Return the cases in which `variables` are known."""
        cases = blank_cases(self._problem.network, self.size)
        for variable in variables:
            cases[:, variable] = (states or self.states)[variable]
        return cases

    def hindsight(self, states: dict[int, Indices]) -> list[Array]:
        """Return the final decisions' tables under perfect information about each world so far."""
        network, final_decisions = self._problem.network, self._problem.final_decisions
        unknown = network.tables.keys() - states.keys() | network.utilities.keys()
        causes = {cause for variable in unknown for cause in network.causes[variable]}
        later = {event for part in final_decisions.parts for event in part.events}
        seen = (causes | later) & states.keys() - final_decisions.findings.keys()
        return final_decisions.given(self.showing(seen, states))

    def follow(self, policies: Sequence[ReadingPolicy]) -> tuple[Cases, Array, dict[int, Indices]]:
        """Share the worlds among `policies`, and follow them to the end of the last phase.

        Return what is known then in each world, what was paid, and the states so far.
        """
        problem, states = self._problem, self.states
        cases, costs = self.showing(()), np.zeros(self.size)
        shares = np.array_split(np.arange(self.size), min(self.size, len(policies)))
        groups = [
            (policy, NO_SENSORS, rows) for policy, rows in zip(policies, shares, strict=False)
        ]
        for number, phase in enumerate(problem.phases):
            for event in (v for v in phase.history if cases[0, v] == UNKNOWN):
                if event in problem.network.decisions:
                    for policy, read, rows in groups:
                        cases[rows, event] = policy.decide(event, cases[rows], read)
                    states = self.with_effects(states | {event: cases[:, event].astype(np.intp)})
                cases[:, event] = states[event]
            groups = [own for group in groups for own in self._read(group, number, cases, states)]
        for _, read, rows in groups:
            costs[rows] = problem.catalogue.cost(read)
        return cases, costs, states

    def _read(
        self, group: _Group, phase: int, cases: Cases, states: dict[int, Indices]
    ) -> Iterator[_Group]:
        """Enter in `cases` what a policy reads in one phase; yield the worlds by what they read."""
        policy, read, rows = group
        waiting: dict[SensorSet, list[Indices]] = defaultdict(list, {read: [rows]})
        while waiting:
            read = min(waiting)
            among = np.concatenate(waiting.pop(read))
            for rows, sensors in policy.next_readings(cases[among], read, phase):
                chosen = among[rows]
                for variable in map(self._problem.diagram.readings.__getitem__, sensors):
                    cases[chosen, variable] = states[variable][chosen]
                if sensors:
                    waiting[read | set_of(sensors)].append(chosen)
                else:
                    yield policy, read, chosen


def weighted_mean(values: Array, weights: Array) -> tuple[float, float]:
    """Return the self-normalised weighted mean, and the half-width of its 95% interval."""
    from scipy.special import stdtrit

    mean, size = float(values @ weights / weights.sum()), len(values)
    error = np.sqrt(((weights * (values - mean)) ** 2).sum() * size / (size - 1)) / weights.sum()
    return mean, float(stdtrit(size - 1, 0.975) * error)


def _rare_regrets(problem: PlanningProblem) -> tuple[Scope, Array]:
    """Return the hypothesis with most at stake in rare states, and its regrets if they matter."""

    def rare_evpi(part: DecisionProblem) -> float:
        prior = part.groups.prior
        return float((prior * part.payoff.regret)[prior < _RARE].sum())

    if not problem.valuer.problems:
        return (), np.zeros(1)
    riskiest = max(problem.valuer.problems, key=lambda part: (rare_evpi(part), part.evpi))
    groups = riskiest.groups
    regret = np.zeros([problem.network.cards[v] for v in groups.hypothesis]).ravel()
    if rare_evpi(riskiest) > _RARE * riskiest.evpi:
        regret[groups.support] = riskiest.payoff.regret
    return groups.hypothesis, regret
