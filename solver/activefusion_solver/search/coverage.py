"""A bound that sees costs, where the gross value is at most a weighted coverage.

Each item has a weight, which a set earns unless all its sensors miss the item. With the strength
a = −log(miss), the share earned is 1 − exp(−Σ a). That is concave, so it lies under its tangent at
any point, and the tangent is a sum over sensors: a size limit takes the largest terms, prices come
straight off, and a budget is a knapsack. This is Lagrangian relaxation, with the tangent's
intercept as an item's multiplier. Any multipliers give a true bound, and subgradient steps look for
the lowest.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from activefusion_solver import effort
from activefusion_solver.effort import WorkBudget
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.sets import SensorSet, members, numbered, only, set_of

Array = NDArray[np.float64]

_CERTAIN = 40.0
"""The strength of a sensor that never misses; exp(−40) is lost in rounding."""
_NEAREST, _FARTHEST = 1e-4, 20.0
_TOUCHING_POINTS = np.geomspace(_NEAREST / 2, _FARTHEST + 1, 200)
_INTERCEPTS = 1 - np.exp(-_TOUCHING_POINTS) * (1 + _TOUCHING_POINTS)
_STEPS_AT_THE_ROOT = 300
_STEPS_AT_A_NODE = 24
_STEPS_BEFORE_HALVING = 4
_MOMENTUM = 0.7
"""Each step keeps this much of the last, which stops the steps from zigzagging."""
_AIM_BELOW = 0.0005
"""Steps aim this share of the EVPI below their target, so as to pass it."""
_MULTIPLIERS_KEPT = 2**23
_ROUNDING = 1e-13


class Coverage(NamedTuple):
    """Items to be covered. A set leaves a loss of at least Σ weight · Π miss."""

    weights: Array
    misses: Array
    """[item, sensor]: the chance that the sensor misses the item."""

    def loss_left(self, sensors: SensorSet) -> float:
        return float(self.weights @ self.misses[:, members(sensors)].prod(axis=1))


class _Solution(NamedTuple):
    """The relaxed problem's answer under some multipliers."""

    bound: float
    intercepts: Array
    terms: Array
    """What each sensor adds to the bound if it is taken."""
    taken: Array
    """The share of each sensor that is taken."""


