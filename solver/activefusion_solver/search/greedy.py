"""Algorithm 1 of Liao and Ji (2006): try all small sets, and grow each of size m greedily."""

from itertools import combinations
from math import comb

from activefusion_solver.effort import CHEAP
from activefusion_solver.search.leaderboard import Leaderboard
from activefusion_solver.search.sets import members, set_of
from activefusion_solver.search.valuer import Estimate, SetValuer
from activefusion_solver.value.common_sample import Judge


class Greedy:
    """Sizes count the sensors beyond the required ones."""

    def __init__(self, judge: Judge, board: Leaderboard) -> None:
        self._judge, self._board, self._catalogue = judge, board, board.catalogue
        self._free = members(self._catalogue.optional)
        self._grown: set[int] = set()
        self.nets: dict[int, float] = {}

    def run(self, m: int) -> None:
        room = self._catalogue.max_size - self._catalogue.required.bit_count()
        m = int(min(m, len(self._free), room))
        total, done = sum(comb(len(self._free), size) for size in range(m + 1)), 0
        for size in range(m + 1):
            for sensors in combinations(self._free, size):
                self._judge.valuer.work.check(done / total)
                done += 1
                mask = self._catalogue.closure(self._catalogue.required | set_of(sensors))
                if self._catalogue.allows(mask):
                    self._net(mask)
                    if size == m:
                        self._grow(mask)

    def _grow(self, mask: int) -> None:
        catalogue = self._catalogue
        while mask not in self._grown:
            self._grown.add(mask)
            larger = (mask | catalogue.needs[sensor] for sensor in self._free)
            allowed = [other for other in larger if other in self.nets or catalogue.allows(other)]
            mask = max([mask, *allowed], key=self._net)

    def _net(self, mask: int) -> float:
        if mask not in self.nets:
            self._judge.valuer.work.check()
            estimate = self._judge.value(mask)
            self._board.offer(mask, estimate)
            self.nets[mask] = self._catalogue.net(estimate.gross, self._catalogue.cost(mask))
        return self.nets[mask]


def grow_while_cheap(valuer: SetValuer, board: Leaderboard) -> None:
    """Add the best sensor while exact values are instant: an answer before any draws are made."""
    catalogue = board.catalogue
    mask = catalogue.required
    while valuer.effort(mask) <= CHEAP:
        allowed = [
            s for s in members(catalogue.optional & ~mask) if catalogue.allows(mask | 1 << s)
        ]
        values = {mask | 1 << s: v for s, v in valuer.exact_with_each(mask, allowed).items()}
        values[mask] = valuer.exact(mask)
        best = min(values, key=lambda m: board.rank(values[m], catalogue.cost(m), m.bit_count()))
        if best == mask:
            return
        board.offer(mask := best, Estimate(values[best]))
