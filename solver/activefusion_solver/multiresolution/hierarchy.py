"""A binary tree of clusters over items that are ordered so that each cluster is a range.

It is kept as flat arrays and built a level at a time, so that millions of items need no Python
object for each node.
"""

from collections.abc import Callable, Iterator, MutableSequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.integer]
Splitter = Callable[[Integers, Integers], Integers]
"""Given the starts and stops of one level's clusters, says where each one's second half starts."""

ROOT = 0


def scalar_view(array: Floats) -> MutableSequence[float]:
    """View an array so that single cells are read and written several times faster."""
    return cast(MutableSequence[float], array.data)


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """Nodes are numbered level by level. A node's children are `left` and `left + 1`."""

    start: Integers
    stop: Integers
    left: Integers
    """0 for a leaf, which holds one item."""
    parent: Integers
    level_starts: list[int]

    def __len__(self) -> int:
        return len(self.start)

    @property
    def splits(self) -> Integers:
        """All that `regrow` needs to make this tree again."""
        return self.start[2::2]

    @cached_property
    def leaves(self) -> Integers:
        """The node of each item."""
        nodes = np.flatnonzero(self.left == 0)
        found = np.empty(len(nodes), np.int32)
        found[self.start[nodes]] = nodes
        return found

    def upward(self) -> Iterator[tuple[Integers, slice, slice]]:
        """Yield each level's inner nodes with their left and right children, deepest first."""
        for first, end in reversed(list(pairwise(self.level_starts[1:]))):
            yield self.parent[first:end:2], slice(first, end, 2), slice(first + 1, end, 2)

    def gather(self, of_items: Floats, combine: np.ufunc = np.add) -> Floats:
        """Combine a figure for each item into one for each node."""
        figures = np.empty(len(self))
        figures[self.leaves] = of_items
        for nodes, left, right in self.upward():
            figures[nodes] = combine(figures[left], figures[right])
        return figures

    def ancestors(self, node: int) -> Iterator[int]:
        """Yield the nodes above `node`, the root last."""
        parent = self.parent.data
        while node != ROOT:
            node = parent[node]
            yield node

    def size(self, node: int) -> int:
        return int(self.stop[node] - self.start[node])


def grow(items: int, split: Splitter) -> Hierarchy:
    """Split from the top, a whole level at a time, until every item stands alone."""
    start, stop, left, parent = np.zeros((4, 2 * items - 1), np.int32)
    stop[ROOT] = items
    level_starts = [0, 1]
    while True:
        first, end = level_starts[-2:]
        inner = first + np.flatnonzero(stop[first:end] - start[first:end] > 1)
        if not len(inner):
            return Hierarchy(start, stop, left, parent, level_starts)
        last = end + 2 * len(inner)
        lefts, rights = slice(end, last, 2), slice(end + 1, last, 2)
        start[lefts], stop[rights] = start[inner], stop[inner]
        stop[lefts] = start[rights] = split(start[inner], stop[inner])
        left[inner] = np.arange(end, last, 2)
        parent[lefts] = parent[rights] = inner
        level_starts.append(last)


def regrow(splits: Integers) -> Hierarchy:
    used = 0

    def recall(starts: Integers, _: Integers) -> Integers:
        nonlocal used
        used += len(starts)
        return splits[used - len(starts) : used]

    return grow(len(splits) + 1, recall)


def balanced(items: int) -> Hierarchy:
    return grow(items, lambda starts, stops: (starts + stops) // 2)
