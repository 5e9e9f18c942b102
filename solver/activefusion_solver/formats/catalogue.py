"""A sensor catalogue: a spreadsheet with a row for each sensor, applied to a model."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, get_args

import numpy as np

from activefusion_solver.errors import InputError, quoted
from activefusion_solver.formats.column_sensors import NOISE_HEADINGS, chances, noises
from activefusion_solver.formats.costs import COST_HEADINGS, SENSOR_HEADINGS, listed, money
from activefusion_solver.formats.scenario_table import column_names
from activefusion_solver.formats.sheets import Names, Sheet
from activefusion_solver.formats.sheets.names import fold
from activefusion_solver.model.document import (
    MAX_NODES,
    Cell,
    ChanceNode,
    Status,
    WrittenDocument,
    is_numeric,
    parse_document,
)

_COLUMNS = {
    "sensor": SENSOR_HEADINGS,
    "cost": COST_HEADINGS,
    "status": ("status",),
    "dropout": ("dropout", "drop-out", "drop out"),
    "noise": NOISE_HEADINGS,
    "requires": ("requires", "needs", "prerequisites", "prerequisite"),
    "excludes": ("excludes", "exclusions"),
    "group": ("exclusive", "exclusive group"),
    "setup": ("setup", "set-up", "set up", "setups", "set-ups"),
    "setup cost": ("setup cost", "set-up cost", "set up cost"),
    "measures": ("measures", "parent"),
    "detects": ("detects",),
    "sensitivity": ("sensitivity", "sens"),
    "specificity": ("specificity", "spec"),
    "auc": ("auc", "auroc", "roc auc", "auc-roc", "area under the curve", "c-statistic"),
}
HEADINGS = [heading for headings in _COLUMNS.values() for heading in headings]
_STATUSES = Names(get_args(Status), what="a status", code="bad_sheet")
_SPEAKS_OF_MONEY = re.compile(r"\b(?:cost|price|fee|tariff|charge)s?\b|[$£€]")
_AFFIRMATIVE = ("yes", "true", "present", "positive")


class Catalogued(NamedTuple):
    document: WrittenDocument
    added: list[str]
    """The nodes that the catalogue made."""
    updated: list[str]
    notes: list[str]


class _Row:
    def __init__(
        self, sheet: Sheet, columns: dict[str, int], index: int, texts: dict[str, str]
    ) -> None:
        self._sheet, self._columns, self._index = sheet, columns, index
        self.texts = dict.fromkeys(_COLUMNS, "") | texts
        self.numbers: dict[str, float] = {}

    def place(self, key: str) -> str:
        return self._sheet.place(self._index, self._columns.get(key, self._columns["sensor"]))

    def error(self, key: str, fault: str) -> InputError:
        return InputError("bad_sheet", f"{self.place(key)}: {fault}", self.texts["sensor"])

    def one(self, key: str, names: Names) -> str:
        return names.match(self.texts[key], self.place(key))

    def several(self, key: str, names: Names) -> list[str]:
        text = self.texts[key]
        parts = [text] if names.find(text) else map(str.strip, re.split("[;,\n]", text))
        return [names.match(part, self.place(key)) for part in parts if part]


def apply_catalogue(document: WrittenDocument, sheet: Sheet) -> Catalogued:
    """Mark and price the listed nodes, and add those that come with their accuracy.

    The columns of a scenario table can be listed too. A blank cell changes nothing.
    """
    columns = {key: at for key in _COLUMNS if (at := sheet.column(*_COLUMNS[key])) is not None}
    table = document.table if document.table and document.table.kind == "scenarios" else None
    if not (table or any(map(is_numeric, document.nodes))):
        columns.pop("noise", None)
    rows, readable = _rows(sheet, columns), Names(table.columns if table else ())
    data = document.as_data()
    nodes = {node["id"]: node for node in data["nodes"]}
    known, notes = Names.of_nodes(document.nodes), sheet.notes
    names = [row.texts["sensor"] for row in rows]
    if not (known.find(names[-1]) or readable.find(names[-1])):
        sheet.refuse_totals(names, columns["sensor"])
    sensors: dict[str, _Row] = {}
    for row in rows:
        text = row.texts["sensor"]
        name = known.find(text) or readable.find(text) or text
        if name not in nodes and readable.find(name):
            nodes[name] = {"id": name, "kind": "chance", "column": name}
            data["nodes"].append(nodes[name])
        if name in sensors:
            raise row.error("sensor", f"'{name}' is listed twice. Keep one row.")
        if name in nodes and nodes[name]["kind"] != "chance":
            raise row.error("sensor", f"'{name}' is no chance node, so it cannot be a sensor.")
        if row.numbers.keys() & {"sensitivity", "specificity"}:
            if name not in nodes:
                nodes[name] = {"id": name, "kind": "chance", "states": ["positive", "negative"]}
                data["nodes"].append(nodes[name])
            notes.append(_set_accuracy(document, nodes[name], row))
        elif "auc" in row.numbers:
            if name not in nodes:
                nodes[name] = {"id": name, "kind": "chance"}
                data["nodes"].append(nodes[name])
            notes.append(_set_auc(document, nodes[name], row))
        elif name not in nodes and table:
            raise column_names(table.columns).mismatch(name, row.place("sensor"))
        elif name not in nodes:
            reason = known.mismatch(name, row.place("sensor")).message
            advice = "To add it, give its sensitivity and specificity, or its AUC."
            raise InputError("unknown_node", f"{reason} {advice}", name)
        if row.numbers.get("noise") and nodes[name].get("states"):
            raise row.error("noise", f"'{name}' reads a state, not a number. Leave this blank.")
        sensors[name] = row
    old = {node.id for node in document.nodes}
    everything = Names(nodes, {name: node.get("label") for name, node in nodes.items()})
    for name, row in sensors.items():
        _set_terms(nodes[name].setdefault("sensor", {}), row, everything)
    if setups := _setups(data.get("setups", []), sensors):
        data["setups"] = setups
    exclusive = {frozenset(names): names for names in document.exclusive}
    for names in _exclusions(sensors, everything):
        exclusive.setdefault(frozenset(names), names)
    if exclusive:
        data["exclusive"] = list(exclusive.values())
    if free := [name for name in sensors if "cost" not in nodes[name]["sensor"]]:
        _refuse_unread_costs(sheet, columns)
        notes.append(f"No cost is given for {quoted(free)}, so 0 is used.")
    if unused := [h for at, h in enumerate(sheet.header) if h and at not in columns.values()]:
        notes.append(f"Columns that were not used: {quoted(unused)}.")
    added, updated = [n for n in sensors if n not in old], [n for n in sensors if n in old]
    # The JSON form only points at a table, so the one that holds the numbers is put back.
    changed = parse_document(data).model_copy(update={"table": document.table})
    return Catalogued(changed, added, updated, list(dict.fromkeys(notes)))


def _refuse_unread_costs(sheet: Sheet, columns: dict[str, int]) -> None:
    """Sensors are not taken to be free while a column that was not read seems to price them."""
    if "cost" in columns:
        return
    for at, heading in enumerate(sheet.header):
        if at not in columns.values() and _SPEAKS_OF_MONEY.search(fold(heading)):
            fault = f"is '{heading}' what each sensor costs? If so, head it 'cost'."
            raise sheet.error("missing_column", None, at, f"{fault} If not, add such a column.")


def _rows(sheet: Sheet, columns: dict[str, int]) -> list[_Row]:
    """Read each sensor's row, with its costs and probabilities parsed a column at a time."""
    if len(sheet) > MAX_NODES:
        message = f"{sheet.name} lists more than the limit of {MAX_NODES:,} sensors. Shorten it."
        raise InputError("file_too_large", message)
    listed(sheet, sheet.require(*SENSOR_HEADINGS))
    cells = zip(*map(sheet.texts, columns.values()), strict=True)
    rows = [
        _Row(sheet, columns, index, dict(zip(columns, texts, strict=True)))
        for index, texts in enumerate(cells)
    ]
    readers = dict.fromkeys(["dropout", "sensitivity", "specificity", "auc"], chances)
    readers |= {"cost": money, "setup cost": money, "noise": noises}
    for key, read in readers.items():
        for row, value in zip(
            rows, read(sheet, columns[key]) if key in columns else (), strict=False
        ):
            if value is not None:
                row.numbers[key] = value
    return rows


