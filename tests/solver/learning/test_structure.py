import gzip
import re

import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB

import activefusion_solver as af
from benchmarks.learning_problems import PROBLEMS, as_csv, error_rate
from tests.shared_files import CORPUS, needs_shared
from tests.solver.learning.models import node

CASES = ["Ill,Test", *["yes,+"] * 9, "yes,-", *["no,-"] * 8, *["no,+"] * 2]


def test_naive_bayes_matches_scikit_learn(sheet):
    rows = PROBLEMS["Right"](np.random.default_rng(0)).test[:200]
    document = af.build_model(sheet(as_csv(rows).decode()), "X0")
    reference = CategoricalNB(alpha=0.2).fit(rows[:, 1:], rows[:, 0])
    for sensor, logs in zip(document.nodes[1:], reference.feature_log_prob_, strict=True):
        assert np.array(sensor.table) == pytest.approx(np.exp(logs))
        assert (sensor.parents, sensor.sample_size, sensor.sensor.cost) == (["X0"], 200, 0)
    assert document.targets == ["X0"]


def test_the_tree_finds_a_chain_of_dependent_columns(sheet):
    rng = np.random.default_rng(0)
    rows = rng.integers(2, size=(1000, 5)).astype(np.int16)
    for earlier, later in [(1, 3), (3, 2), (2, 4)]:
        rows[:, later] = rows[:, earlier] ^ (rng.random(1000) < 0.15)
    rows[rng.random(1000) < 0.1, 2] = -1
    document = af.build_model(sheet(as_csv(rows).decode()), "X0", structure="tree")
    assert [each.parents[1:] for each in document.nodes[1:]] == [[], ["X3"], ["X1"], ["X2"]]


def test_numbers_are_binned_evenly_and_the_model_learns_from_the_same_numbers(sheet):
    rows = [f"{'ab'[n >= 30]};{n / 4:.2f};{n % 3}".replace(".", ",") for n in range(60)]
    path = sheet("Kind;Level;Grade", *rows)
    document = af.build_model(path, "kind", bins=3)
    assert node(document, "Level").states == ["< 5", "5 to 10", ">= 10"]
    assert node(document, "Level").table[0] == pytest.approx(np.array([20.2, 10.2, 0.2]) / 30.6)
    assert node(document, "Grade").states == ["0", "1", "2"]
    assert af.learn(document, path).changed_rows == 0


def test_codes_keep_what_ranges_of_them_would_lose(sheet):
    path = sheet("Kind,Region", *(f"{'ab'[n % 2]},{n % 16}" for n in range(320)))
    cut, coded = (af.build_model(path, "Kind", categories=own) for own in ([], ["region"]))
    assert node(coded, "Region").states == [str(code) for code in range(16)]
    assert af.voi(cut, ["Region"], stakes=1).gross == pytest.approx(0)
    assert af.voi(coded, ["Region"], stakes=1).gross == pytest.approx(161.6 / 163.2 - 0.5)
    with pytest.raises(af.InputError, match="Area"):
        af.build_model(path, "Kind", categories=["Area"])


def test_keys_and_constants_are_left_out_with_a_note_and_spellings_are_merged(sheet):
    rows = [
        f"{n},p{n},x,{'ab'[n % 2]},{['High', 'high ', 'High', 'low'][n % 4]}" for n in range(24)
    ]
    document = af.build_model(sheet("No,Name,Site,Kind,Level", *rows), "Kind")
    assert [(each.id, each.states) for each in document.nodes] == [
        ("Kind", ["a", "b"]),
        ("Level", ["High", "low"]),
    ]
    caution, *notes = document.import_notes
    assert "only 24 labelled rows" in caution
    assert [note.split("'")[1] for note in notes] == ["No", "Name", "Site"]


def test_a_stray_text_among_numbers_is_named_or_may_be_declared_missing(sheet):
    path = sheet("Kind,Level", *(f"{'ab'[n % 2]},{n * 1.5}" for n in range(20)), "a,err")
    with pytest.raises(af.InputError, match=r"column 'Level', row 22 \(1 row\): 'err'"):
        af.build_model(path, "Kind")
    assert node(af.build_model(path, "Kind", missing=["ERR"]), "Level").sample_size == 20


