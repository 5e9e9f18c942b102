"""Hill climbing over sets: add, drop or swap one sensor at a time, for as long as that pays.

A move takes along whatever the constraints demand. Moves are evaluated lazily, as in Minoux's
accelerated greedy method: they wait in a queue under their old scores, and only those in front are
scored afresh. Under a budget they are ranked by profit per unit of cost.
"""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from activefusion_solver import effort
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.sets import SensorIndex, SensorSet, holds, members, only, union
from activefusion_solver.search.valuer import SetValuer

_TIE_BREAK = 1e-9
"""A share of the values so small that a penalty of this size only breaks ties."""
_FIRST_BATCH = 2
_SWAPS_KEPT = 4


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
        tied = union(
            [
                *catalogue.exclusive,
                *(setup.sensors for setup in catalogue.setups),
                *(catalogue.needs[sensor] for sensor in catalogue.prerequisites),
            ]
        )
        self._loose = frozenset(members(catalogue.everything & ~tied))
        """The sensors that come and go alone, at their own price."""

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
        work, costs = self._valuer.work, self._catalogue.costs
        work.check()
        moves, additions = [], []
        for sensor in sensors:
            larger = chosen | only(sensor)
            if sensor in self._loose and larger != chosen:
                additions.append((sensor, larger, costs[sensor]))
                continue
            work.spent += effort.CLIMBING_MOVE
            new = self.toggled(chosen, sensor)
            extra_cost = self._extra_cost(chosen, new)
            if new == larger:
                additions.append((sensor, new, extra_cost))
            else:
                moves.append(Move(sensor, new, self.profit(chosen, new), extra_cost))
        if additions:
            gains = self._valuer.gains(chosen, [sensor for sensor, _, _ in additions])
            moves += [
                Move(sensor, new, gain - self._per_cost * cost - self._per_sensor, cost)
                for (sensor, new, cost), gain in zip(additions, gains, strict=True)
            ]
        self.valued += len(additions)
        work.spent += effort.CLIMBING_MOVE + effort.PLAIN_ADDITION * len(additions)
        return moves

    def climb(
        self,
        chosen: SensorSet,
        sensors: Sequence[SensorIndex],
        watch: Callable[[SensorSet], None] | None = None,
        *,
        thrifty: bool = True,
    ) -> SensorSet:
        """Toggle `sensors` for as long as that pays and is allowed; `watch` sees each step.

        Under a budget a `thrifty` climb goes by profit per unit of cost, and any other by profit.
        """
        budget, visited = self._catalogue.budget, {chosen}

        def priority(move: Move) -> float | None:
            if move.profit <= 0 or move.after in visited:
                return None
            if math.isinf(budget) or not thrifty:
                return move.profit
            return move.profit / max(move.extra_cost, _TIE_BREAK * budget, 1e-300)

        while True:
            gained = 0.0
            for move in self._best_first(chosen, sensors, priority, self._catalogue.allows):
                chosen, gained = move.after, gained + move.profit
                visited.add(chosen)
                if watch:
                    watch(chosen)
            if gained <= self.negligible_gain:
                return chosen

    def swaps(
        self, chosen: SensorSet, member: SensorIndex, sensors: Sequence[SensorIndex]
    ) -> list[tuple[SensorSet, float]]:
        """Return the best few allowed sets with one of `sensors` for `member`, with profits."""
        rest = self.toggled(chosen, member)
        outsiders = [sensor for sensor in sensors if chosen | only(sensor) != chosen]
        # Putting the member back is scored in the same pass as its rivals, and so with their noise.
        moves = self.moves(rest, [member, *self._that_fit(rest, outsiders)])
        back = next(move for move in moves if move.sensor == member)
        loss = back.profit if back.after == chosen else self.profit(rest, chosen)
        moves.sort(key=lambda move: -move.profit)
        allowed = (m for m in moves if m.after != chosen and self._catalogue.allows(m.after))
        # A swap that only ties is not worth making.
        return [(m.after, m.profit - loss - self._per_sensor) for m in islice(allowed, _SWAPS_KEPT)]

    def _that_fit(self, chosen: SensorSet, sensors: Sequence[SensorIndex]) -> Sequence[SensorIndex]:
        """Leave out the outsiders for which there is plainly no room or no money."""
        catalogue = self._catalogue
        if chosen.bit_count() >= catalogue.max_size:
            left_to_spend = -math.inf
        elif math.isfinite(catalogue.budget):
            left_to_spend = catalogue.spending_limit - catalogue.cost(chosen)
        else:
            return sensors
        inside, costs, loose = set(members(chosen)), catalogue.costs, self._loose
        return [s for s in sensors if costs[s] <= left_to_spend or s in inside or s not in loose]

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
        afresh when it comes to the front, and goes back into the queue. Twice as many are taken
        each time that none of them stays in front, since one pass over many is cheaper than many.
        """
        queue: list[tuple[float, Move, SensorSet]] = []

        def enqueue(candidates: Sequence[SensorIndex]) -> None:
            for move in self.moves(chosen, self._that_fit(chosen, candidates)):
                if (score := priority(move)) is not None:
                    heapq.heappush(queue, (-score, move, chosen))

        enqueue(sensors)
        batch = _FIRST_BATCH
        while queue:
            stale: list[SensorIndex] = []
            while queue and queue[0][2] != chosen and len(stale) < batch:
                stale.append(heapq.heappop(queue)[1].sensor)
            if stale:
                enqueue(stale)
                batch *= 2
            elif permits((move := heapq.heappop(queue)[1]).after):
                chosen, batch = move.after, _FIRST_BATCH
                yield move
