"""The model of a scenario table: its decisions, what each action pays, and what can be read."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any

from activefusion_solver.errors import InputError, did_you_mean, quoted
from activefusion_solver.formats.categories import indicator_name
from activefusion_solver.formats.reading import stem
from activefusion_solver.formats.scenario_table import ScenarioTable, column_names
from activefusion_solver.formats.sheets import Names
from activefusion_solver.formulas.distributions import parse_distribution
from activefusion_solver.formulas.families import FAMILIES
from activefusion_solver.formulas.language import FormulaError, name_in_formula, parse_formula
from activefusion_solver.model.document import Cell, WrittenDocument, parse_document
from activefusion_solver.model.new_names import unused_name

Payoffs = Sequence[str] | Mapping[str, Cell] | Mapping[str, Mapping[str, Cell] | Sequence[str]]
"""A column for each action; or each action's column or formula; or either for each decision."""
Sensors = Mapping[str, Mapping[str, Any] | Cell] | Sequence[str]
"""Each sensor's fields, or only its cost; or just the columns that can be read."""
Parameters = Mapping[str, Cell]

_SENSOR_FIELDS = ("cost", "noise", "dropout", "status", "requires")
_NODE_FIELDS = ("label", "note", "unit")
_FIELDS = (*_SENSOR_FIELDS, "reading", "column", *_NODE_FIELDS)
_ARITHMETIC = re.compile(r"[-+*/(]|^[0-9.]+$")
_CALL = re.compile(r"\s*(\w+)\s*\(")


def scenario_document(
    scenarios: ScenarioTable,
    payoffs: Payoffs,
    sensors: Sensors | None = None,
    parameters: Parameters | None = None,
) -> WrittenDocument:
    """Return a model with a node for each sensor, and a decision and a utility for each choice."""
    table = scenarios.table
    columns = column_names(table.columns)
    nodes = [
        _sensor_node(name, fields, columns, scenarios.categories)
        for name, fields in _sensors(sensors).items()
    ]
    decisions = _decisions(payoffs)
    taken = {*table.columns, *(node["id"] for node in nodes), *filter(None, decisions)}
    for decision, actions in decisions.items():
        name = decision or unused_name("Decision", taken)
        cells = [_payoff(cell, action, columns) for action, cell in actions.items()]
        utility = unused_name(f"Payoff of {name}" if len(decisions) > 1 else "Payoff", taken)
        taken |= {name, utility}
        nodes.append({"id": name, "kind": "decision", "states": list(actions)})
        nodes.append({"id": utility, "kind": "utility", "parents": [name], "table": cells})
    data: dict[str, Any] = {"name": stem(table.name or "Scenarios"), "nodes": nodes}
    if parameters:
        data["parameters"] = [_parameter(name, value) for name, value in parameters.items()]
    if scenarios.notes:
        data["import_notes"] = scenarios.notes
    return parse_document(data).model_copy(update={"table": table})


def columns_named(payoffs: Payoffs, sensors: Sensors | None, weight: str | None) -> set[str]:
    """Return the names that may be columns, by which to know the header and what must be read."""
    texts = [weight, *(cell for own in _decisions(payoffs).values() for cell in own.values())]
    for name, fields in _sensors(sensors).items():
        texts.append(fields.get("reading") or fields.get("column", name))
    return {name for text in texts if isinstance(text, str) for name in _names_in(text)}


def _names_in(text: str) -> Iterator[str]:
    yield text
    for parse in (parse_formula, parse_distribution):
        with suppress(FormulaError):
            yield from parse(text).names


def _decisions(payoffs: Payoffs) -> dict[str, dict[str, Any]]:
    """Return each decision's actions and their payoffs. A lone decision with no name has ""."""
    is_nested = isinstance(payoffs, Mapping) and any(map(_is_several, payoffs.values()))
    given = payoffs.items() if is_nested and isinstance(payoffs, Mapping) else [("", payoffs)]
    return {str(decision): _actions(own, decision) for decision, own in given}


def _is_several(given: object) -> bool:
    return isinstance(given, Iterable) and not isinstance(given, str)


