"""Reduce decisions to payoff tables over the hypothesis: what they hinge on but cannot change."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from activefusion_solver.decision.timeline import Timeline, with_readings
from activefusion_solver.graph import components, reachable
from activefusion_solver.inference.engine import eliminate
from activefusion_solver.model.network import Scope
from activefusion_solver.model.tables import Array

MAX_HYPOTHESIS_STATES = 2**13
_MAX_PAYOFF_CELLS = 2**22


@dataclass(frozen=True)
class DecisionCluster:
    """Decisions that share no utility and no descendant with any others."""

    seen: Scope
    """What is known anyway before the first of them."""
    moves: tuple[Scope, ...]
    """Decisions taken together, then what is observed next, then decisions again, and so on."""
    hypothesis: Scope
    consequences: frozenset[int]
    """The chance and utility variables that matter and that the decisions can change."""
    span: range = range(0)
    """The stages from its first decision up to, but not including, its last."""

    def is_tabular(self, cards: Sequence[int], times: Collection[int]) -> bool:
        """Tell whether its payoff table is small, and no reading comes between its decisions."""
        if any(time - 1 in self.span for time in times):
            return False
        states = math.prod(cards[v] for v in self.hypothesis)
        columns = math.prod(cards[v] for move in self.moves for v in move)
        return states <= MAX_HYPOTHESIS_STATES and states * columns <= _MAX_PAYOFF_CELLS


def decision_clusters(timeline: Timeline) -> list[DecisionCluster]:
    """Split the open decisions into clusters whose values of information add up."""
    influenced = timeline.influenced(timeline.decisions)
    ties, learned = [], set[int]()
    for observed, decision in timeline.stages:
        learned |= influenced.intersection(observed)
        ties.append(timeline.influenced([decision]) | learned)
    clusters = [_cluster(timeline, positions) for positions in components(ties)]
    return [c for c in clusters if c.consequences & timeline.network.utilities.keys()]


def _cluster(timeline: Timeline, positions: Sequence[int]) -> DecisionCluster:
    network, stages = timeline.network, timeline.stages
    moves: list[Scope] = []
    start = 0
    for position in positions:
        observed = tuple(v for stage in stages[start : position + 1] for v in stage.observed)
        if observed or not moves:
            moves += [observed, ()]
        moves[-1] += (stages[position].decision,)
        start = position + 1
    decisions = [stages[position].decision for position in positions]
    influenced = timeline.influenced(decisions)
    later = [v for move in moves[2::2] for v in move]
    ends = [*(influenced & network.utilities.keys()), *later]
    consequences = (reachable(network.causes, ends) & influenced).difference(decisions)
    hypothesis = timeline.hypothesis(decisions, later)
    span = range(positions[0], positions[-1])
    return DecisionCluster(moves[0], tuple(moves[1:]), hypothesis, frozenset(consequences), span)


def payoff_table(timeline: Timeline, cluster: DecisionCluster) -> Array:
    """Return the table [θ, *moves] that a `Choice` or a `Sequential` payoff is made from."""
    later = [v for move in cluster.moves[1::2] for v in move]
    # A hypothesis variable that is observed later needs a second axis of its own.
    twice = [v for v in later if v in cluster.hypothesis]
    network, copies = with_readings(timeline.network, [(v, 0.0) for v in twice])
    copy_of = dict(zip(twice, copies, strict=True))
    keep = cluster.hypothesis + tuple(copy_of.get(v, v) for move in cluster.moves for v in move)
    total = np.zeros([network.cards[v] for v in keep])
    for utility in sorted(cluster.consequences & network.utilities.keys()):
        inner = reachable(network.causes, [utility, *later]) & cluster.consequences
        factors = [network.factor(v).given(timeline.findings) for v in [*sorted(inner), *copies]]
        total += eliminate(factors, network.cards, keep).unscaled()
    return total.reshape(-1, *(math.prod(network.cards[v] for v in move) for move in cluster.moves))
