"""Many decisions that a risk tolerance ties together, against the plain enumerator."""

import numpy as np
import pytest

import activefusion_solver as af
from activefusion_solver import effort
from activefusion_solver.decision import clusters
from activefusion_solver.effort import WorkBudget
from activefusion_solver.examples.generators import field
from activefusion_solver.value import untabulated
from activefusion_solver.value.kinds import valuer_for
from activefusion_solver.value.many_decisions import tied_policies, tied_valuer
from activefusion_solver.value.schema import ValueOptions
from tests import oracle
from tests.oracle.risk import certain_equivalent
from tests.solver.diagrams import sensor_ids


@pytest.fixture
def _all_tied(monkeypatch):
    monkeypatch.setattr(clusters, "MAX_HYPOTHESIS_STATES", 0)
    monkeypatch.setattr(effort, "IN_A_PROOF", 0)
    monkeypatch.setattr(untabulated, "sequence_valuer", lambda _: None)
    monkeypatch.setattr(tied_valuer, "_MOST_PATHS_SOLVED", 0)


def tied_questions(count):
    """Yield random questions that go to the valuer of tied decisions, each with a true EVSI."""
    for seed in range(400):
        rng = np.random.default_rng(seed)
        document = field(seed, 2, 2) if seed % 8 == 0 else oracle.random_diagram(seed)
        document["risk_tolerance"] = float(rng.choice([5, 30, 300]))
        if seed % 16 == 0:  # One test comes too late for the first two plots.
            document["nodes"][10]["parents"] = ["O0_0"]
        evidence = oracle.random_evidence(document, seed)
        valuer = valuer_for(af.load(document), ValueOptions(evidence=evidence), WorkBudget())
        if type(valuer) is tied_valuer.TiedDecisionsValuer:
            blind = certain_equivalent(document, (), evidence)
            sensors = valuer.catalogue.offered & ~int(rng.choice([0, 1, 6]))
            read = valuer.catalogue.names_in(sensors)
            yield valuer, sensors, certain_equivalent(document, read, evidence) - blind
            if not (count := count - 1):
                return
    raise AssertionError("Too few questions went to the valuer of tied decisions.")


@pytest.mark.usefixtures("_all_tied")
@pytest.mark.parametrize("heeds_all", [True, False])
def test_brackets_hold_the_truth(heeds_all, monkeypatch):
    if not heeds_all:
        monkeypatch.setattr(tied_policies, "_WORK_FOR_A_DECISION", 0)
    shares = []
    for valuer, sensors, truth in tied_questions(40):
        found = valuer.describe(sensors, valuer.values([sensors])[0])
        low, high = found.interval
        assert -1e-9 <= low <= truth + 1e-9
        assert truth - 1e-9 <= high <= valuer.evpi.gross + 1e-9
        if truth > 1e-6:
            shares.append(found.gross / truth)
    assert len(shares) >= 15
    if heeds_all:
        assert np.median(shares) == pytest.approx(1)


@pytest.mark.usefixtures("_all_tied")
def test_the_best_set_of_a_small_field_is_found():
    document = field(3, 2, 2) | {"risk_tolerance": 200}
    nets = {
        frozenset(read): certain_equivalent(document, read) - oracle.cost(document, read)
        for read in oracle.sensors.feasible_sets(document)
    }
    found = af.select(document, top=1)
    assert frozenset(found.sets[0].sensors) == max(nets, key=nets.get)
    assert found.optimality == "unproven"
    assert found.upper_bound >= max(nets.values()) - nets[frozenset()]


@pytest.mark.usefixtures("still_clock")
def test_a_field_of_twenty_five_gets_a_set_that_surely_pays():
    document = field(0, 5, 5) | {"risk_tolerance": 200}
    found = af.select(document, top=1, max_size=2, time_limit=1)
    best = found.sets[0]
    assert set(best.sensors) < set(sensor_ids(document))
    assert (best.method, found.optimality) == ("grid", "unproven")
    assert best.net > 0
    assert "the best policy may gain more" in " ".join(found.notes)
