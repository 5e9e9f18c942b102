"""What a set is worth when its policy is made for one model, and another model is the true one.

A decision maker who doubts the CPTs must still act on their means. Solving each plausible version
afresh would let them see the true CPTs for nothing, and then even a coin toss seems worth reading.
"""

import math

import numpy as np

from activefusion_solver.decision.policy import Policy, best_policy, evaluate
from activefusion_solver.errors import InputError
from activefusion_solver.memo import Memo
from activefusion_solver.model.tables import Array
from activefusion_solver.search.sets import NO_SENSORS, SensorSet
from activefusion_solver.search.valuer import Estimate
from activefusion_solver.value.diagram_valuer import DiagramValuer
from activefusion_solver.value.importance_sampling import ImportanceSampler
from activefusion_solver.value.reduction import DecisionProblem
from activefusion_solver.value.sample_batch import SampleBatch
from activefusion_solver.value.sampled import batch_rounds

_MOST_CELLS = 2**16
"""A policy is scored on every joint reading up to this many cells, and beyond that on a sample."""
_DRAWS = 2**11


class FixedPolicies:
    """The best policy for each set in the `believed` problem, worked out when first needed."""

    def __init__(self, believed: DiagramValuer) -> None:
        self.believed = believed
        diagram = believed.diagram
        self.whole = Memo[SensorSet, Policy](
            lambda sensors: best_policy(diagram.reading(sensors), believed.work),
            lambda policy: sum(2 * rule.values.size for rule in policy.rules),
        )
        """By set, where the diagram has to be solved whole."""
        self.actions = Memo[tuple[int, SensorSet], np.ndarray](self._actions, np.size)
        """By decision problem and set: the action for every joint reading."""

    def _actions(self, key: tuple[int, SensorSet]) -> np.ndarray:
        number, sensors = key
        problem = (self.believed.diagram.problems or ())[number]
        return problem.payoff.act(problem.groups.joint(sensors))


class PolicyScores:
    """Scores `policies` in the problem of `actual`, which differs from theirs in numbers alone."""

    def __init__(
        self, policies: FixedPolicies, actual: DiagramValuer, rng: np.random.Generator
    ) -> None:
        self._policies, self._actual, self._rng = policies, actual, rng
        believed = policies.believed.diagram.problems or ()
        self._problems = list(zip(believed, actual.diagram.problems or (), strict=False))
        self._batches = Memo(self._draw)
        self._without_sensors = Memo[tuple[int, bool], float](
            lambda key: self._score(key[0], NO_SENSORS, key[1])
        )
        self._solved = Memo(self._expected_utility)
        diagram = actual.diagram
        decides = diagram.problems is None or all(own.moves for own in diagram.problems)
        cards = policies.believed.diagram.timeline.network.cards
        if diagram.timeline.network.cards != cards or not (decides or self._has_the_same_states()):
            message = (
                "A draw makes a dropout, or a state of the target, possible that has no chance at "
                "the parameters' values. Give its parameter a value that leaves it some chance."
            )
            raise InputError("bad_draw", message)
        averse = diagram.timeline.network.risk_tolerance is not None and diagram.catalogue.priced
        self._is_whole = averse or diagram.problems is None or not self._has_the_same_states()

    def _has_the_same_states(self) -> bool:
        """Tell whether the same true states are possible, as the tables of actions assume."""
        return all(
            np.array_equal(believed.groups.support, actual.groups.support)
            for believed, actual in self._problems
        )

    def gross(self, sensors: SensorSet) -> Estimate:
        """Return what following the set's policy gains over following that of no sensors."""
        if self._is_whole:
            return Estimate(self._solved[sensors] - self._solved[NO_SENSORS])
        total, is_sampled = 0.0, False
        for number, (believed, _) in enumerate(self._problems):
            if sensors & believed.groups.relevant and believed.evpi:
                sampled = self._needs_sampling(believed, sensors)
                total += (
                    self._score(number, sensors, sampled) - self._without_sensors[number, sampled]
                )
                is_sampled |= sampled
        return Estimate(total, math.nan, "sampled") if is_sampled else Estimate(total)

    def baseline_regret(self) -> float:
        """Return what the policy of no sensors loses against the best one for the actual CPTs.

        No set's `gross` exceeds its EVSI in the actual problem by more than this.
        """
        if self._is_whole:
            best = best_policy(self._actual.diagram.timeline, self._actual.work)
            return best.expected_utility() - self._solved[NO_SENSORS]
        regret = 0.0
        for number, (believed, actual) in enumerate(self._problems):
            if self._needs_sampling(believed, NO_SENSORS):
                return math.inf
            best = actual.payoff.gain(actual.groups.joint(actual.seen)).sum()
            regret += best - self._without_sensors[number, False]
        return regret

    def _expected_utility(self, sensors: SensorSet) -> float:
        policy = self._policies.whole[sensors]
        return evaluate(policy, self._actual.diagram.timeline.network)

    def _needs_sampling(self, problem: DecisionProblem, sensors: SensorSet) -> bool:
        if getattr(self._actual.options, "method", None) == "sampled":
            return True
        groups = problem.groups
        return groups.cells((sensors | problem.seen) & groups.relevant) > _MOST_CELLS

    def _score(self, number: int, sensors: SensorSet, sampled: bool) -> float:
        """Return the actual expected gain of a set's policy, over the actual status quo."""
        believed, actual = self._problems[number]
        read = (sensors | believed.seen) & believed.groups.relevant
        joint: Array
        if sampled:
            as_believed, as_it_is = self._batches[number]
            actions, joint = believed.payoff.act(as_believed.joint(read)), as_it_is.joint(read)
        else:
            actions, joint = self._policies.actions[number, read], actual.groups.joint(read)
        return float(np.vdot(joint, actual.payoff.earned(actions)))

    def _draw(self, number: int) -> tuple[SampleBatch, SampleBatch]:
        """Draw readings from the actual problem, with their posteriors as believed and in fact."""
        believed, actual = self._problems[number]
        sampler = ImportanceSampler(actual, self._rng, every_state=True)
        as_it_is = SampleBatch(sampler, batch_rounds(actual, _DRAWS), self._actual.work)
        return as_it_is.read_as(believed), as_it_is
