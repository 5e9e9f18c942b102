"""The one sample of readings on which a search compares its sets (common random numbers).

Two sets valued on the same draws share most of their sampling error, so their difference is known
far better than either value.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from activefusion_solver import effort
from activefusion_solver.effort import WorkBudget
from activefusion_solver.model.tables import Array
from activefusion_solver.search.sets import SensorIndex, SensorSet, holds, only
from activefusion_solver.search.valuer import Estimate
from activefusion_solver.value.exact import ExactEvaluator
from activefusion_solver.value.importance_sampling import REPLICATES, ImportanceSampler
from activefusion_solver.value.sample_batch import SampleBatch
from activefusion_solver.value.sampled import batch_rounds, gains_over_seen, margin
from activefusion_solver.value.stream import Streamer

_ROUGH_DRAWS, _FINE_DRAWS = 2**11, 2**13
_ROUGH_STREAM, _FINE_STREAM = 10, 11
_CELLS_CACHED = 2**24


class SampleOfReadings:
    """A rough and a fine batch of draws for each decision problem, made when first needed."""

    def __init__(self, evaluators: Sequence[ExactEvaluator], seed: int, work: WorkBudget) -> None:
        self._evaluators, self._seed, self._work = evaluators, seed, work
        self._evpi = sum(evaluator.problem.evpi for evaluator in evaluators)

    def estimate(
        self, sensors: SensorSet, *, rough: bool = False, risk: float | None = None
    ) -> Estimate:
        """Estimate a set's EVSI on the shared draws; `CommonSample` explains the options."""
        batches = self._rough if rough else self._fine
        totals = sum((gains_over_seen(batch, sensors) for batch in batches), np.zeros(REPLICATES))
        draws = min((batch.size for batch in batches), default=1)
        width = margin(totals, self._evpi, draws, risk)
        return Estimate(float(totals.sum()) / REPLICATES, width, "sampled")

    def is_within_reach(self, sensors: SensorSet) -> bool:
        needed = sum(batch.forecast(sensors | batch.problem.seen) for batch in self._fine)
        return needed <= effort.ONE_ESTIMATE

    def gains(self, base: SensorSet, sensors: Sequence[SensorIndex]) -> list[float]:
        """Estimate what each of `sensors` would add to `base`.

        Summing over a sensor's outcomes, in place of using its drawn one (Rao-Blackwellisation),
        removes most of the noise from the difference.
        """
        totals = np.zeros(len(sensors))
        for batch, evaluator in zip(self._fine, self._evaluators, strict=True):
            relevant = batch.problem.groups.relevant
            places = [place for place, sensor in enumerate(sensors) if holds(relevant, sensor)]
            if places:
                own = [sensors[place] for place in places]
                totals[places] += self._gains_on(batch, evaluator.streamer, base, own)
        return totals.tolist()

    @cached_property
    def _rough(self) -> list[SampleBatch]:
        return self._draw(_ROUGH_DRAWS, _ROUGH_STREAM)

    @cached_property
    def _fine(self) -> list[SampleBatch]:
        return self._draw(_FINE_DRAWS, _FINE_STREAM)

    def _draw(self, draws: int, stream: int) -> list[SampleBatch]:
        problems = [evaluator.problem for evaluator in self._evaluators]
        rngs = np.random.default_rng([self._seed, stream]).spawn(len(problems))
        batches = []
        for problem, rng in zip(problems, rngs, strict=True):
            self._work.check()
            sampler, capacity = ImportanceSampler(problem, rng), _CELLS_CACHED // len(problems)
            batches.append(SampleBatch(sampler, batch_rounds(problem, draws), self._work, capacity))
        return batches

    def _gains_on(
        self,
        batch: SampleBatch,
        streamer: Streamer,
        base: SensorSet,
        sensors: Sequence[SensorIndex],
    ) -> Array:
        """Return what each of `sensors` adds to `base` in one decision problem.

        Sensors that are independent of `base` given θ are done in one pass. Each of the others
        needs its own predictive distribution, given the drawn readings of its group.
        """
        groups = batch.problem.groups
        base |= batch.problem.seen
        joint = batch.joint(base)
        before = streamer.total_of(joint)
        after = np.full(len(sensors), before)
        alone, tables = [], []
        for place, sensor in enumerate(sensors):
            group = groups.joined(base, sensor)
            if group == only(sensor):
                alone.append(place)
                tables.append(groups.table(group))
            elif group:
                self._work.check()
                extended = joint[:, None, :] * batch.predict(group, sensor)
                after[place] = streamer.total_of(extended.reshape(len(joint), -1))
        if tables:
            after[alone] = streamer.totals_with_each(tables, joint)
        return after - before
