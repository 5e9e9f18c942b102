"""Diagrams too large to solve whole, whose alike sensors give them a closed form to check."""

import json

import numpy as np
import pytest
from scipy.stats import binom

import activefusion_solver as af
from activefusion_solver import effort
from activefusion_solver.inference import product
from activefusion_solver.value import untabulated
from activefusion_solver.value.additive.problem import TermGroup
from activefusion_solver.value.additive.sample import PosteriorSample
from activefusion_solver.value.many_decisions.policy_trial import PolicyTrial
from activefusion_solver.value.sequence import process
from activefusion_solver.value.staged import problem as staged_problem
from activefusion_solver.value.staged import valuer as staged
from activefusion_solver.value.staged.sample import SampledTrees
from activefusion_solver.value.whole_diagram import WholeDiagramValuer
from tests import oracle
from tests.shared_files import PROBLEMS, needs_shared
from tests.solver.diagrams import alike_alarms, chance, decision, pump, sensor_ids, utility
from tests.solver.spying import spy

PRIOR, HITS = np.array([0.2, 0.8]), np.array([0.65, 0.4])
PAYOFFS = np.array([-40, -30, -35, -120, -40, -30, -35, 0]).reshape(2, 2, 2)


def two_occasions(early, late, payoffs=PAYOFFS):
    """Alike sensors of one fault are read before the decisions A and B."""
    table = [[hit, 1 - hit] for hit in HITS.tolist()]
    sensors = [chance(f"S{i}", ["H"], table, sensor={"cost": 0.05}) for i in range(early + late)]
    later = decision("B", ["A", *(node["id"] for node in sensors[early:])])
    payoff = utility("U", ["H", "A", "B"], payoffs.ravel().tolist())
    return {"nodes": [chance("H", [], [PRIOR.tolist()]), *sensors, decision("A"), later, payoff]}


def two_occasions_evsi(early, late, payoffs=PAYOFFS):
    def best(*counts):
        first, second = (binom.pmf(np.arange(n + 1), n, HITS[:, None]) for n in counts)
        tree = np.einsum("h,he,hl,hab->ealb", PRIOR, first, second, payoffs)
        return tree.max(axis=3).sum(axis=2).max(axis=1).sum()

    return best(early, late) - best(0, 0)


def alike_faults(count, prior, loss, stoppage):
    """Each fault has its own loss and a sensor that misses a tenth of the time, but never lies."""
    nodes = [decision("Stop"), utility("Stoppage", ["Stop"], [-stoppage, 0])]
    for i in range(count):
        nodes += [
            chance(f"F{i}", [], [[prior, 1 - prior]]),
            chance(f"S{i}", [f"F{i}"], [[0.9, 0.1], [0, 1]], sensor={"cost": 1}),
            utility(f"Loss{i}", [f"F{i}", "Stop"], [0, -loss, 0, 0]),
        ]
    return {"nodes": nodes}


def row_of_plots(count):
    """A disease spreads along a row, and each plot is treated or left."""
    nodes = []
    for i in range(count):
        table = [[0.8, 0.2], [0.08, 0.92]] if i else [[0.3, 0.7]]
        nodes += [
            chance(f"C{i}", [f"C{i - 1}"] if i else [], table),
            chance(f"S{i}", [f"C{i}"], [[0.9, 0.1], [0.1, 0.9]], sensor={"cost": 5 + i % 7}),
            decision(f"D{i}"),
            utility(f"U{i}", [f"C{i}", f"D{i}"], [-40, -100, -40, 0]),
        ]
    return {"nodes": nodes}


def holds(found, truth):
    low, high = found.interval
    return low <= truth <= high and high - low <= 0.03 * found.perfect_information


@pytest.mark.parametrize(("early", "late"), [(30, 1), (0, 30), (30, 30)])
def test_many_readings_around_a_decision_are_sampled(early, late, monkeypatch):
    trees = spy(monkeypatch, SampledTrees, "values")
    document = two_occasions(early, late)
    found = af.voi(document, sensor_ids(document))
    assert (found.method, bool(trees)) == ("sampled", True)
    assert holds(found, two_occasions_evsi(early, late))


@pytest.mark.usefixtures("still_clock")
def test_one_later_sensor_does_not_spoil_the_choice_of_thirty_early_ones():
    document = two_occasions(30, 1)
    best = af.select(document, top=1, time_limit=5).sets[0]
    late = int("S30" in best.sensors)
    net = two_occasions_evsi(len(best.sensors) - late, late) - best.cost
    assert net >= 0.995 * max(two_occasions_evsi(n, 1) - 0.05 * (n + 1) for n in range(31))
    accounts = af.explain(document, sensor_ids(document)).accounts
    assert [(own.decisions, own.estimated) for own in accounts] == [(["A"], True), (["B"], True)]
    assert accounts[0].retained > 0.95
    for account in accounts:
        assert np.sum(account.outcomes.probabilities, axis=1) == pytest.approx(PRIOR, abs=0.01)


def test_an_early_choice_is_not_credited_with_foresight(monkeypatch):
    """The two first options mirror each other, so whichever suits a small sample looks better."""
    payoffs = np.array([0, 40, 0, -40, 0, -10, 0, 10]).reshape(2, 2, 2)
    monkeypatch.setattr(staged, "_FIRST_LEAVES", 1)
    monkeypatch.setattr(staged_problem, "_FEWEST_OUTCOMES", 2)
    model, truth = af.load(two_occasions(0, 6, payoffs)), two_occasions_evsi(0, 6, payoffs)
    sensors = [f"S{i}" for i in range(6)]
    found = [af.voi(model, sensors, "sampled", seed=seed, tolerance=1) for seed in range(30)]
    values = [own.gross for own in found]
    assert np.mean(values) <= truth + 3 * np.std(values) / np.sqrt(30)
    assert sum(own.interval[0] <= truth <= own.interval[1] for own in found) >= 27


