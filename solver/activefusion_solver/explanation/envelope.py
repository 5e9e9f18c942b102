"""The upper envelope of the sets' net values along one number: which set leads where.

The best set is sought at even steps. Between two steps with different leaders, root finding gives
the point where their net values cross; a search on either side of it then either confirms the
change or finds a third set, whose own crossings are sought in turn.
"""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from activefusion_solver.effort import WorkBudget
from activefusion_solver.explanation.schema import SweepRange
from activefusion_solver.explanation.selection_problem import Names, SelectionProblem, leader
from activefusion_solver.search.schema import Optimality

_PRECISION = 1e-10
_HAIR = 1e-7
"""How far to either side of a change its two sets are confirmed, as a share of the sweep."""


class Envelope:
    """`problem_at` gives the problem at a value of the number, or None if it has no answer there.

    The first `searches` values get a full search, and the rest a climb from a neighbour's leader.
    """

    def __init__(
        self,
        problem_at: Callable[[float], SelectionProblem | None],
        grid: Sequence[float],
        start: Names,
        searches: float,
        work: WorkBudget,
    ) -> None:
        self._problem_at, self._grid, self._searches, self._work = problem_at, grid, searches, work
        self._width = grid[-1] - grid[0]
        self._pool = [start]
        """Every set that has been found best somewhere."""
        self._nets: dict[float, dict[Names, float]] = {}
        self.leaders: dict[float, Names] = {}
        self._changes: set[float] = set()
        self.claims: set[Optimality] = set()
        self.estimated = False

    def visit(self, value: float, *, search: bool) -> None:
        """Value the known sets at `value`, having first looked for a better one if asked."""
        if (selection := self._problem_at(value)) is None:
            return
        if search:
            nearest = min(self.leaders, key=lambda other: abs(other - value), default=value)
            near = self.leaders.get(nearest, self._pool[0])
            best, claim = selection.find_best(near, thorough=self._searches > 0)
            self._searches -= 1
            self.claims.add(claim)
            self._pool += [best] * (best not in self._pool)
        known = self._nets.get(value, {})
        nets = {s: known[s] if s in known else self._net(selection, s) for s in self._pool}
        if max(nets.values()) > -math.inf:
            self._nets[value] = nets
            self.leaders[value] = leader(nets, selection.cost, selection.resolution)

    def refine(self) -> None:
        """Locate the changes between the steps; those of estimates can only be interpolated."""
        self._fill_in()
        brackets = [] if self.estimated else list(pairwise(sorted(self.leaders)))
        for done, (low, high) in enumerate(brackets):
            self._work.check(0.7 + 0.3 * done / len(brackets), "Locating the changes")
            self._locate(low, high)
        self._fill_in()

    def ranges(self) -> list[SweepRange]:
        values = sorted(self.leaders)
        starts = [(values[0], self.leaders[values[0]])]
        for low, high in pairwise(values):
            if self.leaders[low] != self.leaders[high]:
                starts.append((self._boundary(low, high), self.leaders[high]))
        ends = [start for start, _ in starts[1:]] + [values[-1]]
        # Sets that tie at a single value, as all do where a probability is 0, have no range.
        sliver = 2 * _HAIR * self._width
        ranges: list[SweepRange] = []
        for (start, sensors), end in zip(starts, ends, strict=True):
            if ranges and (end - start <= sliver or tuple(ranges[-1].sensors) == sensors):
                ranges[-1] = ranges[-1].model_copy(update={"high": end})
            elif end - start > sliver or end == values[-1]:
                low = ranges[-1].high if ranges else values[0]
                ranges.append(SweepRange(low=low, high=end, sensors=list(sensors)))
        return ranges

    @property
    def values(self) -> list[float]:
        """The steps and the located changes at which the sets have been valued."""
        return [value for value in sorted({*self._grid, *self._changes}) if value in self._nets]

    def curve(self, sensors: Names, values: Sequence[float]) -> list[float | None]:
        """Return a set's net value at each of `values`; None where it is not allowed or known."""
        nets = np.array([self._nets[value].get(sensors, math.nan) for value in self.values])
        line = np.interp(values, self.values, np.where(np.isfinite(nets), nets, math.nan))
        return [net if math.isfinite(net) else None for net in line.tolist()]

    def _net(self, selection: SelectionProblem, sensors: Names) -> float:
        if not selection.catalogue.allows(selection.catalogue.mask(sensors)):
            return -math.inf
        self.estimated |= selection.estimate(sensors).method != "exact"
        return selection.net(sensors)

    def _fill_in(self) -> None:
        """Value the sets that were found late at the values that were visited early."""
        for value in [*self._grid, *sorted(self._changes)]:
            if len(self._nets.get(value, ())) < len(self._pool):
                self.visit(value, search=False)

    def _locate(self, low: float, high: float) -> None:
        from scipy.optimize import brentq

        first, second = self.leaders.get(low), self.leaders.get(high)
        hair = _HAIR * self._width
        if first is None or second is None or first == second or high - low <= 2 * hair:
            return

        def lead(value: float) -> float:
            """Return by how much the first set beats the second; a tie counts for its winner."""
            if (selection := self._problem_at(value)) is None:
                return 0.0
            tied = dict.fromkeys((s for s in self._pool if s in (first, second)), 0.0)
            edge = (
                selection.resolution
                if leader(tied, selection.cost, 0) == first
                else -selection.resolution
            )
            gap = self._net(selection, first) - self._net(selection, second) + edge
            # Over the budget a set is infinitely behind, which the root finder cannot work with.
            return float(np.nan_to_num(gap, nan=1.0, posinf=1.0, neginf=-1.0))

        if lead(low) * lead(high) > 0:
            return
        change = brentq(lead, low, high, xtol=_PRECISION * self._width, disp=False)
        before, after = max(change - hair, low), min(change + hair, high)
        self._changes.add(self._tidy(change))
        self.visit(before, search=True)
        self.visit(after, search=True)
        self._locate(low, before)
        self._locate(after, high)

    def _boundary(self, low: float, high: float) -> float:
        """Return where the lead changes between two neighbouring values, as well as is known."""
        if located := [change for change in self._changes if low <= change <= high]:
            return min(located)
        first, second = self.leaders[low], self.leaders[high]
        ahead, behind = (
            self._nets[value].get(first, math.nan) - self._nets[value].get(second, math.nan)
            for value in (low, high)
        )
        share = ahead / (ahead - behind) if 0 < ahead - behind < math.inf else 0.5
        return self._tidy(low + min(max(share, 0), 1) * (high - low))

    def _tidy(self, value: float) -> float:
        return tidied(value, self._grid[0], self._grid[-1])


def tidied(value: float, low: float, high: float) -> float:
    """Round away the digits that are below the precision of a sweep from `low` to `high`."""
    return min(max(round(value, 8 - math.floor(math.log10(high - low))), low), high)
