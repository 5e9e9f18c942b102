"""What carries over from one step to the next, and the choice a one-step model is offered."""

import math
from collections.abc import Mapping

import numpy as np

from activefusion_solver.errors import InputError, quoted
from activefusion_solver.graph import reachable
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import MAX_TABLE_CELLS, ChanceNode, Previous
from activefusion_solver.model.tables import full_table


def over_time(model: Model, persist: Mapping[str, float]) -> Model:
    """Return `model` with the nodes of `persist` carrying over; refuse it if nothing does."""
    if persist:
        nodes = list(model.nodes)
        for name, chance in persist.items():
            variable = model.chance_variable(name, "carried over")
            previous = _lingering(model, variable, chance)
            nodes[variable] = nodes[variable].model_copy(update={"previous": previous})
        return Model(model.document.model_copy(update={"nodes": nodes}))
    if any(isinstance(node, ChanceNode) and node.previous for node in model.nodes):
        return model
    likely = [model.ids[variable] for variable in hypothesis_nodes(model)]
    example = likely[0] if likely else "Fault"
    message = (
        "Nothing in this model carries over from one step to the next, so every step would start "
        f"afresh. Choose what persists{f' (perhaps {quoted(likely)})' if likely else ''}: give the "
        'node "previous": "same" or a \'previous\' table, or set the option persist to its chance '
        f"of keeping its state for a step, such as {example}=1 or {example}=0.95."
    )
    raise InputError("no_previous", message, likely[0] if likely else None)


def _lingering(model: Model, variable: int, chance: float) -> Previous | str:
    """The node keeps its state with `chance`, and is otherwise drawn afresh from its table."""
    node = model.nodes[variable]
    assert isinstance(node, ChanceNode)
    if chance == 1:
        return "same"
    cards = [len(model.states(model.index[parent])) for parent in node.parents]
    states = len(node.states)
    if math.prod(cards) * states**2 > MAX_TABLE_CELLS:
        message = f"'{node.id}' has too large a table to persist. Let its causes persist instead."
        raise InputError("table_too_large", message, node.id)
    table = (1 - chance) * full_table(node, cards)[..., None, :] + chance * np.eye(states)
    return Previous(parents=[node.id], table=table.reshape(-1, states).tolist())


def hypothesis_nodes(model: Model) -> list[int]:
    """Return the chance nodes that the payoff rests on; failing that, the targets or the roots."""
    network = model.network
    influenced = reachable(network.effects, network.decisions)
    nearest = {
        model.index[parent]
        for variable, node in enumerate(model.nodes)
        if variable in influenced and variable not in network.decisions
        for parent in node.parents
    }
    roots = [v for v in range(len(model.ids)) if v in network.tables and not network.parents[v]]
    return sorted(nearest - influenced) or [model.index[t] for t in model.document.targets] or roots


def watched(model: Model) -> list[str]:
    """Return the nodes whose belief is worth following over time, the hypotheses first."""
    carried = [node.id for node in model.nodes if isinstance(node, ChanceNode) and node.previous]
    stated = model.network.decisions or model.document.targets
    return list(
        dict.fromkeys([*(model.ids[v] for v in hypothesis_nodes(model) if stated), *carried])
    )
