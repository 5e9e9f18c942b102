"""How each option of a stage moves belief from one point of a mesh to others.

A transition is a matrix [from, to]. Every new belief is split among the corners of its cell, so a
transition tells at least as much as the readings that it stands for.
"""

from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np
from scipy import sparse

from activefusion_solver import effort
from activefusion_solver.effort import WorkBudget
from activefusion_solver.model.tables import Array
from activefusion_solver.value.grid.mesh import Focus, Mesh

_CELLS_AT_ONCE = 2**21
_OUTCOME_STEPS = 2.0
"""Outcomes that are too many are first split on a mesh whose step is this many times as long."""


class Transitions(Protocol):
    def expectations(self, later: Array) -> Iterator[tuple[int, slice, Array]]:
        """Yield each option with some of the points, and its matrix times `later` at those."""

    def after(self, weights: Array, option: int) -> Array:
        """Return the weights of the points after one option."""

    def after_each(self, weights: Array) -> Array:
        """Return the weights [option, point] after each option."""


class Resolution:
    """The meshes for one step in log-odds, and what work on them costs."""

    def __init__(self, focus: Focus, step: float) -> None:
        self.mesh = Mesh(focus, step)
        self.outcome_mesh = Mesh(
            Focus(np.ones_like(focus.centre), focus.power), _OUTCOME_STEPS * step
        )

    def transitions(self, tables: Iterable[Array], outcomes: int, work: WorkBudget) -> Transitions:
        """Return the transitions of `tables[θ, outcome]`, which have so many `outcomes` in all."""
        if outcomes > self.outcome_mesh.size:
            return _Pooled(self.mesh, self.outcome_mesh, tables, work)
        return _Direct(self.mesh, tables)

    def effort_to_build(self, outcomes: int) -> float:
        columns = self.mesh.size * min(outcomes, self.outcome_mesh.size)
        return effort.GRID_STEP + effort.MESH_COLUMN * columns

    def effort_to_spread(self, options: int, outcomes: int) -> float:
        """Forecast `after_each`, for options with so many outcomes in all."""
        return self._effort_of_a_product(options, outcomes, effort.SPARSE_ENTRY)

    def effort_to_expect(self, options: int, outcomes: int, buckets: int) -> float:
        """Forecast `expectations` of a table [point, bucket], and taking their maximum."""
        product = self._effort_of_a_product(options, outcomes, effort.SPARSE_PRODUCT)
        comparing = options * (effort.GRID_OPTION + effort.BUCKET_CELL * self.mesh.size * buckets)
        return buckets * product + comparing

    def _effort_of_a_product(self, options: int, outcomes: int, per_entry: float) -> float:
        columns = min(outcomes, self.outcome_mesh.size)
        mixing = effort.DENSE_PRODUCT * options if columns < outcomes else 0
        return self.mesh.size * columns * (per_entry * self.mesh.states + mixing)


def _reached(mesh: Mesh, table: Array) -> tuple[np.ndarray, Array]:
    """Return the points and weights [from, outcome, corner] that the outcomes lead to."""
    columns = (mesh.points[:, :, None] * table[:, None, :]).reshape(mesh.states, -1)
    points, weights = mesh.corners(columns)
    shape = (mesh.size, table.shape[1], mesh.states)
    return points.reshape(shape), weights.reshape(shape)


def _by_rows(points: np.ndarray, weights: Array, width: int) -> sparse.csr_array:
    starts = np.arange(len(points) + 1, dtype=np.int32) * np.int32(points[0].size)
    return sparse.csr_array((weights.ravel(), points.ravel(), starts), shape=(len(points), width))


class _Direct:
    """Each option has a matrix of its own. One that reads nothing has none."""

    def __init__(self, mesh: Mesh, tables: Iterable[Array]) -> None:
        self._matrices = [
            _by_rows(*_reached(mesh, table), mesh.size) if table.shape[1] > 1 else None
            for table in tables
        ]
        self._transposed = [None if own is None else own.T for own in self._matrices]

    def expectations(self, later: Array) -> Iterator[tuple[int, slice, Array]]:
        for option, matrix in enumerate(self._matrices):
            yield option, slice(None), later if matrix is None else matrix @ later

    def after(self, weights: Array, option: int) -> Array:
        transposed = self._transposed[option]
        return weights if transposed is None else transposed @ weights

    def after_each(self, weights: Array) -> Array:
        return np.array([self.after(weights, option) for option in range(len(self._matrices))])


class _Pooled:
    """All options are mixtures of one pool of outcomes, so many cost little more than one."""

    def __init__(
        self, mesh: Mesh, outcome_mesh: Mesh, tables: Iterable[Array], work: WorkBudget
    ) -> None:
        rows, self._silent = [], []
        for option, table in enumerate(tables):
            work.check()
            rows.append(outcome_mesh.weights(table))
            if table.shape[1] == 1:
                self._silent.append(option)
        used = np.flatnonzero(np.any(rows, axis=0))
        self._mixtures = np.array(rows)[:, used]
        """[option, outcome of the pool]"""
        self._points, self._weights = _reached(mesh, outcome_mesh.points[:, used])
        apart = self._points + mesh.size * np.arange(len(used), dtype=np.int32)[:, None]
        self._spread = _by_rows(apart, self._weights, mesh.size * len(used)).T

    def expectations(self, later: Array) -> Iterator[tuple[int, slice, Array]]:
        (size, buckets), pool = later.shape, self._mixtures.shape[1]
        length = max(_CELLS_AT_ONCE // (max(self._mixtures.shape) * buckets), 1)
        for points in (slice(start, start + length) for start in range(0, size, length)):
            reached, weights = (
                own[points].swapaxes(0, 1).reshape(-1, own.shape[2])
                for own in (self._points, self._weights)
            )
            by_outcome = (_by_rows(reached, weights, size) @ later).reshape(pool, -1)
            by_option = (self._mixtures @ by_outcome).reshape(len(self._mixtures), -1, buckets)
            by_option[self._silent] = later[points]
            for option, values in enumerate(by_option):
                yield option, points, values

    def after(self, weights: Array, option: int) -> Array:
        return weights if option in self._silent else self._mixtures[option] @ self._moved(weights)

    def after_each(self, weights: Array) -> Array:
        each = self._mixtures @ self._moved(weights)
        each[self._silent] = weights
        return each

    def _moved(self, weights: Array) -> Array:
        moved: Array = self._spread @ weights
        return moved.reshape(-1, len(weights))
