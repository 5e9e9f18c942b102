"""Plan a variable elimination as a tree of pairwise products, before any number is touched.

A plan depends on the tables' shapes alone. So its work and memory are known in advance, a problem
that is too large is refused at once, and one plan serves any numbers of the same shapes.
"""

import heapq
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from activefusion_solver.errors import InputError
from activefusion_solver.inference.ordering import elimination_order
from activefusion_solver.model.network import Scope

BATCH = -1
"""The variable that runs over draws or data rows. It comes last in a scope and is always kept."""

MEMORY_LIMIT = 4 * 2**30
_RESCALE_EVERY = 8
"""A product of this many tables is scaled back to a peak of 1, lest it underflow."""
_NOMINAL_BATCH = 256
"""The size that planning assumes for a batch."""
_TRIVIAL_WORK = 20_000
_BEYOND_COUNTING = 2**80


class Step(NamedTuple):
    """Multiply two tables (or take one) and sum out what is not in `scope`.

    Tables are numbered: first the inputs, then the result of each step.
    """

    left: int
    right: int | None
    scope: Scope
    rescale: bool


@dataclass(frozen=True)
class EliminationPlan:
    """How to sum a product of tables down to `keep`. Sizes are for one member of a batch."""

    scopes: tuple[Scope, ...]
    """The scope of every input, then of every step."""
    steps: tuple[Step, ...]
    keep: Scope
    shape: tuple[int, ...]
    """The number of states of each kept variable; 1 for the batch."""
    work: int
    """The number of multiplications."""
    largest: int
    """The size of the largest table on the way."""
    total: int
    """The size of all the tables on the way, which a reverse sweep has to hold."""

    def memory(self, *, reversible: bool = False) -> int:
        """Estimate the peak in bytes. A product holds its operands, their copies and its result."""
        return 8 * (3 * self.largest + (self.total if reversible else 0))

    def require_memory(self, *, reversible: bool = False) -> None:
        """Refuse a plan that is too large, before anything is allocated."""
        needed = self.memory(reversible=reversible)
        if needed > MEMORY_LIMIT:
            raise too_dense(needed)


def too_dense(needed: float, advice: str | None = None) -> InputError:
    """The error for work that would take `needed` bytes."""
    gigabytes = min(needed, _BEYOND_COUNTING) / 2**30
    amount = f"about {gigabytes:,.0f} GB" if gigabytes < 1e6 else "over a million GB"
    advice = advice or (
        "Remove arcs that close many loops, use fewer states, make nodes with many parents "
        "noisy-MAX, or let the decisions observe less."
    )
    message = (
        f"Solving this exactly would need {amount} of memory, and the limit is "
        f"{MEMORY_LIMIT // 2**30} GB. {advice}"
    )
    return InputError("too_dense", message)


def too_long() -> InputError:
    """The error for work that would take more effort than its caller can spare."""
    return InputError("too_dense", "Solving this exactly would take too long.")


def plan_elimination(scopes: Sequence[Scope], cards: Sequence[int], keep: Scope) -> EliminationPlan:
    """Plan the sum of the product of tables over `scopes`, leaving the axes `keep`."""
    sizes = {v: cards[v] for scope in (*scopes, keep) for v in scope if v != BATCH}
    builder = _Builder(scopes, sizes, keep)
    # Ordering a small problem takes longer than solving it. Documents mostly list causes before
    # their effects, so try the reverse of that order first.
    trivial = 0 if BATCH in keep else _TRIVIAL_WORK + 16 * builder.size(keep)
    if not builder.follow(sorted(sizes.keys() - keep, reverse=True), trivial):
        plain = [tuple(v for v in scope if v != BATCH) for scope in scopes]
        order = elimination_order(plain, sizes, set(keep), _NOMINAL_BATCH if BATCH in keep else 1)
        builder = _Builder(scopes, sizes, keep)
        builder.follow(order, _BEYOND_COUNTING)
    return EliminationPlan(
        tuple(builder.scopes),
        tuple(builder.steps),
        keep,
        tuple(builder.cards[v] for v in keep),
        builder.work,
        max(builder.largest, builder.size(keep)),
        builder.total,
    )


class _Builder:
    """Lays out the steps of one elimination order, and adds up their work and sizes."""

    def __init__(self, scopes: Sequence[Scope], cards: dict[int, int], keep: Scope) -> None:
        self.scopes = list(scopes)
        self.cards = cards | {BATCH: 1}
        self.steps: list[Step] = []
        self.work = self.largest = self.total = 0
        self._keep = set(keep)
        self._live = set(range(len(scopes)))
        self._holders: dict[int, set[int]] = {variable: set() for variable in self.cards}
        for slot, scope in enumerate(scopes):
            for variable in scope:
                self._holders[variable].add(slot)
        self._unscaled = [1] * len(scopes)
        self._ranks = [self._rank(slot, self.size(scope)) for slot, scope in enumerate(scopes)]

    def size(self, scope: Iterable[int]) -> int:
        return math.prod(map(self.cards.__getitem__, scope))

    def follow(self, order: Sequence[int], most_work: int) -> bool:
        """Eliminate in `order`, multiplying the smallest tables first; give up at `most_work`."""
        for slots in [*(self._holders[variable] for variable in order), self._live]:
            queue = sorted([self._ranks[slot] for slot in slots])
            if len(queue) == 1 and not self._keep.issuperset(self.scopes[queue[0][1]]):
                self._add_step((queue[0][1],))
            while len(queue) > 1 and self.work <= most_work:
                self._add_step((heapq.heappop(queue)[1], heapq.heappop(queue)[1]))
                heapq.heappush(queue, self._ranks[-1])
            if self.work > most_work:
                return False
        return True

    def _rank(self, slot: int, size: int) -> tuple[int, int]:
        """Return the key by which the smallest table is taken first."""
        return size * (_NOMINAL_BATCH if BATCH in self.scopes[slot] else 1), slot

    def _add_step(self, operands: tuple[int, ...]) -> None:
        """Multiply `operands`, and sum out each variable that no other table still holds."""
        slot, left, right = len(self.scopes), operands[0], operands[-1]
        union = sorted({*self.scopes[left], *self.scopes[right]}, reverse=True)
        kept = []
        for variable in union:
            holders = self._holders[variable]
            holders.difference_update(operands)
            if holders or variable in self._keep:
                holders.add(slot)
                kept.append(variable)
        self._live.difference_update(operands)
        self._live.add(slot)
        factors = sum(self._unscaled[operand] for operand in operands)
        rescale = factors >= _RESCALE_EVERY
        self._unscaled.append(1 if rescale else factors)
        self.scopes.append(scope := tuple(kept))
        self.steps.append(Step(left, None if right == left else right, scope, rescale))
        size = self.size(scope)
        self._ranks.append(self._rank(slot, size))
        self.work += self.size(union)
        self.largest = max(self.largest, size)
        self.total += size
