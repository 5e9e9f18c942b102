import pytest

from activefusion_solver.errors import InputError
from activefusion_solver.explanation.parameters import as_parameter, read_parameter, with_parameters
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import parse_document
from activefusion_solver.value.schema import ProblemOptions

DOCUMENT = parse_document(
    {
        "nodes": [
            {"id": "Fault", "kind": "chance", "states": ["seal", "shaft", "none"],
             "table": [[0.1, 0.3, 0.6]]},
            {"id": "Noise", "kind": "chance", "states": ["high", "low"], "parents": ["Fault"],
             "table": [[1, 0], [0.7, 0.3], [0.2, 0.8]], "sensor": {"cost": 5}},
            {"id": "Trip", "kind": "chance", "states": ["yes", "no"], "parents": ["Noise"],
             "noisy_max": {"links": [[[0.8, 0.2], [0, 1]]], "leak": [0.05, 0.95]}},
            {"id": "Act", "kind": "decision", "states": ["fix", "wait"]},
            {"id": "Payoff", "kind": "utility", "parents": ["Fault", "Act"],
             "table": [1, 2, 3, 4, 5, 6]},
        ],
        "setups": [{"id": "Gateway", "cost": 12, "sensors": ["Noise"]}],
    }
)  # fmt: skip


def change(values, options=None):
    changes = [(as_parameter(text), value) for text, value in values.items()]
    return with_parameters(DOCUMENT, changes, options or ProblemOptions())


@pytest.mark.parametrize(
    ("text", "now"),
    [
        ("cost(Noise)", 5),
        ("setup(Gateway)", 12),
        ("dropout(Noise)", 0),
        ("P(Fault=shaft)", 0.3),
        ("P(Noise=low | Fault=none)", 0.8),
        ("P(Noise=high | Fault=seal)", 1),
        ("P(Trip=yes)", 0.05),
        ("P(Trip=yes | Noise=high)", 0.8),
        ("U(Payoff | Act=fix, Fault=shaft)", 3),
    ],
)
def test_a_number_is_read_changed_and_written_back(text, now):
    parameter = as_parameter(text)
    changed = Model(change({text: 0.25})[0]).document
    assert str(parameter) == text
    assert read_parameter(DOCUMENT, parameter) == pytest.approx(now)
    assert read_parameter(changed, parameter) == pytest.approx(0.25)


def test_the_rest_of_a_row_keeps_its_ratios():
    changed, _ = change({"p( Fault = seal )": 0.4})
    assert changed.nodes[0].table == [pytest.approx([0.4, 0.2, 0.4])]


def test_the_cost_scale_reaches_sensors_setups_and_costs_given_as_options():
    changed, options = change({"cost_scale": 3, "cost(Trip)": 2}, ProblemOptions(costs={"Trip": 9}))
    assert (changed.nodes[1].sensor.cost, changed.setups[0].cost) == (15, 36)
    assert options.costs == {"Trip": 6}


def test_probabilities_of_one_row_are_set_together():
    changed, _ = change({"P(Fault=seal)": 0.5, "P(Fault=none)": 0.2})
    assert changed.nodes[0].table == [pytest.approx([0.5, 0.3, 0.2])]
    with pytest.raises(InputError, match=r"add up to 1\.2"):
        change({"P(Fault=seal)": 0.5, "P(Fault=none)": 0.7})


@pytest.mark.parametrize(
    ("text", "value", "complaint"),
    [
        ("Noise", 1, "does not name a number"),
        ("P(Fault)", 1, "does not name a number"),
        ("cost(Noize)", 1, "Did you mean 'Noise'"),
        ("cost(Fault)", 1, "not a sensor"),
        ("P(Noise=high)", 1, "depends on 'Fault'"),
        ("P(Fault=seal)", 1.5, "between 0 and 1"),
        ("U(Fault)", 1, "no utilities"),
        ("stakes", 1, "no stakes"),
    ],
)
def test_mistakes_are_named(text, value, complaint):
    with pytest.raises(InputError, match=complaint):
        change({text: value})
