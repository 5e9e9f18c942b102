"""Hill climbing over sets: add or drop one sensor, with whatever the constraints drag along."""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.sets import members
from activefusion_solver.value.common_sample import Judge

_NUDGE = 1e-9
_EFFORT_OF_A_MOVE = 20_000


class Move(NamedTuple):
    sensor: int
    mask: int
    """The set after the move."""
    profit: float
    extra_cost: float


class HillClimber:
    def __init__(self, judge: Judge, catalogue: SensorCatalogue) -> None:
        self._judge, self._catalogue = judge, catalogue
        self.valued = 0
        self.trifle = judge.valuer.tolerance * judge.valuer.evpi.gross / 25
        """A gain this small is taken, but is no reason to look at every sensor again."""
        # Where values tie, prefer the cheaper and then the smaller set, as the ranking does.
        scale = _NUDGE * judge.valuer.scale
        self._per_cost = (
            1.0 if catalogue.priced else scale / (max(catalogue.costs, default=0) or 1.0)
        )
        self._per_sensor = scale / 100

    def toggled(self, mask: int, sensor: int) -> int:
        """Drop a member with its dependants, or add an outsider in place of its rivals."""
        catalogue = self._catalogue
        if mask >> sensor & 1:
            return catalogue.without(mask, 1 << sensor)
        return self.extended(mask, catalogue.needs[sensor])

    def extended(self, mask: int, added: int) -> int:
        return self._catalogue.without(mask, self._catalogue.excluded_by(added) & mask) | added

    def profit(self, old: int, new: int) -> float:
        """Estimate the change in net value as a chain of single steps, which has little noise."""
        gain, mask = 0.0, old
        for sensor in members(old & ~new):
            mask ^= 1 << sensor
            gain -= self._judge.gains(mask, [sensor])[0]
        for sensor in members(new & ~old):
            gain += self._judge.gains(mask, [sensor])[0]
            mask ^= 1 << sensor
        self.valued += 1
        return float(gain) - self._burden(old, new)

    def _extra_cost(self, old: int, new: int) -> float:
        return self._catalogue.cost(new, old & new) - self._catalogue.cost(old, old & new)

    def _burden(self, old: int, new: int) -> float:
        growth = new.bit_count() - old.bit_count()
        return self._per_cost * self._extra_cost(old, new) + self._per_sensor * growth

    def moves(self, mask: int, sensors: Sequence[int]) -> list[Move]:
        """Score the toggling of each sensor; plain additions are scored in one pass."""
        self._judge.valuer.work.check()
        after = {sensor: self.toggled(mask, sensor) for sensor in sensors}
        plain = [s for s, new in after.items() if new > mask and new ^ mask == 1 << s]
        gains = dict(zip(plain, self._judge.gains(mask, plain).tolist(), strict=True))
        self.valued += len(plain)
        self._judge.charge(_EFFORT_OF_A_MOVE * len(after))
        return [
            Move(
                sensor,
                new,
                gains[sensor] - self._burden(mask, new)
                if sensor in gains
                else self.profit(mask, new),
                self._extra_cost(mask, new),
            )
            for sensor, new in after.items()
        ]

    def climb(
        self, mask: int, sensors: Sequence[int], watch: Callable[[int], None] | None = None
    ) -> int:
        """Toggle `sensors` for as long as that pays and is allowed; `watch` sees each step."""
        visited = {mask}

        def urgency(move: Move) -> float | None:
            if move.profit <= 0 or move.mask in visited:
                return None
            if math.isinf(self._catalogue.budget):
                return move.profit
            return move.profit / max(move.extra_cost, _NUDGE * self._catalogue.budget, 1e-300)

        while True:
            gained = 0.0
            for move in self._best_first(mask, sensors, urgency, self._catalogue.allows):
                mask, gained = move.mask, gained + move.profit
                visited.add(mask)
                if watch:
                    watch(mask)
            if gained <= self.trifle:
                return mask

    def repair(self, mask: int, kept: int) -> int | None:
        """Drop what is least worth its room, but nothing of `kept`, until the set is allowed."""
        catalogue = self._catalogue
        over_budget = catalogue.cost(mask) > catalogue.spending_limit

        def urgency(move: Move) -> float | None:
            if move.mask >> move.sensor & 1:
                return None
            return move.profit / max(-move.extra_cost, 1e-300) if over_budget else move.profit

        if catalogue.allows(mask):
            return mask
        drops = self._best_first(mask, members(mask & ~kept), urgency, lambda new: not kept & ~new)
        return next((move.mask for move in drops if catalogue.allows(move.mask)), None)

    def _best_first(
        self,
        mask: int,
        sensors: Sequence[int],
        urgency: Callable[[Move], float | None],
        permits: Callable[[int], bool],
    ) -> Iterator[Move]:
        """Make the most urgent move again and again, scoring afresh only the one in front."""
        queue: list[tuple[float, Move, int]] = []

        def enqueue(candidates: Sequence[int]) -> None:
            for move in self.moves(mask, candidates):
                if (score := urgency(move)) is not None:
                    heapq.heappush(queue, (-score, move, mask))

        enqueue(sensors)
        while queue:
            _, move, scored_on = heapq.heappop(queue)
            if not permits(self.toggled(mask, move.sensor)):
                continue
            if scored_on == mask:
                mask = move.mask
                yield move
            else:
                enqueue([move.sensor])
