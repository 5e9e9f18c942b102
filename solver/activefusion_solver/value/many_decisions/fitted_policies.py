"""The policies of many decisions, fitted on one sample that they all share.

If few readings bear on most of the decisions, every policy heeds them all (`pooled_draws.py`).
Otherwise each heeds those that tell it most (`local_policies.py`). A fitted policy looks better on
its own sample than it is, so these gains only steer a search.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from activefusion_solver import effort
from activefusion_solver.effort import WorkBudget
from activefusion_solver.inference.joint_draws import Draws
from activefusion_solver.memo import Memo
from activefusion_solver.model.network import Network, Scope
from activefusion_solver.search.sets import SensorIndex, SensorSet, only
from activefusion_solver.value.additive.problem import case_numbers
from activefusion_solver.value.additive.reduction import AdditiveDiagram
from activefusion_solver.value.many_decisions.grouped_draws import GroupedDraws
from activefusion_solver.value.many_decisions.local_policies import Decider, LocalPolicies
from activefusion_solver.value.many_decisions.pooled_draws import PooledDraws

_MOST_DRAWS, _FEWEST_DRAWS = 2**17, 2**12
_MOST_STATES_DRAWN = 2**26
_SHARE_FOR_A_SAMPLE = 0.15
_WIDE_REACH = 0.25
"""If a sensor bears on this share of the decisions, they are best valued all at once."""
_FITTING_STREAM = 14


class FittedPolicies:
    def __init__(
        self, additive: AdditiveDiagram, network: Network, seed: int, work: WorkBudget
    ) -> None:
        self.additive, self.cards, self.seed = additive, network.cards, seed
        self._network, self._work = network, work
        self.deciders: list[Decider] = []
        self.audiences = sum(len(problem.audiences) for problem in additive.problems)
        for problem in additive.problems:
            term_of = {term.choice: term for term in problem.terms}
            audience_of = {choice: own for own in problem.audiences for choice in own.choices}
            self.deciders += [Decider(problem, audience_of[c], term_of[c]) for c in sorted(term_of)]
        self._most_states = min(
            _MOST_STATES_DRAWN, work.allowance(_SHARE_FOR_A_SAMPLE) / effort.DRAWN_STATE
        )
        self.pooled_actions = Memo[Scope, np.ndarray](
            lambda own: self._pooled.policies(own), np.size
        )

    @cached_property
    def local(self) -> LocalPolicies:
        return LocalPolicies(self.deciders, self._network, self._draws, self._work)

    def fresh_draws(self, stream: Sequence[int]) -> GroupedDraws:
        sampler, terms = self.additive.sampler, [decider.term for decider in self.deciders]
        fitting = int(self._most_states // max(sampler.width, 1))
        size = min(max(2 ** fitting.bit_length() // 2, _FEWEST_DRAWS), _MOST_DRAWS)
        rng = np.random.default_rng([self.seed, *stream])
        return GroupedDraws(sampler, terms, self.cards, size, rng, self._work)

    def informed(self, sensors: SensorSet) -> Iterator[tuple[list[int], Scope]]:
        """Yield the decisions that would know the same readings, with those, if there are any."""
        first = 0
        for problem in self.additive.problems:
            for observed, choices in problem.knowing(sensors).items():
                yield [first + choice for choice in choices], observed
            first += len(problem.clusters)

    def heeded_by_all(self, sensors: SensorSet) -> Scope | None:
        """Return all that is read with a set, if every decision is to heed it all."""
        if self.audiences != 1 or self.local.reach < _WIDE_REACH:
            return None
        problem, audience, _ = self.deciders[0]
        observed = problem.observed(audience, sensors)
        return observed if self._pooled.can_group(observed) else None

    def actions(
        self, sensors: SensorSet, decisions: Sequence[int], drawn: Draws, size: int
    ) -> np.ndarray:
        """Return the action that is taken in each [decision, draw]."""
        if observed := self.heeded_by_all(sensors):
            return self.pooled_actions[observed][case_numbers(self.cards, observed, drawn, size)].T
        heeded = {decision: self.local.heeded(decision, sensors) for decision in decisions}
        return np.array(
            [
                self.local.fitted[decision, own][1][case_numbers(self.cards, own, drawn, size)]
                for decision, own in heeded.items()
            ]
        )

    def gains(self, base: SensorSet, sensors: Sequence[SensorIndex]) -> list[float]:
        """Estimate what each of `sensors` would add to `base`."""
        pooled = {s: own for s in sensors if (own := self.heeded_by_all(base | only(s)))}
        gains = {
            sensor: self.local.gain(base, sensor) for sensor in sensors if sensor not in pooled
        }
        if pooled:
            observed, fitted = self.heeded_by_all(base) or (), self._pooled.fitted_gain
            readings = [v for own in pooled.values() for v in own if v not in observed]
            self._pooled.fit_with_each(observed, [v for v in readings if self.cards[v] > 1])
            gains |= {sensor: fitted[own] - fitted[observed] for sensor, own in pooled.items()}
        return [gains[sensor] for sensor in sensors]

    @cached_property
    def _draws(self) -> GroupedDraws:
        return self.fresh_draws([_FITTING_STREAM])

    @cached_property
    def _pooled(self) -> PooledDraws:
        return PooledDraws(self._draws, self.cards, self._work)
