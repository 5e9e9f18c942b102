"""Sensors that read numbers: values, cut-offs, scores and plans, against closed forms."""

import math

import numpy as np
import pytest
from scipy import stats

import activefusion_solver as af
from tests.shared_files import PROBLEMS, expected, needs_shared
from tests.solver.markers import (
    EVPI,
    FALSE_ALARM,
    LOG_RATIO_TO_TREAT,
    MISS,
    PHI,
    PRIOR,
    binormal_evsi,
    clinic,
    marker,
    posterior,
)

ALLOWED = 1e-4 * EVPI
A = marker("A", "normal(60, 10)", "normal(45, 10)", unit="mg/L")
B = marker("B", "normal(6, 2)", "normal(8, 2)", cost=40)
CUT_OFF_OF_A = 52.5 + LOG_RATIO_TO_TREAT * 100 / 15


def account(document, sensors, **options):
    (only,) = af.explain(document, sensors, **options).accounts
    return only


@needs_shared
def test_the_top_ten_markers_are_those_of_the_closed_form():
    truth, path = expected(PROBLEMS)["markers.json"], PROBLEMS / "markers.json"
    found = af.select(path, top=10)
    assert [own.sensors for own in found.sets] == [own["sensors"] for own in truth["top"]]
    for own, right in zip(found.sets, truth["top"], strict=True):
        assert own.net == pytest.approx(right["net"], abs=1e-4 * found.perfect_information)
        assert own.interval[0] <= right["net"] + own.cost <= own.interval[1]
    (point,) = account(path, ["M0"]).roc.chosen
    assert point.cut_off == pytest.approx(truth["best_cut_off_alone"]["M0"], abs=1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_normal_markers_of_any_scale_add_up_in_squared_separation(seed):
    random = np.random.default_rng(seed)
    gaps, scales = random.uniform(-2.5, 2.5, seed + 1), 10 ** random.uniform(-6, 6, seed + 1)
    sensors = [
        marker(f"M{n}", f"normal({(50 + gap) * sd}, {sd})", f"normal({50 * sd}, {sd})")
        for n, (gap, sd) in enumerate(zip(gaps, scales, strict=True))
    ]
    value = af.voi(clinic(*sensors), [own["id"] for own in sensors])
    truth = binormal_evsi(math.hypot(*gaps))
    assert value.gross == pytest.approx(truth, abs=ALLOWED)
    assert value.interval[0] - 1e-9 <= truth <= value.interval[1] + 1e-9


@pytest.mark.parametrize(
    ("texts", "laws"),
    [
        (["normal(0, 3)", "normal(0.5, 1)"], [stats.norm(0, 3), stats.norm(0.5, 1)]),
        (
            ["lognormal(meanlog=2, sdlog=0.8)", "gamma(shape=3, scale=1)"],
            [stats.lognorm(0.8, scale=math.exp(2)), stats.gamma(3)],
        ),
        (["uniform(2, 9)", "uniform(0, 3)"], [stats.uniform(2, 7), stats.uniform(0, 3)]),
        (["poisson(9)", "binomial(20, 0.2)"], [stats.poisson(9), stats.binom(20, 0.2)]),
    ],
)
def test_any_family_is_valued_and_cut_as_integration_says(texts, laws):
    is_count = hasattr(laws[0], "pmf")
    numbers, step = (np.arange(80), 1) if is_count else (np.arange(-30, 90, 2e-4) + 1e-4, 2e-4)
    ill, well = (law.pmf(numbers) if is_count else law.pdf(numbers) for law in laws)
    treats = PRIOR * MISS * ill > (1 - PRIOR) * FALSE_ALARM * well
    lost = np.where(treats, (1 - PRIOR) * FALSE_ALARM * well, PRIOR * MISS * ill).sum() * step
    found = af.explain(clinic(marker("X", *texts)), ["X"])
    assert found.gross == pytest.approx(EVPI - lost, abs=ALLOWED)

    possible = ill + well > 1e-9
    turns = numbers[possible][np.flatnonzero(np.diff(treats[possible]))]
    conditions = [rule.conditions[0] for rule in found.accounts[0].rules]
    ends = sorted(own.at_most for own in conditions if own.at_most is not None)
    assert ends == pytest.approx(turns, abs=3e-4)
    assert (found.accounts[0].roc is None) == (len(turns) > 1)


def test_noise_widens_the_reading_and_dropout_scales_its_value():
    noisy = marker("X", "normal(3, 1.2)", "normal(0, 1.2)", noise=1.6, dropout=0.25)
    found = af.explain(clinic(noisy), ["X"])
    assert found.gross == pytest.approx(0.75 * binormal_evsi(1.5), abs=ALLOWED)
    rules = found.accounts[0].rules
    assert [own.action for own in rules if None in own.conditions[0].states] == [["no"]]
    assert sum(own.probability for own in rules) == pytest.approx(1)
    assert found.accounts[0].roc.auc == pytest.approx(PHI(1.5 / math.sqrt(2)), abs=1e-4)


def test_the_best_cut_off_lies_on_the_roc_curve_in_the_sensors_unit():
    high, low = (account(clinic(A, B), [name]) for name in "AB")
    assert [own.conditions[0].states for own in high.rules] == [
        ["above 53.8 mg/L"],
        ["at most 53.8 mg/L"],
    ]
    roc, (point,) = high.roc, high.roc.chosen
    assert (roc.positive, roc.high_is_positive) == ([["yes"]], True)
    assert point.cut_off == pytest.approx(CUT_OFF_OF_A)
    assert roc.auc == pytest.approx(PHI(1.5 / math.sqrt(2)), abs=1e-4)
    assert point in roc.points
    for own in roc.points:
        assert own.sensitivity == pytest.approx(PHI((60 - own.cut_off) / 10), abs=1e-9)
        assert own.specificity == pytest.approx(PHI((own.cut_off - 45) / 10), abs=1e-9)
    assert high.outcomes.probabilities[0][0] == pytest.approx(PRIOR * point.sensitivity)

    (point,) = low.roc.chosen
    assert (low.roc.positive, low.roc.high_is_positive) == ([["yes"]], False)
    assert point.cut_off == pytest.approx(7 - 2 * LOG_RATIO_TO_TREAT)
    assert point.sensitivity == pytest.approx(PHI((point.cut_off - 6) / 2))


def test_each_result_of_another_test_has_its_own_cut_off():
    swab = {"id": "Swab", "kind": "chance", "parents": ["Disease"], "states": ["+", "-"]}
    swab |= {"table": [[0.8, 0.2], [0.1, 0.9]], "sensor": {"cost": 1}}
    found = account(clinic(A, swab), ["A", "Swab"])
    ends = {own.above for rule in found.rules for own in rule.conditions} - {None}
    for ratio in (8, 2 / 9):
        assert pytest.approx(CUT_OFF_OF_A - math.log(ratio) * 100 / 15) in list(ends)
    assert found.retained == 1


def test_several_markers_get_fishers_discriminant():
    skewed = marker("C", "lognormal(meanlog=1, sdlog=0.8)", "lognormal(meanlog=0, sdlog=0.8)")
    found = account(clinic(A, B, skewed), ["A", "B", "C"])
    weights = [15 / 100, -2 / 4, 1 / 0.64]
    assert [own.weight for own in found.score.terms] == pytest.approx(weights, rel=0.01)
    assert [own.logarithm for own in found.score.terms] == [False, False, True]
    threshold = LOG_RATIO_TO_TREAT + np.dot(weights, [52.5, 7, 0.5])
    assert [(own.above, own.action) for own in found.score.bands] == [
        (None, ["no"]),
        (pytest.approx(threshold, abs=0.03), ["yes"]),
    ]
    assert found.retained > 0.999
    assert found.roc.auc == pytest.approx(PHI(math.hypot(1.5, 1, 1.25) / math.sqrt(2)), abs=0.01)


def test_markers_that_are_suspect_at_both_ends_get_no_straight_score():
    sensors = [marker(name, "normal(0, 3)", "normal(0, 1)") for name in "XYZ"]
    found = account(clinic(*sensors), list("XYZ"))
    assert (found.score, found.roc) == (None, None)
    assert found.retained > 0.95
    assert all(len(own.states) < 25 for own in found.scorecard.readings)


def test_a_plan_reads_a_second_marker_only_between_two_cut_offs():
    numbers = np.arange(-20, 130, 0.005)
    ill, well = (
        PRIOR * stats.norm.pdf(numbers, 60, 10),
        (1 - PRIOR) * stats.norm.pdf(numbers, 45, 10),
    )
    z = np.log(FALSE_ALARM * well / (MISS * ill))
    stopping = np.minimum(MISS * ill, FALSE_ALARM * well)
    reading = MISS * ill * stats.norm.cdf(z - 0.5) + FALSE_ALARM * well * stats.norm.sf(z + 0.5)
    reading += 40 * (ill + well)
    found = af.plan(clinic(A, B))
    assert found.net == pytest.approx(
        EVPI - 10 - np.minimum(stopping, reading).sum() * 0.005, abs=ALLOWED
    )
    assert (found.optimality, found.complete, found.tree.read) == ("proven", True, "A")
    low, middle, high = found.tree.branches
    assert (low.actions, middle.read, high.actions) == ({"Treat": "no"}, "B", {"Treat": "yes"})
    assert middle.probability == pytest.approx(
        (ill + well)[reading < stopping].sum() * 0.005, abs=0.01
    )
    end = float(low.result.split()[2])
    ratio = PHI((end - 60) / 10) / PHI((end - 45) / 10)
    assert low.beliefs["Disease"]["yes"] == pytest.approx(posterior(ratio), rel=0.01)


def test_a_plan_for_many_markers_beats_the_best_set_and_its_tree_adds_up():
    sensors = [marker(f"M{n}", "normal(1, 1)", "normal(0, 1)", cost=20 + n) for n in range(4)]
    found = af.plan(clinic(*sensors), max_nodes=40)
    assert found.best_fixed.net + 10 < found.net < binormal_evsi(2)
    assert found.optimality == "unproven"
    assert sum(own.probability for own in found.tree.branches) == pytest.approx(1)


def test_alike_markers_are_read_in_one_order_between_two_cut_offs():
    # By symmetry either of the others is as good a second reading, and rounding must not choose.
    sensors = [marker(f"M{n}", "normal(1, 1)", "normal(0, 1)", cost=5) for n in range(3)]
    found = af.plan(clinic(*sensors))
    steps = [own.read or own.actions["Treat"] for own in found.tree.branches]
    assert (found.tree.read, steps, found.complete) == ("M0", ["no", "M1", "yes"], True)


def test_a_prohibitive_price_does_not_make_a_tie_of_the_other_sensors():
    dear = marker("Dear", "normal(2, 1)", "normal(0, 1)", cost=1e6)
    weak = marker("Weak", "normal(0.3, 1)", "normal(0, 1)", cost=100)
    good = marker("Good", "normal(2, 1)", "normal(0, 1)", cost=5)
    assert af.plan(clinic(dear, weak, good) | {"risk_tolerance": 20_000}).tree.read == "Good"


def test_a_plan_forecasts_and_weighs_markers_that_can_drop_out():
    first = marker("A", "normal(60, 10)", "normal(45, 10)", cost=10, dropout=0.2)
    second = marker("B", "normal(6, 2)", "normal(8, 2)", cost=40, dropout=0.1)
    low, *_, silent = af.plan(clinic(first, second)).tree.branches
    end = float(low.result.split()[2])
    ratio = PHI((end - 60) / 10) / PHI((end - 45) / 10)
    assert low.beliefs["Disease"]["yes"] == pytest.approx(posterior(ratio), rel=0.01)
    assert (silent.probability, silent.read) == (pytest.approx(0.2), "B")
    assert silent.beliefs["Disease"]["yes"] == pytest.approx(PRIOR)
    low, *_, silent = silent.branches
    end = float(low.result.split()[2])
    ill, well = PHI((end - 6) / 2), PHI((end - 8) / 2)
    assert low.probability == pytest.approx(0.9 * (PRIOR * ill + (1 - PRIOR) * well), rel=0.01)
    assert low.beliefs["Disease"]["yes"] == pytest.approx(posterior(ill / well), rel=0.01)


def test_a_catalogue_describes_a_sensor_by_its_auc(tmp_path):
    path = tmp_path / "tests.csv"
    path.write_text("Test;Cost;AUC\nScore;5;0,85\n")
    model = af.with_sensors(clinic(), path)
    found = af.explain(model, ["Score"])
    assert found.accounts[0].roc.auc == pytest.approx(0.85, abs=1e-4)
    separation = math.sqrt(2) * stats.norm.ppf(0.85)
    assert found.net == pytest.approx(binormal_evsi(separation) - 5, abs=ALLOWED)
    path.write_text("Test;Cost;AUC\nScore;5;0,3\n")
    with pytest.raises(af.InputError, match=r"cell C2.*from 0\.5"):
        af.with_sensors(clinic(), path)


@pytest.mark.parametrize("locked", [False, True])
def test_learning_fits_a_marker_and_reads_unlabelled_rows_by_it(tmp_path, locked):
    random, path = np.random.default_rng(1), tmp_path / "cases.csv"
    ill = random.random(1200) < 0.3
    logs = random.normal(np.where(ill, 3, 1), 0.5)
    labels = np.where(np.arange(1200) < 600, np.where(ill, "yes", "no"), "")
    rows = (f"{label},{math.exp(own):.4f}" for label, own in zip(labels, logs, strict=True))
    path.write_text("\n".join(["Disease,A (mg/L)", *rows]))
    found = af.learn(clinic(A, B, locked=locked), path, rule="em")
    disease, fitted, other = found.model.nodes[:3]
    assert (found.fitted, other.distribution) == (["A"], B["distribution"])
    assert sum("'A'" in note for note in found.notes) == 1
    for text, side in zip(fitted.distribution, (ill[:600], ~ill[:600]), strict=True):
        assert text.startswith(f"lognormal(meanlog={logs[:600][side].mean():.3f}"[:-1])
    assert disease.table[0][0] == pytest.approx(PRIOR if locked else ill.mean(), abs=0.006)


def test_cost_effectiveness_lists_a_few_cut_offs_and_the_best_at_the_models_rate():
    document = clinic(A)
    document["nodes"][-1] |= {"table": [0, 0, -FALSE_ALARM, 0]}
    health = {"id": "Health", "kind": "utility", "parents": ["Disease", "Treat"]}
    document["nodes"].append(health | {"table": [0, -1, 0, 0], "criterion": "QALY"})
    document["criteria"] = [{"id": "Money", "weight": 1}, {"id": "QALY", "weight": MISS}]
    found = af.cost_effectiveness(document)
    best = found.strategies[found.best]
    assert 5 < len(found.strategies) < 30
    net = EVPI + MISS * best.effect - best.cost
    assert net == pytest.approx(binormal_evsi(1.5) - 10, abs=ALLOWED)


@pytest.mark.parametrize("gap", [9, 14, 100])
def test_the_cut_off_between_states_that_do_not_overlap_is_where_the_odds_turn(gap):
    found = account(clinic(marker("X", f"normal({gap}, 1)", "normal(0, 1)")), ["X"])
    assert found.rules[0].conditions[0].above == pytest.approx(gap / 2 + LOG_RATIO_TO_TREAT / gap)


def test_the_cut_off_of_a_large_count_is_the_exact_one():
    found = account(clinic(marker("X", "poisson(100600)", "poisson(100000)")), ["X"])
    least = math.ceil((600 + LOG_RATIO_TO_TREAT) / math.log(1.006))
    assert found.rules[0].conditions[0].states == [f"{least:,} or more"]


def test_each_of_three_actions_has_one_range():
    document = clinic(marker("X", "normal(4, 1)", "normal(2, 1)", "normal(0, 1)"))
    disease, _, treat, loss = document["nodes"]
    disease |= {"states": ["severe", "mild", "no"], "table": [[0.1, 0.2, 0.7]]}
    treat["states"] = ["operate", "dose", "wait"]
    loss["table"] = [0, -3000, -6000, -800, 0, -1500, -1000, -300, 0]
    found = account(document, ["X"])
    assert [own.conditions[0].states for own in found.rules] == [
        ["above 2.73"],
        ["0.82 to 2.73"],
        ["at most 0.82"],
    ]
    assert sum(own.probability for own in found.rules) == pytest.approx(1)