def test_an_unrelated_first_decision_keeps_the_payoff_table(monkeypatch):
    solves = spy(monkeypatch, WholeDiagramValuer, "__init__")
    alone = alike_alarms(30, 0.2, 0.65, 0.4, 4)
    first = [decision("First"), utility("Bet", ["First", "T"], [1, -1, 0, 0])]
    document = {"nodes": first + alone["nodes"]}
    found, plain = af.voi(document, sensor_ids(alone), before="D"), af.voi(alone, sensor_ids(alone))
    assert (found.gross, found.method) == (pytest.approx(plain.gross), plain.method)
    assert found.perfect_information == pytest.approx(0.6)
    assert not solves


@pytest.mark.parametrize(("prior", "loss"), [(0.02, 1000), (1e-7, 2e8)])
def test_forty_faults_behind_one_decision(prior, loss, monkeypatch):
    rounds = spy(monkeypatch, PosteriorSample, "rounds")
    document, alarms = alike_faults(40, prior, loss, 900), np.arange(41)
    missed = 0.1 * prior / (1 - 0.9 * prior)
    expected_loss = np.minimum(loss * (alarms + (40 - alarms) * missed), 900)
    truth = 40 * prior * loss - binom.pmf(alarms, 40, 0.9 * prior) @ expected_loss
    found = af.voi(document, sensor_ids(document))
    assert (found.method, bool(rounds)) == ("sampled", True)
    assert holds(found, truth)
    (account,) = af.explain(document, sensor_ids(document)[:24]).accounts
    assert (account.decisions, account.estimated) == (["Stop"], True)


def test_many_decisions_share_a_sample(monkeypatch):
    trials = spy(monkeypatch, PolicyTrial, "rounds")
    model, every_other = af.load(row_of_plots(24)), [f"S{i}" for i in range(0, 24, 2)]
    exact, sampled = (af.voi(model, every_other, method) for method in ("auto", "sampled"))
    best = af.select(model, top=1, max_size=1).sets[0]
    accounts = af.explain(model, ["S3"]).accounts
    assert trials
    assert [rule.action for rule in accounts[3].rules] == [["yes"], ["no"]]

    monkeypatch.setattr(untabulated, "_MANY_LINKED_HYPOTHESES", 25)
    by_tables = af.voi(model, every_other)
    assert (exact.gross, exact.method) == (pytest.approx(by_tables.gross), "exact")
    assert exact.perfect_information == pytest.approx(by_tables.perfect_information)
    assert holds(sampled, by_tables.gross)
    assert best.net == pytest.approx(max(af.voi(model, [f"S{i}"]).net for i in range(24)))


@needs_shared
@pytest.mark.parametrize("name", ["alarms_after_a_decision.json", "many_faults.json"])
@pytest.mark.usefixtures("still_clock")
def test_the_reference_is_reached(name):
    case = json.loads((PROBLEMS / "expected.json").read_bytes())["files"][name]
    best = af.select(PROBLEMS / name, top=1, time_limit=5, **case["options"]).sets[0]
    assert best.net >= 0.995 * case["best_net_at_least"]


@pytest.mark.parametrize("document", [pump(), row_of_plots(24), two_occasions(30, 1)])
def test_a_stop_during_the_reduction_leaves_a_true_bound(document, monkeypatch):
    evpi = af.voi(document, sensor_ids(document)[:1]).perfect_information
    monkeypatch.setattr(effort, "_HEAD_START", 0)
    found = af.select(document, time_limit=1e-9)
    assert (found.cut_short, found.sets[0].sensors) == (True, [])
    assert "upper bound" in " ".join(found.notes)
    assert "no advice to buy nothing" in found.verdict
    assert found.upper_bound >= evpi


def test_large_products_are_made_in_slices(monkeypatch):
    monkeypatch.setattr(effort, "LARGEST_PRODUCT", 4)
    slices = spy(monkeypatch, product, "_in_memory_order")
    for seed in range(12):
        document = oracle.random_diagram(seed)
        truth = oracle.expected_utility(document, {}, [])
        required = oracle.sensors.with_status(document, "required")
        if not required:
            assert af.solve(document).expected_utility == pytest.approx(truth)
    assert slices


def test_a_set_that_is_too_large_is_refused_before_the_evpi_is_sought(monkeypatch):
    monkeypatch.setattr(staged_problem, "_LARGEST_PAYOFF_TABLE", 0)
    monkeypatch.setattr(process, "_MOST_STATES", 0)
    evpis = spy(monkeypatch, WholeDiagramValuer, "perfect_information")
    document = two_occasions(30, 1)
    with pytest.raises(af.InputError, match="too many to value here"):
        af.voi(document, sensor_ids(document))
    assert not evpis


def test_a_few_sensors_among_many_faults_leave_the_other_faults_alone(monkeypatch):
    sweeps = spy(monkeypatch, TermGroup, "_work_out")
    alarms, missed = np.arange(4), 0.1 * 0.02 / (1 - 0.9 * 0.02)
    expected_loss = np.minimum(1000 * (alarms + (3 - alarms) * missed + 57 * 0.02), 1500)
    truth = 60 * 0.02 * 1000 - binom.pmf(alarms, 3, 0.9 * 0.02) @ expected_loss
    found = af.voi(alike_faults(60, 0.02, 1000, 1500), ["S0", "S7", "S59"])
    assert (found.gross, found.method) == (pytest.approx(truth), "exact")
    assert len(sweeps) == 3
