"""Choose and run the searches: prove the ranking where that can finish, else do the best."""

import math
from collections.abc import Sequence
from contextlib import suppress

from activefusion_solver.errors import InputError, StoppedError
from activefusion_solver.search.bounds import SEARCH_STREAM, Bounds
from activefusion_solver.search.branch_and_bound import BranchAndBound
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.feasibility import (
    choose_bounds,
    exact_bounds_are_affordable,
    proof_is_quick,
)
from activefusion_solver.search.greedy import Greedy, grow_while_cheap
from activefusion_solver.search.independent_parts import IndependentParts
from activefusion_solver.search.leaderboard import Leaderboard
from activefusion_solver.search.local_search import LocalSearch
from activefusion_solver.search.schema import Optimality, SearchName
from activefusion_solver.search.valuer import Estimate
from activefusion_solver.value.common_sample import Judge

_RUNNERS_UP = 4
_FINAL_EFFORT = 6e8
"""What may be spent, in all, on replacing the board's estimates by exact values."""
_ANSWER_STREAM = 0
_EFFORT_A_SECOND = 5e8
"""Effort is rationed to about half the time limit, so that the clock seldom decides the answer."""
_SECONDS_WITHOUT_A_LIMIT = 600


class SetSearch:
    """One search for the `top` sets of a market. Its state is an honest answer at any moment.

    Several searches, in markets with other prices or limits, may share a judge and its values.
    """

    def __init__(
        self, judge: Judge, catalogue: SensorCatalogue, top: int, floor: float = -math.inf
    ) -> None:
        """Sets that net less than `floor` are not sought."""
        self._judge, self._valuer, self._work = judge, judge.valuer, judge.valuer.work
        self.catalogue = catalogue
        self.board = Leaderboard(catalogue, top, self._valuer.scale, _RUNNERS_UP, floor)
        self.name: SearchName = "branch and bound"
        self._tree: BranchAndBound | None = None
        self._bounds: Bounds | None = None
        self._parts = IndependentParts(self._valuer, catalogue)
        self._most_gross = self._valuer.evpi.gross + self._valuer.evpi.margin
        self._valued = 0
        self._biased = False
        """The board holds estimates that were themselves used to choose its sets."""
        self._settled: dict[int, Estimate] = {}
        """The best exact values of an unfinished proof, which overrated estimates may crowd out."""
        # Until the required sensors are valued, their interval is everything possible.
        half = self._valuer.scale / 2
        self.board.offer(
            catalogue.required,
            Estimate(half, half, "sampled") if catalogue.required else Estimate(0.0),
        )

    def run(self, kind: str = "auto", m: int = 3, hints: Sequence[int] = ()) -> "SetSearch":
        """Search until done or stopped; `hints` are sets that are thought to be good."""
        try:
            self.board.offer(self.catalogue.required, self._judge.value(self.catalogue.required))
            if kind == "greedy":
                self._greedy(m)
            else:
                self._optimise(hints, insist=kind == "optimal")
        except StoppedError:
            self._biased = True
        except InputError:
            if self._valuer.method == "exact" or self.board.masks == [self.catalogue.required]:
                raise
            self._valuer.notes.append("The search ended at a set that was too dense to value.")
            self._biased = True
        self._work.grant_grace()
        if self._biased:
            with suppress(StoppedError):
                self._revalue(_ANSWER_STREAM)
        for mask, estimate in self._settled.items():
            self.board.offer(mask, estimate)
        return self

    @property
    def ranking(self) -> list[tuple[int, Estimate]]:
        return [(mask, self.board.estimates[mask]) for mask in self.board.masks[: self.board.top]]

    @property
    def sets_valued(self) -> int:
        return self._valued + (self._bounds.valued if self._bounds else 0)

    @property
    def optimality(self) -> Optimality:
        if (
            not (self._tree and self._bounds and self._tree.finished)
            or self._valuer.method == "clt"
        ):
            return "unproven"
        sampled = self._bounds.sampled or any(e.method != "exact" for _, e in self.ranking)
        return "confident" if sampled else "proven"

    @property
    def upper_bound(self) -> float:
        """A net value that no allowed set exceeds; at 95% if sampling was involved."""
        catalogue, valuer = self.catalogue, self._valuer
        scale = catalogue.net(self._most_gross, catalogue.cost(catalogue.required))
        if not (self._tree and self._bounds) or valuer.method == "clt":
            return scale
        found = max(
            catalogue.net(e.gross + e.margin, catalogue.cost(m))
            for m, e in self.board.estimates.items()
        )
        slack = valuer.tolerance * valuer.evpi.gross if self._bounds.sampled else 0.0
        return min(scale, max(found, self._tree.upper_bound) + slack)

    def _greedy(self, m: int) -> None:
        self.name, self._biased = "greedy", True
        greedy = Greedy(self._judge, self.board)
        try:
            greedy.run(m)
        finally:
            self._valued = len(greedy.nets)

    def _optimise(self, hints: Sequence[int], *, insist: bool) -> None:
        valuer, catalogue = self._valuer, self.catalogue
        exact = valuer.method == "clt" or exact_bounds_are_affordable(valuer, catalogue)
        if exact:
            valuer.prepare(catalogue.offered)
            if proof_is_quick(catalogue):
                self._branch(Bounds(self._judge))
                return
        local = self._climb(hints)
        ration = min(self._work.time_limit, _SECONDS_WITHOUT_A_LIMIT) * _EFFORT_A_SECOND
        allowance, separate = math.inf if insist else ration, sum(self._parts.parts)
        if bounds := choose_bounds(self._judge, self.board, separate, allowance, exact=exact):
            self._branch(bounds)
        if not (self._tree and self._tree.finished):
            self._improve(local, ration)

    def _climb(self, hints: Sequence[int]) -> LocalSearch:
        self.name, self._biased = "local search", True
        self._work.check(message="Looking for good sets")
        if self._valuer.method in ("auto", "exact"):
            grow_while_cheap(self._valuer, self.board)
        local = LocalSearch(self._judge, self.board)
        local.start(hints)
        self._enter_finalists(local)
        return local

    def _improve(self, local: LocalSearch, ration: float) -> None:
        """Do the best that can be done without a proof."""
        self.name, self._biased, self._settled = "local search", True, self.board.settled
        local.improve(ration)
        self._enter_finalists(local)
        judge, offered = self._judge, self.catalogue.offered
        if judge.on_draws and judge.is_within_reach(offered):
            everything = judge.glance(offered)
            self._most_gross = min(self._most_gross, everything.gross + 2 * everything.margin)

    def _enter_finalists(self, local: LocalSearch) -> None:
        """Keep the sets that the climbs rate best: their comparisons are the least noisy."""
        self._valued = local.climber.valued
        estimates = {}
        for mask in local.finalists(self.board.top + _RUNNERS_UP):
            self._work.check()
            estimates[mask] = self.board.estimates.get(mask) or self._judge.glance(mask)
        self.board.drop_estimates()
        for mask, estimate in estimates.items():
            self.board.offer(mask, estimate)

    def _branch(self, bounds: Bounds) -> None:
        self._work.check(message="Ruling out the other sets")
        if self._biased:
            self._revalue(SEARCH_STREAM)
        bounds.adopt(self.board)
        self._bounds, self._tree = bounds, BranchAndBound(self.board, bounds, self._parts)
        self._tree.run(self._work)
        self._biased |= bounds.sampled
        self.name = "branch and bound"

    def _revalue(self, stream: int) -> None:
        """Value sets afresh: the winner of a comparison of estimates is likely to be overrated."""
        unsure = self.board.unsure
        affordable = 0 if self._work.stopped else _FINAL_EFFORT / max(len(unsure), 1)
        estimates = self._valuer.values(unsure, affordable, stream)
        for mask, estimate in zip(unsure, estimates, strict=True):
            self.board.offer(mask, estimate)
