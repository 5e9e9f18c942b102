"""From a model to a draft that a format can hold, with the rest carried in user properties."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import Any

import numpy as np

from activefusion_solver.formats import stand_ins
from activefusion_solver.formats.carrying import (
    CarriedModel,
    CarriedNode,
    Informing,
    StandIn,
    Unconfirmed,
    packed,
    table_axes,
)
from activefusion_solver.formats.diagnosis import Marks, likely_faults, marked
from activefusion_solver.formats.draft import Draft, DraftNode, Gate
from activefusion_solver.formats.information import informing_arcs
from activefusion_solver.formats.writers.naming import Rule, distinct, paragraphs, printable
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import (
    ChanceNode,
    DecisionNode,
    Node,
    Previous,
    Rows,
    UtilityNode,
)
from activefusion_solver.model.tables import Array

_SPACING = (180.0, 120.0)

_Fields = dict[str, Any]
"""Those of a `CarriedNode`, while they are collected."""


@dataclass(frozen=True)
class Dialect:
    """What a format, and the programs that read it, allow."""

    ids: Rule
    states: Rule
    name: Rule
    """For the model's name."""
    text: Rule = paragraphs
    """For labels and comments."""
    labels: bool = True
    comments: bool = False
    drawn: bool = False
    """Every node needs a position."""
    parents_first: bool = False
    time_plate: bool = False
    diagnosis: bool = False
    """It marks sensors with their status, targets and fault states."""
    compact: Callable[[DraftNode], bool] = lambda node: False
    """Whether a noisy-MAX or deterministic node can do without its full table."""
    single_states: bool = True
    """A node of a Bayesian network may have one state."""
    constant_utilities: bool = True


def prepare(model: Model, dialect: Dialect) -> Draft:
    document = model.document
    ids = distinct(model.ids, dialect.ids)
    informing = informing_arcs(model)
    parents = {node.id: informing.get(node.id, node.parents) for node in model.nodes}
    order = _parents_first(parents) if dialect.parents_first else model.ids
    plate = dialect.time_plate and _fits_a_plate(model)
    outline = {
        node.id: {"id": node.id, "parents": node.parents, "states": list(model.states(variable))}
        for variable, node in enumerate(model.nodes)
    }
    description = document.description or ""
    draft = Draft(dialect.name(model.name), comment := dialect.text(description))
    draft.targets = [ids[name] for name in document.targets]
    draft.texts = [(paragraphs(n.text), (n.position.x, n.position.y)) for n in document.notes]
    carried: dict[str, _Fields] = {}
    for name in order:
        node = model.nodes[model.index[name]]
        written = draft.add(
            DraftNode(ids[name], node.kind, parents=[ids[p] for p in parents[name]])
        )
        carried[written.id] = fields = _describe(draft, written, node, dialect)
        if isinstance(node, ChanceNode):
            fields |= _define(written, node) | _over_time(draft, written, node, ids, plate, outline)
        if isinstance(node, ChanceNode) and dialect.diagnosis:
            fields |= _diagnose(draft, written, node)
        if not isinstance(node, DecisionNode) and node.unconfirmed:
            axes = table_axes(outline[name], [], outline)
            fields["unconfirmed"] = Unconfirmed(rows=node.unconfirmed, axes=axes)
    for name, stand_in in _stand_ins(draft, dialect).items():
        carried[name]["stand_in"] = stand_in
    for name, fields in carried.items():
        draft.nodes[name].carried = packed(CarriedNode(**fields))
    draft.carried = packed(
        CarriedModel(
            name=_renamed({model.name: draft.name}),
            description=None if dialect.comments else document.description,
            descriptions=_renamed({description: comment} if dialect.comments and comment else {}),
            setups=document.setups,
            exclusive=document.exclusive,
            targets=document.targets,
            question=document.question,
            notes=document.notes,
            order=[] if order == model.ids else model.ids,
            informing=_redrawn(draft, model, informing),
        )
    )
    if dialect.drawn:
        _place_the_rest(draft)
    return draft


def _renamed(legal: Mapping[str, str]) -> dict[str, str]:
    return {word: name for name, word in legal.items() if name != word}


def _redrawn(draft: Draft, model: Model, written: Mapping[str, list[str]]) -> dict[str, Informing]:
    """Say which decisions were written with other parents, and return what an import needs."""
    informing = {
        name: Informing(drawn=model.nodes[model.index[name]].parents, written=parents)
        for name, parents in written.items()
    }
    for name, own in informing.items():
        if set(own.written) - set(own.drawn):
            draft.remark("Arcs were added into {} from what is remembered or always read.", name)
        for sensor in own.drawn:
            if sensor not in own.written:
                sentence = (
                    "The sensors {} are not bought, so their arcs into decisions were left out."
                )
                draft.remark(f"{sentence} An import restores them.", sensor)
    return informing if any(own.drawn != own.written for own in informing.values()) else {}


