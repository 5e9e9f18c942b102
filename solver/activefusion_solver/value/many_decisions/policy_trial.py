"""Honest values for many decisions, from policies that are tried on draws they were not fitted on.

The true gain lies between two figures. The fitted policies gain no more than the best ones do, and
policies chosen with hindsight of the draws gain no less. Where the two are too far apart, exact
posteriors on a few draws measure the fitted policies' regret, which is all that separates them from
the best. Being small, it needs far fewer draws than the gain itself would.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from activefusion_solver import effort
from activefusion_solver.effort import WorkBudget
from activefusion_solver.inference.engine import ratio
from activefusion_solver.inference.joint_draws import Draws
from activefusion_solver.memo import Memo
from activefusion_solver.model.network import Scope
from activefusion_solver.model.tables import Array
from activefusion_solver.search.sets import NO_SENSORS, SensorSet
from activefusion_solver.search.valuer import Estimate
from activefusion_solver.value.additive.sample import PosteriorSample
from activefusion_solver.value.importance_sampling import REPLICATES
from activefusion_solver.value.many_decisions.fitted_policies import FittedPolicies
from activefusion_solver.value.many_decisions.grouped_draws import GroupedDraws
from activefusion_solver.value.many_decisions.pooled_draws import PooledDraws
from activefusion_solver.value.sampled import margin

_FIRST_EXACT_DRAWS, _MOST_EXACT_DRAWS = 2**6, 2**13
_MOST_AUDIENCES_POOLED = 4
_MORE_FOR_THE_FIRST_SET = 4
_TRIAL_STREAM, _REGRET_STREAM = 15, 16


class _Bracket(NamedTuple):
    """The gain from a set and from all that is seen anyway."""

    tried: Array
    """Each replicate's estimate for the fitted policies."""
    shortfall: float
    """How much more the best policies can gain."""


