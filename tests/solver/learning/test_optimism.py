"""A built model must not promise more than its sensors deliver, or must say that it does."""

import numpy as np
import pytest

import activefusion_solver as af
from activefusion_solver.learning.interpolation import SensorCounts
from benchmarks.learning_problems import as_csv


@pytest.fixture
def build(sheet):
    def built(rows, **options):
        return af.build_model(sheet(as_csv(np.array(rows, np.int16)).decode()), "X0", **options)

    return built


def copies_of_one_test(copies):
    """The test is right in 70% of cases, and five independent ones would be in 83.7%."""
    return np.array([[n % 2] + [n % 2 ^ (n // 2 % 10 < 3)] * copies for n in range(2000)])


def independent_tests(rows, accuracies, seed):
    rng = np.random.default_rng(seed)
    truth = rng.integers(2, size=(rows, 1))
    return np.hstack([truth, truth ^ (rng.random((rows, len(accuracies))) > accuracies)])


@pytest.mark.parametrize(
    ("copies", "structure", "warned"), [(1, "naive", False), (5, "naive", True), (5, "tree", False)]
)
def test_a_model_that_counts_one_test_five_times_says_how_little_it_keeps(
    build, copies, structure, warned
):
    document = build(copies_of_one_test(copies), structure=structure)
    # It gains 20 points of accuracy and expects 33.7.
    assert ["gains about 60% of" in note for note in document.import_notes] == [True] * warned
    assert any("overrates" in note for note in af.select(document, stakes=1).notes) == warned


@pytest.mark.parametrize(("rows", "warned"), [(20, True), (60, True), (200, False)])
def test_a_ranking_says_when_its_model_rests_on_few_rows(build, rows, warned):
    notes = af.select(build(copies_of_one_test(1)[:rows]), stakes=1).notes
    assert any(f"only {rows} labelled rows" in note for note in notes) == warned


def test_by_default_a_column_that_changes_what_another_means_has_its_value(build):
    truth, reading = independent_tests(2000, [0.9], seed=0).T
    kind = np.arange(2000) % 2
    document = build(np.column_stack([truth, kind, reading ^ kind]), costs={"X1": 0, "X2": 0})
    assert document.import_notes[0].startswith("The model links columns")
    # Either alone says nothing; together they are right in 90% of cases, against 50%.
    assert af.voi(document, ["X1", "X2"], stakes=1).gross == pytest.approx(0.4, abs=0.03)


@pytest.mark.parametrize("gaps", [0, 0.2])
def test_by_default_five_copies_of_a_test_are_worth_one(build, gaps):
    rows = copies_of_one_test(5)
    rows[:, 1:][np.random.default_rng(0).random((2000, 5)) < gaps] = -1
    document = build(rows, costs={f"X{n}": 0.01 for n in range(1, 6)})
    [note] = document.import_notes
    assert note.startswith("The model allows for columns that overlap")
    assert af.voi(document, ["X1", "X2", "X3", "X4", "X5"], stakes=1).gross == pytest.approx(
        0.2, abs=0.015
    )
    assert len(af.select(document, stakes=1).sets[0].sensors) == 1


def test_overlap_is_found_where_all_the_columns_together_leave_no_doubt(build):
    rows = independent_tests(1500, [0.8] + [0.72] * 40, seed=0)
    rows = np.hstack([rows, *[rows[:, [1]]] * 4])
    [caution] = build(rows, structure="naive").import_notes
    assert "most telling columns" in caution
    copies = ["X1", "X42", "X43", "X44", "X45"]
    counted = np.mean(rows[:, 0] == rows[:, 1]) - np.bincount(rows[:, 0]).max() / len(rows)
    assert af.voi(build(rows), copies, stakes=1).gross == pytest.approx(counted, abs=0.015)


@pytest.mark.parametrize("seed", range(5))
def test_independent_tests_keep_the_naive_model(build, seed):
    rows = independent_tests(300, np.linspace(0.55, 0.85, 8), seed)
    document = build(rows)
    assert not document.import_notes
    assert [each.table for each in document.nodes] == [
        each.table for each in build(rows, structure="naive").nodes
    ]


def test_leaving_a_row_out_equals_counting_without_it():
    counts = np.random.default_rng(0).integers(1, 6, size=(2, 4, 3)).astype(float)
    weights = (0.4, 0.3, 0.2, 0.1)
    sensor = SensorCounts(counts, 0.2, weights)
    for state, partner, reading in np.ndindex(counts.shape):
        fewer = counts.copy()
        fewer[state, partner, reading] -= 1
        recounted = SensorCounts(fewer, 0.2, weights).table()[:, partner, reading]
        assert sensor.table(1, 0)[state, partner, reading] == pytest.approx(recounted[state])
        assert sensor.table(0, 1)[1 - state, partner, reading] == pytest.approx(
            recounted[1 - state]
        )
