"""Tests that are drawn as decisions, turned into sensors.

Other programs draw a test as a yes-or-no decision, a result that says nothing under "no", and a
utility that holds the price. That is a sensor only if the decision touches nothing else, and if it
is made either before anything is known, as a set is chosen, or just before the result is used, as
a plan chooses. Every other such decision stays, with the reason.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from activefusion_solver.decision.purchases import DrawnTest, drawn_tests
from activefusion_solver.decision.timeline import Stage, build_timeline
from activefusion_solver.errors import quoted
from activefusion_solver.formats.as_written import names_in
from activefusion_solver.model.criteria import criterion_of, money_sign
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import Cell, parse_document

_Node = dict[str, Any]


class Conversion(NamedTuple):
    model: Model
    converted: list[str]
    """The decisions that have become sensors."""
    kept: dict[str, str]
    """For each decision that looks like a test and stays, the reason."""
    notes: list[str]


class _NotASensorError(Exception):
    """The reason, worded to follow "because"."""


def convert_tests(model: Model) -> Conversion:
    """Turn each test that has a sensor's meaning into one, keeping formulas and parameters."""
    data = model.written.as_data()
    nodes = {node["id"]: node for node in data["nodes"]}
    tests, prices, reasons = {}, {}, {}
    for test in drawn_tests(model.network):
        try:
            _check_results(model, test, nodes)
            prices[test.decision] = _price(model, test, nodes)
            tests[test.decision] = test
        except _NotASensorError as reason:
            reasons[test.decision] = str(reason)
    stages = build_timeline(model, {}, (), {}).stages if tests else ()
    # A test that stays is an ordinary decision, which may in turn come between another and its use.
    while mistimed := dict(_mistimed(model, stages, tests)):
        reasons |= mistimed
        tests = {decision: own for decision, own in tests.items() if decision not in mistimed}
    kept = {model.ids[decision]: reason for decision, reason in reasons.items()}
    notes = [f"'{name}' stays a decision, because {reason}." for name, reason in kept.items()]
    if not tests:
        return Conversion(model, [], kept, notes)
    _hand_on_arcs(model, stages, tests, nodes)
    for decision, test in tests.items():
        notes += _replace(model, test, prices[decision], nodes, data)
    converted = [model.ids[decision] for decision in tests]
    results = [model.ids[result] for test in tests.values() for result in test.results]
    summary = (
        f"The decisions to test, {quoted(converted)}, became the sensors {quoted(results)}. A set "
        "of sensors is chosen in advance. To let each test depend on what is known by then, in "
        "any order, make a plan."
    )
    if data.get("question", {}).get("before") in converted:
        del data["question"]["before"]
    document = parse_document(data | {"nodes": list(nodes.values())})
    return Conversion(Model(document), converted, kept, [summary, *notes])


def with_notes(conversion: Conversion) -> Model:
    """Return the converted model, with what was and was not converted among its import notes."""
    document = conversion.model.written
    notes = list(dict.fromkeys([*document.import_notes, *conversion.notes]))
    return Model(document.model_copy(update={"import_notes": notes})) if notes else conversion.model


def _check_results(model: Model, test: DrawnTest, nodes: Mapping[str, _Node]) -> None:
    network, name = model.network, model.ids[test.decision]
    if network.cards[test.decision] != 2:
        raise _NotASensorError("it has more options than to test or not")
    if model.document.question and name in model.document.question.evidence:
        raise _NotASensorError("a finding fixes it")
    if any(node.get("previous") for node in nodes.values()):
        raise _NotASensorError("the model runs over time")
    for node in nodes.values():
        if node["kind"] == "decision" or name not in node.get("parents", ()):
            continue
        child = model.index[node["id"]]
        if node["kind"] == "chance" and (child not in test.results or "noisy_max" in node):
            raise _NotASensorError(f"it also changes '{node['id']}'")
        if network.effects[child]:
            raise _NotASensorError(f"other nodes depend on its result '{node['id']}'")
        if node.get("sensor", {}).get("status", "candidate") != "candidate":
            raise _NotASensorError(f"'{node['id']}' is {node['sensor']['status']} already")
        # Only a lone result's own price is surely the decision's fee, entered a second time.
        has_price = len(test.results) > 1 and node.get("sensor", {}).get("cost")
        if has_price or any(node["id"] in setup.sensors for setup in model.document.setups):
            raise _NotASensorError(f"'{node['id']}' has a price or set-up of its own besides")
        if "formula" in node or name in names_in(node.get("table")):
            raise _NotASensorError(f"a formula of '{node['id']}' depends on it")


def _charges(model: Model, test: DrawnTest) -> list[int]:
    network = model.network
    return [child for child in network.effects[test.decision] if child in network.utilities]


def _slice(model: Model, node: _Node, field: str, decision: int, option: int) -> list[Any]:
    """Return the cells or rows of a node's `field` under one option of its parent `decision`."""
    parents = [model.index[name] for name in node["parents"]]
    places = np.arange(len(node[field])).reshape([model.network.cards[p] for p in parents])
    return [node[field][row] for row in places.take(option, parents.index(decision)).flat]


