"""A batch of drawn readings, with the exact posterior of each draw under any set of sensors.

Only the readings are sampled. The posterior over θ is computed for each draw, from a table for a
small group of sensors and by variable elimination for a large one, so an estimate of the EVSI needs
no inner sampling loop.
"""

from copy import copy

import numpy as np

from activefusion_solver import effort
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
from activefusion_solver.search.sets import (
    NO_SENSORS,
    SensorIndex,
    SensorSet,
    first_sensors,
    members,
    only,
)
from activefusion_solver.value.groups import SMALL_TABLE
from activefusion_solver.value.importance_sampling import REPLICATES, ImportanceSampler
from activefusion_solver.value.reduction import DecisionProblem

_MOST_SENSORS_MULTIPLIED = 32
_LOG_OF_ZERO = -1e4
"""Finite, so that a group can be taken out of a sum of logarithms again."""


class SampleBatch:
    """Draws from every replicate. Sets that are valued on one batch share its sampling error."""

    def __init__(
        self,
        sampler: ImportanceSampler,
        per_replicate: int,
        work: WorkBudget,
        capacity: int = 2**23,
    ) -> None:
        self.size = REPLICATES * per_replicate
        self.drawn = sampler.readings(per_replicate)
        """The state of each reading variable in each draw."""
        self._mixture, self._work, self._capacity = sampler.proposal.chances, work, capacity
        self._use_problem(sampler.problem)

    def read_as(self, problem: DecisionProblem) -> "SampleBatch":
        """Return the same draws with the posteriors of a problem that has other CPTs."""
        other = copy(self)
        other._use_problem(problem)
        return other

    def _use_problem(self, problem: DecisionProblem) -> None:
        """Take posteriors from `problem`, and forget the likelihoods of any earlier one."""
        self.problem, self._groups, capacity = problem, problem.groups, self._capacity
        self._likelihoods = Memo(self._scaled_likelihood, np.size, capacity)
        self._logs = Memo(self._log_likelihood, np.size, capacity)
        self._latest: tuple[SensorSet, Array] | None = None
        self._summed = NO_SENSORS
        self._log_total = np.zeros((len(self._mixture), self.size))

    def joint(self, sensors: SensorSet) -> Array:
        """Return [θ, draw]: posteriors weighted so that their gains add up to the estimate."""
        if self._latest is None or self._latest[0] != sensors:
            self._work.spent += effort.BATCH_POSTERIORS + 4 * self._log_total.size
            joint = self._likelihood(sensors)
            joint *= ratio(np.full(1, 1 / self.size), self._mixture @ joint)
            joint *= self._groups.prior[:, None]
            self._latest = sensors, joint
        return self._latest[1]

    def gains(self, sensors: SensorSet) -> Array:
        """Return each replicate's estimate of the gain over the status quo."""
        gains = self.problem.payoff.gain(self.joint(sensors))
        return REPLICATES * gains.reshape(REPLICATES, -1).sum(axis=1)

    def forecast(self, sensors: SensorSet) -> float:
        """Estimate from shapes alone the effort of the eliminations that `joint` would need."""
        groups, products = self._groups, 0
        for group in groups.split(sensors):
            if not self._is_tabled(group):
                known = self._revealed_by(group)
                scopes = [
                    tuple(v for v in factor.scope if v not in known)
                    for factor in groups.factors(group)
                ]
                products += plan_elimination(scopes, groups.network.cards, groups.hypothesis).work
        return effort.BATCHED_PRODUCT * products * self.size

    def predict(self, group: SensorSet, sensor: SensorIndex) -> Array:
        """Return [θ, outcome, draw]: the chances of `sensor`, given the rest of its `group`."""
        groups, read = self._groups, group & ~only(sensor)
        states, outcomes = len(self._mixture), groups.cards[sensor]
        self._work.spent += effort.BATCH_FORECAST + 6 * outcomes * self._log_total.size
        if self._is_tabled(group):
            slower = groups.outcomes(group & first_sensors(sensor))
            table: Array = groups.table(group).reshape(states, slower, outcomes, -1)
            table = table.transpose(0, 2, 1, 3).reshape(states, outcomes, -1)
            return ratio(table, table.sum(axis=1, keepdims=True)).take(self._outcomes(read), axis=2)
        # Tables that the findings cut off from the sensor cancel in the normalisation.
        known, reading = self._revealed_by(read), groups.readings[sensor]
        factors = sorted(groups.factors(group), key=lambda factor: reading not in factor.scope)
        settled = {*known, *groups.hypothesis}
        linked = components([set(factor.scope) - settled for factor in factors])[0]
        table = self._eliminate([factors[position] for position in linked], known, (reading,))
        return ratio(table, table.sum(axis=1, keepdims=True))

    def _likelihood(self, sensors: SensorSet) -> Array:
        """Return [θ, draw]: the likelihood of a set's readings, up to a factor for each draw."""
        groups = self._groups
        if sensors.bit_count() <= _MOST_SENSORS_MULTIPLIED:
            product = np.ones_like(self._log_total)
            for group in groups.split(sensors):
                product *= self._likelihoods[group]
                self._work.spent += product.size / 2
            return product
        return self._likelihood_by_logs(sensors)

    def _likelihood_by_logs(self, sensors: SensorSet) -> Array:
        """Add logarithms, since a long product would underflow.

        Sets that follow each other differ in few groups, so the sum for the last set is updated.
        """
        groups = self._groups
        if (sensors ^ self._summed).bit_count() > sensors.bit_count():
            self._summed, self._log_total = NO_SENSORS, np.zeros_like(self._log_total)
        for home in groups.homes(sensors ^ self._summed):
            self._work.check()
            old, new = set(groups.split(self._summed & home)), set(groups.split(sensors & home))
            # All are fetched first, so that a stop while fetching cannot leave a half-made sum.
            changed = {group: self._logs[group] for group in old ^ new}
            for group, logs in changed.items():
                if group in old:
                    self._log_total -= logs
                else:
                    self._log_total += logs
            self._summed ^= (self._summed ^ sensors) & home
        self._work.spent += 6 * self._log_total.size
        return np.exp(self._log_total - self._log_total.max(axis=0))

    def _log_likelihood(self, group: SensorSet) -> Array:
        with np.errstate(divide="ignore"):
            return np.maximum(np.log(self._scaled_likelihood(group)), _LOG_OF_ZERO)

    def _scaled_likelihood(self, group: SensorSet) -> Array:
        """Return P(the drawn outcome | θ), scaled so that each draw's largest is 1."""
        groups = self._groups
        if self._is_tabled(group):
            table = groups.table(group)
            return ratio(table, table.max(axis=0)).take(self._outcomes(group), axis=1)
        likelihood = self._eliminate(groups.factors(group), self._revealed_by(group), ())
        if background := groups.background(group):
            mass = eliminate(background, groups.network.cards, groups.hypothesis).table
            likelihood = ratio(likelihood, groups.over_support(mass)[:, None])
        return ratio(likelihood, likelihood.max(axis=0))

    def _is_tabled(self, group: SensorSet) -> bool:
        """Tell whether a group's table is small enough to look likelihoods up in."""
        return self._groups.cells(group) <= max(SMALL_TABLE, self._log_total.size // 4)

    def _outcomes(self, sensors: SensorSet) -> States:
        """Return each draw's joint outcome of a set, as a column of the set's table."""
        groups = self._groups
        index = np.zeros(self.size, np.intp)
        for sensor in members(sensors):
            index = index * groups.cards[sensor] + self.drawn[groups.readings[sensor]]
        return index

    def _revealed_by(self, sensors: SensorSet) -> dict[int, States]:
        """Return the drawn states of the variables that the readings of `sensors` reveal."""
        readings = [self._groups.readings[sensor] for sensor in members(sensors)]
        parents = self._groups.network.parents
        revealed = [
            parents[reading][0] for reading in readings if self._mirrors_its_parent(reading)
        ]
        return {variable: self.drawn[variable] for variable in readings + revealed}

    def _eliminate(self, factors: list[Factor], known: dict[int, States], unread: Scope) -> Array:
        """Return [θ, *unread, draw]: the product of `factors`, given the `known` states."""
        groups = self._groups
        keep = groups.hypothesis + unread
        batch = plan_batch(factors, groups.network.cards, keep, known, self.size)
        products = (batch.plan.work + batch.plan.largest) * self.size
        if effort.BATCHED_PRODUCT * products > LONGEST:
            message = (
                "These sensors are so entangled that even sampling them would take over a quarter "
                "of an hour. Value fewer together, or remove arcs that close many loops."
            )
            raise InputError("too_dense", message)
        self._work.spent += effort.BATCHED_FACTOR * len(factors) + effort.BATCHED_PRODUCT * products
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
