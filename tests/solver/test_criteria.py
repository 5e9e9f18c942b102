"""Several criteria: weights, totals, the efficient strategies, and risk profiles."""

import json
from itertools import pairwise

import numpy as np
import pytest

import activefusion_solver as af
from activefusion_solver.formats.expansion import expand
from activefusion_solver.value.drawn_diagram import DrawnDiagram
from tests.oracle.decisions import expected_utility
from tests.oracle.plans import plan_net
from tests.oracle.random_diagrams import random_diagram, random_evidence, random_timed_diagram
from tests.oracle.sensors import cost, feasible_sets
from tests.shared_files import PROBLEMS, expected, needs_shared

RATE = 1.5


def two_criteria(seed):
    """A random diagram in which every payoff has a twin that counts health."""
    document = random_timed_diagram(seed) if seed % 3 == 2 else random_diagram(seed, sensors=3)
    rng = np.random.default_rng(seed)
    twins = [
        node | {"id": f"H{node['id']}", "criterion": "Health", "table": list(table)}
        for node in document["nodes"]
        if node["kind"] == "utility"
        for table in [rng.uniform(0, 50, len(node["table"]))]
    ]
    criteria = [{"id": "Money", "weight": (-1) ** seed}, {"id": "Health", "weight": RATE}]
    return document | {"nodes": [*document["nodes"], *twins], "criteria": criteria}


def in_money(document, rate):
    """The same diagram with its weights multiplied out, as the enumerator reads it."""
    weights = {None: document["criteria"][0]["weight"], "Health": rate}
    nodes = [
        node | {"table": [weights[node.get("criterion")] * x for x in node["table"]]}
        if node["kind"] == "utility"
        else node
        for node in document["nodes"]
    ]
    return document | {"nodes": nodes}


def totals_from(document, value_at):
    """The best net benefit is piecewise linear in the rate, and its slope is the health."""
    value, step = value_at(in_money(document, RATE)), 1e-6
    health = (value_at(in_money(document, RATE + step)) - value) / step
    money = (value - RATE * health) * document["criteria"][0]["weight"]
    return pytest.approx({"Money": money, "Health": health}, abs=1e-5)


def screening(sensors=1, weight=None):
    """Treating costs 100 and gives a sick patient 5 years. Each test costs 2."""
    test = {"kind": "chance", "states": ["no", "yes"], "parents": ["Ill"], "sensor": {"cost": 2}}
    years = {"parents": ["Ill", "Treat"], "table": [10, 9, 2, 7], "criterion": "Life"}
    return {
        "nodes": [
            {"id": "Ill", "kind": "chance", "states": ["no", "yes"], "table": [[0.9, 0.1]]},
            *(test | {"id": f"T{n}", "table": [[0.8, 0.2], [0.2, 0.8]]} for n in range(sensors)),
            {"id": "Treat", "kind": "decision", "states": ["no", "yes"]},
            {"id": "Bill", "kind": "utility", "parents": ["Treat"], "table": [0, 100]},
            {"id": "Years", "kind": "utility", **years},
        ],
        "criteria": [{"id": "Cost", "unit": "€", "weight": -1}, {"id": "Life", "weight": weight}],
    }


@needs_shared
def test_two_therapies_gives_its_published_figures():
    path, known = PROBLEMS / "two_therapies.json", expected(PROBLEMS)["two_therapies.json"]
    best = af.select(path).sets[0]
    assert best.net == pytest.approx(known["best_net"])
    found = af.cost_effectiveness(path, draws=200)
    assert len(found.strategies) == len(known["strategies"])
    for strategy, right in zip(found.strategies, known["strategies"], strict=True):
        assert strategy.sensors == right["sensors"]
        assert strategy.totals == pytest.approx({"Cost": right["Cost"], "QALY": right["QALY"]})
        assert strategy.icer == pytest.approx(right["icer"])
    assert best.totals == pytest.approx(found.strategies[found.best].totals)
    assert found.strategies[1].policy == "Therapy: first if Test1 is positive; otherwise none."
    curve = found.acceptability
    assert np.sum(curve.chances, axis=0) == pytest.approx(1)
    assert curve.chances[0][0] == 1
    # At the model's own rate, the best strategy changes in 40% of the draws.
    assert curve.chances[1][curve.rates.index(30_000)] == pytest.approx(0.6, abs=0.1)
    document = json.loads(path.read_text(encoding="utf-8"))
    del document["criteria"][1]["weight"]
    unweighted = af.cost_effectiveness(document, draws=0)
    assert [own.icer for own in unweighted.strategies] == [own.icer for own in found.strategies]


@pytest.mark.parametrize("seed", range(15))
def test_sets_and_plans_have_the_enumerators_totals(seed):
    document = two_criteria(seed)
    evidence = random_evidence(document, seed) if seed % 2 else {}
    for found in af.select(document, top=3, evidence=evidence).sets:
        read, price = found.sensors, cost(document, found.sensors)
        assert found.totals == totals_from(
            document,
            lambda own, read=read, price=price: expected_utility(own, evidence, read) - price,
        )
    assert af.plan(document, evidence=evidence).totals == totals_from(
        document, lambda own: plan_net(own, evidence=evidence) + expected_utility(own, evidence)
    )


