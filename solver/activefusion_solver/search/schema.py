"""The types in which a search reports the value of a set, and how sure its ranking is."""

from typing import Literal

from activefusion_solver.schema import Output

Method = Literal["exact", "grid", "sampled", "clt"]
Unit = Literal["utility", "probability", "bits", "effect"]
"""An effect is a criterion with no exchange rate into money."""
Optimality = Literal["proven", "confident", "unproven"]
SearchName = Literal["branch and bound", "local search", "greedy"]


class SetValue(Output):
    sensors: list[str]
    gross: float
    """The gain in expected utility from reading the sensors before deciding."""
    cost: float
    """Their price, with the set-ups they need."""
    net: float
    """Gross less cost; equal to gross where that is not money."""
    method: Method
    interval: tuple[float, float] | None
    """Where gross lies: a point if exact, for certain if grid, at 95% if sampled; none for clt."""
