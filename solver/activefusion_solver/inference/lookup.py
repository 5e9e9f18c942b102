"""Fix a table at the states that each member of a batch shows.

A batch is many simulated draws, steps of a log or rows of data, handled side by side along one
axis. The axes of the variables that all members show are replaced by that axis, so those variables
need no elimination.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from activefusion_solver.inference.plan import BATCH
from activefusion_solver.inference.product import aligned
from activefusion_solver.model.network import Factor, Scope
from activefusion_solver.model.tables import Array

Indices = NDArray[np.intp]


class Lookup(NamedTuple):
    """A table laid out so that the part for any members of a batch is quick to take."""

    scope: Scope
    table: Array
    columns: Indices | None = None
    """Each member's place along the last axis; None if the table is already laid out as `scope`."""

    def at(self, members: slice = slice(None)) -> Array:
        """Return the table for some members, with the axes `scope`."""
        if self.columns is not None:
            return self.table.take(self.columns[members], axis=-1)
        return self.table[..., members] if BATCH in self.scope else self.table


def lookup(factor: Factor, shown: Mapping[int, Indices]) -> Lookup:
    """Prepare to replace the axes of the variables whose states are `shown` by the batch axis."""
    fixed = tuple(variable for variable in factor.scope if variable in shown)
    if not fixed:
        return Lookup(*factor)
    free = tuple(variable for variable in factor.scope if variable not in shown)
    table = aligned(factor, free + fixed)
    columns = joint_index([shown[variable] for variable in fixed], table.shape[len(free) :])
    flat = np.ascontiguousarray(table).reshape(*table.shape[: len(free)], -1)
    return Lookup((*free, BATCH), flat, columns)


def joint_index(states: Sequence[Indices], cards: Sequence[int]) -> Indices:
    """Number the joint states of one or more variables; the last varies fastest."""
    index = states[0]
    for own, card in zip(states[1:], cards[1:], strict=True):
        index = index * card + own
    return index