@pytest.mark.parametrize("seed", range(12))
def test_the_efficient_strategies_are_the_enumerators_upper_envelope(seed):
    document = two_criteria(seed)
    found = af.cost_effectiveness(document)
    icers = [own.icer for own in found.strategies[1:]]
    assert found.optimality == "proven"
    assert all(low < high for low, high in pairwise([0, *icers]))
    # The true envelope is convex, so one that meets it at every corner and both ends equals it.
    for rate in [0, *icers, 1e5]:
        weighted = in_money(document, rate)
        nets = [
            expected_utility(weighted, {}, s) - cost(document, s) for s in feasible_sets(document)
        ]
        ours = max(rate * own.effect - own.cost for own in found.strategies)
        assert ours == pytest.approx(max(nets), abs=1e-7)


def test_the_totals_of_a_large_set_are_simulated_and_say_so():
    document, sensors = screening(18, weight=1000), [f"T{n}" for n in range(18)]
    found = af.voi(document, sensors)
    assert found.totals_estimated
    # So many tests all but reveal the illness.
    assert found.totals == pytest.approx({"Cost": 36 + 10, "Life": 9.7}, rel=0.02)


def test_with_no_exchange_rate_the_frontier_shows_what_each_budget_buys():
    document = screening(2)
    frontier = af.frontier(document)
    assert (frontier.unit, frontier.units) == ("effect", {"Cost": "€", "Life": ""})
    assert [point.cost for point in frontier.points] == [0, 2, 4]
    gains = [0, 0.08 * 5 - 0.18, 0.064 * 5 - 0.036]
    assert [point.net for point in frontier.points] == pytest.approx(gains)
    best = af.select(document, budget=3).sets[0]
    assert best.totals == pytest.approx({"Cost": 2 + 26, "Life": 9.2 + gains[1]})
    with pytest.raises(af.InputError, match="no exchange rate"):
        af.select(document)


def test_a_model_without_sensors_has_efficient_policies():
    document = screening(0)
    document["nodes"][0]["table"] = [[0.5, 0.5]]
    assert [own.icer for own in af.cost_effectiveness(document).strategies] == [None, 50]


def test_an_expanded_diagram_pays_for_sensors_although_money_counts_costs():
    model = af.load(screening(2, weight=1000))
    best = af.solve(model).expected_utility + af.select(model).sets[0].net
    assert af.solve(expand(model)).expected_utility == pytest.approx(best)


def test_the_risk_profile_lists_each_payoff_with_and_without_the_set():
    document = screening(weight=1000)
    document["nodes"][-1]["table"] = [0, -1, -8, -3]
    risk = af.explain(document, ["T0"]).risk
    assert (risk.without.payoffs, risk.without.chances) == (
        pytest.approx([-8000, 0]),
        pytest.approx([0.1, 0.9]),
    )
    assert risk.without.chance_of_loss == pytest.approx(0.1)
    assert risk.with_set.payoffs == pytest.approx([-8002, -3102, -1102, -2])
    assert risk.with_set.chances == pytest.approx([0.02, 0.08, 0.18, 0.72])


@pytest.mark.parametrize("seed", range(9))
def test_the_risk_profiles_means_differ_by_the_net_value(seed):
    found = af.explain(two_criteria(seed))
    assert found.risk.with_set.mean - found.risk.without.mean == pytest.approx(found.net, abs=1e-9)
    for profile in (found.risk.with_set, found.risk.without):
        assert np.dot(profile.payoffs, profile.chances) == pytest.approx(profile.mean)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"criteria": [{"id": "Cost", "weight": 2}, {"id": "Life"}]}, "1 if it counts gains"),
        ({"criteria": [{"id": "Cost"}, {"id": "Live"}]}, "Did you mean 'Live'"),
        ({"criteria": [{"id": "Life"}, {"id": "Life"}]}, "2 criteria are called"),
        ({"risk_tolerance": 50}, "no exchange rate"),
        (screening(weight=5) | {"risk_tolerance": 50}, "cannot honour the risk tolerance"),
    ],
)
def test_mistakes_are_named(change, words):
    with pytest.raises(af.InputError, match=words):
        af.cost_effectiveness(screening() | change)


@pytest.mark.parametrize("weight", [None, "=rate"])
@pytest.mark.parametrize("options", [{}, {"evidence": {"T1": 0}}, {"costs": {"T0": 9}}])
def test_the_acceptability_curve_is_the_same_in_batches_as_draw_by_draw(
    weight, options, monkeypatch
):
    document = screening(2, weight=weight)
    nodes = {node["id"]: node for node in document["nodes"]}
    document["nodes"][0]["table"] = [["#", "=prevalence"]]
    document["nodes"][-1]["table"][-1] = "=life"
    nodes["T0"]["sensor"] = {"cost": "=price", "dropout": 0.1}
    spreads = {
        "prevalence": "beta(3, 20)",
        "life": "uniform(5, 9)",
        "price": "uniform(0, 20)",
        "rate": "uniform(100, 300)",
    }
    document["parameters"] = [{"id": name, "distribution": own} for name, own in spreads.items()]
    if "evidence" in options:
        options = {"evidence": {"T1": nodes["T1"]["states"][1]}}
    together = af.cost_effectiveness(document, draws=60, **options).acceptability
    monkeypatch.setattr(DrawnDiagram, "batch_size", lambda *_: 0)
    apart = af.cost_effectiveness(document, draws=60, **options).acceptability
    assert np.array(together.chances) == pytest.approx(np.array(apart.chances))
    assert np.any(np.abs(np.array(together.chances) - 0.5) < 0.4)
