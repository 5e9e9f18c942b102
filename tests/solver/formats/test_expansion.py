"""The expanded diagram has the same optimum as the search over sensor sets."""

import pyagrum as gum
import pytest

import activefusion_solver as af
from activefusion_solver.formats.expansion import expand
from tests import oracle
from tests.oracle.decisions import sensors_of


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
    for node in document["nodes"]:
        if node["kind"] == "decision":  # `before` places only the sensors that have no such arc.
            node["parents"] = [name for name in node["parents"] if name not in sensors_of(document)]
    limits = {"budget": 2.5, "max_size": 1 + seed % 2}
    asked = {"before": oracle.decision_order(document)[-1]}
    asked["evidence"] = oracle.random_evidence(document, seed)
    best = oracle.expected_utility(document, asked["evidence"])
    best += oracle.ranking(document, **limits, **asked)[0]["net"]
    af.save(document | {"question": limits | asked}, path := tmp_path / "all.net", expanded=True)
    assert af.solve(path).expected_utility == pytest.approx(best)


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