def _actions(given: Any, decision: str) -> dict[str, Any]:
    if isinstance(given, Mapping):
        actions = [(str(action), cell) for action, cell in given.items()]
    else:
        actions = [(str(own), str(own)) for own in given] if _is_several(given) else []
    whose = f"The decision '{decision}'" if decision else "A decision"
    if len(actions) < 2:
        message = (
            f"{whose} needs the payoffs of two or more actions. List a column for each, or give "
            "each action's column or formula; doing nothing may pay 0."
        )
        raise InputError("bad_payoffs", message, decision or None)
    if len(dict(actions)) < len(actions):
        message = f"{whose} lists an action twice among {quoted(a for a, _ in actions)}. Keep one."
        raise InputError("bad_payoffs", message, decision or None)
    return dict(actions)


def _payoff(cell: Any, action: str, columns: Names) -> Any:
    if not isinstance(cell, str):
        return _plain(cell)
    if (column := columns.find(cell)) is not None:
        return f"={name_in_formula(column)}"
    if cell.lstrip().startswith("="):
        return cell.strip()
    if _ARITHMETIC.search(cell):
        return f"={cell.strip()}"
    raise columns.mismatch(cell, f"The payoff of '{action}'")


def _sensors(sensors: Sensors | None) -> dict[str, Mapping[str, Any]]:
    if isinstance(sensors, Mapping):
        return {
            str(name): own if isinstance(own, Mapping) else {"cost": own}
            for name, own in sensors.items()
        }
    if sensors is not None and not _is_several(sensors):
        message = "Give the sensors by name, as in {'Pressure': {'cost': 1, 'noise': 0.05}}."
        raise InputError("bad_sensor", message)
    return {str(name): {} for name in (() if sensors is None else sensors)}


def _sensor_node(
    name: str, fields: Mapping[str, Any], columns: Names, categories: Mapping[str, list[str]]
) -> dict[str, Any]:
    for key in fields:
        if key not in _FIELDS:
            advice = did_you_mean(str(key), _FIELDS) or f" The fields are {quoted(_FIELDS)}."
            message = f"The sensor '{name}' has the unknown field '{key}'.{advice}"
            raise InputError("bad_sensor", message, name)
    given = {key: _plain(value) for key, value in fields.items() if value is not None}
    node = {"id": name, "kind": "chance"} | _picked(given, _NODE_FIELDS)
    if "reading" in given and "column" in given:
        message = f"The sensor '{name}' has both a 'reading' and a 'column'. Keep one."
        raise InputError("bad_sensor", message, name)
    source = str(given.get("reading", given.get("column", name)))
    if text := Names(list(categories)).find(source):
        if given.pop("noise", None):
            message = f"The sensor '{name}' reads text, so it can have no 'noise'. Remove that."
            raise InputError("bad_sensor", message, name)
        chances = [f"={name_in_formula(indicator_name(text, own))}" for own in categories[text]]
        node |= {"states": categories[text], "table": [chances]}
    elif "reading" not in given or columns.find(source):
        node["column"] = columns.match(source, f"The sensor '{name}'")
    elif _is_distribution(source) or not _is_formula(source):
        node["distribution"] = source
    else:
        node["formula"] = source
    return node | {"sensor": _picked(given, _SENSOR_FIELDS)}


def _is_distribution(text: str) -> bool:
    return bool((call := _CALL.match(text.lstrip("= "))) and call[1].lower() in FAMILIES)


def _is_formula(text: str) -> bool:
    """Tell whether it is meant as one. A call that no formula has is a misspelt distribution."""
    try:
        parse_formula(text)
    except FormulaError:
        return not _CALL.match(text)
    return True


def _parameter(name: str, value: Any) -> dict[str, Any]:
    is_uncertain = isinstance(value, str) and _is_distribution(value)
    return {"id": name, "distribution" if is_uncertain else "value": _plain(value)}


def _picked(given: Mapping[str, Any], keys: Collection[str]) -> dict[str, Any]:
    return {key: given[key] for key in keys if key in given}


def _plain(value: Any) -> Any:
    """Turn NumPy's numbers into Python's."""
    return float(value) if isinstance(value, Real) and not isinstance(value, bool) else value
