"""Hill climbing over sets: add or drop one sensor at a time, for as long as that pays.

A move takes along whatever the constraints demand. Moves are evaluated lazily, as in Minoux's
accelerated greedy method: they wait in a queue under their old scores, and only the one in front is
scored afresh. Under a budget they are ranked by profit per unit of cost.
"""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from activefusion_solver import effort
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.sets import SensorIndex, SensorSet, holds, members, only
from activefusion_solver.search.valuer import SetValuer

_TIE_BREAK = 1e-9
"""A share of the values so small that a penalty of this size only breaks ties."""


class Move(NamedTuple):
    """The adding or dropping of one sensor."""

    sensor: SensorIndex
    after: SensorSet
    """The set after the move."""
    profit: float
    """The estimated change in net value."""
    extra_cost: float


class HillClimber:
    """Moves from set to set by the valuer's estimates of what each single sensor adds."""

    def __init__(self, valuer: SetValuer, catalogue: SensorCatalogue) -> None:
        self._valuer, self._catalogue = valuer, catalogue
        self.valued = 0
        self.negligible_gain = valuer.tolerance * valuer.evpi.gross / 25
        """A gain this small is taken, but is no reason to look at every sensor again."""
        # Where values tie, prefer the cheaper and then the smaller set, as the ranking does.
        tie_break = _TIE_BREAK * valuer.scale
        highest_cost = max(catalogue.costs, default=0) or 1.0
        self._per_cost = 1.0 if catalogue.priced else tie_break / highest_cost
        self._per_sensor = tie_break / 100

    def toggled(self, chosen: SensorSet, sensor: SensorIndex) -> SensorSet:
        """Drop a member with its dependants, or add an outsider in place of its rivals."""
        catalogue = self._catalogue
        if holds(chosen, sensor):
            return catalogue.without(chosen, only(sensor))
        return self.extended(chosen, catalogue.needs[sensor])

    def extended(self, chosen: SensorSet, added: SensorSet) -> SensorSet:
        """Add the sensors `added`, and drop the members that they are exclusive with."""
        return self._catalogue.without(chosen, self._catalogue.excluded_by(added) & chosen) | added

    def profit(self, old: SensorSet, new: SensorSet) -> float:
        """Estimate the change in net value as a chain of single steps, which has little noise."""
        gain, chosen = 0.0, old
        for sensor in members(old & ~new):
            chosen ^= only(sensor)
            gain -= self._valuer.gains(chosen, [sensor])[0]
        for sensor in members(new & ~old):
            gain += self._valuer.gains(chosen, [sensor])[0]
            chosen ^= only(sensor)
        self.valued += 1
        return float(gain) - self._penalty(old, new)

    def _extra_cost(self, old: SensorSet, new: SensorSet) -> float:
        return self._catalogue.cost(new, old & new) - self._catalogue.cost(old, old & new)

    def _penalty(self, old: SensorSet, new: SensorSet) -> float:
        """Return what a move is charged: its extra cost, and a tie-break for extra sensors."""
        growth = new.bit_count() - old.bit_count()
        return self._per_cost * self._extra_cost(old, new) + self._per_sensor * growth

    def moves(self, chosen: SensorSet, sensors: Sequence[SensorIndex]) -> list[Move]:
        """Score the toggling of each sensor; plain additions are scored in one pass."""
        self._valuer.work.check()
        after = {sensor: self.toggled(chosen, sensor) for sensor in sensors}
        plain = [s for s, new in after.items() if not holds(chosen, s) and new == chosen | only(s)]
        gains = dict(zip(plain, self._valuer.gains(chosen, plain), strict=True))
        self.valued += len(plain)
        self._valuer.work.spent += effort.CLIMBING_MOVE * len(after)
        moves = []
        for sensor, new in after.items():
            if sensor in gains:
                profit = gains[sensor] - self._penalty(chosen, new)
            else:
                profit = self.profit(chosen, new)
            moves.append(Move(sensor, new, profit, self._extra_cost(chosen, new)))
        return moves

    def climb(
        self,
        chosen: SensorSet,
        sensors: Sequence[SensorIndex],
        watch: Callable[[SensorSet], None] | None = None,
    ) -> SensorSet:
        """Toggle `sensors` for as long as that pays and is allowed; `watch` sees each step."""
        visited = {chosen}

        def priority(move: Move) -> float | None:
            if move.profit <= 0 or move.after in visited:
                return None
            if math.isinf(self._catalogue.budget):
                return move.profit
            return move.profit / max(move.extra_cost, _TIE_BREAK * self._catalogue.budget, 1e-300)

        while True:
            gained = 0.0
            for move in self._best_first(chosen, sensors, priority, self._catalogue.allows):
                chosen, gained = move.after, gained + move.profit
                visited.add(chosen)
                if watch:
                    watch(chosen)
            if gained <= self.negligible_gain:
                return chosen

    def repair(self, chosen: SensorSet, kept: SensorSet) -> SensorSet | None:
        """Drop the members that are least worth keeping until the set is allowed.

        Nothing of `kept` is dropped. Return None if no allowed set is reached.
        """
        catalogue = self._catalogue
        over_budget = catalogue.cost(chosen) > catalogue.spending_limit

        def priority(move: Move) -> float | None:
            if holds(move.after, move.sensor):
                return None
            return move.profit / max(-move.extra_cost, 1e-300) if over_budget else move.profit

        if catalogue.allows(chosen):
            return chosen
        drops = self._best_first(
            chosen, members(chosen & ~kept), priority, lambda new: not kept & ~new
        )
        return next((move.after for move in drops if catalogue.allows(move.after)), None)

    def _best_first(
        self,
        chosen: SensorSet,
        sensors: Sequence[SensorIndex],
        priority: Callable[[Move], float | None],
        permits: Callable[[SensorSet], bool],
    ) -> Iterator[Move]:
        """Make and yield the permitted move of highest priority, again and again.

        A move whose priority is None is discarded. One that was scored on an earlier set is scored
        afresh when it comes to the front, and goes back into the queue.
        """
        queue: list[tuple[float, Move, SensorSet]] = []

        def enqueue(candidates: Sequence[SensorIndex]) -> None:
            for move in self.moves(chosen, candidates):
                if (score := priority(move)) is not None:
                    heapq.heappush(queue, (-score, move, chosen))

        enqueue(sensors)
        while queue:
            _, move, scored_on = heapq.heappop(queue)
            if not permits(self.toggled(chosen, move.sensor)):
                continue
            if scored_on == chosen:
                chosen = move.after
                yield move
            else:
                enqueue([move.sensor])