def _set_accuracy(document: WrittenDocument, node: dict[str, Any], row: _Row) -> str:
    """Give a test its table, and return a note of what it was taken to detect."""
    for key in ("sensitivity", "specificity"):
        if key not in row.numbers:
            raise row.error(key, f"'{node['id']}' needs its {key} too. Add it.")
    cause = _measured(document, node, row)
    if len(node.get("states", ())) != 2 or node.get("parents") not in (None, [], [cause.id]):
        fault = f"'{node['id']}' has more states or parents than a sensitivity can describe."
        fault = fault if node.get("states") else f"'{node['id']}' reads a number, not yes or no."
        raise row.error("sensitivity", f"{fault} Leave its accuracy blank.")
    detected = _detected(cause, row)
    sensitivity, specificity = row.numbers["sensitivity"], row.numbers["specificity"]
    present, absent = [sensitivity, 1 - sensitivity], [1 - specificity, specificity]
    table = np.array([present if state in detected else absent for state in cause.states])
    positive = _affirmative(node["states"])
    # The editor's sensor form, which lists the positive reading first, then reopens with these.
    cells = [[f"{rate * 100:.12g}%" for rate in (sensitivity, specificity)]]
    form = {"kind": "accuracy", "states": detected, "cells": cells, "thresholds": ""}
    in_order = positive == node["states"][0]
    node.setdefault("sensor", {})["form"] = form if in_order else None
    table = table if in_order else table[:, ::-1]
    node |= {"parents": [cause.id], "table": table.round(15).tolist()}
    node |= {"noisy_max": None, "outcomes": None, "unconfirmed": None}
    return f"A reading of '{positive}' is taken to point to {quoted(detected)} in '{cause.id}'."


