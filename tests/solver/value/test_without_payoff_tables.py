"""The valuers for diagrams without payoff tables, against the plain enumerator."""

import numpy as np
import pytest

import activefusion_solver as af
from activefusion_solver import effort
from activefusion_solver.decision import clusters, terms
from activefusion_solver.effort import WorkBudget
from activefusion_solver.search.sets import members, only
from activefusion_solver.value import untabulated
from activefusion_solver.value.additive import problem as additive_problem
from activefusion_solver.value.additive import reduction as additive_reduction
from activefusion_solver.value.additive import valuer as additive
from activefusion_solver.value.additive.valuer import AdditiveValuer
from activefusion_solver.value.kinds import valuer_for
from activefusion_solver.value.many_decisions import fitted_policies, local_policies
from activefusion_solver.value.many_decisions.valuer import ManyDecisionsValuer
from activefusion_solver.value.schema import ValueOptions
from activefusion_solver.value.staged import problem as staged_problem
from activefusion_solver.value.staged import valuer as staged
from activefusion_solver.value.staged.valuer import StagedValuer
from tests import oracle
from tests.solver.questions import random_question

UNTABULATED = [(clusters, "MAX_HYPOTHESIS_STATES", 0)]
MANY_DECISIONS = [
    *UNTABULATED,
    (untabulated, "_MANY_LINKED_HYPOTHESES", 1),
    (fitted_policies, "_MOST_DRAWS", 2**13),
]
STAGED = [
    *UNTABULATED,
    (untabulated, "_is_additive", lambda _: False),
    (effort, "IN_A_PROOF", 0),
    (staged, "_FIRST_LEAVES", 1),
    (staged, "MAX_DRAWS", 2**13),
    (staged_problem, "_FEWEST_OUTCOMES", 2),
]
KINDS = {
    "terms": (AdditiveValuer, [*UNTABULATED, (terms, "_MOST_STATES_IN_ONE_TERM", 0)]),
    "boosted terms": (
        AdditiveValuer,
        [
            *UNTABULATED,
            (terms, "_MOST_STATES_IN_ONE_TERM", 0),
            (additive_reduction, "_RARE", 0),
            (additive_problem, "_MOST_CASES_TABULATED", 2),
        ],
    ),
    "pooled policies": (ManyDecisionsValuer, [*MANY_DECISIONS, (additive_reduction, "_RARE", 0)]),
    "local policies": (
        ManyDecisionsValuer,
        [*MANY_DECISIONS, (fitted_policies, "_WIDE_REACH", 2), (local_policies, "_MOST_CELLS", 8)],
    ),
    "stages": (StagedValuer, STAGED),
}


def questions():
    for seed in range(96):
        if seed % 3 != 1:
            yield seed, *random_question(seed)
        if seed < 40:
            yield seed, oracle.random_timed_diagram(seed), {}


def valuers(kind, monkeypatch, count, **more):
    """Yield the first random questions that go to a kind of valuer, with all their sensors."""
    valuer_class, settings = KINDS[kind]
    for setting in settings:
        monkeypatch.setattr(*setting)
    for seed, document, options in questions():
        if options.get("evidence", {}).keys() >= set(oracle.decision_order(document)):
            continue
        asked = ValueOptions(seed=seed, **options, **more)
        valuer = valuer_for(af.load(document), asked, WorkBudget())
        if type(valuer) is valuer_class and valuer.catalogue.offered:

            def truth(sensors, document=document, options=options, valuer=valuer):
                return oracle.gross(document, valuer.catalogue.names_in(sensors), **options)

            yield valuer, truth
            if not (count := count - 1):
                return
    raise AssertionError(f"Too few questions went to {valuer_class.__name__}.")


@pytest.mark.parametrize("kind", ["terms", "boosted terms", "stages"])
def test_exact_values_and_gains(kind, monkeypatch):
    for valuer, truth in valuers(kind, monkeypatch, 60 if kind == "stages" else 30):
        everything = valuer.catalogue.offered
        last = members(everything)[-1]
        whole, rest = truth(everything), truth(everything ^ only(last))
        assert valuer.evsi(everything) == pytest.approx(whole, abs=1e-9)
        assert whole <= valuer.evpi.gross + 1e-9
        assert valuer.gains(everything ^ only(last), [last]) == [
            pytest.approx(whole - rest, abs=1e-9)
        ]


@pytest.mark.parametrize("kind", KINDS)
def test_intervals_hold_the_truth_and_estimates_are_not_flattered(kind, monkeypatch):
    errors, held = [], 0
    for valuer, truth in valuers(kind, monkeypatch, 30, method="sampled", tolerance=0.03):
        everything = valuer.catalogue.offered
        true = truth(everything)
        for found in (valuer.values([everything])[0], valuer.sample.estimate(everything)):
            assert found.method == "sampled"
            held += (
                found.only_above - found.margin - 1e-9 <= true - found.gross <= found.margin + 1e-9
            )
            errors.append((found.gross - true) / (valuer.scale or 1))
    assert held >= 55
    assert np.mean(errors) <= 3 * np.std(errors) / np.sqrt(30)


@pytest.mark.parametrize("kind", ["terms", "boosted terms"])
def test_a_sampled_evpi_agrees_with_the_exact_one(kind, monkeypatch):
    exact = [valuer.evpi.gross for valuer, _ in valuers(kind, monkeypatch, 30)]
    monkeypatch.setattr(additive, "_LARGEST_EXACT_EVPI", 0)
    monkeypatch.setattr(additive, "_STATES_DRAWN_FOR_EVPI", 0)
    found = [valuer.evpi for valuer, _ in valuers(kind, monkeypatch, 30)]
    assert sum(own.method == "sampled" for own in found) >= 5
    missed = [
        abs(own.gross - true) > own.margin + 1e-9 for own, true in zip(found, exact, strict=True)
    ]
    assert sum(missed) <= 2
