"""The plain baseline, which keeps no belief: split, follow the answer, and stop at an item."""

from collections.abc import Callable, Sequence
from heapq import heappop, heappush

from activefusion_solver.multiresolution.hierarchy import ROOT
from activefusion_solver.multiresolution.items import Items

_NONES_TO_BACK_UP = 2


def descend(
    items: Items, k: int, ask: Callable[[Sequence[int]], list[int]], max_queries: int
) -> tuple[int | None, int]:
    """Return the position of the item found, if one was, and the number of queries."""
    trail, queries = [ROOT], 0
    while items.tree.left[trail[-1]]:
        parts = _split(items, trail[-1], k)
        # A folder with more than k parts is shown a page at a time.
        for first in [*range(0, len(parts), k)] * _NONES_TO_BACK_UP:
            if queries == max_queries:
                return None, queries
            queries += 1
            if named := ask(parts[first : first + k]):
                trail.append(parts[first + named[0]])
                break
        else:
            trail = trail[:-1] or trail
    return int(items.tree.start[trail[-1]]), queries


def _split(items: Items, node: int, k: int) -> list[int]:
    """Halve the largest part until there are k of them, and all can be addressed."""
    tree = items.tree
    # A heap of (can be addressed, −size, node): first come the parts that have to be halved.
    parts = [(False, 0, node)]
    while not parts[0][0] or (len(parts) < k and tree.left[parts[0][2]]):
        *_, largest = heappop(parts)
        for child in (int(tree.left[largest]), int(tree.left[largest]) + 1):
            heappush(parts, (bool(items.addressable[child]), -tree.size(child), child))
    return [part for *_, part in parts]
