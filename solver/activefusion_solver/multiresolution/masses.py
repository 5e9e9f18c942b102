"""Mass spread over the hierarchy, kept so that one change costs the tree's depth, not its size.

Every figure of a node is relative to that node's own mass. Changing the balance inside one
cluster therefore alters only the nodes above it.
"""

import math
from collections.abc import Iterable, Mapping, MutableSequence
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from activefusion_solver.multiresolution.hierarchy import ROOT, Floats, Integers, scalar_view
from activefusion_solver.multiresolution.items import Items

# Masses within this share are equal but for rounding, and the earlier cluster goes first.
_TIE = 1e-9
_DOMINATED = 0.9
_MOST_CANDIDATES = 1000

_Waiting = tuple[float, int, int, float]
"""A node in a best-first walk: its priority, its first item, itself and its mass."""
_TOP: _Waiting = (0, 0, ROOT, 1)


class Candidates(NamedTuple):
    """The clusters among which a query is chosen, each one before those that it holds."""

    nodes: Integers
    masses: Floats
    after: Integers
    """For each, the index of the first later candidate that lies outside it."""


class Masses:
    """A distribution over the items."""

    def __init__(self, items: Items, weights: Floats) -> None:
        self.tree = tree = items.tree
        self._addressable = items.addressable
        self.share = np.ones(len(tree))
        """Each node's part of its parent's mass."""
        self._peak = np.ones(len(tree))
        """The heaviest item's part of the node's mass."""
        self._reach = np.ones(len(tree))
        """The same for the heaviest addressable cluster, which may be the node itself."""
        self._entropy = np.zeros(len(tree))
        """Only of how the mass inside the node is spread."""
        totals = tree.gather(weights)
        for nodes, left, right in tree.upward():
            whole = totals[nodes]
            for child in (left, right):
                # The children of a node with no mass keep a half each.
                self.share[child] = 0.5
                np.divide(totals[child], whole, out=self.share[child], where=whole != 0)
            a, b = self.share[left], self.share[right]
            self._peak[nodes] = np.maximum(a * self._peak[left], b * self._peak[right])
            if items.layout == "paths" or nodes[0] == ROOT:
                below = np.maximum(a * self._reach[left], b * self._reach[right])
                self._reach[nodes] = np.where(self._addressable[nodes], 1, below)
            self._entropy[nodes] = sum(
                part * (self._entropy[child] - np.log(np.where(part > 0, part, 1)))
                for part, child in ((a, left), (b, right))
            )

    @property
    def entropy(self) -> float:
        return float(self._entropy[ROOT])

    @property
    def peak(self) -> float:
        """The heaviest item's mass."""
        return float(self._peak[ROOT])

    def of(self, node: int) -> float:
        share = scalar_view(self.share)
        return share[node] * math.prod(share[above] for above in self.tree.ancestors(node))

    def means(self, inside: Mapping[int, float], elsewhere: float) -> dict[int, float]:
        """Average a figure over each node above some disjoint clusters, lower nodes first.

        The figure is `inside[cluster]` in each of those, and `elsewhere` outside them all.
        """
        share, left = scalar_view(self.share), self.tree.left.data
        means = dict(inside)
        above = {node for cluster in inside for node in self.tree.ancestors(cluster)}
        for node in sorted(above, reverse=True):
            a, b = left[node], left[node] + 1
            means[node] = share[a] * means.get(a, elsewhere) + share[b] * means.get(b, elsewhere)
        return means

    def rescale(self, inside: Mapping[int, float], elsewhere: float) -> None:
        """Multiply masses by a figure given as for `means`, and normalise: Bayes' rule."""
        share, left = scalar_view(self.share), self.tree.left.data
        means = self.means(inside, elsewhere)

        def scaled(node: int) -> float:
            return share[node] * means.get(node, elsewhere)

        self.rebalance(
            (node, scaled(left[node]), scaled(left[node] + 1))
            for node, mean in means.items()
            if node not in inside and mean > 0
        )

    def rebalance(self, changes: Iterable[tuple[int, float, float]]) -> None:
        """Divide nodes' masses between their children in new ratios.

        The changes must come lower nodes first, and include every node above a changed one.
        """
        share, peak, reach = (
            scalar_view(self.share),
            scalar_view(self._peak),
            scalar_view(self._reach),
        )
        entropy, left = scalar_view(self._entropy), self.tree.left.data
        for node, to_left, to_right in changes:
            a, b = left[node], left[node] + 1
            share[a] = p = to_left / (to_left + to_right)
            share[b] = q = to_right / (to_left + to_right)
            peak[node] = max(p * peak[a], q * peak[b])
            if not self._addressable[node]:
                reach[node] = max(p * reach[a], q * reach[b])
            entropy[node] = p * (entropy[a] - math.log(p or 1)) + q * (
                entropy[b] - math.log(q or 1)
            )

    def leaders(self, count: int) -> list[tuple[int, float]]:
        """Return the heaviest leaves, with their masses."""
        found: list[tuple[int, float]] = []
        waiting = [_TOP]
        while waiting and len(found) < count:
            found.append(self._descend(waiting, scalar_view(self._peak), to_leaf=True))
        return found

    def candidates(self, count: int, least_to_open: float = 0) -> Candidates:
        """Return the `count` heaviest addressable clusters, of those whose parent is heavy enough.

        The nested clusters round a dominant item are nearly one, so they come free of the count.
        """
        share, left, peak = scalar_view(self.share), self.tree.left.data, scalar_view(self._peak)
        reach = scalar_view(self._reach)
        found: list[tuple[int, float]] = []
        waiting = [_TOP]
        while waiting and count and len(found) < _MOST_CANDIDATES:
            node, mass = self._descend(waiting, reach, to_leaf=False)
            if mass == 0:
                break
            found.append((node, mass))
            if not left[node] or peak[node] < _DOMINATED:
                count -= 1
            if left[node] and mass >= least_to_open:
                for child in (left[node], left[node] + 1):
                    self._queue(waiting, child, mass * share[child], reach[child])
        nodes, masses = map(np.array, zip(*found, strict=True))
        order = np.lexsort((nodes, self.tree.start[nodes]))
        nodes = nodes[order]
        after = np.searchsorted(self.tree.start[nodes], self.tree.stop[nodes])
        return Candidates(nodes, masses[order], after)

    def _queue(self, waiting: list[_Waiting], node: int, mass: float, best_below: float) -> None:
        priority = (-math.log(mass * best_below or 5e-324) + _TIE / 2) // _TIE
        heappush(waiting, (priority, self.tree.start.item(node), node, mass))

    def _descend(
        self,
        waiting: list[_Waiting],
        best_below: MutableSequence[float],
        to_leaf: bool,
    ) -> tuple[int, float]:
        """Follow the most promising waiting node down, leaving the branches not taken to wait."""
        _, _, node, mass = heappop(waiting)
        if not to_leaf and self._addressable[node]:
            return node, mass
        share, left = scalar_view(self.share), self.tree.left.data
        while left[node] and (to_leaf or not self._addressable[node]):
            node, other = left[node], left[node] + 1
            if share[other] * best_below[other] > share[node] * best_below[node] * (1 + _TIE):
                node, other = other, node
            self._queue(waiting, other, mass * share[other], best_below[other])
            mass *= share[node]
        return node, mass
