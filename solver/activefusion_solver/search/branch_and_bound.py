"""Best-first branch and bound for the top sets.

A node holds the sets that contain `chosen` and take the rest from `free`. Gross value never falls
when a sensor is added, so none of them nets more than gross(chosen ∪ free) − cost(chosen).
"""

import heapq
import math
from bisect import bisect_right
from itertools import accumulate, count
from operator import or_
from typing import NamedTuple

from activefusion_solver.effort import WorkBudget
from activefusion_solver.search.bounds import Bounds
from activefusion_solver.search.independent_parts import IndependentParts
from activefusion_solver.search.leaderboard import Leaderboard, Rank
from activefusion_solver.search.sets import members, set_of

_WORTH_ONE_PASS = 8
"""With this many sensors for a set's last place, valuing them together beats branching."""
_MOST_OPEN_NODES = 1_500_000
_NO_SET = -1


class _Node(NamedTuple):
    rank: Rank
    """The best that any of its sets could have."""
    serial: int
    """Falls with each node, so that among equals the search goes deep."""
    chosen: int
    free: int
    start: int
    """No sensor before this place in the order is free."""
    gross: float
    """A bound on the gross value of its sets."""
    tight: bool
    """That bound is its own, and not one inherited from a larger set."""


class BranchAndBound:
    def __init__(self, board: Leaderboard, bounds: Bounds, parts: IndependentParts) -> None:
        self._board, self._bounds, self._parts = board, bounds, parts
        self._catalogue = catalogue = board.catalogue
        by_cost = sorted(members(catalogue.offered), key=catalogue.costs.__getitem__)
        # Dear sensors first: taking one lowers the bound most.
        self._order = by_cost[::-1]
        self._prices = [catalogue.costs[sensor] for sensor in by_cost]
        self._cheapest = list(accumulate((1 << sensor for sensor in by_cost), or_, initial=0))
        self._serials = count(0, -1)
        self._open: list[_Node] = []
        self._completed: set[int] = set()
        chosen = catalogue.required
        self._push(chosen, catalogue.optional, 0, catalogue.cost(chosen), bounds.scale, _NO_SET)
        self._first = self._open[0].rank[0] if self._open else 0

    @property
    def finished(self) -> bool:
        return not self._open

    @property
    def upper_bound(self) -> float:
        """The most that a set not yet ruled on could net."""
        return -self._open[0].rank[0] * self._board.resolution if self._open else -math.inf

    def run(self, work: WorkBudget) -> None:
        """Search until finished, or until the allowance of effort or of nodes is spent."""
        for step in count():
            if not self._open or self._open[0].rank >= self._board.threshold:
                self._open.clear()
                return
            if step % self._bounds.steps_between_checks == 0:
                gap = self._board.threshold[0] - self._first
                work.check((self._open[0].rank[0] - self._first) / gap if gap else None)
                if self._bounds.exhausted or len(self._open) > _MOST_OPEN_NODES:
                    return
            self._expand(self._open[0])

    def _expand(self, node: _Node) -> None:
        """Replace the best node. It leaves the heap after the slow part, so no stop can lose it."""
        (_, cost, _), _, chosen, free, start, gross, tight = node
        if completions := self._completions(node):
            heapq.heappop(self._open)
            self._complete(node, completions)
        elif not tight:
            gross = min(gross, self._bounds.upper(chosen | free, free))
            heapq.heappop(self._open)
            self._push(chosen, free, start, cost, gross, chosen | free)
        elif free:
            heapq.heappop(self._open)
            self._divide(node)
        else:
            self._bounds.settle(chosen, self._board)
            heapq.heappop(self._open)

    def _completions(self, node: _Node) -> dict[int, float]:
        """If a node has room for just one of many sensors, value it with each, once."""
        if node.free.bit_count() < _WORTH_ONE_PASS or node.chosen in self._completed:
            return {}
        catalogue, (_, cost, size) = self._catalogue, node.rank
        if size + 1 < catalogue.max_size and cost + 2 * self._prices[0] <= catalogue.spending_limit:
            return {}
        self._completed.add(node.chosen)
        return self._bounds.completions(node.chosen, node.free)

    def _complete(self, node: _Node, completions: dict[int, float]) -> None:
        """Open a node for each set that was valued, and one for all that are left."""
        (_, cost, _), _, chosen, free, start, gross, _ = node
        for sensor, value in completions.items():
            self._take(sensor, chosen, 1 << sensor, start, cost, value, chosen | 1 << sensor)
        self._push(chosen, free & ~set_of(completions), start, cost, gross, _NO_SET)

    def _divide(self, node: _Node) -> None:
        """Open a node without the next free sensor, and one with it."""
        (_, cost, _), _, chosen, free, place, gross, _ = node
        while not free >> self._order[place] & 1:
            place += 1
        sensor = self._order[place]
        rest = free & ~self._catalogue.dependants[sensor]
        self._push(chosen, rest, place + 1, cost, gross, chosen | free)
        self._take(sensor, chosen, free, place + 1, cost, gross, chosen | free)

    def _take(
        self,
        sensor: int,
        chosen: int,
        free: int,
        start: int,
        cost: float,
        gross: float,
        valued: int,
    ) -> None:
        """Open the node in which `sensor` and its prerequisites are chosen, if they are free."""
        catalogue = self._catalogue
        added = catalogue.needs[sensor] & ~chosen
        if added & ~free:
            return
        if added == 1 << sensor and not catalogue.setups:
            cost, rivals = cost + catalogue.costs[sensor], catalogue.rivals[sensor]
        else:
            cost, rivals = cost + catalogue.cost(added, chosen), catalogue.excluded_by(added)
        free = catalogue.without(free, rivals) if rivals else free
        self._push(chosen | added, free & ~added, start, cost, gross, valued)

    def _push(
        self, chosen: int, free: int, start: int, cost: float, gross: float, valued: int
    ) -> None:
        """Open a node whose bound `gross` is that of the set `valued`, unless it is ruled out."""
        catalogue, board = self._catalogue, self._board
        size = chosen.bit_count()
        shortfall = self._parts.shortfall(chosen, free) if self._parts.parts else 0.0
        rank = board.rank(gross - shortfall, cost, size)
        slack = catalogue.spending_limit - cost
        if slack < 0 or size > catalogue.max_size or rank >= board.threshold:
            return
        if catalogue.priced:
            slack = min(slack, gross - cost - board.least_net + board.resolution)
        free &= (
            self._cheapest[bisect_right(self._prices, slack)] if size < catalogue.max_size else 0
        )
        node = _Node(rank, next(self._serials), chosen, free, start, gross, chosen | free == valued)
        heapq.heappush(self._open, node)
