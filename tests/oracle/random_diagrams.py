"""Seeded small diagrams that mix in everything a document can hold."""

import math

import numpy as np

from tests.oracle.joint import Joint, ancestors, nodes_of
from tests.oracle.sensors import feasible_sets


def random_diagram(seed, sensors=4, hidden=3, decisions=None, constraints=True):
    """A valid document with hidden nodes X0…, sensors S0… and decisions D0….

    `decisions` is their number, by default 1 to 3; with 0 there is no utility either, and an X
    serves as the target. No sensor follows a decision, and some set meets the constraints.
    """
    rng = np.random.default_rng(seed)
    draft = _Draft(rng)
    count = int(rng.choice([1, 1, 2, 3])) if decisions is None else decisions
    causes, readings = [], []
    for number in range(hidden):
        causes.append(draft.chance(f"X{number}", draft.some(causes, 0, 2)))
    for number in range(sensors):
        parents = draft.some(causes, 1, 2) + (draft.some(readings, 0, 1) if number % 2 else [])
        readings.append(draft.chance(f"S{number}", parents))
        draft.nodes[-1]["sensor"] = {"cost": round(rng.uniform(0, 3), 2) * (rng.random() < 0.9)}
    if rng.random() < 0.3:
        # A hypothesis downstream of a sensor.
        causes.append(draft.chance("Late", draft.some(causes, 1, 1) + draft.some(readings, 0, 1)))
    visible = draft.some(readings, 0, 1)
    if count and rng.random() < 0.4:
        visible.append(draft.chance("Seen", draft.some(causes, 1, 2), 2))
    actions = []
    for number in range(count):
        parents = draft.some(visible, 0, 2) + draft.some(actions, 0, 1)
        action = draft.decision(f"D{number}", parents, 2 if count > 1 else 3)
        at_stake = [*draft.some(causes, 1, 2), action, *draft.some(actions, 0, 1)]
        if rng.random() < 0.4:
            visible.append(draft.chance(f"Effect{number}", [*draft.some(causes, 1, 1), action], 2))
            draft.utility(f"V{number}", [visible[-1]])
        draft.utility(f"U{number}", at_stake)
        actions.append(action)
    nodes = [draft.nodes[position] for position in rng.permutation(len(draft.nodes))]
    document = {"format": "activefusion/1", "name": f"Random {seed}", "nodes": nodes}
    while constraints and sensors > 1:
        constrained = _with_constraints(draft, document, readings)
        if feasible_sets(constrained):
            return constrained
    return document


def random_timed_diagram(seed):
    """A part that is worked on two or three times, with sensors read before each decision.

    Most sensors have an arc into their decision, and some depend on earlier decisions.
    """
    rng = np.random.default_rng(seed)
    draft = _Draft(rng)
    state, readings, action = draft.chance("X0", []), [], None
    for step in range(int(rng.choice([2, 2, 3]))):
        if step and rng.random() < 0.6:
            state = draft.chance(f"X{step}", [state, *draft.some([action], seed % 2, seed % 2)], 2)
        parents = draft.some([action], 1, 1) if action else []
        if rng.random() < 0.25:
            parents.append(draft.chance(f"Seen{step}", [state], 2))
        for _ in range(min(rng.choice([1, 1, 2]), 4 - len(readings))):
            readings.append(draft.chance(f"S{len(readings)}", [state], 2))
            draft.nodes[-1]["sensor"] = {"cost": round(rng.uniform(0, 2), 2)}
            if state != "X0" or rng.random() < 0.8:
                parents.append(readings[-1])
        shared = draft.some([action], 0, 1) if action else []
        action = draft.decision(f"D{step}", parents, 2)
        draft.utility(f"U{step}", [state, action, *shared])
    document = {"format": "activefusion/1", "name": f"Timed {seed}", "nodes": draft.nodes}
    while seed % 3:
        constrained = _with_constraints(draft, document, readings)
        if feasible_sets(constrained):
            return constrained
    return document


