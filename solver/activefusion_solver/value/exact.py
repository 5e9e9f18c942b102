"""The exact evaluator: multiply the groups' tables into two halves and stream their pairs."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from activefusion_solver.effort import LONGEST, WorkBudget
from activefusion_solver.errors import InputError
from activefusion_solver.inference.plan import MEMORY_LIMIT, EliminationPlan, too_dense
from activefusion_solver.memo import Memo
from activefusion_solver.model.tables import Array
from activefusion_solver.search.sets import members
from activefusion_solver.value.groups import SMALL_TABLE
from activefusion_solver.value.marginals import Marginals
from activefusion_solver.value.merging import merge_proportional, tallies, tally_table
from activefusion_solver.value.reduction import DecisionProblem
from activefusion_solver.value.separator import Cut, find_cut
from activefusion_solver.value.stream import Streamer

_WORTH_COMPILING = 2**20
"""The joint outcomes of all sensors from which the compiled kernel is loaded."""
_WORTH_MERGING = 2**24
"""The pairs of columns from which it pays to look for proportional outcomes."""
_LARGEST_WHOLE_GROUP = 2**20
"""A group whose table has more cells than this is cut in two."""
_LARGEST_TALLY = 2**20
_LARGEST_SHARED_HALF = 2**20
_CELLS_KEPT = 2**24
_HOPELESS = 2**70
"""Counts are capped here, where they are already beyond any machine."""
_EFFORT_OF_A_CALL = 20_000
_EFFORT_OF_A_PART = 6_000
_EFFORT_OF_A_STEP = 30_000
_EFFORT_OF_A_CELL = 3
_ADVICE = "Value fewer sensors, or use the method auto or sampled."


class _Part(NamedTuple):
    outcomes: int
    sensors: int
    table: Callable[[], Array]


@dataclass
class _Layout:
    """Which tables go into which half, and what that will cost."""

    halves: tuple[list[_Part], list[_Part]] = field(default_factory=lambda: ([], []))
    sizes: list[int] = field(default_factory=lambda: [1, 1])
    cut: Cut | None = None
    building: float = _EFFORT_OF_A_CALL
    streaming: float = 0
    memory: float = 0

    @property
    def effort(self) -> float:
        return self.building + self.streaming

    def charge(self, plan: EliminationPlan) -> None:
        self.building += _EFFORT_OF_A_CELL * plan.work + _EFFORT_OF_A_STEP * len(plan.steps)
        self.memory = max(self.memory, plan.memory())


class ExactEvaluator:
    """Exact gains over the status quo for one of `sharing` questions."""

    def __init__(self, problem: DecisionProblem, work: WorkBudget, sharing: int = 1) -> None:
        self._capacity = _CELLS_KEPT // sharing
        self._groups = groups = problem.groups
        compiled = groups.outcomes(groups.relevant) >= _WORTH_COMPILING
        self.streamer = Streamer(problem.payoff, work, compiled=compiled)
        self._merged = Memo(self._merge, lambda merged: 2 * merged[1].size)
        self._cuts = Memo(partial(find_cut, groups), lambda _: 4_000)
        self._layouts = Memo(self._lay_out, lambda _: 2**14)
        self._shared: tuple[Marginals, Marginals] | None = None
        self._covered = 0

    def is_prepared(self, mask: int) -> bool:
        return not mask & self._groups.relevant & ~self._covered

    def effort(self, mask: int) -> float:
        """Estimate the nanoseconds that `gain` would take; infinite if it cannot be done."""
        layout = self._layouts[mask & self._groups.relevant]
        return layout.effort if layout.memory <= MEMORY_LIMIT else math.inf

    def prepare(self, mask: int) -> None:
        """Get ready for many subsets of `mask`, by building halves that they can all sum from."""
        groups = self._groups
        mask &= groups.relevant
        if groups.outcomes(mask) >= _HOPELESS or self.is_prepared(mask):
            return
        layout = self._lay_out(mask, merge=False)
        width = layout.cut.width if layout.cut else 1
        largest = len(groups.prior) * width * max(layout.sizes)
        if largest > _LARGEST_SHARED_HALF or layout.effort > 2 * self.effort(mask):
            return
        cut = (layout.cut.left.sensors, layout.cut.right.sensors) if layout.cut else (0, 0)
        left, right = (
            Marginals(
                table,
                [s for own in (*(p.sensors for p in reversed(parts)), first) for s in members(own)],
                groups.cards,
                self._capacity,
            )
            for table, parts, first in zip(self._build(layout), layout.halves, cut, strict=True)
        )
        self._shared, self._covered = (left, right), left.mask | right.mask

    def gain(self, mask: int) -> float:
        mask &= self._groups.relevant
        if not mask:
            return 0.0
        if self._shared and not mask & ~self._covered:
            left, right = self._shared
            one, other = left[mask & left.mask], right[mask & right.mask]
        else:
            layout = _affordable(self._layouts[mask])
            self.streamer.spent += layout.building
            one, other = self._build(layout)
        if one.size > other.size:
            one, other = other, one
        return math.fsum(self.streamer.totals(one, other).tolist())

    def gains_with_each(self, mask: int, sensors: Sequence[int]) -> dict[int, float]:
        """Return the gain of a small set plus each of the `sensors` that are independent of it."""
        groups = self._groups
        if groups.cells(mask & groups.relevant) > SMALL_TABLE:
            return {}
        joined = {sensor: groups.joined(mask, sensor) for sensor in sensors}
        gains = dict.fromkeys([sensor for sensor in sensors if not joined[sensor]], self.gain(mask))
        if alone := [sensor for sensor in sensors if joined[sensor] == 1 << sensor]:
            parts = [_Part(0, group, partial(groups.table, group)) for group in groups.split(mask)]
            joint = _extend(groups.prior[:, None, None], parts)[:, 0]
            totals = self.streamer.totals_with_each([groups.table(1 << s) for s in alone], joint)
            gains.update(zip(alone, totals.tolist(), strict=True))
        return gains

    def _lay_out(self, mask: int, *, merge: bool = True) -> _Layout:
        groups, layout = self._groups, _Layout()
        sized = sorted(((groups.outcomes(g), g) for g in groups.split(mask)), reverse=True)
        if sized and sized[0][0] * groups.states > _LARGEST_WHOLE_GROUP:
            outcomes, group = sized.pop(0)
            if outcomes >= _HOPELESS:
                return _Layout(memory=_HOPELESS)
            if self.streamer.effort(root := math.isqrt(outcomes), root, 2) > LONGEST:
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
        layout.building += _EFFORT_OF_A_PART * len(parts)
        pairs = math.prod(layout.sizes) * math.prod(part.outcomes for part in parts)
        if merge and pairs > _WORTH_MERGING and layout.memory <= MEMORY_LIMIT:
            parts = sorted(self._merge_parts(parts), key=lambda part: -part.outcomes)
        for part in parts:
            half = layout.sizes[1] < layout.sizes[0]
            layout.halves[half].append(part)
            layout.sizes[half] = min(layout.sizes[half] * part.outcomes, _HOPELESS)
        width = layout.cut.width if layout.cut else 1
        cells = len(groups.prior) * width * sum(layout.sizes)
        left, right = layout.sizes
        layout.building += _EFFORT_OF_A_CELL * cells
        layout.streaming = self.streamer.effort(left, right, width)
        layout.memory = max(layout.memory, 48 * cells)
        return layout

    def _merge(self, group: int) -> tuple[bytes, Array]:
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
            if copies > 1 and outcomes * (ways := tallies(outcomes, copies)) <= _LARGEST_TALLY:
                found.append(_Part(ways, 0, partial(tally_table, table, copies)))
            else:
                found += [_Part(outcomes, 0, table.view)] * copies
        return found

    def _build(self, layout: _Layout) -> tuple[Array, Array]:
        """Multiply out the halves; a part added later varies more slowly."""
        prior = self._groups.prior[:, None, None]
        left, right = layout.cut.tables(self._groups) if layout.cut else (np.ones_like(prior),) * 2
        return _extend(left * prior, layout.halves[0]), _extend(right, layout.halves[1])


def _extend(half: Array, parts: list[_Part]) -> Array:
    for part in parts:
        half = (part.table()[:, None, :, None] * half[:, :, None, :]).reshape(*half.shape[:2], -1)
    return np.ascontiguousarray(half)


def _affordable(layout: _Layout) -> _Layout:
    if layout.memory > MEMORY_LIMIT:
        raise too_dense(layout.memory, _ADVICE)
    if layout.effort > LONGEST:
        message = f"Valuing these sensors exactly would take over a quarter of an hour. {_ADVICE}"
        raise InputError("too_dense", message)
    return layout
