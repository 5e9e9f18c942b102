"""The rows of a model's CPTs, and how often each one applies.

A row whose parent states are rare matters less to a tornado, and rests on fewer cases when the CPTs
are uncertain.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from activefusion_solver.inference.posteriors import joint
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import ChanceNode
from activefusion_solver.model.network import Scope
from activefusion_solver.model.tables import Array, normalised


class CptRows(NamedTuple):
    """A node's CPT; or for a noisy-MAX, its leak or one parent's link."""

    field: str
    parents: list[str]
    rows: Array
    chances: Array
    """Of each row's parent states, before any evidence and with decisions taken at random."""


class ModelRows:
    """Gives each node's rows, working out the chances of each set of parents only once."""

    def __init__(self, model: Model) -> None:
        self._model, at_random = model, model.network.deciding_by_lot()

        @cache
        def chances(parents: Scope) -> Array:
            return joint(at_random, parents, {}).ravel()

        self._chances = chances

    def of_node(self, node: ChanceNode) -> Iterator[CptRows]:
        """Yield the table, or the leak and then the links. A deterministic node has none."""
        held = [("table", node.parents, node.table)] if node.table else []
        if gate := node.noisy_max:
            held = [("noisy_max.leak", [], [gate.leak])]
            for place, (parent, link) in enumerate(zip(node.parents, gate.links, strict=True)):
                held.append((f"noisy_max.links.{place}", [parent], link))
        for field, parents, rows in held:
            scope = tuple(self._model.index[parent] for parent in parents)
            yield CptRows(field, parents, normalised(rows), self._chances(scope))
