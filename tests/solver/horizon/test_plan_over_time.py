from copy import copy
from itertools import product

import numpy as np
import pytest

import activefusion_solver as af
from activefusion_solver.effort import WorkBudget
from activefusion_solver.examples.generators import watched_part, wearing_parts
from activefusion_solver.horizon import calendars, iteration
from activefusion_solver.horizon.framing import frame_of
from activefusion_solver.horizon.graphs import Span
from activefusion_solver.horizon.one_by_one import bound_one_by_one
from activefusion_solver.horizon.schema import OverTimeOptions
from activefusion_solver.horizon.stages import process_of
from tests.oracle.histories import best_total
from tests.oracle.sensors import feasible_sets, with_guess
from tests.oracle.unrolling import random_model_over_time
from tests.shared_files import PROBLEMS, expected, needs_shared

PART = watched_part(1, sensors=2)
PART["nodes"][1] |= {"states": ["s0", "s1"], "table": [[0.95, 0.05], [0.2, 0.8], [0.05, 0.95]]}


def total_of(course, discount):
    nets = np.subtract(course.payoffs, course.spending)
    return nets @ discount ** np.arange(len(nets))


@pytest.mark.parametrize("seed", range(16))
def test_a_short_horizon_matches_every_history_and_every_calendar(seed):
    document = random_model_over_time(seed, 2, 2, 1 + (seed % 3 == 0), constraints=seed % 2 == 0)
    limits = {1: {"budget": 2.5}, 3: {"max_size": 1}}.get(seed % 4, {})
    plan = af.plan_over_time(document, steps=2, discount=0.9, **limits)
    best = best_total(document, 2, 0.9, **limits)
    every = product(feasible_sets(document, **limits), repeat=2)
    booked = max(best_total(document, 2, 0.9, calendar) for calendar in every)
    assert (plan.value, plan.upper_bound) == pytest.approx((best, best))
    assert plan.schedule.value == pytest.approx(booked)
    assert best_total(document, 2, 0.9, plan.schedule.readings) == pytest.approx(booked)
    assert total_of(plan.course, 0.9) == pytest.approx(best)
    assert total_of(plan.schedule.course, 0.9) == pytest.approx(booked)


@pytest.mark.parametrize("seed", range(20, 26))
def test_the_bounds_hold_when_few_beliefs_and_sets_are_tried(seed, monkeypatch):
    monkeypatch.setattr(iteration, "_BELIEFS_TIMES_STATES", 0)
    monkeypatch.setattr(iteration, "_POLISHING", 0)
    if seed % 2:
        monkeypatch.setattr(iteration, "_OUTCOMES_TIMES_STATES", 0)
        monkeypatch.setattr(iteration, "_FEWEST_OUTCOMES", 2)
        monkeypatch.setattr(iteration, "_MOST_OUTCOMES", 2)
    monkeypatch.setattr(iteration, "_MOST_ROUNDS", 4)
    document = random_model_over_time(seed, 2, 2, constraints=seed % 4 == 0)
    plan, best = af.plan_over_time(document, steps=3), best_total(document, 3)
    booked = best_total(document, 3, calendar=plan.schedule.readings)
    assert plan.schedule.value - 1e-9 <= booked <= best + 1e-9
    assert plan.value <= best + 1e-9 <= plan.upper_bound + 2e-9
    assert seed % 2 or plan.value == pytest.approx(best, rel=0.005)


@pytest.mark.parametrize("seed", range(30, 33))
def test_with_no_end_the_bounds_agree_with_the_first_steps(seed, monkeypatch):
    monkeypatch.setattr(iteration, "_POLISHING", 0)
    document, discount = random_model_over_time(seed, 2, 2), 0.05
    plan, best = af.plan_over_time(document, None, discount), best_total(document, 3, discount)
    rest = 110 * discount**3 / (1 - discount)  # Two utilities within ±50, and two sensors.
    assert best - rest - 0.001 * abs(best) <= plan.value <= best + rest
    assert plan.upper_bound >= max(best - rest, plan.value)


