"""`uncertainty` scores, in each draw, the policy that is best for the mean tables."""

from copy import deepcopy

import numpy as np
import pytest
from activefusion_solver.search.valuer import SetValuer
from scipy import stats

import activefusion_solver as af
from activefusion_solver.value import fixed_policy
from activefusion_solver.value.fixed_policy import FixedPolicies, PolicyScores
from activefusion_solver.value.reduction import reduce_diagram
from activefusion_solver.value.schema import ValueOptions
from tests import oracle
from tests.oracle.decisions import utility_of_policy
from tests.shared_files import FAULTS, needs_shared
from tests.solver.explanation.problems import ALARM, random_problem


def test_chances_and_regrets_match_the_beta_distribution():
    document = deepcopy(ALARM)
    document["nodes"][0]["sample_size"] = 20
    result = af.uncertainty(document, draws=600)
    priors = stats.beta(2, 18).ppf(np.linspace(0, 1, 2001)[1::2])
    # On the mean tables it is best to wait, or to repair on an alarm. That gains 700 if the alarm
    # is true, with chance 0.9, and loses 100 if it is false, with chance 0.2.
    nets = 630 * priors - 20 * (1 - priors) - 5
    bought, skipped = result.sets
    assert (bought.sensors, result.uncertain, result.optimality) == (
        ["Vibration"],
        ["Fault"],
        "proven",
    )
    assert bought.chance_best == pytest.approx((nets > 0).mean(), abs=result.margin)
    assert bought.expected_regret == pytest.approx((-nets).clip(min=0).mean(), abs=0.2)
    assert skipped.expected_regret == pytest.approx(nets.clip(min=0).mean(), rel=0.08)


@pytest.mark.parametrize("seed", range(6))
def test_with_vast_samples_the_best_set_has_no_regret(seed):
    document, options = random_problem(seed)
    result = af.uncertainty(document, 1e12, draws=5, **options)
    best = oracle.ranking(document, **options)[0]
    assert result.sets[0].mean_net == pytest.approx(best["net"], abs=1e-2)
    assert result.sets[0].expected_regret == pytest.approx(0, abs=1e-2)
    assert result == af.uncertainty(document, 1e12, draws=5, **options)


def test_uncertainty_needs_a_sample_size():
    with pytest.raises(af.InputError, match="sample_size"):
        af.uncertainty(ALARM)


def test_sampled_draws_agree_with_exact_ones_and_say_so():
    exact, sampled = (af.uncertainty(ALARM, 50, draws=8, method=m) for m in ("exact", "sampled"))
    assert sampled.sets[0].mean_net == pytest.approx(exact.sets[0].mean_net, rel=0.02)
    assert sampled.optimality == "unproven"
    assert any("estimates" in note for note in sampled.notes)


@needs_shared
def test_a_coin_toss_is_never_worth_reading():
    result = af.uncertainty(FAULTS / "worthless_sensor.json")
    nothing, coin = result.sets
    assert (nothing.sensors, nothing.chance_best, nothing.expected_regret) == ([], 1, 0)
    assert (coin.sensors, coin.mean_net) == (["Coin"], pytest.approx(-3))


def shaken(document, seed):
    """The same diagram with other probabilities, and the same zeros."""
    rng, other = np.random.default_rng(seed), deepcopy(document)
    for node in other["nodes"]:
        if node["kind"] == "chance" and "table" in node:
            table = np.array(node["table"]) * rng.uniform(0.2, 1, np.shape(node["table"]))
            node["table"] = (table / table.sum(axis=1, keepdims=True)).tolist()
    return other


def scores_of(believed, actual):
    options = ValueOptions()
    mean, drawn = (
        SetValuer(reduce_diagram(af.load(d), options), options) for d in (believed, actual)
    )
    return drawn, PolicyScores(FixedPolicies(mean), drawn, np.random.default_rng(0))


@pytest.mark.parametrize("seed", range(24))
def test_a_fixed_policy_scores_as_by_enumeration(seed, monkeypatch):
    believed = oracle.random_diagram(seed, constraints=False)
    if seed % 4 == 0:
        believed = oracle.random_timed_diagram(3 * seed)
    actual = shaken(believed, seed)
    valuer, scores = scores_of(believed, actual)
    sensors = valuer.problem.market.names[seed % 2 :]
    mask = valuer.problem.market.mask(sensors)
    informed, blind = (utility_of_policy(believed, actual, read) for read in (sensors, []))
    expected = informed - blind
    assert scores.gross(mask).gross == pytest.approx(expected, abs=1e-9)
    assert expected <= valuer.exact(mask) + scores.lapse() + 1e-9
    monkeypatch.setattr(fixed_policy, "_MOST_CELLS", 0)
    sampled = scores_of(believed, actual)[1].gross(mask)
    assert sampled.method == "sampled" or valuer.problem.questions is None or not expected
    assert sampled.gross == pytest.approx(expected, abs=1)


def test_no_set_is_better_on_average_than_on_the_mean_tables():
    """Expected utility is linear in each row, so a fixed policy's mean is its value on the mean."""
    result = af.uncertainty(af.example("test-panel"), 200, draws=100, top=3)
    assert result.optimality == "proven"
    for prospect in result.sets:
        low, high = prospect.net_range
        assert prospect.mean_net == pytest.approx(prospect.net, abs=(high - low) / 10)
