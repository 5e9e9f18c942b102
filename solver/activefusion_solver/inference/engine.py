"""The engine of variable elimination: it runs a plan forward for a sum, and back for derivatives.

The reverse sweep gives every table's posterior or expected counts at about twice the cost of the
forward one (Darwiche, "A differential approach to inference in Bayesian networks", 2003).
"""

import math
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from activefusion_solver import effort
from activefusion_solver.effort import WorkBudget
from activefusion_solver.inference.pieces import in_pieces, pieces
from activefusion_solver.inference.plan import BATCH, EliminationPlan, plan_elimination, too_long
from activefusion_solver.inference.product import aligned, multiply, multiply_in_slices
from activefusion_solver.model.network import Factor, Scope
from activefusion_solver.model.tables import Array

_FOLD = 64


class Elimination:
    """One run of a plan. The sum is `table * exp(log_scale)`, with the axes `plan.keep`.

    Long products are rescaled on the way, each member of a batch by its own factor.
    """

    def __init__(
        self,
        plan: EliminationPlan,
        tables: Iterable[Array],
        *,
        reversible: bool = False,
        work: WorkBudget | None = None,
    ) -> None:
        plan.require_memory(reversible=reversible)
        self.plan = plan
        self._work = work
        self.factors = dict(enumerate(map(Factor, plan.scopes, tables)))
        """The inputs and the steps' results by number; only the last, unless `reversible`."""
        self.scales: dict[int, Array] = {}
        """What the result of a step was divided by."""
        self.log_scale: Array = np.zeros(())
        self._inputs = len(self.factors)
        take = self.factors.__getitem__ if reversible else self.factors.pop
        is_large = plan.work > effort.LARGEST_PRODUCT
        self._multiply = partial(multiply_in_slices, work=work) if is_large else multiply
        for slot, (left, right, scope, rescale) in enumerate(plan.steps, self._inputs):
            if work:
                work.check()
            table = self._multiply(take(left), None if right is None else take(right), scope)
            if rescale:
                table, self.scales[slot] = _rescaled(Factor(scope, table), work)
                self.log_scale = self.log_scale + np.log(self.scales[slot])
            self.factors[slot] = Factor(scope, table)
        last = self.factors.get(len(plan.scopes) - 1, Factor((), np.ones(())))
        self.table = aligned(last, plan.keep)
        if len(last.scope) < len(plan.keep):
            shape = np.broadcast_shapes(self.table.shape, plan.shape)
            self.table = np.broadcast_to(self.table, shape)

    def unscaled(self) -> Array:
        """Return the sum itself, which underflows if it is a very small probability."""
        return self.table * np.exp(self.log_scale)

    def gradients(self, seed: Array) -> list[Array]:
        """Return the derivative of Σ seed × `table` by each input; the scales count as constants.

        With `seed = weights / table`, an input times its gradient is its expected counts, summed
        over the batch if that input has no batch axis.
        """
        last = len(self.plan.scopes) - 1
        if last < 0:
            return []
        pending = {last: self.pull_back(Factor(self.plan.keep, seed), None, last)}
        for slot in range(last, self._inputs - 1, -1):
            if self._work:
                self._work.check()
            left, right, scope, rescale = self.plan.steps[slot - self._inputs]
            table = pending.pop(slot)
            above = Factor(scope, table / self.scales[slot] if rescale else table)
            pending[left] = self.pull_back(
                above, None if right is None else self.factors[right], left
            )
            if right is not None:
                pending[right] = self.pull_back(above, self.factors[left], right)
        return [pending[slot] for slot in range(self._inputs)]

    def pull_back(self, above: Factor, sibling: Factor | None, slot: int) -> Array:
        """Apply the chain rule to one product: return Σ above × sibling, shaped as table `slot`."""
        target = self.factors[slot]
        known = above.scope + (sibling.scope if sibling else ())
        scope = tuple(variable for variable in target.scope if variable in known)
        table = self._multiply(above, sibling, scope)
        if scope == target.scope:
            return table
        return np.broadcast_to(aligned(Factor(scope, table), target.scope), target.table.shape)


def _peak(table: Array, axes: tuple[int, ...]) -> Array:
    """Return the largest magnitude along `axes`. A short last axis is folded, for speed."""
    is_last_kept = table.ndim > 1 and axes == tuple(range(table.ndim - 1))
    if is_last_kept and table.flags.c_contiguous and table.size > _FOLD**2 * table.shape[-1]:
        cells, width = table.ravel(), _FOLD * table.shape[-1]
        folded = cells[: cells.size - cells.size % width].reshape(-1, width)
        ends = [folded.max(axis=0), folded.min(axis=0), cells[folded.size :]]
        table, axes = np.concatenate(ends).reshape(-1, table.shape[-1]), (0,)
    return np.asarray(np.maximum(table.max(axis=axes), -table.min(axis=axes)))


def _rescaled(factor: Factor, work: WorkBudget | None) -> tuple[Array, Array]:
    """Divide a table by its peak, which is returned too; in a batch, each member by its own."""
    scope, table = factor
    axes = tuple(axis for axis, variable in enumerate(scope) if variable != BATCH)
    batch = scope.index(BATCH) if BATCH in scope else None
    peak = np.zeros(())
    for piece in pieces(table, work, batch):
        peak = np.maximum(peak, _peak(table[piece], axes))
    scale = np.where(peak > 0, peak, 1.0)
    return in_pieces(lambda part: part / scale, table, work=work, whole=batch), scale


def eliminate(
    factors: Sequence[Factor],
    cards: Sequence[int],
    keep: Scope = (),
    *,
    reversible: bool = False,
    work: WorkBudget | None = None,
    most_effort: float = math.inf,
) -> Elimination:
    """Plan and run the sum of the product of `factors` over all variables but `keep`."""
    plan = plan_elimination([factor.scope for factor in factors], cards, keep)
    if effort.TABLE_CELL * plan.work > most_effort:
        raise too_long()
    return Elimination(plan, [factor.table for factor in factors], reversible=reversible, work=work)


def ratio(numerator: Array, denominator: Array) -> Array:
    """Divide, with 0 where the denominator is 0: what is impossible contributes nothing."""
    return numerator / np.where(denominator > 0, denominator, np.inf)
