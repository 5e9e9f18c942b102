"""Choose and run the searches: prove the ranking if that can finish, or else approximate it.

A small problem goes straight to branch and bound. In a larger one a local search first finds good
sets, which let branch and bound prune more. If no proof is in reach, the remaining effort goes to
the local search. Sampled winners are at last valued on fresh draws, to remove the winner's curse.
"""

import math
from collections.abc import Sequence
from contextlib import suppress

from activefusion_solver import effort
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
from activefusion_solver.search.sets import SensorSet, union
from activefusion_solver.search.valuer import Estimate, SetValuer

_RUNNERS_UP = 4
_ANSWER_STREAM = 0
"""The draws on which the answer is valued: those of `voi`, so that the two agree."""


class SetSearch:
    """One search for the `top` sets of a catalogue. Its state is a true answer at any moment.

    Several searches, on catalogues with other prices or limits, may share a valuer and its values.
    """

    def __init__(
        self, valuer: SetValuer, catalogue: SensorCatalogue, top: int, floor: float = -math.inf
    ) -> None:
        """Sets that net less than `floor` are not sought."""
        self._valuer, self._work = valuer, valuer.work
        self.catalogue = catalogue
        self.board = Leaderboard(catalogue, top, valuer.scale, _RUNNERS_UP, floor)
        self.name: SearchName = "branch and bound"
        self._tree: BranchAndBound | None = None
        self._bounds: Bounds | None = None
        self._parts = IndependentParts(valuer, catalogue)
        self._gross_ceiling = valuer.evpi.gross + valuer.evpi.margin
        self._valued = 0
        self._biased = False
        """The board holds estimates that were themselves used to choose its sets."""
        self._computed: dict[SensorSet, Estimate] = {}
        """The exact values from an unfinished proof, kept lest overrated estimates oust them."""
        # Until the required sensors are valued, their interval is everything possible.
        half = valuer.scale / 2
        unknown = Estimate(half, half, "sampled")
        self.board.offer(catalogue.required, unknown if catalogue.required else Estimate(0.0))

    def run(
        self, kind: str = "auto", m: int = 3, hints: Sequence[SensorSet] = (), share: float = 1
    ) -> "SetSearch":
        """Search until done, or until its `share` of the time is up.

        `kind` and `m` are the options `search` and `m` of `select`. `hints` are sets that are
        thought to be good.
        """
        required, was_stopped = self.catalogue.required, False
        try:
            with self._work.share(share, lambda: self.has_begun):
                self.board.offer(required, self._valuer.quick_value(required))
                if kind == "greedy":
                    self._greedy(m)
                else:
                    self._optimise(hints, insist=kind == "optimal")
        except StoppedError:
            self._biased = was_stopped = True
        except InputError:
            if not self._valuer.reports_samples or self.board.sets == [required]:
                raise
            self._valuer.notes.append("The search ended at a set that was too dense to value.")
            self._biased = True
        self._work.grant_grace()
        if self._biased:
            with suppress(StoppedError):
                self._revalue(_ANSWER_STREAM, 0 if was_stopped else effort.FINAL_VALUES)
        for sensors, estimate in self._computed.items():
            self.board.offer(sensors, estimate)
        return self

    @property
    def ranking(self) -> list[tuple[SensorSet, Estimate]]:
        """The top sets and their EVSI, best net value first."""
        return [
            (sensors, self.board.estimates[sensors])
            for sensors in self.board.sets[: self.board.top]
        ]

    @property
    def has_begun(self) -> bool:
        """Tell whether it has met any set but the one that it starts from."""
        return len(self.board.estimates) > 1

    @property
    def sets_valued(self) -> int:
        return self._valued + (self._bounds.valued if self._bounds else 0)

    @property
    def optimality(self) -> Optimality:
        """Proven if branch and bound finished on exact values; confident if on sampled ones."""
        if self._valuer.method == "clt" or not (
            self._tree and self._bounds and self._tree.finished
        ):
            return "unproven"
        sampled = self._bounds.sampled or any(e.method != "exact" for _, e in self.ranking)
        return "confident" if sampled else "proven"

    @property
    def upper_bound(self) -> float:
        """A net value that no allowed set exceeds; at 95% if sampling was involved."""
        catalogue, valuer = self.catalogue, self._valuer
        ceiling = catalogue.net(self._gross_ceiling, catalogue.cost(catalogue.required))
        if not (self._tree and self._bounds) or valuer.method == "clt":
            return ceiling
        found = max(
            catalogue.net(e.gross + e.margin, catalogue.cost(sensors))
            for sensors, e in self.board.estimates.items()
        )
        slack = valuer.tolerance * valuer.evpi.gross if self._bounds.sampled else 0.0
        return min(ceiling, max(found, self._tree.upper_bound) + slack)

    def _greedy(self, m: int) -> None:
        self.name, self._biased = "greedy", True
        greedy = Greedy(self._valuer, self.board)
        try:
            greedy.run(m)
        finally:
            self._valued = len(greedy.nets)

    def _optimise(self, hints: Sequence[SensorSet], *, insist: bool) -> None:
        """Seek a proof. With `insist`, do so however much effort it is forecast to take."""
        valuer, catalogue = self._valuer, self.catalogue
        exact = exact_bounds_are_affordable(valuer, catalogue)
        if exact:
            valuer.prepare(catalogue.offered)
            if proof_is_quick(catalogue):
                self._branch(Bounds(self._valuer))
                return
        local = self._climb(hints)
        allowance = self._work.allowance()
        for_proof = math.inf if insist else allowance
        separate = union(self._parts.parts)
        if bounds := choose_bounds(self._valuer, self.board, separate, for_proof, exact=exact):
            self._branch(bounds)
        if not (self._tree and self._tree.finished):
            self._improve(local, allowance)

    def _climb(self, hints: Sequence[SensorSet]) -> LocalSearch:
        """Put good sets on the leaderboard quickly, by greedy growth and hill climbing."""
        self.name, self._biased = "local search", True
        self._work.check(message="Looking for good sets")
        grow_while_cheap(self._valuer, self.board)
        local = LocalSearch(self._valuer, self.board)
        local.start(hints)
        self._enter_finalists(local)
        return local

    def _improve(self, local: LocalSearch, allowance: float) -> None:
        """Spend the effort left on the local search, and tighten the bound on all sets."""
        self.name, self._biased, self._computed = "local search", True, self.board.computed
        local.improve(allowance)
        self._enter_finalists(local)
        valuer, offered = self._valuer, self.catalogue.offered
        if valuer.sample and valuer.is_within_reach(offered):
            everything = valuer.steering_value(offered)
            self._gross_ceiling = min(self._gross_ceiling, everything.gross + 2 * everything.margin)

    def _enter_finalists(self, local: LocalSearch) -> None:
        """Keep the sets that the climbs rate best: their comparisons are the least noisy."""
        self._valued = local.climber.valued
        estimates = {}
        for sensors in local.finalists(self.board.top + _RUNNERS_UP):
            self._work.check()
            estimates[sensors] = self.board.estimates.get(sensors) or self._valuer.steering_value(
                sensors
            )
        self.board.drop_estimates()
        for sensors, estimate in estimates.items():
            self.board.offer(sensors, estimate)

    def _branch(self, bounds: Bounds) -> None:
        """Run branch and bound, with the sets found so far as the ones to beat."""
        self._work.check(message="Ruling out the other sets")
        if self._biased:
            self._revalue(SEARCH_STREAM, effort.FINAL_VALUES)
        bounds.adopt(self.board)
        self._bounds, self._tree = bounds, BranchAndBound(self.board, bounds, self._parts)
        self._tree.run(self._work)
        if bounds.sampled:
            self._biased = True
        self.name = "branch and bound"

    def _revalue(self, stream: int, allowance: float) -> None:
        """Value the sampled sets afresh, since winners on an estimate tend to be overrated."""
        sampled = self.board.sampled_sets
        affordable = allowance / max(len(sampled), 1)
        estimates = self._valuer.values(sampled, affordable, stream)
        for sensors, estimate in zip(sampled, estimates, strict=True):
            self.board.offer(sensors, estimate)
