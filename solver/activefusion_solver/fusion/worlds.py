"""Simulated worlds, and what a policy reads in them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from graphlib import TopologicalSorter
from itertools import count

import numpy as np

from activefusion_solver.fusion.cases import UNKNOWN, Cases, Indices, blank_cases
from activefusion_solver.fusion.situation import Policy, Situation
from activefusion_solver.inference.engine import eliminate, ratio
from activefusion_solver.inference.sampling import draw, draw_eliminated
from activefusion_solver.model.network import Scope
from activefusion_solver.model.tables import Array
from activefusion_solver.value.masks import mask_of
from activefusion_solver.value.problem import Question

_RARE = 0.01

_Group = tuple[Policy, int, Indices]
"""A policy, the set that it has read, and the worlds in which it has."""


class Worlds:
    """Draws of all that no decision can change. The same seed gives the same luck.

    A state that is rare but costly would seldom be drawn, so half of the draws then go by what is
    at stake, and `weights` undo that.
    """

    def __init__(self, situation: Situation, size: int, seed: tuple[int, ...]) -> None:
        self._situation, self._seed, self.size = situation, seed, size
        network, findings = situation.network, situation.problem.timeline.findings
        rng = np.random.default_rng(seed)
        hypothesis, tilt = _tilt(situation)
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
        network, states = self._situation.network, dict(states)
        for variable in self._order:
            wanted = variable in network.tables and variable not in states
            if wanted and all(cause in states for cause in network.causes[variable]):
                luck = np.random.default_rng((*self._seed, variable + 1)).random(self.size)
                draw([network.factor(variable)], states, luck)
        return states

    def showing(self, variables: Iterable[int], states: dict[int, Indices] | None = None) -> Cases:
        """Return the cases in which `variables` are known."""
        cases = blank_cases(self._situation.network, self.size)
        for variable in variables:
            cases[:, variable] = (states or self.states)[variable]
        return cases

    def hindsight(self, states: dict[int, Indices]) -> list[Array]:
        """Return the outlook's tables for someone who sees the whole of each world so far."""
        network, outlook = self._situation.network, self._situation.outlook
        unknown = network.tables.keys() - states.keys() | network.utilities.keys()
        causes = {cause for variable in unknown for cause in network.causes[variable]}
        later = {event for part in outlook.parts for event in part.events}
        seen = (causes | later) & states.keys() - outlook.findings.keys()
        return outlook.given(self.showing(seen, states))

    def follow(self, policies: Sequence[Policy]) -> tuple[Cases, Array, dict[int, Indices]]:
        """Share the worlds among `policies`, and follow them to the end of the last phase.

        Return what is known then in each world, what was paid, and the states so far.
        """
        situation, states = self._situation, self.states
        cases, costs = self.showing(()), np.zeros(self.size)
        shares = np.array_split(np.arange(self.size), min(self.size, len(policies)))
        groups = [(policy, 0, rows) for policy, rows in zip(policies, shares, strict=False)]
        for number, phase in enumerate(situation.phases):
            for event in (v for v in phase.opening if cases[0, v] == UNKNOWN):
                if event in situation.network.decisions:
                    for policy, read, rows in groups:
                        cases[rows, event] = policy.decide(event, cases[rows], read)
                    states = self.unfolded(states | {event: cases[:, event].astype(np.intp)})
                cases[:, event] = states[event]
            groups = [own for group in groups for own in self._read(group, number, cases, states)]
        for _, read, rows in groups:
            costs[rows] = situation.market.cost(read)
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
                for variable in map(self._situation.problem.readings.__getitem__, sensors):
                    cases[chosen, variable] = states[variable][chosen]
                if sensors:
                    waiting[read | mask_of(sensors)].append(chosen)
                else:
                    yield policy, read, chosen


def weighted_mean(values: Array, weights: Array) -> tuple[float, float]:
    """Return a mean and the half-width of its 95% interval."""
    from scipy.special import stdtrit

    mean, size = float(values @ weights / weights.sum()), len(values)
    error = np.sqrt(((weights * (values - mean)) ** 2).sum() * size / (size - 1)) / weights.sum()
    return mean, float(stdtrit(size - 1, 0.975) * error)


def _tilt(situation: Situation) -> tuple[Scope, Array]:
    """Return the hypothesis with most at stake in rare states, and how far to favour each state."""

    def rarities(question: Question) -> float:
        prior = question.groups.prior
        return float((prior * question.payoff.regret) @ (prior < _RARE))

    if not situation.valuer.questions:
        return (), np.ones(1)
    question = max(situation.valuer.questions, key=lambda q: (rarities(q), q.perfect))
    groups = question.groups
    tilt = np.ones([situation.network.cards[v] for v in groups.hypothesis]).ravel()
    if rarities(question) > _RARE * question.perfect:
        tilt[groups.support] += question.payoff.regret / question.perfect
    return groups.hypothesis, tilt
