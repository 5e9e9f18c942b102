"""Which other column each sensor of a built model depends on, besides the hypothesis.

The tree is that of Friedman, Geiger and Goldszmidt (1997): the spanning tree of the columns with
the most mutual information, given the hypothesis. The forest has only those links that raise the
log likelihood by more than the number of probabilities that they add (Akaike's criterion).
"""

import math
from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
from scipy.special import xlogy

from activefusion_solver.effort import WorkBudget
from activefusion_solver.errors import InputError
from activefusion_solver.matching.columns import Codes
from activefusion_solver.model.tables import Array

MAX_TREE_COLUMNS = 300
_MOST_FOREST_ROWS = 20_000


def count_with_gaps(columns: Sequence[Codes], sizes: Sequence[int]) -> Array:
    """Cross-tabulate `columns` of `sizes` states, each with one more, the last, for its gaps."""
    shape = [size + 1 for size in sizes]
    flat = np.ravel_multi_index(tuple(columns), shape, mode="wrap")
    return np.bincount(flat, minlength=math.prod(shape)).reshape(shape).astype(np.float64)


def tree(labelled: Codes, sizes: Sequence[int], work: WorkBudget) -> dict[int, int]:
    """Return the partner of each sensor but the first, which is the tree's root."""
    if len(sizes) - 1 > MAX_TREE_COLUMNS:
        message = (
            f"A tree-augmented model takes at most {MAX_TREE_COLUMNS} columns, and there are "
            f"{len(sizes) - 1:,}. Ignore some, or choose another structure."
        )
        raise InputError("too_many_columns", message)
    return _spanning(labelled, sizes, information, work)


def forest(labelled: Codes, sizes: Sequence[int], seed: int, work: WorkBudget) -> dict[int, int]:
    """Return the partners of the sensors that need one; none, if the columns are too many."""
    if len(sizes) - 1 > MAX_TREE_COLUMNS:
        return {}
    sample = np.random.default_rng(seed).permutation(len(labelled))[:_MOST_FOREST_ROWS]
    return _spanning(labelled[sample], sizes, _net_gain, work)


def _spanning(
    labelled: Codes, sizes: Sequence[int], score: Callable[[Array], float | None], work: WorkBudget
) -> dict[int, int]:
    import networkx as nx  # It is slow to import, and a naive model has no use for it.

    columns = np.ascontiguousarray(labelled.T)
    graph = nx.empty_graph(range(1, len(sizes)))
    for pair in combinations(graph, 2):
        work.check(pair[0] / len(sizes) / 2, "Finding the columns that overlap")
        counts = count_with_gaps([columns[v] for v in (0, *pair)], [sizes[v] for v in (0, *pair)])
        if (weight := score(counts[:-1, :-1, :-1])) is not None:
            graph.add_edge(*pair, weight=weight)
    spanning = nx.maximum_spanning_tree(graph)
    roots = map(min, nx.connected_components(spanning))
    return dict(sorted(link for root in roots for link in nx.bfs_predecessors(spanning, root)))


def information(counts: Array) -> float:
    """Return I(first; second | target) from the counts [target, first, second]."""
    joint, left, right, alone = (
        xlogy(part := counts.sum(axis=axes), part).sum() for axes in ((), 1, 2, (1, 2))
    )
    # Rounding error must not choose between pairs that share the same information.
    return round(float(joint - left - right + alone) / max(int(counts.sum()), 1), 14)


def _net_gain(counts: Array) -> float | None:
    classes, first, second = counts.shape
    gain = information(counts) * float(counts.sum()) - classes * (first - 1) * (second - 1)
    return gain if gain > 0 else None
