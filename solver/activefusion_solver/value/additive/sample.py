"""The common sample for additive payoffs: drawn readings, each with exact posteriors."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from activefusion_solver import effort
from activefusion_solver.effort import WorkBudget
from activefusion_solver.inference.joint_draws import Draws
from activefusion_solver.memo import Memo
from activefusion_solver.model.network import Scope
from activefusion_solver.model.tables import Array
from activefusion_solver.search.sets import NO_SENSORS, SensorIndex, SensorSet, members
from activefusion_solver.search.valuer import Estimate
from activefusion_solver.value.additive.problem import (
    AdditiveProblem,
    Audience,
    Cases,
    gain_by_case,
    outcomes,
)
from activefusion_solver.value.additive.reduction import AdditiveDiagram
from activefusion_solver.value.importance_sampling import REPLICATES
from activefusion_solver.value.narrowing import refuse_if_hopeless
from activefusion_solver.value.sampled import MAX_DRAWS, margin

_MOST_DRAWS, _FEWEST_DRAWS = 2**13, 2**8
_CELLS_IN_A_BATCH = 2**21
_SHARE_FOR_A_BATCH = 0.1
"""Of the time limit. A short limit gets rougher values, so that it gets any."""
_COMMON_STREAM = 12


class PosteriorSample:
    def __init__(self, additive: AdditiveDiagram, seed: int, work: WorkBudget) -> None:
        self._additive, self._seed, self._work = additive, seed, work
        widest = max((np.prod(problem.shape) for problem in additive.problems), default=1)
        in_time = work.allowance(_SHARE_FOR_A_BATCH) / (effort.DRAWN_STATE * additive.width)
        fitting = 1 << int(min(_CELLS_IN_A_BATCH // widest, in_time)).bit_length() >> 1
        self.size = min(max(fitting, _FEWEST_DRAWS), _MOST_DRAWS)
        self.cases = Memo(self._cases, lambda cases: 4 * cases.advantages.size)
        """By problem and observed variables: every case if they are few, and else the draws."""

    def estimate(
        self, sensors: SensorSet, *, rough: bool = False, risk: float | None = None
    ) -> Estimate:
        return self._estimate(self._evsi_on(self._drawn, sensors), self.size, risk)

    def is_within_reach(self, sensors: SensorSet) -> bool:
        return self.effort_of(sensors, self.size) <= effort.ONE_ESTIMATE

    def effort_of(self, sensors: SensorSet, draws: int) -> float:
        return sum(
            problem.effort_of(observed, draws)
            for problem in self._additive.problems
            for observed in problem.knowing(sensors)
        )

    def rounds(
        self, sets: Sequence[SensorSet], stream: int, *, beyond_seen: bool = True
    ) -> Iterator[list[Estimate]]:
        """Yield estimates on common draws whose number doubles each time."""
        refuse_if_hopeless(max(self.effort_of(sensors, _FEWEST_DRAWS) for sensors in sets))
        rng = np.random.default_rng([self._seed, stream])
        is_cheap = (
            sum(self.effort_of(sensors, self.size) for sensors in sets) <= effort.FINAL_VALUES
        )
        totals, done = np.zeros((len(sets), REPLICATES)), 0
        goal = self.size if is_cheap else _FEWEST_DRAWS
        while goal <= MAX_DRAWS:
            while size := min(goal - done, self.size):
                drawn = self._additive.sampler.draws(size, rng)
                for total, sensors in zip(totals, sets, strict=True):
                    total += size * self._evsi_on(drawn, sensors, beyond_seen=beyond_seen)
                done += size
            yield [self._estimate(total / done, done) for total in totals]
            goal *= 2

    def gains(self, base: SensorSet, sensors: Sequence[SensorIndex]) -> list[float]:
        """Estimate what each of `sensors` would add to `base`, by summing over its outcomes."""
        return [
            sum(self._gain(*own, base, sensor) for own in self._audiences.get(sensor, ()))
            for sensor in sensors
        ]

    @cached_property
    def _audiences(self) -> dict[SensorIndex, list[tuple[AdditiveProblem, Audience]]]:
        found: dict[SensorIndex, list[tuple[AdditiveProblem, Audience]]] = {}
        for problem in self._additive.problems:
            for audience in problem.audiences:
                for sensor in members(audience.in_time):
                    found.setdefault(sensor, []).append((problem, audience))
        return found

    @cached_property
    def _drawn(self) -> Draws:
        rng = np.random.default_rng([self._seed, _COMMON_STREAM])
        return self._additive.sampler.draws(self.size, rng)

    def _estimate(self, replicates: Array, draws: int, risk: float | None = None) -> Estimate:
        width = margin(replicates, self._additive.largest_draw, draws, risk)
        return Estimate(float(replicates.mean()), width, "sampled")

    def _evsi_on(self, drawn: Draws, sensors: SensorSet, *, beyond_seen: bool = True) -> Array:
        """Return each replicate's estimate of the gain, beyond that of what is seen anyway."""
        size, constant = len(next(iter(drawn.values()))), self._additive.sampler.constant

        def gains(problem: AdditiveProblem, read: SensorSet) -> Array:
            found = np.zeros(size)
            for observed, choices in problem.knowing(read).items():
                _, weights, advantages = problem.drawn_cases(observed, drawn, size, constant)
                found += weights * gain_by_case(advantages[choices])
            return found

        total = np.zeros(size)
        for problem in self._additive.problems:
            if not beyond_seen:
                total += gains(problem, sensors)
            elif sensors & problem.relevant:
                total += gains(problem, sensors) - gains(problem, NO_SENSORS)
        return REPLICATES * total.reshape(REPLICATES, -1).sum(axis=1)

    def _cases(self, key: tuple[AdditiveProblem, Scope]) -> Cases:
        problem, observed = key
        if outcomes(problem.cards, observed) <= min(self.size, problem.cases_at_once):
            return next(problem.every_case(observed))
        return problem.drawn_cases(
            observed, self._drawn, self.size, self._additive.sampler.constant
        )

    def _gain(
        self, problem: AdditiveProblem, audience: Audience, base: SensorSet, sensor: SensorIndex
    ) -> float:
        self._work.check()
        observed, reading = problem.observed(audience, base), problem.readings[sensor]
        group = problem.group_of[reading]
        rows = [row for row, choice in enumerate(group.choices) if choice in audience.choices]
        before, card = group.own(observed), problem.cards[reading]
        after = tuple(sorted((*before, reading)))
        if reading in observed or not rows or group.effort_of(after, self.size) > effort.AFFORDABLE:
            return 0.0
        states, weights, advantages = self.cases[problem, observed]
        size, advantages = len(weights), advantages[[group.choices[row] for row in rows]]
        extended = {variable: np.tile(states[variable], card) for variable in before}
        extended[reading] = np.repeat(np.arange(card), size)
        found = group.expectations(after, extended, card * size)
        # The expectations before the reading are the mean of those after it.
        logs = found.log_chances.reshape(card, size)
        chances = np.exp(logs - logs.max(axis=0))
        chances /= chances.sum(axis=0)
        shifts = found.advantages[rows].reshape(len(rows), -1, card, size)
        shifts -= np.einsum("caon,on->can", shifts, chances)[:, :, None]
        informed = (chances * gain_by_case(advantages[:, :, None] + shifts)).sum(axis=0)
        self._work.spent += effort.BATCH_FORECAST + 4 * effort.ADDED_CELL * shifts.size
        return float(weights @ (informed - gain_by_case(advantages)))
