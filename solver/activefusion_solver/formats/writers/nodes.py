"""Each node as it is written. Every step returns what the node has to carry for an import."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from activefusion_solver.formats.carrying import Unconfirmed, table_axes
from activefusion_solver.formats.diagnosis import Marks, likely_faults, marked
from activefusion_solver.formats.draft import Draft, DraftNode, Gate
from activefusion_solver.formats.writers.dialect import Dialect
from activefusion_solver.formats.writers.naming import distinct, printable, renamed
from activefusion_solver.model.document import ChanceNode, Node, Previous, Rows, UtilityNode
from activefusion_solver.model.tables import Array

Fields = dict[str, Any]
"""Those of a `CarriedNode`, while they are collected."""


def describe(draft: Draft, written: DraftNode, node: Node, dialect: Dialect) -> Fields:
    """Give `written` the node's texts and states."""
    carried: Fields = {"id": renamed({node.id: written.id}), "identity": node.identity}
    written.label = printable(dialect.text(node.label or ""))
    written.note = dialect.text(node.note or "")
    written.position = (node.position.x, node.position.y) if node.position else None
    if dialect.labels and written.label:
        # Once the id is changed, a label that equals the new one would pass for a stand-in.
        changed = written.label != node.label or written.label == written.id != node.id
        carried["labels"] = {written.label: node.label} if changed else {}
    else:
        carried["label"] = node.label
    if dialect.comments and written.note:
        carried["notes"] = renamed({node.note or "": written.note})
    else:
        carried["note"] = node.note
    if carried["id"] and not node.label and node.id == printable(dialect.text(node.id)):
        written.label = node.id
    if not isinstance(node, UtilityNode):
        states = distinct(node.states, dialect.states)
        written.states = list(states.values())
        written.state_labels = list(map(printable, node.state_labels or node.states))
        carried["states"] = renamed(states)
        carried["state_labels"] = dict(zip(node.states, node.state_labels or (), strict=False))
        carried["state_identities"] = node.state_identities or {}
    if carried["id"] or carried.get("states"):
        draft.remark(
            "Names of {} were changed to fit the format; an import restores them.", node.id
        )
    return carried


def define(written: DraftNode, node: ChanceNode) -> Fields:
    states = dict(zip(node.states, written.states, strict=True))
    written.sensor = node.sensor.model_dump() if node.sensor else None
    if gate := node.noisy_max:
        ranking = gate.ranking and [states[state] for state in gate.ranking]
        written.gate = Gate(list(map(_rows, gate.links)), _rows([gate.leak])[0], ranking)
    elif node.outcomes is not None:
        written.outcomes = [states[outcome] for outcome in node.outcomes]
    else:
        written.values = _rows(node.table or [])
    return {"sensor": node.sensor, "sample_size": node.sample_size, "locked": node.locked}


def over_time(
    draft: Draft,
    written: DraftNode,
    node: ChanceNode,
    ids: Mapping[str, str],
    plate: bool,
    outline: Mapping[str, Any],
) -> Fields:
    previous = node.previous
    if previous and not plate:
        draft.remark("Other programs will see only the first time step of {}.", node.id)
    if not isinstance(previous, Previous):
        written.previous = previous if plate else None
        return {} if plate else {"previous": previous}
    axes = table_axes(outline[node.id], previous.parents, outline)
    if not plate:
        return {"previous": previous, "previous_axes": axes}
    written.previous = [ids[name] for name in previous.parents], _rows(previous.table)
    rows = previous.unconfirmed
    return {"previous_unconfirmed": Unconfirmed(rows=rows, axes=axes) if rows else None}


def diagnose(draft: Draft, written: DraftNode, node: ChanceNode) -> Fields:
    """Mark a sensor's default state or a target's faults, without which GeNIe ranks nothing."""
    marks: Marks = {}
    fields: Fields = {}
    if node.sensor:
        marks["default"] = marked(node.note, "default", node.states)[:1]
        if node.sensor.status != "installed":
            # The file's own marks hold the status, so a change of them in GeNIe wins.
            fields["sensor"] = node.sensor.model_copy(update={"status": "candidate"})
    elif written.id in draft.targets:
        marks["fault"] = marked(node.note, "fault", node.states)
        if not marks["fault"]:
            marks["fault"] = likely_faults(node.states, _typical_row(node))
            draft.remark(
                "GeNIe needs fault states, so all states of {} but the normal or likeliest one "
                "were marked. To choose them, add a line such as Fault: 'worn' to a node's note.",
                node.id,
            )
    states = dict(zip(node.states, written.states, strict=True))
    written.marks = {mark: [states[s] for s in own] for mark, own in marks.items() if own}
    return fields | {"marks": written.marks}


def _typical_row(node: ChanceNode) -> list[float]:
    if node.noisy_max:
        return node.noisy_max.leak
    if node.table:
        return list(np.mean(node.table, axis=0))
    counts = Counter(node.outcomes)
    return [counts[state] for state in node.states]


def _rows(rows: Rows) -> Array:
    """Other programs are stricter about sums; rows that are right keep their last digits."""
    table = np.array(rows)
    sums = table.sum(axis=1, keepdims=True)
    return np.where(np.abs(sums - 1) < 1e-12, table, table / sums)
