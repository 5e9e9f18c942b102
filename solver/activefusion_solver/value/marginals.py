"""A likelihood table of several sensors, from which any subset's is summed and remembered."""

from collections.abc import Sequence

import numpy as np

from activefusion_solver.model.tables import Array
from activefusion_solver.search.sets import set_of


class Marginals:
    """The last axis of `table` runs over the outcomes of `sensors`, the last varying fastest."""

    def __init__(
        self, table: Array, sensors: Sequence[int], cards: Sequence[int], capacity: int
    ) -> None:
        self._capacity = capacity
        self.mask = set_of(sensors)
        self._axes = [(1 << sensor, cards[sensor]) for sensor in sensors]
        self._tables = {self.mask: np.ascontiguousarray(table)}
        self._cells = 0

    def __getitem__(self, mask: int) -> Array:
        table = self._tables.get(mask)
        return self._sum_down(mask) if table is None else table

    def _sum_down(self, mask: int) -> Array:
        # Sum one sensor out of a superset: one already known if possible, and then the sensor
        # that varies slowest, so that NumPy adds long runs.
        choices, outer = [], 1
        for bit, card in self._axes:
            if bit & mask:
                outer *= card
            else:
                choices.append((mask | bit not in self._tables, outer, card, bit))
        _, outer, card, bit = min(choices)
        larger = self[mask | bit]
        lead = larger.shape[:-1]
        table = np.einsum("aib->ab", larger.reshape(-1, card, larger.shape[-1] // (outer * card)))
        self._cells += table.size
        if self._cells > self._capacity:
            self._tables, self._cells = {self.mask: self._tables[self.mask]}, table.size
        self._tables[mask] = table = table.reshape(*lead, -1)
        return table
