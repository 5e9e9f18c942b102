"""The weighted EM map near a point: its Jacobian, and how far the point is from instability.

The state m is the counts, each table scaled to total 1. The map T(m) is one EM step in which the
source being added has the share λ = 1 − exp(−τ) of the rows. Its Jacobian is J = C·G·Gᵀ: C is
the weighted posterior covariance of the cell indicators, and G·Gᵀ turns a change of m into one
of log θ. Vectors here are changes of m divided by √m, in which the path's norm Σ δm²/m is the
ordinary one.
"""

import math

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh, gmres

from activefusion_solver.effort import WorkBudget
from activefusion_solver.learning.expectation import DataRows
from activefusion_solver.learning.mixture import Mixture
from activefusion_solver.model.tables import Array

_LANCZOS_VECTORS = 10
_MOST_PRODUCTS = 120


class LinearisedEM:
    """The map that adds `source` to `base`, expanded around the state `m` at `tau`."""

    def __init__(
        self, base: Mixture, source: DataRows, m: Array, tau: float, work: WorkBudget
    ) -> None:
        self.m, self.tau = m, tau
        self._cells, self._work = base.cells, work
        self._root = np.sqrt(m)
        self._theta = base.cells.normalised(m)
        weight = base.rows * math.expm1(tau)
        self._masses = base.masses + weight
        self._parts = [
            (rows.expect(self._theta, keep=True), w) for rows, w in ((source, weight), *base.parts)
        ]
        image = (base.anchor + sum(w * part.counts for part, w in self._parts)) / self._masses
        self.residual: Array = (image - m) / self._root
        """T(m) − m."""
        pull = (self._parts[0][0].counts - image) * (base.rows + weight) / self._masses
        self._pull = pull / self._root  # ∂T/∂τ

    def jacobian(self, change: Array) -> Array:
        """Return J·change."""
        self._work.check()
        relative = change / self._root
        log_change = relative - self._cells.row_totals(self._theta * relative)
        product = np.zeros_like(change)
        for part, weight in self._parts:
            product += weight * part.covariance(log_change)
        return product / (self._masses * self._root)

    def solve(
        self, border: Array, right: Array, accuracy: float, guess: Array | None = None
    ) -> Array:
        """Solve (I − J)·δm − ∂T/∂τ·δτ = right[:-1] and border·(δm, δτ) = right[-1].

        I − J is singular at a fold, but bordered by the path's direction it is not.
        """

        def apply(step: Array) -> Array:
            change = step[:-1]
            moved = change - self.jacobian(change) - self._pull * step[-1]
            return np.append(moved, border @ step)

        operator = LinearOperator((len(right), len(right)), apply, dtype=np.float64)
        return gmres(operator, right, guess, rtol=accuracy, restart=_MOST_PRODUCTS, maxiter=1)[0]

    def weakest(self, guess: Array, accuracy: float) -> tuple[float, Array]:
        """Return the margin, 1 − the largest eigenvalue of J, and the change of θ it belongs to.

        Taken in counts, Gᵀ·C·G is symmetric and has J's eigenvalues, so Lanczos applies.
        """
        root, scale = np.sqrt(self._theta), np.sqrt(self._masses)

        def shifted(vector: Array) -> Array:
            # Adding the identity keeps Lanczos going where the covariance is all zero.
            image = scale * self.jacobian(vector / scale)
            return vector + image - root * self._cells.row_totals(root * image)

        size, start = len(guess), guess * scale
        if size <= 2 * _LANCZOS_VECTORS:
            values, vectors = np.linalg.eigh([shifted(unit) for unit in np.eye(size)])
        else:
            operator = LinearOperator((size, size), shifted, dtype=np.float64)
            values, vectors = eigsh(
                operator, k=1, which="LA", v0=start, ncv=_LANCZOS_VECTORS, tol=accuracy / 2
            )
        direction = vectors[:, -1] / scale
        return 2 - float(values[-1]), direction / np.linalg.norm(direction)
