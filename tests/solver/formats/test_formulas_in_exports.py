"""Exports hold computed net benefit, and an import brings back what was written."""

import re

import pytest

import activefusion_solver as af
from activefusion_solver.formats.writing import write_model
from tests.solver.formats.sample_files import meaning, read

FORMATS = ["xdsl", "net", "bifxml"]


def clinic(weight="=wtp", **fields):
    """The numbers are illustrative."""
    nodes = [
        {"id": "Is ill", "kind": "chance", "states": ["yes", "no"], "values": [1, 0]}
        | {"table": [["=prevalence", "#"]]},
        {"id": "Scan", "kind": "chance", "states": ["pos", "neg"], "parents": ["Is ill"]}
        | {"table": [["=1 - miss", "#"], ["=miss", "#"]], "sensor": {"cost": "=price / 4"}},
        {"id": "Treat", "kind": "decision", "states": ["yes", "no"]},
        {"id": "Bill", "kind": "utility", "parents": ["Treat"], "table": ["=price", "=price / 8"]},
        {"id": "Health", "kind": "utility", "parents": ["Is ill", "Treat"], "criterion": "QALY"}
        | {"formula": "=9 - 4 * [Is ill] * (Treat == 'no')"},
    ]
    values = {"prevalence": 0.25, "miss": 0.125, "price": 400, "wtp": 1000}
    return af.load(
        {
            "name": "Clinic",
            "nodes": nodes,
            "parameters": [{"id": name, "value": value} for name, value in values.items()],
            "criteria": [
                {"id": "Cost", "unit": "€", "weight": -1},
                {"id": "QALY", "weight": weight},
            ],
            "setups": [{"id": "Room", "cost": "=price / 10", "sensors": ["Scan"]}],
        }
        | fields
    )


def as_others_see(text):
    return read(re.sub(r"activefusion", "other", text))


@pytest.mark.parametrize("format", FORMATS)
def test_other_programs_see_net_benefit(format):
    text, notes = write_model(clinic(), format)
    assert af.solve(as_others_see(text)).expected_utility == pytest.approx(9 * 1000 - 400)
    assert "net benefit in money" in " ".join(notes)


@pytest.mark.parametrize("format", [*FORMATS, "json"])
@pytest.mark.parametrize("fields", [{}, {"weight": None}, {"risk_tolerance": "=5 * price"}])
def test_an_import_restores_what_was_written(format, fields):
    model = clinic(**fields)
    assert meaning(read(write_model(model, format).text).written) == meaning(model.written)


def test_what_cannot_be_exported_is_noted():
    assert "no exchange rate" in " ".join(write_model(clinic(None), "net").notes)
    assert "risk neutral" in " ".join(write_model(clinic(risk_tolerance=50), "net").notes)


def test_an_edit_in_the_other_program_replaces_only_its_own_formula():
    text = write_model(clinic(), "xdsl").text
    edits = {">-400.0 ": ">-700.0 ", ">0.875 0.125 ": ">0.5 0.5 ", " 5000.0 ": " 2000.0 "}
    for old, new in edits.items():
        assert text.count(old) == 1
        text = text.replace(old, new)
    model = read(text)
    nodes = {node.id: node for node in model.written.nodes}
    assert nodes["Bill"].table == [700, "=price / 8"]
    assert nodes["Scan"].table == [[0.5, 0.5], ["=miss", "#"]]
    assert nodes["Scan"].sensor.cost == "=price / 4"
    assert (nodes["Health"].table, nodes["Health"].criterion) == ([9, 2, 9, 9], "QALY")
    assert "'Scan', 'Bill'" in " ".join(model.document.import_notes)


def test_the_expanded_diagram_pays_prices_as_losses():
    model = clinic()
    best = af.solve(model).expected_utility + af.select(model, top=1).sets[0].net
    seen = as_others_see(write_model(model, "bifxml", expanded=True).text)
    assert af.solve(seen).expected_utility == pytest.approx(best)