def test_buying_one_by_one_bounds_the_best_total_and_is_tight_for_one_sensor():
    def bound(document, steps):
        work, options = WorkBudget(), OverTimeOptions(steps=steps, discount=0.9)
        frame = frame_of(af.load(document), options)
        process = process_of(frame, frame.parts()[0], work)
        return bound_one_by_one(
            Span(process, 0.9, steps or 1, None if steps else 0), 0.01, 1e9, work
        )

    single = PART | {"nodes": [node for node in PART["nodes"] if node["id"] != "O1"]}
    for document, steps in [(PART, 4), (single, 5)]:
        best = best_total(document, steps, 0.9)
        assert best - 1e-9 <= bound(document, steps) < 0.97 * best
    endless = af.plan_over_time(single, None, 0.9).value
    assert endless <= bound(single, None) < 0.995 * endless


@needs_shared
def test_the_girder_attains_its_reference_values():
    for case in expected(PROBLEMS)["girder.json"]["value_at_least"]:
        plan = af.plan_over_time(PROBLEMS / "girder.json", case["steps"], case["discount"])
        assert plan.value == pytest.approx(case["value"], rel=1e-4)
        assert case["value"] - 1e-6 <= plan.upper_bound <= plan.value * 0.99


def lived_total(run, steps, discount, to_read=None):
    """The mean over every life that follows a live run's advice."""
    if not steps:
        return 0.0
    to_read = run.advice.best_set.sensors if to_read is None else to_read
    if to_read:
        total = 0.0
        for state, chance in run.step.posteriors[to_read[0]].items():
            (branch := copy(run)).read({to_read[0]: state})
            total += chance * lived_total(branch, steps, discount, to_read[1:])
        return total
    *_, work, outlay = PART["nodes"]
    chances, ended = list(run.step.posteriors["Part"].values()), run.act()
    payoff = np.dot(outlay["table"][work["states"].index(ended.taken["Work"]) :: 3], chances)
    return payoff - ended.spent + discount * lived_total(run, steps - 1, discount)


def test_lives_that_follow_a_live_run_earn_the_stated_value():
    plan = af.plan_over_time(PART, 5, 0.9)
    assert plan.course.readings
    assert lived_total(af.LiveRun(PART, steps=5, discount=0.9), 5, 0.9) == pytest.approx(plan.value)


def test_many_states_get_an_unrolled_policy_that_beats_regular_replacement(monkeypatch):
    monkeypatch.setattr(iteration, "_MOST_ROUNDS", 1)
    monkeypatch.setattr(calendars, "_WIDEST_BEAM", 0)
    monkeypatch.setattr(calendars, "_REGULAR_SETS", 0)
    document = wearing_parts(parts=2, states=11)
    plan = af.plan_over_time(document, None, 0.9, tolerance=1)
    wear = np.array(document["nodes"][0]["previous"]["table"][::2])

    def replacing_every(period):
        alive = [1 - np.linalg.matrix_power(wear, step)[0, -1] for step in range(period)]
        losses = 400 * (1 - np.square(alive)) @ 0.9 ** np.arange(period)
        return -(losses + 200 * 0.9 ** (period - 1)) / (1 - 0.9**period)

    assert max(map(replacing_every, range(5, 40))) < plan.value


def test_separate_parts_add_up_and_their_calendars_merge():
    def renamed(node):
        node = node | {"id": node["id"] + "'", "parents": [p + "'" for p in node["parents"]]}
        if previous := node.get("previous"):
            node["previous"] = previous | {"parents": [p + "'" for p in previous["parents"]]}
        return node

    both = af.plan_over_time(PART | {"nodes": [*PART["nodes"], *map(renamed, PART["nodes"])]}, 4)
    one = af.plan_over_time(PART, 4)
    assert both.value == pytest.approx(2 * best_total(PART, 4))
    assert both.schedule.readings == [own + [s + "'" for s in own] for own in one.schedule.readings]


