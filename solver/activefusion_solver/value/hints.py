"""Hints for a local search, from the mutual information between sensors and the hypothesis.

Weak sensors have an EVSI of 0 by themselves, but their information still puts them in order.
"""

import math

from activefusion_solver.decision.payoff import MutualInformation
from activefusion_solver.search.sets import SensorSet, members, only, set_of
from activefusion_solver.search.valuer import LARGEST_BUNDLE, Hints
from activefusion_solver.value.diagram_valuer import DiagramValuer
from activefusion_solver.value.groups import SMALL_TABLE

_SYNERGY = 1.05
"""A bundle must tell this many times what its members tell apart."""


def information_hints(valuer: DiagramValuer, free: SensorSet) -> Hints:
    """Rate the sensors `free` by their information, and find bundles with synergy.

    Bundles are sought among dependent sensors, and among each sensor and its parents.
    """
    model, names = valuer.diagram.model, valuer.catalogue.names
    alone = {sensor: _information(valuer, only(sensor)) for sensor in members(free)}
    sensor_of = {model.index[names[sensor]]: sensor for sensor in alone}
    related = [group & free for problem in valuer.problems for group in problem.groups.largest]
    for variable in sensor_of:
        family = (variable, *model.network.parents[variable])
        related.append(set_of(sensor_of[v] for v in family if v in sensor_of))

    def has_synergy(bundle: SensorSet) -> bool:
        apart = sum(alone[sensor] for sensor in members(bundle))
        return _information(valuer, bundle) > _SYNERGY * apart

    sized = (own for own in dict.fromkeys(related) if 1 < own.bit_count() <= LARGEST_BUNDLE)
    return Hints(alone, list(filter(has_synergy, sized)))


def _information(valuer: DiagramValuer, sensors: SensorSet) -> float:
    """Add up the bits of each group, weighted by the EVPI at stake; infinite if one is large."""
    total = 0.0
    for problem in valuer.problems:
        groups = problem.groups
        for group in groups.split(sensors):
            valuer.work.check()
            if groups.cells(group) > SMALL_TABLE and group.bit_count() > 1:
                return math.inf
            joint = groups.prior[:, None] * groups.table(group)
            total += MutualInformation(groups.prior, problem.evpi).gain(joint).sum()
    return total
