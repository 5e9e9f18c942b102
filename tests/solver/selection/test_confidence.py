"""The 5% risk of a `confident` ranking, calibrated on many models against enumeration.

The claim is that a set better by more than the tolerance is lost with a chance of at most 5%. The
models have many weak sensors, so that dozens of sets lie close to the last one that is ranked.
"""

import numpy as np
from scipy.stats import binom

import activefusion_solver as af
from activefusion_solver.effort import WorkBudget
from activefusion_solver.examples.generators import independent_sensors
from activefusion_solver.search.bounds import SampledBounds
from activefusion_solver.value.kinds import valuer_for
from activefusion_solver.value.schema import ValueOptions
from tests.solver.spying import spy

RISK = 0.05
TOLERANCE = 0.002


def most_failures(trials):
    """A true risk of 5% exceeds this number of failures less than once in a hundred."""
    return binom.ppf(0.99, trials, RISK)


def weak_sensors(seed, count):
    return independent_sensors(seed, count, 2 + seed % 2, states=3)


def every_set(document):
    """Return each set's EVSI and cost, from its whole joint table."""
    hypothesis, *sensors, _, utility = document["nodes"]
    prior = np.array(hypothesis["table"][0])
    payoffs = np.reshape(utility["table"], (len(prior), -1))
    sets = {frozenset(): (prior[:, None], 0.0)}
    for sensor in sensors:
        for names, (joint, cost) in list(sets.items()):
            larger = np.einsum("ta,tb->tab", joint, sensor["table"]).reshape(len(prior), -1)
            sets[names | {sensor["id"]}] = larger, cost + sensor["sensor"]["cost"]
    return {
        names: ((payoffs.T @ joint).max(axis=0).sum() - (prior @ payoffs).max(), cost)
        for names, (joint, cost) in sets.items()
    }


def test_a_confident_ranking_seldom_loses_a_better_set(monkeypatch):
    models, failures = 150, 0
    bounds = spy(monkeypatch, SampledBounds, "upper")
    for seed in range(models):
        document = weak_sensors(seed, 8)
        nets = {names: evsi - cost for names, (evsi, cost) in every_set(document).items()}
        bounds.clear()
        found = af.select(
            document, top=3, method="sampled", tolerance=TOLERANCE, seed=seed, time_limit=None
        )
        assert (found.optimality, found.search) == ("confident", "branch and bound")
        assert bounds

        ranked = {frozenset(row.sensors) for row in found.sets}
        worst_ranked = min(nets[names] for names in ranked)
        best_left_out = max(net for names, net in nets.items() if names not in ranked)
        lost_a_set = best_left_out > worst_ranked + TOLERANCE * found.perfect_information
        if lost_a_set or found.upper_bound < max(nets.values()):
            failures += 1
    assert failures <= most_failures(models)


def test_a_sampled_bound_is_too_low_no_more_often_than_its_risk():
    """A ranking can survive bad bounds by luck, so the bounds are calibrated by themselves too."""
    models, failures = 300, 0
    for seed in range(models):
        document = weak_sensors(seed, 6)
        options = ValueOptions(method="sampled", seed=seed)
        valuer = valuer_for(af.load(document), options, WorkBudget())
        evsi, _ = every_set(document)[frozenset(valuer.catalogue.names)]
        estimate = valuer.sample.estimate(valuer.catalogue.everything, rough=True, risk=RISK)
        if evsi > estimate.gross + estimate.margin:
            failures += 1
    assert failures <= most_failures(models)
