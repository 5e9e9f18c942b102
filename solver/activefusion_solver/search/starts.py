"""Where local search begins, and the bundles of sensors that it tries together."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from activefusion_solver.decision.payoff import MutualInformation
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.sets import members, set_of
from activefusion_solver.search.valuer import SetValuer
from activefusion_solver.value.common_sample import Judge
from activefusion_solver.value.groups import SMALL_TABLE

_PREFIXES = 16
_LARGEST_BUNDLE = 12
_MOST_SENSORS_FROM_ALL = 64
_MOST_EFFORT_FROM_ALL = 4e8
_SYNERGY = 1.05
"""A bundle must say this many times what its members say apart."""


class Starts:
    def __init__(self, judge: Judge, catalogue: SensorCatalogue) -> None:
        self._judge, self._catalogue = judge, catalogue
        self._free = members(catalogue.optional)
        self._alone = {sensor: _information(judge.valuer, 1 << sensor) for sensor in self._free}

    def sets(self, hints: Sequence[int]) -> Iterator[int]:
        """Yield the hints, nothing, the best run of the most informative sensors, and all."""
        judge, catalogue = self._judge, self._catalogue
        yield from (self._assemble(members(hint)) for hint in hints)
        yield catalogue.required
        if judge.valuer.diagram.problems is None or not self._free:
            return
        costly = catalogue.priced or math.isfinite(catalogue.budget)
        prices = [max(cost, 1e-100) if costly else 1.0 for cost in catalogue.costs]
        order = sorted(self._free, key=lambda sensor: -self._alone[sensor] / prices[sensor])
        nets: dict[int, float] = {}
        for size in np.unique(np.geomspace(1, len(order), _PREFIXES).round().astype(int)):
            mask = self._assemble(order[:size])
            cost = catalogue.cost(mask)
            hope = catalogue.net(judge.valuer.scale, cost)
            if not catalogue.allows(mask) or hope < max(nets.values(), default=0.0):
                break
            if not judge.is_within_reach(mask):
                break
            nets[mask] = catalogue.net(judge.glance(mask).gross, cost)
        if nets:
            yield max(nets, key=nets.__getitem__)
        # Climbing down from all of them values each member's loss a few times.
        everything, before = self._assemble(order), judge.effort
        if len(order) <= _MOST_SENSORS_FROM_ALL and judge.is_within_reach(everything):
            judge.glance(everything)
            if (judge.effort - before) * 4 * len(order) <= _MOST_EFFORT_FROM_ALL:
                yield everything

    def bundles(self) -> list[int]:
        """Return sensors that share a set-up, and those that say more together than apart."""
        valuer, catalogue = self._judge.valuer, self._catalogue
        model = valuer.diagram.model
        number = {model.index[catalogue.names[sensor]]: sensor for sensor in self._free}
        kin = [group for problem in valuer.problems for group in problem.groups.largest]
        for own in number:
            family = (own, *model.network.parents[own])
            kin.append(set_of(number[variable] for variable in family if variable in number))
        return [
            *(bundle for bundle in self._sized(kin) if self._has_synergy(bundle)),
            *self._sized(users for _, users, _ in catalogue.setups),
        ]

    def _has_synergy(self, bundle: int) -> bool:
        apart = sum(self._alone[sensor] for sensor in members(bundle))
        return _information(self._judge.valuer, bundle) > _SYNERGY * apart

    def _sized(self, masks: Iterable[int]) -> list[int]:
        required = self._catalogue.required
        bundles = dict.fromkeys(self._assemble(members(mask)) & ~required for mask in masks)
        return [bundle for bundle in bundles if 1 < bundle.bit_count() <= _LARGEST_BUNDLE]

    def _assemble(self, sensors: Sequence[int]) -> int:
        """Add sensors to the required ones in turn, skipping any that an earlier one excludes."""
        catalogue = self._catalogue
        mask = catalogue.required
        for sensor in sensors:
            if (
                catalogue.offered >> sensor & 1
                and not catalogue.excluded_by(catalogue.needs[sensor]) & mask
            ):
                mask |= catalogue.needs[sensor]
        return mask


def _information(valuer: SetValuer, mask: int) -> float:
    """Add up the bits of each group, weighted by what is at stake; infinite if one is large."""
    total = 0.0
    for problem in valuer.problems:
        groups = problem.groups
        for group in groups.split(mask):
            valuer.work.check()
            if groups.cells(group) > SMALL_TABLE and group.bit_count() > 1:
                return math.inf
            joint = groups.prior[:, None] * groups.table(group)
            total += MutualInformation(groups.prior, problem.evpi).gain(joint).sum()
    return total
