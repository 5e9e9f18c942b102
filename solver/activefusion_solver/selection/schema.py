"""Options and results of `select`."""

from typing import Literal

from pydantic import Field

from activefusion_solver.schema import Result
from activefusion_solver.search.schema import Optimality, SearchName, SetValue, Unit
from activefusion_solver.value.schema import CriterionUnits, SpendingOptions, Totals, ValueOptions


class LimitOptions(SpendingOptions):
    """The limits under which sets are sought."""

    time_limit: float | None = Field(default=30, gt=0)
    """Seconds after which the best answer so far is returned."""


class SelectOptions(LimitOptions, ValueOptions):
    top: int = Field(default=10, ge=1, le=10_000)
    """How many sets to rank."""
    search: Literal["auto", "optimal", "greedy"] = "auto"
    """Optimal is branch and bound, greedy is Liao and Ji's Algorithm 1; auto proves if it can."""
    m: int = Field(default=3, ge=0, le=20)
    """The size of the sets that the greedy search starts from."""


class RankedSet(Totals, SetValue):
    idle: list[str] = []
    """Members that add nothing to the rest of the set."""
    tied_with_best: bool = False
    """Its net value cannot be told from the first set's: equal, or within the intervals."""


class Selection(CriterionUnits, Result):
    sets: list[RankedSet]
    """Best net value first; ties go to the cheaper, then the smaller set."""
    optimality: Optimality
    """Proven rests on no sampling; confident rests on sampled bounds, at 95%."""
    proven_sets: int = 0
    """How many of the first sets are proven to be in their places, even if the rest are not."""
    proof_tolerance: float = 0.0
    """The share of perfect information by which a set may beat one that is proven; often 0."""
    upper_bound: float
    """No allowed set has a net value above this."""
    perfect_information: float
    """The gross value of knowing everything that matters."""
    unit: Unit
    search: SearchName
    """The search that gave the ranking."""
    sets_valued: int
    verdict: str = ""
    """A sentence on how sure it is that the first set is the best, and what could be left."""
