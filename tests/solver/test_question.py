"""The question saved with a model is every call's default, and a given option wins."""

import pytest

import activefusion_solver as af


def pump(**question):
    """Illustrative numbers. Waiting is worth -80; the reading adds 45 and costs 5."""
    yes_no = {"kind": "chance", "states": ["yes", "no"]}
    nodes = [
        {"id": "Old", **yes_no, "table": [[0.0001, 0.9999]]},
        {"id": "Fault", **yes_no, "parents": ["Old"], "table": [[1, 0], [0.1, 0.9]]},
        {"id": "Noise", **yes_no, "parents": ["Fault"], "table": [[0.9, 0.1], [0.2, 0.8]]}
        | {"sensor": {"cost": 5}},
        {"id": "Action", "kind": "decision", "states": ["repair", "wait"]},
        {"id": "Pay", "kind": "utility", "parents": ["Fault", "Action"]}
        | {"table": [-100, -800, -100, 0]},
    ]
    return {"nodes": nodes, "question": question}


def test_saved_findings_are_the_default_and_given_ones_win():
    model = pump(evidence={"Old": "yes"})
    assert af.solve(model).expected_utility == pytest.approx(-100)
    assert af.infer(model).posteriors["Fault"]["yes"] == 1
    assert af.voi(model, ["Noise"]).gross == 0
    assert af.voi(model, ["Noise"], evidence={"Old": "no"}).gross == pytest.approx(45)
    assert af.solve(model, evidence={}).expected_utility == pytest.approx(-80.072)


def test_the_saved_budget_holds_in_every_analysis_until_it_is_lifted():
    model = pump(budget=4)
    assert af.select(model).sets[0].sensors == []
    assert [point.sensors for point in af.frontier(model).points] == [[]]
    assert af.plan(model).tree.read is None
    assert af.explain(model).sensors == []
    assert af.select(model, budget=None).sets[0].sensors == ["Noise"]
    assert af.plan(model, budget=5).tree.read == "Noise"


def test_todays_set_is_compared_by_default():
    assert af.explain(pump(baseline=[])).comparison.added == ["Noise"]
    assert af.explain(pump(baseline=[]), baseline=None).comparison is None


def test_another_objective_drops_the_target_that_served_the_saved_one():
    model = pump(objective="information", target="Fault", max_size=1)
    assert af.select(model).unit == "bits"
    assert af.select(model, objective="decision").sets[0].net == pytest.approx(40, abs=0.1)


@pytest.mark.parametrize(
    ("question", "code"),
    [
        ({"evidence": {"Olde": "yes"}}, "unknown_node"),
        ({"evidence": {"Old": "very"}}, "unknown_state"),
        ({"before": "Fault"}, "wrong_kind_of_node"),
        ({"baseline": ["Gone"]}, "unknown_node"),
        ({"budget": -1}, "bad_document"),
    ],
)
def test_a_question_that_does_not_fit_its_model_is_a_flaw(question, code):
    with pytest.raises(af.InputError, match="question") as caught:
        af.load(pump(**question))
    assert caught.value.code == code
