from itertools import product

import numpy as np
import pytest

import activefusion_solver as af
from activefusion_solver.examples.generators import independent_sensors
from tests import oracle
from tests.oracle.joint import Joint
from tests.solver.explanation.problems import ALARM, random_problem, valuing


def action_for(account, readings):
    """Follow a rule as a person would."""
    if card := account.scorecard:
        total = sum(own.points[own.states.index(readings[own.node])] for own in card.readings)
        [band] = [
            band
            for band in card.bands
            if (band.at_least is None or band.at_least <= total)
            and (band.at_most is None or total <= band.at_most)
        ]
        return band.action
    [rule] = [
        rule
        for rule in account.rules
        if all(readings[condition.node] in condition.states for condition in rule.conditions)
    ]
    return rule.action


def test_one_sensor_worked_by_hand():
    result = af.explain(ALARM, baseline=[])
    [member], [account] = result.members, result.accounts
    assert (member.alone, member.loss_if_dropped, member.break_even_price) == pytest.approx(
        [45] * 3
    )
    assert result.share == pytest.approx(45 / 70)
    assert result.comparison.net_change == pytest.approx(40)
    assert [action_for(account, {"Vibration": s}) for s in ("high", "low")] == [
        ["repair"],
        ["wait"],
    ]
    assert np.allclose(account.outcomes.probabilities, [[0.09, 0.01], [0.18, 0.72]])
    assert "a net gain of 40" in result.summary


@pytest.mark.parametrize("seed", range(36))
def test_each_sensor_is_worth_what_enumeration_says(seed):
    document, options = random_problem(seed)
    chosen = max(oracle.ranking(document, **options), key=lambda row: len(row["sensors"]))
    sensors, options = chosen["sensors"], valuing(options)
    result = af.explain(document, sensors, max_rules=500, **options)
    assert (result.gross, result.net) == pytest.approx((chosen["gross"], chosen["net"]), abs=1e-8)
    assert sorted(member.sensor for member in result.members) == sorted(sensors)
    for member in result.members:
        rest = [name for name in sensors if name not in (member.sensor, *member.dependants)]
        loss = chosen["gross"] - oracle.gross(document, rest, **options)
        alone = oracle.gross(document, [member.sensor], **options)
        assert (member.alone, member.loss_if_dropped) == pytest.approx((alone, loss), abs=1e-7)
        if member.break_even_price is not None:
            dearer = chosen["cost"] - member.cost + member.break_even_price
            assert dearer - oracle.cost(document, rest) == pytest.approx(loss, abs=1e-7)
    for account in result.accounts:
        assert account.retained == 1
        assert sum(rule.probability for rule in account.rules) == pytest.approx(1)
        assert np.sum(account.outcomes.probabilities) == pytest.approx(1)


@pytest.mark.parametrize("max_rules", [1, 2, 4, 500])
@pytest.mark.parametrize("seed", range(8))
def test_following_the_rule_earns_the_share_that_it_claims(seed, max_rules):
    document = oracle.random_diagram(seed, decisions=0, constraints=False)
    sensors = ["S0", "S1", "S2", "S3"]
    result = af.explain(document, sensors, target="X0", max_rules=max_rules)
    [account] = result.accounts
    world = Joint(document, {}, about=[*sensors, "X0"])
    table = world.marginal(world.probability, [*sensors, "X0"])
    right = 0.0
    for case in product(*(range(len(world.states[name])) for name in sensors)):
        if table[case].any():
            readings = {s: world.states[s][state] for s, state in zip(sensors, case, strict=True)}
            [named] = action_for(account, readings)
            right += table[case][world.states["X0"].index(named)]
    blind = table.reshape(-1, table.shape[-1]).sum(axis=0).max()
    assert len(account.rules) <= max_rules
    assert right - blind == pytest.approx(account.retained * result.gross, abs=1e-9)


def test_identical_alarms_become_a_count():
    fault, alarm, *rest = ALARM["nodes"]
    alarms = [alarm | {"id": f"A{n}", "table": [[0.6, 0.4], [0.4, 0.6]]} for n in range(30)]
    result = af.explain({"nodes": [fault, *alarms, *rest]}, [own["id"] for own in alarms])
    [account] = result.accounts
    # Repair pays once the odds of 1 to 9, times 1.5 ** (2 × high − 30), pass 1 to 7.
    for high, action in [(15, "wait"), (16, "repair")]:
        readings = {f"A{n}": "high" if n < high else "low" for n in range(30)}
        assert action_for(account, readings) == [action]
    assert {max(own.points) for own in account.scorecard.readings} == {1}
    assert account.estimated
    assert np.sum(account.outcomes.probabilities, axis=1) == pytest.approx([0.1, 0.9])


def test_sampled_figures_say_so_and_are_close():
    document = independent_sensors(1, sensors=6)
    sensors = [node["id"] for node in document["nodes"] if "sensor" in node]
    exact, sampled = (af.explain(document, sensors, method=m) for m in ("exact", "sampled"))
    losses = {member.sensor: member.loss_if_dropped for member in exact.members}
    assert "about" in sampled.summary
    for member in sampled.members:
        assert member.method == "sampled"
        near = 0.005 * exact.perfect_information
        assert member.loss_if_dropped == pytest.approx(losses[member.sensor], abs=near)


def test_every_decision_in_a_sequence_gets_a_rule():
    model = af.example("wind-farm")
    decisions = [[node.id] for node in model.nodes if node.kind == "decision"]
    assert [account.decisions for account in af.explain(model).accounts] == decisions


def test_a_set_that_breaks_a_constraint_is_explained_with_a_warning():
    result = af.explain(af.example("test-panel"), ["Ultrasound", "CT scan"])
    assert any("exclusive" in note for note in result.notes)


@pytest.mark.parametrize(("accuracy", "said"), [(0.6, True), (0.5001, False)])
def test_a_sensor_is_said_to_help_with_others_only_if_it_adds_more_than_a_trace(accuracy, said):
    """The scan leaves a fifth of the cases at even odds, and the hint settles only those."""
    fault = {"id": "Fault", "kind": "chance", "states": ["yes", "no"], "table": [[0.7, 0.3]]}
    sensor = {"kind": "chance", "parents": ["Fault"], "sensor": {"cost": 0}}
    scan = {"states": ["bad", "unclear", "good"], "table": [[6 / 7, 1 / 7, 0], [0, 1 / 3, 2 / 3]]}
    hint = {
        "states": ["bad", "good"],
        "table": [[accuracy, 1 - accuracy], [1 - accuracy, accuracy]],
    }
    nodes = [fault, {"id": "Scan"} | sensor | scan, {"id": "Hint"} | sensor | hint]
    result = af.explain({"nodes": nodes}, ["Scan", "Hint"], target="Fault", stakes=1)
    assert result.members[1].loss_if_dropped == pytest.approx(0.2 * (accuracy - 0.5))
    assert ("Hint helps only together with others" in result.summary) == said
