"""The best sets found so far, in the order of the final ranking.

Every search offers its sets here, so there is an answer whenever it is stopped. The last of the top
sets is the incumbent against which branch and bound prunes.
"""

import math
from bisect import insort

from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.sets import SensorSet
from activefusion_solver.search.valuer import Estimate

Rank = tuple[float, float, int]
"""Smaller is better: minus the net value, then the cost, then the size."""

_RESOLUTION = 1e-11
_LEAST_VALUE_SIZE = 1e-100
"""Keeps the largest cost a finite number of steps of the resolution."""


class Leaderboard:
    """Keeps the best `top` sets, and a few runners-up in case estimates are revised."""

    def __init__(
        self,
        catalogue: SensorCatalogue,
        top: int,
        value_size: float,
        spare: int = 0,
        floor: float = -math.inf,
    ) -> None:
        """`value_size` sets what counts as a tie, and a set must net `floor` to be sought."""
        self.catalogue, self.top = catalogue, top
        self._capacity = top + spare
        magnitude = math.ceil(math.log10(max(value_size or 1.0, _LEAST_VALUE_SIZE)))
        self.resolution = _RESOLUTION * 10**magnitude
        """Net values closer than this differ by rounding alone, and count as a tie."""
        self._entries: list[tuple[Rank, SensorSet]] = []
        self.estimates: dict[SensorSet, Estimate] = {}
        self._lowest: Rank = (1 - floor / self.resolution, 0.0, 0)
        self.threshold = self._lowest
        """What a set must beat to be among the top."""

    @property
    def sets(self) -> list[SensorSet]:
        """All the sets that are kept, best first."""
        return [sensors for _, sensors in self._entries]

    @property
    def sampled_sets(self) -> list[SensorSet]:
        """The sets whose values are sampled, best first."""
        return [sensors for sensors in self.sets if self.estimates[sensors].method == "sampled"]

    @property
    def bracketed_sets(self) -> list[SensorSet]:
        """The sets whose values are bracketed, best first."""
        return [sensors for sensors in self.sets if self.estimates[sensors].method == "grid"]

    @property
    def computed(self) -> dict[SensorSet, Estimate]:
        """The sets whose values are not sampled, and so will not be revised."""
        return {s: e for s, e in self.estimates.items() if e.method != "sampled"}

    @property
    def least_net(self) -> float:
        """The net value of the last set among the top; minus infinity while there is room."""
        return -self.threshold[0] * self.resolution

    def net_of(self, sensors: SensorSet) -> float:
        """Return the net value of a set that is kept."""
        return self.catalogue.net(self.estimates[sensors].gross, self.catalogue.cost(sensors))

    def rank(self, gross: float, cost: float, size: int) -> Rank:
        """Return the key by which a set with this gross value, cost and size is sorted."""
        return self.rank_of_net(self.catalogue.net(gross, cost), cost, size)

    def rank_of_net(self, net: float, cost: float, size: int) -> Rank:
        return -round(net / self.resolution), cost, size

    def drop_estimates(self) -> None:
        """Forget the sets whose values are sampled."""
        kept = self.computed
        self._entries, self.estimates, self.threshold = [], {}, self._lowest
        for sensors, estimate in kept.items():
            self.offer(sensors, estimate)

    def offer(self, sensors: SensorSet, estimate: Estimate) -> None:
        """Enter an allowed set, or revise its estimate."""
        if sensors in self.estimates:
            self._entries = [entry for entry in self._entries if entry[1] != sensors]
        self.estimates[sensors] = estimate
        cost = float(f"{self.catalogue.cost(sensors):.13g}")  # So that 0.1 + 0.2 ties with 0.3.
        insort(self._entries, (self.rank(estimate.gross, cost, sensors.bit_count()), sensors))
        if len(self._entries) > self._capacity:
            del self.estimates[self._entries.pop()[1]]
        if len(self._entries) >= self.top:
            self.threshold = min(self._entries[self.top - 1][0], self._lowest)
