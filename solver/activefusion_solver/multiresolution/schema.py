"""Options of a search, and what it reports."""

from typing import Literal, Self

from pydantic import Field, model_validator

from activefusion_solver.schema import Options, Output, Result

MAX_K = 32

Layout = Literal["coordinates", "paths", "features"]
Answer = int | list[int] | None
"""The index of the chosen cluster; the indexes of all that said yes; or None for none of them."""


class LocateOptions(Options):
    k: int = Field(default=8, ge=1, le=MAX_K)
    """The most clusters that one query may show."""
    noise: float = Field(default=0.1, ge=0, le=0.9)
    """The chance that an answer is random. Setting it too high is safer than too low."""
    goal: Literal["one", "several"] = "one"
    """Find the one item, or estimate the weights of several."""
    response: Literal["choice", "threshold", "noisy_or"] = "choice"
    """An answer picks one cluster or none, or is a yes or no for each cluster."""
    method: Literal["default", "greedy", "published"] = "default"
    """Greedy adds one cluster at a time; published also keeps a flat Dirichlet, for reference."""
    confidence: float | None = Field(default=None, ge=0.5, lt=1)
    """How sure to be before stopping: by default 0.99 for one item, 0.95 for several."""
    threshold: float = Field(default=0.4, gt=0, lt=1)
    """For threshold answers about several items: a cluster says yes above this weight."""
    detection: float = Field(default=0.95, gt=0, le=1)
    """For noisy_or answers: the chance that a relevant item makes its cluster say yes."""
    relevant: float = Field(default=3, ge=1, le=20)
    """For noisy_or answers about several items: how many are expected to be relevant."""
    concentration: float = Field(default=1, ge=0.01, le=1e4)
    """For weights: how many answers the prior is worth."""
    use_costs: bool = True
    """If the items have costs, seek the most information per cost instead of the most in all."""
    query_cost: float = Field(default=1, gt=0, le=1e12)
    """The fixed cost of a query, on top of its clusters' costs."""

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if self.response != "choice" and self.method == "published":
            raise ValueError("the published method needs the response 'choice'")
        if self.response != "choice" and self.noise >= 0.5:
            raise ValueError("a yes or no tells nothing unless noise is below 0.5")
        return self

    @property
    def sure_enough(self) -> float:
        return self.confidence or (0.99 if self.goal == "one" else 0.95)


class LeadingItem(Output):
    id: str
    value: float
    """Its probability or its estimated weight, as the ranking's `measure` says."""
    interval: tuple[float, float] | None
    """The approximate 95% interval of a weight."""
    place: str
    """Its path or its coordinates, if it has any."""


class SearchSummary(Result):
    done: bool
    """The stopping rule is met."""
    undecided: bool = False
    """It stopped only because further answers are unlikely to make any item stand out."""
    best: str
    queries: int
    """How many queries have been answered."""
    cost: float | None
    """What they cost, if the items have costs."""
    measure: Literal["probability", "weight"]
    ranking: list[LeadingItem]
    uncertainty: list[float]
    """The entropy of the belief in bits: at the start, then after each answer."""


class Box(Output):
    """A rectangle in the items' own coordinates."""

    x: tuple[float, float]
    y: tuple[float, float]
