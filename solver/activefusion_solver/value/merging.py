"""Shrink likelihood tables to a sufficient statistic, which leaves the EVSI as it is.

Outcomes with proportional likelihoods lead to the same posterior, so they can be added up. Among
identical independent sensors, only how many gave each outcome matters.
"""

import math
from itertools import combinations

import numpy as np

from activefusion_solver.model.tables import Array

_DIGITS = 12


def merge_proportional(table: Array) -> Array:
    """Drop the impossible columns of `table[θ, outcome]`, and add up the proportional ones."""
    table = table[:, table.any(axis=0)]
    with np.errstate(divide="ignore"):
        keys = np.log(table / table.max(axis=0)).round(_DIGITS)
    order = np.lexsort(keys)
    keys = keys[:, order]
    starts = np.flatnonzero(np.r_[True, (keys[:, 1:] != keys[:, :-1]).any(axis=0)])
    return np.add.reduceat(table[:, order], starts, axis=1)


def tallies(outcomes: int, copies: int) -> int:
    """Return how many ways `copies` alike sensors can fall if only the counts matter.

    >>> tallies(2, 200)
    201
    """
    return math.comb(copies + outcomes - 1, copies)


def tally_table(table: Array, copies: int) -> Array:
    """Return the multinomial likelihood of the counts of `copies` independent, alike sensors."""
    outcomes = table.shape[1]
    # Stars and bars: each placing of the bars among the slots is one way for the counts to fall.
    slots = copies + outcomes - 1
    bars = np.array(list(combinations(range(slots), outcomes - 1)), dtype=np.intp)
    counts = np.diff(bars, axis=1, prepend=-1, append=slots).T - 1
    log_factorial = np.array([math.lgamma(count + 1) for count in range(copies + 1)])
    logs = np.log(np.where(table > 0, table, 1)) @ counts
    logs[(table == 0) @ counts > 0] = -np.inf
    return np.exp(logs + log_factorial[copies] - log_factorial[counts].sum(axis=0))
