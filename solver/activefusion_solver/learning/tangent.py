"""Derivatives of the forward and reverse passes, which give products with the posterior covariance.

This is forward-mode differentiation of reverse-mode differentiation, the usual way to a Hessian-
vector product (Pearlmutter, 1994). The matrix, of one row for each CPT cell, is never built.
"""

from collections.abc import Iterable, Mapping

import numpy as np

from activefusion_solver.inference.engine import Elimination, ratio
from activefusion_solver.inference.plan import EliminationPlan
from activefusion_solver.inference.product import multiply
from activefusion_solver.model.network import Factor
from activefusion_solver.model.tables import Array


class CountingElimination(Elimination):
    """Both passes over a batch of data rows, each of which stands for `weights` cases."""

    def __init__(self, plan: EliminationPlan, tables: Iterable[Array], weights: Array) -> None:
        super().__init__(plan, tables, reversible=True)
        self._adjoints: dict[int, Array] = {}
        self._seed = ratio(weights, self.table)
        self.gradients(self._seed)

    def pull_back(self, above: Factor, sibling: Factor | None, slot: int) -> Array:
        # The reverse pass comes here once for each table; its derivative needs them all again.
        self._adjoints[slot] = super().pull_back(above, sibling, slot)
        return self._adjoints[slot]

    def counts(self, slot: int) -> Array:
        """Return the expected counts of an input's cells."""
        return self.factors[slot].table * self._adjoints[slot]

    def count_changes(self, log_changes: Mapping[int, Array]) -> dict[int, Array]:
        """Return how the counts of some inputs move when their logarithms move by so much."""
        changes = self._forward_changes(log_changes)
        last = len(self.plan.scopes) - 1
        pending = {last: -self._seed * ratio(changes[last].table, self.table)}
        first = len(self.plan.scopes) - len(self.plan.steps)
        for slot in range(last, first - 1, -1):
            if slot not in changes:
                continue
            left, right, scope, _ = self.plan.steps[slot - first]
            moved = Factor(scope, self._rescaled(pending.pop(slot), slot))
            above = Factor(scope, self._rescaled(self._adjoints[slot], slot))
            for own, other in ((left, right), (right, left)):
                if own is not None and own in changes:
                    sibling = None if other is None else self.factors[other]
                    pending[own] = super().pull_back(moved, sibling, own)
                    if other is not None and other in changes:
                        pending[own] = pending[own] + super().pull_back(above, changes[other], own)
        return {
            slot: changes[slot].table * self._adjoints[slot] + self.factors[slot].table * change
            for slot, change in pending.items()
        }

    def _forward_changes(self, log_changes: Mapping[int, Array]) -> dict[int, Factor]:
        """Apply the product rule to each step. A table that does not move gets no entry."""
        changes = {
            slot: Factor(self.factors[slot].scope, self.factors[slot].table * change)
            for slot, change in log_changes.items()
        }
        first = len(self.plan.scopes) - len(self.plan.steps)
        for slot, (left, right, scope, _) in enumerate(self.plan.steps, first):
            terms = [
                multiply(changes[own], None if other is None else self.factors[other], scope)
                for own, other in ((left, right), (right, left))
                if own is not None and own in changes
            ]
            if terms:
                total = np.add(*terms) if len(terms) == 2 else terms[0]
                changes[slot] = Factor(scope, self._rescaled(total, slot))
        return changes

    def _rescaled(self, table: Array, slot: int) -> Array:
        return table / self.scales[slot] if slot in self.scales else table
