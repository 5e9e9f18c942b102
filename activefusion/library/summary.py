"""What the library keeps about a document in order to list, draw and find it."""

from contextlib import suppress
from typing import Any, Literal

from activefusion.columns import column_text
from activefusion_solver.public import ChanceNode, Output, WrittenDocument, WrittenNode

_THUMBNAIL_NODES = 80
_THUMBNAIL_ARCS = 200
_SEARCHED_CHARACTERS = 20_000


class ThumbnailNode(Output):
    x: float
    y: float
    kind: Literal["chance", "sensor", "decision", "utility"]


class Thumbnail(Output):
    """A diagram's outline, scaled into the unit square. A large one is cut to its first nodes."""

    nodes: list[ThumbnailNode]
    arcs: list[tuple[int, int]]
    """From parent to child, as places in `nodes`."""


def summarise(document: WrittenDocument) -> dict[str, Any]:
    """Return the columns of `StoredModel` that follow from its latest document."""
    description = document.description or ""
    names = [name for node in document.nodes for name in (node.id, node.label) if name]
    names += [parameter.id for parameter in document.parameters]
    words = " ".join([document.name, description, *names])
    return {
        "name": column_text(document.name, 200).strip() or "Untitled model",
        "description": column_text(description, 10_000),
        "node_count": len(document.nodes),
        "sensor_count": sum(_kind(node) == "sensor" for node in document.nodes),
        "words": column_text(words, _SEARCHED_CHARACTERS).casefold(),
        "thumbnail": _thumbnail(document.nodes[:_THUMBNAIL_NODES]).model_dump(),
    }


def _kind(node: WrittenNode) -> Literal["chance", "sensor", "decision", "utility"]:
    return "sensor" if isinstance(node, ChanceNode) and node.sensor else node.kind


def _thumbnail(nodes: list[WrittenNode]) -> Thumbnail:
    place = {node.id: index for index, node in enumerate(nodes)}
    parents = [[place[name] for name in node.parents if name in place] for node in nodes]
    points = [(node.position.x, node.position.y) for node in nodes if node.position]
    if len(points) < len(nodes):
        points = _layered(parents)
    xs, ys = _scaled([x for x, _ in points]), _scaled([y for _, y in points])
    arcs = [(parent, child) for child, own in enumerate(parents) for parent in own]
    return Thumbnail(
        nodes=[
            ThumbnailNode(x=x, y=y, kind=_kind(node))
            for node, x, y in zip(nodes, xs, ys, strict=True)
        ],
        arcs=arcs[:_THUMBNAIL_ARCS],
    )


def _layered(parents: list[list[int]]) -> list[tuple[float, float]]:
    """Place nodes that have no positions in rows, each below its parents."""
    import networkx as nx  # It is slow to import, and a drawn model has positions.

    graph = nx.DiGraph(dict(enumerate(parents))).reverse()
    rows = []
    with suppress(nx.NetworkXUnfeasible):  # Whatever is above a draft's cycle still comes in rows.
        for row in nx.topological_generations(graph):
            rows.append(sorted(row))
    rows.append(sorted(set(range(len(parents))).difference(*rows)))
    points = {
        node: ((column + 0.5) / len(row), float(depth))
        for depth, row in enumerate(rows)
        for column, node in enumerate(row)
    }
    return [points[node] for node in range(len(parents))]


def _scaled(values: list[float]) -> list[float]:
    low, high = min(values, default=0), max(values, default=0)
    return [round((value - low) / (high - low), 3) if high > low else 0.5 for value in values]
