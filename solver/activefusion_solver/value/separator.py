"""Cut one large group of dependent sensors in two, by conditioning on a separator.

Given θ and a few hidden variables, the two sides are independent, so each has a table of its own
and the group's joint table is never built. Every edge of the group's elimination tree is such a
separator.
"""

import math
from dataclasses import dataclass

from activefusion_solver.inference.engine import Elimination, ratio
from activefusion_solver.inference.plan import EliminationPlan, plan_elimination
from activefusion_solver.model.network import Factor
from activefusion_solver.model.tables import Array
from activefusion_solver.search.sets import SensorSet, members, set_of
from activefusion_solver.value.groups import SensorGroups

_COST_OF_A_CELL = 100
"""Building a cell of a half costs about as much as this many steps of the stream."""


@dataclass(frozen=True)
class Side:
    """The sensors on one side of a cut, their CPTs, and the plan that tabulates them."""

    sensors: SensorSet
    factors: list[Factor]
    plan: EliminationPlan


@dataclass(frozen=True)
class Cut:
    """P(readings | θ) = Σ_h left[θ, h, a] · right[θ, h, b], where h has `width` states."""

    left: Side
    right: Side
    width: int

    def tables(self, groups: SensorGroups) -> tuple[Array, Array]:
        """Return the tables of the two sides, scaled so that P(readings | θ) sums to 1."""
        left, right = (
            groups.over_support(
                Elimination(side.plan, [f.table for f in side.factors], work=groups.work).table
            ).reshape(len(groups.prior), self.width, -1)
            for side in (self.left, self.right)
        )
        mass = (left.sum(axis=2) * right.sum(axis=2)).sum(axis=1)
        return ratio(left, mass[:, None, None]), right


def find_cut(groups: SensorGroups, group: SensorSet) -> Cut:
    """Choose the branch of the group's elimination tree that is the cheapest to stream against."""
    factors, plan, cards = groups.factors(group), groups.plan[group], groups.network.cards
    sensor_of = {groups.readings[sensor]: sensor for sensor in members(group)}
    outcomes = groups.outcomes(group)

    def hidden(slot: int) -> tuple[int, ...]:
        return tuple(v for v in plan.scopes[slot] if v not in plan.keep)

    def cost(slot: int) -> int:
        own = math.prod(cards[v] for v in plan.scopes[slot] if v in sensor_of)
        width = math.prod(cards[v] for v in hidden(slot))
        return width * (outcomes + _COST_OF_A_CELL * (own + outcomes // own))

    best = min(range(len(plan.scopes)), key=cost)
    # The plan's first slots are the factors, and each later one is the result of a step.
    inside, stack = set(), [best]
    while stack:
        slot = stack.pop()
        if slot < len(factors):
            inside.add(slot)
        else:
            stack += [s for s in plan.steps[slot - len(factors)][:2] if s is not None]

    def side(own: list[Factor]) -> Side:
        sensors = set_of(sensor_of[v] for f in own for v in f.scope if v in sensor_of)
        readings = tuple(groups.readings[sensor] for sensor in members(sensors))
        keep = groups.hypothesis + hidden(best) + readings
        return Side(sensors, own, plan_elimination([f.scope for f in own], cards, keep))

    return Cut(
        side([factor for slot, factor in enumerate(factors) if slot in inside]),
        side([factor for slot, factor in enumerate(factors) if slot not in inside]),
        math.prod(cards[v] for v in hidden(best)),
    )
