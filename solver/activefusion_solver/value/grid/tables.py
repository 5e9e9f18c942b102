"""The likelihood tables that go on a grid, and what it costs to make them."""

import math

import numpy as np

from activefusion_solver import effort
from activefusion_solver.inference.engine import Elimination, ratio
from activefusion_solver.inference.plan import EliminationPlan, plan_elimination
from activefusion_solver.model.tables import Array
from activefusion_solver.search.sets import SensorSet
from activefusion_solver.value.groups import SensorGroups

_LARGEST_TABLE = 2**18


def effort_to_tabulate(groups: SensorGroups, sensors: SensorSet) -> float:
    """Forecast the work of making the tables of a set's groups and of rounding them."""
    return sum(
        effort.SENSOR_GROUP
        + effort.MESH_COLUMN * groups.outcomes(part)
        + (0 if groups.is_summed(part) else _effort_of(groups.plan[part]))
        for part in groups.split(sensors)
    )


def is_tabulated(groups: SensorGroups, sensors: SensorSet) -> bool:
    """Tell whether `likelihoods` gives the sensors' own table."""
    is_small = groups.cells(sensors) <= _LARGEST_TABLE
    return is_small and effort_to_tabulate(groups, sensors) <= effort.BETWEEN_CHECKS


def likelihoods(groups: SensorGroups, sensors: SensorSet) -> Array:
    """Return P(outcome | θ) of some sensors; if that is too large, a table that tells no less."""
    if is_tabulated(groups, sensors):
        return groups.joint(sensors) / groups.prior[:, None]
    # The readings depend on θ only through the variables that share a table with it.
    factors, hypothesis, cards = groups.factors(sensors), groups.hypothesis, groups.network.cards
    touching = (factor.scope for factor in factors if set(factor.scope) & set(hypothesis))
    blanket = sorted({variable for scope in touching for variable in scope} - set(hypothesis))
    if groups.states * math.prod(cards[variable] for variable in blanket) <= _LARGEST_TABLE:
        plan = plan_elimination([f.scope for f in factors], cards, (*hypothesis, *blanket))
        if _effort_of(plan) <= effort.BETWEEN_CHECKS:
            table = Elimination(plan, [factor.table for factor in factors]).table
            table = groups.over_support(table).reshape(len(groups.prior), -1)
            return ratio(table, table.sum(axis=1, keepdims=True))
    return np.eye(len(groups.prior))


def _effort_of(plan: EliminationPlan) -> float:
    return effort.TABLE_CELL * plan.work + effort.ELIMINATION_STEP * len(plan.steps)
