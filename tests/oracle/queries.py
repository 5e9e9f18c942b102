"""Multi-resolution queries by brute force."""

import numpy as np

from activefusion_solver.multiresolution.choosing import total
from activefusion_solver.multiresolution.hierarchy import grow
from activefusion_solver.multiresolution.items import Items
from activefusion_solver.multiresolution.schema import LocateOptions
from activefusion_solver.multiresolution.search import ItemSearch


def random_search(seed, count=12, answers=0, costs=False, **options):
    """A search of items with uneven priors under an uneven tree, after some random answers."""
    random = np.random.default_rng(seed)
    items = Items(
        list(map(str, range(count))),
        grow(count, lambda starts, stops: random.integers(starts + 1, stops)),
        "features",
        priors=random.lognormal(0, 1, count),
        costs=random.uniform(0, 2, count) if costs else None,
    )
    search = ItemSearch(items, LocateOptions(**{"k": 4} | options))
    for _ in range(answers):
        index = random.integers(-1, len(search.query()))
        search.answer(None if index < 0 else index)
    return search


def every_query(tree, k, node=0):
    """List each set of up to k disjoint clusters below `node`, the empty one too."""
    own = [(node,)] if node else []
    if not (left := int(tree.left[node])):
        return [(), *own]
    lefts, rights = every_query(tree, k, left), every_query(tree, k, left + 1)
    return [a + b for a in lefts for b in rights if len(a + b) <= k] + own


def information(search, queries):
    """What the search's belief expects of each query, given as nodes; per cost if it has costs."""
    candidates = search.belief.masses.candidates(len(search.items.tree))
    index = {node: at for at, node in enumerate(candidates.nodes.tolist())}
    padding = [len(index)] * search.options.k
    rows = np.array(
        [([index[node] for node in each] + padding)[: len(padding)] for each in queries]
    )
    worth = search.belief.expected_information(candidates).information(rows)
    if (costs := search.items.cluster_costs) is None:
        return worth
    return worth / (search.options.query_cost + total(costs[candidates.nodes], rows))


def share_of_optimum(search):
    """How the chosen query compares with the best of all."""
    queries = list(filter(None, every_query(search.items.tree, search.options.k)))
    chosen, *others = information(search, [[cluster.node for cluster in search.query()], *queries])
    return chosen / max(others)