def _set_auc(document: WrittenDocument, node: dict[str, Any], row: _Row) -> str:
    """Give a numeric sensor two normal distributions of equal spread: the binormal model."""
    cause, auc = _measured(document, node, row), row.numbers["auc"]
    if node.get("states") or node.get("parents") not in (None, [], [cause.id]):
        fault = f"'{node['id']}' has states or parents that an AUC cannot describe."
        raise row.error("auc", f"{fault} Leave its AUC blank.")
    if not 0.5 <= auc < 1:
        raise row.error("auc", f"{auc:g} is no AUC of a useful test. Give one from 0.5 to below 1.")
    detected, shifted = _detected(cause, row), f"normal(sqrt(2) * probit({auc:.12g}), 1)"
    form = {"kind": "auc", "states": detected, "cells": [[f"{auc:.12g}"]], "thresholds": ""}
    node.setdefault("sensor", {})["form"] = form
    node["distribution"] = [shifted if own in detected else "normal(0, 1)" for own in cause.states]
    node |= {"parents": [cause.id], "formula": None, "unit": None, "unconfirmed": None}
    return (
        f"A sensor with an AUC is taken to read higher for {quoted(detected)} in '{cause.id}', "
        "and is measured in standard deviations."
    )


def _detected(cause: "ChanceNode[Cell]", row: _Row) -> list[str]:
    if not cause.states:
        fault = f"'{cause.id}' is a number, and this accuracy is about states. Name another node."
        raise row.error("measures", fault)
    if row.texts["detects"]:
        return row.several("detects", Names.of_states(cause))
    if len(cause.states) == 2:
        return [_affirmative(cause.states)]
    fault = f"say in a column 'detects' which states of '{cause.id}' the test should show."
    raise row.error("detects", fault)


