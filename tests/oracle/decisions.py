"""Maximum expected utility with no forgetting, and posteriors, from the full joint."""

import numpy as np

from tests.oracle.joint import Joint, ancestors, nodes_of, with_dropout


def sensors_of(document):
    """Each sensor's settings, with the defaults filled in."""
    defaults = {"cost": 0, "status": "candidate", "dropout": 0, "requires": []}
    chance = nodes_of(document, "chance")
    return {name: defaults | node["sensor"] for name, node in chance.items() if "sensor" in node}


def with_status(document, status):
    return [name for name, sensor in sensors_of(document).items() if sensor["status"] == status]


def decision_order(document):
    """The order that the arcs demand; where they leave it open, the document's."""
    waiting, order = list(nodes_of(document, "decision")), []
    while waiting:
        order.append(next(d for d in waiting if ancestors(document, [d]) & {*waiting} == {d}))
        waiting.remove(order[-1])
    return order


def timeline(document, evidence, read=(), before=None):
    """What is seen and what is decided, in order of time.

    A sensor that is `read` or installed is seen just before the first decision that it has an arc
    into. With no such arc, one that is read is seen just before `before`, and an installed one as
    soon as every decision that can influence it has been made.
    """
    decisions, sensors = decision_order(document), sensors_of(document)
    nodes = nodes_of(document, "chance", "decision")
    before = before or next((d for d in decisions if d not in evidence), None)
    installed = with_status(document, "installed")
    timed = {p for d in decisions for p in nodes[d].get("parents", []) if p in sensors}
    events = []
    for position, decision in enumerate(decisions):
        to_come = set(decisions[position:]) - set(evidence)
        parents = nodes[decision].get("parents", [])
        events += [p for p in parents if p not in sensors or p in installed]
        for name in installed:
            if name not in timed and not ancestors(document, [name], informing=False) & to_come:
                events.append(name)
        events += [s for s in read if (s in parents if s in timed else decision == before)]
        events.append(decision)
    return [name for name in dict.fromkeys(events) if name not in evidence]


def as_seen(document, table, scope):
    """Turn a table over true states into one over what is read, where a sensor may drop out."""
    sensors = sensors_of(document)
    for axis, name in enumerate(scope):
        if name in sensors and sensors[name]["dropout"]:
            table = with_dropout(table, axis, sensors[name]["dropout"])
    return table


def roll_back(table, events, decisions):
    """From the last event to the first: maximise over a decision, sum over what is seen."""
    for name in reversed(events):
        table = table.max(axis=-1) if name in decisions else table.sum(axis=-1)
    return table


def expected_utility(document, evidence=None, read=(), before=None):
    """The maximum expected utility if `read` is read, free, before the decision `before`."""
    events = timeline(document, evidence or {}, read, before)
    joint = Joint(document, evidence, about=events)
    table = as_seen(document, joint.marginal(joint.probability * joint.utility, events), events)
    return float(roll_back(table, events, joint.open))


def _followed(joint, events):
    """1 in each world whose decisions are the first best ones, and 0 in the others."""
    followed = 1
    values = joint.marginal(joint.probability * joint.utility, events)
    for position, name in enumerate(events):
        if name in joint.open:
            options = roll_back(values, events[position + 1 :], joint.open)
            best = np.isclose(options, options.max(axis=-1, keepdims=True), 1e-12, 0).argmax(-1)
            chosen = np.eye(options.shape[-1])[best]
            followed = followed * joint.spread(chosen, events[: position + 1])
    return followed


def utility_of_policy(believed, actual, read):
    """The expected utility in the diagram `actual` of the policy that is best in `believed`."""
    events = timeline(believed, {}, read)
    joint = Joint(actual, about=events)
    followed = _followed(Joint(believed, about=events), events)
    return float((joint.probability * followed * joint.utility).sum())


def posteriors(document, evidence=None, nodes=None):
    """`{node: {state: probability}}`. An open decision takes its first best option."""
    events = timeline(document, evidence or {})
    joint = Joint(document, evidence, about=nodes and [*nodes, *events])
    assert not joint.open or not any(
        sensors_of(document)[name]["dropout"] for name in with_status(document, "installed")
    ), "a policy on a reading that may be missing is beyond this function"
    worlds = joint.probability * _followed(joint, events)
    return {
        name: dict(zip(states, joint.marginal(worlds, [name]).tolist(), strict=True))
        for name, states in joint.states.items()
        if nodes is None or name in nodes
    }