def random_evidence(document, seed):
    """Up to two possible findings, on nodes that are no sensors and follow no decision."""
    rng = np.random.default_rng(seed)
    decisions = set(nodes_of(document, "decision"))
    free = [
        name
        for name, node in nodes_of(document, "chance").items()
        if "sensor" not in node and not ancestors(document, [name]) & decisions
    ]
    evidence = {}
    for name in rng.permutation(free)[: rng.choice([0, 1, 1, 2])].tolist():
        joint = Joint(document, evidence, about=[name])
        chances = joint.marginal(joint.probability, [name])
        evidence[name] = str(rng.choice(joint.states[name], p=chances / chances.sum()))
    return evidence


def random_rows(rng, rows, states):
    """Distributions, a fifth of which hold a zero."""
    table = rng.dirichlet(np.full(states, 0.6), rows)
    for row in np.flatnonzero(rng.random(rows) < 0.2):
        table[row, table[row].argmin()] = 0
    return (table / table.sum(axis=1, keepdims=True)).tolist()


class _Draft:
    def __init__(self, rng):
        self.rng, self.nodes, self.cards = rng, [], {}

    def some(self, names, fewest, most):
        return self.rng.permutation(names)[: self.rng.integers(fewest, most + 1)].tolist()

    def decision(self, name, parents, card):
        self.cards[name] = card
        states = [f"d{state}" for state in range(card)]
        self.nodes.append({"id": name, "kind": "decision", "states": states, "parents": parents})
        return name

    def utility(self, name, parents):
        table = self.rng.uniform(-50, 50, math.prod(self.cards[p] for p in parents)).tolist()
        self.nodes.append({"id": name, "kind": "utility", "parents": parents, "table": table})

    def chance(self, name, parents, card=None):
        rng = self.rng
        card = self.cards[name] = card or int(rng.choice([2, 2, 3]))
        states = [f"s{state}" for state in range(card)]
        rows = math.prod(self.cards[parent] for parent in parents)
        node = {"id": name, "kind": "chance", "states": states, "parents": parents}
        form = rng.random() if parents else 1
        if form < 0.12:
            node["outcomes"] = rng.choice(states, rows).tolist()
        elif form < 0.3:
            links = [random_rows(rng, self.cards[parent], card) for parent in parents]
            node["noisy_max"] = {"links": links, "leak": random_rows(rng, 1, card)[0]}
            if rng.random() < 0.5:
                node["noisy_max"]["ranking"] = rng.permutation(states).tolist()
        elif parents:
            node["table"] = random_rows(rng, rows, card)
        else:
            node["table"] = [rng.dirichlet(np.full(card, 4.0)).tolist()]
        self.nodes.append(node)
        return name


def _with_constraints(draft, document, readings):
    rng, nodes = draft.rng, []
    for node in document["nodes"]:
        if "sensor" in node:
            statuses = ["candidate", "required", "installed", "excluded"]
            sensor = node["sensor"] | {"status": str(rng.choice(statuses, p=[0.76] + [0.08] * 3))}
            if rng.random() < 0.25:
                sensor["dropout"] = round(rng.uniform(0.05, 0.6), 2)
            if rng.random() < 0.2 and sensor["status"] != "installed":
                sensor["requires"] = draft.some([s for s in readings if s != node["id"]], 1, 2)
            node = node | {"sensor": sensor}
        nodes.append(node)
    setups = [
        {"id": f"Set-up {n}", "cost": round(rng.uniform(0, 2), 2), "sensors": members}
        for n, members in enumerate(draft.some(readings, 1, 3) for _ in range(rng.integers(3)))
    ]
    exclusive = [draft.some(readings, 2, 3) for _ in range(rng.choice([0, 0, 1, 2]))]
    return document | {"nodes": nodes, "setups": setups, "exclusive": exclusive}
