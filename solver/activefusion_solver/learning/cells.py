"""The cells of a network's tables laid end to end, so that learning works on plain vectors."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from activefusion_solver.graph import reachable
from activefusion_solver.inference.lookup import Indices
from activefusion_solver.matching.columns import MISSING, Codes
from activefusion_solver.model.network import Network
from activefusion_solver.model.tables import Array

LOG_ZERO = -1e30
"""Stands for log 0. Unlike -inf it can be multiplied by 0, and its exponential is still 0."""


class Cells:
    """The tables that bear on the `observed` variables, and which of their cells are learned.

    A vector of counts or probabilities has one entry for each *free* cell: a cell of a table
    that is not `locked`, and not a structural zero. A *full* vector has one for every cell,
    then a "blank" for every table row, which stands for all the states of that row at once.
    """

    def __init__(self, network: Network, observed: Collection[int], locked: Collection[int]):
        self.network = network
        self.relevant = sorted(reachable(network.causes, observed))
        self.variables = [v for v in self.relevant if v in network.tables]
        self.learned = [v for v in self.variables if v not in locked]
        self.leaves = set(self.variables).difference(*(network.parents[v] for v in self.variables))

        tables = [network.tables[v] for v in self.variables]
        sizes = [table.size for table in tables]
        widths = np.repeat(
            [table.shape[-1] for table in tables], [table[..., 0].size for table in tables]
        )
        self._start = dict(zip(self.variables, np.cumsum([0, *sizes]).tolist(), strict=False))
        self._current = np.concatenate([table.ravel() for table in tables])
        self._blank_of = np.repeat(np.arange(len(widths)) + len(self._current), widths)
        unlocked = np.repeat([v not in locked for v in self.variables], sizes)

        self.free = np.flatnonzero(unlocked & (self._current > 0))
        self.blanks = self._blank_of[self.free]
        self.full_size = len(self._current) + len(widths)
        self._row = np.unique(self.blanks, return_inverse=True)[1]
        self._logs = np.zeros(self.full_size)
        self._logs[: len(self._current)] = LOG_ZERO
        np.log(self._current, where=self._current > 0, out=self._logs[: len(self._current)])

    def __len__(self) -> int:
        return len(self.free)

    @property
    def current(self) -> Array:
        """The probabilities that the model has now."""
        return self._current[self.free]

    @property
    def has_zeros(self) -> bool:
        return not self._current.all()

    def family(self, variable: int) -> Sequence[int]:
        return (*self.network.parents[variable], variable)

    def positions(self, variable: int) -> Indices:
        """Return where each cell of a table is in a full vector, with the blank as last state."""
        table = self.network.tables[variable]
        own = self._start[variable] + np.arange(table.size).reshape(table.shape)
        return np.concatenate([own, self._blank_of[own[..., :1]]], axis=-1)

    def row_totals(self, vector: Array) -> Array:
        """Give each cell the total of its table row."""
        return np.asarray(np.bincount(self._row, vector)[self._row], np.float64)

    def table_totals(self, vector: Array) -> Array:
        """Give each cell the total of its whole table."""
        table = self.per_table(range(len(self.variables))).astype(np.intp)
        return np.asarray(np.bincount(table, vector)[table], np.float64)

    def normalised(self, counts: Array) -> Array:
        return counts / self.row_totals(counts)

    def logs(self, theta: Array) -> Array:
        """Return the full vector of log probabilities, with `theta` in the free cells."""
        logs = self._logs.copy()
        logs[self.free] = np.log(theta)
        return logs

    def tables(self, theta: Array) -> dict[int, Array]:
        """Return the learned tables, with `theta` in their free cells."""
        flat = self._current.copy()
        flat[self.free] = theta
        return {v: flat[self.positions(v)[..., :-1]] for v in self.learned}

    def by_row(self, counts: Array) -> dict[int, Array]:
        """Return, for each learned table, the total of `counts` in each of its rows."""
        full = np.zeros(self.full_size)
        full[self.free] = counts
        return {v: full[self.positions(v)[..., :-1]].sum(axis=-1).ravel() for v in self.learned}

    def per_table(self, amounts: Sequence[float]) -> Array:
        """Give each cell the amount of its table; `amounts` follows `self.variables`."""
        sizes = [self.network.tables[v].size for v in self.variables]
        return np.repeat(amounts, sizes)[self.free]

    def count(self, codes: Codes) -> Array:
        """Count each cell in the rows that show its whole family."""
        counts = np.zeros(self.full_size)
        for variable in self.learned:
            family = codes[:, self.family(variable)]
            shown = family[(family != MISSING).all(axis=1)]
            np.add.at(counts, self.positions(variable)[tuple(shown.T)], 1.0)
        return counts[self.free]

    def complete(self, codes: Codes) -> NDArray[np.bool_]:
        """Tell which rows show every learned node and its parents."""
        needed = sorted({member for v in self.learned for member in self.family(v)})
        return np.asarray((codes[:, needed] != MISSING).all(axis=1))