def _describe(draft: Draft, written: DraftNode, node: Node, dialect: Dialect) -> _Fields:
    """Give `written` the node's texts and states, or a utility's payoffs."""
    carried: _Fields = {"id": _renamed({node.id: written.id}), "identity": node.identity}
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
        carried["notes"] = _renamed({node.note or "": written.note})
    else:
        carried["note"] = node.note
    if carried["id"] and not node.label and node.id == printable(dialect.text(node.id)):
        written.label = node.id
    if isinstance(node, UtilityNode):
        written.values = np.array(node.table)
    else:
        states = distinct(node.states, dialect.states)
        written.states = list(states.values())
        written.state_labels = list(map(printable, node.state_labels or node.states))
        carried["states"] = _renamed(states)
        carried["state_labels"] = dict(zip(node.states, node.state_labels or (), strict=False))
        carried["state_identities"] = node.state_identities or {}
    if carried["id"] or carried.get("states"):
        draft.remark(
            "Names of {} were changed to fit the format; an import restores them.", node.id
        )
    return carried


def _define(written: DraftNode, node: ChanceNode) -> _Fields:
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


def _over_time(
    draft: Draft,
    written: DraftNode,
    node: ChanceNode,
    ids: Mapping[str, str],
    plate: bool,
    outline: Mapping[str, Any],
) -> _Fields:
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


def _diagnose(draft: Draft, written: DraftNode, node: ChanceNode) -> _Fields:
    """Mark a sensor's default state or a target's faults, without which GeNIe ranks nothing."""
    marks: Marks = {}
    fields: _Fields = {}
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


def _stand_ins(draft: Draft, dialect: Dialect) -> dict[str, StandIn]:
    nodes = draft.nodes.values()
    decision = next((node for node in nodes if node.kind == "decision"), None)
    made = {}
    for node in nodes:
        if (node.gate or node.outcomes is not None) and not dialect.compact(node):
            made[node.id] = stand_ins.tabulate(draft, node)
        elif (
            node.kind == "utility"
            and not node.parents
            and decision
            and not dialect.constant_utilities
        ):
            made[node.id] = stand_ins.attach(node, decision)
    if not dialect.single_states and all(node.kind == "chance" for node in nodes):
        for name, state in stand_ins.add_spare_states(draft).items():
            made[name] = made.get(name, StandIn()).model_copy(update={"spare_state": state})
    return made


def _rows(rows: Rows) -> Array:
    """Other programs are stricter about sums; rows that are right keep their last digits."""
    table = np.array(rows)
    sums = table.sum(axis=1, keepdims=True)
    return np.where(np.abs(sums - 1) < 1e-12, table, table / sums)


def _parents_first(parents: Mapping[str, list[str]]) -> list[str]:
    seen = set[str]()
    for name, own in parents.items():
        if not seen.issuperset(own):
            return list(TopologicalSorter(parents).static_order())
        seen.add(name)
    return list(parents)


def _fits_a_plate(model: Model) -> bool:
    """A plate holds chance nodes only, and no arc may lead from it to a node outside."""
    chance = [node for node in model.nodes if isinstance(node, ChanceNode)]
    outside = {node.id for node in chance if node.previous == "same"}
    timed = [node.previous for node in chance if isinstance(node.previous, Previous)]
    return (
        len(chance) == len(model.nodes)
        and bool(timed)
        and all(previous.parents and outside.isdisjoint(previous.parents) for previous in timed)
        and all(outside.issuperset(node.parents) for node in chance if node.id in outside)
    )


def _place_the_rest(draft: Draft) -> None:
    """Put nodes that have no position in rows by their depth, below those that have."""
    top = max((node.position[1] for node in draft.nodes.values() if node.position), default=-60)
    depths: dict[str, int] = {}
    filled = Counter[int]()
    parents = {name: node.parents for name, node in draft.nodes.items()}
    for name in TopologicalSorter(parents).static_order():
        if (node := draft.nodes[name]).position is None:
            depths[name] = depth = 1 + max((depths.get(p, 0) for p in node.parents), default=0)
            node.position = (filled[depth] + 0.5) * _SPACING[0], top + depth * _SPACING[1]
            filled[depth] += 1


def worded(values: Array, separator: str = " ") -> str:
    """Write numbers with every digit that they have."""
    return separator.join(map(repr, values.ravel().tolist()))


def pixels(value: float) -> int:
    return round(float(np.clip(np.nan_to_num(value), -1e8, 1e8)))
