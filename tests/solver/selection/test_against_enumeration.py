"""Every search against the ranking of all subsets."""

import pytest

import activefusion_solver as af
from activefusion_solver.search import branch_and_bound, set_search
from activefusion_solver.search.bounds import AffordableBounds, Bounds, SampledBounds
from activefusion_solver.search.local_search import LocalSearch
from tests import oracle
from tests.solver.questions import random_question
from tests.solver.spying import spy


def cases(seeds):
    """Yield a document, its options and the true ranking; check clashes on the way."""
    for seed in seeds:
        document, options = random_question(seed, sensors=5, hidden=2)
        options |= [{}, {"max_size": 2}, {"budget": 4.0}][seed // 6 % 3]
        if truth := oracle.ranking(document, **options):
            yield document, options, truth
        else:
            with pytest.raises(af.InputError) as caught:
                af.select(document, **options)
            assert caught.value.code == "constraints_clash"


def figures(sets):
    return [figure for s in map(dict, sets) for figure in (s["net"], s["cost"], len(s["sensors"]))]


@pytest.mark.parametrize("route", ["at once", "after local search", "with few bounds"])
@pytest.mark.usefixtures("without_a_grid")
def test_branch_and_bound_proves_the_true_ranking(route, monkeypatch):
    if route == "after local search":
        monkeypatch.setattr(set_search, "proof_is_quick", lambda _: False)
    if route == "with few bounds":
        monkeypatch.setattr(set_search, "exact_bounds_are_affordable", lambda *_: False)
        monkeypatch.setattr(branch_and_bound, "_WORTH_ONE_PASS", 1)
    climbs = spy(monkeypatch, LocalSearch, "start")
    few_bounds = spy(monkeypatch, AffordableBounds, "upper")
    passes = spy(monkeypatch, Bounds, "completions")
    for document, options, truth in cases(range(72 if route == "at once" else 36)):
        found = af.select(document, top=6, **options)
        assert (found.optimality, found.search) == ("proven", "branch and bound")
        assert figures(found.sets) == pytest.approx(figures(truth[:6]), abs=1e-8)
        assert found.upper_bound == pytest.approx(truth[0]["net"], abs=1e-8)
    assert bool(climbs) == (route != "at once")
    assert bool(few_bounds) == bool(passes) == (route == "with few bounds")


@pytest.mark.parametrize("route", ["sampled", "local search", "greedy"])
@pytest.mark.usefixtures("without_a_grid")
def test_inexact_searches_come_close_and_heuristics_claim_no_proof(route, monkeypatch):
    how = {"sampled": {"method": "sampled"}, "greedy": {"search": "greedy", "m": 5}}.get(route, {})
    if route == "local search":
        monkeypatch.setattr(set_search, "proof_is_quick", lambda _: False)
        monkeypatch.setattr(set_search.SetSearch, "_branch", lambda *_: None)
        monkeypatch.setattr(set_search.SetSearch, "_branch_on_net_bound", lambda *_: False)
    sampled_bounds = spy(monkeypatch, SampledBounds, "upper")
    for document, options, truth in cases(range(36)):
        found = af.select(document, top=3, **options, **how)
        nets = {frozenset(row["sensors"]): row["net"] for row in truth}
        best = nets[frozenset(found.sets[0].sensors)]
        assert best >= truth[0]["net"] - 0.01 * found.perfect_information - 1e-9
        assert found.upper_bound >= truth[0]["net"] - 1e-9
        assert all(frozenset(chosen.sensors) in nets for chosen in found.sets)
        if route != "sampled":
            assert (found.optimality, found.search) == ("unproven", route)
    assert bool(sampled_bounds) == (route == "sampled")
