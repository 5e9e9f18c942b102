"""Choosing up to k disjoint clusters that tell the most, or the most for their cost.

A query's information is a sum of its clusters' gains plus a term for the mass left over. Putting a
price on mass stands in for that term and leaves a plain sum, which dynamic programming maximises
exactly. The best queries at a few prices are scored in full, and the winner is polished.

Queries are rows of candidates' indexes. The index one past the last candidate is an empty slot.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from activefusion_solver.multiresolution.hierarchy import Floats, Integers
from activefusion_solver.multiresolution.masses import Candidates

Score = Callable[[Integers], Floats]

_POLISH_ROUNDS = 3
_COST_ROUNDS = 4
_ROUNDING = 1e-13


@dataclass(frozen=True)
class ExpectedInformation:
    """What a belief expects to learn from queries made of its candidates."""

    candidates: Candidates
    gains: Floats
    prices: Floats
    """Prices of mass that are worth trying."""
    information: Score

    @classmethod
    def additive(cls, candidates: Candidates, gains: Floats) -> "ExpectedInformation":
        return cls(candidates, gains, np.zeros(1), lambda queries: total(gains, queries))


def total(figures: Floats, queries: Integers) -> Floats:
    """Sum a figure of the candidates over each query."""
    return np.append(figures, 0)[queries].sum(axis=1)


def choose(
    expected: ExpectedInformation,
    k: int,
    greedy: bool,
    costs: Floats | None = None,
    fixed_cost: float = 1,
) -> Integers:
    """Return the indexes of the candidates to show, in order."""
    candidates = expected.candidates
    empty = len(candidates.nodes)

    def score(queries: Integers) -> Floats:
        sizes = (queries < empty).sum(axis=1)
        # Of two equal queries the fuller is plainer to answer, since it leaves less to "none".
        worth = np.where(sizes > 0, expected.information(queries) + _ROUNDING * sizes, -np.inf)
        return worth if costs is None else worth / (1 + total(costs, queries) / fixed_cost)

    if greedy:
        query = _improve(np.full(k, empty), candidates, score, rounds=k, only_add=True)
    else:
        values = expected.gains - np.outer(expected.prices, candidates.masses)
        query, best = _best(_knapsack(values, candidates.after, k), score)
        # Dinkelbach's iteration: charge for cost at the best rate of information found so far.
        for _ in range(_COST_ROUNDS):
            if costs is None:
                break
            charged = values - best / fixed_cost * costs
            rival, worth = _best(_knapsack(charged, candidates.after, k), score)
            if worth <= best:
                break
            query, best = rival, worth
        query = _improve(query, candidates, score, _POLISH_ROUNDS)
    return np.sort(query[query < empty])


def _best(queries: Integers, score: Score) -> tuple[Integers, float]:
    scores = score(queries)
    return queries[scores.argmax()], float(scores.max())


def _knapsack(values: Floats, after: Integers, k: int) -> Integers:
    """For each row of `values` and each size up to k, find the disjoint clusters of most value.

    Clusters are ranges, so this is interval scheduling. The best j from candidate i onward either
    skip i, or take it with the best j − 1 after it: O(mk) for m candidates.
    """
    rows, count = values.shape
    index, row = np.arange(count + 1), np.arange(rows)[:, None]
    best = np.zeros((rows, count + 1))
    taking = np.full((rows, count + 1), -np.inf)
    first_taken = np.full((k + 1, rows, count + 1), count)
    for size in range(1, k + 1):
        taking[:, :count] = values + best[:, after]
        best = np.maximum.accumulate(taking[:, ::-1], axis=1)[:, ::-1]
        taken = np.where((taking == best) & (best > -np.inf), index, count)
        first_taken[size] = np.minimum.accumulate(taken[:, ::-1], axis=1)[:, ::-1]
    queries = np.empty((rows, k, k), np.intp)
    onward = np.append(after, count)
    position: Integers = np.zeros((rows, k), np.intp)
    for slot in range(k):
        still_wanted = np.maximum(np.arange(1, k + 1) - slot, 0)
        queries[:, :, slot] = first_taken[still_wanted, row, position]
        position = onward[queries[:, :, slot]]
    return queries.reshape(-1, k)


def _improve(
    query: Integers, candidates: Candidates, score: Score, rounds: int, only_add: bool = False
) -> Integers:
    """Make the best change of one slot, again and again, while that helps."""
    empty = len(candidates.nodes)
    index, after = np.arange(empty + 1), np.append(candidates.after, empty)
    best = float(score(query[None])[0])
    for _ in range(rounds):
        held = query[:, None]
        overlaps = (held < after) & (index < after[held])
        fits = overlaps.sum(axis=0) == overlaps
        vacant = query == empty
        open_slots = ~vacant & (not only_add)
        open_slots[vacant.argmax()] |= vacant.any()
        slots, newcomers = np.nonzero(fits & open_slots[:, None])
        changed = np.tile(query, (len(slots), 1))
        changed[np.arange(len(slots)), slots] = newcomers
        rival, worth = _best(changed, score)
        if worth <= best:
            break
        query, best = rival, worth
    return query
