"""Choose the order in which variables are eliminated, by the greedy min-size and min-fill rules.

The order decides how large the tables on the way become. The best order is NP-hard to find, but
these rules come close on most networks and need only the shapes of the tables.
"""

import heapq
import math
from collections.abc import Callable, Collection, Mapping, Sequence

from activefusion_solver.model.network import Scope

Graph = dict[int, set[int]]
Heuristic = Callable[[int, Graph, Mapping[int, int]], float]

_WORTH_A_SECOND_TRY = 200_000
"""Above this many multiplications, a second heuristic is tried for a cheaper order."""
_HOPELESS_DEGREE = 40
_HOPELESS = 1e200


def elimination_order(
    scopes: Sequence[Scope], cards: Mapping[int, int], keep: Collection[int], repeats: int = 1
) -> list[int]:
    """Order the variables outside `keep` so that the tables on the way stay small.

    Smallest-table-first is the quickest to run. Weighted min-fill is usually better, and is tried
    when the work, done `repeats` times, is enough to repay it.
    """
    work, order = _greedy(scopes, cards, keep, _table_size)
    if work * repeats > _WORTH_A_SECOND_TRY and work < _HOPELESS:
        work, order = min((work, order), _greedy(scopes, cards, keep, _weighted_fill))
    return order


def _greedy(
    scopes: Sequence[Scope], cards: Mapping[int, int], keep: Collection[int], score: Heuristic
) -> tuple[float, list[int]]:
    """Always eliminate the variable of least `score`; return the total work and the order."""
    graph: Graph = {}
    for scope in scopes:
        for variable in scope:
            graph.setdefault(variable, set()).update(scope)
    for variable, neighbours in graph.items():
        neighbours.discard(variable)
    scores = {v: score(v, graph, cards) for v in graph if v not in keep}
    queue = [(value, variable) for variable, value in scores.items()]
    heapq.heapify(queue)
    order, work = list[int](), 0.0
    while queue:
        value, variable = heapq.heappop(queue)
        if scores.get(variable) != value:
            continue
        if value >= _HOPELESS:
            return _HOPELESS, order + list(scores)
        del scores[variable]
        order.append(variable)
        work += _table_size(variable, graph, cards)
        neighbours = graph.pop(variable)
        for other in neighbours:
            graph[other] |= neighbours
            graph[other] -= {other, variable}
        for other in neighbours:
            if other in scores:
                scores[other] = score(other, graph, cards)
                heapq.heappush(queue, (scores[other], other))
    return work, order


def _table_size(variable: int, graph: Graph, cards: Mapping[int, int]) -> float:
    """Return the size of the table that eliminating `variable` would build."""
    neighbours = graph[variable]
    if len(neighbours) > _HOPELESS_DEGREE:
        return _HOPELESS
    return float(cards[variable] * math.prod([cards[other] for other in neighbours]))


def _weighted_fill(variable: int, graph: Graph, cards: Mapping[int, int]) -> float:
    """Return the weight of the links that eliminating `variable` adds among its neighbours."""
    size = _table_size(variable, graph, cards)
    if size >= _HOPELESS:
        return size
    neighbours = graph[variable]
    fill = sum(
        cards[one] * (sum([cards[other] for other in neighbours - graph[one]]) - cards[one])
        for one in neighbours
    )
    return fill + math.log(size) / 1000  # The size only breaks ties.