def _price(model: Model, test: DrawnTest, nodes: Mapping[str, _Node]) -> Cell:
    """Return what testing adds to the costs, as a formula if its cells hold any."""
    document, total, terms = model.document, 0.0, []
    criteria, sign = criterion_of(document), money_sign(document)
    for utility in _charges(model, test):
        name = model.ids[utility]
        plain = model.nodes[utility].model_dump()
        options = (test.off, 1 - test.off)
        off, on = (_slice(model, plain, "table", test.decision, option) for option in options)
        fees = sign * np.subtract(off, on)
        cells = [_slice(model, nodes[name], "table", test.decision, option) for option in options]
        has_formulas = any(isinstance(cell, str) for own in cells for cell in own)
        if cells[0] == cells[1]:
            continue
        if np.ptp(fees) > 1e-12 * np.abs([off, on]).max() or (has_formulas and len(fees) > 1):
            raise _NotASensorError(f"what it adds to '{name}' depends on other nodes")
        if criteria and criteria[name] != document.criteria[0].id:
            raise _NotASensorError(f"it changes '{criteria[name]}', and a sensor costs only money")
        total += float(fees[0])
        (more,), (less,) = (own[:1] for own in (cells if sign > 0 else cells[::-1]))
        terms.append((more, less) if has_formulas else (float(fees[0]), 0))
    if total < 0:
        raise _NotASensorError("testing earns more than it costs")
    if not any(isinstance(cell, str) for term in terms for cell in term):
        return total
    added = " + ".join(str(more).removeprefix("=") for more, _ in terms if more)
    taken = "".join(f" - ({str(less).removeprefix('=')})" for _, less in terms if less)
    return f"={(added + taken).strip()}"


def _mistimed(
    model: Model, stages: Sequence[Stage], tests: Mapping[int, DrawnTest]
) -> Iterator[tuple[int, str]]:
    results = {result for test in tests.values() for result in test.results}
    for position, (_, decision) in enumerate(stages):
        if decision not in tests:
            continue
        later = range(position + 1, len(stages))
        use = next((n for n in later if stages[n].decision not in tests), position)
        seen = [v for stage in stages[position + 1 : use + 1] for v in stage.observed]
        between = [v for v in seen if v not in results]
        known = [v for stage in stages[: position + 1] for v in (*stage.observed, stage.decision)]
        if unseen := [model.ids[v] for v in tests[decision].results if v not in seen]:
            yield decision, f"the next decision to act does not see {quoted(unseen)}"
        elif between and not tests.keys() >= set(known):
            yield decision, f"it is made knowing some things, but not yet '{model.ids[between[0]]}'"


def _hand_on_arcs(
    model: Model, stages: Sequence[Stage], tests: Mapping[int, DrawnTest], nodes: dict[str, _Node]
) -> None:
    """What a decision to test knew is remembered, so the next decision that stays gets its arcs."""
    gone = {model.ids[decision] for decision in tests}
    remembered: list[str] = []
    for _, decision in stages:
        node = nodes[model.ids[decision]]
        remembered += [name for name in node.get("parents", ()) if name not in gone]
        if decision not in tests:
            node["parents"], remembered = list(dict.fromkeys(remembered)), []


def _replace(
    model: Model, test: DrawnTest, price: Cell, nodes: dict[str, _Node], data: _Node
) -> Iterator[str]:
    """Take a decision out of `nodes`, and price its results. Yield what the user should know."""
    name = model.ids[test.decision]
    for utility in _charges(model, test):
        node = nodes[model.ids[utility]]
        _fix_option(model, node, "table", test.decision, test.off)
        if not any(node["table"]):
            del nodes[node["id"]]
    for result in test.results:
        node = nodes[model.ids[result]]
        _fix_option(
            model, node, "table" if "table" in node else "outcomes", test.decision, 1 - test.off
        )
        _drop_not_done(model, node, test)
        if node.get("sensor", {}).get("cost"):
            yield f"The price that '{name}' paid replaces that of the sensor '{node['id']}'."
        node["sensor"] = node.get("sensor", {}) | {"cost": price if len(test.results) == 1 else 0}
    if len(test.results) > 1:
        setups, sensors = data.setdefault("setups", []), [model.ids[v] for v in test.results]
        title = name
        while any(setup["id"] == title for setup in setups):
            title += " (test)"
        setups.append({"id": title, "cost": price, "sensors": sensors})
    del nodes[name]


def _fix_option(model: Model, node: _Node, field: str, decision: int, option: int) -> None:
    node[field] = _slice(model, node, field, decision, option)
    node["parents"] = [name for name in node["parents"] if name != model.ids[decision]]
    node.pop("unconfirmed", None)


def _drop_not_done(model: Model, node: _Node, test: DrawnTest) -> None:
    """Leave out the states that a result has only when the test is not done."""
    network, result = model.network, model.index[node["id"]]
    untested = network.tables[result].take(test.off, network.parents[result].index(test.decision))
    occurs_untested = untested.reshape(-1, len(node["states"])).sum(axis=0)
    kept = [
        place
        for place, state in enumerate(node["states"])
        if not occurs_untested[place]
        or state in node.get("outcomes", ())
        or any(row[place] for row in node.get("table", ()))
    ]
    for field in node.keys() & {"states", "state_labels", "values"}:
        node[field] = [node[field][place] for place in kept]
    if "table" in node:
        node["table"] = [[row[place] for place in kept] for row in node["table"]]
    if identities := node.pop("state_identities", None):
        node["state_identities"] = {s: identities[s] for s in node["states"] if s in identities}