class CoverageBound:
    """A `NetBound` for gross values of at most `evpi` less the loss that a coverage leaves."""

    def __init__(
        self,
        coverage: Coverage,
        evpi: float,
        catalogue: SensorCatalogue,
        least_net: float,
        work: WorkBudget,
    ) -> None:
        """Some allowed set nets `least_net`; the steps aim at that."""
        self._coverage, self._catalogue, self._work = coverage, catalogue, work
        self._evpi = evpi * (1 + _ROUNDING)
        self._costs = np.array(catalogue.costs)
        # Most sensors cover few items, so only the entries that are not sure misses are kept.
        self._items, self._sensors = np.nonzero(coverage.misses < 1)
        self._hits = 1 - coverage.misses[self._items, self._sensors]
        with np.errstate(divide="ignore"):
            self._strengths = np.minimum(-np.log1p(-self._hits), _CERTAIN)
        affordable = work.allowance(0.05) / self._effort_of_a_step(len(self._hits))
        steps = int(
            min(_STEPS_AT_THE_ROOT, affordable, effort.ONE_CLIMB / (len(self._hits) + 1) / 20)
        )
        halfway = np.full(len(coverage.weights), 0.5)
        root = self._lowest(catalogue.required, catalogue.optional, halfway, least_net, steps + 1)
        self.ceiling = root.bound
        """No allowed set nets more."""
        self.favourite = catalogue.required | set_of(
            s for s, share in numbered(root.taken) if share == 1
        )
        """The set that the relaxation takes, which may break constraints."""
        worth = root.terms / self._shares_of_the_limits()
        self.order = sorted(members(catalogue.optional), key=lambda sensor: -worth[sensor])
        self._first_intercepts = root.intercepts
        self._intercepts: dict[SensorSet, Array] = {}
        """The best multipliers found for each set of chosen sensors, from which the next begin."""

    def __call__(self, chosen: SensorSet, free: SensorSet, decided: int, to_beat: float) -> float:
        start = self._intercepts.get(chosen)
        if start is None:
            parent = chosen & ~only(self.order[decided - 1]) if decided else chosen
            start = self._intercepts.get(parent, self._first_intercepts)
        found = self._lowest(chosen, free, start, to_beat, _STEPS_AT_A_NODE if free else 1)
        if found.bound > to_beat:
            if len(self._intercepts) * len(start) > _MULTIPLIERS_KEPT:
                self._intercepts.clear()
            self._intercepts[chosen] = found.intercepts
        return min(found.bound, self.ceiling)

    def _lowest(
        self, chosen: SensorSet, free: SensorSet, intercepts: Array, target: float, steps: int
    ) -> _Solution:
        """Take Polyak's subgradient steps, and stop early if the bound falls to `target`."""
        catalogue, count = self._catalogue, len(self._costs)
        weights = self._coverage.weights * self._coverage.misses[:, members(chosen)].prod(axis=1)
        knapsack = _Knapsack(catalogue, self._costs, chosen, free)
        is_live = knapsack.is_free[self._sensors] & (weights > 0)[self._items]
        items, sensors = self._items[is_live], self._sensors[is_live]
        hits, strengths, stakes = self._hits[is_live], self._strengths[is_live], weights[items]
        prices = self._costs if catalogue.priced else 0.0
        certain = catalogue.net(self._evpi - weights.sum(), catalogue.cost(chosen))
        self._work.spent += effort.COVERAGE_STEP + effort.TABLE_CELL * len(is_live)
        patience = max(_STEPS_BEFORE_HALVING, steps // 20)
        best, boldness, stalled, direction = None, 1.0, 0, np.zeros(len(weights))
        for _ in range(steps):
            self._work.check()
            self._work.spent += self._effort_of_a_step(len(items))
            points = np.interp(intercepts, _INTERCEPTS, _TOUCHING_POINTS)
            slopes = np.exp(-points)
            intercepts = 1 - slopes * (1 + points)
            # A sensor that reaches past the touching point adds its own height above the intercept.
            reach = strengths / points[items]
            adds = np.where(reach < 1, slopes[items] * strengths, hits - intercepts[items])
            terms = np.bincount(sensors, stakes * adds, count) - prices
            taken = knapsack.fill(terms)
            bound = float(certain + weights @ intercepts + terms @ taken) if free else certain
            if best is None or bound < best.bound:
                best, stalled = _Solution(bound, intercepts, terms, taken), 0
            elif (stalled := stalled + 1) == patience:
                boldness, stalled = boldness / 2, 0
            excess = np.bincount(items, taken[sensors] * np.minimum(reach, 1), len(weights)) - 1.0
            direction = excess + _MOMENTUM * direction
            direction[np.where(direction > 0, points >= _FARTHEST, points <= _NEAREST)] = 0
            length = weights @ direction**2
            if bound <= target or not length:
                break
            gap = min(bound - target + self._evpi * _AIM_BELOW, self._evpi / 4)
            intercepts = intercepts + boldness * gap / length * direction
        assert best is not None
        return best

    def _shares_of_the_limits(self) -> Array:
        """Return how much of the budget or of the size limit each sensor takes, up to a factor."""
        catalogue = self._catalogue
        if not 0 < catalogue.budget < math.inf:
            return np.ones_like(self._costs)
        return np.maximum(self._costs / catalogue.budget, 1 / min(catalogue.max_size, 1e6))

    @staticmethod
    def _effort_of_a_step(entries: int) -> float:
        return effort.COVERAGE_STEP + effort.COVERAGE_ENTRY * entries


class _Knapsack:
    """The room and the money that are left for the sensors `free`, once `chosen` is paid for."""

    def __init__(
        self, catalogue: SensorCatalogue, costs: Array, chosen: SensorSet, free: SensorSet
    ) -> None:
        self._money = max(catalogue.spending_limit - catalogue.cost(chosen), 0.0)
        self.is_free = np.zeros(len(costs), dtype=bool)
        self.is_free[members(free)] = True
        self._free = np.flatnonzero(self.is_free)
        self._costs = np.maximum(costs[self._free], 1e-100)
        fitting = np.searchsorted(np.cumsum(np.sort(costs[self._free])), self._money, side="right")
        self._room = int(max(min(catalogue.max_size - chosen.bit_count(), int(fitting)), 0))

    def fill(self, terms: Array) -> Array:
        """Return the best shares of the sensors under the tighter of the two limits alone."""
        worth = np.maximum(terms[self._free], 0)
        shares = np.zeros(len(worth))
        shares[np.argsort(-worth, kind="stable")[: self._room]] = 1
        if shares @ self._costs > self._money + 1e-90:
            order = np.argsort(-worth / self._costs, kind="stable")
            costs, by_money = self._costs[order], np.empty(len(worth))
            by_money[order] = np.clip((self._money + 1e-90 - np.cumsum(costs)) / costs + 1, 0, 1)
            shares = min(shares, by_money, key=worth.__matmul__)
        taken = np.zeros(len(terms))
        taken[self._free] = shares * (worth > 0)
        return taken
