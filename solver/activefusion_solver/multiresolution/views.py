"""Pictures of a belief, of a size that does not grow with the number of items."""

from heapq import heappop, heappush
from typing import Self

import numpy as np

from activefusion_solver.errors import InputError
from activefusion_solver.multiresolution.geography import spacing
from activefusion_solver.multiresolution.hierarchy import ROOT
from activefusion_solver.multiresolution.schema import Box
from activefusion_solver.multiresolution.search import Cluster, ItemSearch
from activefusion_solver.schema import Output

_MAP_DETAIL = 1600
_MOST_FOLDERS = 64
_UNNAMED_PARTS = 8
_MOST_TILES = 900
_IN_FOCUS = 0.8


class ClusterView(Output):
    node: int
    """Names the cluster in requests."""
    name: str
    first: int
    """Items are ordered so that a cluster holds `size` of them in a row, from this one on."""
    size: int
    probability: float
    """The belief that it holds the item; or its weight, or the relevant items expected in it."""
    cost: float | None
    box: Box | None
    """The least rectangle that holds its items."""
    region: Box | None
    """The box with a margin that reaches no other item or cluster, for drawing."""

    @classmethod
    def of(cls, cluster: Cluster) -> Self:
        return cls(
            node=cluster.node,
            name=cluster.name,
            first=cluster.positions.start,
            size=len(cluster),
            probability=cluster.probability,
            cost=cluster.cost,
            box=cluster.box,
            region=cluster.items.region(cluster.node),
        )


class BeliefMap(Output):
    axes: list[str]
    """The first two are drawn. With a third, clusters may lie above one another."""
    aspect: float
    """The length of a unit of x in units of y: below 1 for degrees of longitude."""
    extent: Box
    site: Box
    """The region of all the items."""
    spacing: float
    """The usual distance between neighbours, in units of y."""
    cells: list[tuple[float, float, float, float, float]]
    """Each cell's least and greatest x, least and greatest y, and mean belief for an item."""
    regions: list[tuple[float, float, float, float]]
    """The ground to shade for each cell, given in the same way."""


class Tile(Output):
    node: int
    name: str
    first: int
    size: int
    probability: float
    parts: list["Tile"]


class BeliefTreemap(Output):
    trail: list[Tile]
    """The way from the top to the cluster in view, which comes last and has its parts."""


def belief_map(search: ItemSearch) -> BeliefMap:
    """Cut the items into cells, finer where the belief is heavier."""
    items, share = search.items, search.belief.masses.share
    tree, extent, site = items.tree, items.box(ROOT), items.region(ROOT)
    if extent is None or site is None:
        raise InputError("no_coordinates", "These items have no coordinates. Use the treemap.")
    nodes, masses = np.array([ROOT]), np.array([1.0])
    while True:
        sizes = tree.stop[nodes] - tree.start[nodes]
        coarse = (sizes > 1) & (np.maximum(masses, sizes / len(items)) > 1 / _MAP_DETAIL)
        if not coarse.any():
            break
        children = np.concatenate([tree.left[nodes[coarse]] + side for side in (0, 1)])
        masses = np.append(masses[~coarse], np.tile(masses[coarse], 2) * share[children])
        nodes = np.append(nodes[~coarse], children)
    order = np.argsort(tree.start[nodes])
    edges = [
        end.reduceat(axis, tree.start[nodes[order]])
        for axis in items.plane
        for end in (np.minimum, np.maximum)
    ]
    cells = np.column_stack([*edges, (masses * search.belief.scale / sizes)[order]])
    width, height = np.ptp(extent.x) * items.aspect, np.ptp(extent.y)
    return BeliefMap(
        axes=items.axes,
        aspect=items.aspect,
        extent=extent,
        site=site,
        spacing=float(spacing(width, height, np.array(len(items)))) or 1,
        cells=cells.tolist(),
        regions=items.regions[nodes[order]].reshape(-1, 4).tolist(),
    )


def belief_treemap(search: ItemSearch, node: int | None = None) -> BeliefTreemap:
    """Show two levels of a cluster: by default, of the smallest that holds most of the belief."""
    trail, parts = [ROOT], _parts(search, ROOT)
    if node is not None:
        require_node(search, node)
        wanted = {node, *search.items.tree.ancestors(node)}
    while trail[-1] != node:
        if node is None:
            inner = [part for part in parts if search.belief.masses.of(part) >= _IN_FOCUS]
        else:
            inner = [part for part in parts if part in wanted]
        if not inner or not search.items.tree.left[inner[0]]:
            break
        trail.append(inner[0])
        parts = _parts(search, inner[0])
    room = min(_MOST_FOLDERS, _MOST_TILES // max(len(parts), 1))
    tiles = [
        _tile(search, part, [_tile(search, inner, []) for inner in _parts(search, part, room)])
        for part in parts
    ]
    above = [_tile(search, each, []) for each in trail[:-1]]
    return BeliefTreemap(trail=[*above, _tile(search, trail[-1], tiles)])


def require_node(search: ItemSearch, node: int) -> None:
    if not 0 <= node < len(search.items.tree):
        message = f"There is no cluster {node}. Take its 'node' from a query or a treemap."
        raise InputError("unknown_cluster", message)


def _parts(search: ItemSearch, node: int, most: int = _MOST_FOLDERS) -> list[int]:
    """List the folders and items just below a node, in runs if there are too many."""
    tree, named = search.items.tree, search.items.name_parts
    if not tree.left[node]:
        return []
    most = most if named is not None else min(most, _UNNAMED_PARTS)
    parts: list[int] = []
    to_open = [(0, node)]
    while to_open and len(parts) + len(to_open) < most:
        _, largest = heappop(to_open)
        for child in (int(tree.left[largest]), int(tree.left[largest]) + 1):
            if tree.left[child] and (named is None or not named[child]):
                heappush(to_open, (-tree.size(child), child))
            else:
                parts.append(child)
    return sorted([*parts, *(part for _, part in to_open)], key=tree.start.__getitem__)


def _tile(search: ItemSearch, node: int, parts: list[Tile]) -> Tile:
    [cluster] = search.clusters([node])
    return Tile(
        node=node,
        name=_short_name(search, node),
        first=cluster.positions.start,
        size=len(cluster),
        probability=cluster.probability,
        parts=parts,
    )


def _short_name(search: ItemSearch, node: int) -> str:
    """Name a tile within its surroundings: a folder by its last part, a run by its two ends."""
    items, tree = search.items, search.items.tree
    if node == ROOT:
        return "All items"
    if items.name_parts is None or not tree.left[node]:
        return items.name(node)
    if items.name_parts[node]:
        return items.name(node).rpartition("/")[2]
    depth = max(int(items.name_parts[above]) for above in tree.ancestors(node))
    ends = (int(tree.start[node]), int(tree.stop[node]) - 1)
    paths = ([*filter(None, items.place(end).split("/")), items.ids[end]] for end in ends)
    return " to ".join(path[depth] for path in paths)
