"""Iterated local search, for more sensors than branch and bound can rule on.

EVSI is not submodular: weak sensors pay only in numbers, and some only in company. So hill climbing
starts from several sets. The best local optimum is then perturbed (a kick), by forcing one sensor
or a bundle in or out, and the climb is repeated from there.
"""

from collections.abc import Iterator, Sequence

from activefusion_solver import effort
from activefusion_solver.memo import Memo
from activefusion_solver.search.climbing import HillClimber, Move
from activefusion_solver.search.leaderboard import Leaderboard
from activefusion_solver.search.sets import SensorIndex, SensorSet, holds, members, only
from activefusion_solver.search.starts import Starts
from activefusion_solver.search.valuer import SetValuer

_SHORTLIST = 24
"""Kicks are tried with this many members of the best set, and as many other sensors."""
_PATIENCE = 2
"""Kicks may take this many times the effort of the first climbs."""


class LocalSearch:
    """Call `start` for good sets at once, and `improve` if no proof can be had."""

    def __init__(self, valuer: SetValuer, board: Leaderboard) -> None:
        self._valuer, self._board, self._catalogue = valuer, board, board.catalogue
        self.climber = HillClimber(valuer, self._catalogue)
        self._free = members(self._catalogue.optional)
        self._best = self._catalogue.required
        self._others: dict[SensorSet, float] = {}
        """Other allowed sets, with their estimated profit against the best."""
        self._moves = Memo[SensorSet, list[Move]](
            lambda chosen: self.climber.moves(chosen, self._free), len, 2**14
        )
        self._bundles: list[SensorSet] = []
        self._first_effort = 0.0

    def start(self, hints: Sequence[SensorSet]) -> None:
        """Climb from nothing, from the most informative sensors, from all, and from `hints`."""
        began = self._valuer.work.spent
        starts = Starts(self._valuer, self._catalogue)
        for start in starts.sets(hints):
            chosen = self.climber.repair(start, self._catalogue.required)
            if chosen is not None:
                self._consider(self.climber.climb(chosen, self._free, self._enter))
        self._bundles = starts.bundles()
        for bundle in self._bundles:
            extended = self.climber.extended(self._best, bundle)
            if self.climber.profit(self._best, extended) > 0:
                self._kick(extended, bundle, self._free)
        self._first_effort = self._valuer.work.spent - began

    def improve(self, allowance: float) -> None:
        """Kick the best set until no kick helps, or the effort allowed is spent."""
        began = self._valuer.work.spent
        allowance = min(allowance, max(effort.ONE_CLIMB, _PATIENCE * self._first_effort))
        improved = True
        while improved:
            improved = False
            shortlist = self._shortlist()
            for chosen, changed in self._kicks(shortlist):
                spent = (self._valuer.work.spent - began) / allowance
                if spent > 1:
                    return
                self._valuer.work.check(spent)
                improved = self._kick(chosen, changed, shortlist)
                if improved:
                    self._consider(self.climber.climb(self._best, self._free))
                    break

    def finalists(self, count: int) -> list[SensorSet]:
        """Return the best set and its most promising allowed neighbours."""
        profits = self._others | {move.after: move.profit for move in self._moves[self._best]}
        found = [self._best]
        for chosen in sorted(profits, key=profits.__getitem__, reverse=True):
            if len(found) < count and chosen != self._best and self._catalogue.allows(chosen):
                found.append(chosen)
        return found

    def _consider(self, chosen: SensorSet) -> bool:
        """Keep a set if it beats the best one; tell whether its lead is more than negligible."""
        if chosen == self._best or chosen in self._others:
            return False
        profit = self.climber.profit(self._best, chosen)
        if profit <= 0:
            self._others[chosen] = profit
            return False
        self._others[self._best] = 0.0
        self._others = {other: value - profit for other, value in self._others.items()}
        self._best = chosen
        self._enter(chosen)
        return profit > self.climber.negligible_gain

    def _enter(self, chosen: SensorSet) -> None:
        """Keep the board up to date, in case the search is stopped."""
        if chosen not in self._board.estimates:
            self._board.offer(chosen, self._valuer.steering_value(chosen))

    def _kick(self, chosen: SensorSet, changed: SensorSet, sensors: Sequence[SensorIndex]) -> bool:
        """Climb from `chosen` with the sensors `changed` held as they are, then with them free.

        Holding them keeps the first climb from simply undoing the kick. Tell whether the best set
        improved.
        """
        repaired = self.climber.repair(chosen, self._catalogue.required | (changed & chosen))
        if repaired is None:
            return False
        held = self.climber.climb(repaired, [s for s in sensors if not holds(changed, s)])
        if held == chosen and changed.bit_count() == 1:
            return self._consider(held)
        return self._consider(self.climber.climb(held, sorted({*sensors, *members(changed)})))

    def _shortlist(self) -> list[SensorIndex]:
        """Return the members that are closest to going, and the outsiders closest to coming."""
        ranked = [m.sensor for m in sorted(self._moves[self._best], key=lambda move: -move.profit)]
        inside = [sensor for sensor in ranked if holds(self._best, sensor)][:_SHORTLIST]
        outside = [sensor for sensor in ranked if not holds(self._best, sensor)][:_SHORTLIST]
        listed = {*inside, *outside}
        return [sensor for sensor in ranked if sensor in listed]

    def _kicks(self, shortlist: Sequence[SensorIndex]) -> Iterator[tuple[SensorSet, SensorSet]]:
        """Yield each perturbation of the best set, with the sensors that it changes.

        It drops all users of a set-up, toggles one shortlisted sensor, or adds a bundle.
        """
        best, catalogue = self._best, self._catalogue
        for _, users, _ in catalogue.setups:
            if dropped := users & best & ~catalogue.required:
                yield catalogue.without(best, dropped), users & catalogue.optional
        for sensor in shortlist:
            yield self.climber.toggled(best, sensor), only(sensor)
        for bundle in self._bundles:
            if bundle & ~best:
                yield self.climber.extended(best, bundle), bundle
