"""The Bayesian Interchange Format, in the dialects of JavaBayes, bnlearn, pgmpy and pyAgrum."""

import math
import re
from dataclasses import dataclass, field
from itertools import count, islice, product

import numpy as np

from activefusion_solver.errors import did_you_mean
from activefusion_solver.formats.draft import CARRIER, Draft, DraftNode, shaped
from activefusion_solver.formats.readers.properties import apply_properties, split_property
from activefusion_solver.formats.readers.scanner import (
    BLOCK_COMMENT,
    Scanner,
    numbers,
    without_comments,
)
from activefusion_solver.model.table_checks import row_states, when
from activefusion_solver.model.tables import Array

_QUOTED = r'"[^"\n]*+"'
_BLOCK = re.compile(r"(network|variable|probability)\b", re.IGNORECASE)
_NAME = re.compile(rf'{_QUOTED}|[^{{}};"\n]+')
_PROPERTY = re.compile(rf"property\b((?:{_QUOTED}|[^;\n}}]|\}}(?=[^;\n}}]*+;))*+);?")
_TYPE = re.compile(r"type\s+(\w+)")
_STATES = re.compile(rf'\[\s*(\d{{1,9}})\s*\]\s*\{{((?:{_QUOTED}|[^}}"]++)*+)\}}\s*;?')
_FAMILY = re.compile(rf'\(((?:{_QUOTED}|[^{{}};"]++)*+)\{{')
_BOUND = r"[+-]?(?:[0-9.][0-9.e+-]*+|[Ii]nf)"
_ROW = re.compile(rf'\(((?:{_QUOTED}|[^;{{}}"]++|;{_BOUND}[\[\]])*+);\s*')
_LIST = re.compile(r"(table|default)\b([^;{}]*+);")
_INTERVAL = rf"[\[(]{_BOUND}, ?{_BOUND}[\])]"
"""A state as R and pandas name it, such as "(0, 1.5]", whose comma separates nothing."""
_ITEM = re.compile(rf'{_QUOTED}|{_INTERVAL}|[^\s,|"]+')


@dataclass
class _Table:
    at: int
    names: list[str]
    rows: list[re.Match[str]] = field(default_factory=list)
    lists: dict[str, list[str]] = field(default_factory=dict)


def read(text: str) -> Draft:
    scanner = Scanner(without_comments(text, rf"//[^\n]*|{BLOCK_COMMENT}", _QUOTED))
    draft, tables = Draft(), []
    while not scanner.done:
        match scanner.take(_BLOCK, "'variable' or 'probability'")[1].lower():
            case "network":
                _network(scanner, draft)
            case "variable":
                _variable(scanner, draft)
            case _:
                tables.append(_probability(scanner, draft))
        scanner.accept(";")
    draft.stop_if_refused()
    for table in tables:
        _fill(scanner, draft, table)
    return draft


def _items(text: str, size: int | None = None) -> list[str]:
    """Split a list of names. Between commas, a name may hold spaces."""
    if '"' not in text and len(names := text.replace("|", ",").split(",")) == size:
        return [name.strip() for name in names]
    return [name.strip('"') for name in _ITEM.findall(text)]


def _network(scanner: Scanner, draft: Draft) -> None:
    name = scanner.match(_NAME)
    draft.name = name[0].strip().strip('"') if name else ""
    scanner.expect("{")
    while not scanner.accept("}"):
        key, value = split_property(scanner.take(_PROPERTY, "'property' or '}'")[1])
        if key == CARRIER:
            draft.carried = value


def _variable(scanner: Scanner, draft: Draft) -> None:
    """Read a `variable` block, and add its node to the draft."""
    name = scanner.take(_NAME, "the variable's name")[0].strip().strip('"')
    node, properties = draft.add(DraftNode(name, "chance")), []
    scanner.expect("{")
    while not scanner.accept("}"):
        if found := scanner.match(_PROPERTY):
            properties.append(found[1])
        elif (kind := scanner.take(_TYPE, "'type', 'property' or '}'")[1]) != "discrete":
            draft.refuse(f"variables of type {kind}", name)
            draft.stop_if_refused()
        else:
            found = scanner.take(_STATES, "states, as in '[ 2 ] { yes, no };'")
            node.states = _items(found[2], size := int(found[1]))
            if len(node.states) != size:
                fault = f"'{name}' declares {size} states but lists {len(node.states)}."
                raise scanner.error(f"{fault} Make them agree.", name, found.start())
    if properties:
        apply_properties(draft, node, properties)


