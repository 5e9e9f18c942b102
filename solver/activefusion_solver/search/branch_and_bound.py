"""Best-first branch and bound for the top sets.

A node holds the sets that contain `chosen` and take the rest from `free`. Gross value never falls
when a sensor is added, so none of them nets more than gross(chosen ∪ free) − cost(chosen).

A valuer may have a far tighter bound that sees costs. The search then follows the valuer's order of
sensors, and now and then dives along the best bounds to a whole set, to have good ones early. A
`GuidingBound` chooses the next sensor itself, and strikes out those that cannot earn a place.
"""

import heapq
import math
from bisect import bisect_right
from itertools import accumulate, count
from operator import or_
from typing import NamedTuple

from activefusion_solver import effort
from activefusion_solver.effort import WorkBudget
from activefusion_solver.search.bounds import Bounds
from activefusion_solver.search.independent_parts import IndependentParts
from activefusion_solver.search.leaderboard import Leaderboard, Rank
from activefusion_solver.search.pace import Pace
from activefusion_solver.search.sets import (
    NO_SENSORS,
    SensorIndex,
    SensorSet,
    holds,
    members,
    only,
    set_of,
)
from activefusion_solver.search.valuer import GuidingBound

_WORTH_ONE_PASS = 8
"""With this many sensors for a set's last place, valuing them together beats branching."""
_MOST_OPEN_NODES = 1_500_000
_NO_SET = ~NO_SENSORS
"""Equal to no real set. It marks a bound that was computed for none."""


class _Node(NamedTuple):
    """A family of sets: those that contain `chosen` and take the rest from `free`."""

    rank: Rank
    """The best that any of its sets could have."""
    serial: int
    """Falls with each node, so that among equals the search goes deep."""
    chosen: SensorSet
    free: SensorSet
    start: int
    """No sensor before this place in the order is free."""
    gross: float
    """A bound on the gross value of its sets."""
    tight: bool
    """That bound is its own, and not one inherited from a larger set."""


