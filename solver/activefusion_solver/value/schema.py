"""Options and results of `voi`, and the options that every valuing analysis shares."""

from typing import Annotated, Literal

from pydantic import Field

from activefusion_solver.decision.schema import EvidenceOptions
from activefusion_solver.model.document import Amount
from activefusion_solver.schema import Output, Result
from activefusion_solver.search.schema import SetValue, Unit


class ProblemOptions(EvidenceOptions):
    """What is to be decided, and which sensors are on offer."""

    costs: dict[str, Amount] | None = None
    """The candidate sensors and their costs, in place of the model's candidates."""
    target: str | None = None
    """For a model with no decision: the node whose state is to be named."""
    stakes: Annotated[Amount, Field(gt=0)] | None = None
    """What naming the target rightly is worth; or one bit, if the objective is information."""
    objective: Literal["decision", "information"] = "decision"
    """Value better decisions, or bits of information about the target."""
    before: str | None = None
    """The decision before which sensors with no arc into a decision are read; else the first."""
    seed: int = Field(default=0, ge=0, lt=2**63)
    """The seed of any sampling."""
    tolerance: float = Field(default=0.005, ge=1e-5, le=1)
    """The half-width wanted of a sampled interval, as a share of perfect information."""


class SpendingOptions(ProblemOptions):
    budget: Amount | None = None
    """The most that a set may cost, set-ups and required sensors included."""
    max_size: int | None = Field(default=None, ge=0)
    """The most sensors that a set may hold."""


class ValueOptions(ProblemOptions):
    method: Literal["auto", "exact", "grid", "sampled", "clt"] = "auto"
    """How sets are valued; auto is exact where that is affordable, else on a grid or sampled."""


class VoiOptions(SpendingOptions, ValueOptions):
    sensors: list[str]
    """The sensors to value together."""


class Totals(Output):
    totals: dict[str, float] = {}
    """The expected total of each criterion, with the sensors paid for in the first."""
    totals_estimated: bool = False
    """The totals come from simulated cases."""


class CriterionUnits(Output):
    units: dict[str, str] = {}
    """The unit of each criterion, which may be empty. The first is that of money."""


class Valuation(Totals, CriterionUnits, SetValue, Result):
    perfect_information: float
    """The gross value of knowing everything that matters; no set is worth more."""
    unit: Unit
    violations: list[str] = []
    """Each constraint or limit that the set breaks. It is valued all the same."""