def _probability(scanner: Scanner, draft: Draft) -> _Table:
    """Read a `probability` block as text; `_fill` turns it into a CPT."""
    found = scanner.take(_FAMILY, "'( child | parents ) {'")
    family = found[1].rstrip().removesuffix(")")
    names = _items(family, 1 + family.count(",") + family.count("|"))
    if not all(name in draft.nodes for name in names):
        names = _items(family)
    if not names:
        raise scanner.error("a table names no variable. Add its name.", at=found.start())
    table = _Table(found.start(), names)
    while True:
        table.rows += scanner.match_all(_ROW)
        if listed := scanner.match(_LIST):
            if listed[1] in table.lists:
                fault = f"'{names[0]}' has a second '{listed[1]}'. Keep one."
                raise scanner.error(fault, names[0], listed.start())
            table.lists[listed[1]] = listed[2].replace(",", " ").split()
        elif scanner.accept("}"):
            return table
        else:
            key, value = split_property(scanner.take(_PROPERTY, "a row ending in ';', or '}'")[1])
            if key == "function":
                # Whether a cause's row includes the leak is not recorded, and changes the answer.
                draft.refuse(f"tables abridged by 'property function {value[:20]}'", names[0])


def _fill(scanner: Scanner, draft: Draft, table: _Table) -> None:
    """Give a node its parents and CPT, from a `table` or `default` list and labelled rows."""
    node = draft.node(table.names[0], "A table")
    if node.values is not None:
        raise scanner.error(f"'{node.id}' has a second table. Keep one.", node.id, table.at)
    node.parents = table.names[1:]
    *cards, width = shape = draft.shape(node)
    if "default" in table.lists:  # Otherwise the file holds each number, so its size bounds them.
        draft.reserve(node.id, shape)
    rows = np.full((math.prod(cards), width), np.nan)
    if "table" in table.lists:  # Here alone, the child's states vary slowest.
        values = shaped(node.id, numbers(table.lists["table"], node.id), [width, *cards])
        rows[:] = values.reshape(width, -1).T
    elif "default" in table.lists:
        rows[:] = shaped(node.id, numbers(table.lists["default"], node.id), [width])
    if table.rows:
        positions, values = _keyed_rows(scanner, draft, node, table)
        rows[positions] = values
    if not table.lists and len(table.rows) < len(rows):
        missing = int(np.isnan(rows[:, 0]).argmax())
        parents = [(name, draft.nodes[name].states) for name in node.parents]
        fault = f"'{node.id}' has no row{when(row_states(parents, missing))}. Add it."
        raise scanner.error(fault, node.id, table.at, "missing_row")
    node.values = rows


def _keyed_rows(
    scanner: Scanner, draft: Draft, node: DraftNode, table: _Table
) -> tuple[list[int], Array]:
    """Return where each row belongs, by the states it is labelled with, and the rows' numbers."""
    states = [draft.nodes[name].states for name in node.parents]
    # Nearly every file spells its rows' labels in this one way, which spares splitting them.
    usual = dict(zip(map(", ".join, islice(product(*states), len(table.rows))), count()))
    lookups = [dict(zip(own, count())) for own in states]
    # Rows often repeat, so each distinct one is converted once.
    distinct: dict[str, int] = {}
    positions: dict[int, int] = {}
    words: list[str] = []
    for row in table.rows:
        key, _, listed = row[1].rpartition(")")
        try:
            position = usual[key] if key in usual else _position(key, lookups)
            if listed not in distinct:
                distinct[listed] = len(distinct)
                words += listed.replace(",", " ").split()
                if len(words) != len(distinct) * len(node.states):
                    raise ValueError(f"needs {len(node.states)} numbers and then ';'. Correct it.")
            if position in positions:
                raise ValueError("repeats an earlier row's parent states. Keep one.")
        except ValueError as fault:
            message = f"a row of '{node.id}' {fault}"
            raise scanner.error(message, node.id, row.start(), "bad_row") from None
        positions[position] = distinct[listed]
    values = numbers(words, node.id).reshape(-1, len(node.states))
    return list(positions), values.take(list(positions.values()), axis=0)


def _position(key: str, lookups: list[dict[str, int]]) -> int:
    if len(labels := _items(key, len(lookups))) != len(lookups):
        raise ValueError(f"needs {len(lookups)} parent states in brackets, and then its numbers.")
    position = 0
    for label, lookup in zip(labels, lookups, strict=True):
        if label not in lookup:
            advice = did_you_mean(label, lookup) or " Correct it."
            raise ValueError(f"names '{label[:80]}', which is no state of that parent.{advice}")
        position = position * len(lookup) + lookup[label]
    return position
