"""Finding where a document keeps a number, or saying why it has no such number."""

from collections.abc import Mapping, Sequence

from activefusion_solver.errors import InputError, did_you_mean, quoted
from activefusion_solver.model.document import (
    ChanceNode,
    Document,
    Node,
    NoisyMax,
    Rows,
    Sensor,
    Setup,
    UtilityNode,
)


def find_setup(document: Document, name: str | None) -> Setup:
    ids = [setup.id for setup in document.setups]
    return document.setups[_position(name, ids, "The model has no set-up", None)]


def find_sensor(document: Document, name: str | None) -> Sensor:
    node = _node(document, name)
    if not isinstance(node, ChanceNode) or node.sensor is None:
        message = f"'{node.id}' is not a sensor, so it has no cost or dropout. Name a sensor."
        raise InputError("unknown_parameter", message, node.id)
    return node.sensor


def find_utility(
    document: Document, name: str | None, given: Mapping[str, str]
) -> tuple[list[float], int]:
    """Return the table that holds a utility, and its place there."""
    node = _node(document, name)
    if not isinstance(node, UtilityNode):
        message = f"'{node.id}' is a {node.kind} node, so it has no utilities. Name a utility node."
        raise InputError("unknown_parameter", message, node.id)
    return node.table, _row(document, node, given, len(node.table))


def find_probability(
    document: Document, name: str | None, state: str | None, given: Mapping[str, str]
) -> tuple[Rows, int, int]:
    """Return the table that holds a probability, its row and its column."""
    node = _node(document, name)
    if not isinstance(node, ChanceNode) or node.outcomes is not None or len(node.states) < 2:
        message = f"'{node.id}' has no probabilities to vary. Name an uncertain chance node."
        raise InputError("unknown_parameter", message, node.id)
    column = _position(state, node.states, f"'{node.id}' has no state", node.id)
    if node.noisy_max is not None:
        rows, row = _gate_row(document, node, node.noisy_max, given)
    else:
        rows = node.table or []
        row = _row(document, node, given, len(rows))
    if len(rows[row]) != len(node.states) or sum(rows[row]) <= 0:
        raise _unfinished(node)
    return rows, row, column


def _position(name: str | None, known: Sequence[str], missing: str, node: str | None) -> int:
    """Return the place of `name` among `known`, or refuse it with a suggestion."""
    if name in known:
        return known.index(name)
    advice = did_you_mean(name or "", known) or (f" Choose from {quoted(known)}." if known else "")
    raise InputError("unknown_parameter", f"{missing} '{name}'.{advice}", node)


def _node(document: Document, name: str | None) -> Node:
    ids = [node.id for node in document.nodes]
    return document.nodes[_position(name, ids, "The model has no node", name)]


def _gate_row(
    document: Document, node: ChanceNode, gate: NoisyMax, given: Mapping[str, str]
) -> tuple[Rows, int]:
    """Return the rows of a noisy-MAX's link or leak, and the place of the one meant."""
    if not given:
        return [gate.leak], 0
    if len(given) > 1:
        message = f"'{node.id}' is a noisy-MAX. Name one parent for a link, or none for the leak."
        raise InputError("unknown_parameter", message, node.id)
    [(parent, state)] = given.items()
    link = _position(parent, node.parents, f"'{node.id}' has no parent", node.id)
    row = _position(state, _states(document, parent), f"'{parent}' has no state", parent)
    if link >= len(gate.links) or row >= len(gate.links[link]):
        raise _unfinished(node)
    return gate.links[link], row


def _row(document: Document, node: Node, given: Mapping[str, str], rows: int) -> int:
    """Return the number of the table row for the parent states `given`."""
    for parent in given:
        _position(parent, node.parents, f"'{node.id}' has no parent", node.id)
    if missing := [parent for parent in node.parents if parent not in given]:
        message = f"The table of '{node.id}' depends on {quoted(missing)}. Give a state for each."
        raise InputError("unknown_parameter", message, node.id)
    row = 0
    for parent in node.parents:
        states = _states(document, parent)
        own = _position(given[parent], states, f"'{parent}' has no state", parent)
        row = row * len(states) + own
    if row >= rows:
        raise _unfinished(node)
    return row


def _states(document: Document, name: str) -> Sequence[str]:
    node = _node(document, name)
    return () if isinstance(node, UtilityNode) else node.states


def _unfinished(node: Node) -> InputError:
    message = f"The table of '{node.id}' is unfinished. Complete it before varying its numbers."
    return InputError("unfinished_table", message, node.id)
