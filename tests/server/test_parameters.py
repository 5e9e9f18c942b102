"""Parameters in the editor's report, in jobs and experiments, and in the history."""

import json

import pytest

from activefusion.library.difference import compare_documents
from activefusion_solver.model.document import parse_document
from tests.solver.formulas.models import pump, pump_net


def test_a_draft_is_computed_as_far_as_it_can_be(api):
    document = pump(prior={"distribution": "uniform(0, 0.2)"}, hit={"value": "=oops"})
    report = api.post("/api/formulas/", {"document": document}).json()
    prior, hit, _, repair, loss = report["parameters"]
    assert [prior[key] for key in ("value", "low", "high")] == pytest.approx([0.1, 0.005, 0.195])
    assert {y for _, y in prior["points"]} == {1}
    assert (hit["value"], loss["value"]) == (None, 800)
    uses = [use["label"] for use in repair["uses"]]
    assert uses == ["The parameter 'loss'", "The utility 'Payoff'"]
    tables = {(own["node"], own["field"]): own["numbers"] for own in report["tables"]}
    assert tables["Vibration", "table"] == [[None, None], [0.2, 0.8]]
    assert tables["Payoff", "formula"] == [[-100], [-800], [-100], [0]]
    assert [flaw["parameter"] for flaw in report["flaws"]] == ["hit"]


def test_an_experiment_varies_parameters_on_top_of_its_options(api, work):
    model = api.post("/api/models/", {"document": pump()}).json()["id"]
    design = {
        "models": [{"model": model}],
        "options": {"parameters": {"prior": 0.12, "repair": 1}},
        "grid": [{"vary": "repair", "values": [80, 200]}, {"vary": "cost_scale", "values": [2]}],
    }
    started = api.post("/api/experiments/", {"name": "Repairs", "design": design}).json()
    work()
    rows = api.get(f"/api/experiments/{started['id']}/results/").json()["rows"]
    expected = [pump_net(prior=0.12, repair=repair, price=10) for repair in (80, 200)]
    assert [row["answer"]["net"] for row in rows] == pytest.approx(expected)
    assert rows[0]["settings"] == {"repair": 80, "cost_scale": 2}


def test_a_job_with_a_misspelt_parameter_is_refused_at_once(api):
    model = api.post("/api/models/", {"document": pump()}).json()["id"]

    def post(**options):
        return api.post("/api/jobs/", {"model": model, "analysis": "sweep", "options": options})

    assert post(vary="price", against="prior", parameters={"hit": 0.8}).status_code < 300
    for wrong in ({"against": "prio"}, {"parameters": {"prio": 0.2}}):
        assert "Did you mean 'prior'" in post(vary="price", **wrong).json()["message"]


def test_history_tells_a_parameters_change_once_and_sees_through_renames():
    old = pump(price={"distribution": "gamma(mean=repair / 20, sd=1)"})
    text = json.dumps(old).replace('"id": "repair"', '"id": "day rate", "identity": "repair"')
    for was in ("-repair", "* repair", "=repair"):
        text = text.replace(was, was.replace("repair", "[day rate]"))
    new = json.loads(text.replace('"repair", "wait"', '"fix", "wait"').replace("'repair'", "'fix'"))
    new["parameters"][3]["value"] = 120
    difference = compare_documents(parse_document(old), parse_document(new))
    assert [change.message for change in difference.changes] == [
        "Renamed the parameter 'repair' to 'day rate'.",
        "Renamed the state 'repair' of 'Action' to 'fix'.",
        "Changed the value of the parameter 'day rate' from 100 to 120.",
    ]
