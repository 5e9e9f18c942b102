"""What a set is worth when its policy is made for one model, and another model is the true one.

A decision maker who doubts the CPTs must still act on their means. Solving each plausible version
afresh would let them see the true CPTs for nothing, and then even a coin toss seems worth reading.
"""

import math

import numpy as np

from activefusion_solver.inference.strategy import Strategy, best_strategy
from activefusion_solver.model.tables import Array
from activefusion_solver.value.bank import Bank
from activefusion_solver.value.draws import Sampler
from activefusion_solver.value.memo import Memo
from activefusion_solver.value.problem import Question
from activefusion_solver.value.sampled import bank_rounds
from activefusion_solver.value.valuer import Estimate, Valuer

_MOST_CELLS = 2**16
"""A policy is scored on every joint reading up to this many cells, and beyond that on a sample."""
_DRAWS = 2**11


class FixedPolicies:
    """The best policy for each set in the `believed` problem, worked out when first needed."""

    def __init__(self, believed: Valuer) -> None:
        self.believed = believed
        problem = believed.problem
        self.strategies = Memo[int, Strategy](
            lambda mask: best_strategy(problem.reading(mask), believed.clock),
            lambda strategy: sum(2 * policy.values.size for policy in strategy.policies),
        )
        self.actions = Memo[tuple[int, int], np.ndarray](self._actions, np.size)
        """By question and set: the action for every joint reading."""

    def _actions(self, key: tuple[int, int]) -> np.ndarray:
        question = (self.believed.problem.questions or ())[key[0]]
        return question.payoff.act(question.groups.joint(key[1]))


class PolicyScores:
    """Scores `policies` in the problem of `actual`, which differs from theirs in its CPTs alone."""

    def __init__(self, policies: FixedPolicies, actual: Valuer, rng: np.random.Generator) -> None:
        self._policies, self._actual, self._rng = policies, actual, rng
        believed = policies.believed.problem.questions or ()
        self._questions = list(zip(believed, actual.problem.questions or (), strict=True))
        self._banks = Memo(self._draw)
        self._unread = Memo[tuple[int, bool], float](lambda key: self._score(key[0], 0, key[1]))
        self._solved = Memo(self._expected_utility)

    def gross(self, mask: int) -> Estimate:
        """Return what following the set's policy gains over following that of no sensors."""
        if self._actual.problem.questions is None:
            return Estimate(self._solved[mask] - self._solved[0])
        total, is_sampled = 0.0, False
        for number, (believed, _) in enumerate(self._questions):
            if mask & believed.groups.relevant and believed.perfect:
                sampled = self._needs_sampling(believed, mask)
                total += self._score(number, mask, sampled) - self._unread[number, sampled]
                is_sampled |= sampled
        return Estimate(total, math.nan, "sampled") if is_sampled else Estimate(total)

    def lapse(self) -> float:
        """Return what the policy of no sensors loses against the best one for the actual CPTs.

        No set's `gross` exceeds its EVSI in the actual problem by more than this.
        """
        if self._actual.problem.questions is None:
            best = best_strategy(self._actual.problem.timeline, self._actual.clock)
            return best.expected_utility() - self._solved[0]
        lapse = 0.0
        for number, (believed, actual) in enumerate(self._questions):
            if self._needs_sampling(believed, 0):
                return math.inf
            best = actual.payoff.gain(actual.groups.joint(actual.seen)).sum()
            lapse += best - self._unread[number, False]
        return lapse

    def _expected_utility(self, mask: int) -> float:
        strategy = self._policies.strategies[mask]
        return strategy.followed_in(self._actual.problem.timeline.network).expected_utility()

    def _needs_sampling(self, question: Question, mask: int) -> bool:
        if self._actual.method == "sampled":
            return True
        groups = question.groups
        return groups.cells((mask | question.seen) & groups.relevant) > _MOST_CELLS

    def _score(self, number: int, mask: int, sampled: bool) -> float:
        """Return the actual expected gain of a set's policy, over the actual status quo."""
        believed, actual = self._questions[number]
        read = (mask | believed.seen) & believed.groups.relevant
        joint: Array
        if sampled:
            as_believed, as_it_is = self._banks[number]
            actions, joint = believed.payoff.act(as_believed.joint(read)), as_it_is.joint(read)
        else:
            actions, joint = self._policies.actions[number, read], actual.groups.joint(read)
        return float(np.vdot(joint, actual.payoff.earned(actions)))

    def _draw(self, number: int) -> tuple[Bank, Bank]:
        """Draw readings from the actual problem, with their posteriors as believed and in fact."""
        believed, actual = self._questions[number]
        sampler = Sampler(actual, self._rng, every_state=True)
        as_it_is = Bank(sampler, bank_rounds(actual, _DRAWS), self._actual.clock)
        return as_it_is.read_as(believed), as_it_is
