"""Value sets for many decisions over one network, such as a treatment for each plot of a field.

An elimination for each decision would repeat nearly the same work, so a search is steered by
policies that are fitted on one sample. What is reported rests on other draws (`policy_trial.py`).
"""

from collections.abc import Sequence
from functools import cached_property

from activefusion_solver.memo import Memo
from activefusion_solver.search.bounds import SEARCH_STREAM
from activefusion_solver.search.sets import NO_SENSORS, SensorIndex, SensorSet, members
from activefusion_solver.search.valuer import CommonSample, Estimate, Hints
from activefusion_solver.value.additive.valuer import AdditiveValuer
from activefusion_solver.value.many_decisions.fitted_policies import FittedPolicies
from activefusion_solver.value.many_decisions.policy_trial import PolicyTrial
from activefusion_solver.value.narrowing import narrowed, narrowing_allowance


class ManyDecisionsValuer(AdditiveValuer):
    """For diagrams in which every cluster's payoff is a single term."""

    def gains(self, base: SensorSet, sensors: Sequence[SensorIndex]) -> Sequence[float]:
        return self._policies.gains(base, sensors)

    def sampled_values(self, sets: Sequence[SensorSet], stream: int) -> list[Estimate]:
        trial = self._trials[stream]
        for sensors in sets:
            trial.estimate(
                sensors
            )  # The brackets are needed in any case, so they are not rationed.
        rounds = trial.rounds(sets, narrowing_allowance(self))
        return narrowed(self, rounds, self.tolerance * self.evpi.gross)

    def hints(self, free: SensorSet) -> Hints:
        promise = self._policies.local.promise
        return Hints({sensor: promise.get(sensor, 0.0) for sensor in members(free)})

    def _common_sample(self) -> CommonSample:
        return self._trials[SEARCH_STREAM]

    def _sampled_gain_from_what_is_seen(self) -> Estimate:
        trial, allowance = self._trials[SEARCH_STREAM], narrowing_allowance(self)
        rounds = trial.rounds([NO_SENSORS], allowance, beyond_seen=False)
        return narrowed(self, rounds, self.tolerance * self.scale / 2)[0]

    @cached_property
    def _policies(self) -> FittedPolicies:
        return FittedPolicies(
            self.additive, self.diagram.timeline.network, self.options.seed, self.work
        )

    @cached_property
    def _trials(self) -> Memo[int, PolicyTrial]:
        return Memo(
            lambda stream: PolicyTrial(self._policies, self.posterior_sample, stream, self.work)
        )
