"""An experiment starts from the question that is saved with each of its revisions."""

import csv

import pytest

from tests.server.experiments.pump import pump
from tests.server.experiments.test_running import assert_best

QUESTION = {"evidence": {"Heat": "high"}, "budget": 4}


@pytest.fixture
def model(api):
    return api.post("/api/models/", {"document": pump() | {"question": QUESTION}}).json()["id"]


def test_a_varied_number_keeps_the_findings_and_the_budget(run):
    cheap, dear = run(
        grid=[
            {"vary": "cost(Vibration)", "values": [1, 5]},
            {"vary": "P(Fault=yes)", "values": [0.01]},
        ]
    )

    assert [cheap["answer"]["sensors"], dear["answer"]["sensors"]] == [["Vibration"], []]
    assert_best(cheap, pump(0.01, vibration=1), **QUESTION)
    assert cheap["question"] == QUESTION


def test_a_setting_changes_only_its_own_part_of_the_question(run):
    cases = [{"finding(Vibration)": "low"}, {"finding(Heat)": None, "budget": None}]
    both, neither = run(cases=cases)

    assert both["question"] == {"evidence": {"Heat": "high", "Vibration": "low"}, "budget": 4}
    assert neither["question"] == {}
    assert_best(neither, pump())


def test_each_model_has_its_own_question_and_the_csv_names_it(api, start, work, model):
    bits = {"objective": "information", "target": "Fault", "max_size": 1}
    other = api.post("/api/models/", {"document": pump() | {"question": bits}}).json()["id"]
    scale = {"vary": "cost_scale", "values": [2]}
    experiment = start(models=[{"model": model}, {"model": other}], grid=[scale]).json()
    work()

    content = api.get(f"/api/experiments/{experiment['id']}/csv/").getvalue()
    rows = csv.DictReader(content.decode("utf-8-sig").splitlines())
    assert [(row["unit"], row["question"]) for row in rows] == [
        ("utility", "finding(Heat)=high; budget=4.0"),
        ("bits", "target=Fault; objective=information; max_size=1"),
    ]
