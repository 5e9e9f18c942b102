"""Plans for more sensors than can be solved, judged where the optimum can be had another way."""

from functools import cache

import pytest

import activefusion_solver as af
from activefusion_solver.effort import WorkBudget
from activefusion_solver.examples.generators import paper_style
from activefusion_solver.plans.planner import best_plan
from activefusion_solver.plans.problem import planning_problem
from activefusion_solver.plans.schema import PlanOptions
from tests.solver.diagrams import chance
from tests.solver.documents import machine

ALARMS, PRICE = 40, 0.6


def planned(document, effort):
    options = PlanOptions()
    return best_plan(planning_problem(af.load(document), options, WorkBudget()), effort)


@cache
def best_from(rung, silent):
    """Probability × the best net payoff, after that many alarms have rung and stayed silent."""
    faulty, sound = 0.1 * 0.6**rung * 0.4**silent, 0.9 * 0.35**rung * 0.65**silent
    stop = max(-100 * (faulty + sound), -800 * faulty)
    if rung + silent == ALARMS:
        return stop
    onward = best_from(rung + 1, silent) + best_from(rung, silent + 1)
    return max(stop, onward - PRICE * (faulty + sound))


def test_a_stopping_rule_comes_close_to_the_optimum():
    fault, _, *decision = machine()["nodes"]
    table, sensor = [[0.6, 0.4], [0.35, 0.65]], {"cost": PRICE}
    alarms = [chance(f"A{n}", ["Fault"], table, sensor=sensor) for n in range(ALARMS)]
    plan = af.plan({"nodes": [fault, *alarms, *decision]}, max_nodes=30)
    optimum, (low, high) = best_from(0, 0) + 80, plan.interval
    assert (plan.method, plan.optimality, plan.complete) == ("sampled", "unproven", False)
    assert plan.best_fixed.net < low <= optimum
    assert high > 0.95 * optimum


def test_a_shortlist_lies_between_the_fixed_set_and_the_optimum():
    document = paper_style(1, sensors=9, states=3)
    hasty, thorough = planned(document, 1.5e7), planned(document, 1e10)
    assert "most promising" in hasty.remark
    assert thorough.remark is None
    assert hasty.best_fixed.net < hasty.gross - hasty.cost <= thorough.gross - thorough.cost + 1e-9
    assert hasty.gross - hasty.cost == pytest.approx(thorough.gross - thorough.cost, rel=0.05)