class BranchAndBound:
    """Fills a leaderboard by always opening the node whose bound on the net value is highest."""

    def __init__(self, board: Leaderboard, bounds: Bounds, parts: IndependentParts) -> None:
        self._board, self._bounds, self._parts = board, bounds, parts
        self._catalogue = catalogue = board.catalogue
        by_cost = sorted(members(catalogue.offered), key=catalogue.costs.__getitem__)
        # Expensive sensors first: taking one lowers the bound most.
        self._order = bounds.net.order if bounds.net else by_cost[::-1]
        self._guide = bounds.net if isinstance(bounds.net, GuidingBound) else None
        self._prices = [catalogue.costs[sensor] for sensor in by_cost]
        self._cheapest = list(accumulate(map(only, by_cost), or_, initial=NO_SENSORS))
        """Entry k is the set of the k cheapest sensors."""
        self._serials = count(0, -1)
        self._open: list[_Node] = []
        self._dive: _Node | None = None
        """An open node that is kept out of the heap, because it is the next to be opened."""
        self._completed: set[SensorSet] = set()
        chosen = catalogue.required
        cost = catalogue.cost(chosen)
        self._open += self._node(chosen, catalogue.optional, 0, cost, bounds.ceiling, _NO_SET)
        self._first_rank = self._open[0].rank[0] if self._open else 0

    @property
    def finished(self) -> bool:
        return not (self._open or self._dive)

    @property
    def upper_bound(self) -> float:
        """The most that a set not yet ruled on could net."""
        ranks = [node.rank[0] for node in (*self._open[:1], self._dive) if node]
        return -min(ranks, default=math.inf) * self._board.resolution

    def run(self, work: WorkBudget) -> None:
        """Search until finished, or until the allowance of effort or of nodes is spent."""
        board, bounds = self._board, self._bounds
        pace = Pace(bounds, board) if bounds.net else None
        for step in count():
            for sensors in self._guide.good_sets() if self._guide else ():
                if self._catalogue.allows(sensors):
                    bounds.settle(sensors, board)
            if self._open and self._open[0].rank >= board.threshold:
                self._open.clear()
            if self.finished:
                return
            if step % bounds.steps_between_checks == 0:
                gap = board.threshold[0] - self._first_rank
                closed = (self._open[0].rank[0] - self._first_rank) if self._open else 0
                work.check(closed / gap if gap else None)
                if bounds.exhausted or len(self._open) > _MOST_OPEN_NODES:
                    return
            if pace and not self._dive:
                if pace.should_end(self.upper_bound):
                    return
                if pace.should_dive():
                    self._dive = heapq.heappop(self._open)
            # A node stays open until its children are known, so that no stop can lose it.
            children = self._expand(self._dive or self._open[0])
            if self._dive:
                children.sort(reverse=True)
                self._dive = children.pop() if children else None
            elif children:
                heapq.heapreplace(self._open, children.pop())
            else:
                heapq.heappop(self._open)
            for child in children:
                heapq.heappush(self._open, child)

    def _expand(self, node: _Node) -> list[_Node]:
        """Return the nodes that take a node's place."""
        (_, cost, _), _, chosen, free, start, gross, tight = node
        if not self._guide and (completions := self._completions(node)):
            return self._complete(node, completions)
        if not (tight or self._bounds.net):
            return self._tightened(chosen, free, start, cost, gross)
        if free:
            return self._divide(node)
        self._bounds.settle(chosen, self._board)
        return []

    def _tightened(
        self, chosen: SensorSet, free: SensorSet, start: int, cost: float, gross: float
    ) -> list[_Node]:
        """Return a node with a bound of its own, in place of the inherited `gross`."""
        gross = min(gross, self._bounds.upper(chosen | free, free))
        return self._node(chosen, free, start, cost, gross, chosen | free)

    def _completions(self, node: _Node) -> dict[SensorIndex, float]:
        """If a node has room for just one of many sensors, return its EVSI with each of them.

        One pass over the sensors is quicker than branching on each. It is made once for each
        `chosen`.
        """
        if node.free.bit_count() < _WORTH_ONE_PASS or node.chosen in self._completed:
            return {}
        catalogue, (_, cost, size) = self._catalogue, node.rank
        if size + 1 < catalogue.max_size and cost + 2 * self._prices[0] <= catalogue.spending_limit:
            return {}
        self._completed.add(node.chosen)
        return self._bounds.completions(node.chosen, node.free)

    def _complete(self, node: _Node, completions: dict[SensorIndex, float]) -> list[_Node]:
        """Return a node for each set that was valued, and one for all that are left."""
        (_, cost, _), _, chosen, free, start, gross, _ = node
        nodes = []
        for sensor, value in completions.items():
            nodes += self._take(
                sensor, chosen, only(sensor), start, cost, value, chosen | only(sensor)
            )
        return nodes + self._node(chosen, free & ~set_of(completions), start, cost, gross, _NO_SET)

    def _divide(self, node: _Node) -> list[_Node]:
        """Return a node without the next free sensor, and one with it."""
        (_, cost, _), _, chosen, free, place, gross, tight = node
        valued = chosen | free if tight else _NO_SET
        if self._guide:
            free, sensor = self._guide.branch(chosen, free, self._board.least_net)
            if sensor is None:
                return self._node(chosen, free, place, cost, gross, _NO_SET)
        else:
            while not holds(free, self._order[place]):
                place += 1
            sensor = self._order[place]
        rest = free & ~self._catalogue.dependants[sensor]
        if self._bounds.net or self._parts.parts:
            without = self._node(chosen, rest, place + 1, cost, gross, valued)
        else:  # It would inherit the highest bound, and so be opened next in any case.
            without = self._tightened(chosen, rest, place + 1, cost, gross)
        return without + self._take(sensor, chosen, free, place + 1, cost, gross, valued)

    def _take(
        self,
        sensor: SensorIndex,
        chosen: SensorSet,
        free: SensorSet,
        start: int,
        cost: float,
        gross: float,
        valued: SensorSet,
    ) -> list[_Node]:
        """Return the node in which `sensor` and its prerequisites are chosen, if they are free."""
        catalogue = self._catalogue
        added = catalogue.needs[sensor] & ~chosen
        if added & ~free:
            return []
        if added == only(sensor) and not catalogue.setups:
            cost, rivals = cost + catalogue.costs[sensor], catalogue.rivals[sensor]
        else:
            cost, rivals = cost + catalogue.cost(added, chosen), catalogue.excluded_by(added)
        free = catalogue.without(free, rivals) if rivals else free
        return self._node(chosen | added, free & ~added, start, cost, gross, valued)

    def _node(
        self,
        chosen: SensorSet,
        free: SensorSet,
        start: int,
        cost: float,
        gross: float,
        valued: SensorSet,
    ) -> list[_Node]:
        """Return a node whose bound `gross` is that of the set `valued`, unless it is ruled out."""
        catalogue, board = self._catalogue, self._board
        size = chosen.bit_count()
        shortfall = self._parts.shortfall(chosen, free) if self._parts.parts else 0.0
        net = catalogue.net(gross - shortfall, cost)
        rank = board.rank_of_net(net, cost, size)
        left_to_spend = catalogue.spending_limit - cost
        if left_to_spend < 0 or size > catalogue.max_size or rank >= board.threshold:
            return []
        if catalogue.priced:
            # A sensor is out of reach, too, if its price would push the bound below the top sets.
            left_to_spend = min(left_to_spend, gross - cost - board.least_net + board.resolution)
        if size < catalogue.max_size:
            free &= self._cheapest[bisect_right(self._prices, left_to_spend)]
        else:
            free = NO_SENSORS
        tight = chosen | free == valued
        if self._bounds.net and not (tight and not free):
            self._bounds.valuer.work.spent += effort.BOUNDED_NODE
            net = min(net, self._bounds.net(chosen, free, start, board.least_net))
            if math.isinf(net) or (rank := board.rank_of_net(net, cost, size)) >= board.threshold:
                return []
        return [_Node(rank, next(self._serials), chosen, free, start, gross, tight)]
