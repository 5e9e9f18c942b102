"""The exact EVSI, as a sum over every joint outcome of the sensors, by meeting in the middle.

The joint table of many sensors would not fit in memory. But groups of sensors are independent given
θ, so their likelihoods are multiplied into two halves, each about the square root of the whole in
size, and `stream.py` visits every pair of their columns. The halves are laid out from shapes first,
so the effort is known before the work begins.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from activefusion_solver import effort
from activefusion_solver.effort import LONGEST, WorkBudget
from activefusion_solver.errors import InputError
from activefusion_solver.inference.plan import MEMORY_LIMIT, EliminationPlan, too_dense
from activefusion_solver.memo import Memo
from activefusion_solver.model.tables import Array
from activefusion_solver.search.sets import (
    NO_SENSORS,
    SensorIndex,
    SensorSet,
    last_of,
    members,
    only,
)
from activefusion_solver.value.groups import SMALL_TABLE
from activefusion_solver.value.marginals import Marginals
from activefusion_solver.value.merging import merge_proportional, tallies, tally_table
from activefusion_solver.value.pruning import OpenOutcomes, PrunedJoint
from activefusion_solver.value.reduction import DecisionProblem
from activefusion_solver.value.separator import Cut, find_cut
from activefusion_solver.value.stream import Streamer

_WORTH_COMPILING = 2**20
"""The joint outcomes of all sensors from which the compiled kernel is loaded."""
_WORTH_MERGING = 2**24
"""The pairs of columns from which it pays to look for proportional outcomes."""
_LARGEST_WHOLE_GROUP = 2**20
"""A group whose table has more cells than this is cut in two."""
_FEW_STATES = 8
_LARGEST_TALLY = 2**20
_LARGEST_SHARED_HALF = 2**20
_CELLS_KEPT = 2**24
_HOPELESS = 2**70
"""Counts are capped here, where they are already beyond any machine."""
_ADVICE = "Value fewer sensors, or use the method auto or sampled."


class _Part(NamedTuple):
    """One factor of a half: a likelihood table [θ, outcome] that is made only when needed."""

    outcomes: int
    sensors: SensorSet
    table: Callable[[], Array]


@dataclass
class _Layout:
    """Which tables go into which half, and what that will cost."""

    halves: tuple[list[_Part], list[_Part]] = field(default_factory=lambda: ([], []))
    sizes: list[int] = field(default_factory=lambda: [1, 1])
    cut: Cut | None = None
    building: float = effort.EXACT_VALUE
    streaming: float = 0
    memory: float = 0

    @property
    def effort(self) -> float:
        return self.building + self.streaming

    @property
    def width(self) -> int:
        """The number of hidden states that the halves share."""
        return self.cut.width if self.cut else 1

    def add_to_smaller_half(self, part: _Part) -> None:
        half = 1 if self.sizes[1] < self.sizes[0] else 0
        self.halves[half].append(part)
        self.sizes[half] = min(self.sizes[half] * part.outcomes, _HOPELESS)

    def charge(self, plan: EliminationPlan) -> None:
        """Count the effort and memory of an elimination that building the halves needs."""
        self.building += effort.TABLE_CELL * plan.work + effort.ELIMINATION_STEP * len(plan.steps)
        self.memory = max(self.memory, plan.memory())


class ExactEvaluator:
    """Exact gains in one decision problem. `sharing` problems divide the cache among them."""

    def __init__(self, problem: DecisionProblem, work: WorkBudget, sharing: int = 1) -> None:
        self.problem, self._work = problem, work
        self._capacity = _CELLS_KEPT // sharing
        self._groups = groups = problem.groups
        compiled = groups.outcomes(groups.relevant) >= _WORTH_COMPILING
        self.streamer = Streamer(problem.payoff, work, compiled=compiled)
        self._merged = Memo(self._merge, lambda merged: 2 * merged[1].size)
        self._cuts = Memo(partial(find_cut, groups), lambda _: 4_000)
        self._layouts = Memo(self._lay_out, lambda _: 2**14)
        self._shared: tuple[Marginals, Marginals] | None = None
        self._covered = NO_SENSORS
        self._pruned = PrunedJoint(problem, work, self._capacity // 4)
        self._alone = Memo(self._table_of_one, np.size, self._capacity)

    def is_prepared(self, sensors: SensorSet) -> bool:
        """Tell whether a set's halves can be summed from those that `prepare` has built."""
        return not sensors & self._groups.relevant & ~self._covered

    def is_small(self, sensors: SensorSet) -> bool:
        """Tell whether a set has so few outcomes that they serve better than a sample of them."""
        sensors &= self._groups.relevant
        return self._pruned.serves(sensors) or (
            sensors.bit_count() < SMALL_TABLE.bit_length()
            and self._groups.cells(sensors) <= SMALL_TABLE
        )

    def effort_of(self, sensors: SensorSet) -> float:
        """Estimate the nanoseconds that `gain` would take; infinite if it cannot be done."""
        if self._pruned.serves(sensors & self._groups.relevant):
            return self._pruned.effort_of(sensors & self._groups.relevant)
        layout = self._layouts[sensors & self._groups.relevant]
        return layout.effort if layout.memory <= MEMORY_LIMIT else math.inf

    def prepare(self, sensors: SensorSet) -> None:
        """Build halves from which those of any subset of `sensors` can be summed, if it pays."""
        groups = self._groups
        sensors &= groups.relevant
        if groups.outcomes(sensors) >= _HOPELESS or self.is_prepared(sensors):
            return
        layout = self._lay_out(sensors, merge=False)
        largest = len(groups.prior) * layout.width * max(layout.sizes)
        if largest > _LARGEST_SHARED_HALF or layout.effort > 2 * self.effort_of(sensors):
            return
        cut = [NO_SENSORS, NO_SENSORS]
        if layout.cut:
            cut = [layout.cut.left.sensors, layout.cut.right.sensors]
        halves = []
        for table, parts, first in zip(self._build(layout), layout.halves, cut, strict=True):
            # The part that was multiplied in last varies slowest, so it comes first.
            slowest_first = [*(part.sensors for part in reversed(parts)), first]
            order = [sensor for group in slowest_first for sensor in members(group)]
            halves.append(Marginals(table, order, groups.cards, self._capacity))
        left, right = halves
        self._shared, self._covered = (left, right), left.sensors | right.sensors

    def gain(self, sensors: SensorSet) -> float:
        """Return the expected gain over the status quo from reading `sensors` before deciding."""
        sensors &= self._groups.relevant
        if not sensors:
            return 0.0
        if self._shared and not sensors & ~self._covered:
            left, right = self._shared
            one, other = left[sensors & left.sensors], right[sensors & right.sensors]
        elif self._pruned.serves(sensors):
            return self._pruned.gain(sensors)
        else:
            layout = self._layouts[sensors]
            _refuse_if_too_large(layout)
            self._work.spent += layout.building
            one, other = self._build(layout)
        if one.size > other.size:
            one, other = other, one
        return self.streamer.total(one, other)

    def gains_with_each(
        self, base: SensorSet, sensors: Sequence[SensorIndex]
    ) -> dict[SensorIndex, float]:
        """Return the gain of a small set plus each of the outsiders that are independent of it."""
        groups = self._groups
        base &= groups.relevant
        if not self.is_small(base):
            return {}
        alone, irrelevant = [], []
        for sensor in sensors:
            if sensor in self._independent or (joined := groups.joined(base, sensor)) == only(
                sensor
            ):
                alone.append(sensor)
            elif not joined:
                irrelevant.append(sensor)
        gains = dict.fromkeys(irrelevant, self.gain(base)) if irrelevant else {}
        self._work.spent += effort.EXACT_VALUE + effort.PLAIN_ADDITION * len(sensors)
        if alone:
            settled, joint = self._outcomes_of(base)
            totals = np.full(len(alone), settled)
            if joint.size:
                totals += self.streamer.totals_with_each([self._alone[s] for s in alone], joint)
            gains.update(zip(alone, totals.tolist(), strict=True))
        return gains

    @cached_property
    def _independent(self) -> frozenset[SensorIndex]:
        """The sensors that are a group of their own in any company."""
        return frozenset(last_of(group) for group in self._groups.largest if group.bit_count() == 1)

    def _table_of_one(self, sensor: SensorIndex) -> Array:
        """Return a sensor's likelihoods, laid out so that many are quick to put side by side."""
        table = self._groups.table(only(sensor))
        return np.asfortranarray(table) if len(table) > _FEW_STATES else table

    def _outcomes_of(self, sensors: SensorSet) -> OpenOutcomes:
        """Return the joint table of a small set, pruned if that makes it smaller."""
        groups = self._groups
        if self._pruned.serves(sensors):
            return self._pruned.outcomes(sensors)
        parts = [_Part(0, group, partial(groups.table, group)) for group in groups.split(sensors)]
        joint = _extend(groups.prior[:, None, None], parts)[:, 0]
        self._work.spent += effort.SENSOR_GROUP * len(parts) + effort.TABLE_CELL * joint.size
        return OpenOutcomes(0.0, joint)

    def _lay_out(self, sensors: SensorSet, *, merge: bool = True) -> _Layout:
        """Divide a set's groups between two halves of about equal size, and forecast the effort.

        A group that is too large for one half is cut in two. With `merge`, outcomes that lead to
        the same posterior are combined, after which single sensors cannot be summed out.
        """
        groups, layout = self._groups, _Layout()
        sized = sorted(((groups.outcomes(g), g) for g in groups.split(sensors)), reverse=True)
        if sized and sized[0][0] * groups.states > _LARGEST_WHOLE_GROUP:
            outcomes, group = sized.pop(0)
            if outcomes >= _HOPELESS:
                return _Layout(memory=_HOPELESS)
            even_half = math.isqrt(outcomes)
            if self.streamer.effort_of(even_half, even_half, 2) > LONGEST:
                return _Layout(streaming=math.inf)
            layout.cut = cut = self._cuts[group]
            for half, side in enumerate((cut.left, cut.right)):
                layout.sizes[half] = groups.outcomes(side.sensors)
                layout.charge(side.plan)
        for outcomes, group in sized:
            if outcomes * groups.states > MEMORY_LIMIT:
                return _Layout(memory=min(24 * outcomes * groups.states, _HOPELESS))
            if not groups.is_summed(group):
                layout.charge(groups.plan[group])
        parts = [_Part(outcomes, group, partial(groups.table, group)) for outcomes, group in sized]
        layout.building += effort.SENSOR_GROUP * len(parts)
        pairs = math.prod(layout.sizes) * math.prod(part.outcomes for part in parts)
        if merge and pairs > _WORTH_MERGING and layout.memory <= MEMORY_LIMIT:
            parts = sorted(self._merge_parts(parts), key=lambda part: -part.outcomes)
        for part in parts:
            layout.add_to_smaller_half(part)
        cells = len(groups.prior) * layout.width * sum(layout.sizes)
        left, right = layout.sizes
        layout.building += effort.TABLE_CELL * cells
        layout.streaming = self.streamer.effort_of(left, right, layout.width)
        layout.memory = max(layout.memory, 48 * cells)
        return layout

    def _merge(self, group: SensorSet) -> tuple[bytes, Array]:
        """Return a key that identical groups share, and the group's merged table."""
        table = merge_proportional(self._groups.table(group))
        return table.tobytes(), table

    def _merge_parts(self, parts: list[_Part]) -> list[_Part]:
        """Merge the outcomes within each small group, then count the outcomes of alike groups."""
        limit = SMALL_TABLE // self._groups.states
        merged = [self._merged[part.sensors] for part in parts if part.outcomes <= limit]
        tables = dict(merged)
        found = [part for part in parts if part.outcomes > limit]
        for key, copies in Counter(key for key, _ in merged).items():
            table = tables[key]
            outcomes = table.shape[1]
            ways = tallies(outcomes, copies)
            if copies > 1 and outcomes * ways <= _LARGEST_TALLY:
                found.append(_Part(ways, NO_SENSORS, partial(tally_table, table, copies)))
            else:
                found += [_Part(outcomes, NO_SENSORS, table.view)] * copies
        return found

    def _build(self, layout: _Layout) -> tuple[Array, Array]:
        """Multiply out the halves; a part added later varies more slowly."""
        prior = self._groups.prior[:, None, None]
        left, right = layout.cut.tables(self._groups) if layout.cut else (np.ones_like(prior),) * 2
        return _extend(left * prior, layout.halves[0]), _extend(right, layout.halves[1])


def _extend(half: Array, parts: list[_Part]) -> Array:
    """Multiply `half[θ, h, outcome]` by the likelihood of each independent part."""
    for part in parts:
        half = (part.table()[:, None, :, None] * half[:, :, None, :]).reshape(*half.shape[:2], -1)
    return np.ascontiguousarray(half)


def _refuse_if_too_large(layout: _Layout) -> None:
    if layout.memory > MEMORY_LIMIT:
        raise too_dense(layout.memory, _ADVICE)
    if layout.effort > LONGEST:
        message = f"Valuing these sensors exactly would take over a quarter of an hour. {_ADVICE}"
        raise InputError("too_dense", message)
