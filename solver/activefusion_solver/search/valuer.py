"""The seam between searching and valuing: all that a search may ask of a kind of model.

The gross value of a set is its expected value of sample information (EVSI). A search relies on
three laws: the empty set's EVSI is 0, adding a sensor never lowers it, and it never exceeds the
expected value of perfect information (EVPI).
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

from activefusion_solver import effort
from activefusion_solver.effort import WorkBudget
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.schema import Method, SetValue
from activefusion_solver.search.sets import SensorIndex, SensorSet, members, only, union

_ROUNDING = 1e-11
"""A gain of this share of the scale is no gain."""
_LARGEST_SET_CHECKED_FOR_IDLERS = 40


class Estimate(NamedTuple):
    """An EVSI or an EVPI, and how far it can be trusted."""

    gross: float
    margin: float = 0.0
    """The half-width of the 95% interval."""
    method: Method = "exact"


class Hints(NamedTuple):
    """What helps a local search to begin. Either part may be empty."""

    promise: Mapping[SensorIndex, float]
    """How much each sensor tells by itself, on any scale."""
    bundles: Sequence[SensorSet] = ()
    """Sensors that tell more together than apart."""


class CommonSample(Protocol):
    """One sample on which all sets are compared (common random numbers)."""

    def estimate(
        self, sensors: SensorSet, *, rough: bool = False, risk: float | None = None
    ) -> Estimate:
        """Estimate an EVSI; on fewer draws if `rough`.

        With a `risk`, the margin is one that the truth exceeds with no more than that chance.
        """

    def is_within_reach(self, sensors: SensorSet) -> bool:
        """Tell whether `estimate` would take no more than seconds."""


class SetValuer(ABC):
    """Values the sets of one catalogue. Only `evsi` and `perfect_information` have to be written.

    Every other method has a default that rests on those two, and is overridden for speed. Slow work
    must call `work.check()` often, and add its effort to `work.spent`.
    """

    method: Method = "exact"
    """What kind of number `evsi` gives."""
    reports_samples = False
    """A set that is too dear for `evsi` is valued by sampling instead."""
    sample: CommonSample | None = None

    def __init__(self, catalogue: SensorCatalogue, work: WorkBudget, tolerance: float) -> None:
        self.catalogue, self.work = catalogue, work
        self.tolerance = tolerance
        """The margin that is wanted of an estimate, as a share of the EVPI."""
        self.notes: list[str] = []
        """What a reader of the values should know."""

    @abstractmethod
    def evsi(self, sensors: SensorSet) -> float:
        """Compute a set's EVSI without sampling, however long that takes."""

    @abstractmethod
    def perfect_information(self) -> Estimate:
        """Work out the EVPI, or any other value that no set exceeds."""

    def effort_of(self, sensors: SensorSet) -> float:
        """Forecast the effort of `evsi`; infinite if it is not to be called."""
        return effort.EXACT_VALUE

    def prepare(self, sensors: SensorSet) -> None:  # noqa: B027
        """Hear that `evsi` is about to be asked of many subsets of `sensors`."""

    def evsi_with_each(
        self, base: SensorSet, sensors: Sequence[SensorIndex]
    ) -> dict[SensorIndex, float]:
        """Compute the EVSI of `base` plus each of `sensors`, for those that one cheap pass can do."""
        return {}

    def gains(self, base: SensorSet, sensors: Sequence[SensorIndex]) -> Sequence[float]:
        """Estimate what each of `sensors` would add to `base`; nothing, if that is out of reach."""
        larger = (base | only(sensor) for sensor in sensors)
        return [
            self.evsi(own) - self.evsi(base) if self.effort_of(own) <= effort.AFFORDABLE else 0.0
            for own in larger
        ]

    def net_bound(self, chosen: SensorSet, free: SensorSet, catalogue: SensorCatalogue) -> float:
        """Bound the net value of the allowed sets that hold `chosen` and take the rest from `free`.

        A search already knows the bound that gets all of `free` for nothing. One that sees their
        costs, or the budget, can be far tighter.
        """
        return math.inf

    def separate_parts(self) -> Sequence[SensorSet]:
        """Return the sensors that bear on each of several values whose sum is the EVSI."""
        return [self.catalogue.everything]

    def hints(self, free: SensorSet) -> Hints:
        return Hints({sensor: self.quick_value(only(sensor)).gross for sensor in members(free)})

    def violations(
        self, names: Sequence[str], budget: float | None, max_size: int | None
    ) -> list[str]:
        """Return a clause for each constraint or limit that a set picked by hand breaks."""
        return self.catalogue.within(budget, max_size).objections(self.catalogue.set_of(names))

    @cached_property
    def evpi(self) -> Estimate:
        return self.perfect_information()

    @cached_property
    def scale(self) -> float:
        """The size of the values, against which rounding is judged. It is at least the EVPI."""
        return self.evpi.gross

    def is_computed(self, sensors: SensorSet, affordable: float) -> bool:
        """Tell whether a set is valued by `evsi` when that may cost the effort `affordable`."""
        return not (self.reports_samples and sensors) or self.effort_of(sensors) <= affordable

    def computed(self, sensors: SensorSet) -> Estimate:
        return Estimate(self.evsi(sensors), 0.0, self.method)

    def values(
        self, sets: Sequence[SensorSet], affordable: float = effort.AFFORDABLE, stream: int = 0
    ) -> list[Estimate]:
        """Value each set to the tolerance, by `evsi` if that costs no more than `affordable`.

        Sets that are sampled share their draws, and another `stream` has independent ones.
        """
        found: dict[SensorSet, Estimate] = {}
        for sensors in sets:
            if found:
                self.work.check()
            if self.is_computed(sensors, affordable):
                found[sensors] = self.computed(sensors)
        if rest := [sensors for sensors in sets if sensors not in found]:
            found.update(zip(rest, self.sampled_values(rest, stream), strict=True))
        return [found[sensors] for sensors in sets]

    def sampled_values(self, sets: Sequence[SensorSet], stream: int) -> list[Estimate]:
        """Estimate each set's EVSI to the tolerance. A valuer that `reports_samples` writes this."""
        raise TypeError(f"{type(self).__name__} does not sample.")

    def quick_value(self, sensors: SensorSet, affordable: float = effort.QUICK) -> Estimate:
        """Value a set by `evsi` if that is quick, and else on the common sample."""
        if self.sample and not self.is_computed(sensors, affordable):
            return self.sample.estimate(sensors)
        return self.computed(sensors)

    def steering_value(self, sensors: SensorSet) -> Estimate:
        """Value a set in the way that costs least while its neighbours' `gains` are found."""
        return self.sample.estimate(sensors) if self.sample and sensors else self.computed(sensors)

    def is_within_reach(self, sensors: SensorSet) -> bool:
        """Tell whether `steering_value` would take no more than seconds."""
        if self.sample:
            return self.sample.is_within_reach(sensors)
        return self.effort_of(sensors) <= effort.ONE_ESTIMATE

    def loss(self, sensors: SensorSet, rest: SensorSet, affordable: float) -> Estimate:
        """Return the EVSI that a set has over its subset `rest`."""
        if self.is_computed(sensors, affordable):
            return Estimate(self.evsi(sensors) - self.evsi(rest), 0.0, self.method)
        # The difference of two estimates would drown in their noise; single steps have little.
        loss = 0.0
        for sensor in members(sensors & ~rest):
            loss += self.gains(rest, [sensor])[0]
            rest |= only(sensor)
        return Estimate(loss, math.nan, "sampled")

    def idle_members(self, sensors: SensorSet) -> list[SensorIndex]:
        """Return the members without any one of which the set would be worth the same."""
        nothing = _ROUNDING * self.scale
        if self.is_computed(sensors, effort.QUICK):
            whole = self.evsi(sensors)
            return [s for s in members(sensors) if whole - self.evsi(sensors ^ only(s)) <= nothing]
        if sensors.bit_count() > _LARGEST_SET_CHECKED_FOR_IDLERS:
            return members(sensors & ~union(self.separate_parts()))
        return [s for s in members(sensors) if self.gains(sensors ^ only(s), [s])[0] <= nothing]

    def describe(
        self, sensors: SensorSet, estimate: Estimate, catalogue: SensorCatalogue | None = None
    ) -> SetValue:
        """Price an estimate, by this valuer's catalogue or by another of the same sensors."""
        catalogue = catalogue or self.catalogue
        gross, margin, method = estimate
        interval = None if method == "clt" else (gross, gross)
        if method == "sampled":
            highest = self.evpi.gross + self.evpi.margin
            gross = min(max(gross, 0.0), self.evpi.gross)
            interval = max(gross - margin, 0.0), min(gross + margin, highest)
        cost = catalogue.cost(sensors)
        return SetValue(
            sensors=catalogue.names_in(sensors),
            gross=gross,
            cost=cost,
            net=catalogue.net(gross, cost),
            method=method,
            interval=interval,
        )

    def remarks(self) -> list[str]:
        """Return the notes that a result built on this valuer should carry, each once."""
        return list(dict.fromkeys(self.notes))
