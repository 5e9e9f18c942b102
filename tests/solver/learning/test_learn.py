import numpy as np
import pytest

import activefusion_solver as af
from activefusion_solver.errors import StoppedError
from activefusion_solver.learning import weights
from benchmarks.learning_problems import (
    PROBLEMS,
    Problem,
    error_rate,
    saved,
    two_sources,
    with_gaps,
)
from tests.solver.learning.models import chance, node, pump

LABELLED = ["Fault,Heat,Noise", *["yes,yes,yes"] * 3, "yes,no,yes", *["no,no,no"] * 5, "no,yes,no"]


def learned(problem, folder, **options):
    model, *sources = saved(problem, folder)
    return af.learn(model, sources, **options)


def error(problem, result):
    return error_rate(result.model.as_data(), problem.test)


def table(result, name):
    return np.array(node(result.model, name).table)


def test_complete_rows_give_smoothed_frequencies_and_sample_sizes(sheet):
    result = af.learn(pump(), sheet(*LABELLED))
    assert table(result, "Fault")[0] == pytest.approx([4.2 / 10.4, 6.2 / 10.4])
    assert table(result, "Heat")[:, 0] == pytest.approx([3.2 / 4.4, 1.2 / 6.4])
    assert [each.sample_size for each in result.model.nodes] == [10, 10, 10]
    assert (result.weights, result.changed_rows) == ({}, 5)
    largest = result.changes[0]
    assert (largest.node, largest.given, largest.before) == ("Noise", {"Fault": "no"}, [0.5, 0.5])
    assert af.infer(result.model).posteriors["Fault"]["yes"] == pytest.approx(4.2 / 10.4)


def test_plain_em_reaches_the_maximum_that_has_a_closed_form(sheet):
    # With one sensor, the log fixes P(Heat) and the labelled rows fix P(Fault | Heat).
    model = {"nodes": pump()["nodes"][:2]}
    labelled = sheet(*(line.rsplit(",", 1)[0] for line in LABELLED))
    log = sheet("Heat", *["yes"] * 80, *["no"] * 10, name="log.csv")
    result = af.learn(model, [labelled, log], rule="em", smoothing=1e-9)
    assert result.weights == {"log.csv": 90}
    assert table(result, "Fault")[0, 0] == pytest.approx(0.84 * 3 / 4 + 0.16 / 6, abs=1e-6)
    assert node(result.model, "Heat").sample_size == 100


def test_the_default_is_not_misled_by_stuck_sensors_and_names_them(tmp_path):
    problem = PROBLEMS["Stuck"](np.random.default_rng(2))
    alone, em, default = (
        learned(problem, tmp_path, rule=r) for r in ("complete", "em", "validated")
    )
    assert error(problem, em) > error(problem, alone) + 15
    assert error(problem, default) <= error(problem, alone)
    assert default.validated
    assert default.weights["log.csv"] == min(default.scores, key=lambda s: s.log_loss).weight
    assert set(default.warnings[0].columns) <= {f"X{stuck}" for stuck in range(1, 9)}
    assert (alone.weights, em.weights) == ({"log.csv": 0}, {"log.csv": 2000})


@pytest.mark.parametrize("tracing", ["exact", "grid"])
def test_the_default_gains_from_a_log_that_the_model_fits(tmp_path, tracing):
    problem = PROBLEMS["Right"](np.random.default_rng(0))
    alone, default = (
        learned(problem, tmp_path, rule="complete"),
        learned(problem, tmp_path, tracing=tracing),
    )
    assert error(problem, default) < error(problem, alone) - 10
    assert (default.warnings, default.critical_points) == ([], [])
    assert default.approximate == (tracing == "grid")
    assert (default.path[0].margin, default.path[-1].weight) == (pytest.approx(1), 2000)


