"""Decisions whose payoffs are sums of small terms, and what to expect of them in given cases.

A case is one combination of readings. The expected advantage of an action over the status quo is
the sum of its terms' expectations, so no table over all the chance nodes is ever built.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from activefusion_solver import effort
from activefusion_solver.decision.clusters import DecisionCluster
from activefusion_solver.effort import WorkBudget
from activefusion_solver.inference.joint_draws import Draws
from activefusion_solver.inference.subnetwork import Subnetwork
from activefusion_solver.memo import Memo
from activefusion_solver.model.network import Scope
from activefusion_solver.model.tables import Array
from activefusion_solver.search.sets import NO_SENSORS, SensorSet, members

_MOST_CASES_TABULATED = 2**10
_CELLS_AT_ONCE = 2**20
_MOST_CASES = 2**32
_CELLS_FOR_A_PRIOR = 50
"""An unobserved group takes as long to add as this many cells."""


@dataclass(frozen=True)
class AdvantageTerm:
    choice: int
    """The position, in its problem, of the cluster whose payoff it is a term of."""
    hypothesis: Scope
    prior: Array
    advantages: Array
    """[action, θ]: the payoff less the status quo's. Actions that the cluster lacks have 0."""
    boost: Array
    """[θ]: what the term adds to the density of the draws; 0 unless its stakes are rare."""

    @property
    def status_quo(self) -> int:
        """An action with no advantage in any state."""
        return int(np.argmin(self.advantages.any(axis=1)))


class Audience(NamedTuple):
    """The clusters that would know the same readings."""

    choices: list[int]
    seen: Scope
    """What they know anyway."""
    in_time: SensorSet
    """The sensors that are read before they decide."""


class Expectations(NamedTuple):
    """What is expected in each case, along the last axis."""

    log_chances: Array
    advantages: Array
    """[cluster, action, case]"""
    boosts: Array

    def at(self, cases: np.ndarray) -> "Expectations":
        return Expectations(*(table.take(cases, axis=-1) for table in self))


class Cases(NamedTuple):
    """Cases with the weights that turn a sum over them into an expected value."""

    states: Draws
    weights: Array
    advantages: Array


class TermGroup:
    """The terms in one subnetwork. Readings in any other say nothing about them."""

    def __init__(
        self,
        subnetwork: Subnetwork,
        terms: Sequence[AdvantageTerm],
        cards: Sequence[int],
        log_evidence: float,
    ) -> None:
        self.subnetwork, self.terms, self._cards = subnetwork, terms, cards
        self.choices = sorted({term.choice for term in terms})
        self._log_evidence = log_evidence
        self.tables = Memo(self._tabulate, lambda table: table.advantages.size, 2**20)
        """By observed variables: the expectations in every case."""

    def beforehand(self) -> Expectations:
        """Return the one case in which nothing is observed."""
        return self._expecting(np.zeros(1), [term.prior[:, None] for term in self.terms])

    def own(self, observed: Scope) -> Scope:
        return tuple(variable for variable in observed if variable in self.subnetwork.variables)

    def expectations(self, observed: Scope, states: Draws, size: int) -> Expectations:
        """Return the expectations in `size` cases of its own variables, each worked out once."""
        if outcomes(self._cards, observed) <= min(size, _MOST_CASES_TABULATED):
            return self.tables[observed].at(case_numbers(self._cards, observed, states, size))
        cases = np.stack([states[variable] for variable in observed], axis=1)
        keys = cases.view(f"V{cases.itemsize * len(observed)}")[:, 0]
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        return self._work_out(observed, cases[first].T).at(inverse)

    def effort_of(self, observed: Scope, size: float) -> float:
        observed = self.own(observed)
        different = min(size, outcomes(self._cards, observed))
        return self.subnetwork.effort_of(observed, different)

    def _tabulate(self, observed: Scope) -> Expectations:
        shape = [self._cards[variable] for variable in observed]
        return self._work_out(observed, np.indices(shape).reshape(len(shape), math.prod(shape)))

    def _work_out(self, observed: Scope, states: np.ndarray) -> Expectations:
        batches = [
            self._expecting(log_chances - self._log_evidence, posteriors)
            for log_chances, posteriors in self.subnetwork.posteriors(observed, states)
        ]
        return Expectations(*(np.concatenate(own, axis=-1) for own in zip(*batches, strict=True)))

    def _expecting(self, log_chances: Array, posteriors: Sequence[Array]) -> Expectations:
        row_of = {choice: row for row, choice in enumerate(self.choices)}
        actions, size = len(self.terms[0].advantages), len(log_chances)
        advantages, boosts = np.zeros((len(row_of), actions, size)), np.zeros(size)
        for term, posterior in zip(self.terms, posteriors, strict=True):
            advantages[row_of[term.choice]] += term.advantages @ posterior
            boosts += term.boost @ posterior
        return Expectations(log_chances, advantages, boosts)


