"""One elimination for a whole batch of drawn findings."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from activefusion_solver.effort import WorkBudget
from activefusion_solver.inference.engine import Elimination
from activefusion_solver.inference.plan import BATCH, EliminationPlan, plan_elimination
from activefusion_solver.inference.product import multiply
from activefusion_solver.inference.sampling import Lookup, States, lookup
from activefusion_solver.model.network import Factor, Scope
from activefusion_solver.model.tables import Array

_CELLS_IN_CACHE = 2**18
_LEAST_CHUNK = 256
_MOST_CELLS = 2**24
_DRAWS_FOR_AN_OUTCOME = 4


@dataclass(frozen=True)
class Batched:
    plan: EliminationPlan
    lookups: list[Lookup]
    size: int

    def run(self, work: WorkBudget | None = None) -> Array:
        """Return the sum with the axes (*keep, draw), up to a factor for each draw."""
        largest = self.plan.largest
        chunk = max(1, min(max(_LEAST_CHUNK, _CELLS_IN_CACHE // largest), _MOST_CELLS // largest))
        result = np.empty((*self.plan.shape[:-1], self.size))
        for start in range(0, self.size, chunk):
            draws = slice(start, start + chunk)
            tables = [entry.at(draws) for entry in self.lookups]
            result[..., draws] = Elimination(self.plan, tables, work=work).table
        return result


def plan_batch(
    factors: Sequence[Factor],
    cards: Sequence[int],
    keep: Scope,
    drawn: Mapping[int, States],
    size: int,
) -> Batched:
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
    return Batched(plan_for(rest), [lookup(factor, drawn) for factor in rest], size)
