"""The phases of a plan: the moments between decisions at which sensors can be bought.

Each phase multiplies the size of a plan's tables by all that happens before it. So where the
timing of the sensors makes no difference, they are all planned as one phase before any decision.
"""

from typing import NamedTuple

from activefusion_solver.graph import components
from activefusion_solver.model.network import Scope
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.sets import SensorSet, members
from activefusion_solver.value.reduction import ReducedDiagram


class Phase(NamedTuple):
    """The sensors that can be bought just before one decision."""

    history: Scope
    """What is seen anyway, or decided, before them, in order of time."""
    sensors: SensorSet
    time: int
    """The number of the stage that they precede."""


def buying_times(diagram: ReducedDiagram, catalogue: SensorCatalogue) -> list[int]:
    """Return the numbers of the stages that have a phase before them; there is at least one."""
    times = sorted({diagram.times[sensor] for sensor in members(catalogue.offered)})
    if diagram.problems is None:
        return times or [diagram.occasions[0]]
    if not any(times) or _waiting_teaches_nothing(diagram, catalogue):
        return [0]
    return times


def limits_can_bind(catalogue: SensorCatalogue, sensors: SensorSet) -> bool:
    """Tell whether the budget or the largest size keeps a plan from reading all of `sensors`."""
    too_dear = catalogue.cost(sensors) > catalogue.spending_limit
    return too_dear or sensors.bit_count() > catalogue.max_size


def _waiting_teaches_nothing(diagram: ReducedDiagram, catalogue: SensorCatalogue) -> bool:
    """Tell whether nothing that happens before a sensor's time has any bearing on it.

    So it is with separate faults, each with its own sensors and its own repair.
    """
    if limits_can_bind(catalogue, catalogue.offered):
        return False
    offered = members(catalogue.offered)
    linked = [setup.sensors for setup in catalogue.setups]
    linked += [catalogue.needs[sensor] | catalogue.rivals[sensor] for sensor in offered]
    bonds = [[v, *causes] for v, causes in enumerate(diagram.timeline.network.causes)]
    bonds += [[diagram.readings[s] for s in members(own & catalogue.offered)] for own in linked]
    time_of = {diagram.readings[sensor]: diagram.times[sensor] for sensor in offered}
    first = set(diagram.timeline.events_before(0))
    for part in components(bonds):
        variables = {variable for position in part for variable in bonds[position]}
        if times := {time_of[variable] for variable in variables & time_of.keys()}:
            earlier = set(diagram.timeline.events_before(max(times))) - first
            if len(times) > 1 or variables & earlier:
                return False
    return True
