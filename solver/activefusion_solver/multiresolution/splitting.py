"""Building the hierarchy from coordinates, features or paths.

Each builder also returns the order that it put the items in, as their rows.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from activefusion_solver.multiresolution.hierarchy import Floats, Hierarchy, Integers, grow

_POWER_ROUNDS = 3


class _Level(NamedTuple):
    """The clusters to be split, laid end to end."""

    positions: Integers
    offsets: Integers
    sizes: Integers

    @classmethod
    def of(cls, starts: Integers, stops: Integers) -> "_Level":
        sizes = stops - starts
        offsets = np.cumsum(sizes) - sizes
        return cls(np.arange(sizes.sum()) + np.repeat(starts - offsets, sizes), offsets, sizes)

    def spread(self, of_clusters: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(of_clusters, self.sizes, axis=-1)

    def each(self, combine: np.ufunc, of_items: NDArray[Any]) -> NDArray[Any]:
        return combine.reduceat(of_items, self.offsets, axis=-1)

    def cut(self, penalty: NDArray[Any]) -> Integers:
        """Return the most central of each cluster's gaps that have the least `penalty`.

        An item's penalty is that of the gap before it.
        """
        count = len(self.positions)
        index = np.arange(count)
        off_centre = np.abs(index - self.spread(self.offsets + self.sizes // 2))
        # One minimum finds the best gap, since the key ends in the gap's index.
        keys = (penalty.astype(np.int64) * count + off_centre) * count + index
        keys[self.offsets] = np.iinfo(np.int64).max
        return self.positions[self.each(np.minimum, keys) % count]


def by_coordinates(points: Floats, unit_lengths: Floats) -> tuple[Hierarchy, Integers]:
    """Split at the median of the widest axis. `points` is indexed [axis, row]."""
    return _by_median(points * unit_lengths[:, None], _widest_axis)


def by_features(features: NDArray[np.float32]) -> tuple[Hierarchy, Integers]:
    """Split at the median of the first principal component. `features` is [feature, row]."""
    return _by_median(features, _principal_component)


def _by_median(
    table: NDArray[Any], project: Callable[[NDArray[Any], _Level], NDArray[Any]]
) -> tuple[Hierarchy, Integers]:
    """Split each cluster at the median of `project`; return the tree and the items' order."""
    order = np.arange(table.shape[1])

    def split(starts: Integers, stops: Integers) -> Integers:
        level = _Level.of(starts, stops)
        rows = order[level.positions]
        values = project(table.take(rows, axis=1), level).astype(np.float64)
        low, high = level.each(np.minimum, values), level.each(np.maximum, values)
        if (alike := low == high).any():
            values = np.where(level.spread(alike), rows, values)
            low[alike], high[alike] = 0, len(order)
        # Cluster i's keys lie in [i, i + ½], so that one sort orders the whole level.
        keys = (values - level.spread(low)) / level.spread(2 * (high - low))
        keys += level.spread(np.arange(len(starts)))
        ranked = np.argsort(keys)
        order[level.positions] = rows[ranked]
        # Equal values stay together, so the regions of two clusters never overlap.
        return level.cut(np.diff(keys[ranked], prepend=-1) == 0)

    return grow(len(order), split), order


def _widest_axis(points: NDArray[Any], level: _Level) -> NDArray[Any]:
    widths = level.each(np.maximum, points) - level.each(np.minimum, points)
    return points[level.spread(widths.argmax(axis=0)), np.arange(points.shape[1])]


def _principal_component(features: NDArray[Any], level: _Level) -> NDArray[Any]:
    """Estimate it by a few rounds of power iteration, in all of the level's clusters at once."""
    for feature in features:
        feature -= level.spread(level.each(np.add, feature) / level.sizes.astype(np.float32))
    scores = _widest_axis(features, level)
    for _ in range(_POWER_ROUNDS):
        revised = np.zeros_like(scores)
        for feature in features:
            revised += feature * level.spread(level.each(np.add, feature * scores))
        largest = level.each(np.maximum, np.abs(revised))
        scores = revised / level.spread(np.where(largest > 0, largest, 1))
    return scores


def by_paths(
    folder_of_row: Integers, parents: Sequence[int], depths: Sequence[int]
) -> tuple[Hierarchy, Integers, NDArray[np.int8]]:
    """Follow a tree of folders, numbered as they first appear, whose top is folder 0.

    Unnamed nodes make wide folders binary. The third result gives, for each node, how many parts
    of its items' path name it; 0 for one that is unnamed, and for the leaves.
    """
    count = len(folder_of_row)
    parent, depth = np.asarray(parents), np.asarray(depths)
    first_row = np.full(len(parent), count, np.int32)
    keys, folder = [np.arange(count, dtype=np.int32)], folder_of_row
    for at in range(depth.max(), 0, -1):
        inside = depth[folder] == at
        np.minimum.at(first_row, folder[inside], keys[0][inside])
        keys.append(np.where(inside, first_row[folder], keys[0]))
        folder = np.where(inside, parent[folder], folder)
    order = np.lexsort(keys)
    # How many folders each item has in common with the one before it.
    shared = np.zeros(count + 1, np.int8)
    for key in keys[1:]:
        shared[1:-1] += np.diff(key[order]) == 0

    def split(starts: Integers, stops: Integers) -> Integers:
        level = _Level.of(starts, stops)
        return level.cut(shared[level.positions])

    tree = grow(count, split)
    within = np.where(tree.left > 0, shared[tree.stop[tree.left]], 0)
    whole_folder = within > np.maximum(shared[tree.start], shared[tree.stop])
    return tree, order, np.where(whole_folder, within, 0).astype(np.int8)
