"""The arcs into decisions, on which programs disagree.

ActiveFusion lets each decision know all that earlier ones knew and chose (no-forgetting), and
reads sensors by their status. HUGIN and pyAgrum solve a LIMID, in which a decision knows only its
parents. So an export draws what each decision knows, and an import says which undrawn arcs matter.
"""

import math
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from activefusion_solver.decision.policy import best_policy
from activefusion_solver.decision.solve import timeline_without_purchases
from activefusion_solver.decision.timeline import Timeline, reading_names, sensors_of
from activefusion_solver.errors import InputError
from activefusion_solver.graph import Adjacency, reachable
from activefusion_solver.inference.posteriors import joint
from activefusion_solver.inference.product import aligned
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import MAX_TABLE_CELLS
from activefusion_solver.model.network import Factor, Network

MAX_DECISIONS = 1_000
"""Ordering the decisions takes time and memory that grow with the square of their number."""
_SMALL_DIAGRAM = 2**20
"""A diagram with no more combinations of states than this is solved in a moment."""
_ARCS_NAMED = 40
_NO_FORGETTING = "Each decision is taken to know all that earlier ones knew and chose."

_Arcs = Mapping[int, Collection[int]]
"""For each decision, the variables that inform it."""


def informing_arcs(model: Model) -> dict[str, list[str]]:
    """Return the parents with which each decision knows just what `solve` lets it know."""
    if len(model.network.decisions) > MAX_DECISIONS:
        message = f"A model with more than {MAX_DECISIONS:,} decisions can be written only as JSON."
        raise InputError("model_too_large", message)
    if not model.network.decisions:
        return {}
    timeline = timeline_without_purchases(model, {})
    names = {v: reading_names(model, timeline.network, v)[0] for v in _sequence(timeline)}
    requisite = _requisite(timeline)
    arcs: dict[str, list[str]] = {}
    known: list[int] = []
    for position, (observed, decision) in enumerate(timeline.stages):
        known += observed
        drawn = model.nodes[decision].parents
        needed = set(known)
        # HUGIN gives a decision a table over all its parents, which has to fit in memory.
        if math.prod(timeline.network.cards[v] for v in (*known, decision)) > MAX_TABLE_CELLS:
            needed = {*requisite[decision], *timeline.decisions[:position][-1:]}
        parents = dict.fromkeys(names[v] for v in known if v in needed or names[v] in drawn)
        arcs[model.ids[decision]] = list(
            dict.fromkeys([*filter(parents.__contains__, drawn), *parents])
        )
        known.append(decision)
    return arcs


def no_forgetting_note(model: Model, filed: Mapping[str, Sequence[str]]) -> str:
    """Say which arcs the answer relies on, beyond the parents that a file gave each decision."""
    if len(model.network.decisions) > MAX_DECISIONS:
        return _NO_FORGETTING
    timeline = timeline_without_purchases(model, {})
    sensors = sensors_of(model)
    read = {v for v in _sequence(timeline) if v in sensors or v >= len(model.ids)}
    drawn = {
        decision: read.union(model.index[name] for name in filed[model.ids[decision]])
        for decision in timeline.decisions
    }
    small = math.prod(timeline.network.cards) <= _SMALL_DIAGRAM
    needed = _used_by_best_policies(timeline, drawn) if small else _requisite(timeline)
    arcs = [
        f"'{model.ids[variable]}' → '{model.ids[decision]}'"
        for decision in timeline.decisions
        for variable in needed[decision]
        if variable not in drawn[decision]
    ]
    if not arcs:
        return f"{_NO_FORGETTING} The arcs that this implies do not change the answer."
    more = f" and {len(arcs) - _ARCS_NAMED} more" if arcs[_ARCS_NAMED:] else ""
    rely = "rely" if small else "may rely"
    return (
        f"{_NO_FORGETTING} The best choices {rely} on these implied arcs, "
        f"which the file does not draw: {', '.join(arcs[:_ARCS_NAMED])}{more}. A program that uses "
        "only the drawn arcs, as HUGIN and pyAgrum do, may find a lower value."
    )


def with_random_decisions(network: Network) -> Network:
    """Turn each decision into a chance node whose options are equally likely."""
    return network.with_chance(
        Factor((decision,), np.ones(network.cards[decision]) / network.cards[decision])
        for decision in network.decisions
    )


def _sequence(timeline: Timeline) -> list[int]:
    """Return the observations and decisions in the order in which they become known."""
    return [v for observed, decision in timeline.stages for v in (*observed, decision)]


def _requisite(timeline: Timeline) -> _Arcs:
    """Find what each decision knows that is not d-separated from the utilities it can change."""
    network, known = timeline.network, _sequence(timeline)
    parents: list[Sequence[int]] = list(network.causes)
    children = [list(own) for own in network.effects]
    for decision in reversed(timeline.decisions):
        del known[known.index(decision) :]
        utilities = reachable(children, [decision]) & network.utilities.keys()
        visited = _bayes_ball(parents, children, utilities, {*known, decision})
        # For the earlier decisions, this one is a chance node that follows its policy.
        parents[decision] = [variable for variable in known if variable in visited]
        for variable in parents[decision]:
            children[variable].append(decision)
    return {decision: parents[decision] for decision in timeline.decisions}


def _bayes_ball(
    parents: Adjacency, children: Adjacency, start: Collection[int], known: Collection[int]
) -> set[int]:
    """Return the variables that an active path reaches from `start` (Shachter's Bayes-ball)."""
    waiting = [(variable, True) for variable in start]
    seen = set(waiting)
    while waiting:
        variable, from_child = waiting.pop()
        moves = [] if variable in known else [(child, False) for child in children[variable]]
        if from_child != (variable in known):
            moves += [(parent, True) for parent in parents[variable]]
        waiting += [move for move in moves if move not in seen]
        seen.update(moves)
    return {variable for variable, _ in seen}


def _used_by_best_policies(timeline: Timeline, drawn: _Arcs) -> _Arcs:
    """Let each decision forget what it can at no loss, and return what it must keep.

    Earlier decisions are taken at random, as LIMID solvers take them, so that every situation
    counts which some choice can lead to.
    """
    network, known = with_random_decisions(timeline.network), _sequence(timeline)
    used: dict[int, list[int]] = {}
    for policy in best_policy(timeline).policies:
        decision = policy.decision
        given = {*policy.observes, *drawn[decision]}
        scope = tuple(v for v in known[: known.index(decision)] if v in given)
        scope = tuple(v for v in scope if network.cards[v] > 1 or v in policy.observes)
        chances = joint(network, scope, {})
        values = aligned(Factor((*policy.observes, decision), policy.values), (*scope, decision))
        gains = chances[..., None] * values
        enough = gains.max(axis=-1).sum() - 1e-12 * np.abs(gains).sum()
        used[decision] = []
        for axis, variable in enumerate(scope):
            without = gains.sum(axis=axis, keepdims=True)
            if variable in drawn[decision] or without.max(axis=-1).sum() < enough:
                used[decision].append(variable)
            else:
                gains = without
    return used