def test_a_clean_source_outweighs_a_stuck_one(tmp_path):
    result = learned(two_sources(np.random.default_rng(0)), tmp_path, tracing="grid")
    assert result.weights["clean.csv"] / 1000 > 4 * result.weights["stuck.csv"] / 2000
    assert [warning.source for warning in result.warnings] == ["stuck.csv"]


def test_a_large_source_is_searched_by_a_sample_and_fitted_in_full(tmp_path, monkeypatch):
    problem = PROBLEMS["Right"](np.random.default_rng(0))
    whole = learned(problem, tmp_path, rule="em")
    monkeypatch.setattr(weights, "_WORK_OF_A_SAMPLE", 1)
    monkeypatch.setattr(weights, "_SMALLEST_SAMPLE", 400)
    assert table(learned(problem, tmp_path, rule="em"), "X1") == pytest.approx(
        table(whole, "X1"), abs=1e-5
    )
    assert any("from a sample" in note for note in learned(problem, tmp_path).notes)


def test_scattered_gaps_do_not_leave_the_choice_to_a_few_complete_rows(tmp_path):
    rng = np.random.default_rng(5)
    right = PROBLEMS["Right"](rng)
    gappy = with_gaps(rng, right.test[:400], 0.25)
    problem = Problem(
        right.cards, right.parents, {"cases": np.vstack([right.test[:1], gappy])}, right.test
    )
    result = learned(problem, tmp_path, tracing="grid")
    assert result.sources[0].complete_rows < 4
    assert error(problem, result) < error(problem, learned(problem, tmp_path, rule="em")) + 1


def folding(sheet):
    ones = [(0.5, 0.3), (0.9, 0.6), (0.1, 0.9)]
    nodes = [chance("Y", states="01")]
    nodes += [
        chance(f"X{i}", ["Y"], [[1 - p, p] for p in pair], "01") for i, pair in enumerate(ones)
    ]
    rows = ["0,1,1"] * 4 + ["1,0,0"] + ["1,0,1"] * 4 + ["1,1,1"] * 2
    return {"nodes": nodes}, sheet("X0,X1,X2", *rows * 30)


@pytest.mark.parametrize("rule", ["validated", "critical"])
def test_with_no_complete_row_the_current_tables_anchor_and_a_fold_stops_the_weight(sheet, rule):
    result = af.learn(*folding(sheet), rule=rule, prior_rows=20)
    shares = [point.share for point in result.critical_points]
    assert shares == pytest.approx([0.741403, 0.699585], abs=1e-6)
    assert result.weights == {"cases.csv": result.critical_points[0].weight}
    assert table(result, "Y")[0, 1] > 0.65  # Beyond the fold it is below 0.5.
    assert result.path[-1].past_critical
    assert not result.validated
    assert "no source shows 'Y'), so the weight is unvalidated" in " ".join(result.notes)


def test_a_node_counts_as_its_sample_size_when_no_row_is_complete(sheet):
    model = pump(table=[[0.9, 0.1], [0.2, 0.8]], sample_size=1e6)
    result = af.learn(model, sheet("Heat,Noise", *["yes,yes"] * 50))
    assert table(result, "Noise")[:, 0] == pytest.approx([0.9, 0.2], abs=1e-4)
    assert table(result, "Heat")[0, 0] > 0.9


@pytest.mark.parametrize("rule", ["validated", "critical", "em", "complete"])
def test_what_cannot_be_learned_stays_as_it_is(sheet, rule):
    gate = {"links": [[[0.8, 0.2], [0, 1]]], "leak": [0.1, 0.9]}
    model = pump(
        chance("Locked", ["Fault"], [[0.7, 0.3], [0.4, 0.6]], locked=True),
        chance("Gate", ["Fault"]) | {"table": None, "noisy_max": gate},
        chance("Unseen", ["Fault"], [[0.6, 0.4], [0.1, 0.9]]),
        table=[[0.5, 0.5], [0, 1]],
        sensor={"cost": 2, "form": {"sensitivity": 0.5}},
    )
    log = sheet(
        "Heat,Noise,Locked,Gate", *["yes,yes,no,yes", "no,no,yes,", ",no,no,no"] * 9, name="log.csv"
    )
    result, before = (
        af.learn(model, [sheet(*LABELLED), log], "Fault", rule),
        af.load(model).document,
    )
    assert result.model.nodes[3:] == before.nodes[3:]
    assert table(result, "Noise")[1].tolist() == [0, 1]
    assert table(result, "Noise")[0, 0] > 0.5
    assert node(result.model, "Noise").sensor.model_dump(include={"cost", "form"}) == {
        "cost": 2,
        "form": None,
    }
    assert result.sources[0].complete_rows == 10


