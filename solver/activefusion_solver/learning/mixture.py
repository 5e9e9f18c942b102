"""Weighted EM: counts = anchor + Σ weight · (a source's mean expected counts)."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from activefusion_solver.effort import WorkBudget
from activefusion_solver.learning.cells import Cells
from activefusion_solver.learning.expectation import DataRows
from activefusion_solver.model.tables import Array

_TOLERANCE = 1e-8
_MOST_CYCLES = 500


@dataclass(frozen=True, eq=False)
class Mixture:
    """Trusted counts, and incomplete sources that each count as so many rows."""

    cells: Cells
    anchor: Array
    anchor_rows: float
    parts: tuple[tuple[DataRows, float], ...] = ()

    @property
    def rows(self) -> float:
        return self.anchor_rows + sum(weight for _, weight in self.parts)

    @cached_property
    def masses(self) -> Array:
        """For each cell, the total count of its table. Priors and smoothing make these differ."""
        return self.cells.table_totals(self.anchor) + (self.rows - self.anchor_rows)

    def adding(self, source: DataRows, weight: float) -> "Mixture":
        return replace(self, parts=(*self.parts, (source, weight))) if weight else self

    def step(self, theta: Array) -> tuple[Array, float]:
        """Return the counts of one EM step from `theta`, and the objective at `theta`."""
        counts, objective = self.anchor, float(self.anchor @ np.log(theta))
        for source, weight in self.parts:
            expected = source.expect(theta)
            counts = counts + weight * expected.counts
            objective += weight * expected.log_likelihood
        return counts, objective

    def converge(
        self, start: Array, work: WorkBudget, tolerance: float = _TOLERANCE, gain: float = 0.0
    ) -> Array:
        """Return the counts at the fixed point that EM reaches from the counts `start`.

        EM has converged when a step moves no probability by more than `tolerance`, or, if a `gain`
        is given, raises the objective by less than that for each row.

        Each cycle takes two EM steps and extrapolates them in log space (SQUAREM: Varadhan and
        Roland, 2008). A leap is kept only if the objective rises, so no cycle loses ground.
        """
        normalised = self.cells.normalised
        theta, longest = normalised(start), 1.0
        for _ in range(_MOST_CYCLES):
            work.check()
            counts, before = self.step(theta)
            once = normalised(counts)
            if np.abs(once - theta).max() <= tolerance:
                break
            counts, objective = self.step(once)
            if gain and objective - before < gain * self.rows:
                break
            twice = normalised(counts)
            first = np.log(once / theta)
            bend = np.log(twice / once) - first
            ratio = (counts @ first**2) / max(counts @ bend**2, 1e-300)
            length = min(max(ratio**0.5, 1.0), longest)
            if length == longest:
                longest *= 4
            if length > 1:
                leap = np.clip(2 * length * first + length**2 * bend, -30, 30)
                landed, reached = self.step(normalised(theta * np.exp(leap)))
                if reached >= objective:
                    counts = landed
                else:
                    longest = max(length / 4, 1.0)
            theta = normalised(counts)
        return counts
