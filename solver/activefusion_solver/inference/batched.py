"""Variable elimination for a whole batch of evidence at once.

The batch is one more axis of the tables, so one plan serves all its members and NumPy loops over
them. Evidence comes in two forms. A variable that every member shows is looked up (`plan_batch`).
One that only some show stays in the sum, with a likelihood for each member (`cases.py`).
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from activefusion_solver.effort import WorkBudget
from activefusion_solver.inference.engine import Elimination
from activefusion_solver.inference.lookup import Indices, Lookup, lookup
from activefusion_solver.inference.plan import BATCH, EliminationPlan, plan_elimination
from activefusion_solver.inference.product import multiply
from activefusion_solver.model.network import Factor, Scope
from activefusion_solver.model.tables import Array

_CELLS_IN_CACHE = 2**18
_LEAST_CHUNK = 256
_MOST_CELLS = 2**24
_MOST_CELLS_KEPT = 2**23
"""For a reverse sweep, which keeps every table on the way."""
_DRAWS_FOR_AN_OUTCOME = 4


def chunk_length(plan: EliminationPlan, *, reversible: bool = False) -> int:
    """Return how many members suit the cache, repay the cost of a call and fit in memory."""
    largest = max(plan.largest, 1)
    room = _MOST_CELLS_KEPT // max(plan.total, 1) if reversible else _MOST_CELLS // largest
    return max(1, min(max(_LEAST_CHUNK, _CELLS_IN_CACHE // largest), room))


def chunks(plan: EliminationPlan, size: int, *, reversible: bool = False) -> list[slice]:
    length = chunk_length(plan, reversible=reversible)
    return [slice(start, start + length) for start in range(0, size, length)]


@dataclass(frozen=True)
class BatchedSum:
    """A planned elimination whose inputs differ among the `size` members of a batch."""

    plan: EliminationPlan
    inputs: list[Lookup]
    size: int

    def eliminations(
        self, *, reversible: bool = False, work: WorkBudget | None = None
    ) -> Iterator[tuple[slice, Elimination]]:
        """Yield each chunk of the batch with its elimination."""
        for chunk in chunks(self.plan, self.size, reversible=reversible):
            tables = [each.at(chunk) for each in self.inputs]
            yield chunk, Elimination(self.plan, tables, reversible=reversible, work=work)

    def scaled(self, work: WorkBudget | None = None) -> tuple[Array, Array]:
        """Return the sum as a table (*keep, member), and each member's log scale."""
        table, log_scale = np.empty((*self.plan.shape[:-1], self.size)), np.empty(self.size)
        for chunk, elimination in self.eliminations(work=work):
            table[..., chunk], log_scale[chunk] = elimination.table, elimination.log_scale
        return table, log_scale

    def run(self, work: WorkBudget | None = None) -> Array:
        """Return the sum with the axes (*keep, member), up to a factor for each member."""
        return self.scaled(work)[0]


def batched_sum(
    factors: Sequence[Factor], cards: Sequence[int], keep: Scope, size: int
) -> BatchedSum:
    """Prepare the sum of the product of `factors`, some of which have the batch axis already."""
    plan = plan_elimination([factor.scope for factor in factors], cards, (*keep, BATCH))
    return BatchedSum(plan, [Lookup(*factor) for factor in factors], size)


def plan_batch(
    factors: Sequence[Factor],
    cards: Sequence[int],
    keep: Scope,
    drawn: Mapping[int, Indices],
    size: int,
) -> BatchedSum:
    """Prepare the sum of the product of `factors` at each of `size` draws of some variables.

    The first steps of the plan involve few findings. They are done once for every combination of
    those, which is far less work than once for every draw.
    """

    def plan_for(own: Sequence[Factor]) -> EliminationPlan:
        free = [tuple(v for v in factor.scope if v not in drawn) for factor in own]
        scopes = [s if s == f.scope else (*s, BATCH) for s, f in zip(free, own, strict=True)]
        return plan_elimination(scopes, cards, (*keep, BATCH))

    plan = plan_for(factors)
    plan.require_memory()
    ready = dict(enumerate(factors))
    for slot, (left, right, scope, rescale) in enumerate(plan.steps, len(factors)):
        operands = [left] if right is None else [left, right]
        if all(operand in ready for operand in operands):
            findings = dict.fromkeys(v for o in operands for v in ready[o].scope if v in drawn)
            scope = (*(v for v in scope if v != BATCH), *findings)
            few = math.prod(cards[v] for v in findings) * _DRAWS_FOR_AN_OUTCOME <= size
            if few and math.prod(cards[v] for v in scope) <= _CELLS_IN_CACHE:
                table = multiply(
                    ready.pop(left), None if right is None else ready.pop(right), scope
                )
                ready[slot] = Factor(scope, table / (table.max() or 1) if rescale else table)
    rest = list(ready.values())
    return BatchedSum(plan_for(rest), [lookup(factor, drawn) for factor in rest], size)
