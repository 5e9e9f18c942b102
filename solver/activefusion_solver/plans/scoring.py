"""Follow a policy in simulated worlds, make the decisions, and see what they bring."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from activefusion_solver.decision.rollback import TIE, first_best
from activefusion_solver.inference.cases import Cases, Indices
from activefusion_solver.model.tables import Array
from activefusion_solver.plans.problem import PlanningProblem, ReadingPolicy
from activefusion_solver.plans.simulation import SimulatedWorlds


class Trial(NamedTuple):
    scores: Array
    """The rows net, utility, cost and right, with a column a world."""
    known: Cases
    """All that was read, seen or decided in each world."""


def trial(
    planning: PlanningProblem, policies: Sequence[ReadingPolicy], worlds: SimulatedWorlds
) -> Trial:
    remaining, network = planning.remaining, planning.network
    known, costs, so_far = worlds.follow(policies)
    tables, states = remaining.given(known), dict(so_far)
    if remaining.stakes is not None:
        (events, _), (table,) = remaining.parts[0], tables
        truth = np.ravel_multi_index([states[v] for v in events], table.shape[:-1]) if events else 0
        right = (first_best(table.reshape(-1, worlds.size)) == truth).astype(float)
        utility = remaining.stakes * right
    else:
        for (events, _), table in zip(remaining.parts, tables, strict=True):
            for position, event in enumerate(events):
                if remaining.is_choice(event):
                    states[event] = first_best(remaining.rolled_back(table, events[position + 1 :]))
                elif event not in states:
                    states = worlds.unfolded(states)
                known[:, event] = states[event]
                table = _at(table, states[event])
        states = worlds.unfolded(states)
        utility = np.zeros(worlds.size)
        for scope, payoffs in map(network.factor, network.utilities):
            utility += payoffs[tuple(states[variable] for variable in scope)]
        right = _share_right(planning, worlds.hindsight(so_far), states)
    net = utility - costs if planning.catalogue.priced else utility
    return Trial(np.stack([net, utility, costs, right]), known)


def _share_right(
    planning: PlanningProblem, hindsight: list[Array], states: dict[int, Indices]
) -> Array:
    """Return the share of final decisions that seeing the whole world would not have changed."""
    remaining, right = planning.remaining, []
    for (events, _), table in zip(remaining.parts, hindsight, strict=True):
        final = sum(1 for _ in takewhile(remaining.is_choice, reversed(events)))
        for position, event in enumerate(events):
            if position == len(events) - final:
                best = table.reshape(-1, table.shape[-1]).max(axis=0)
            table = _at(table, states[event])
        if final:
            right.append(table >= best - TIE * np.abs(best))
    return np.mean(right, axis=0) if right else np.ones(hindsight[0].shape[-1])


def _at(table: Array, states: Indices) -> Array:
    """Fix the first axis of a table at each world's own state."""
    return np.moveaxis(table[states, ..., np.arange(len(states))], 0, -1)
