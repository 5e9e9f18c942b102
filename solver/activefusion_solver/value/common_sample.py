"""Quick values for a search to steer by: exact where that is cheap, else on banks of draws."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from activefusion_solver.effort import AFFORDABLE
from activefusion_solver.model.tables import Array
from activefusion_solver.search.valuer import Estimate, SetValuer
from activefusion_solver.value.importance_sampling import REPLICATES, ImportanceSampler
from activefusion_solver.value.sample_batch import SampleBatch
from activefusion_solver.value.sampled import STUDENT_95, batch_rounds, gains_over_seen, margin
from activefusion_solver.value.stream import Streamer

CHEAP = 2e5
"""An exact value of at most this effort takes no longer than an estimate."""
QUICK = 10 * CHEAP
"""One of at most this effort is worth its longer wait where the value is reported."""
_ROUGH_DRAWS, _FINE_DRAWS = 2**11, 2**13
_ROUGH_STREAM, _FINE_STREAM = 10, 11
_CELLS_CACHED = 2**24
_REACH = 5e9


class Judge:
    """Holds the draws on which all of one valuer's searches compare their sets."""

    def __init__(self, valuer: SetValuer) -> None:
        self.valuer = valuer
        self._batches: list[SampleBatch] = []
        self._effort = 0.0
        self.on_draws = valuer.diagram.problems is not None and valuer.method != "clt"
        """A glance at a set is an estimate on the draws."""

    @property
    def effort(self) -> float:
        """The rough nanoseconds spent so far."""
        return self._effort + self.valuer.spent + sum(batch.effort for batch in self._batches)

    def charge(self, effort: float) -> None:
        self._effort += effort

    @cached_property
    def rough(self) -> list[SampleBatch]:
        return self._draw(_ROUGH_DRAWS, _ROUGH_STREAM)

    @cached_property
    def fine(self) -> list[SampleBatch]:
        return self._draw(_FINE_DRAWS, _FINE_STREAM)

    def _draw(self, draws: int, stream: int) -> list[SampleBatch]:
        valuer, problems = self.valuer, self.valuer.problems
        rngs = np.random.default_rng([valuer.seed, stream]).spawn(len(problems))
        batches = []
        for problem, rng in zip(problems, rngs, strict=True):
            valuer.work.check()
            each, capacity = batch_rounds(problem, draws), _CELLS_CACHED // len(problems)
            batches.append(
                SampleBatch(ImportanceSampler(problem, rng), each, valuer.work, capacity)
            )
        self._batches += batches
        return batches

    def estimate(
        self, mask: int, batches: Sequence[SampleBatch], student: float = STUDENT_95
    ) -> Estimate:
        totals = sum((gains_over_seen(batch, mask) for batch in batches), np.zeros(REPLICATES))
        draws = min((batch.size for batch in batches), default=1)
        width = margin(totals, self.valuer.scale, draws, student)
        return Estimate(float(totals.sum()) / REPLICATES, width, "sampled")

    def glance(self, mask: int) -> Estimate:
        """Value a set in the way that costs least while scoring its neighbours."""
        return self.estimate(mask, self.fine) if self.on_draws and mask else self.valuer.value(mask)

    def is_within_reach(self, mask: int) -> bool:
        """Tell whether the draws can value a set in seconds. Many sensors may be too entangled."""
        return sum(batch.forecast(mask | batch.problem.seen) for batch in self.fine) <= _REACH

    def value(self, mask: int) -> Estimate:
        """Value a set by the valuer's method, but never spend long on it."""
        valuer = self.valuer
        if valuer.method == "sampled" or (valuer.method == "auto" and valuer.effort(mask) > QUICK):
            return self.estimate(mask, self.fine) if mask else Estimate(0.0)
        return valuer.value(mask)

    def gains(self, mask: int, sensors: Sequence[int]) -> Array:
        """Estimate what each of `sensors` would add to `mask`.

        Summing over a sensor's outcomes, in place of using its drawn one, removes most of the
        noise from the difference.
        """
        valuer = self.valuer
        if valuer.diagram.problems is None:
            return np.array([self._solved_gain(mask, sensor) for sensor in sensors])
        totals = np.zeros(len(sensors))
        for batch, evaluator in zip(self.fine, valuer.evaluators, strict=True):
            relevant = batch.problem.groups.relevant
            if places := [place for place, s in enumerate(sensors) if relevant >> s & 1]:
                own = [sensors[place] for place in places]
                totals[places] += self._gains_on(batch, evaluator.streamer, mask, own)
        return totals

    def _solved_gain(self, mask: int, sensor: int) -> float:
        valuer = self.valuer
        if valuer.effort(mask | 1 << sensor) > AFFORDABLE:
            return 0.0
        return valuer.exact(mask | 1 << sensor) - valuer.exact(mask)

    def _gains_on(
        self, batch: SampleBatch, streamer: Streamer, mask: int, sensors: Sequence[int]
    ) -> Array:
        groups, payoff = batch.problem.groups, batch.problem.payoff
        mask |= batch.problem.seen
        joint = batch.joint(mask)
        before = payoff.gain(joint).sum()
        after = np.full(len(sensors), before)
        alone, tables = [], []
        for place, sensor in enumerate(sensors):
            group = groups.joined(mask, sensor)
            if group == 1 << sensor:
                alone.append(place)
                tables.append(groups.table(group))
            elif group:
                self.valuer.work.check()
                extended = joint[:, None, :] * batch.predict(group, sensor)
                after[place] = payoff.gain(extended.reshape(len(joint), -1)).sum()
        if tables:
            after[alone] = streamer.totals_with_each(tables, joint)
        return after - before
