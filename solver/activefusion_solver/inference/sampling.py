"""Drawing whole batches of states, and fixing a table at the states drawn."""

from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from activefusion_solver.inference.engine import Elimination
from activefusion_solver.inference.plan import BATCH
from activefusion_solver.inference.product import aligned, multiply
from activefusion_solver.model.network import Factor, Scope
from activefusion_solver.model.tables import Array

States = NDArray[np.intp]


class Lookup(NamedTuple):
    """A table laid out so that fixing it at some draws is one gather."""

    scope: Scope
    table: Array
    columns: States | None

    def at(self, draws: slice = slice(None)) -> Array:
        return self.table if self.columns is None else self.table.take(self.columns[draws], axis=-1)


def lookup(factor: Factor, drawn: Mapping[int, States]) -> Lookup:
    """Prepare to replace the axes of the variables in `drawn` by one batch axis."""
    fixed = tuple(variable for variable in factor.scope if variable in drawn)
    if not fixed:
        return Lookup(*factor, None)
    free = tuple(variable for variable in factor.scope if variable not in drawn)
    table = aligned(factor, free + fixed)
    columns = drawn[fixed[0]]
    for variable, card in zip(fixed[1:], table.shape[len(free) + 1 :], strict=True):
        columns = columns * card + drawn[variable]
    flat = np.ascontiguousarray(table).reshape(*table.shape[: len(free)], -1)
    return Lookup((*free, BATCH), flat, columns)


def at_draws(factor: Factor, drawn: Mapping[int, States]) -> Factor:
    entry = lookup(factor, drawn)
    return Factor(entry.scope, entry.at())


def draw(factors: Sequence[Factor], drawn: MutableMapping[int, States], uniform: Array) -> None:
    """Add to `drawn` the variables it lacks of one or two factors, in proportion to the product."""
    left, *right = (at_draws(factor, drawn) for factor in factors)
    union = dict.fromkeys(variable for factor in (left, *right) for variable in factor.scope)
    free = tuple(variable for variable in union if variable != BATCH)
    scope = (*free, BATCH) if BATCH in union else free
    table = multiply(left, right[0], scope) if right else left.table
    shape = table.shape[: len(free)]
    rows = table.reshape(np.prod(shape), -1)
    threshold = uniform * rows.sum(axis=0)
    index, below = np.zeros(len(uniform), np.intp), np.zeros(rows.shape[1])
    for row in rows[:-1]:
        below += row
        index += below <= threshold
    drawn.update(zip(free, np.unravel_index(index, shape) if free[1:] else [index], strict=True))


def draw_eliminated(
    sweep: Elimination, drawn: MutableMapping[int, States], uniforms: Iterator[Array]
) -> None:
    """Draw what a reversible sweep summed out, given draws of what it kept."""
    for left, right, _, _ in reversed(sweep.plan.steps):
        operands = [sweep.factors[slot] for slot in (left, right) if slot is not None]
        if any(variable not in drawn for factor in operands for variable in factor.scope):
            draw(operands, drawn, next(uniforms))
