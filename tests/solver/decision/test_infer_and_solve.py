import numpy as np
import pytest

import activefusion_solver as af
from tests import oracle
from tests.oracle.sensors import with_status
from tests.solver.diagrams import chance, decision, faults_and_repairs, pump, utility


@pytest.mark.parametrize("seed", range(60))
def test_posteriors_match_enumeration(seed):
    document = oracle.random_diagram(seed, decisions=0)
    evidence = oracle.random_evidence(document, seed)
    found = af.infer(document, evidence=evidence).posteriors
    for node, expected in oracle.posteriors(document, evidence).items():
        assert found[node] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("seed", range(80))
def test_expected_utility_matches_enumeration(seed):
    document = oracle.random_diagram(seed, decisions=1 + seed % 3)
    evidence = oracle.random_evidence(document, seed)
    required = with_status(document, "required")
    expected = oracle.expected_utility(document, evidence, required)
    solution = af.solve(document, evidence)
    assert solution.expected_utility == pytest.approx(expected - oracle.cost(document, required))
    for policy in solution.policy.values():
        earned = sum(r.probability * r.expected_utilities[r.action] for r in policy.rules)
        assert earned == pytest.approx(solution.expected_utility)


def test_the_pump_waits_until_it_vibrates():
    assert af.solve(pump()).policy["Action"].options == pytest.approx({"repair": -100, "wait": -80})
    assert af.solve(pump(), {"Vibration": "high"}).policy["Action"].rules[0].action == "repair"


def test_an_open_decision_follows_its_policy_and_says_so():
    result = af.infer(pump(), ["Action"], {"Vibration": "high"})
    assert result.posteriors == {"Action": {"repair": 1, "wait": 0}}
    assert "best policy" in result.notes[0]


def test_an_open_order_is_the_documents_and_says_so():
    solution = af.solve(faults_and_repairs(10))
    assert list(solution.policy) == [f"Repair{i}" for i in range(10)]
    assert solution.expected_utility == pytest.approx(-800)
    assert "document's order" in solution.notes[0]


def test_a_noisy_or_of_thirty_causes_is_not_expanded():
    causes = [chance(f"C{i}", [], [[0.1, 0.9]]) for i in range(30)]
    gate = {"links": [[[0.5, 0.5], [0, 1]]] * 30, "leak": [0.01, 0.99]}
    alarm = chance("Alarm", [c["id"] for c in causes], None, noisy_max=gate)
    model = af.load({"nodes": [*causes, alarm]})
    assert af.infer(model).posteriors["Alarm"]["no"] == pytest.approx(0.99 * 0.95**30)
    quiet = af.infer(model, evidence={"Alarm": "no"}).posteriors
    assert quiet["C7"]["yes"] == pytest.approx(0.05 / 0.95)


def test_a_thousand_findings_do_not_underflow():
    readings = [chance(f"S{i}", ["T"], [[0.1, 0.9], [0.1001, 0.8999]]) for i in range(1000)]
    model = {"nodes": [chance("T", [], [[0.5, 0.5]]), *readings]}
    found = af.infer(model, ["T"], {reading["id"]: "yes" for reading in readings})
    assert found.posteriors["T"]["yes"] == pytest.approx(1 / (1 + np.float64(1.001) ** 1000))


def test_impossible_evidence_names_only_the_findings_that_clash():
    copy = [[1, 0], [0, 1]]
    nodes = [chance("A", [], [[0.5, 0.5]]), chance("B", ["A"], copy), chance("C", [], [[0.5, 0.5]])]
    with pytest.raises(af.InputError, match="'A = yes' and 'B = no' cannot occur") as caught:
        af.infer({"nodes": nodes}, evidence={"C": "no", "A": "yes", "B": "no"})
    assert caught.value.code == "impossible_evidence"


def test_evidence_downstream_of_an_open_decision_is_refused():
    nodes = [
        decision("D"),
        chance("E", ["D"], [[0.9, 0.1], [0.2, 0.8]]),
        utility("U", ["E"], [1, 0]),
    ]
    with pytest.raises(af.InputError, match="Fix 'D'"):
        af.solve({"nodes": nodes}, {"E": "yes"})
    assert af.solve({"nodes": nodes}, {"E": "yes", "D": "no"}).expected_utility == 1
