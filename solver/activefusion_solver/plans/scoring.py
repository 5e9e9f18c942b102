"""Score a policy by Monte Carlo simulation: follow it in each world, decide, and see the payoff.

Decisions are made on what the policy has read, and paid by the world's true state.
"""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from activefusion_solver.decision.risk import certain_equivalent, utility_of
from activefusion_solver.decision.rollback import first_best, is_as_good
from activefusion_solver.inference.cases import Cases
from activefusion_solver.inference.lookup import Indices
from activefusion_solver.model.network import Network
from activefusion_solver.model.tables import Array
from activefusion_solver.plans.policy import ReadingPolicy
from activefusion_solver.plans.problem import PlanningProblem
from activefusion_solver.plans.simulation import SimulatedWorlds


class Trial(NamedTuple):
    """How a policy fared in each simulated world."""

    scores: Array
    """The rows net, utility, cost and right, with a column a world."""
    known: Cases
    """All that was read, seen or decided in each world."""


def as_equivalents(scores: Array, weights: Array, tolerance: float | None) -> Array:
    """Replace net and utility by pseudo-values, whose weighted mean is their certain equivalent.

    The spread of the pseudo-values gives that estimate's error, by the delta method.
    """
    if tolerance is None:
        return scores
    money = scores[:2].T
    equivalents = certain_equivalent(money, weights, tolerance)
    return np.vstack([(equivalents + utility_of(money - equivalents, tolerance)).T, scores[2:]])


class Played(NamedTuple):
    """The simulated worlds once every decision has been made."""

    known: Cases
    costs: Array
    before_deciding: dict[int, Indices]
    """The states at the end of the last phase."""
    states: dict[int, Indices]


def play(
    problem: PlanningProblem, policies: Sequence[ReadingPolicy], worlds: SimulatedWorlds
) -> Played:
    """Follow `policies`, which share the worlds equally, and make the final decisions well."""
    final_decisions = problem.final_decisions
    known, costs, so_far = worlds.follow(policies)
    states = dict(so_far)
    for (events, _), table in zip(final_decisions.parts, final_decisions.given(known), strict=True):
        for position, event in enumerate(events):
            if final_decisions.is_choice(event):
                states[event] = first_best(
                    final_decisions.rolled_back(table, events[position + 1 :])
                )
            elif event not in states:
                states = worlds.with_effects(states)
            known[:, event] = states[event]
            table = _at(table, states[event])
    return Played(known, costs, so_far, worlds.with_effects(states))


def total_payoff(network: Network, states: Mapping[int, Indices], size: int) -> Array:
    """Add up the network's payoffs in each of `size` worlds."""
    total = np.zeros(size)
    for scope, payoffs in map(network.factor, network.utilities):
        total += payoffs[tuple(states[variable] for variable in scope)]
    return total


def trial(
    problem: PlanningProblem, policies: Sequence[ReadingPolicy], worlds: SimulatedWorlds
) -> Trial:
    """Simulate one step in each of `worlds`, which are shared equally among `policies`."""
    final_decisions = problem.final_decisions
    if final_decisions.stakes is not None:
        known, costs, states = worlds.follow(policies)
        (events, _), (table,) = final_decisions.parts[0], final_decisions.given(known)
        truth = np.ravel_multi_index([states[v] for v in events], table.shape[:-1]) if events else 0
        right = (first_best(table.reshape(-1, worlds.size)) == truth).astype(float)
        utility = final_decisions.stakes * right
    else:
        known, costs, so_far, states = play(problem, policies, worlds)
        utility = total_payoff(problem.network, states, worlds.size)
        right = _share_right(problem, worlds.hindsight(so_far), states)
    net = utility - costs if problem.catalogue.priced else utility
    return Trial(np.stack([net, utility, costs, right]), known)


def _share_right(
    problem: PlanningProblem, hindsight: list[Array], states: dict[int, Indices]
) -> Array:
    """Return the share of final decisions that seeing the whole world would not have changed."""
    final_decisions, right = problem.final_decisions, []
    for (events, _), table in zip(final_decisions.parts, hindsight, strict=True):
        final = sum(1 for _ in takewhile(final_decisions.is_choice, reversed(events)))
        for position, event in enumerate(events):
            if position == len(events) - final:
                best = table.reshape(-1, table.shape[-1]).max(axis=0)
            table = _at(table, states[event])
        if final:
            right.append(is_as_good(table, best))
    return np.mean(right, axis=0) if right else np.ones(hindsight[0].shape[-1])


def _at(table: Array, states: Indices) -> Array:
    """Fix the first axis of a table at each world's own state."""
    return np.moveaxis(table[states, ..., np.arange(len(states))], 0, -1)
