"""The exact EVSI where most joint outcomes are impossible, or already settle the decision.

Detectors that never give a false alarm, or whose readings follow from the state, have few possible
outcomes however many there are. And once an outcome leaves only states with the same best action,
no further reading can add to it. So the joint table is built one group at a time, and after each
only the outcomes that are still open are kept: of a hundred perfect alarms, just their silence.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from activefusion_solver import effort
from activefusion_solver.decision.payoff import SingleDecision
from activefusion_solver.effort import WorkBudget
from activefusion_solver.memo import Memo
from activefusion_solver.model.tables import Array
from activefusion_solver.search.sets import NO_SENSORS, SensorIndex, SensorSet, members, only
from activefusion_solver.value.groups import SMALL_TABLE
from activefusion_solver.value.reduction import DecisionProblem

_FEWEST_STATES = 4
"""With fewer states, the halves of `exact.py` and the log-odds grid are quick enough."""
_MOST_CELLS = 2**19
_ROUNDING = 1e-14
_LOG_OF_TOO_MANY = 100.0


class OpenOutcomes(NamedTuple):
    """A set's joint table, without the outcomes to which no reading can add."""

    settled: float
    """The gain from the outcomes that were left out."""
    joint: Array
    """P(θ, outcome) of the others."""


class PrunedJoint:
    """Pruned joint tables in one decision problem, of which it remembers `capacity` cells."""

    def __init__(self, problem: DecisionProblem, work: WorkBudget, capacity: int) -> None:
        self._groups, self._payoff, self._work = problem.groups, problem.payoff, work
        self._tables = Memo(self._build, lambda found: found.joint.size, capacity)
        self._columns = Memo(self._count_open_outcomes, capacity=2**20)
        self._log_possible: dict[SensorIndex, Array] = {}
        self._counted = self._with_zeros = NO_SENSORS

    def serves(self, sensors: SensorSet) -> bool:
        """Tell whether pruning is sure to leave a small table, and a smaller one than the whole."""
        if len(self._groups.prior) < _FEWEST_STATES:
            return False
        if new := sensors & ~self._counted:
            self._count_possible_readings(new)
        return bool(sensors & self._with_zeros) and self._columns[sensors] is not None

    def effort_of(self, sensors: SensorSet) -> float:
        """Forecast the effort of `gain` for a set that it `serves`."""
        cells = len(self._groups.prior) * (self._columns[sensors] or 0)
        return effort.EXACT_VALUE + sensors.bit_count() * self._effort_of_a_step(2 * cells)

    def outcomes(self, sensors: SensorSet) -> OpenOutcomes:
        return self._tables[sensors]

    def gain(self, sensors: SensorSet) -> float:
        """Return the expected gain over the status quo from reading `sensors` before deciding."""
        settled, joint = self._tables[sensors]
        return settled + (float(self._payoff.gain(joint).sum()) if joint.size else 0.0)

    def _count_possible_readings(self, sensors: SensorSet) -> None:
        """Note how many readings each sensor has in each state; all, if its group is large."""
        groups = self._groups
        for sensor in members(sensors):
            possible = np.full(len(groups.prior), groups.cards[sensor])
            if groups.is_summed(only(sensor)):
                possible = np.count_nonzero(groups.table(only(sensor)), axis=1)
            self._log_possible[sensor] = np.log(np.maximum(possible, 1))
            if (possible < groups.cards[sensor]).any():
                self._with_zeros |= only(sensor)
        self._counted |= sensors

    @cached_property
    def _is_mistaken(self) -> Array:
        """[action, θ]: 1 where the action is not the best. The status quo comes first."""
        payoff = self._payoff
        gains = np.zeros((1, len(payoff.regret)))
        if isinstance(payoff, SingleDecision):
            gains = np.vstack([gains, payoff.gains])
        return (gains < payoff.regret).astype(float)

    def _count_open_outcomes(self, sensors: SensorSet) -> float | None:
        """Bound the number of open outcomes; None if pruning does not serve.

        Whichever action is picked, an open outcome is possible in a state where that is a mistake.
        """
        groups = self._groups
        logs = np.sum([self._log_possible[sensor] for sensor in members(sensors)], axis=0)
        logs = np.minimum(logs, _LOG_OF_TOO_MANY)
        count = round((self._is_mistaken @ np.exp(logs)).min())
        self._work.spent += effort.PRUNED_GROUP
        if count * len(groups.prior) > _MOST_CELLS or count >= groups.outcomes(sensors):
            return None
        widest = max(map(groups.outcomes, groups.split(sensors)), default=1)
        fits = (
            widest * groups.states <= SMALL_TABLE and widest * count * len(logs) <= 8 * _MOST_CELLS
        )
        return count if fits else None

    def _build(self, sensors: SensorSet) -> OpenOutcomes:
        """Extend the table of a subset that is remembered, by the groups that it lacks."""
        groups = self._groups.split(sensors)
        for group in groups:
            if smaller := self._tables.get(sensors ^ group):
                return self._extended(smaller, group)
        found = OpenOutcomes(0.0, self._groups.prior[:, None])
        for group in groups:
            found = self._extended(found, group)
        return found

    def _extended(self, outcomes: OpenOutcomes, group: SensorSet) -> OpenOutcomes:
        """Read one more group, and set aside the outcomes that perfect information cannot help."""
        settled, joint = outcomes
        if not joint.size:
            return outcomes
        self._work.check()
        joint = (joint[:, :, None] * self._groups.table(group)[:, None, :]).reshape(len(joint), -1)
        self._work.spent += self._effort_of_a_step(joint.size)
        gains, perfect = self._payoff.gain(joint), self._payoff.regret @ joint
        is_open = gains < perfect * (1 - _ROUNDING)
        return OpenOutcomes(settled + float(gains[~is_open].sum()), joint[:, is_open])

    def _effort_of_a_step(self, cells: float) -> float:
        return effort.PRUNED_GROUP + 2 * effort.TABLE_CELL * cells
