"""No reading is paid for twice: not one that is already known, nor one that a decision buys."""

import pytest

import activefusion_solver as af
from tests import oracle
from tests.shared_files import CORPUS, needs_shared
from tests.solver.documents import leaves, machine

THERAPIES = CORPUS / "pgmx/ID-CEA-test-2therapies.pgmx"
KNOWN = {"CRP": "raised"}


def test_a_sensor_whose_finding_is_entered_is_off_sale():
    panel = af.example("test-panel")
    ranking = af.select(panel, top=50, evidence=KNOWN)
    assert not any("CRP" in row.sensors for row in ranking.sets)
    assert any("'CRP'" in note for note in ranking.notes)
    best = ranking.sets[0]
    document = panel.document.as_data()
    assert best.gross == pytest.approx(oracle.gross(document, best.sensors, evidence=KNOWN))
    again = af.voi(panel, [*best.sensors, "CRP"], evidence=KNOWN)
    assert (again.sensors, again.net) == (best.sensors, pytest.approx(best.net))
    assert not any("CRP" in p.sensors for p in af.frontier(panel, evidence=KNOWN).points)
    tree = af.plan(panel, evidence=KNOWN).tree
    assert "CRP" not in {node.read for _, path in leaves(tree) for node in path}


def with_second_sensor(first, second, **fields):
    document = machine()
    alarm = next(node for node in document["nodes"] if node["id"] == "Vibration")
    document["nodes"].append(alarm | {"id": "Heat", "sensor": {"cost": 1} | second})
    alarm["sensor"] |= first
    return document | fields


def test_a_finding_meets_a_requirement_or_a_prerequisite_at_no_cost():
    document = with_second_sensor({"status": "required"}, {"requires": ["Vibration"]})
    evidence = {"Vibration": "high"}
    rows = af.select(document, evidence=evidence).sets
    assert sorted((row.sensors, row.cost) for row in rows) == [([], 0), (["Heat"], 1)]
    assert af.solve(document, evidence).expected_utility == pytest.approx(-100)


def test_a_finding_takes_its_exclusive_lists_one_place():
    document = with_second_sensor({}, {}, exclusive=[["Vibration", "Heat"]])
    evidence = {"Vibration": "high"}
    assert [row.sensors for row in af.select(document, evidence=evidence).sets] == [[]]
    (violation,) = af.voi(document, ["Heat"], evidence=evidence).violations
    assert violation == "'Heat' is exclusive with 'Vibration', whose finding is entered"


def test_a_set_names_the_limits_it_breaks_and_a_required_sensor_is_not_overpriced():
    document = with_second_sensor({}, {"cost": 90, "status": "required"})
    assert af.voi(document, ["Vibration"], budget=4).violations == [
        "'Heat' must be in every set",
        "the cost is 5 but the budget is 4",
    ]
    why = af.explain(document, ["Vibration", "Heat"])
    assert (why.violations, "earn" in why.summary) == ([], False)


@needs_shared
def test_a_test_that_a_decision_buys_is_not_charged_again():
    with pytest.raises(af.InputError, match="'Dec:Test' already buys it") as caught:
        af.select(THERAPIES, costs={"Test": 150}, before="Therapy")
    assert (caught.value.code, caught.value.node) == ("paid_twice", "Test")
    # With no price of its own, or with the decision already made, the price counts once.
    free = af.select(THERAPIES, costs={"Test": 0})
    fixed = af.select(THERAPIES, costs={"Test": 150}, evidence={"Dec:Test": "yes"})
    assert [free.sets[0].net, fixed.sets[0].net] == pytest.approx([6529, 6529], abs=0.5)


def test_a_decision_that_does_more_than_buy_a_reading_is_no_purchase():
    """A stopped machine shows no vibration and makes nothing. Illustrative numbers."""
    document = machine()
    alarm = next(node for node in document["nodes"] if node["id"] == "Vibration")
    alarm |= {"parents": ["Run", "Fault"], "table": [*alarm["table"], [0, 1], [0, 1]]}
    next(n for n in document["nodes"] if n["kind"] == "decision")["parents"] = ["Vibration"]
    document["nodes"] += [
        {"id": "Run", "kind": "decision", "states": ["on", "off"]},
        {"id": "Power", "kind": "utility", "parents": ["Run"], "table": [-20, 0]},
    ]
    with pytest.raises(af.InputError, match="twice"):
        af.voi(document, ["Vibration"])
    document["nodes"] += [
        {"id": "Output", "kind": "chance", "states": ["some", "none"], "parents": ["Run"]}
        | {"table": [[1, 0], [0, 1]]},
        {"id": "Sales", "kind": "utility", "parents": ["Output"], "table": [50, 0]},
    ]
    assert af.voi(document, ["Vibration"]).net == pytest.approx(40)


def bought_by_a_decision(sensor, *extra, **fields):
    """The decision Test switches the vibration reading on. Illustrative numbers."""
    document = machine()
    alarm = next(node for node in document["nodes"] if node["id"] == "Vibration")
    rows = [[*row, 0] for row in alarm["table"]] + [[0, 0, 1]] * 2
    alarm |= {"parents": ["Test", "Fault"], "states": ["high", "low", "none"], "table": rows}
    alarm["sensor"] = sensor
    next(n for n in document["nodes"] if n["kind"] == "decision")["parents"] = ["Vibration"]
    document["nodes"] += [{"id": "Test", "kind": "decision", "states": ["yes", "no"]}, *extra]
    return document | fields


def fee(parents, table):
    return {"id": "Fee", "kind": "utility", "parents": parents, "table": table}


FLAT = fee(["Test"], [-5, 0])
DONE = {"id": "Done", "kind": "chance", "states": ["y", "n"], "parents": ["Test"]}
TWICE = {
    "another price": bought_by_a_decision({"cost": 7}, FLAT),
    "a set-up": bought_by_a_decision(
        {}, FLAT, setups=[{"id": "S", "cost": 5, "sensors": ["Vibration"]}]
    ),
    "a fee by state": bought_by_a_decision({"cost": 5}, fee(["Test", "Fault"], [-5, -6, 0, 0])),
    "a fee on the result": bought_by_a_decision({"cost": 5}, fee(["Vibration"], [-5, -5, 0])),
    "a fee further on": bought_by_a_decision(
        {"cost": 5}, DONE | {"outcomes": ["y", "n"]}, fee(["Done"], [-5, 0])
    ),
}


@pytest.mark.parametrize("kind", TWICE)
def test_a_fee_is_recognised_however_it_is_drawn(kind):
    with pytest.raises(af.InputError, match="twice"):
        af.select(TWICE[kind])


def test_solve_does_not_add_a_required_sensors_price_to_a_fee_that_is_paid():
    document = bought_by_a_decision({"cost": 5, "status": "required"}, FLAT)
    with pytest.raises(af.InputError, match="twice"):
        af.solve(document, {"Test": "yes"})


def test_a_borehole_may_cost_something_besides_its_assays():
    document = bought_by_a_decision({"cost": 1}, FLAT)
    assay = next(node for node in document["nodes"] if node["id"] == "Vibration")
    document["nodes"].append(assay | {"id": "Second", "sensor": {"cost": 99}})
    next(n for n in document["nodes"] if n["id"] == "Action")["parents"].append("Second")
    assert af.select(document).sets[0].net == pytest.approx(45 - 5 - 1)


@needs_shared
def test_the_car_buyers_test_is_not_charged_again():
    with pytest.raises(af.InputError, match="twice"):
        af.select(CORPUS / "net/car_buyer.net", costs={"C5": 9})
