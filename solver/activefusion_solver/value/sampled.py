"""Sampled EVSI with a confidence interval, refined until that is as narrow as asked.

Quasi-Monte Carlo draws are not independent, so their own spread says nothing about the error. The
interval is Student's t over independent replicates of the whole sequence.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from activefusion_solver.effort import WorkBudget
from activefusion_solver.model.tables import Array
from activefusion_solver.search.sets import SensorSet
from activefusion_solver.value.importance_sampling import REPLICATES, ImportanceSampler
from activefusion_solver.value.reduction import DecisionProblem
from activefusion_solver.value.sample_batch import SampleBatch

_STUDENT_95 = 2.131
"""The two-sided 95% point of Student's t with REPLICATES − 1 degrees of freedom."""
MAX_DRAWS = 2**22
_FIRST_DRAWS = 2**13
_CELLS_IN_A_BATCH = 2**18
_LARGEST_BATCH = 2**14
_CELLS_SHARED = 2**22
"""How much of the groups' likelihoods a batch keeps from one set for the next."""


def batch_rounds(problem: DecisionProblem, draws: int) -> int:
    """Return how many draws of each replicate one batch should hold.

    It is a power of two, at least 32, and otherwise keeps the batch within `draws` and within the
    memory allowed.
    """
    fitting = min(draws, _LARGEST_BATCH, _CELLS_IN_A_BATCH // len(problem.groups.prior))
    power_of_two = 2 ** (fitting // REPLICATES).bit_length() // 2  # Rounded down.
    return max(32, power_of_two)


def gains_over_seen(batch: SampleBatch, sensors: SensorSet) -> Array:
    """Return each replicate's estimate of what a set adds to what is seen anyway."""
    seen = batch.problem.seen
    return batch.gains(sensors | seen) - batch.gains(seen) if seen else batch.gains(sensors)


def margin(replicates: Array, evpi: float, draws: float, risk: float | None = None) -> float:
    """Return the half-width of the interval around the mean of `replicates`.

    A draw is worth at most the EVPI, and an event never seen in n draws may still have the chance
    3/n (the rule of three); so the interval has some width even where no variation was seen.
    """
    spread = replicates - replicates.sum() / REPLICATES
    standard_error = math.sqrt(spread @ spread / (REPLICATES * (REPLICATES - 1)))
    return _student(risk) * standard_error + 3 * evpi / draws


@cache
def _student(risk: float | None) -> float:
    """Return the point of Student's t that is exceeded with the chance `risk`; by default 2.5%."""
    if risk is None:
        return _STUDENT_95  # Importing SciPy takes longer than most estimates.
    from scipy.special import stdtrit

    return float(stdtrit(REPLICATES - 1, 1 - risk))


def refine(
    problem: DecisionProblem, sets: Sequence[SensorSet], rng: np.random.Generator, work: WorkBudget
) -> Iterator[tuple[Array, int]]:
    """Yield ever better estimates [set, replicate] on common draws, with their number.

    The number doubles each time, so that the interval is looked at only a few times.
    """
    sampler = ImportanceSampler(problem, rng)
    totals = np.zeros((len(sets), REPLICATES))
    capacity = _CELLS_SHARED if len(sets) > 1 else 0
    done, goal = 0, _FIRST_DRAWS
    while goal <= MAX_DRAWS:
        while done < goal:
            batch = SampleBatch(sampler, batch_rounds(problem, goal - done), work, capacity)
            for total, sensors in zip(totals, sets, strict=True):
                work.check()
                total += batch.size * gains_over_seen(batch, sensors)
            done += batch.size
        yield totals / done, done
        goal *= 2
