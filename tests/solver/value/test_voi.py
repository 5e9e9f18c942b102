import math
from statistics import NormalDist

import numpy as np
import pytest
from scipy.stats import binom

import activefusion_solver as af
from activefusion_solver.examples.generators import independent_sensors, paper_style
from activefusion_solver.value import exact
from activefusion_solver.value.sample_batch import SampleBatch
from benchmarks.peer import PaperModel
from tests.solver.diagrams import alike_alarms, chance, decision, pump, sensor_ids, utility
from tests.solver.spying import spy


def test_the_pump():
    value = af.voi(pump(), ["Vibration"])
    assert (value.gross, value.cost, value.net) == pytest.approx((45, 5, 40))
    assert (value.method, value.interval) == ("exact", (value.gross, value.gross))


def test_a_node_that_is_no_sensor_is_free():
    assert af.voi(pump(), ["Fault"]).net == pytest.approx(70)


def test_an_arc_into_the_decision_does_not_make_a_sensor_free():
    document = pump()
    document["nodes"][2]["parents"] = ["Vibration"]
    assert af.voi(document, ["Vibration"]).net == pytest.approx(40)
    del document["nodes"][1]["sensor"]
    assert af.voi(document, ["Fault"]).gross == pytest.approx(70 - 45)


@pytest.mark.parametrize(("states", "one_group"), [(2, False), (3, False), (3, True), (5, False)])
def test_exact_values_equal_pyagrums(states, one_group):
    document = paper_style(states, 10, states, one_group)
    sensors = sensor_ids(document)
    expected = PaperModel(document).gross(sensors)
    assert af.voi(document, sensors, "exact").gross == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("alarms", [(200, 0.01, 0.06, 0.02, 150), (30, 1e-6, 0.3, 0.001, 1e7)])
@pytest.mark.parametrize("method", ["auto", "sampled"])
def test_many_alike_alarms_and_a_rare_fault(alarms, method, monkeypatch):
    tallied = spy(monkeypatch, exact, "tally_table")
    count, prior, hit, false_alarm, loss = alarms
    rings = np.arange(count + 1)
    faulty = prior * binom.pmf(rings, count, hit)
    either = faulty + (1 - prior) * binom.pmf(rings, count, false_alarm)
    truth = min(1, prior * loss) - np.minimum(either, loss * faulty).sum()
    document = alike_alarms(*alarms)
    value = af.voi(document, sensor_ids(document), method)
    assert value.method == {"auto": "exact"}.get(method, method)
    assert bool(tallied) == (method == "auto")
    assert value.interval[0] - 1e-9 <= truth <= value.interval[1] + 1e-9


def test_a_thousand_sensors_are_sampled_to_the_tolerance(monkeypatch):
    by_logs = spy(monkeypatch, SampleBatch, "_likelihood_by_logs")
    document = independent_sensors(0, 1000, 3)
    value = af.voi(document, sensor_ids(document), tolerance=0.02)
    assert value.method == "sampled"
    assert by_logs
    assert 0 < value.interval[1] - value.interval[0] <= 0.04 * value.perfect_information
    with pytest.raises(af.InputError, match=r"memory.*sampled"):
        af.voi(document, sensor_ids(document), "exact")


def test_clt_is_the_normal_approximation_of_the_log_odds():
    document = alike_alarms(12, 0.5, 0.7, 0.3, 2)
    step = math.log(0.7 / 0.3)
    log_odds = NormalDist(12 * 0.4 * step, math.sqrt(12 * 4 * 0.21) * step)
    expected = 0.5 * (1 - 2 * log_odds.cdf(0))
    assert af.voi(document, sensor_ids(document), "clt").gross == pytest.approx(expected)


@pytest.mark.parametrize("states", [2, 3])
def test_clt_treats_a_decisive_reading_exactly(states):
    names = list("abc"[:states])
    prior = chance("T", [], [[1 / states] * states], names)
    model = {"nodes": [prior, chance("S", ["T"], np.eye(states).tolist(), names)]}
    assert af.voi(model, ["S"], "clt", target="T").gross == pytest.approx(1 - 1 / states)


def test_a_sensor_that_the_decision_affects_is_refused_by_name():
    effect = chance("Outcome", ["D"], [[0.9, 0.1], [0.2, 0.8]], sensor={"cost": 1})
    with pytest.raises(af.InputError, match="'Outcome' cannot be read before 'D'") as caught:
        af.voi({"nodes": [decision("D"), effect, utility("U", ["Outcome"], [1, 0])]}, ["Outcome"])
    assert caught.value.node == "Outcome"


@pytest.mark.parametrize(
    ("sensors", "options", "code"),
    [
        (["Vibraton"], {}, "unknown_node"),
        (["Action"], {}, "not_a_chance_node"),
        (["Vibration"], {"evidence": {"Fault": "maybe"}}, "unknown_state"),
        (["Vibration"], {"before": "Fault"}, "not_an_open_decision"),
        (["Vibration"], {"stakes": 10}, "target_with_decision"),
        (["Vibration"], {"costs": {"Vibration": -1}}, "bad_option"),
        (["Vibration"], {"tolerence": 0.1}, "bad_option"),
        (["Vibration"], {"evidence": {"Action": "wait"}}, "nothing_to_decide"),
    ],
)
def test_mistakes_in_the_options(sensors, options, code):
    with pytest.raises(af.InputError) as caught:
        af.voi(pump(), sensors, **options)
    assert caught.value.code == code


def test_a_set_that_breaks_a_constraint_is_valued_and_says_so():
    document = alike_alarms(2, 0.5, 0.7, 0.3, 2) | {"exclusive": [["A0", "A1"]]}
    assert "'A0' is exclusive with 'A1'" in af.voi(document, ["A0", "A1"]).notes[0]
    assert af.voi(document, ["A0"]).notes == []
