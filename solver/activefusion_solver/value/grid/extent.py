"""Where on the scale of log-likelihood ratios a decision is at stake, and so a grid is needed."""

from itertools import combinations

import numpy as np

from activefusion_solver.model.tables import Array
from activefusion_solver.value.reduction import DecisionProblem

_LOG_RATIOS = np.linspace(-60, 60, 481)


def gains(problem: DecisionProblem, likelihoods: Array) -> Array:
    """Return what acting on each column of `likelihoods[θ, n]` gains over the status quo."""
    return problem.payoff.gain(problem.groups.prior[:, None] * likelihoods)


def losses(problem: DecisionProblem, likelihoods: Array) -> Array:
    """Return what acting on each column loses against perfect information."""
    informed = (problem.groups.prior * problem.payoff.regret) @ likelihoods
    return np.maximum(informed - gains(problem, likelihoods), 0)


def contested_ranges(
    problem: DecisionProblem, share: float
) -> dict[tuple[int, int], tuple[float, float]]:
    """Return, for each pair of states, the log-likelihood ratios at which much can still be lost.

    A ratio is of the second state against the first. Readings that tell the two apart better than
    the ends of the range lose, all together, at most twice `share` of the EVPI. The range always
    holds 0, where the readings start, and for a rare fault it reaches far to one side.
    """
    states, ranges = len(problem.groups.prior), {}
    for first, second in combinations(range(states), 2):
        likelihoods = np.zeros((states, len(_LOG_RATIOS)))
        likelihoods[first] = np.exp(np.minimum(-_LOG_RATIOS, 0))
        likelihoods[second] = np.exp(np.minimum(_LOG_RATIOS, 0))
        contested = _LOG_RATIOS[losses(problem, likelihoods) >= share * problem.evpi]
        ranges[first, second] = contested.min(initial=-0.25), contested.max(initial=0.25)
    return ranges
