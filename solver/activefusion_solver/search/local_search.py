"""Anytime local search, for more sensors than branch and bound can rule on.

Value is not submodular: weak sensors pay only in numbers, and some only in company. So climbs
start from several places, and the best summit is then kicked, by single sensors and by bundles.
"""

from collections.abc import Iterator, Sequence

from activefusion_solver.memo import Memo
from activefusion_solver.search.climbing import HillClimber, Move
from activefusion_solver.search.leaderboard import Leaderboard
from activefusion_solver.search.sets import members
from activefusion_solver.search.starts import Starts
from activefusion_solver.value.common_sample import Judge

_SHORTLIST = 24
_LEAST_ALLOWANCE = 4e8
_PATIENCE = 2
"""Kicks may take this many times the effort of the first climbs."""


class LocalSearch:
    def __init__(self, judge: Judge, board: Leaderboard) -> None:
        self._judge, self._board, self._catalogue = judge, board, board.catalogue
        self.climber = HillClimber(judge, self._catalogue)
        self._free = members(self._catalogue.optional)
        self._best = self._catalogue.required
        self._others: dict[int, float] = {}
        """Other allowed sets, with their estimated profit against the best."""
        self._moves = Memo[int, list[Move]](
            lambda mask: self.climber.moves(mask, self._free), len, 2**14
        )
        self._bundles: list[int] = []
        self._first_effort = 0.0

    def start(self, hints: Sequence[int]) -> None:
        """Climb from nothing, from the most informative sensors, from all, and from `hints`."""
        began = self._judge.effort
        starts = Starts(self._judge, self._catalogue)
        for start in starts.sets(hints):
            mask = self.climber.repair(start, self._catalogue.required)
            if mask is not None:
                self._consider(self.climber.climb(mask, self._free, self._enter))
        self._bundles = starts.bundles()
        for bundle in self._bundles:
            if self.climber.profit(self._best, self.climber.extended(self._best, bundle)) > 0:
                self._kick(self.climber.extended(self._best, bundle), bundle, self._free)
        self._first_effort = self._judge.effort - began

    def improve(self, allowance: float) -> None:
        """Kick the best set until no kick helps, or the effort allowed is spent."""
        began = self._judge.effort
        allowance = min(allowance, max(_LEAST_ALLOWANCE, _PATIENCE * self._first_effort))
        improved = True
        while improved:
            improved = False
            shortlist = self._shortlist()
            for mask, changed in self._kicks(shortlist):
                spent = (self._judge.effort - began) / allowance
                if spent > 1:
                    return
                self._judge.valuer.work.check(spent)
                if improved := self._kick(mask, changed, shortlist):
                    self._consider(self.climber.climb(self._best, self._free))
                    break

    def finalists(self, count: int) -> list[int]:
        """Return the best set and its most promising allowed neighbours."""
        profits = self._others | {move.mask: move.profit for move in self._moves[self._best]}
        found = [self._best]
        for mask in sorted(profits, key=profits.__getitem__, reverse=True):
            if len(found) < count and mask != self._best and self._catalogue.allows(mask):
                found.append(mask)
        return found

    def _consider(self, mask: int) -> bool:
        """Keep `mask` if it is better than the best; tell whether it is by more than a trifle."""
        if mask == self._best or mask in self._others:
            return False
        profit = self.climber.profit(self._best, mask)
        if profit <= 0:
            self._others[mask] = profit
            return False
        self._others[self._best] = 0.0
        self._others = {other: value - profit for other, value in self._others.items()}
        self._best = mask
        self._enter(mask)
        return profit > self.climber.trifle

    def _enter(self, mask: int) -> None:
        """Keep the board up to date, in case the search is stopped."""
        if mask not in self._board.estimates:
            self._board.offer(mask, self._judge.glance(mask))

    def _kick(self, mask: int, changed: int, sensors: Sequence[int]) -> bool:
        """Hold the sensors `changed` as they are in `mask` for one climb, then let them go."""
        repaired = self.climber.repair(mask, self._catalogue.required | changed & mask)
        if repaired is None:
            return False
        held = self.climber.climb(repaired, [s for s in sensors if not changed >> s & 1])
        if held == mask and changed.bit_count() == 1:
            return self._consider(held)
        return self._consider(self.climber.climb(held, sorted({*sensors, *members(changed)})))

    def _shortlist(self) -> list[int]:
        """Return the members that are closest to going, and the outsiders closest to coming."""
        ranked = [m.sensor for m in sorted(self._moves[self._best], key=lambda move: -move.profit)]
        inside = [sensor for sensor in ranked if self._best >> sensor & 1][:_SHORTLIST]
        outside = [sensor for sensor in ranked if not self._best >> sensor & 1][:_SHORTLIST]
        chosen = {*inside, *outside}
        return [sensor for sensor in ranked if sensor in chosen]

    def _kicks(self, shortlist: Sequence[int]) -> Iterator[tuple[int, int]]:
        best, catalogue = self._best, self._catalogue
        for _, users, _ in catalogue.setups:
            if dropped := users & best & ~catalogue.required:
                yield catalogue.without(best, dropped), users & catalogue.optional
        for sensor in shortlist:
            yield self.climber.toggled(best, sensor), 1 << sensor
        for bundle in self._bundles:
            if bundle & ~best:
                yield self.climber.extended(best, bundle), bundle
