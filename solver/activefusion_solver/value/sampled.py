"""The sampled evaluator: add draws until the 95% interval is as narrow as asked."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from activefusion_solver.effort import WorkBudget
from activefusion_solver.model.tables import Array
from activefusion_solver.value.importance_sampling import REPLICATES, ImportanceSampler
from activefusion_solver.value.reduction import DecisionProblem
from activefusion_solver.value.sample_batch import SampleBatch

STUDENT_95 = 2.131
"""The two-sided 95% point of Student's t with REPLICATES − 1 degrees of freedom."""
MAX_DRAWS = 2**22
_FIRST_DRAWS = 2**13
_CELLS_IN_A_BANK = 2**18
_LARGEST_BANK = 2**14
_CELLS_SHARED = 2**22
"""How much of the groups' likelihoods a bank keeps from one set for the next."""


def batch_rounds(problem: DecisionProblem, draws: int) -> int:
    """Return how many draws of each replicate one bank should hold, `draws` at most in all."""
    fitting = min(draws, _LARGEST_BANK, _CELLS_IN_A_BANK // len(problem.groups.prior))
    return max(32, 1 << (fitting // REPLICATES).bit_length() >> 1)


def gains_over_seen(batch: SampleBatch, mask: int) -> Array:
    """Return each replicate's estimate of what `mask` adds to what is seen anyway."""
    seen = batch.problem.seen
    return batch.gains(mask | seen) - batch.gains(seen) if seen else batch.gains(mask)


def margin(replicates: Array, scale: float, draws: int, student: float = STUDENT_95) -> float:
    """Return the half-width of the interval around the mean of `replicates`.

    A draw is worth at most `scale`, and an event never seen in n draws may still have the chance
    3/n; so the interval has some width even where no variation was seen.
    """
    spread = replicates - replicates.sum() / REPLICATES
    return (
        student * math.sqrt(spread @ spread / (REPLICATES * (REPLICATES - 1))) + 3 * scale / draws
    )


def refine(
    problem: DecisionProblem, masks: Sequence[int], rng: np.random.Generator, work: WorkBudget
) -> Iterator[tuple[Array, int]]:
    """Yield ever better estimates [mask, replicate] on common draws, with their number.

    The number doubles each time, so that the interval is looked at only a few times.
    """
    sampler = ImportanceSampler(problem, rng)
    totals = np.zeros((len(masks), REPLICATES))
    capacity = _CELLS_SHARED if len(masks) > 1 else 0
    done, goal = 0, _FIRST_DRAWS
    while goal <= MAX_DRAWS:
        while done < goal:
            batch = SampleBatch(sampler, batch_rounds(problem, goal - done), work, capacity)
            for total, mask in zip(totals, masks, strict=True):
                work.check()
                total += batch.size * gains_over_seen(batch, mask)
            done += batch.size
        yield totals / done, done
        goal *= 2
