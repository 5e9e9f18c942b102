"""One batch of draws for each occasion, on which the trees of all sets are rolled back."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from activefusion_solver import effort
from activefusion_solver.effort import WorkBudget
from activefusion_solver.memo import Memo
from activefusion_solver.model.network import Scope
from activefusion_solver.model.tables import Array
from activefusion_solver.search.sets import SensorIndex, SensorSet, holds, members, only
from activefusion_solver.value.importance_sampling import REPLICATES
from activefusion_solver.value.sample_batch import SampleBatch
from activefusion_solver.value.staged.occasion import Occasion, Thinned
from activefusion_solver.value.staged.problem import StagedProblem

_STEERING_LEAVES = 2**17
_STEERING_DRAWS, _DRAWS_OF_A_REPLICATE = 2**11, 2**9


class TreeValues(NamedTuple):
    """Each replicate's estimates of a gain. The truth lies between their expected values."""

    low: Array
    high: Array
    draws: float
    """How many draws the most thinned occasion had in all; infinite if none was sampled."""


class SampledTrees:
    def __init__(self, problem: StagedProblem, rng: np.random.Generator, work: WorkBudget) -> None:
        self.problem, self._work = problem, work
        streams = dict(zip(problem.occasions, rng.spawn(len(problem.occasions)), strict=True))
        self._offsets = {occasion: own.random(REPLICATES) for occasion, own in streams.items()}
        self.batches = Memo[Occasion, SampleBatch](lambda own: own.batch(streams[own], work))
        self._thinned = Memo(self._thin, lambda thinned: 2 * thinned.likelihoods.size, 2**21)

    def effort_of(self, sensors: SensorSet, leaves: float) -> float:
        """Forecast the effort of `values`; infinite if the tree would be too large."""
        problem = self.problem
        widths = problem.widths(sensors, leaves, _DRAWS_OF_A_REPLICATE)
        if problem.chances.size * math.prod(widths[:-1]) > effort.LARGEST_PRODUCT:
            return math.inf
        return REPLICATES * (len(widths) + 1) * problem.tree.effort_of(widths)

    def values(self, sensors: SensorSet, leaves: float) -> TreeValues:
        problem, tree = self.problem, self.problem.tree
        widths = problem.widths(sensors, leaves, _DRAWS_OF_A_REPLICATE)
        found = self.outcomes(sensors, widths, REPLICATES)
        sampled = [own.draws.size for own in found if own.draws.size]
        tables = [
            problem.spread([own.likelihoods[replicate % len(own.likelihoods)] for own in found])
            for replicate in range(REPLICATES if sampled else 1)
        ]
        low = high = np.resize([tree.value(own) for own in tables], REPLICATES)
        if any(own.draws.size for own in found[1:]):
            pairs = zip(tables, [*tables[1:], tables[0]], strict=True)
            low = np.array([tree.value_without_foresight(*pair) for pair in pairs])
        return TreeValues(low, high, min(sampled, default=math.inf))

    def gains(self, base: SensorSet, sensors: Sequence[SensorIndex]) -> list[float]:
        """Estimate what each of `sensors` would add to `base`, by summing over its outcomes."""
        problem = self.problem
        widths = problem.widths(base, _STEERING_LEAVES, _STEERING_DRAWS)
        if problem.tree.effort_of(widths) > effort.AMONG_FEW_SETS:
            return [0.0] * len(sensors)
        found = self.outcomes(base, widths, 1)
        tables = [own.likelihoods[0] for own in found]
        before, gains = problem.tree.value(problem.spread(tables)), dict.fromkeys(sensors, 0.0)
        for stage, (occasion, own) in enumerate(zip(problem.occasions, found, strict=True)):
            read = occasion.read(base)
            for sensor in (sensor for sensor in sensors if holds(occasion.sensors, sensor)):
                number = occasion.number[sensor]
                if holds(read, number) or not occasion.groups.joined(read, number):
                    continue
                if own.draws.size:
                    table = occasion.extended(self.batches[occasion], read, own, number)
                else:
                    table = occasion.likelihoods(read | only(number))
                larger = problem.spread([*tables[:stage], table, *tables[stage + 1 :]])
                gains[sensor] = problem.tree.value(larger) - before
        return [gains[sensor] for sensor in sensors]

    def outcomes(self, sensors: SensorSet, widths: Sequence[int], replicates: int) -> list[Thinned]:
        """Return each occasion's outcomes. One that keeps all has one replicate and no draws."""
        return [
            self._thinned[occasion, occasion.read(sensors), width, replicates]
            for occasion, width in zip(self.problem.occasions, widths, strict=True)
        ]

    def readings(
        self, occasion: Occasion, sensors: SensorSet, outcomes: Thinned
    ) -> tuple[Scope, np.ndarray]:
        """Return the variables that are read, and their states [outcome, variable]."""
        groups = occasion.groups
        read = [sensor for part in groups.split(occasion.read(sensors)) for sensor in members(part)]
        variables = tuple(groups.readings[sensor] for sensor in read)
        if outcomes.draws.size:
            drawn = self.batches[occasion].drawn
            return variables, np.column_stack([drawn[v][outcomes.draws[0]] for v in variables])
        shape = [groups.cards[sensor] for sensor in read]
        return variables, np.indices(shape).reshape(len(shape), math.prod(shape)).T

    def _thin(self, key: tuple[Occasion, SensorSet, int, int]) -> Thinned:
        occasion, read, width, replicates = key
        self._work.check()
        self._work.spent += effort.SENSOR_GROUP * read.bit_count()
        if width == occasion.groups.outcomes(read):
            return Thinned(occasion.likelihoods(read)[None], np.zeros((1, 0), np.intp))
        batch = self.batches[occasion]
        self._work.spent += effort.SORTED_COLUMN * batch.size * occasion.groups.states / 2
        return occasion.thinned(batch, read, replicates, width, self._offsets[occasion])
