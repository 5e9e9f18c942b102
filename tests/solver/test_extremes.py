"""Degenerate diagrams, extreme numbers, and the ways in which Python callers pass arguments."""

import numpy as np
import pytest

import activefusion_solver as af
from activefusion_solver.examples.generators import independent_sensors
from activefusion_solver.value import reduction
from activefusion_solver.value.whole_diagram import WholeDiagramValuer
from tests import oracle
from tests.solver.diagrams import alike_alarms, chance, decision, pump, sensor_ids, utility
from tests.solver.spying import spy


def with_status(document, status, names):
    for node in document["nodes"]:
        if node["id"] in names:
            node["sensor"]["status"] = status
    return document


def second_pump_decision():
    """The pump, with a decision of no consequence before its own."""
    document = pump()
    document["nodes"].insert(0, decision("Earlier"))
    return document


def test_long_conflicting_evidence_cancels_out():
    document = alike_alarms(601, 0.1, 0.999, 0.001, 8)
    evidence = {f"A{i}": "yes" if i < 300 else "no" for i in range(600)}
    assert af.infer(document, ["T"], evidence).posteriors["T"]["yes"] == pytest.approx(0.1)
    expected = oracle.gross(alike_alarms(1, 0.1, 0.999, 0.001, 8), ["A0"])
    assert af.voi(document, ["A600"], evidence=evidence).gross == pytest.approx(expected)


def test_very_unlikely_findings_are_not_impossible():
    document = alike_alarms(6, 0.5, 2e-70, 1e-70, 8)
    found = af.infer(document, ["T"], dict.fromkeys(sensor_ids(document), "yes"))
    assert found.posteriors["T"]["yes"] == pytest.approx(64 / 65)


def test_costs_that_dwarf_the_value_are_ranked():
    found = af.select(alike_alarms(2, 1e-305, 0.9, 0.1, 8, cost=5))
    assert [s.net for s in found.sets] == [0, -5, -5, -10]


def test_a_huge_offset_does_not_blur_a_diagram_solved_whole(monkeypatch):
    solves = spy(monkeypatch, WholeDiagramValuer, "_solve")
    monkeypatch.setattr(reduction, "_reads_only_before", lambda *_: False)
    document = second_pump_decision()
    document["nodes"][-1]["table"] = [amount + 1e15 for amount in pump()["nodes"][-1]["table"]]
    document["nodes"].append(utility("Windfall", ["Fault"], [1e17, -1e17]))
    assert af.voi(document, ["Vibration"], before="Action").gross == pytest.approx(45)
    assert solves


def test_sensors_with_one_state_are_worth_nothing():
    document = pump()
    stuck = [chance(f"S{i}", ["Vibration"], [[1], [1]], ["on"], sensor={}) for i in range(70)]
    document["nodes"] += stuck
    assert af.voi(document, sensor_ids(document)).gross == pytest.approx(45)


@pytest.mark.parametrize("method", ["auto", "sampled"])
@pytest.mark.usefixtures("without_a_grid")
def test_more_required_sensors_than_can_be_valued_exactly(method):
    document = independent_sensors(0, 40, 3)
    with_status(document, "required", sensor_ids(document))
    (only,) = af.select(document, method=method, tolerance=0.05).sets
    assert (only.sensors, only.method) == (sensor_ids(document), "sampled")


@pytest.mark.usefixtures("without_a_grid")
def test_more_installed_sensors_than_can_be_valued_exactly():
    document = independent_sensors(0, 42, 3)
    with_status(document, "installed", sensor_ids(document)[2:])
    assert af.voi(document, [], tolerance=0.05).gross == 0
    found = af.select(document, tolerance=0.05)
    assert "Perfect information is estimated by sampling." in found.notes
    assert {s.method for s in found.sets if s.sensors} == {"sampled"}
    nets = [s.net for s in found.sets]
    assert len(nets) == 4
    assert nets == sorted(nets, reverse=True)


@pytest.mark.parametrize("method", ["auto", "sampled", "clt"])
@pytest.mark.parametrize(
    ("node", "change"),
    [
        (0, {"table": [[0, 1]]}),
        (1, {"sensor": {"cost": 5, "dropout": 1}}),
        (3, {"table": [7, 7, 7, 7]}),
        (3, {"table": [0, 0, 0, 0]}),
    ],
)
def test_information_that_cannot_matter_is_not_bought(node, change, method):
    document = pump()
    document["nodes"][node] |= change
    found = af.select(document, method=method)
    assert [(s.sensors, s.net) for s in found.sets] == [([], 0), (["Vibration"], -5)]


@pytest.mark.parametrize("search", ["auto", "greedy"])
@pytest.mark.parametrize("limit", [{"budget": 0}, {"max_size": 0}])
def test_limits_that_leave_only_the_empty_set(limit, search):
    assert [s.sensors for s in af.select(pump(), search=search, **limit).sets] == [[]]


def test_greedy_does_not_walk_through_sets_that_are_too_large():
    document = alike_alarms(60, 0.5, 0.9, 0.1, 2)
    found = af.select(document, max_size=1, search="greedy", m=20)
    assert (found.cut_short, found.sets_valued) == (False, 61)


def test_a_diagram_solved_whole_answers_with_no_time(monkeypatch):
    solves = spy(monkeypatch, WholeDiagramValuer, "perfect_information")
    monkeypatch.setattr(reduction, "_reads_only_before", lambda *_: False)
    found = af.select(second_pump_decision(), before="Action", time_limit=1e-9)
    assert (found.cut_short, found.optimality, found.sets[0].sensors) == (True, "unproven", [])
    assert found.upper_bound >= 40
    assert solves


def test_select_takes_its_options_in_order():
    found = af.select(pump(), 1, None, None, "greedy", 2, "clt", 10)
    assert (len(found.sets), found.search, found.sets[0].method) == (1, "greedy", "clt")


@pytest.mark.parametrize(
    "container", [tuple, set, np.array, iter, lambda n: dict.fromkeys(n).keys()]
)
def test_any_collection_of_names_and_numpy_numbers(container):
    options = {"costs": {"Vibration": np.float32(2)}, "seed": np.int64(1), "evidence": None}
    assert af.voi(pump(), container(["Vibration"]), **options).net == pytest.approx(43)
    assert list(af.infer(pump(), container(["Fault"])).posteriors) == ["Fault"]
    assert len(af.select(pump(), np.int64(1), np.float64(9), np.int32(1)).sets) == 1


def test_a_bare_name_for_a_list_and_an_unknown_analysis_are_refused():
    with pytest.raises(af.InputError, match=r"'sensors'.*list"):
        af.voi(pump(), "Vibration")
    with pytest.raises(af.InputError, match="Did you mean 'select'"):
        af.run("selct", pump())


def test_payoffs_that_differ_by_rounding_alone_are_equal():
    document = pump()
    document["nodes"][1]["sensor"]["cost"] = 0
    document["nodes"][3]["table"] = [0.1 + 0.2, 0.3, 0.3, 0.1 + 0.2]
    found = af.select(document)
    assert (found.perfect_information, found.sets[0].sensors) == (0, [])


@pytest.mark.parametrize("method", ["auto", "sampled", "clt"])
@pytest.mark.parametrize(("status", "left"), [("installed", 25), ("excluded", 70)])
def test_with_nothing_to_buy_the_empty_set_is_the_answer(status, left, method):
    found = af.select(with_status(pump(), status, ["Vibration"]), method=method)
    assert [(s.sensors, s.net) for s in found.sets] == [([], 0)]
    assert found.perfect_information == pytest.approx(left)
    assert "none can be bought" in found.notes[-1]
