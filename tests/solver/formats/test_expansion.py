"""The expanded diagram has the same optimum as the search over sensor sets."""

import pyagrum as gum
import pytest

import activefusion_solver as af
from activefusion_solver.formats.expansion import expand
from tests import oracle
from tests.shared_files import CORPUS, PROBLEMS, needs_shared


def solved_by_pyagrum(document, folder):
    af.save(document, path := folder / "expanded.bifxml", expanded=True)
    inference = gum.ShaferShenoyLIMIDInference(gum.loadID(str(path)))
    inference.makeInference()
    return inference.MEU()["mean"]


@pytest.mark.parametrize("decisions", [1, 2])
@pytest.mark.parametrize("seed", range(20))
def test_optimum_is_that_of_the_best_set(seed, decisions, tmp_path):
    document = oracle.random_diagram(seed, decisions=decisions)
    best = oracle.expected_utility(document) + oracle.ranking(document)[0]["net"]
    assert af.solve(expand(af.load(document))).expected_utility == pytest.approx(best)
    assert solved_by_pyagrum(document, tmp_path) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(8))
def test_the_saved_question_is_drawn(seed, tmp_path):
    document = oracle.random_diagram(seed, decisions=2, constraints=False)
    limits = {"budget": 2.5, "max_size": 1 + seed % 2}
    asked = {"before": oracle.decision_order(document)[-1]}
    asked["evidence"] = oracle.random_evidence(document, seed)
    best = oracle.expected_utility(document, asked["evidence"])
    best += oracle.ranking(document, **limits, **asked)[0]["net"]
    af.save(document | {"question": limits | asked}, path := tmp_path / "all.net", expanded=True)
    assert af.solve(path).expected_utility == pytest.approx(best)


@pytest.mark.parametrize("seed", range(6))
def test_a_sensor_with_a_finding_is_not_bought_again(seed):
    document = oracle.random_diagram(seed, decisions=1)
    [sensor] = [node for node in document["nodes"] if node["id"] == "S0"]
    belief = af.infer(document, ["S0"]).posteriors["S0"]
    document["question"] = {"evidence": {"S0": max(sensor["states"], key=belief.get)}}
    best = af.solve(document).expected_utility + af.select(document).sets[0].net
    assert af.solve(expand(af.load(document))).expected_utility == pytest.approx(best)


@needs_shared
def test_each_sensor_is_read_at_its_own_time():
    model = af.load(PROBLEMS / "girder_step_by_step.json")
    best = af.solve(model).expected_utility + af.select(model).sets[0].net
    assert af.solve(expand(model)).expected_utility == pytest.approx(best)


@needs_shared
def test_a_test_that_the_diagram_buys_is_not_drawn_twice():
    document = af.load(CORPUS / "pgmx/ID-CEA-test-2therapies.pgmx").document.as_data()
    next(node for node in document["nodes"] if node["id"] == "Test")["sensor"] = {"cost": 150}
    with pytest.raises(af.InputError, match="paid for twice"):
        expand(af.load(document))


def test_pyagrum_agrees_with_select(tmp_path):
    document = oracle.random_diagram(3, sensors=5, decisions=1, constraints=False)
    best = af.solve(document).expected_utility + af.select(document).sets[0].net
    assert solved_by_pyagrum(document, tmp_path) == pytest.approx(best)


def small(**sensor):
    binary = {"kind": "chance", "states": ["a", "b"]}
    return {
        "nodes": [
            binary | {"id": "Buy_S", "table": [[0.5, 0.5]], "sensor": {"status": "excluded"}},
            {"id": "Act", "kind": "decision", "states": ["a", "b"]},
            binary | {"id": "S", "parents": ["Buy_S"], "outcomes": ["a", "b"]} | sensor,
            {"id": "Pay", "kind": "utility", "parents": ["Buy_S", "Act"], "table": [8, 0, 0, 8]},
        ]
    }


def test_new_nodes_keep_clear_of_the_models_ids():
    expanded = expand(af.load(small(sensor={"cost": 1, "dropout": 0.5})))
    assert expanded.ids[4:] == ["Buy_S_2", "Reading_S", "Cost_S"]
    assert af.solve(expanded).expected_utility == pytest.approx(0.5 * 8 + 0.5 * 4 - 1)


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (small(sensor={}, parents=["Act"]), "'S' cannot be read before 'Act'"),
        (small(sensor={"status": "required", "requires": ["Buy_S"]}), "constraint on 'S'"),
        ({"nodes": small()["nodes"][:1]}, "a decision and a utility"),
    ],
)
def test_what_cannot_be_expanded_is_refused(document, words):
    with pytest.raises(af.InputError, match=words):
        expand(af.load(document))
