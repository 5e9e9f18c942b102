"""From a model to a draft that a format can hold, with the rest carried in user properties."""

from collections import Counter
from collections.abc import Mapping
from graphlib import TopologicalSorter

import numpy as np

from activefusion_solver.formats import stand_ins
from activefusion_solver.formats.as_written import carried_formulas
from activefusion_solver.formats.carrying import (
    CarriedModel,
    CarriedNode,
    Informing,
    StandIn,
    Unconfirmed,
    packed,
    table_axes,
)
from activefusion_solver.formats.draft import Draft, DraftNode
from activefusion_solver.formats.information import informing_arcs
from activefusion_solver.formats.writers.dialect import Dialect
from activefusion_solver.formats.writers.naming import distinct, paragraphs, renamed
from activefusion_solver.formats.writers.nodes import Fields, define, describe, diagnose, over_time
from activefusion_solver.model.criteria import utility_factors
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import ChanceNode, DecisionNode, Previous, UtilityNode
from activefusion_solver.model.tables import Array

_SPACING = (180.0, 120.0)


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
    definitions, as_written = carried_formulas(model, outline)
    factors = utility_factors(document)
    carried: dict[str, Fields] = {}
    for name in order:
        node = model.nodes[model.index[name]]
        written = draft.add(
            DraftNode(ids[name], node.kind, parents=[ids[p] for p in parents[name]])
        )
        carried[written.id] = fields = describe(draft, written, node, dialect)
        fields["as_written"] = as_written.get(name)
        if isinstance(node, UtilityNode):
            written.values = np.array(node.table) * factors[name] + 0.0
        if isinstance(node, ChanceNode):
            fields |= define(written, node) | over_time(draft, written, node, ids, plate, outline)
        if isinstance(node, ChanceNode) and dialect.diagnosis:
            fields |= diagnose(draft, written, node)
        if not isinstance(node, DecisionNode) and node.unconfirmed:
            axes = table_axes(outline[name], [], outline)
            fields["unconfirmed"] = Unconfirmed(rows=node.unconfirmed, axes=axes)
    for name, stand_in in _stand_ins(draft, dialect).items():
        carried[name]["stand_in"] = stand_in
    for name, fields in carried.items():
        draft.nodes[name].carried = packed(CarriedNode(**fields))
    draft.carried = packed(
        CarriedModel(
            name=renamed({model.name: draft.name}),
            description=None if dialect.comments else document.description,
            descriptions=renamed({description: comment} if dialect.comments and comment else {}),
            definitions=definitions,
            setups=model.written.setups,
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
