"""Bound the EVSI by a weighted coverage, for any number of hypothesis states.

Suppose that the decision maker is told that one of two states holds, and which two. That can only
help, and the loss that remains is at least a weight for each pair, times the chance that the
sensors fail to tell its states apart. Independent groups fail independently, so

    EVSI(S) ≤ EVPI − Σ_pairs weight · Π_{s in S} miss[pair, s]

For alarms that are never false, where each event is paired with the normal state, this is the EVSI
itself. For noisy sensors it is loose, but it sees that a small budget cannot buy everything.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from activefusion_solver import effort
from activefusion_solver.decision.payoff import Diagnosis, SingleDecision
from activefusion_solver.effort import WorkBudget
from activefusion_solver.inference.sampling import States
from activefusion_solver.model.tables import Array
from activefusion_solver.search.coverage import Coverage
from activefusion_solver.search.sets import SensorSet, members
from activefusion_solver.value.groups import SMALL_TABLE
from activefusion_solver.value.reduction import DecisionProblem

_MOST_CELLS = 2**23
"""Of pairs × outcomes. Past this, only the states with the most at stake are paired with others."""
_MOST_STATES_TO_NAME = 2**10


class _Pairs(NamedTuple):
    """Pairs of states that call for different actions."""

    one: States
    other: States
    loss_in_one: Array
    loss_in_other: Array
    """The shares of these two that any action loses add up to at least 1."""

    def only(self, kept: np.ndarray) -> "_Pairs":
        return _Pairs(*(column[kept] for column in self))


def coverage_by_pairs(
    problems: Sequence[DecisionProblem], sensor_count: int, work: WorkBudget, *, noisy: bool
) -> Coverage:
    """Return weights and chances of a miss, whose products are below the loss that a set leaves.

    A miss is the overlap Σ min(p, q) of a sensor's likelihoods in the two states. With `noisy` it
    is the square of Bhattacharyya's coefficient Σ √(pq), which is tighter for many weak sensors but
    allows only half the weight.
    """
    weights, misses = [np.zeros(0)], [np.ones((0, sensor_count))]
    for problem in problems:
        groups = problem.groups
        tabled = [group for group in groups.largest if groups.cells(group) <= SMALL_TABLE]
        if not tabled or (losses := _losses(problem)) is None:
            continue
        width = len(losses) + len(groups.cards) + sum(map(groups.outcomes, tabled))
        pairs = _pairs(groups.prior, losses, _MOST_CELLS // (width * len(problems)))
        work.spent += 4 * effort.TABLE_CELL * width * len(pairs.one)
        missed = _misses(problem, tabled, pairs, work, noisy=noisy)
        own = _share_out(groups.prior, pairs, np.argsort(-missed.sum(axis=1), kind="stable"))
        own *= missed[:, members(problem.seen)].prod(axis=1) / (2 if noisy else 1)
        weights.append(own[own > 0])
        misses.append(missed[own > 0, :sensor_count])
    return Coverage(np.concatenate(weights), np.concatenate(misses))


def _losses(problem: DecisionProblem) -> Array | None:
    """Return [action, θ]: what each action loses against the best; None if not tabulated."""
    payoff, states = problem.payoff, len(problem.groups.prior)
    if isinstance(payoff, SingleDecision):
        return payoff.regret - np.vstack([np.zeros(states), payoff.gains])
    if isinstance(payoff, Diagnosis) and states <= _MOST_STATES_TO_NAME:
        return payoff.regret.max() * (1 - np.eye(states))
    return None


def _pairs(prior: Array, losses: Array, most: int) -> _Pairs:
    """List about `most` pairs: the states with the most at stake, each with every other."""
    states, best = len(prior), losses.argmin(axis=0)
    order = np.argsort(-prior * losses.max(axis=0), kind="stable")
    first, second = np.triu_indices(min(max(most // states, 1), states), 1, states)
    one, other = order[first], order[second]
    pairs = _Pairs(one, other, losses[best[other], one], losses[best[one], other])
    one, other, in_one, in_other = pairs.only((pairs.loss_in_one > 0) & (pairs.loss_in_other > 0))
    # A third action may be a compromise that loses little in both.
    compromise = (losses[:, one] / in_one + losses[:, other] / in_other).min(axis=0)
    return _Pairs(one, other, compromise * in_one, compromise * in_other).only(compromise > 0)


def _misses(
    problem: DecisionProblem,
    tabled: Sequence[SensorSet],
    pairs: _Pairs,
    work: WorkBudget,
    *,
    noisy: bool,
) -> Array:
    """Return [pair, sensor]. Each sensor is credited with all that its whole group can tell."""
    groups = problem.groups
    missed = np.ones((len(pairs.one), len(groups.cards)))
    missed[:, members(groups.relevant)] = 0.0
    for group in tabled:
        work.check()
        table = groups.table(group)
        p, q = table[pairs.one], table[pairs.other]
        own = np.sqrt(p * q).sum(axis=1) ** 2 if noisy else np.minimum(p, q).sum(axis=1)
        missed[:, members(group)] = np.minimum(own, 1.0)[:, None]
    return missed


def _share_out(prior: Array, pairs: _Pairs, order: States) -> Array:
    """Divide each state's probability among its pairs, in this `order`; return the pairs' weights.

    A pair takes as much of its two states as leaves the same loss at stake in both.
    """
    left, weights = prior.tolist(), np.zeros(len(order))
    columns = (column.tolist() for column in (order, *pairs.only(order)))
    for pair, one, other, in_one, in_other in zip(*columns, strict=True):
        if (weight := min(left[one] * in_one, left[other] * in_other)) > 0:
            weights[pair] = weight
            left[one] -= weight / in_one
            left[other] -= weight / in_other
    return weights
