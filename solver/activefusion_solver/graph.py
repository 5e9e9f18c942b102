"""Walks over a directed graph given as each vertex's parents.

These run on every solve, where importing and building a networkx graph would cost more than
a small solve itself.
"""

from collections.abc import Iterable, Mapping, Sequence

Adjacency = Sequence[Sequence[int]] | Mapping[int, Sequence[int]]


def reachable(arcs: Adjacency, start: Iterable[int]) -> set[int]:
    """Return `start` and all it leads to: ancestors along parents, descendants along children."""
    seen = set(start)
    stack = list(seen)
    while stack:
        for other in arcs[stack.pop()]:
            if other not in seen:
                seen.add(other)
                stack.append(other)
    return seen


def reverse(parents: Sequence[Sequence[int]]) -> list[list[int]]:
    """Return each vertex's children."""
    children: list[list[int]] = [[] for _ in parents]
    for child, own in enumerate(parents):
        for parent in own:
            children[parent].append(child)
    return children


def components(scopes: Sequence[Iterable[int]]) -> list[list[int]]:
    """Partition the positions of `scopes` so that scopes sharing a vertex are together."""
    holders: dict[int, list[int]] = {}
    links: list[list[int]] = [[] for _ in scopes]
    for position, scope in enumerate(scopes):
        for vertex in scope:
            holders.setdefault(vertex, []).append(position)
    for first, *others in holders.values():
        links[first] += others
        for other in others:
            links[other].append(first)
    parts, placed = [], set[int]()
    for position in range(len(scopes)):
        if position not in placed:
            part = reachable(links, [position])
            placed |= part
            parts.append(sorted(part))
    return parts
