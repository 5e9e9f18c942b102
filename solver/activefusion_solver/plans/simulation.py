"""Simulated worlds, and what a policy reads in them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from graphlib import TopologicalSorter
from itertools import count

import numpy as np

from activefusion_solver.inference.cases import UNKNOWN, Cases, Indices, blank_cases
from activefusion_solver.inference.engine import eliminate, ratio
from activefusion_solver.inference.sampling import draw, draw_eliminated
from activefusion_solver.model.network import Scope
from activefusion_solver.model.tables import Array
from activefusion_solver.plans.problem import PlanningProblem, ReadingPolicy
from activefusion_solver.search.sets import set_of
from activefusion_solver.value.reduction import DecisionProblem

_RARE = 0.01

_Group = tuple[ReadingPolicy, int, Indices]
"""A policy, the set that it has read, and the worlds in which it has."""


class SimulatedWorlds:
    """Draws of all that no decision can change. The same seed gives the same luck.

    A state that is rare but costly would seldom be drawn, so half of the draws then go by what is
    at stake, and `weights` undo that.
    """

    def __init__(self, planning: PlanningProblem, size: int, seed: tuple[int, ...]) -> None:
        self._planning, self._seed, self.size = planning, seed, size
        network, findings = planning.network, planning.diagram.timeline.findings
        rng = np.random.default_rng(seed)
        hypothesis, tilt = _tilt(planning)
        factors = network.factors(hypothesis, findings)
        sweep = eliminate(factors, network.cards, hypothesis, reversible=True)
        prior = sweep.table.ravel() / sweep.table.sum()
        mixture = prior * tilt / (prior * tilt).sum()
        # One draw from each of equal slices gives every state its due share of the worlds.
        ladder, slices = np.cumsum(mixture), (rng.permutation(size) + rng.random(size)) / size
        theta = np.searchsorted(ladder, slices * ladder[-1])
        self.weights: Array = ratio(prior, mixture)[theta]
        states = np.unravel_index(theta, sweep.table.shape) if hypothesis else ()
        drawn = dict(zip(hypothesis, states, strict=True))
        draw_eliminated(sweep, drawn, (rng.random(size) for _ in count()))
        drawn |= {variable: np.full(size, state) for variable, state in findings.items()}
        self._order = list(TopologicalSorter(dict(enumerate(network.causes))).static_order())
        self.states = self.unfolded(drawn)
        """Each variable's state in each world."""

    def unfolded(self, states: dict[int, Indices]) -> dict[int, Indices]:
        """Add every variable whose causes are among `states`, or follow from them."""
        network, states = self._planning.network, dict(states)
        for variable in self._order:
            wanted = variable in network.tables and variable not in states
            if wanted and all(cause in states for cause in network.causes[variable]):
                luck = np.random.default_rng((*self._seed, variable + 1)).random(self.size)
                draw([network.factor(variable)], states, luck)
        return states

    def showing(self, variables: Iterable[int], states: dict[int, Indices] | None = None) -> Cases:
        """Return the cases in which `variables` are known."""
        cases = blank_cases(self._planning.network, self.size)
        for variable in variables:
            cases[:, variable] = (states or self.states)[variable]
        return cases

    def hindsight(self, states: dict[int, Indices]) -> list[Array]:
        """Return the outlook's tables for someone who sees the whole of each world so far."""
        network, remaining = self._planning.network, self._planning.remaining
        unknown = network.tables.keys() - states.keys() | network.utilities.keys()
        causes = {cause for variable in unknown for cause in network.causes[variable]}
        later = {event for part in remaining.parts for event in part.events}
        seen = (causes | later) & states.keys() - remaining.findings.keys()
        return remaining.given(self.showing(seen, states))

    def follow(self, policies: Sequence[ReadingPolicy]) -> tuple[Cases, Array, dict[int, Indices]]:
        """Share the worlds among `policies`, and follow them to the end of the last phase.

        Return what is known then in each world, what was paid, and the states so far.
        """
        planning, states = self._planning, self.states
        cases, costs = self.showing(()), np.zeros(self.size)
        shares = np.array_split(np.arange(self.size), min(self.size, len(policies)))
        groups = [(policy, 0, rows) for policy, rows in zip(policies, shares, strict=False)]
        for number, phase in enumerate(planning.phases):
            for event in (v for v in phase.opening if cases[0, v] == UNKNOWN):
                if event in planning.network.decisions:
                    for policy, read, rows in groups:
                        cases[rows, event] = policy.decide(event, cases[rows], read)
                    states = self.unfolded(states | {event: cases[:, event].astype(np.intp)})
                cases[:, event] = states[event]
            groups = [own for group in groups for own in self._read(group, number, cases, states)]
        for _, read, rows in groups:
            costs[rows] = planning.catalogue.cost(read)
        return cases, costs, states

    def _read(
        self, group: _Group, phase: int, cases: Cases, states: dict[int, Indices]
    ) -> Iterator[_Group]:
        """Enter in `cases` what a policy reads in one phase; yield the worlds by what they read."""
        policy, read, rows = group
        waiting: dict[int, list[Indices]] = defaultdict(list, {read: [rows]})
        while waiting:
            read = min(waiting)
            among = np.concatenate(waiting.pop(read))
            for rows, sensors in policy.orders(cases[among], read, phase):
                chosen = among[rows]
                for variable in map(self._planning.diagram.readings.__getitem__, sensors):
                    cases[chosen, variable] = states[variable][chosen]
                if sensors:
                    waiting[read | set_of(sensors)].append(chosen)
                else:
                    yield policy, read, chosen


def weighted_mean(values: Array, weights: Array) -> tuple[float, float]:
    """Return a mean and the half-width of its 95% interval."""
    from scipy.special import stdtrit

    mean, size = float(values @ weights / weights.sum()), len(values)
    error = np.sqrt(((weights * (values - mean)) ** 2).sum() * size / (size - 1)) / weights.sum()
    return mean, float(stdtrit(size - 1, 0.975) * error)


def _tilt(planning: PlanningProblem) -> tuple[Scope, Array]:
    """Return the hypothesis with most at stake in rare states, and how far to favour each state."""

    def rarities(problem: DecisionProblem) -> float:
        prior = problem.groups.prior
        return float((prior * problem.payoff.regret) @ (prior < _RARE))

    if not planning.valuer.problems:
        return (), np.ones(1)
    problem = max(planning.valuer.problems, key=lambda q: (rarities(q), q.evpi))
    groups = problem.groups
    tilt = np.ones([planning.network.cards[v] for v in groups.hypothesis]).ravel()
    if rarities(problem) > _RARE * problem.evpi:
        tilt[groups.support] += problem.payoff.regret / problem.evpi
    return groups.hypothesis, tilt
