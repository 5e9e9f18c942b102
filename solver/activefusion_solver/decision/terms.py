"""A cluster's payoff as a sum of terms, each of which hinges on a few chance nodes.

Twenty-five faults behind one decision have 33 million joint states, so there is no payoff table.
But if each fault has a loss of its own, the best action needs only each fault's own posterior.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from activefusion_solver.decision.clusters import DecisionCluster, payoff_table
from activefusion_solver.decision.hypothesis import inputs_of
from activefusion_solver.decision.timeline import Timeline
from activefusion_solver.graph import reachable
from activefusion_solver.model.network import Scope
from activefusion_solver.model.tables import Array

_MOST_STATES_IN_ONE_TERM = 16
"""A hypothesis this small is not split by utility."""
_MOST_STATES = 2**10
_MOST_ACTIONS = 2**8


class PayoffTerm(NamedTuple):
    hypothesis: Scope
    table: Array
    """[θ, action], where θ runs over the joint states of the hypothesis."""


def is_one_term(timeline: Timeline, cluster: DecisionCluster) -> bool:
    return _states(timeline.network.cards, cluster.hypothesis) <= _MOST_STATES_IN_ONE_TERM


def term_clusters(timeline: Timeline, cluster: DecisionCluster) -> list[DecisionCluster]:
    """Return the cluster as each of its terms sees it."""
    network = timeline.network
    if is_one_term(timeline, cluster):
        return [cluster]
    found = []
    for utility in sorted(cluster.consequences & network.utilities.keys()):
        changed = cluster.consequences & reachable(network.causes, [utility])
        inputs = inputs_of(network, changed) - timeline.findings.keys()
        found.append(replace(cluster, hypothesis=tuple(sorted(inputs)), consequences=changed))
    return found


def has_small_terms(timeline: Timeline, cluster: DecisionCluster) -> bool:
    """Tell whether a cluster is one choice among few actions, whose terms all have small tables."""
    cards = timeline.network.cards
    if len(cluster.moves) > 1 or _states(cards, cluster.moves[0]) > _MOST_ACTIONS:
        return False
    terms = term_clusters(timeline, cluster)
    return all(_states(cards, term.hypothesis) <= _MOST_STATES for term in terms)


def payoff_terms(timeline: Timeline, cluster: DecisionCluster) -> list[PayoffTerm]:
    terms = term_clusters(timeline, cluster)
    return [PayoffTerm(term.hypothesis, payoff_table(timeline, term)) for term in terms]


def _states(cards: Sequence[int], variables: Scope) -> int:
    return math.prod(cards[variable] for variable in variables)
