"""Formulas and criteria through a format that holds only plain numbers.

An export holds the computed numbers, with the payoffs weighted into one objective. Beside them it
carries what was written and what that came to. An import puts back each formula whose numbers
are still those, so an edit in the other program wins.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from activefusion_solver.formats.carrying import AsWritten, Axes, Carried, Definitions, table_axes
from activefusion_solver.formats.draft import Draft
from activefusion_solver.formulas.language import parse_formula
from activefusion_solver.model.criteria import money_sign, unpriced_effect, utility_factors
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import UtilityNode

_Node = dict[str, Any]
_NUMERIC_FIELDS = {"table", "noisy_max", "previous", "sensor"}
_DEFAULTS = {"cost": 0.0, "dropout": 0.0}
_RESAVED = 2e-7
"""The relative change that a program which keeps single precision can make to a number."""
_EDITED = "Numbers or states of {} were changed in the file, so they replace what was written."


def carried_formulas(
    model: Model, outline: Mapping[str, Any]
) -> tuple[Definitions | None, dict[str, AsWritten]]:
    """Return what the model, and each node that needs it, has to carry."""
    document, factors = model.written, utility_factors(model.document)
    nodes = {}
    for node, plain in zip(document.nodes, model.nodes, strict=True):
        own: dict[str, Any] = {}
        if isinstance(node, UtilityNode) and isinstance(plain, UtilityNode):
            factor = factors[node.id]
            if node.formula or node.table != plain.table or factor != 1:
                own["written"] = {"table": node.formula or node.table}
                own["computed"] = {"table": [payoff * factor for payoff in plain.table]}
            if own or document.criteria:
                own |= {"criterion": node.criterion, "factor": factor}
        elif not isinstance(node, UtilityNode):
            if node is not plain:
                both = (each.model_dump(include=_NUMERIC_FIELDS) for each in (node, plain))
                own["written"], own["computed"] = _differences(*both)
            if node.values:
                own["values"] = dict(zip(node.states, node.values, strict=True))
        # Numbers alone cannot show that the rows of a table of zeros have been rearranged.
        if names_in(own.get("written")) - model.parameters.keys() or own.get("factor") == 0:
            own["axes"] = table_axes(outline[node.id], [], outline)
        if own:
            nodes[node.id] = AsWritten(**own)
    if not (nodes or document.parameters or document.criteria or document.risk_tolerance):
        return None, {}
    effect = unpriced_effect(model.document)
    definitions = Definitions(
        parameters=document.parameters,
        criteria=document.criteria,
        risk_tolerance=document.risk_tolerance,
        objective=effect.id if effect else None,
        sign=1.0 if effect else money_sign(model.document),
    )
    return definitions, nodes


def _differences(written: _Node, computed: _Node) -> tuple[_Node, _Node]:
    """Keep the fields that hold a formula, at any depth."""
    pairs = {
        key: _differences(own, computed[key]) if isinstance(own, dict) else (own, computed[key])
        for key, own in written.items()
        if own != computed[key]
    }
    return {k: pair[0] for k, pair in pairs.items()}, {k: pair[1] for k, pair in pairs.items()}


def names_in(cells: object) -> set[str]:
    """Return the parameters and nodes that the formulas in a cell, table or field refer to."""
    if isinstance(cells, str):
        references = parse_formula(cells).references if cells != "#" else []
        return {own if isinstance(own, str) else own[0] for own in references}
    if isinstance(cells, dict):
        cells = list(cells.values())
    return set().union(*map(names_in, cells)) if isinstance(cells, list) else set()


def export_notes(model: Model) -> Iterator[str]:
    """Say what other programs will not see of the formulas, the criteria and the tolerance."""
    document = model.document
    if document.parameters:
        yield "Other programs see the computed numbers. An import restores the formulas."
    if effect := unpriced_effect(document):
        yield (
            f"'{effect.id}' has no exchange rate, so other programs see it alone, and 0 for every "
            "other payoff. Give it a weight to export net benefit. An import restores all criteria."
        )
    elif any(factor != 1 for factor in utility_factors(document).values()):
        yield (
            "The payoffs were multiplied by their criteria's weights, so other programs see net "
            "benefit in money. An import restores the criteria."
        )
    if document.risk_tolerance is not None:
        yield (
            "The risk tolerance is kept for an import, but other programs will be risk neutral, "
            "and may choose differently."
        )


def restore_formulas(
    draft: Draft, carried: Carried, pairs: list[tuple[_Node, AsWritten | None]], data: _Node
) -> None:
    """Put back the definitions, and into each node of `pairs` the formulas that still fit."""
    if not (definitions := carried.model.definitions):
        return
    data |= definitions.model_dump(
        include={"parameters", "criteria", "risk_tolerance"}, exclude_none=True
    )
    nodes = {node["id"]: node for node, _ in pairs}
    for node, own in pairs:
        if node["kind"] == "utility":
            _restore_payoffs(draft, node, own, definitions, table_axes(node, [], nodes))
            continue
        if not own:
            continue
        if own.values.keys() == set(node["states"]):
            node["values"] = [own.values[state] for state in node["states"]]
        elif own.values:
            draft.remark("The states of {} changed, so their values were left out.", node["id"])
        if own.axes and own.axes != table_axes(node, [], nodes):
            draft.remark(_EDITED, node["id"])
        else:
            node |= _restored(draft, node["id"], node, own.written, own.computed)


def _restore_payoffs(
    draft: Draft, node: _Node, own: AsWritten | None, definitions: Definitions, axes: Axes
) -> None:
    """A payoff that was typed in the other program is in units of the objective."""
    filed = node["table"]
    written, computed = (own.written.get("table"), own.computed.get("table")) if own else ([], [])
    fits = own and own.axes in ([], axes) and isinstance(computed, list)
    if own and fits and _same(filed, computed):
        node["criterion"] = own.criterion
        node |= (
            {"table": None, "formula": written} if isinstance(written, str) else {"table": written}
        )
        return
    if computed:
        draft.remark(_EDITED, node["id"])
    if not own or not own.factor:
        node["criterion"] = definitions.objective
        node["table"] = [payoff * definitions.sign + 0.0 for payoff in filed]
        return
    node["criterion"] = own.criterion
    node["table"] = [payoff / own.factor + 0.0 for payoff in filed]
    if fits and isinstance(written, list) and len(written) == len(filed):
        for place, (cell, number) in enumerate(zip(written, computed or (), strict=False)):
            if _same(filed[place], number):
                node["table"][place] = cell


def _restored(draft: Draft, name: str, filed: Any, written: Any, computed: Any) -> Any:
    """Return `filed` with the formulas of each unchanged row of probabilities, cost or dropout."""
    if hasattr(filed, "model_dump"):
        filed = filed.model_dump(exclude_none=True)
    if isinstance(filed, dict) and isinstance(written, dict) and isinstance(computed, dict):
        return filed | {
            key: _restored(draft, name, filed.get(key, _DEFAULTS.get(key)), own, computed.get(key))
            for key, own in written.items()
        }
    if _same(filed, computed):
        return written
    lists = [filed, written, computed]
    if all(_is_table(own) and len(own) == len(filed) for own in lists):
        return [_restored(draft, name, *rows) for rows in zip(*lists, strict=True)]
    if written != computed:
        draft.remark(_EDITED, name)
    return filed


def _is_table(cells: object) -> bool:
    return isinstance(cells, list) and bool(cells) and isinstance(cells[0], list)


def _same(filed: object, computed: object) -> bool:
    if isinstance(filed, list) and isinstance(computed, list):
        return len(filed) == len(computed) and all(map(_same, filed, computed))
    if isinstance(filed, int | float) and isinstance(computed, int | float):
        return math.isclose(filed, computed, rel_tol=_RESAVED)
    return False