@dataclass(frozen=True, eq=False)
class AdditiveProblem:
    """Clusters of decisions that are linked through chance nodes, and share nothing with others."""

    clusters: Sequence[DecisionCluster]
    groups: Sequence[TermGroup]
    audiences: Sequence[Audience]
    relevant: SensorSet
    readings: Scope
    """The variable that each sensor of the diagram reports."""
    cards: Sequence[int]
    work: WorkBudget

    @property
    def terms(self) -> list[AdvantageTerm]:
        return [term for group in self.groups for term in group.terms]

    @cached_property
    def group_of(self) -> dict[int, TermGroup]:
        return {v: group for group in self.groups for v in group.subnetwork.variables}

    @property
    def shape(self) -> tuple[int, int]:
        """The number of clusters, and the most actions that one has."""
        return len(self.clusters), len(self.groups[0].terms[0].advantages)

    def observed(self, audience: Audience, sensors: SensorSet) -> Scope:
        read = (self.readings[sensor] for sensor in members(sensors & audience.in_time))
        return tuple(sorted({*audience.seen, *read}))

    def expectations(self, observed: Scope, states: Draws, size: int) -> Expectations:
        by_group: dict[TermGroup, list[int]] = {}
        for variable in observed:
            by_group.setdefault(self.group_of[variable], []).append(variable)
        # The groups of which nothing is observed are the same in every case, so are added once.
        is_unobserved = np.array([group not in by_group for group in self.groups])
        groups, choices, advantages, boosts = self._beforehand
        rest, rows = np.zeros((*self.shape, 1)), is_unobserved[groups]
        np.add.at(rest, choices[rows], advantages[rows])
        boost = boosts[is_unobserved].sum()
        total = Expectations(np.zeros(size), rest.repeat(size, axis=-1), np.full(size, boost))
        for group, own in by_group.items():
            self.work.check()
            found = group.expectations(tuple(own), states, size)
            total.log_chances[:] += found.log_chances
            total.advantages[group.choices] += found.advantages
            total.boosts[:] += found.boosts
        self.work.spent += self._effort_of_adding(by_group, size)
        return total

    @cached_property
    def _beforehand(self) -> tuple[np.ndarray, np.ndarray, Array, Array]:
        """The group, cluster and expected advantages of all groups' rows; each group's boost."""
        found = [group.beforehand() for group in self.groups]
        return (
            np.repeat(np.arange(len(found)), [len(group.choices) for group in self.groups]),
            np.concatenate([group.choices for group in self.groups]),
            np.concatenate([own.advantages for own in found]),
            np.concatenate([own.boosts for own in found]),
        )

    def effort_of(self, observed: Scope, size: float) -> float:
        """Forecast the effort of `expectations`, leaving out the small tables that are kept."""
        if size > _MOST_CASES:
            return math.inf
        groups = dict.fromkeys(self.group_of[variable] for variable in observed)
        sweeps = (group.effort_of(observed, size) for group in groups)
        return self._effort_of_adding(groups, size) + sum(
            own for own in sweeps if own > effort.QUICK
        )

    def exact_gain(self, sensors: SensorSet) -> float:
        """Return the gain from `sensors` and all that is seen anyway, over every case."""
        return math.fsum(
            (cases.advantages[choices].max(axis=1) @ cases.weights).sum()
            for observed, choices in self.knowing(sensors).items()
            for cases in self.every_case(observed)
        )

    def effort_of_exact_gain(self, sensors: SensorSet) -> float:
        # The last to decide know the most, so if that is too much there is no need to go on.
        if outcomes(self.cards, self.observed(self.audiences[-1], sensors)) > _MOST_CASES:
            return math.inf
        return sum(self.effort_of(own, outcomes(self.cards, own)) for own in self.knowing(sensors))

    def knowing(self, sensors: SensorSet) -> dict[Scope, list[int]]:
        """Group the clusters by what they would have observed, leaving out any that see nothing."""
        found: dict[Scope, list[int]] = {}
        earlier, read = NO_SENSORS, list[int]()
        for choices, seen, in_time in self.audiences:
            # Each audience usually adds a few readings to those of the last.
            if earlier & ~in_time:
                earlier, read = NO_SENSORS, []
            read += [self.readings[sensor] for sensor in members(sensors & in_time & ~earlier)]
            earlier = in_time
            if observed := tuple(sorted({*seen, *read}) if seen else sorted(read)):
                found.setdefault(observed, []).extend(choices)
        return found

    def every_case(self, observed: Scope) -> Iterator[Cases]:
        """Yield all the cases that are possible, as many at a time as fit."""
        shape, count = [self.cards[v] for v in observed], outcomes(self.cards, observed)
        for start in range(0, count, self.cases_at_once):
            numbers = np.arange(start, min(start + self.cases_at_once, count))
            states = np.unravel_index(numbers, shape) if shape else ()
            found = self.expectations(
                observed, dict(zip(observed, states, strict=True)), len(numbers)
            )
            kept = np.flatnonzero(np.isfinite(found.log_chances))
            possible = {v: own[kept] for v, own in zip(observed, states, strict=True)}
            yield Cases(possible, np.exp(found.log_chances[kept]), found.advantages[..., kept])

    def drawn_cases(self, observed: Scope, drawn: Draws, size: int, constant: float) -> Cases:
        """Weigh draws by the density of their readings, which varies less than that of a draw."""
        found = self.expectations(observed, drawn, size)
        states = {variable: drawn[variable] for variable in observed}
        return Cases(states, 1 / (size * (constant + found.boosts)), found.advantages)

    @property
    def cases_at_once(self) -> int:
        return max(_MOST_CASES_TABULATED, _CELLS_AT_ONCE // math.prod(self.shape))

    def _effort_of_adding(self, observed: Collection[TermGroup], size: float) -> float:
        rows = sum(len(group.choices) * self.shape[1] + 2 for group in observed)
        cells = max(rows, math.prod(self.shape) + 2) * size + _CELLS_FOR_A_PRIOR * len(self.groups)
        return effort.ADDED_GROUP * max(len(observed), 1) + effort.ADDED_CELL * cells


def gain_by_case(advantages: Array) -> Array:
    """Return what the best actions gain over the status quo, from [cluster, action, …]."""
    return advantages.max(axis=1).sum(axis=0)


def outcomes(cards: Sequence[int], variables: Scope) -> int:
    return math.prod([cards[variable] for variable in variables])


def case_numbers(cards: Sequence[int], variables: Scope, states: Draws, size: int) -> np.ndarray:
    """Return each case's position among the joint states; the last variable varies fastest."""
    # Short integers make this several times quicker.
    numbers = np.zeros(size, np.min_scalar_type(outcomes(cards, variables)))
    for variable in variables:
        numbers *= cards[variable]
        numbers += states[variable].astype(numbers.dtype, copy=False)
    return numbers.astype(np.intp)
