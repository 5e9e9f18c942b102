"""The kinds of table in ProbModelXML. In all of them the first variable varies fastest."""

from collections.abc import Callable
from xml.etree.ElementTree import Element

import numpy as np

from activefusion_solver.errors import InputError
from activefusion_solver.formats.draft import Draft, DraftNode, Gate, aligned, shaped, unsupported
from activefusion_solver.formats.readers.markup import child, number_list, text
from activefusion_solver.formats.readers.uncertain_values import UncertainValues
from activefusion_solver.model.tables import Array

_Formulas = Callable[[DraftNode, Element, Array], np.ndarray]
_TABLES = ("Table", "ProbTable", "TableDelta", "Exact", "ExactDistr")
_ABSENT_FIRST = {
    "OR / MAX": True,
    "GeneralizedMax": True,
    "AND / MIN": False,
    "GeneralizedMin": False,
}


def names(element: Element, path: str) -> list[str]:
    """Return the names of the elements at `path`."""
    return [found.get("name") or found.get("variable", "") for found in element.findall(path)]


def variables(potential: Element) -> list[str]:
    """Return the node that a potential defines, and then its parents."""
    listed = names(potential, "variables[1]/variable")
    return names(potential, "utilityvariable") + listed


def link_ends(draft: Draft, link: Element) -> tuple[DraftNode, DraftNode]:
    ends = names(link, "variable") or [link.get("var1", ""), link.get("var2", "")]
    return draft.node(ends[0], "A link"), draft.node(ends[-1], "A link")


def define(draft: Draft, node: DraftNode, potential: Element, uncertain: UncertainValues) -> None:
    """Give `node` the numbers of its potential."""
    _check_scope(node, node.axes)
    if potential.get("type") == "ICIModel" and node.kind == "chance":
        node.gate = _gate(draft, node, potential)
        if potential.find(".//uncertainvalues") is not None:
            draft.remark("The distributions in the ICI models of {} were left out.", node.id)
        return
    shape = draft.shape(node)
    draft.reserve(node.id, shape)
    node.values = np.broadcast_to(_table(draft, node, potential, {}), shape)
    if potential.find(".//uncertainvalues") is not None:
        formulas = _table(draft, node, potential, {}, uncertain.formulas)
        node.formulas = np.broadcast_to(formulas, shape)


def _table(
    draft: Draft,
    node: DraftNode,
    potential: Element,
    labelled: dict[str, Array],
    formulas: _Formulas | None = None,
) -> Array:
    """Return a potential's numbers, or its `formulas`, to be broadcast to the node's table."""
    kind = potential.get("type", "")
    if kind == "UnivariateDistr":
        kind = potential.get("distribution", "")
    if kind in _TABLES:
        scope = [name for name in reversed(variables(potential)) if name != node.id]
        scope += [] if node.kind == "utility" else [node.id]
        _check_scope(node, scope)
        values = number_list(potential, "values", node.id)
        if formulas:
            values = formulas(node, potential, values)
        return aligned(shaped(node.id, values, draft.cards(node.id, scope)), scope, node.axes)
    if kind == "Tree/ADD":
        return _tree(draft, node, potential, labelled, formulas)
    if formulas:
        return np.zeros((), object)
    if kind == "Uniform":
        return np.array(0.0 if node.kind == "utility" else 1 / len(node.states))
    if kind == "Delta" and node.kind == "utility":
        return shaped(node.id, number_list(potential, "numericvalue", node.id), [])
    if kind == "Delta":
        state, index = text(potential, "state"), text(potential, "stateindex")
        return np.array([float(s == state or str(i) == index) for i, s in enumerate(node.states)])
    raise unsupported(f"potentials of type {kind[:40]}", [node.id])


def _check_scope(node: DraftNode, scope: list[str]) -> None:
    """Refuse a table that names a variable twice, or one that is not an axis of the node's."""
    if len(set(scope)) < len(scope) or not set(scope) <= set(node.axes):
        message = f"A table of '{node.id}' must name only its parents, each once. Correct it."
        raise InputError("unknown_parent", message, node.id)


def _tree(
    draft: Draft,
    node: DraftNode,
    potential: Element,
    labelled: dict[str, Array],
    formulas: _Formulas | None,
) -> Array:
    """Expand a Tree/ADD potential into a table. `labelled` holds the branches that are reused."""
    top = child(potential, "topvariable", node.id).get("name", "")
    _check_scope(node, [top])
    states = draft.nodes[top].states
    table, covered = np.zeros(()), []
    for branch in potential.findall("branches/branch"):
        if (below := labelled.get(text(branch, "reference"))) is None:
            below = _table(draft, node, child(branch, "potential", node.id), labelled, formulas)
        if label := text(branch, "label"):
            labelled[label] = below
        covered += (own := names(branch, "states/state"))
        chosen = aligned(np.isin(states, own).astype(float), [top], node.axes)
        table = np.where(chosen, below, table)
        draft.reserve(node.id, [table.size // 8])  # Bounds the time that many branches take.
    if sorted(covered) != sorted(states):
        message = f"The tree of '{node.id}' needs one branch for each state of '{top}'. Correct it."
        raise InputError("missing_row", message, node.id)
    return table


def _gate(draft: Draft, node: DraftNode, potential: Element) -> Gate | None:
    """A noisy-MIN is a noisy-MAX with the states ranked the other way."""
    if (model := text(potential, "model")) not in _ABSENT_FIRST:
        draft.refuse(f"the ICI model {model[:40]}", node.id)
        return None
    *cards, width = draft.cards(node.id, [*node.parents, node.id])
    parts = potential.findall("subpotentials/potential")
    tables = {tuple(variables(part)[1:]): number_list(part, "values", node.id) for part in parts}
    leak = tables.pop((), np.eye(width)[0 if _ABSENT_FIRST[model] else -1])
    if tables.keys() != {(parent,) for parent in node.parents}:
        message = f"The ICI model of '{node.id}' needs one table for each parent. Correct it."
        raise InputError("missing_row", message, node.id)
    links = [
        shaped(node.id, tables[parent,], [card, width])
        for parent, card in zip(node.parents, cards, strict=True)
    ]
    ranking = node.states[::-1] if _ABSENT_FIRST[model] else None
    return Gate(links, shaped(node.id, leak, [width]), ranking)
