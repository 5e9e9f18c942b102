"""A batch of draws, with the exact posterior of each under any set of sensors."""

from copy import copy

import numpy as np

from activefusion_solver.effort import LONGEST, WorkBudget
from activefusion_solver.errors import InputError
from activefusion_solver.graph import components
from activefusion_solver.inference.batched import plan_batch
from activefusion_solver.inference.engine import eliminate, ratio
from activefusion_solver.inference.plan import plan_elimination
from activefusion_solver.inference.sampling import States
from activefusion_solver.memo import Memo
from activefusion_solver.model.network import Factor, Scope
from activefusion_solver.model.tables import Array
from activefusion_solver.search.sets import members
from activefusion_solver.value.groups import SMALL_TABLE
from activefusion_solver.value.importance_sampling import REPLICATES, ImportanceSampler
from activefusion_solver.value.reduction import DecisionProblem

_MOST_SENSORS_MULTIPLIED = 32
_EFFORT_OF_A_FACTOR = 60_000
_EFFORT_OF_A_PRODUCT = 2
_LOG_OF_ZERO = -1e4
"""Finite, so that a group can be taken out of a sum of logarithms again."""


class SampleBatch:
    """`each` draws of every replicate. Sets valued on one bank share its sampling error."""

    def __init__(
        self, sampler: ImportanceSampler, each: int, work: WorkBudget, capacity: int = 2**23
    ) -> None:
        self.size = REPLICATES * each
        self.drawn = sampler.readings(each)
        """The state of each reading variable in each draw."""
        self._mixture, self._work, self._capacity = sampler.mixture, work, capacity
        self._start(sampler.problem)

    def read_as(self, problem: DecisionProblem) -> "SampleBatch":
        """Return the same draws with the posteriors of a problem that has other CPTs."""
        other = copy(self)
        other._start(problem)
        return other

    def _start(self, problem: DecisionProblem) -> None:
        self.problem, self._groups, capacity = problem, problem.groups, self._capacity
        self._likelihoods = Memo(self._scaled_likelihood, np.size, capacity)
        self._logs = Memo(self._log_likelihood, np.size, capacity)
        self.effort = 0.0
        """The rough nanoseconds spent so far; searches ration by this, to be repeatable."""
        self._latest: tuple[int, Array] | None = None
        self._summed = 0
        self._log_total = np.zeros((len(self._mixture), self.size))

    def joint(self, mask: int) -> Array:
        """Return [θ, draw]: posteriors weighted so that their gains add up to the estimate."""
        if self._latest is None or self._latest[0] != mask:
            self.effort += 40_000 + 4 * self._log_total.size
            joint = self._likelihood(mask)
            joint *= ratio(np.full(1, 1 / self.size), self._mixture @ joint)
            joint *= self._groups.prior[:, None]
            self._latest = mask, joint
        return self._latest[1]

    def gains(self, mask: int) -> Array:
        """Return each replicate's estimate of the gain over the status quo."""
        gains = self.problem.payoff.gain(self.joint(mask))
        return REPLICATES * gains.reshape(REPLICATES, -1).sum(axis=1)

    def forecast(self, mask: int) -> float:
        """Estimate from shapes alone the effort of the eliminations that `joint` would need."""
        groups, work = self._groups, 0
        for group in groups.split(mask):
            if not self._is_tabled(group):
                known = self._known(group)
                scopes = [
                    tuple(v for v in factor.scope if v not in known)
                    for factor in groups.factors(group)
                ]
                work += plan_elimination(scopes, groups.network.cards, groups.hypothesis).work
        return _EFFORT_OF_A_PRODUCT * work * self.size

    def predict(self, group: int, sensor: int) -> Array:
        """Return [θ, outcome, draw]: the chances of `sensor`, given the rest of its `group`."""
        groups, read = self._groups, group & ~(1 << sensor)
        states, outcomes = len(self._mixture), groups.cards[sensor]
        self.effort += 100_000 + 6 * outcomes * self._log_total.size
        if self._is_tabled(group):
            slower = groups.outcomes(group & (1 << sensor) - 1)
            table: Array = groups.table(group).reshape(states, slower, outcomes, -1)
            table = table.transpose(0, 2, 1, 3).reshape(states, outcomes, -1)
            return ratio(table, table.sum(axis=1, keepdims=True)).take(self._outcomes(read), axis=2)
        # Tables that the findings cut off from the sensor cancel in the normalisation.
        known, reading = self._known(read), groups.readings[sensor]
        factors = sorted(groups.factors(group), key=lambda factor: reading not in factor.scope)
        settled = {*known, *groups.hypothesis}
        linked = components([set(factor.scope) - settled for factor in factors])[0]
        table = self._eliminate([factors[position] for position in linked], known, (reading,))
        return ratio(table, table.sum(axis=1, keepdims=True))

    def _likelihood(self, mask: int) -> Array:
        groups = self._groups
        if mask.bit_count() <= _MOST_SENSORS_MULTIPLIED:
            product = np.ones_like(self._log_total)
            for group in groups.split(mask):
                product *= self._likelihoods[group]
                self.effort += product.size / 2
            return product
        # A long product would underflow; and sets that follow each other differ in few groups.
        if (mask ^ self._summed).bit_count() > mask.bit_count():
            self._summed, self._log_total = 0, np.zeros_like(self._log_total)
        for home in groups.homes(mask ^ self._summed):
            self._work.check()
            old, new = ({*groups.split(own & home)} for own in (self._summed, mask))
            for logs, change in [
                (self._logs[g], np.subtract if g in old else np.add) for g in old ^ new
            ]:
                change(self._log_total, logs, out=self._log_total)
            self._summed ^= (self._summed ^ mask) & home
        self.effort += 6 * self._log_total.size
        return np.exp(self._log_total - self._log_total.max(axis=0))

    def _log_likelihood(self, group: int) -> Array:
        with np.errstate(divide="ignore"):
            return np.maximum(np.log(self._scaled_likelihood(group)), _LOG_OF_ZERO)

    def _scaled_likelihood(self, group: int) -> Array:
        """Return P(the drawn outcome | θ), scaled so that each draw's largest is 1."""
        groups = self._groups
        if self._is_tabled(group):
            table = groups.table(group)
            return ratio(table, table.max(axis=0)).take(self._outcomes(group), axis=1)
        likelihood = self._eliminate(groups.factors(group), self._known(group), ())
        if background := groups.background(group):
            mass = eliminate(background, groups.network.cards, groups.hypothesis).table
            likelihood = ratio(likelihood, groups.over_support(mass)[:, None])
        return ratio(likelihood, likelihood.max(axis=0))

    def _is_tabled(self, group: int) -> bool:
        return self._groups.cells(group) <= max(SMALL_TABLE, self._log_total.size // 4)

    def _outcomes(self, mask: int) -> States:
        groups = self._groups
        index = np.zeros(self.size, np.intp)
        for sensor in members(mask):
            index = index * groups.cards[sensor] + self.drawn[groups.readings[sensor]]
        return index

    def _known(self, mask: int) -> dict[int, States]:
        """Return the drawn states of the variables that the sensors `mask` reveal."""
        readings = [self._groups.readings[sensor] for sensor in members(mask)]
        parents = self._groups.network.parents
        revealed = [
            parents[reading][0] for reading in readings if self._mirrors_its_parent(reading)
        ]
        return {variable: self.drawn[variable] for variable in readings + revealed}

    def _eliminate(self, factors: list[Factor], known: dict[int, States], unread: Scope) -> Array:
        groups = self._groups
        keep = groups.hypothesis + unread
        batch = plan_batch(factors, groups.network.cards, keep, known, self.size)
        products = (batch.plan.work + batch.plan.largest) * self.size
        if _EFFORT_OF_A_PRODUCT * products > LONGEST:
            message = (
                "These sensors are so entangled that even sampling them would take over a quarter "
                "of an hour. Value fewer together, or remove arcs that close many loops."
            )
            raise InputError("too_dense", message)
        self.effort += _EFFORT_OF_A_FACTOR * len(factors) + _EFFORT_OF_A_PRODUCT * products
        return groups.over_support(batch.run(self._work))

    def _mirrors_its_parent(self, reading: int) -> bool:
        """Tell whether a reading is a plain copy, so that its parent is known too."""
        network = self._groups.network
        table = network.tables[reading]
        return (
            table.ndim == 2
            and network.parents[reading][0] in self.drawn
            and network.parents[reading][0] not in self._groups.hypothesis
            and np.array_equal(table, np.eye(len(table)))
        )
