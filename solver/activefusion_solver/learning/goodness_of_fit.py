"""Finding the pair of a source's columns that a model explains worst.

Each pair gets a G-test, with Bonferroni's correction for the number of pairs. A source that the
model does not fit can mislead EM, so it is added last and the user is warned.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, xlogy

from activefusion_solver.effort import WorkBudget
from activefusion_solver.graph import reachable, reverse
from activefusion_solver.inference.batched import batched_sum
from activefusion_solver.inference.cases import blank_cases, likelihoods
from activefusion_solver.inference.plan import MEMORY_LIMIT
from activefusion_solver.matching.columns import MISSING, Codes
from activefusion_solver.model.network import Network
from activefusion_solver.model.tables import Array

_SIGNIFICANCE = 0.01
_MOST_STATES_TESTED = 2_000
_CELLS_AT_ONCE = 2_000_000


class Misfit(NamedTuple):
    first: int
    second: int
    p_value: float


def worst_pair(network: Network, codes: Codes, work: WorkBudget) -> Misfit | None:
    """G-test each pair's table against the network's; return the worst, if it fails at 1%."""
    # What follows a decision has no distribution until a policy is given.
    steered = reachable(reverse(network.causes), network.decisions)
    shown = [v for v in np.flatnonzero((codes != MISSING).any(axis=0)).tolist() if v not in steered]
    cards = np.array([network.cards[v] for v in shown], np.intp)
    cards = cards[np.cumsum(cards) <= _MOST_STATES_TESTED]
    tested = shown[: len(cards)]
    if len(tested) < 2 or (predicted := _pair_probabilities(network, tested, work)) is None:
        return None
    starts = np.cumsum(cards) - cards

    def by_pair(table: Array) -> Array:
        return np.add.reduceat(np.add.reduceat(table, starts, axis=0), starts, axis=1)

    observed = np.zeros_like(predicted)
    states = np.concatenate([np.arange(card) for card in cards])
    size = _CELLS_AT_ONCE // len(states)
    for start in range(0, len(codes), size):
        one_hot = (codes[start : start + size, np.repeat(tested, cards)] == states).astype(float)
        observed += one_hot.T @ one_hot
    rows = by_pair(observed)
    fitted = xlogy(observed, observed / np.maximum(predicted, 1e-280))
    statistic = 2 * (by_pair(fitted) - xlogy(rows, rows))

    pairs = np.triu_indices(len(tested), 1)
    statistic, freedom = statistic[pairs], np.maximum(np.outer(cards, cards)[pairs] - 1, 1)
    p_values = chdtrc(freedom, np.maximum(statistic, 0)) * len(statistic)
    # Far out in the tail every p-value is 0, and the statistic has to decide.
    worst = np.lexsort((-statistic / freedom, p_values))[0]
    if p_values[worst] >= _SIGNIFICANCE:
        return None
    return Misfit(tested[pairs[0][worst]], tested[pairs[1][worst]], float(p_values[worst]))


def _pair_probabilities(
    network: Network, variables: Sequence[int], work: WorkBudget
) -> Array | None:
    """Return P(a, b) for all the states a and b of `variables`; None if that is too large a job.

    Each member of the batch observes one state a, and the derivative by b's indicator is P(a, b).
    """
    cards = [network.cards[v] for v in variables]
    cases = blank_cases(network, sum(cards))
    cases[np.arange(len(cases)), np.repeat(variables, cards)] = np.hstack([*map(np.arange, cards)])
    factors = [*likelihoods(network, cases, variables), *network.factors(variables, {})]
    batch = batched_sum(factors, network.cards, (), len(cases))
    if batch.plan.memory(reversible=True) * len(cases) > 8 * MEMORY_LIMIT:
        return None
    parts = []
    for _, elimination in batch.eliminations(reversible=True, work=work):
        seed = np.ones_like(elimination.table) * np.exp(elimination.log_scale)
        parts.append(np.vstack(elimination.gradients(seed)[: len(variables)]))
    return np.hstack(parts)
