"""Bracket the gain of a set in one decision problem, refining the grid until that is narrow."""

import math
from functools import cached_property
from typing import NamedTuple, Protocol

from activefusion_solver import effort
from activefusion_solver.effort import WorkBudget
from activefusion_solver.search.sets import SensorSet
from activefusion_solver.value.exact import ExactEvaluator
from activefusion_solver.value.grid.convolution import Convolution
from activefusion_solver.value.grid.halves import Halves
from activefusion_solver.value.grid.mesh import Focus, focus_of
from activefusion_solver.value.grid.tables import effort_to_tabulate

_LARGEST_GROUP = 2**22
"""A group of dependent sensors whose table has more cells than this is not put on a grid."""
_USUAL_WIDTH = {2: 0.015, 3: 0.02}
"""By the number of states: a bracket's width as a share of EVPI, for each rounding and step²."""
_COARSEST_STEP = 0.4
_FINEST_STEP = 1e-5
_ROUNDING = 1e-12


class Bracket(NamedTuple):
    low: float
    high: float

    @property
    def width(self) -> float:
        return self.high - self.low


class _Scheme(Protocol):
    roundings: int

    def effort_of(self, step: float) -> float: ...

    def bracket(self, step: float) -> tuple[float, float]: ...


class GridEvaluator:
    def __init__(self, exact: ExactEvaluator, work: WorkBudget) -> None:
        self._exact, self._work, self.problem = exact, work, exact.problem
        self.states = len(self.problem.groups.prior)

    @cached_property
    def focus(self) -> Focus:
        return focus_of(self.problem)

    def bracket(
        self, sensors: SensorSet, *, wanted: float, needed: float, affordable: float
    ) -> Bracket | None:
        """Return a bracket no wider than `needed`, if the effort `affordable` can give one.

        It is as narrow as `wanted` if that takes little effort.
        """
        if min(wanted, needed) <= 0:
            return None
        scheme = self._scheme(sensors, min(wanted, needed), affordable)
        if scheme is None:
            return None
        usual = _USUAL_WIDTH[self.states] * self.problem.evpi * scheme.roundings
        found: Bracket | None = None
        last = math.inf
        while not found or found.width > min(wanted, needed):
            coarsest = min(math.sqrt(needed / usual), _COARSEST_STEP)
            step = min(math.sqrt(wanted / usual), coarsest)
            while step < coarsest and scheme.effort_of(step) > effort.FINE_BRACKET:
                step = min(1.1 * step, coarsest)
            if not _FINEST_STEP < step < 0.9 * last or scheme.effort_of(step) > affordable:
                break
            low, high = scheme.bracket(step)
            rounding = _ROUNDING * self.problem.evpi
            found, last = Bracket(low - rounding, max(low, high) + rounding), step
            usual = 1.4 * found.width / step**2
        return found if found and found.width <= needed else None

    def _scheme(self, sensors: SensorSet, goal: float, affordable: float) -> _Scheme | None:
        groups = self.problem.groups
        parts = groups.split(sensors)
        if any(groups.cells(part) > _LARGEST_GROUP for part in parts):
            return None
        if (tabulating := effort_to_tabulate(groups, sensors)) > 2 * affordable:
            return None
        tables = []
        for part in parts:
            self._work.check()
            tables.append(groups.table(part))
        self._work.spent += tabulating
        if self.states == 2:
            return Convolution(self.problem, tables, goal, self._work)
        return Halves(self._exact, self.focus, tables, self._work)
