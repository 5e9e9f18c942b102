"""Bracket a value with two states, on evenly spaced log-odds: adding a group is a convolution."""

import math
from collections.abc import Sequence

import numpy as np

from activefusion_solver import effort
from activefusion_solver.effort import WorkBudget
from activefusion_solver.model.tables import Array
from activefusion_solver.value.grid.extent import contested_ranges, gains, losses
from activefusion_solver.value.reduction import DecisionProblem

_NEGLECTED_SHARE = 0.05
"""The share of a bracket's width that may come from readings that leave the grid."""
_OUTCOMES_IN_A_BLOCK = 2**10


class Convolution:
    """Brackets the gain of independent `tables[θ, outcome]`, to a width of `goal` at best."""

    def __init__(
        self, problem: DecisionProblem, tables: Sequence[Array], goal: float, work: WorkBudget
    ) -> None:
        self._problem, self._work = problem, work
        (self._range,) = contested_ranges(problem, _NEGLECTED_SHARE * goal / problem.evpi).values()
        width = self._range[1] - self._range[0]
        self._blocks = [_Block(table, width) for table in _multiplied(tables)]
        self.roundings = len(self._blocks)

    def effort_of(self, step: float) -> float:
        total, points, width = 0.0, 1.0, (self._range[1] - self._range[0]) / step
        for block in self._blocks:
            taps = block.spread / step + 2
            total += effort.GRID_STEP + effort.CONVOLVED_OUTCOME * len(block.log_ratios)
            total += (
                effort.CONVOLVED_POINT * (points + taps) + effort.CONVOLVED_PAIR * points * taps
            )
            points = min(points + taps, width)
        return total

    def bracket(self, step: float) -> tuple[float, float]:
        self._work.spent += self.effort_of(step)
        ends = math.floor(self._range[0] / step), math.ceil(self._range[1] / step)
        return self._lower(step, *ends), self._upper(step, *ends)

    def _upper(self, step: float, lowest: int, highest: int) -> float:
        """Follow the first state's probabilities. What leaves the grid is perfect information."""
        chances, first = np.ones(1), 0
        for block in self._blocks:
            self._work.check()
            kernel, shift = block.split(step)
            first += shift
            chances = np.convolve(chances, kernel)
            chances = chances[max(lowest - first, 0) : max(highest + 1 - first, 0)]
            first = max(first, lowest)
            if not len(chances):
                return self._problem.evpi
        ratios = np.exp(step * np.arange(first, first + len(chances)))
        remaining = losses(self._problem, np.array([chances, chances * ratios]))
        return self._problem.evpi - float(remaining.sum())

    def _lower(self, step: float, lowest: int, highest: int) -> float:
        """Value a decision maker who sees only the rounded sum, or the side on which it left."""
        chances, first, left = np.ones((2, 1)), 0, np.zeros((2, 2))
        for block in self._blocks:
            self._work.check()
            left += chances.sum(axis=1, keepdims=True) * block.decisive
            kernel, shift = block.merged(step)
            first += shift
            chances = np.array([np.convolve(*pair) for pair in zip(chances, kernel, strict=True)])
            start, stop = max(lowest - first, 0), max(highest + 1 - first, 0)
            left[:, 0] += chances[:, :start].sum(axis=1)
            left[:, 1] += chances[:, stop:].sum(axis=1)
            chances, first = chances[:, start:stop], max(first, lowest)
            if not chances.size:
                break
        return float(gains(self._problem, np.hstack([chances, left])).sum())


class _Block:
    """The outcomes of some groups, apart from those that would cross the whole `width`."""

    def __init__(self, table: Array, width: float) -> None:
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            log_ratios = np.log(table[1] / table[0])
        self.decisive = table @ np.array([log_ratios < -width, log_ratios > width]).T
        """[θ, side]: the chance of an outcome that all but settles the state."""
        inside = np.abs(log_ratios) <= width
        if not inside.any():
            table, log_ratios = np.zeros((2, 1)), np.zeros(1)
        elif not inside.all():
            table, log_ratios = table[:, inside], log_ratios[inside]
        self._table, self.log_ratios = table, log_ratios
        self._least = float(log_ratios.min())
        self.spread = float(log_ratios.max()) - self._least

    def split(self, step: float) -> tuple[Array, int]:
        """Return the first state's chances on the grid, and the number of their first point."""
        below = np.floor(self.log_ratios / step)
        raised = self._table[0] * np.expm1(self.log_ratios - step * below) / math.expm1(step)
        first = math.floor(self._least / step)
        places = (below - first).astype(np.intp)
        kernel = np.append(np.bincount(places, self._table[0] - raised), 0.0)
        kernel[1:] += np.bincount(places, raised)
        return kernel, first

    def merged(self, step: float) -> tuple[list[Array], int]:
        """Return each state's chances of the nearest points, and the number of the first."""
        first = round(self._least / step)
        places = (np.rint(self.log_ratios / step) - first).astype(np.intp)
        return [np.bincount(places, row).astype(float, copy=False) for row in self._table], first


def _multiplied(tables: Sequence[Array]) -> list[Array]:
    """Multiply small tables out exactly, since each block is rounded once."""
    blocks = [np.ones((2, 1))]
    for table in tables:
        if blocks[-1].shape[1] * table.shape[1] > _OUTCOMES_IN_A_BLOCK:
            blocks.append(table)
        else:
            blocks[-1] = (table[:, :, None] * blocks[-1][:, None, :]).reshape(2, -1)
    return blocks
