"""Rolling a decision tree back, and the rule that breaks its ties.

The tree is a table of probability × payoff with an axis for each event, in order of time. Working
from the last event to the first, a decision takes its best option and an observation is summed.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from activefusion_solver.model.tables import Array

_TIE = 1e-12
"""Values that differ by less than this share of their size are equal but for rounding."""


def is_as_good(values: Array, best: Array) -> NDArray[np.bool_]:
    """Tell where `values` fall short of `best` by rounding at most."""
    return values >= best - _TIE * np.abs(best)


def first_best(values: Array, axis: int = 0) -> NDArray[np.intp]:
    """Return the best option along `axis`; the first, if rounding alone separates them."""
    return np.asarray(is_as_good(values, values.max(axis=axis, keepdims=True)).argmax(axis=axis))


def rollback_steps(tree: Array, is_decision: Sequence[bool]) -> Iterator[Array]:
    """Yield the tree, and then what is left of it after each event is rolled back.

    The last axis runs over cases that are solved side by side. The events' axes come just before.
    """
    yield tree
    for decides in reversed(is_decision):
        tree = tree.max(axis=-2) if decides else tree.sum(axis=-2)
        yield tree


def roll_back(tree: Array, is_decision: Sequence[bool]) -> Array:
    """Return the value of a tree in each case, with every decision made well."""
    for rolled in rollback_steps(tree, is_decision):
        tree = rolled
    return tree


def best_options(tree: Array, is_decision: Sequence[bool]) -> list[NDArray[np.intp] | None]:
    """Return each decision's best option [*earlier events, case]; None for an observation."""
    steps = zip(reversed(is_decision), rollback_steps(tree, is_decision), strict=False)
    return [first_best(values, -2) if decides else None for decides, values in steps][::-1]


def followed_paths(
    options: Sequence[NDArray[np.intp] | None], sizes: Sequence[int], reached: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Extend the cases `reached` by an axis for each event, and mark the paths taken."""
    for taken, size in zip(options, sizes, strict=True):
        branches = np.arange(size)[:, None]
        is_open = np.ones_like(branches, bool) if taken is None else branches == taken[..., None, :]
        reached = reached[..., None, :] & is_open
    return reached
