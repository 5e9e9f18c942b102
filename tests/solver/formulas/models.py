"""Models with formulas, each beside the same model with its numbers written out."""

import copy

import numpy as np

from tests.solver.diagrams import chance, decision, utility


def pump(**parameters):
    """The pump of `tests.solver.diagrams`; a keyword replaces a parameter's fields."""
    own = {
        "prior": {"value": 0.1},
        "hit": {"value": 0.9},
        "price": {"value": 5},
        "repair": {"value": 100},
        "loss": {"value": "=8 * repair"},
    } | parameters
    readings = [["=hit", "#"], [0.2, "#"]]
    formula = "if(Action == 'repair', -repair, -loss * Fault)"
    return {
        "parameters": [{"id": name} | fields for name, fields in own.items()],
        "nodes": [
            chance("Fault", [], [["=prior", "#"]], values=[1, 0]),
            chance("Vibration", ["Fault"], readings, ["high", "low"], sensor={"cost": "=price"}),
            decision("Action", states=["repair", "wait"]),
            utility("Payoff", ["Fault", "Action"], []) | {"formula": formula},
        ],
    }


def pump_net(prior=0.1, hit=0.9, price=5, repair=100):
    """The sensor's net value in closed form."""
    loss = 8 * repair
    readings = [(prior * hit, (1 - prior) * 0.2), (prior * (1 - hit), (1 - prior) * 0.8)]
    informed = sum(np.minimum(loss * bad, repair * (bad + good)) for bad, good in readings)
    return np.minimum(loss * prior, repair) - informed - price


def with_formulas(document, seed, spread=None):
    """Restate most numbers as formulas. With a `spread`, the parameter `scale` is uncertain."""
    rng, written = np.random.default_rng(seed), copy.deepcopy(document)
    scale = {"distribution": f"uniform(2 - {spread}, 2 + {spread})"} if spread else {"value": 2}
    parameters = [{"id": "scale"} | scale, {"id": "half of it", "value": "=scale / 2"}]

    def cell(number, may_vary=True):
        name = f"p{len(parameters)}"
        match rng.integers(4 if may_vary else 2):
            case 0:
                return number
            case 1:
                parameters.append({"id": name, "value": number})
                return f"={name}"
            case 2:
                return f"={number!r} * min([half of it], 1)"
        parameters.append({"id": name, "value": f"={number!r} * min(scale, 2)"})
        return f"=if(scale > 0 and not scale > 9, {name} / 2, 7)"

    def row(numbers):
        rest = int(np.argmax(numbers))
        return ["#" if place == rest else cell(n) for place, n in enumerate(numbers)]

    for node in written["nodes"]:
        if node["kind"] == "utility":
            node["table"] = list(map(cell, node["table"]))
        elif "table" in node:
            node["table"] = list(map(row, node["table"]))
        if gate := node.get("noisy_max"):
            gate["leak"] = row(gate["leak"])
            gate["links"] = [list(map(row, link)) for link in gate["links"]]
        for field in node.get("sensor", {}).keys() & {"cost", "dropout"}:
            node["sensor"][field] = cell(node["sensor"][field])
    for setup in written.get("setups", []):
        setup["cost"] = cell(setup["cost"])
    return written | {"parameters": parameters}
