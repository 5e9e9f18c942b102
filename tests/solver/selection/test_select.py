from itertools import combinations

import numpy as np
import pytest

import activefusion_solver as af
from activefusion_solver.errors import StoppedError
from activefusion_solver.examples.generators import independent_sensors, paper_style
from activefusion_solver.search.bounds import AffordableBounds, Bounds, SampledBounds
from activefusion_solver.search.independent_parts import IndependentParts
from activefusion_solver.search.local_search import LocalSearch
from activefusion_solver.value import common_sample, sample_batch
from tests import oracle
from tests.solver.diagrams import chance, decision, faults_and_repairs, pump, sensor_ids, utility
from tests.solver.spying import spy

COIN = [[0.5, 0.5]]


def parity(decoys, cost=2.0):
    """T is the parity of A, B and C; each decoy is a weak look at T."""
    odd = [[1, 0] if number.bit_count() % 2 else [0, 1] for number in range(8)]
    weak = [[0.62, 0.38], [0.38, 0.62]]
    return {
        "nodes": [
            *(chance(name, [], COIN, sensor={"cost": 1}) for name in "ABC"),
            chance("T", list("ABC"), odd),
            *(chance(f"O{i}", ["T"], weak, sensor={"cost": cost + i / 50}) for i in range(decoys)),
            decision("D"),
            utility("U", ["T", "D"], [100, 0, 0, 100]),
        ]
    }


def two_sensors(first, second, **top):
    document = pump()
    vibration = document["nodes"][1]
    document["nodes"][1:2] = [
        vibration | {"id": "A", "sensor": first},
        vibration | {"id": "B", "sensor": second},
    ]
    return document | top


def test_the_empty_set_is_ranked_too():
    found = af.select(pump())
    assert [(s.sensors, s.net) for s in found.sets] == [(["Vibration"], pytest.approx(40)), ([], 0)]
    assert (found.optimality, found.perfect_information) == ("proven", pytest.approx(70))


@pytest.mark.parametrize(("decoys", "cost"), [(40, 2.0), (120, 0.05)])
@pytest.mark.usefixtures("without_a_grid")
def test_sensors_that_only_work_together_are_found(decoys, cost, monkeypatch):
    climbs = spy(monkeypatch, LocalSearch, "start")
    best, second, *_ = af.select(parity(decoys, cost)).sets
    assert (best.sensors, best.net) == (["A", "B", "C"], pytest.approx(47))
    assert second.idle == ["O0"]
    assert climbs


def test_separate_faults_are_searched_apart(monkeypatch):
    bounded = spy(monkeypatch, IndependentParts, "shortfall")
    document = faults_and_repairs(10)
    extra = [node for node in document["nodes"] if "sensor" in node]
    for cost in (6, 30, 40):
        document["nodes"] += [
            n | {"id": f"{n['id']}@{cost}", "sensor": {"cost": cost}} for n in extra
        ]
    one_pump = {
        "nodes": [node for node in document["nodes"] if node["id"].split("@")[0][-1] == "0"]
    }
    found = af.select(document)
    assert found.optimality == "proven"
    assert {len(parts.parts) for parts, *_ in bounded} == {10}
    assert found.sets[0].net == pytest.approx(10 * oracle.ranking(one_pump)[0]["net"])


def test_sampled_bounds_find_the_proven_best(monkeypatch):
    bounds = spy(monkeypatch, SampledBounds, "upper")
    model = af.load(paper_style(3, 13, 3))
    proven, sampled = af.select(model), af.select(model, method="sampled")
    assert (proven.optimality, sampled.optimality) == ("proven", "confident")
    assert bounds
    shortfall = proven.sets[0].net - af.voi(model, sampled.sets[0].sensors, "exact").net
    assert shortfall <= 0.005 * proven.perfect_information


def test_anything_resting_on_clt_is_unproven():
    found = af.select(paper_style(1, 6), method="clt")
    assert (found.optimality, found.sets[0].interval) == ("unproven", None)


def test_ties_go_to_the_cheaper_then_the_smaller_set():
    document = two_sensors({"cost": 2}, {"cost": 1})
    network = {"nodes": document["nodes"][:3]}
    found = af.select(network, target="Fault", objective="information", max_size=1)
    assert [s.sensors for s in found.sets] == [["B"], ["A"], []]
    assert found.sets[1].tied_with_best
    assert found.sets[0].net == found.sets[0].gross
    with pytest.raises(af.InputError, match="stakes"):
        af.select(network, target="Fault")


def test_costs_that_add_up_to_the_budget_fit_it():
    assert len(af.select(two_sensors({"cost": 0.1}, {"cost": 0.2}), budget=0.3).sets) == 4


