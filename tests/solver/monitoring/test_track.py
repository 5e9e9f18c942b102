import gc

import numpy as np
import pytest

import activefusion_solver as af
from activefusion_solver.monitoring import step_batch
from tests import oracle
from tests.oracle.agrum import as_pyagrum, gum
from tests.oracle.joint import ancestors, nodes_of
from tests.oracle.unrolling import random_log, random_model_over_time, unrolled
from tests.solver.diagrams import chance
from tests.solver.documents import machine


def assert_beliefs(found, expected):
    for name, belief in found.items():
        assert belief == pytest.approx(expected[name], abs=1e-10), name


def deciding_on_the_log(document, log):
    """The unrolled diagram with the last actions open, and nothing seen that the log lacks."""
    decisions = nodes_of(document, "decision")
    known = {n: s for n, s in log[-1].items() if not ancestors(document, [n]) & decisions.keys()}
    whole, evidence = unrolled(document, [*log[:-1], known])
    first = oracle.decision_order(document)[0]
    unseen = decisions[first]["parents"]
    for node in nodes_of(whole, "decision").values():
        node["parents"] = [parent for parent in node["parents"] if parent not in unseen]
    return whole, evidence, first, known


@pytest.mark.parametrize("seed", range(40))
def test_filtering_equals_the_unrolled_network(seed):
    document = random_model_over_time(seed, sensors=3, hidden=3, decisions=seed % 3)
    log = random_log(document, 6, seed)
    steps = af.track(document, log, steps=1).steps
    for count in (1, 2, 6):
        # One more step makes the last actions chance nodes, and so the whole a Bayesian network.
        whole, evidence = unrolled(document, [*log[:count], {}])
        earlier = [node for node in whole["nodes"] if "@" in node["id"]]
        engine = gum.LazyPropagation(as_pyagrum({"nodes": earlier}))
        engine.setEvidence(evidence)
        found = steps[count - 1].posteriors
        assert found.keys() == nodes_of(document, "chance").keys()
        for name, belief in found.items():
            expected = engine.posterior(f"{name}@{count - 1}").toarray()
            assert list(belief.values()) == pytest.approx(expected, abs=1e-10)
    assert (steps[-1].decision is None) == (seed % 3 == 0)


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.parametrize("states_mixed", [0, 1000])
def test_the_decision_is_the_best_one_in_the_unrolled_diagram(seed, states_mixed, monkeypatch):
    monkeypatch.setattr(step_batch, "_STATES_FOR_A_STEP", states_mixed)
    document = random_model_over_time(seed, decisions=1 + seed % 2)
    log = random_log(document, 2, seed)
    steps = af.track(document, log, steps=1).steps
    whole, evidence, first, known = deciding_on_the_log(document, log)
    options = nodes_of(document, "decision")[first]["states"]
    worth = {o: oracle.expected_utility(whole, evidence | {first: o}) for o in options}
    second, best = sorted(worth.values())[-2:]
    assert worth[steps[-1].decision] == pytest.approx(best)
    assert steps[-1].margin == pytest.approx(best - second, abs=1e-9)
    unnamed = af.track(document, [*log[:-1], known], steps=1).steps[-1]
    assert_beliefs(unnamed.posteriors, oracle.posteriors(whole, evidence, unnamed.posteriors))


@pytest.mark.parametrize("seed", range(6))
def test_payoffs_mixed_over_the_hypothesis_equal_those_of_each_step(seed, monkeypatch):
    document = random_model_over_time(seed, decisions=1 + seed % 2)
    document |= {"risk_tolerance": 40} if seed % 3 == 0 else {}
    log, found = random_log(document, 8, seed), []
    for states_mixed in (0, 1000):
        monkeypatch.setattr(step_batch, "_STATES_FOR_A_STEP", states_mixed)
        steps = af.track(document, log, steps=2).steps
        found.append([(step.margin, step.margin_now) for step in steps])
    assert np.array(found[1]) == pytest.approx(np.array(found[0]), abs=1e-9)
    assert gc.isenabled()


def linked_faults(count):
    """Faults that stay the same, each with its own test, and an alarm that any of them trips."""
    faults = [chance(f"F{n}", [], [[0.3, 0.7]], previous="same") for n in range(count)]
    tests = [chance(f"T{n}", [f"F{n}"], [[0.9, 0.1], [0.1, 0.9]]) for n in range(count)]
    alarm = {"id": "Alarm", "kind": "chance", "states": ["yes", "no"]}
    alarm["parents"] = [fault["id"] for fault in faults]
    alarm["noisy_max"] = {"links": [[[0.6, 0.4], [0, 1]]] * count, "leak": [0, 1]}
    return {"nodes": [*faults, *tests, alarm]}


