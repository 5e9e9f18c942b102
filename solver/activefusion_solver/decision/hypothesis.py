"""The hypothesis: the chance nodes that decisions hinge on but cannot change.

These are the "states of nature" of a payoff table, found by following the arcs back from the
utilities. Seeing them is worth the EVPI, and a sensor is worth only what it says of them.
"""

from collections.abc import Iterable, Set
from dataclasses import replace

from activefusion_solver.decision.timeline import Timeline
from activefusion_solver.graph import reachable
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.network import Network, Scope


def consequences(network: Network, decisions: Iterable[int], observed: Iterable[int]) -> set[int]:
    """Return what `decisions` can change that bears on a payoff, or on what is `observed` later."""
    influenced = reachable(network.effects, decisions)
    ends = (influenced & network.utilities.keys()) | influenced.intersection(observed)
    # The walk stays among what is influenced, since the ancestors beyond may be the whole network.
    return reachable(
        {v: [c for c in network.causes[v] if c in influenced] for v in influenced}, ends
    )


def hinges_on(timeline: Timeline, decisions: Scope, observed: Iterable[int] = ()) -> Scope:
    """Return the hypothesis of `decisions`, given the findings and what is `observed` later."""
    found = _inputs(timeline.network, decisions, set(observed))
    return tuple(sorted(found - timeline.findings.keys()))


def hypothesis_nodes(model: Model) -> list[int]:
    """Return the hypothesis of all of a model's decisions; else its targets, or its roots."""
    network = model.network
    # A noisy-MAX node's helpers have no names, so the document's own arcs are followed.
    parents = tuple(tuple(model.index[name] for name in node.parents) for node in model.nodes)
    drawn = replace(network, parents=parents)
    roots = [v for v in range(len(model.ids)) if v in network.tables and not parents[v]]
    targets = [model.index[name] for name in model.document.targets]
    return sorted(_inputs(drawn, network.decisions, set())) or targets or roots


def _inputs(network: Network, decisions: Scope, observed: set[int]) -> set[int]:
    """Return the chance nodes that feed the decisions' consequences but are not among them."""
    changed = consequences(network, decisions, observed)
    found = inputs_of(network, changed) | (observed & network.tables.keys())
    if network.risk_tolerance and changed:
        # A payoff that no decision changes can still offset, or add to, the risk of one that does.
        found |= inputs_of(network, network.utilities.keys())
    return found - changed


def inputs_of(network: Network, changed: Set[int]) -> set[int]:
    """Return the chance nodes outside `changed` that are parents of a variable in it."""
    causes = {cause for variable in changed for cause in network.causes[variable]}
    return {cause for cause in causes - changed if cause in network.tables}