def _affirmative(states: list[str]) -> str:
    return next((state for state in states if fold(state) in _AFFIRMATIVE), states[0])


def _measured(document: WrittenDocument, node: dict[str, Any], row: _Row) -> "ChanceNode[Cell]":
    """Unless the row names it: the test's parent, the target, or the one cause of the payoffs."""
    chance = {n.id: n for n in document.nodes if isinstance(n, ChanceNode) and n.id != node["id"]}
    if row.texts["measures"]:
        known = Names.of_nodes([*chance.values()], "a chance node")
        if (name := known.find(row.texts["measures"])) is None:
            reason = known.mismatch(row.texts["measures"], row.place("measures")).message
            raise InputError("unknown_node", f"{reason} If it is new, draw it first.", node["id"])
        return chance[name]
    paying = [parent for n in document.nodes if n.kind == "utility" for parent in n.parents]
    hidden = [name for name, other in chance.items() if not other.sensor]
    for names in (node.get("parents", []), document.targets, paying, hidden):
        if len(candidates := chance.keys() & names) == 1:
            return chance[candidates.pop()]
        if candidates:
            break
    raise row.error("measures", f"say in a column 'measures' which node '{node['id']}' tests for.")


def _set_terms(sensor: dict[str, Any], row: _Row, nodes: Names) -> None:
    sensor |= {key: row.numbers[key] for key in ("cost", "dropout") if key in row.numbers}
    if "noise" in row.numbers:
        sensor["noise"] = row.numbers["noise"] or None
    if row.texts["status"]:
        sensor["status"] = row.one("status", _STATUSES)
    if row.texts["requires"]:
        sensor["requires"] = row.several("requires", nodes)


def _setups(existing: list[dict[str, Any]], sensors: dict[str, _Row]) -> list[dict[str, Any]]:
    """Add the sheet's set-ups to `existing`, and refuse one with no cost or with two costs."""
    setups = {fold(setup["id"]): setup for setup in existing}
    stated: dict[str, float] = {}
    for name, row in sensors.items():
        title, cost = row.texts["setup"], row.numbers.get("setup cost")
        if not title:
            if cost:
                raise row.error("setup cost", "this cost has no set-up. Name one beside it.")
            continue
        setup = setups.setdefault(fold(title), {"id": title, "cost": None, "sensors": []})
        if name not in setup["sensors"]:
            setup["sensors"].append(name)
        if cost is not None:
            if stated.setdefault(fold(title), cost) != cost:
                raise row.error("setup cost", f"'{title}' has another cost above. Give it one.")
            setup["cost"] = cost
    for setup in setups.values():
        if setup["cost"] is None:
            fault = f"the set-up '{setup['id']}' has no cost. Give one in a column 'setup cost'."
            raise sensors[setup["sensors"][0]].error("setup", fault)
    return list(setups.values())


def _exclusions(sensors: dict[str, _Row], nodes: Names) -> Iterator[list[str]]:
    """A row names the sensors that it excludes, or a group of which only one may be used."""
    groups: dict[str, list[str]] = {}
    for name, row in sensors.items():
        others = row.several("excludes", nodes)
        if (label := row.texts["group"]) and (other := nodes.find(label)) not in (None, name):
            others.append(str(other))
        elif label:
            groups.setdefault(fold(label), []).append(name)
        yield from ([name, other] for other in others if other != name)
    for label, names in groups.items():
        if names[1:]:
            yield names
        elif not nodes.find(label):
            fault = "no other sensor is in this group or has this name. Correct or remove it."
            raise sensors[names[0]].error("group", fault)
