"""Upper bounds on gross value for branch and bound, and how it values the sets it reaches."""

import math
from functools import cached_property

from activefusion_solver.effort import CHEAP
from activefusion_solver.search.leaderboard import Leaderboard
from activefusion_solver.search.sets import members
from activefusion_solver.search.valuer import Estimate
from activefusion_solver.value.common_sample import Judge
from activefusion_solver.value.importance_sampling import REPLICATES
from activefusion_solver.value.sample_batch import SampleBatch

SEARCH_STREAM = 1
"""The draws on which a search values sets; its answer is valued afresh on others."""
_RISK = 0.05
_EFFORT_OF_A_BOUND = 30_000
_EFFORT_OF_A_FORECAST = 50_000
_EFFORT_OF_A_PASS = 100_000
_EFFORT_OF_A_COMPLETION = 6_000
_MOST_FREE_IN_A_THRIFTY_BOUND = 23
_MOST_SETS_SAVED = 2**10


class Bounds:
    """Every bound is the value of a set by the valuer's own method: exact, or clt."""

    steps_between_checks = 4

    def __init__(self, judge: Judge, allowance: float = math.inf) -> None:
        self._judge, self._valuer = judge, judge.valuer
        self._limit = judge.effort + allowance
        evpi = self._valuer.evpi
        self.scale = evpi.gross + 2 * evpi.margin
        self.valued = 0
        self.sampled = bool(evpi.margin)
        """Whether any set was ruled on by an estimate."""
        self._gross = self._valuer.clt if self._valuer.method == "clt" else self._valuer.exact

    @property
    def exhausted(self) -> bool:
        return self._judge.effort > self._limit

    def upper(self, mask: int, free: int) -> float:
        """Bound the gross value of all subsets of `mask`, of which `free` are undecided."""
        self.valued += 1
        self._judge.charge(_EFFORT_OF_A_BOUND)
        return self._gross(mask)

    def completions(self, chosen: int, free: int) -> dict[int, float]:
        """Value `chosen` plus each one of `free` exactly, as far as one pass can."""
        if self._valuer.method not in ("auto", "exact"):
            return {}
        found = self._valuer.exact_with_each(chosen, members(free))
        self.valued += len(found)
        self._judge.charge(_EFFORT_OF_A_PASS + _EFFORT_OF_A_COMPLETION * free.bit_count())
        return found

    def settle(self, mask: int, board: Leaderboard) -> None:
        """Enter a set whose bound earns it a place."""
        clt = self._valuer.method == "clt"
        board.offer(mask, self._valuer.value(mask) if clt else Estimate(self._gross(mask)))

    def adopt(self, board: Leaderboard) -> None:
        """Take over the sets found earlier. One that is overrated would rule out better ones."""
        for mask in board.unsure:
            self.settle(mask, board)


class AffordableBounds(Bounds):
    """For few allowed sets among many sensors: a bound is computed only if it is cheap."""

    steps_between_checks = 1
    _affordable = 2e8

    def upper(self, mask: int, free: int) -> float:
        undecided = free.bit_count()
        if self._valuer.method != "sampled" and undecided <= _MOST_FREE_IN_A_THRIFTY_BOUND:
            self._judge.charge(_EFFORT_OF_A_FORECAST)
            # A bound is taken to save about the square root of the sets that it covers.
            if self._valuer.effort(mask) <= CHEAP * min(2 ** (undecided / 2), _MOST_SETS_SAVED):
                return super().upper(mask, free)
        return math.inf

    def settle(self, mask: int, board: Leaderboard) -> None:
        if mask not in board.estimates:
            (estimate,) = self._valuer.values([mask], self._affordable, SEARCH_STREAM)
            self.valued += 1
            sampled = estimate.method == "sampled"
            self.sampled |= sampled
            self._judge.charge(self._affordable if sampled else _EFFORT_OF_A_BOUND)
            board.offer(mask, estimate)

    def adopt(self, board: Leaderboard) -> None:
        self.sampled |= bool(board.unsure)


class SampledBounds(AffordableBounds):
    """Bounds are upper confidence limits on banks of draws.

    A set is lost only if one of the bounds on the way to it is too low, and there is at most one
    for each sensor and two for the set itself. Each gets an equal share of a 5% risk of being low
    by more than the tolerance.
    """

    _affordable = 1e7

    def __init__(self, judge: Judge, board: Leaderboard, allowance: float) -> None:
        from scipy.special import stdtrit

        super().__init__(judge, allowance)
        self._board = board
        chances = board.catalogue.offered.bit_count() + 2
        self._student = float(stdtrit(REPLICATES - 1, 1 - _RISK / chances))

    @cached_property
    def _slack(self) -> float:
        """What is left of the tolerance after the doubt about the sets to be beaten."""
        doubt = max(estimate.margin for estimate in self._board.estimates.values())
        return max(self._valuer.tolerance * self._valuer.evpi.gross - doubt, 0.0)

    def upper(self, mask: int, free: int) -> float:
        self.valued += 1
        return self._limit_on(mask, self._judge.rough)

    def settle(self, mask: int, board: Leaderboard) -> None:
        gross = self._limit_on(mask, self._judge.fine)
        if board.rank(gross, board.catalogue.cost(mask), mask.bit_count()) < board.threshold:
            super().settle(mask, board)

    def _limit_on(self, mask: int, batches: list[SampleBatch]) -> float:
        self.sampled = True
        gross, margin, _ = self._judge.estimate(mask, batches, self._student)
        return gross + max(margin - self._slack, 0.0)
