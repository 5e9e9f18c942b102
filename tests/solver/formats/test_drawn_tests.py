"""Tests that are drawn as decisions become sensors, and the diagram is worth what it was."""

import numpy as np
import pytest

import activefusion_solver as af


def node(name, kind, parents=(), **fields):
    states = {} if kind == "utility" else {"states": ["no", "yes"]}
    return {"id": name, "kind": kind, "parents": list(parents)} | states | fields


def drawn(name, knows=(), errors=(0.1, 0.2), price=3.0):
    rows = [[1, 0, 0], [1, 0, 0], [0, 1 - errors[0], errors[0]], [0, errors[1], 1 - errors[1]]]
    return [
        node(f"Do {name}", "decision", knows),
        node(name, "chance", [f"Do {name}", "Ill"], states=["none", "neg", "pos"], table=rows),
        node(f"Fee {name}", "utility", [f"Do {name}"], table=[0, -price]),
    ]


def clinic(tests, sees, ill=0.3, **fields):
    nodes = [
        node("Ill", "chance", table=[[1 - ill, ill]]),
        node("Cough", "chance", ["Ill"], table=[[0.8, 0.2], [0.3, 0.7]]),
        *tests,
        node("Treat", "decision", sees),
        node("Health", "utility", ["Ill", "Treat"], table=[100, 60, 0, 70]),
    ]
    return {"nodes": nodes} | fields


def best(model, analysis):
    net = af.plan(model).net if analysis == "plan" else af.select(model, top=1).sets[0].net
    return af.solve(model).expected_utility + net


@pytest.mark.parametrize("seed", range(8))
def test_the_converted_diagram_is_worth_what_the_original_is(seed):
    random = np.random.default_rng(seed)
    terms = {n: (random.uniform(0, 0.3, 2).tolist(), random.uniform(0, 4)) for n in "AB"}
    ill = random.uniform(0.2, 0.6)

    in_advance = clinic(
        drawn("A", [], *terms["A"]) + drawn("B", [], *terms["B"]), ["A", "B", "Cough"], ill
    )
    converted = af.with_tests_as_sensors(in_advance)
    assert best(converted, "select") == pytest.approx(af.solve(in_advance).expected_utility)

    in_turn = [
        clinic(drawn(one, ["Cough"], *terms[one]) + drawn(two, [one], *terms[two]), [two], ill)
        for one, two in ("AB", "BA")
    ]
    # A plan may choose the order after the cough, so it is compared for each state of that.
    converted = af.with_tests_as_sensors(in_turn[0])
    assert converted.nodes[converted.index["Treat"]].parents == ["Cough", "A", "B"]
    for cough in ({"Cough": "no"}, {"Cough": "yes"}):
        either = max(af.solve(order, cough).expected_utility for order in in_turn)
        planned = (
            af.solve(converted, cough).expected_utility + af.plan(converted, evidence=cough).net
        )
        assert planned == pytest.approx(either)


def test_formulas_stay_and_the_state_for_no_test_goes():
    tests = drawn("A")
    tests[1]["table"][3] = [0, "=miss", "#"]
    tests[2]["table"] = [0, "=fee"]
    parameters = [{"id": "miss", "value": 0.2}, {"id": "fee", "value": 3}]
    source = clinic(tests, ["A"], parameters=parameters)
    source["criteria"] = [{"id": "Cost", "weight": -1}, {"id": "Days", "weight": 1}]
    source["nodes"][-1]["criterion"] = "Days"
    model = af.with_tests_as_sensors(source)
    result = model.written.nodes[model.index["A"]]
    assert model.ids == ["Ill", "Cough", "A", "Treat", "Health"]
    assert (result.states, result.table[1]) == (["neg", "pos"], ["=miss", "#"])
    assert result.sensor.cost == "=fee"
    for fee in (1, 40):
        original = af.solve(source, parameters={"fee": fee}).expected_utility
        assert best(model.with_parameters({"fee": fee}), "select") == pytest.approx(original)


def test_one_decision_with_two_results_is_a_set_up():
    second = drawn("B")[1] | {"parents": ["Do A", "Ill"]}
    source = clinic([*drawn("A"), second], ["A", "B"])
    model = af.with_tests_as_sensors(source)
    assert [(setup.cost, setup.sensors) for setup in model.document.setups] == [(3, ["A", "B"])]
    assert best(model, "select") == pytest.approx(af.solve(source).expected_utility)


HARM = node("Harm", "utility", ["Do A", "Ill"], table=[0, 0, -1, -5])
SCAR = node("Scar", "chance", ["Do A", "Ill"], table=[[1, 0], [0.9, 0.1], [0.5, 0.5], [0.2, 0.8]])
WORRY = node("Worry", "utility", ["A"], table=[0, 0, -2])
ASSAY = drawn("B")[1] | {"parents": ["Do A", "Ill"], "sensor": {"cost": 1}}
AGE = node("Age", "chance", table=[[0.5, 0.5]])


@pytest.mark.parametrize(
    ("tests", "sees", "reason"),
    [
        ([*drawn("A"), HARM], ["A"], "what it adds to 'Harm' depends on other nodes"),
        ([*drawn("A"), SCAR], ["A"], "it also changes 'Scar'"),
        ([*drawn("A"), WORRY], ["A"], "other nodes depend on its result 'A'"),
        ([*drawn("A"), ASSAY], ["A", "B"], "'B' has a price or set-up of its own"),
        (drawn("A", price=-1), ["A"], "earns more than it costs"),
        (drawn("A"), ["Do A"], "does not see 'A'"),
        ([AGE, *drawn("A", ["Age"])], ["A", "Cough"], "not yet 'Cough'"),
    ],
)
def test_a_decision_that_means_more_than_a_sensor_stays(tests, sees, reason):
    source = af.load(clinic(tests, sees))
    model = af.with_tests_as_sensors(source)
    assert model.nodes == source.nodes
    assert reason in model.document.import_notes[0]


def test_a_test_that_is_paid_for_twice_is_mended_by_the_conversion():
    tests = drawn("A")
    original = af.solve(clinic(tests, ["A"])).expected_utility
    tests[1]["sensor"] = {"cost": 3}
    with pytest.raises(af.InputError, match="with_tests_as_sensors"):
        af.select(clinic(tests, ["A"]))
    assert best(af.with_tests_as_sensors(clinic(tests, ["A"])), "select") == pytest.approx(original)
