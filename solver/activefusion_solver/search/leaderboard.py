"""The best sets found so far."""

import math
from bisect import insort

from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.valuer import Estimate

Rank = tuple[float, float, int]
"""Smaller is better: minus the net value, then the cost, then the size."""

_RESOLUTION = 1e-11
_LEAST_SCALE = 1e-100
"""Keeps the largest cost a finite number of steps of the resolution."""


class Leaderboard:
    """Keeps the best `top` sets, and a few runners-up in case estimates are revised."""

    def __init__(
        self,
        catalogue: SensorCatalogue,
        top: int,
        scale: float,
        spare: int = 0,
        floor: float = -math.inf,
    ) -> None:
        self.catalogue, self.top = catalogue, top
        self._capacity = top + spare
        self.resolution = _RESOLUTION * 10 ** math.ceil(math.log10(max(scale or 1.0, _LEAST_SCALE)))
        """Net values closer than this differ by rounding alone, and count as a tie."""
        self._entries: list[tuple[Rank, int]] = []
        self.estimates: dict[int, Estimate] = {}
        self._lowest: Rank = (1 - floor / self.resolution, 0.0, 0)
        self.threshold = self._lowest
        """What a set must beat to be among the top."""

    @property
    def masks(self) -> list[int]:
        return [mask for _, mask in self._entries]

    @property
    def unsure(self) -> list[int]:
        """The sets whose values are sampled, best first."""
        return [mask for mask in self.masks if self.estimates[mask].method == "sampled"]

    @property
    def settled(self) -> dict[int, Estimate]:
        """The other sets, whose values will not be revised."""
        return {mask: e for mask, e in self.estimates.items() if e.method != "sampled"}

    @property
    def least_net(self) -> float:
        """The net value of the last set among the top; minus infinity while there is room."""
        return -self.threshold[0] * self.resolution

    def rank(self, gross: float, cost: float, size: int) -> Rank:
        return -round(self.catalogue.net(gross, cost) / self.resolution), cost, size

    def drop_estimates(self) -> None:
        """Forget the sets whose values are sampled."""
        kept = self.settled
        self._entries, self.estimates, self.threshold = [], {}, self._lowest
        for mask, estimate in kept.items():
            self.offer(mask, estimate)

    def offer(self, mask: int, estimate: Estimate) -> None:
        """Enter an allowed set, or revise its estimate."""
        if mask in self.estimates:
            self._entries = [entry for entry in self._entries if entry[1] != mask]
        self.estimates[mask] = estimate
        cost = float(f"{self.catalogue.cost(mask):.13g}")  # So that 0.1 + 0.2 ties with 0.3.
        insort(self._entries, (self.rank(estimate.gross, cost, mask.bit_count()), mask))
        if len(self._entries) > self._capacity:
            del self.estimates[self._entries.pop()[1]]
        if len(self._entries) >= self.top:
            self.threshold = min(self._entries[self.top - 1][0], self._lowest)