@pytest.mark.parametrize(
    ("document", "limits", "clash"),
    [
        (two_sensors({"status": "required", "cost": 9}, {}), {"budget": 8}, "budget is 8"),
        (two_sensors({"status": "required", "requires": ["B"]}, {}), {"max_size": 1}, "max_size"),
        (
            two_sensors({"status": "required", "requires": ["B"]}, {"status": "excluded"}),
            {},
            "needs 'B'",
        ),
        (
            two_sensors(*[{"status": "required"}] * 2, exclusive=[["A", "B"]]),
            {},
            "exclusive with 'B'",
        ),
    ],
)
def test_constraints_that_clash_are_named(document, limits, clash):
    with pytest.raises(af.InputError, match=clash) as caught:
        af.select(document, **limits)
    assert caught.value.code == "constraints_clash"


def test_a_cancelled_search_gives_its_best_so_far_and_an_honest_bound():
    document = independent_sensors(1, 300, 3)
    reports = []

    def monitor(progress):
        reports.append(progress)
        return bool(progress.best.sets[0].sensors)

    found = af.select(document, monitor=monitor)
    assert found.cut_short
    assert found.optimality == "unproven"
    assert set(found.sets[0].sensors) <= set(sensor_ids(document))
    assert 0 < found.sets[0].net <= found.upper_bound <= found.perfect_information
    assert [r.fraction for r in reports] == sorted(r.fraction for r in reports)


def test_a_search_with_no_time_still_answers():
    found = af.select(independent_sensors(1, 50), time_limit=1e-9)
    assert (found.cut_short, found.optimality, found.sets[0].sensors) == (True, "unproven", [])


@pytest.mark.usefixtures("without_a_grid")
def test_the_same_seed_gives_the_same_answer():
    document = independent_sensors(2, 40, 3)
    first, second = (af.select(document, time_limit=None, top=3) for _ in range(2))
    assert first == second
    assert (first.search, first.sets[0].method) == ("local search", "sampled")


def test_the_best_pairs_of_many_sensors_are_proven(monkeypatch):
    passes = spy(monkeypatch, Bounds, "completions")
    document = independent_sensors(5, 24, 3)
    found = af.select(document, max_size=2)
    sets = [list(own) for size in range(3) for own in combinations(sensor_ids(document), size)]
    nets = [oracle.gross(document, own) - oracle.cost(document, own) for own in sets]
    assert found.optimality == "proven"
    assert [s.net for s in found.sets] == pytest.approx(sorted(nets, reverse=True)[:10])
    assert passes


def entangled():
    """Each sensor reads T and two of many hidden causes, so that all together are too dense."""
    rng = np.random.default_rng(0)
    causes = [chance(f"C{i}", [], [[1 / 8] * 8], list("abcdefgh")) for i in range(18)]
    sensors = [
        chance(f"S{a}-{b}", ["T", f"C{a}", f"C{b}"], rng.dirichlet([1, 1], 128).tolist(), sensor={})
        for a, b in rng.permutation(list(combinations(range(18), 2)))[:64]
    ]
    return {"nodes": [chance("T", [], COIN), *causes, *sensors], "targets": ["T"]}


@pytest.mark.usefixtures("without_a_grid")
def test_small_sets_are_found_where_all_sensors_together_are_too_dense(monkeypatch):
    adopted = spy(monkeypatch, AffordableBounds, "adopt")
    model = af.load(entangled())
    found = af.select(model, max_size=1, time_limit=None)
    alone = [af.voi(model, [name]).gross for name in model.ids if name.startswith("S")]
    assert found.optimality == "proven"
    assert found.sets[0].gross == pytest.approx(max(alone))
    assert [type(bounds) for bounds, _ in adopted] == [AffordableBounds]


def test_a_search_that_meets_too_dense_a_set_keeps_what_it_found(monkeypatch):
    monkeypatch.setattr(sample_batch, "LONGEST", 0)
    with pytest.raises(af.InputError, match="even sampling"):
        af.voi(entangled(), sensor_ids(entangled())[:30], "sampled")
    found = af.select(entangled(), stakes=100)
    assert (found.optimality, bool(found.sets[0].sensors)) == ("unproven", True)
    assert "too dense" in found.notes[0]


@pytest.mark.usefixtures("without_a_grid")
def test_a_search_stopped_before_any_draws_has_a_set_to_show(monkeypatch):
    def stop(*_):
        raise StoppedError

    monkeypatch.setattr(common_sample, "ImportanceSampler", stop)
    document = independent_sensors(1, 50)
    found = af.select(document)
    best = found.sets[0]
    assert (found.search, found.optimality, best.method) == ("local search", "unproven", "exact")
    assert best.net > 0
    assert best.gross == pytest.approx(oracle.gross(document, best.sensors))
