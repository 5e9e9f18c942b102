"""The sensors on offer, what sets of them cost, and which sets are allowed."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from activefusion_solver.errors import InputError, quoted
from activefusion_solver.graph import reachable, reverse
from activefusion_solver.search.schema import Unit
from activefusion_solver.search.sets import (
    NO_SENSORS,
    SensorIndex,
    SensorSet,
    first_sensors,
    indices,
    members,
    numbered,
    only,
    set_of,
    union,
)

_ROUNDING = 1e-12
"""Costs of 0.1 and 0.2 fit a budget of 0.3."""


class SharedCost(NamedTuple):
    """A set-up cost, paid once if any of `sensors` is bought."""

    id: str
    sensors: SensorSet
    cost: float


@dataclass(frozen=True)
class SensorCatalogue:
    """Prices and constraints. An EVSI depends on neither, so one valuer can serve many of these."""

    names: tuple[str, ...]
    costs: tuple[float, ...]
    setups: tuple[SharedCost, ...] = ()
    prerequisites: Mapping[SensorIndex, SensorSet] = field(default_factory=dict)
    """What each sensor that needs others needs directly."""
    exclusive: tuple[SensorSet, ...] = ()
    """At most one sensor of each of these may be bought."""
    mandatory: SensorSet = NO_SENSORS
    """The sensors whose status is `required`."""
    barred: Mapping[SensorIndex, str] = field(default_factory=dict)
    """Why each sensor that cannot be bought cannot."""
    unit: Unit = "utility"
    """The unit of the values."""
    priced: bool = True
    """Costs are subtracted from values. Otherwise they only count against the budget."""
    budget: float = math.inf
    max_size: float = math.inf

    @property
    def everything(self) -> SensorSet:
        return first_sensors(len(self.names))

    @cached_property
    def needs(self) -> list[SensorSet]:
        """For each sensor: itself and all that must be bought with it."""
        return _closures(self._prerequisite_arcs)

    @cached_property
    def dependants(self) -> list[SensorSet]:
        """For each sensor: itself and all that must go if it goes."""
        return _closures(reverse(self._prerequisite_arcs))

    @cached_property
    def rivals(self) -> list[SensorSet]:
        """For each sensor, those that share an exclusive list with it."""
        rivals = [NO_SENSORS] * len(self.names)
        for listed in self.exclusive:
            for sensor in members(listed):
                rivals[sensor] |= listed ^ only(sensor)
        return rivals

    @cached_property
    def required(self) -> SensorSet:
        """The sensors that every allowed set holds."""
        return self.closure(self.mandatory)

    @cached_property
    def offered(self) -> SensorSet:
        """The sensors that some allowed set holds."""
        return set_of(s for s, needs in numbered(self.needs) if self.allows(self.required | needs))

    @cached_property
    def optional(self) -> SensorSet:
        """The sensors that a search has to choose among."""
        return self.offered & ~self.required

    @cached_property
    def spending_limit(self) -> float:
        """The budget, with room for the rounding error in a sum of costs."""
        return self.budget * (1 + _ROUNDING)

    @cached_property
    def _prerequisite_arcs(self) -> list[list[SensorIndex]]:
        return [members(self.prerequisites.get(s, NO_SENSORS)) for s in indices(len(self.names))]

    @cached_property
    def _with_prerequisites(self) -> SensorSet:
        return set_of(self.prerequisites)

    @cached_property
    def _with_rivals(self) -> SensorSet:
        return union(self.exclusive)

    @cached_property
    def _barred(self) -> SensorSet:
        return set_of(self.barred)

    def set_of(self, names: Iterable[str]) -> SensorSet:
        """Return the set of `names`, without those that are not for sale here (installed ones)."""
        wanted = set(names)
        return set_of(sensor for sensor, name in numbered(self.names) if name in wanted)

    def names_in(self, sensors: SensorSet) -> list[str]:
        return [self.names[sensor] for sensor in members(sensors)]

    def closure(self, sensors: SensorSet) -> SensorSet:
        """Return the set with all the prerequisites of its members added."""
        for sensor in members(sensors & self._with_prerequisites):
            sensors |= self.needs[sensor]
        return sensors

    def excluded_by(self, sensors: SensorSet) -> SensorSet:
        """Return the sensors that share an exclusive list with one of `sensors`."""
        excluded = NO_SENSORS
        for sensor in members(sensors & self._with_rivals):
            excluded |= self.rivals[sensor]
        return excluded

    def without(self, sensors: SensorSet, dropped: SensorSet) -> SensorSet:
        """Remove `dropped` and whatever depends on it."""
        for sensor in members(dropped):
            sensors &= ~self.dependants[sensor]
        return sensors

    def price(self, sensors: SensorSet) -> float:
        """Return what the sensors themselves cost, without any set-up."""
        return math.fsum(self.costs[sensor] for sensor in members(sensors))

    def cost(self, sensors: SensorSet, owned: SensorSet = NO_SENSORS) -> float:
        """Return the price of a set and its set-ups to someone who has paid for `owned`."""
        prices = [self.costs[sensor] for sensor in members(sensors & ~owned)]
        prices += [cost for _, users, cost in self.setups if users & sensors and not users & owned]
        return math.fsum(prices)

    def net(self, gross: float, cost: float) -> float:
        """Return the net value: gross less cost, where the two are in the same unit."""
        return gross - cost if self.priced else gross

    def allows(self, sensors: SensorSet) -> bool:
        """Tell whether a set meets every constraint and limit; `objections` says why not."""
        return (
            sensors.bit_count() <= self.max_size
            and self.closure(sensors | self.mandatory) == sensors
            and not self.excluded_by(sensors) & sensors
            and not sensors & self._barred
            and (self.budget == math.inf or self.cost(sensors) <= self.spending_limit)
        )

    def objections(self, sensors: SensorSet) -> list[str]:
        """Say why a set is not allowed, a clause for each reason."""
        found = [self.barred[sensor] for sensor in members(sensors) if sensor in self.barred]
        if missing := self.mandatory & ~sensors:
            found.append(f"{quoted(self.names_in(missing))} must be in every set")
        for sensor in members(sensors):
            name = self.names[sensor]
            if missing := self.needs[sensor] & ~sensors:
                found.append(f"'{name}' needs {quoted(self.names_in(missing))}")
            if later := self.rivals[sensor] & sensors & ~first_sensors(sensor):
                found.append(f"'{name}' is exclusive with {quoted(self.names_in(later))}")
        if sensors.bit_count() > self.max_size:
            found.append(f"the size is {sensors.bit_count()} but max_size is {self.max_size}")
        if (cost := self.cost(sensors)) > self.spending_limit:
            found.append(f"the cost is {cost:g} but the budget is {self.budget:g}")
        return found

    def within(self, budget: float | None, max_size: int | None) -> "SensorCatalogue":
        """Return the same catalogue with this budget and size limit; None is no limit."""
        return replace(
            self,
            budget=math.inf if budget is None else budget,
            max_size=math.inf if max_size is None else max_size,
        )

    def limited(self, budget: float | None, max_size: int | None) -> "SensorCatalogue":
        """Apply a budget and a size limit; refuse a search that has no meaning or no answer."""
        if not self.names:
            message = (
                "There are no candidate sensors. Mark some nodes as sensors that are not "
                "installed, excluded or already read, or give the costs of some nodes."
            )
            raise InputError("no_sensors", message)
        if not self.priced and budget is None and max_size is None:
            message = (
                f"Value is measured in {self.unit} here, and costs cannot be subtracted from that. "
                "Give stakes to turn it into money, or a budget or a max_size."
            )
            if self.unit == "effect":
                message = (
                    "A criterion has no exchange rate, so costs cannot be subtracted from it. Give "
                    "it a weight, or give a budget or a max_size; or see the frontier."
                )
            raise InputError("needs_stakes", message)
        catalogue = self.within(budget, max_size)
        if objections := catalogue.objections(catalogue.required):
            names = catalogue.names_in(catalogue.required)
            message = (
                f"No set meets the constraints. Every set must hold {quoted(names)} (required, or "
                f"a prerequisite of one that is), and then {'; '.join(objections[:5])}. "
                "Relax one of these."
            )
            raise InputError("constraints_clash", message, names[0])
        return catalogue


def _closures(arcs: Sequence[Sequence[int]]) -> list[SensorSet]:
    """Return, for each sensor, itself and all the sensors that `arcs` lead to from it."""
    return [
        set_of(map(SensorIndex, reachable(arcs, [sensor]))) if own else only(sensor)
        for sensor, own in numbered(arcs)
    ]
