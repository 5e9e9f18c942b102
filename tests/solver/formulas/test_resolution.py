"""A model with formulas is the same model as that with its numbers written out."""

import json

import pytest

import activefusion_solver as af
from activefusion_solver.model.document import parse_document
from activefusion_solver.model.validation import find_flaws
from tests import oracle
from tests.solver.diagrams import chance
from tests.solver.explanation.problems import random_problem
from tests.solver.formulas.models import pump, pump_net, with_formulas


@pytest.mark.parametrize("seed", range(18))
def test_formulas_rank_sets_as_enumeration_ranks_the_plain_numbers(seed):
    document, options = random_problem(seed)
    ranked = af.select(with_formulas(document, seed), top=4, **options).sets
    expected = oracle.ranking(document, **options)[:4]
    assert [own.net for own in ranked] == pytest.approx([own["net"] for own in expected], abs=1e-9)


def test_a_cell_sees_the_states_and_values_of_its_own_row():
    table = [["=[Dose level] / 10 + 0.5 * (Sex != 'm')", "#"]] * 6
    model = af.load(
        {
            "parameters": [{"id": "top", "value": 4}],
            "nodes": [
                chance("Dose level", [], [["=1/3"] * 3], "abc", values=[0, 1, "=top"]),
                chance("Sex", [], [[0.5, "#"]], "mf"),
                chance("Cure", ["Dose level", "Sex"], table),
            ],
        }
    )
    assert [row[0] for row in model.nodes[2].table] == pytest.approx([0, 0.5, 0.1, 0.6, 0.4, 0.9])


def test_every_analysis_takes_values_as_if_the_document_had_them():
    values, edited = {"repair": 50, "prior": 0.2}, pump(repair={"value": 50}, prior={"value": 0.2})
    assert af.voi(pump(), ["Vibration"], parameters=values).net == pytest.approx(pump_net(**values))
    asked = {
        "infer": {},
        "solve": {},
        "explain": {},
        "plan": {},
        "tornado": {},
        "sweep": {"vary": "repair", "steps": 4},
        "track": {"readings": [{"Vibration": "high"}], "persist": {"Fault": 0.9}},
    }
    for name, options in asked.items():
        assert af.run(name, pump(), parameters=values, **options) == af.run(name, edited, **options)
    live = af.LiveRun(pump(), persist={"Fault": 1}, parameters=values)
    assert live.step == af.LiveRun(edited, persist={"Fault": 1}).step
    with pytest.raises(af.InputError, match=r"no parameter 'prio'. Did you mean 'prior'"):
        af.solve(pump(), parameters={"prio": 1})


def test_saving_catalogues_and_learning_keep_the_formulas(tmp_path, sheet):
    document = pump()
    document["nodes"][0]["table"] = [[0.1, "#"]]
    af.save(document, tmp_path / "pump.json")
    saved = json.loads((tmp_path / "pump.json").read_text())
    assert (saved["nodes"], saved["parameters"]) == (document["nodes"], document["parameters"])

    priced = af.with_sensors(document, sheet("sensor,dropout", "Vibration,0.5")).written
    assert (priced.nodes[1].sensor.cost, priced.nodes[1].sensor.dropout) == ("=price", 0.5)

    result = af.learn(document, sheet("Fault,Vibration", *["yes,low", "no,low"] * 200))
    learned = result.model.as_data()
    assert learned["nodes"][0]["table"] == [[pytest.approx(0.5, abs=0.02), "#"]]
    assert learned["nodes"][1:] == document["nodes"][1:]
    assert learned["parameters"] == document["parameters"]
    assert "Tables that hold formulas stay as they are: 'Vibration'." in result.notes


def with_node(number, **fields):
    document = pump()
    document["nodes"][number] |= fields
    return document


@pytest.mark.parametrize(
    ("document", "message", "place"),
    [
        (
            pump(hit={"value": 1.2}),
            "The probability of 'high' in 'Vibration' when Fault is 'yes', =hit, is 1.2, as 'hit' "
            "is 1.2. Keep it from 0 to 1.",
            ("Vibration", "table", 0, 0, "hit"),
        ),
        (with_node(0, table=[["#", "=prio"]]), "mean 'prior'", ("Fault", "table", 0, 1, None)),
        (with_node(0, table=[["#", "#"]]), "more than once", ("Fault", "table", 0, None, None)),
        (with_node(0, table=[["=prior", 0.5]]), "up to 0.6", ("Fault", "table", 0, None, "prior")),
        (with_node(0, table=[["=prior", "#"]] * 2), "has 2 rows", ("Fault", "table", *[None] * 3)),
        (with_node(0, values=[1]), "one finite value", ("Fault", "values", None, None, None)),
        (with_node(0, values=None), "no values", ("Payoff", "formula", None, 0, None)),
        (with_node(3, formula="Action == 'wai'"), "'wait'", ("Payoff", "formula", None, 0, None)),
        (
            with_node(3, formula="Fault == yes"),
            "Write Fault == 'yes'",
            ("Payoff", "formula", None, 0, None),
        ),
        (
            with_node(3, formula="Action == ‘wait’"),
            "straight",
            ("Payoff", "formula", None, 0, None),
        ),
        (with_node(3, formula="Vibration"), "Draw an arc", ("Payoff", "formula", None, 0, None)),
        (with_node(3, table=[1] * 4), "Keep one", ("Payoff", "formula", None, None, None)),
        (
            with_node(1, sensor={"cost": "#"}),
            "only in a row",
            ("Vibration", "sensor.cost", 0, 0, None),
        ),
        (pump(price={"value": -1}), "0 or more", ("Vibration", "sensor.cost", 0, 0, "price")),
        (pump(hit={"value": "=1/0"}), "division", (None, "parameters.value", None, None, "hit")),
        (pump(hit={}), "has no value", (None, "parameters.value", None, None, "hit")),
        (pump(repair={"value": "=loss"}), "each other", (None, "parameters", None, None, "repair")),
        (pump(Fault={"value": 1}), "both called", ("Fault", "parameters", None, None, "Fault")),
    ],
)
def test_a_mistake_is_one_flaw_that_names_its_cell_and_its_fix(document, message, place):
    [flaw] = find_flaws(parse_document(document))
    assert message in flaw.message
    assert (flaw.node, flaw.field, flaw.row, flaw.column, flaw.parameter) == place


def test_a_long_cycle_is_told_briefly():
    ring = {f"x{n}": {"value": f"=x{(n + 1) % 500}"} for n in range(500)}
    [flaw] = find_flaws(parse_document(pump(**ring)))
    assert flaw.code == "cycle"
    assert flaw.message.count("→") == 9


def test_a_short_formula_cannot_fill_an_enormous_table():
    causes = [chance(f"C{number}", [], [[0.5, "#"]]) for number in range(21)]
    payoff = {"id": "U", "kind": "utility", "parents": [c["id"] for c in causes], "formula": "1"}
    with pytest.raises(af.InputError, match="limit of 1,000,000 cells"):
        af.load({"nodes": [*causes, payoff]})


@pytest.mark.parametrize("cell", ["prior", True, None])
def test_a_cell_is_a_number_or_starts_with_an_equals_sign(cell):
    with pytest.raises(af.InputError, match=r"node 'Fault'.* number"):
        af.load(with_node(0, table=[[cell, "#"]]))