class PolicyTrial:
    def __init__(
        self, policies: FittedPolicies, exact: PosteriorSample, stream: int, work: WorkBudget
    ) -> None:
        self._policies, self._exact, self._stream, self._work = policies, exact, stream, work
        self._terms = [decider.term for decider in policies.deciders]
        self._tried = Memo(self._try_local, np.size)
        self._brackets = Memo(self._bracket, lambda _: REPLICATES)

    def estimate(
        self, sensors: SensorSet, *, rough: bool = False, risk: float | None = None
    ) -> Estimate:
        own, seen = self._brackets[sensors], self._brackets[NO_SENSORS]
        return self._estimate(own.tried - seen.tried, own.shortfall, seen.shortfall, risk)

    def is_within_reach(self, sensors: SensorSet) -> bool:
        return True

    def rounds(
        self, sets: Sequence[SensorSet], allowance: float, *, beyond_seen: bool = True
    ) -> Iterator[list[Estimate]]:
        """Yield the brackets; then add the regrets, for as many leading sets as is affordable."""
        estimates = [
            self.estimate(sensors) if beyond_seen else self._estimate(*self._brackets[sensors])
            for sensors in sets
        ]
        yield estimates
        asked = [NO_SENSORS, *sets] if beyond_seen else list(sets)
        needed = list(accumulate(self._exact.effort_of(own, _FIRST_EXACT_DRAWS) for own in asked))
        if needed[beyond_seen] <= _MORE_FOR_THE_FIRST_SET * allowance:
            allowance = max(allowance, needed[beyond_seen])
        del asked[sum(total <= allowance for total in needed) :]
        rng = np.random.default_rng([self._policies.seed, _REGRET_STREAM, self._stream])
        regrets, done = np.zeros((len(asked), REPLICATES)), 0
        while len(asked) > beyond_seen and done < _MOST_EXACT_DRAWS:
            goal = max(2 * done, _FIRST_EXACT_DRAWS)
            while size := min(goal - done, self._exact.size):
                drawn = self._policies.additive.sampler.draws(size, rng)
                regrets += [size * self._regret(sensors, drawn, size) for sensors in asked]
                done += size
            totals = regrets / done + [self._brackets[sensors].tried for sensors in asked]
            estimates = list(estimates)
            for place, replicates in enumerate(totals[1:] - totals[0] if beyond_seen else totals):
                unseen = 3 * self._largest_regret / done
                found = self._estimate(replicates, unseen, unseen)
                estimates[place] = min(found, estimates[place], key=lambda own: own.margin)
            yield estimates

    @cached_property
    def _draws(self) -> GroupedDraws:
        return self._policies.fresh_draws([_TRIAL_STREAM, self._stream])

    @cached_property
    def _pooled(self) -> PooledDraws:
        return PooledDraws(self._draws, self._policies.cards, self._work)

    @cached_property
    def _evpis(self) -> Array:
        return np.array([term.prior @ term.advantages.max(axis=0) for term in self._terms])

    @cached_property
    def _unseen(self) -> float:
        """What may be at stake in cases that were never drawn, by the rule of three."""
        return sum(
            float(term.prior * np.ptp(term.advantages, axis=0) @ (3 / np.maximum(totals, 3)))
            for term, totals in zip(self._terms, self._draws.totals, strict=True)
        )

    @cached_property
    def _largest_regret(self) -> float:
        """The most that one weighted draw can show of a single decision's mistake."""
        constant = self._policies.additive.sampler.constant
        return max(
            float((np.ptp(term.advantages, axis=0) / (constant + term.boost))[term.prior > 0].max())
            for term in self._terms
        )

    def _estimate(
        self, replicates: Array, above: float, below: float = 0, risk: float | None = None
    ) -> Estimate:
        """The truth may be so much `above` or `below` the mean, besides the sampling error."""
        width = margin(replicates, 0, self._draws.size, risk) + self._unseen + max(above, below)
        return Estimate(float(replicates.mean()), width, "sampled", max(above - below, 0.0))

    def _bracket(self, sensors: SensorSet) -> _Bracket:
        policies, pooled = self._policies, self._pooled
        if heeded := policies.heeded_by_all(sensors):
            tried, highest = pooled.trial(heeded, policies.pooled_actions[heeded])
            return _Bracket(tried, max(highest - float(tried.mean()), 0.0))
        tried, highest = np.zeros(REPLICATES), 0.0
        for decisions, observed in policies.informed(sensors):
            for decision in decisions:
                tried += self._tried[decision, policies.local.heeded(decision, sensors)]
            self._work.spent += 2 * effort.LOCAL_POLICY * len(decisions)
            can_pool = policies.audiences <= _MOST_AUDIENCES_POOLED and pooled.can_group(observed)
            highest += (pooled.hindsight(observed) if can_pool else self._evpis)[decisions].sum()
        return _Bracket(tried, max(highest - float(tried.mean()), 0.0))

    def _try_local(self, key: tuple[int, Scope]) -> Array:
        """Return each replicate's estimate of a local policy's gain, stratified by θ."""
        self._work.check()
        decision, heeded = key
        term, totals = self._terms[decision], self._draws.totals[decision]
        counts = self._draws.counts(decision, heeded)
        earned = term.advantages[self._policies.local.fitted[key][1]].T
        sums = np.einsum("tcr,tc->tr", counts, earned)
        means = ratio(sums.sum(axis=1), totals)
        deviations = sums - means[:, None] * counts.sum(axis=1)
        return term.prior @ means + REPLICATES * ratio(term.prior, totals) @ deviations

    def _regret(self, sensors: SensorSet, drawn: Draws, size: int) -> Array:
        """Return each replicate's estimate of what the fitted policies lose against the best."""
        policies, total = self._policies, np.zeros(size)
        constant = policies.additive.sampler.constant
        for decisions, observed in policies.informed(sensors):
            deciders = [policies.deciders[decision] for decision in decisions]
            _, weights, advantages = deciders[0].problem.drawn_cases(
                observed, drawn, size, constant
            )
            own = advantages[[decider.term.choice for decider in deciders]]
            actions = policies.actions(sensors, decisions, drawn, size)
            earned = np.take_along_axis(own, actions[:, None], axis=1)[:, 0]
            total += weights * (own.max(axis=1) - earned).sum(axis=0)
        return REPLICATES * total.reshape(REPLICATES, -1).sum(axis=1)