def test_a_slip_is_pointed_out_and_a_row_of_totals_is_refused(sheet):
    _caution, note = af.build_model(sheet(*CASES, "no,--"), "Ill").import_notes
    assert note == "Check 'Test' for slips, from row 22: a single row made a state of '--'."
    with pytest.raises(af.InputError, match="row 22: only this last row has 'Total'"):
        af.build_model(sheet(*CASES, "Total,20"), "Ill")


def test_payoffs_and_costs_give_a_model_that_ranks_sensors(sheet):
    payoffs = sheet("Action,yes,no", "treat,-100,-100", "wait,-300,0", name="payoffs.csv")
    costs = sheet("sensor,cost", "test,5", name="costs.csv")
    document = af.build_model(sheet(*CASES), "Ill", costs, payoffs, smoothing=1e-9)
    # Treating everyone costs 100; treating only the 55% who test positive, 55 + 5% of 300.
    best = af.select(document).sets[0]
    assert (best.sensors, best.gross, best.net) == (["Test"], pytest.approx(30), pytest.approx(25))


def test_unlabelled_rows_are_weighed_and_used(sheet):
    problem = PROBLEMS["Right"](np.random.default_rng(0))
    labelled, log = problem.sources.values()
    alone, both = (
        af.build_model(sheet(as_csv(rows).decode()), "X0").as_data()
        for rows in (labelled, np.vstack([labelled, log[:600]]))
    )
    assert error_rate(both, problem.test) < error_rate(alone, problem.test) - 8
    assert "The 600 rows that lack 'X0' count as" in both["import_notes"][1]


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({"target": "Il"}, "Is it 'Ill'?"),
        ({"ignore": ["Ill"]}, "cannot also be ignored"),
        ({"ignore": ["Test"]}, "needs a column besides 'Ill'"),
        ({"costs": {"Tests": 1}}, "Did you mean 'Test'?"),
        ({"payoffs": {"treat": {"yes": 1, "no": 0}}}, "at least two actions"),
        ({"payoffs": {"treat": {"yes": 1, "no": 0}, "wait": {"yes": 0}}}, "'wait' lack 'no'"),
    ],
)
def test_mistakes(sheet, options, wanted):
    with pytest.raises(af.InputError, match=re.escape(wanted)):
        af.build_model(sheet(*CASES), **{"target": "Ill"} | options)


@needs_shared
def test_heart_disease_gets_a_panel_far_cheaper_than_every_test():
    folder = CORPUS / "data" / "heart-disease"
    document = af.build_model(folder / "cleveland.csv", "diagnosis", folder / "test_costs.csv")
    assert sum(each.states[0].startswith("<") for each in document.nodes) == 5
    assert sum(each.sensor.cost for each in document.nodes[1:]) == pytest.approx(600.57)
    best = af.select(document, stakes=1000, top=1).sets[0]
    assert "cp" in best.sensors
    assert best.cost < 150


@needs_shared
def test_mushrooms_need_headings_and_are_told_by_their_odour(sheet):
    data = CORPUS / "data" / "mushroom" / "agaricus-lepiota.data.gz"
    with pytest.raises(af.InputError, match="add a row of headings"):
        af.build_model(data, "e")
    headings = ",".join(["edible", *("odour" if n == 5 else f"c{n}" for n in range(1, 23))])
    document = af.build_model(
        sheet(headings, gzip.decompress(data.read_bytes()).decode()), "edible"
    )
    assert af.select(document, max_size=1, top=1).sets[0].sensors == ["odour"]


def test_a_full_stop_after_a_value_makes_no_new_state(sheet):
    cases = sheet("Ill,Scan", "yes,up", "yes,up", "Yes.,down", "no,down")
    built = af.build_model(cases, "Ill")
    assert built.nodes[0].states == ["no", "yes"]
    assert af.learn(built, cases).sources[0].complete_rows == 4


@pytest.mark.parametrize("heading", ["Diagnosis", "Diagnosis (code)", "Diagnosis ID"])
def test_an_ignored_column_is_left_out_however_its_heading_ends(sheet, heading):
    lines = [f"{CASES[0]},{heading}", *(f"{row},{row[0]}" for row in CASES[1:])]
    document = af.build_model(sheet(*lines), "Ill", ignore=["Diagnosis"])
    assert [own.id for own in document.nodes] == ["Ill", "Test"]
