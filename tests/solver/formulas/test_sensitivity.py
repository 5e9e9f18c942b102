"""Sweeps, tornados and uncertainty analyses of named parameters, against closed forms."""

import numpy as np
import pytest
from scipy import stats

import activefusion_solver as af
from activefusion_solver.value import fixed_policy
from activefusion_solver.value.drawn_strategies import DrawnStrategies
from tests.shared_files import PROBLEMS, needs_shared
from tests.solver.explanation.problems import random_problem
from tests.solver.formulas.models import pump, pump_net, with_formulas


def test_a_sweep_finds_a_parameters_thresholds_and_stops_where_a_cell_would_be_impossible():
    price, hit = af.sweep(pump(), "price", high=60), af.sweep(pump(), "hit")
    assert [(own.high, own.sensors) for own in price.ranges] == [
        (pytest.approx(45), ["Vibration"]),
        (60, []),
    ]
    assert (hit.values[0], hit.values[-1]) == (0, 1)
    assert pump_net(hit=hit.ranges[-1].low) == pytest.approx(0, abs=1e-5)
    with pytest.raises(af.InputError, match="'hit' is 2"):
        af.sweep(pump(), "hit", high=2)
    with pytest.raises(af.InputError, match="Did you mean 'price'"):
        af.sweep(pump(), "prise")


def test_a_map_gives_the_best_set_at_each_pair_of_values():
    chart = af.sweep(pump(), "prior", against="price", against_high=61, steps=7).map
    nets = pump_net(prior=np.array(chart.x), price=np.array(chart.y)[:, None])
    bought = [[bool(chart.sets[place]) for place in row] for row in chart.best]
    assert bought == (nets > 1e-9).tolist()
    assert len(chart.sets) == 2


def test_varying_a_cell_that_holds_a_formula_changes_that_cell_alone():
    cells = ["P(Vibration=low | Fault=yes)", "U(Payoff | Fault=no, Action=repair)", "cost_scale"]
    plain = af.load(pump()).document.model_copy(update={"parameters": []})
    assert af.tornado(pump(), vary=cells).bars == af.tornado(plain, vary=cells).bars


def test_a_tornado_prefers_parameters_and_takes_their_ranges_from_distributions():
    document = pump(prior={"distribution": "beta(10, 90)"}, unused={"value": 1})
    bars = {str(bar.parameter): bar for bar in af.tornado(document).bars}
    assert bars.keys() == {"prior", "hit", "price", "repair", "P(Vibration=high | Fault=no)"}
    assert (bars["prior"].low, bars["prior"].high) == pytest.approx(
        stats.beta(10, 90).interval(0.95)
    )
    assert (bars["hit"].low, bars["repair"].high) == pytest.approx((0.88, 120))
    for name in ("prior", "hit", "price", "repair"):
        assert bars[name].net_at_low == pytest.approx(pump_net(**{name: bars[name].low}))


def test_the_mean_of_a_fixed_policy_is_not_its_value_where_it_is_not_linear():
    """Repairing on "high" gains 0.09 loss - 0.27 repair over waiting, and E[x²] is 1 + 0.25."""
    document = pump(x={"distribution": "normal(1, 0.5)"}, loss={"value": "=800 * x^2"})
    best = af.uncertainty(document, draws=40_000).sets[0]
    assert (best.net, best.mean_net) == (pytest.approx(40), pytest.approx(58, abs=1.2))


def test_a_parameter_that_the_call_sets_is_not_drawn():
    document = pump(prior={"distribution": "beta(10, 90)"}, price={"distribution": "uniform(4, 6)"})
    result = af.uncertainty(document, parameters={"prior": 0.12})
    assert result.parameters == ["price"]
    assert result.sets[0].mean_net == pytest.approx(pump_net(prior=0.12), abs=0.2)
    [bar] = af.tornado(document, parameters={"prior": 0.5}, vary=["prior"]).bars
    assert (bar.low, bar.high) == pytest.approx((0.4, 0.6))
    with pytest.raises(af.InputError, match="set in the call is not drawn"):
        af.uncertainty(document, parameters={"prior": 0.12, "price": 5})


def test_changes_of_strategy_are_counted_though_large_rivals_are_sampled(monkeypatch):
    """A second alarm pays in some draws, and the pair of them is too large to score exactly."""
    document = pump(level={"distribution": "uniform(0, 40)"})
    document["nodes"].append(document["nodes"][1] | {"id": "Heat", "sensor": {"cost": "=level"}})
    exact = af.uncertainty(document, draws=40)
    monkeypatch.setattr(DrawnStrategies, "batch_size", lambda self: 0)
    monkeypatch.setattr(fixed_policy, "_MOST_CELLS", 4)
    rough = af.uncertainty(document, draws=40)
    assert any("estimates" in note for note in rough.notes)
    assert 0 < rough.strategy_changes == pytest.approx(exact.strategy_changes)


def test_findings_weight_the_draws():
    """A sound twin turns a uniform prior into beta(1, 2), whose mean is 1/3."""
    document = pump(prior={"value": 0.1, "distribution": "uniform(0, 1)"})
    document["nodes"].append(document["nodes"][0] | {"id": "Twin"})
    result = af.uncertainty(document, draws=40_000, evidence={"Twin": "no"})
    [read] = [own for own in result.sets if own.sensors]
    assert read.mean_net == pytest.approx(0.9 * 700 / 3 - 0.2 * 100 * 2 / 3 - 5, rel=0.015)


@pytest.mark.parametrize("seed", range(12))
def test_draws_solved_one_by_one_agree_with_draws_solved_at_once(seed, monkeypatch):
    document, options = random_problem(seed)
    for node in document["nodes"]:
        node.get("sensor", {}).pop("dropout", None)
    written = with_formulas(document, seed, spread=1.5)
    gates = {node["id"]: node for node in document["nodes"] if "noisy_max" in node}
    written["nodes"] = [gates.get(node["id"], node) for node in written["nodes"]]
    if seed % 3 == 1 and "target" not in options:
        written["risk_tolerance"] = 30
    options |= {"draws": 8, "top": 16, "time_limit": None}
    together = af.uncertainty(written, **options)
    monkeypatch.setattr(DrawnStrategies, "batch_size", lambda self: 0)
    apart = af.uncertainty(written, **options)

    def figures(result):
        return sorted((own.mean_net, own.expected_regret) for own in result.sets)

    assert np.array(figures(apart)) == pytest.approx(np.array(figures(together)), abs=1e-7)
    assert apart.strategy_changes == pytest.approx(together.strategy_changes)


def test_an_impossible_draw_is_refused_with_its_parameter_and_how_often():
    with pytest.raises(af.InputError, match=r"'Vibration'.* of 10,000 draws \(1[56]%\) of 'hit'"):
        af.uncertainty(pump(hit={"distribution": "normal(0.9, 0.1)"}), draws=10_000)


@needs_shared
def test_the_best_strategy_changes_far_more_often_than_the_best_set():
    result = af.uncertainty(PROBLEMS / "two_therapies.json", draws=10_000)
    assert result.sets[0].sensors == ["Test1"]
    assert result.sets[0].chance_best > 0.95
    assert result.strategy_changes == pytest.approx(0.40, abs=0.02)