def test_many_linked_nodes_are_filtered_exactly():
    document = linked_faults(6)
    log = [{"T0": "yes", "T1": "no"}, {"Alarm": "yes"}, {"T5": "yes"}]
    once = oracle.posteriors(document, log[0] | log[1] | log[2])
    beliefs = af.track(document, log, nodes=[f"F{n}" for n in range(6)]).steps[-1].posteriors
    assert_beliefs(beliefs, once)


@pytest.mark.parametrize(("faults", "steps"), [(1, 5_000), (6, 350)])
def test_a_state_far_below_the_smallest_float_can_return(faults, steps):
    log = [{"T0": "no"}] * steps + [{"T0": "yes"}] * steps
    last = af.track(linked_faults(faults), log, nodes=["F0"]).steps[-1]
    assert last.posteriors["F0"]["yes"] == pytest.approx(0.3, abs=1e-9)


def test_a_certain_reading_revives_a_vanishingly_unlikely_state():
    log = [{"T0": "no"}] * 500 + [{"Alarm": "yes"}]
    assert af.track(linked_faults(1), log).steps[-1].posteriors["F0"] == {"yes": 1, "no": 0}


def test_unlinked_parts_never_form_one_table():
    document = {"nodes": linked_faults(40)["nodes"][:-1]}
    last = af.track(document, [{"T7": "yes"}] * 2).steps[-1]
    assert last.posteriors["F7"]["yes"] == pytest.approx(0.243 / 0.25)
    with pytest.raises(af.InputError, match="more joint states than the limit"):
        af.track(linked_faults(40), [{}])


def test_a_one_step_model_is_offered_a_choice():
    with pytest.raises(af.InputError, match=r"perhaps 'Fault'.*\"same\".*Fault=0\.95") as error:
        af.track(machine(previous=None), [{}])
    assert (error.value.code, error.value.node) == ("no_previous", "Fault")
    steps = af.track(machine(None), [{"Vibration": "high"}, {}], persist={"Fault": 0.75}).steps
    assert steps[1].posteriors["Fault"]["yes"] == pytest.approx(0.75 / 3 + 0.25 * 0.1)


@pytest.mark.parametrize(
    ("log", "code", "words"),
    [
        ([{}, {}], "missing_action", "Step 1: .* Give 'Maintenance' one of"),
        ([{"Flow": "lwo"}], "unknown_state", "Step 1: .* Did you mean 'low'"),
        ([{"Maintenance": "overhaul"}, {"Flw": None}], "unknown_node", "Step 2: .*'Flow'"),
        (
            [{"Bearing": "failing", "Maintenance": "keep running"}] * 3 + [{"Bearing": "good"}],
            "impossible_evidence",
            "Step 4, given the steps before it: .*Bearing = good",
        ),
    ],
)
def test_a_bad_log_names_the_step(log, code, words):
    with pytest.raises(af.InputError, match=words) as error:
        af.track(af.example("pump"), log, steps=1)
    assert error.value.code == code


def test_the_last_action_carries_across_a_long_log():
    log = [{"Maintenance": "keep running"}] * 4_200
    log[2_048] = log[4_097] = {"Maintenance": "overhaul"}
    steps = af.track(af.example("pump"), log, steps=1, nodes=["Bearing"]).steps
    good = np.array([step.posteriors["Bearing"]["good"] for step in steps])
    assert good[[2_048, 2_049, 4_097, 4_098]] == pytest.approx([0, 0.97, 0, 0.97], abs=1e-9)


@pytest.mark.parametrize(
    "text",
    [
        "Vibration,Action\nhigh,wait\n,wait\nlow,\n",
        "Line 3\n\nTime;ACTION;vibration \n08:00;Wait;HIGH\n;;\n09:00;wait;n/a\n10:00;;Low\n",
        "Vibration,Action\nhigh,\n\n,\nlow,\n,\n\n",
        "Date,Note: who,Vibration\n30.04.26,JK,high\n01.05.26,,\n02.05.26,AM,low\nEnd of report\n",
    ],
)
def test_a_spreadsheet_gives_what_a_list_does(tmp_path, text):
    (tmp_path / "log.csv").write_text(text)
    listed = af.track(machine(), [{"Vibration": "high"}, {}, {"Vibration": "low"}])
    assert af.track(machine(), tmp_path / "log.csv").steps == listed.steps
    assert [step.decision for step in listed.steps] == ["repair", "repair", "wait"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Vibration,Acton\nhigh,wait\n", "column 'Acton'.*Did you mean 'Action'"),
        (
            "Vibration,Action\nhigh,wait\nhgih,wait\n",
            "column 'Vibration', row 3.*Did you mean 'high'",
        ),
        ("Vibration,Operator\nhigh,JK\n", "column 'Operator'.*leave it out"),
    ],
)
def test_a_bad_spreadsheet_names_the_place(tmp_path, text, words):
    (tmp_path / "log.csv").write_text(text)
    with pytest.raises(af.InputError, match=words):
        af.track(machine(), tmp_path / "log.csv")
