"""Where local search begins, and the bundles of sensors that it tries together."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from activefusion_solver import effort
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.sets import SensorIndex, SensorSet, holds, members
from activefusion_solver.search.valuer import SetValuer

_PREFIXES = 16
_LARGEST_BUNDLE = 12
_MOST_SENSORS_FROM_ALL = 64


class Starts:
    def __init__(self, valuer: SetValuer, catalogue: SensorCatalogue) -> None:
        self._valuer, self._catalogue = valuer, catalogue
        self._free = members(catalogue.optional)
        self._hints = valuer.hints(catalogue.optional)

    def sets(self, hints: Sequence[SensorSet]) -> Iterator[SensorSet]:
        """Yield the hints, nothing, the best run of the most informative sensors, and all."""
        valuer, catalogue = self._valuer, self._catalogue
        yield from (self._assemble(members(hint)) for hint in hints)
        yield catalogue.required
        if not self._hints.promise:
            return
        costly = catalogue.priced or math.isfinite(catalogue.budget)
        prices = [max(cost, 1e-100) if costly else 1.0 for cost in catalogue.costs]
        order = sorted(self._free, key=lambda sensor: -self._hints.promise[sensor] / prices[sensor])
        nets: dict[SensorSet, float] = {}
        for size in np.unique(np.geomspace(1, len(order), _PREFIXES).round().astype(int)):
            mask = self._assemble(order[:size])
            cost = catalogue.cost(mask)
            hope = catalogue.net(valuer.scale, cost)
            if not catalogue.allows(mask) or hope < max(nets.values(), default=0.0):
                break
            if not valuer.is_within_reach(mask):
                break
            nets[mask] = catalogue.net(valuer.steering_value(mask).gross, cost)
        if nets:
            yield max(nets, key=nets.__getitem__)
        # Climbing down from all of them values each member's loss a few times.
        everything, before = self._assemble(order), valuer.work.spent
        if len(order) <= _MOST_SENSORS_FROM_ALL and valuer.is_within_reach(everything):
            valuer.steering_value(everything)
            if (valuer.work.spent - before) * 4 * len(order) <= effort.ONE_CLIMB:
                yield everything

    def bundles(self) -> list[SensorSet]:
        """Return sensors that tell more together than apart, and those that share a set-up."""
        sharing = [setup.sensors for setup in self._catalogue.setups]
        return self._sized([*self._hints.bundles, *sharing])

    def _sized(self, masks: Iterable[SensorSet]) -> list[SensorSet]:
        required = self._catalogue.required
        bundles = dict.fromkeys(self._assemble(members(mask)) & ~required for mask in masks)
        return [bundle for bundle in bundles if 1 < bundle.bit_count() <= _LARGEST_BUNDLE]

    def _assemble(self, sensors: Sequence[SensorIndex]) -> SensorSet:
        """Add sensors to the required ones in turn, skipping any that an earlier one excludes."""
        catalogue = self._catalogue
        mask = catalogue.required
        for sensor in sensors:
            if (
                holds(catalogue.offered, sensor)
                and not catalogue.excluded_by(catalogue.needs[sensor]) & mask
            ):
                mask |= catalogue.needs[sensor]
        return mask
