"""The E-step: the counts that a source's rows are expected to hide, and their covariance.

Expected counts come from the reverse pass of variable elimination, with the rows as a batch. The
covariance is the derivative of those counts, which continuation needs for EM's Jacobian.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from activefusion_solver.effort import WorkBudget
from activefusion_solver.inference.batched import chunks
from activefusion_solver.inference.lookup import Indices
from activefusion_solver.learning.blocks import RowBlock, hidden_variables, widest_plan
from activefusion_solver.learning.cells import Cells
from activefusion_solver.learning.tangent import CountingElimination
from activefusion_solver.matching.columns import MISSING, Codes
from activefusion_solver.model.tables import Array

_MOST_ROWS_A_BLOCK = 8_192
"""A plan does not know how many columns are looked up, so a wide sheet needs this limit too."""
_MOST_CELLS_KEPT = 10_000_000
_MOST_DENSE_CODES = 500_000
_WORK_OF_A_CALL = 8_000
"""Calling one product takes as long as about this many multiplications."""


class DataRows:
    """The rows of a source, with duplicates merged, in blocks of bounded memory."""

    def __init__(self, cells: Cells, codes: Codes, work: WorkBudget) -> None:
        self.cells, self.codes, self._work = cells, codes, work
        # Sorting by what is missing first gives each block few variables to eliminate.
        inner = [v for v in cells.variables if v not in cells.leaves]
        pattern = np.packbits(codes[:, inner] == MISSING, axis=1)
        keys = np.ascontiguousarray(
            np.hstack([pattern, np.ascontiguousarray(codes).view(np.uint8)])
        )
        _, first, self._merged, repeats = np.unique(
            keys.view(f"V{keys.shape[1]}").ravel(),
            return_index=True,
            return_inverse=True,
            return_counts=True,
        )
        distinct, weights = codes[first], repeats / len(codes)

        plan = widest_plan(cells, hidden_variables(cells, distinct))
        plan.require_memory(reversible=True)
        dense = distinct.size <= _MOST_DENSE_CODES
        self.blocks = []
        size = min(chunks(plan, 1, reversible=True)[0].stop, _MOST_ROWS_A_BLOCK)
        for start in range(0, len(distinct), size):
            work.check()
            part = slice(start, start + size)
            self.blocks.append(RowBlock(cells, distinct[part], weights[part], dense))
        self.can_keep = (plan.total + len(plan.scopes)) * len(distinct) <= _MOST_CELLS_KEPT
        calls = sum(len(block.plan.steps) for block in self.blocks)
        self.work = (plan.work + len(cells.variables)) * len(distinct) + _WORK_OF_A_CALL * calls
        """One pass over the rows takes as long as about this many multiplications."""

    def __len__(self) -> int:
        return len(self.codes)

    def subset(self, chosen: Indices | NDArray[np.bool_]) -> "DataRows":
        return DataRows(self.cells, self.codes[chosen], self._work)

    def log_likelihoods(self, theta: Array) -> Array:
        """Return log P(row) for each row, in the order given."""
        logs = self.cells.logs(theta)
        parts = [block.log_likelihoods(logs) for block in self._cancellable_blocks()]
        return np.concatenate(parts)[self._merged]

    def expect(self, theta: Array, *, keep: bool = False) -> "Expectation":
        """Take one E-step. Keeping its eliminations makes products with the covariance faster."""
        cells = self.cells
        full, log_likelihood, kept = np.zeros(cells.full_size), 0.0, []
        for block, elimination, part in self.eliminations(theta):
            block.add_counts(elimination, full)
            log_likelihood += part
            if keep and self.can_keep:
                kept.append((block, elimination, part))
        blanks = full[cells.blanks]
        return Expectation(
            full[cells.free] + theta * blanks, log_likelihood, self, theta, blanks, kept
        )

    def eliminations(self, theta: Array) -> Iterator[tuple[RowBlock, CountingElimination, float]]:
        logs = self.cells.logs(theta)
        return ((block, *block.eliminate(logs)) for block in self._cancellable_blocks())

    def _cancellable_blocks(self) -> Iterator[RowBlock]:
        for block in self.blocks:
            self._work.check()
            yield block


@dataclass(frozen=True, eq=False)
class Expectation:
    """Means over a source's rows, under the probabilities `theta`."""

    counts: Array
    log_likelihood: float
    _rows: DataRows
    _theta: Array
    _blanks: Array
    _kept: list[tuple[RowBlock, CountingElimination, float]]

    @property
    def informative_counts(self) -> Array:
        """The counts without the rows that lack a leaf, which say nothing of that leaf's table."""
        return np.maximum(self.counts - self._theta * self._blanks, 0.0)

    def covariance(self, log_change: Array) -> Array:
        """Return how `counts` move when log θ does, in a way that keeps each row's total."""
        cells = self._rows.cells
        move, full = np.zeros(cells.full_size), np.zeros(cells.full_size)
        move[cells.free] = log_change
        for block, elimination, _ in self._kept or self._rows.eliminations(self._theta):
            block.add_count_changes(elimination, move, full)
        return full[cells.free] + self._theta * (full[cells.blanks] + self._blanks * log_change)
