"""Likelihood tables of subsets of sensors, found by marginalising the table of all of them.

Branch and bound asks for sets that differ by one sensor from a set it has already valued, so each
table is usually one summation away from one that is remembered.
"""

from collections.abc import Sequence

import numpy as np

from activefusion_solver.model.tables import Array
from activefusion_solver.search.sets import SensorIndex, SensorSet, only, set_of


class Marginals:
    """Index it by a subset of `sensors` to get that subset's table.

    The last axis of `table` runs over the outcomes of `sensors`, the last varying fastest. Once
    more than `capacity` cells are remembered, all but the full table are forgotten.
    """

    def __init__(
        self, table: Array, sensors: Sequence[SensorIndex], cards: Sequence[int], capacity: int
    ) -> None:
        self._capacity = capacity
        self.sensors = set_of(sensors)
        self._axes = [(only(sensor), cards[sensor]) for sensor in sensors]
        self._tables = {self.sensors: np.ascontiguousarray(table)}
        self._cells = 0

    def __getitem__(self, subset: SensorSet) -> Array:
        table = self._tables.get(subset)
        return self._sum_down(subset) if table is None else table

    def _sum_down(self, subset: SensorSet) -> Array:
        """Sum one sensor out of a superset's table, and remember the result.

        A superset that is already known is preferred, and then the sensor that varies slowest, so
        that NumPy adds long runs.
        """
        choices, outer = [], 1
        for single, card in self._axes:
            if single & subset:
                outer *= card
            else:
                choices.append(((subset | single) not in self._tables, outer, card, single))
        _, outer, card, single = min(choices)
        larger = self[subset | single]
        lead = larger.shape[:-1]
        table = np.einsum("aib->ab", larger.reshape(-1, card, larger.shape[-1] // (outer * card)))
        self._cells += table.size
        if self._cells > self._capacity:
            self._tables, self._cells = {self.sensors: self._tables[self.sensors]}, table.size
        self._tables[subset] = table = table.reshape(*lead, -1)
        return table
