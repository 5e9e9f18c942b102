"""Choose and run the searches: prove the ranking if that can finish, or else approximate it.

A small problem goes straight to branch and bound. So does a larger one whose valuer has a bound
that sees costs. Otherwise a local search first finds good sets, which let branch and bound prune
more. If no proof is in reach, the remaining effort goes to the local search. Sampled winners are at
last valued on fresh draws, to remove the winner's curse.
"""

import math
from collections.abc import Sequence
from contextlib import suppress

from activefusion_solver import effort
from activefusion_solver.errors import InputError, StoppedError
from activefusion_solver.search.bounds import SEARCH_STREAM, Bounds, NetBounds
from activefusion_solver.search.branch_and_bound import BranchAndBound
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.feasibility import (
    choose_bounds,
    efforts_of_a_proof,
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
_MOST_SENSORS_LISTED = 7
_MOST_SENSORS_WITHOUT_A_CLIMB = 128
"""Among more, a bound that sees costs takes so long that a local search answers first."""
_LEAST_SHARE_TO_IMPROVE = 0.25
"""Of the effort allowed, for the local search, even if a failed proof has taken it all."""
_GAP_WORTH_RESUMING = 0.8
"""A proof that was given up is resumed if a better set leaves no more than this of its gap."""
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
        self._least_cost = catalogue.cost(catalogue.required)
        self._ceiling = catalogue.net(valuer.evpi.gross + valuer.evpi.margin, self._least_cost)
        """A net value that no set exceeds, apart from what branch and bound has shown."""
        self._ruled_out = -math.inf
        """The most that a set could net if it lost to a bracket that was later made exact."""
        self._is_patient = self._tried_all = False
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
        self,
        kind: str = "auto",
        m: int = 3,
        hints: Sequence[SensorSet] = (),
        share: float = 1,
        *,
        patient: bool = False,
    ) -> "SetSearch":
        """Search until done, or until its `share` of the time is up.

        `kind` and `m` are the options `search` and `m` of `select`. `hints` are sets that are
        thought to be good. A `patient` search that has no proof uses its time to look further; an
        analysis that repeats the search has better uses for that time.
        """
        self._is_patient = patient
        required, was_stopped = self.catalogue.required, False
        try:
            with self._work.share(share, lambda: self.has_begun):
                self.board.offer(required, self._valuer.quick_value(required))
                if kind == "greedy":
                    self._greedy(m)
                elif not self._valuer.has_bounds:
                    self._compare_estimates(hints)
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
        """Count valuations. A set that went straight to the leaderboard was valued too."""
        counted = self._valued + (self._bounds.valued if self._bounds else 0)
        return max(counted, len(self.board.estimates))

    @property
    def optimality(self) -> Optimality:
        """Proven if branch and bound ruled on all sets without doubt; confident if on estimates."""
        if self._is_proven(self.board.least_net):
            return "proven"
        finished = self._tree and self._tree.finished and self._valuer.method != "clt"
        return "confident" if finished and not self._has_a_rival else "unproven"

    @property
    def proven_sets(self) -> int:
        """How many of the first sets are proven to be in their places."""
        if self.optimality == "proven":
            return len(self.ranking)
        return sum(self._is_proven(self.board.net_of(sensors)) for sensors, _ in self.ranking)

    @property
    def proof_tolerance(self) -> float:
        """The share of the EVPI by which a set may be better than a proof says; often nothing."""
        is_exact = self._tree and self._tree.finished and not self._widest_margin
        return 0.0 if is_exact or not self.proven_sets else self._valuer.proof_tolerance

    @property
    def sees_costs(self) -> bool:
        """Whether it ran on the valuer's bound that sees costs."""
        return bool(self._bounds and self._bounds.net)

    def note_proof_tolerance(self) -> "SetSearch":
        """Tell the readers of a result with no `proof_tolerance` of its own what a proof means."""
        if self.sees_costs and self.proven_sets and (share := self._valuer.proof_tolerance):
            self._valuer.notes.append(
                "Where a set is proven best, no other is better by more than "
                f"{100 * share:g}% of perfect information."
            )
        return self

    @property
    def upper_bound(self) -> float:
        """A net value that no allowed set exceeds; at 95% if sampling was involved."""
        catalogue, valuer, ceiling = self.catalogue, self._valuer, self._ceiling
        if self._tried_all:
            board = self.board
            return min(ceiling, max(board.net_of(s) + e.margin for s, e in board.estimates.items()))
        if not (self._tree and self._bounds) or valuer.method == "clt":
            return ceiling
        # A bound that sees costs holds for the sets that a local search has since sampled, too.
        is_certain = self._bounds.net and not self._bounds.sampled
        known = self._computed | self.board.computed if is_certain else self.board.estimates
        found = max(
            (catalogue.net(e.gross + e.margin, catalogue.cost(s)) for s, e in known.items()),
            default=-math.inf,
        )
        found = max([found, *(n for s, n in self._bounds.could_net.items() if s not in known)])
        slack = valuer.tolerance * valuer.evpi.gross if self._bounds.sampled else 0.0
        return min(ceiling, max(found, self._tree.upper_bound, self._ruled_out) + slack)

    def make_exact(self) -> None:
        """Replace brackets by exact values from the top down, while that is quick."""
        allowance = effort.AMONG_FEW_SETS
        with suppress(StoppedError):
            while bracketed := [sensors for sensors, e in self.ranking if e.method == "grid"]:
                self._work.check()
                if not self._valuer.is_computed(bracketed[0], allowance):
                    return
                allowance -= self._valuer.effort_of(bracketed[0])
                self._ruled_out = max(self._ruled_out, self.board.least_net + self._widest_margin)
                self.board.offer(bracketed[0], self._valuer.computed(bracketed[0]))

    @property
    def _is_settled(self) -> bool:
        """Whether the first set is known to be the best, so that no local search can help."""
        return bool(self.proven_sets) or self.optimality != "unproven"

    @property
    def _has_a_rival(self) -> bool:
        """Whether brackets are so wide that a set could beat the first by over the tolerance."""
        board, valuer = self.board, self._valuer
        first = board.sets[0]
        harmless = board.net_of(first) + valuer.tolerance * valuer.evpi.gross + board.resolution
        return any(
            net > harmless and sensors != first
            for sensors, net in (self._bounds.could_net if self._bounds else {}).items()
        )

    @property
    def _gap(self) -> float:
        return self.upper_bound - self.board.net_of(self.board.sets[0])

    @property
    def _rests_on_samples(self) -> bool:
        is_sampled = any(estimate.method == "sampled" for _, estimate in self.ranking)
        return is_sampled or bool(self._bounds and self._bounds.sampled)

    @property
    def _widest_margin(self) -> float:
        margins = [estimate.margin for _, estimate in self.ranking]
        return max([self._bounds.widest_margin if self._bounds else 0.0, *margins])

    def _is_proven(self, net: float) -> bool:
        """Tell whether the ranking holds down to this net value, within the valuer's tolerance."""
        valuer = self._valuer
        if not self._tree or valuer.method == "clt" or self._rests_on_samples:
            return False
        margin = self._widest_margin
        excess = margin if self._tree.finished else max(self._tree.upper_bound - net, margin)
        return excess + margin <= valuer.proof_tolerance * valuer.evpi.gross

    def _greedy(self, m: int) -> None:
        self.name, self._biased = "greedy", True
        greedy = Greedy(self._valuer, self.board)
        try:
            greedy.run(m)
        finally:
            self._valued = len(greedy.nets)

    def _compare_estimates(self, hints: Sequence[SensorSet]) -> None:
        """Search with no bounds: try every set if they are few, and else climb and swap."""
        size = self.catalogue.optional.bit_count()
        if size <= _MOST_SENSORS_LISTED:
            self._greedy(size)
            self.name, self._tried_all = "local search", True
            return
        self._offer_first_sets()
        local = self._climb([*hints, *self.board.sampled_sets[:1]])
        local.improve(min(self._valuer.search_effort, self._work.allowance()))
        self._enter_finalists(local)

    def _offer_first_sets(self) -> None:
        for sensors, estimate in self._valuer.first_sets(self.catalogue):
            self.board.offer(sensors, estimate)

    def _optimise(self, hints: Sequence[SensorSet], *, insist: bool) -> None:
        """Seek a proof. With `insist`, do so however much effort it is forecast to take."""
        valuer, catalogue = self._valuer, self.catalogue
        exact = exact_bounds_are_affordable(valuer, catalogue)
        if exact:
            valuer.prepare(catalogue.offered)
            if proof_is_quick(catalogue):
                self._branch(Bounds(self._valuer))
                return
        self._offer_first_sets()
        began, allowance = self._work.spent, self._work.allowance()
        for_proof = math.inf if insist else allowance
        is_large = catalogue.optional.bit_count() > _MOST_SENSORS_WITHOUT_A_CLIMB
        climbs_first = is_large or valuer.bound_needs_good_sets
        local = self._climb(hints) if climbs_first and not valuer.bound_finds_good_sets else None
        if self._branch_on_net_bound(for_proof, local):
            if not self._is_settled:
                local = self._climb_and_resume(local, hints)
            if self._is_settled:
                return
        local = local or self._climb(hints)
        if self._is_patient and not self._tree:
            self._improve_before_a_proof(local)
        separate = union(self._parts.parts)
        bounds = choose_bounds(valuer, self.board, separate, for_proof, exact=exact)
        if bounds and (bounds.allowance >= allowance or not self._tree):
            # The first tree's bound still holds when another takes its place.
            self._ceiling = self.upper_bound
            self._branch(bounds)
        if not (self._tree and self._tree.finished):
            left = allowance - (self._work.spent - began)
            self._improve(local, max(left, _LEAST_SHARE_TO_IMPROVE * allowance))

    def _branch_on_net_bound(self, allowance: float, local: LocalSearch | None) -> bool:
        """Run branch and bound on the valuer's bound that sees costs; tell whether it has one."""
        valuer, board = self._valuer, self.board
        if not (local or valuer.bound_finds_good_sets):
            grow_while_cheap(valuer, board)
        spent = self._work.spent
        net = valuer.net_bound(self.catalogue, board.net_of(board.sets[0]))
        if net and local and valuer.bound_needs_good_sets:
            required, optional = self.catalogue.required, self.catalogue.optional
            self._ceiling = min(self._ceiling, net(required, optional, 0, math.inf))
            self._improve_before_a_proof(local)
        if net:
            self._branch(NetBounds(valuer, net, allowance - (self._work.spent - spent)))
        return bool(net)

    def _climb_and_resume(
        self, local: LocalSearch | None, hints: Sequence[SensorSet]
    ) -> LocalSearch:
        """Climb from the tree's best set. A better one brings a proof nearer, so go on with it."""
        assert self._tree
        assert self._bounds
        best, gap, self._computed = self.board.sets[0], self._gap, self.board.computed
        if local:
            local.climb_from(best)
            self._enter_finalists(local)
        local = local or self._climb([best, *hints])
        self._bounds.adopt(self.board)
        for sensors, estimate in self._computed.items():
            self.board.offer(sensors, estimate)
        if self._gap <= _GAP_WORTH_RESUMING * gap and self.board.sets[0] != best:
            self._tree.run(self._work)
            self.name = "branch and bound"
        return local

    def _climb(self, hints: Sequence[SensorSet]) -> LocalSearch:
        """Put good sets on the leaderboard quickly, by greedy growth and hill climbing."""
        self.name, self._biased = "local search", True
        self._work.check(message="Looking for good sets")
        grow_while_cheap(self._valuer, self.board)
        local = LocalSearch(self._valuer, self.board)
        local.start(hints)
        self._enter_finalists(local)
        return local

    def _improve_before_a_proof(self, local: LocalSearch) -> None:
        """Give swaps and kicks a small share of what a proof may take, lest that be cut short."""
        proof = min(efforts_of_a_proof(self._valuer, self.board, union(self._parts.parts)))
        allowance = min(proof / 10, self._work.allowance(0.2), 2 * effort.ONE_CLIMB)
        if allowance >= effort.IN_A_PROOF:
            end = self._work.spent + allowance
            local.improve(allowance)
            local.explore(end - self._work.spent, self._has_little_left)
            self._enter_finalists(local)

    def _improve(self, local: LocalSearch, allowance: float) -> None:
        """Tighten the bound on all sets, and spend the effort left on the local search."""
        self.name, self._biased = "local search", True
        self._computed |= self.board.computed
        end = self._work.spent + allowance
        self._lower_the_ceiling()
        self._work.check(message="Looking for better sets")
        local.improve(allowance)
        self._enter_finalists(local)
        if self._is_patient:
            is_timed = math.isfinite(self._work.time_limit)
            left = min(end - self._work.spent, math.inf if is_timed else effort.UNTIMED_SEARCH)
            local.explore(left, self._has_little_left)
            self._enter_finalists(local)

    def _lower_the_ceiling(self) -> None:
        """Bound all sets by the value of all sensors together, and by the valuer's own means."""
        valuer, catalogue, board = self._valuer, self.catalogue, self.board
        if valuer.sample and valuer.is_within_reach(catalogue.offered):
            everything = valuer.steering_value(catalogue.offered)
            highest = everything.gross + 2 * everything.margin
            self._ceiling = min(self._ceiling, catalogue.net(highest, self._least_cost))
        if not (self._bounds and self._bounds.net):
            own = valuer.net_ceiling(catalogue, board.net_of(board.sets[0]))
            self._ceiling = min(self._ceiling, own)

    def _has_little_left(self) -> bool:
        """Tell whether no set can beat the best one by more than the tolerance."""
        return self._gap <= self._valuer.tolerance * self._valuer.evpi.gross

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
        if self._biased and not bounds.net:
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
