from copy import deepcopy

import pytest

import activefusion_solver as af
from activefusion_solver.examples.generators import independent_sensors, paper_style
from tests import oracle
from tests.oracle.plans import plan_net
from tests.oracle.sensors import feasible_sets, on_offer
from tests.solver.documents import leaves, machine, side_by_side, utility_of_following


def random_problem(seed):
    decisions = [None, None, 0][seed % 3]
    document = oracle.random_diagram(seed, sensors=3 + seed % 2, hidden=2, decisions=decisions)
    options = {"evidence": oracle.random_evidence(document, seed) if seed % 4 == 1 else {}}
    options |= [{}, {"budget": 4}, {"max_size": 2}, {}, {}][seed % 5]
    if decisions == 0:
        options |= {"target": "X0", "stakes": 40}
        options |= {"objective": "information"} if seed % 2 else {}
        options |= {"stakes": None} if "budget" in options else {}
    elif seed % 3:
        options["before"] = oracle.decision_order(document)[-1]
    return document, options


@pytest.mark.parametrize("seed", range(60))
def test_a_plan_equals_brute_force_and_keeps_every_constraint(seed):
    document, options = random_problem(seed)
    limits = {key: options.get(key) for key in ("budget", "max_size")}
    if not (on_offer(document) and feasible_sets(document, **limits)):
        with pytest.raises(af.InputError):
            af.plan(document, **options)
        return
    plan = af.plan(document, **options)
    assert (plan.optimality, plan.complete) == ("proven", True)
    assert plan.net == pytest.approx(plan_net(document, **options), abs=1e-9)
    assert plan.best_fixed.net == pytest.approx(oracle.ranking(document, **options)[0]["net"])
    assert plan.net >= plan.best_fixed.net
    spent = 0
    for reach, path in leaves(plan.tree):
        bought = [node.read for node in path if node.read in on_offer(document)]
        assert oracle.feasible(document, bought, **limits)
        assert sum(node.cost for node in path) == pytest.approx(oracle.cost(document, bought))
        spent += reach * oracle.cost(document, bought)
    assert plan.cost == pytest.approx(spent)


def test_following_the_tree_earns_the_plans_value():
    document = af.example("test-panel").document.as_data()
    plan = af.plan(document)
    utility = utility_of_following(document, plan.tree)
    assert utility - oracle.expected_utility(document) == pytest.approx(plan.gross)
    assert plan.net > 1.3 * plan.best_fixed.net


def test_a_tree_worked_by_hand():
    plan = af.plan(machine())
    assert (plan.net, plan.tree.read, plan.tree.cost) == (pytest.approx(40), "Vibration", 5)
    high, low = plan.tree.branches
    assert (high.result, high.actions, low.actions) == (
        "high",
        *({"Action": a} for a in ("repair", "wait")),
    )
    assert (high.probability, high.beliefs["Fault"]["yes"]) == pytest.approx((0.27, 1 / 3))
    assert af.plan(machine(), budget=4).tree.actions == {"Action": "wait"}


def test_a_free_sensor_that_changes_nothing_is_not_read():
    assert af.plan(machine(cost=0), evidence={"Fault": "no"}).tree.read is None


def test_many_sensors_under_a_tight_limit_are_still_solved():
    assert af.plan(independent_sensors(0, 25, states=2), max_size=2).optimality == "proven"


def test_a_short_listing_leaves_the_values_whole():
    whole, short = (af.plan(af.example("pump"), max_nodes=count) for count in (2_000, 5))
    assert (whole.complete, short.complete) == (True, False)
    assert (short.net, short.cost) == (whole.net, whole.cost)
    assert len(list(leaves(short.tree))) == 3


def test_a_cancelled_plan_is_the_best_fixed_set_so_far():
    plan = af.plan(paper_style(0, sensors=12), monitor=lambda progress: True)
    assert (plan.cut_short, plan.optimality, plan.net) == (True, "unproven", plan.best_fixed.net)


@pytest.mark.parametrize("seed", range(12))
def test_unrelated_decisions_are_planned_apart(seed):
    documents = [oracle.random_diagram(10 * seed + n, sensors=3, decisions=1) for n in range(3)]
    for document in documents[1:]:
        # Otherwise this would be seen only between the decisions, and so after the readings.
        for node in document["nodes"]:
            node["parents"] = [] if node["kind"] == "decision" else node["parents"]
    whole = side_by_side(documents)
    plan = af.plan(whole, max_nodes=100_000)
    assert plan.net == pytest.approx(sum(map(plan_net, filter(on_offer, documents))), abs=1e-9)
    spent = sum(reach * sum(node.cost for node in path) for reach, path in leaves(plan.tree))
    assert plan.cost == pytest.approx(spent)


def test_twenty_faults_with_twenty_repairs_are_proven():
    plan = af.plan(side_by_side([machine()] * 20), max_nodes=10)
    assert (plan.net, plan.optimality) == (pytest.approx(20 * 40), "proven")


@pytest.mark.parametrize("seed", range(8))
def test_a_catastrophe_that_nobody_would_choose_costs_a_plan_no_precision(seed):
    plain = oracle.random_diagram(seed, sensors=3, hidden=2, decisions=1)
    risky = deepcopy(plain)
    risky["nodes"] += [{"id": "Sabotage", "kind": "decision", "states": ["no", "yes"]}]
    payoff = next(node for node in risky["nodes"] if node["id"] == "U0")
    payoff["parents"].append("Sabotage")
    payoff["table"] = [cell for usual in payoff["table"] for cell in (usual, -1e12)]
    assert af.plan(risky).net == pytest.approx(plan_net(plain), rel=1e-11, abs=1e-11)
