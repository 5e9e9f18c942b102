"""The sensors on offer, what sets of them cost, and which sets are allowed."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from activefusion_solver.errors import InputError, quoted
from activefusion_solver.graph import reachable, reverse
from activefusion_solver.model.document import Document, Sensor
from activefusion_solver.search.sets import members, set_of

_ROUNDING = 1e-12
"""Costs of 0.1 and 0.2 fit a budget of 0.3."""


class SharedCost(NamedTuple):
    id: str
    sensors: int
    cost: float


@dataclass(frozen=True)
class SensorCatalogue:
    """Prices and constraints. Values do not depend on it, so one valuer serves many markets."""

    names: tuple[str, ...]
    costs: tuple[float, ...]
    setups: tuple[SharedCost, ...]
    prerequisites: tuple[tuple[int, ...], ...]
    rivals: tuple[int, ...]
    """For each sensor, those that share an exclusive list with it."""
    mandatory: int
    """The sensors whose status is `required`."""
    barred: Mapping[int, str]
    """Why each sensor that cannot be bought cannot."""
    priced: bool
    """Values are in the unit of the costs, so that costs are subtracted from them."""
    budget: float = math.inf
    max_size: float = math.inf

    @cached_property
    def needs(self) -> list[int]:
        """For each sensor: itself and all that must be bought with it."""
        return _closures(self.prerequisites)

    @cached_property
    def dependants(self) -> list[int]:
        """For each sensor: itself and all that must go if it goes."""
        return _closures(reverse(self.prerequisites))

    @cached_property
    def required(self) -> int:
        """The sensors that every allowed set holds."""
        return self.closure(self.mandatory)

    @cached_property
    def offered(self) -> int:
        """The sensors that some allowed set holds."""
        sets = (self.required | needs for needs in self.needs)
        return set_of(sensor for sensor, chosen in enumerate(sets) if self.allows(chosen))

    @cached_property
    def optional(self) -> int:
        """The sensors that a search has to choose among."""
        return self.offered & ~self.required

    @cached_property
    def spending_limit(self) -> float:
        return self.budget * (1 + _ROUNDING)

    @cached_property
    def _needy(self) -> int:
        return set_of(sensor for sensor, own in enumerate(self.prerequisites) if own)

    @cached_property
    def _rivalled(self) -> int:
        return set_of(sensor for sensor, own in enumerate(self.rivals) if own)

    @cached_property
    def _barred(self) -> int:
        return set_of(self.barred)

    def mask(self, names: Iterable[str]) -> int:
        """Return the set of `names`, without those that are not traded here (installed ones)."""
        wanted = set(names)
        return set_of(sensor for sensor, name in enumerate(self.names) if name in wanted)

    def named(self, mask: int) -> list[str]:
        return [self.names[sensor] for sensor in members(mask)]

    def closure(self, mask: int) -> int:
        """Add every prerequisite."""
        for sensor in members(mask & self._needy):
            mask |= self.needs[sensor]
        return mask

    def excluded_by(self, mask: int) -> int:
        """Return the sensors that share an exclusive list with one of `mask`."""
        excluded = 0
        for sensor in members(mask & self._rivalled):
            excluded |= self.rivals[sensor]
        return excluded

    def without(self, mask: int, dropped: int) -> int:
        """Remove `dropped` and whatever depends on it."""
        for sensor in members(dropped):
            mask &= ~self.dependants[sensor]
        return mask

    def cost(self, mask: int, owned: int = 0) -> float:
        """Return the price of `mask` and its set-ups to someone who has paid for `owned`."""
        prices = [self.costs[sensor] for sensor in members(mask & ~owned)]
        prices += [cost for _, users, cost in self.setups if users & mask and not users & owned]
        return math.fsum(prices)

    def net(self, gross: float, cost: float) -> float:
        return gross - cost if self.priced else gross

    def allows(self, mask: int) -> bool:
        return (
            mask.bit_count() <= self.max_size
            and self.closure(mask | self.mandatory) == mask
            and not self.excluded_by(mask) & mask
            and not mask & self._barred
            and (self.budget == math.inf or self.cost(mask) <= self.spending_limit)
        )

    def objections(self, mask: int) -> list[str]:
        """Say why `mask` is not allowed, a clause for each reason."""
        found = [self.barred[sensor] for sensor in members(mask) if sensor in self.barred]
        if missing := self.mandatory & ~mask:
            found.append(f"{quoted(self.named(missing))} must be in every set")
        for sensor in members(mask):
            name = self.names[sensor]
            if missing := self.needs[sensor] & ~mask:
                found.append(f"'{name}' needs {quoted(self.named(missing))}")
            if later := self.rivals[sensor] & mask & -(1 << sensor):
                found.append(f"'{name}' is exclusive with {quoted(self.named(later))}")
        if mask.bit_count() > self.max_size:
            found.append(f"the size is {mask.bit_count()} but max_size is {self.max_size}")
        if (cost := self.cost(mask)) > self.spending_limit:
            found.append(f"the cost is {cost:g} but the budget is {self.budget:g}")
        return found

    def within(self, budget: float | None, max_size: int | None) -> "SensorCatalogue":
        return replace(
            self,
            budget=math.inf if budget is None else budget,
            max_size=math.inf if max_size is None else max_size,
        )

    def limited(self, budget: float | None, max_size: int | None) -> "SensorCatalogue":
        """Apply a budget and a size limit; refuse constraints that no set can meet."""
        catalogue = self.within(budget, max_size)
        if objections := catalogue.objections(catalogue.required):
            names = catalogue.named(catalogue.required)
            message = (
                f"No set meets the constraints. Every set must hold {quoted(names)} (required, or "
                f"a prerequisite of one that is), and then {'; '.join(objections[:5])}. "
                "Relax one of these."
            )
            raise InputError("constraints_clash", message, names[0])
        return catalogue


def _closures(arcs: Sequence[Sequence[int]]) -> list[int]:
    return [set_of(reachable(arcs, [v])) if own else 1 << v for v, own in enumerate(arcs)]


def build_catalogue(
    document: Document,
    traded: Mapping[str, Sensor],
    installed: Collection[str] = (),
    known: Collection[str] = (),
    *,
    priced: bool,
) -> SensorCatalogue:
    """Number the sensors `traded` and gather the document's constraints on them.

    Sensors that are `installed`, or whose findings are `known`, meet a prerequisite and take the
    one place of an exclusive list.
    """
    number = {name: sensor for sensor, name in enumerate(traded)}
    present = {*installed, *known}

    def mask(names: Iterable[str]) -> int:
        return set_of(number[name] for name in names if name in number)

    barred = {}
    for name, sensor in traded.items():
        absent = [
            other for other in sensor.requires if other not in number and other not in present
        ]
        if sensor.status == "excluded":
            barred[number[name]] = f"'{name}' is not a candidate"
        elif absent:
            barred[number[name]] = f"'{name}' needs {quoted(absent)}, which is not on offer"
    rivals = [0] * len(traded)
    for names in document.exclusive:
        occupants = [name for name in dict.fromkeys(names) if name in installed]
        if len(occupants) > 1:
            message = (
                f"{quoted(occupants)} are installed, but they are exclusive. "
                "Change a status, or take one off the exclusive list."
            )
            raise InputError("constraints_clash", message, occupants[0])
        listed = mask(names)
        for member in members(listed):
            rivals[member] |= listed & ~(1 << member)
        already_read = [name for name in names if name in known]
        for name in filter(number.__contains__, names):
            if occupants:
                barred[number[name]] = f"'{name}' is exclusive with the installed '{occupants[0]}'"
            elif already_read and traded[name].status != "required":
                reason = f"'{already_read[0]}', whose finding is entered"
                barred[number[name]] = f"'{name}' is exclusive with {reason}"
    return SensorCatalogue(
        names=tuple(traded),
        costs=tuple(sensor.cost for sensor in traded.values()),
        setups=tuple(SharedCost(s.id, mask(s.sensors), s.cost) for s in document.setups),
        prerequisites=tuple(tuple(members(mask(sensor.requires))) for sensor in traded.values()),
        rivals=tuple(rivals),
        mandatory=mask(name for name, sensor in traded.items() if sensor.status == "required"),
        barred=barred,
        priced=priced,
    )