def test_parameters_criteria_and_the_saved_horizon_hold():
    *nodes, outlay = PART["nodes"]
    document = PART | {
        "nodes": [*nodes, outlay | {"criterion": "Harm"}],
        "parameters": [{"id": "rate", "value": 1}],
        "criteria": [{"id": "Cost", "weight": -1}, {"id": "Harm", "weight": "=rate"}],
        "horizon": {"steps": 3, "discount": 0.8},
    }
    tripled = PART | {"nodes": [*nodes, outlay | {"table": [3 * x for x in outlay["table"]]}]}
    plan = af.plan_over_time(document, parameters={"rate": 3})
    assert plan.value == pytest.approx(best_total(tripled, 3, 0.8))


@pytest.mark.parametrize("steps", [6, None])
def test_each_criterion_has_its_discounted_total(steps):
    *nodes, outlay = PART["nodes"]
    alive = {"id": "Alive", "kind": "utility", "parents": [], "table": [1], "criterion": "Years"}
    document = PART | {
        "nodes": [*nodes, outlay | {"table": [-x for x in outlay["table"]]}, alive],
        "criteria": [{"id": "Cost", "weight": -1}, {"id": "Years", "weight": 7}],
    }
    plan, alone = (af.plan_over_time(own, steps, 0.8) for own in (document, PART))
    years = (1 - 0.8 ** (steps or np.inf)) / 0.2
    assert any(plan.course.spending)
    for own, plain in (plan, alone), (plan.schedule, alone.schedule):
        assert own.totals == pytest.approx({"Cost": -plain.value, "Years": years}, rel=1e-3)
        assert 7 * own.totals["Years"] - own.totals["Cost"] == pytest.approx(own.value)
        assert plain.totals == {}


def test_a_replay_counts_on_the_limits_of_the_saved_question():
    document = PART | {"question": {"max_size": 0}, "horizon": {"steps": 4}}
    assert af.track(document, [{}]).outlook.value == pytest.approx(best_total(PART, 4, max_size=0))
    assert af.track(document, [{}], max_size=None).outlook.value == pytest.approx(
        best_total(PART, 4)
    )


def test_a_model_with_no_decision_names_its_target_at_each_step():
    document = random_model_over_time(3, decisions=0)
    plan = af.plan_over_time(document, 3, target="X0", stakes=40)
    assert plan.value == pytest.approx(best_total(with_guess(document, "X0", 40), 3))


def test_rules_give_the_threshold_at_which_to_act():
    part, *_, work, outlay = PART["nodes"]
    probe = {"id": "Probe", "kind": "chance", "states": ["a", "b", "c"], "parents": ["Part"]}
    probe |= {"table": np.eye(3).tolist(), "sensor": {"cost": 0.01}}
    plan = af.plan_over_time(PART | {"nodes": [part, probe, work, outlay]})
    (acting,) = (own for own in plan.rules if own.decision == "Work")

    def choice(state):
        applies = (own for own in acting.rules if all(state in c.states for c in own.when))
        return next(applies).choice

    assert [*map(choice, part["states"])] == [["nothing"], ["service"], ["replace"]]
    assert acting.agreement == 1


def test_thresholds_of_rules_have_few_digits():
    plan = af.plan_over_time(af.example("pipeline"), 13)
    asked = [c.at_least for own in plan.rules for rule in own.rules for c in rule.when if c.node]
    assert asked
    assert all(float(f"{chance:.3g}") == chance for chance in asked if chance < 0.9)


def test_a_cancel_leaves_a_true_answer():
    plan = af.plan_over_time(watched_part(0), monitor=lambda now: "Improving" in now.message)
    assert plan.cut_short
    assert plan.optimality == "unproven"
    assert plan.schedule.value <= plan.value < plan.upper_bound


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"discount": 1}, "no limit"),
        ({"steps": 0}, "steps"),
        ({"objective": "information", "target": "Part"}, "bits"),
        ({"evidence": {"O0": "s0"}}, "every step"),
        ({"evidence": {"Part": [1, 2, 3]}}, "not a state"),
    ],
)
def test_what_cannot_be_planned_is_refused(options, words):
    with pytest.raises(af.InputError, match=words):
        af.plan_over_time(PART, **options)
