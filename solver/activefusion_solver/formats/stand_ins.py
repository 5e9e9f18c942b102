"""Plain tables that stand in for what a format, or a program that reads it, cannot hold.

Each change is made on export and noted in the carried property. An import undoes it, unless the
table was edited in between.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from activefusion_solver.formats.carrying import StandIn
from activefusion_solver.formats.draft import Draft, DraftNode, Gate
from activefusion_solver.model.document import NoisyMax

_SPARE_STATES = ("impossible", "never")


def tabulate(draft: Draft, node: DraftNode) -> StandIn:
    """Give a noisy-MAX or deterministic node its full table."""
    stand_in = StandIn(deterministic=node.outcomes is not None)
    if node.gate:
        draft.remark("The noisy-MAX nodes {} were written as full tables.", node.id)
        stand_in = StandIn(noisy_max=node.gate.as_noisy_max())
    node.values, node.gate, node.outcomes = draft.table(node), None, None
    return stand_in


def add_spare_states(draft: Draft) -> dict[str, str]:
    """Give each node of one state a second that never occurs; return that state by node."""
    spares = {
        name: next(state for state in _SPARE_STATES if state not in node.states)
        for name, node in draft.nodes.items()
        if len(node.states) == 1
    }
    for node in draft.nodes.values():
        if node.id in spares or not spares.keys().isdisjoint(node.parents):
            table = draft.table(node)
            shape = [n + (name in spares) for name, n in zip(node.axes, table.shape, strict=True)]
            draft.reserve(node.id, shape)
            if node.id in spares:
                table = np.concatenate([table, np.zeros_like(table)], axis=-1)
            node.values = np.broadcast_to(table, shape)
    for name, state in spares.items():
        draft.nodes[name].states.append(state)
        sentence = "Some programs need two states, so {} got a second that never occurs."
        draft.remark(sentence, name)
    return spares


def attach(node: DraftNode, decision: DraftNode) -> StandIn:
    """Make a utility with no parents a child of `decision`, with one payoff for every option."""
    node.parents = [decision.id]
    node.values = np.repeat(np.asarray(node.values), len(decision.states))
    return StandIn(constant=True)


def undo(draft: Draft, stand_ins: Mapping[str, StandIn]) -> None:
    """Turn the tables that are still as they were written into what they stood for."""
    _drop_spare_states(draft, {name: own.spare_state for name, own in stand_ins.items()})
    for name, own in stand_ins.items():
        if (node := draft.nodes[name]).values is None:
            continue
        table = draft.table(node)
        if node.kind == "utility":
            if own.constant and (table == table.flat[0]).all():
                node.parents, node.values = [], np.array(table.flat[0])
        elif own.deterministic and np.isin(table, (0, 1)).all() and (table.sum(-1) == 1).all():
            node.outcomes = [node.states[state] for state in np.ravel(table.argmax(-1)).tolist()]
        elif own.noisy_max and (gate := _fitting_gate(draft, node, own.noisy_max)):
            implied = draft.table(replace(node, gate=gate))
            node.gate = gate if np.allclose(implied, table, rtol=1e-9, atol=1e-15) else None


def _drop_spare_states(draft: Draft, spares: Mapping[str, str | None]) -> None:
    unused = {
        name
        for name, spare in spares.items()
        if (node := draft.nodes[name]).states[1:] == [spare] and not draft.table(node)[..., 1].any()
    }
    for node in draft.nodes.values() if unused else ():
        if node.values is not None:
            kept = tuple(slice(1 if name in unused else None) for name in node.axes)
            node.values = np.asarray(draft.table(node)[kept])
    for name in unused:
        draft.nodes[name].states.pop()


def _fitting_gate(draft: Draft, node: DraftNode, gate: NoisyMax) -> Gate | None:
    """Return the gate if it still has a row for each parent's state and a column for each own."""
    *cards, width = draft.shape(node)
    rows = [gate.leak, *(row for link in gate.links for row in link)]
    fits = (
        list(map(len, gate.links)) == cards
        and all(len(row) == width for row in rows)
        and sorted(gate.ranking or node.states) == sorted(node.states)
    )
    return (
        Gate(list(map(np.array, gate.links)), np.array(gate.leak), gate.ranking) if fits else None
    )