def test_a_decision_is_an_input_that_every_row_must_give(sheet):
    act = {"id": "Act", "kind": "decision", "states": ["go", "stay"]}
    model = {"nodes": [act, chance("Works", ["Act"]), chance("Hum", ["Works"])]}
    rows = ["Act,Works,Hum", "go,yes,yes", "go,yes,no", "stay,no,no", "stay,,no"]
    assert table(af.learn(model, sheet(*rows), rule="complete"), "Works")[0, 0] == pytest.approx(
        2.2 / 2.4
    )
    assert table(af.learn(model, sheet(*rows), prior_rows=4), "Works")[0, 0] == pytest.approx(
        3.2 / 4.4, abs=0.05
    )
    with pytest.raises(af.InputError, match=r"row 6 \(1 row\): the decision 'Act' is not given"):
        af.learn(model, sheet(*rows, ",yes,no"))


def test_an_impossible_row_is_named(sheet):
    model = pump(table=[[0.5, 0.5], [0, 1]])
    wanted = r"row 12 \(the first of 2 rows\) is impossible.*'Noise' being 'yes' when Fault is 'no'"
    with pytest.raises(af.InputError, match=wanted) as caught:
        af.learn(model, sheet(*LABELLED, "no,no,yes", "no,,yes"))
    assert (caught.value.code, caught.value.node) == ("impossible_row", "Noise")

    model["nodes"][1]["table"] = [[0, 1], [0.5, 0.5]]
    with pytest.raises(af.InputError, match=r"row 3 .*'Heat=yes' and 'Noise=yes' together"):
        af.learn(model, sheet("Heat,Noise", "no,no", "yes,yes"))


def test_the_same_seed_gives_the_same_answer_and_sources_may_be_sent_as_text(sheet):
    text = "\n".join([*LABELLED, *[",yes,no", ",no,no", "yes,,yes"] * 7])
    sent = af.run("learn", pump(), sources=[{"name": "cases.csv", "text": text}], target="Fault")
    assert sent == af.learn(pump(), sheet(text), "Fault")


def test_progress_rises_and_a_monitor_can_stop_the_work(tmp_path, monkeypatch):
    monkeypatch.setattr("activefusion_solver.effort._REPORT_EVERY", 0)
    heard = []

    def monitor(progress):
        heard.append(progress.fraction)
        return progress.fraction > 0.3

    with pytest.raises(StoppedError):
        learned(PROBLEMS["Right"](np.random.default_rng(0)), tmp_path, monitor=monitor)
    assert len(set(heard)) > 5


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"rule": "best"}, "bad_option"),
        ({"smoothing": 0}, "bad_option"),
        ({"target": "Falt"}, "unknown_node"),
        ({"target": "Unseen"}, "target_not_in_data"),
        ({"sources": []}, "bad_sources"),
        ({"columns": {"Hot": "Heat"}}, "unknown_column"),
        ({"ignore": ["Fault", "Heat", "Noise"]}, "nothing_to_learn"),
    ],
)
def test_mistakes_in_the_options(sheet, options, code):
    given = {"sources": [sheet(*LABELLED, ",yes,yes")]} | options
    with pytest.raises(af.InputError) as caught:
        af.learn(pump(chance("Unseen", ["Fault"])), **given)
    assert caught.value.code == code
