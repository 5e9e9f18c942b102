"""Options and results of `learn` and of `build_model`."""

from typing import Annotated, Literal

from pydantic import Field

from activefusion_solver.matching.schema import CellOptions, MatchOptions
from activefusion_solver.model.document import LARGEST_AMOUNT, Amount, WrittenDocument
from activefusion_solver.schema import ModelOptions, Options, Output, Result

MAX_SOURCES = 50

Rule = Literal["validated", "critical", "em", "complete"]
CriticalKind = Literal["fold", "branch"]


class CountOptions(Options):
    smoothing: float = Field(default=0.2, ge=1e-9, le=1e6)
    """The count added to every cell of a table, so that nothing unseen becomes impossible."""
    seed: int = Field(default=0, ge=0, lt=2**63)
    """The seed of the split into folds and of any sampling."""


class LearnSettings(CountOptions, MatchOptions):
    """All that `learn` is asked, but for the data."""

    target: str | None = None
    """The node whose prediction judges a weight; by default what the model's payoffs depend on."""
    rule: Rule = "validated"
    """How each source's weight is chosen: by held-out score, up to the first critical point, in
    full (plain EM), or not at all (complete rows only)."""
    prior_rows: float | None = Field(default=None, gt=0, le=1e12)
    """How many rows the current tables count as. By default none; or, if no row is complete, each
    node's sample size, else 10."""
    tracing: Literal["auto", "exact", "grid"] = "auto"
    """Exact follows the path round its folds; grid is faster but can miss one. Auto is exact where
    that is quick, and traces nothing for the rules em and complete."""


class SourceText(Options):
    """A spreadsheet sent along with the request."""

    name: str = Field(min_length=1, max_length=200)
    text: str
    """CSV, with node ids as its headings."""


class LearnOptions(LearnSettings, ModelOptions):
    sources: list[SourceText] = Field(default=[], max_length=MAX_SOURCES)
    """The data."""


class BuildOptions(CountOptions, CellOptions):
    target: str
    """The column that holds the hypothesis."""
    structure: Literal["auto", "naive", "tree"] = "auto"
    """Naive Bayes takes columns to err independently; in a tree each also depends on one other.
    Auto is naive unless that overrates or underrates the columns, and then links some."""
    bins: int = Field(default=4, ge=2, le=50)
    """How many ranges, of about equal frequency, a numeric column is cut into."""
    categories: list[str] = []
    """Columns whose numbers are codes: each number becomes a state, and none is cut into ranges."""
    costs: dict[str, Amount] | None = None
    """The columns that are candidate sensors, and their costs; by default all, at no cost."""
    payoffs: (
        dict[str, dict[str, Annotated[float, Field(ge=-LARGEST_AMOUNT, le=LARGEST_AMOUNT)]]] | None
    ) = None
    """For each action, its payoff in each state of the hypothesis. Adds a decision to the model."""


class ColumnSummary(Output):
    name: str
    missing: int
    """How many rows lack a value."""
    distinct_values: int
    examples: list[str]
    """Its first few values."""
    states: list[str] | None
    """The states that a built model would give it; none if it would be binned or left out."""


class SourceUse(Output):
    name: str
    complete_rows: int
    """Rows that show every learned node and its parents. They always count in full."""
    incomplete_rows: int
    weight: float
    """How many rows the incomplete ones count as, together."""


class PathPoint(Output):
    source: str
    weight: float
    share: float
    """λ: the source's part of all the counts."""
    margin: float
    """The stability margin: 1 at weight 0, and 0 at a critical point."""
    past_critical: bool
    """The point is beyond the first critical one, so that it is drawn but never chosen."""


class CriticalPoint(Output):
    source: str
    kind: CriticalKind
    """At a fold the path turns back and EM would jump; at a branch point it splits."""
    weight: float
    share: float


class WeightScore(Output):
    source: str
    weight: float
    log_loss: float
    """The mean of −log P(target | other columns) over held-out labelled rows; lower is better."""


class FitWarning(Output):
    """The pair of a source's columns that the model explains worst."""

    source: str
    columns: tuple[str, str]
    p_value: float
    """Of a G-test, corrected for the number of pairs."""
    message: str


class RowChange(Output):
    """One row of a table, before and after learning."""

    node: str
    given: dict[str, str]
    before: list[float]
    after: list[float]
    cases: int
    """How many complete rows have these parent states."""
    inferred_cases: float
    """How many more the incomplete rows are expected to hold, at their weights."""


class BuiltModel(Result):
    model: WrittenDocument


class Learning(Result):
    model: WrittenDocument
    """The model with its learned tables and their sample sizes."""
    rule: Rule
    weights: dict[str, float]
    """For each source that has incomplete rows, how many rows they count as."""
    validated: bool
    """The weights were chosen by their score on held-out rows."""
    approximate: bool
    """The path is a grid, or rests on a sample of the rows, so a fold may have been missed."""
    sources: list[SourceUse]
    path: list[PathPoint]
    """Each source's path in turn; the sources before it keep their chosen weights."""
    critical_points: list[CriticalPoint]
    scores: list[WeightScore]
    warnings: list[FitWarning]
    changes: list[RowChange]
    """The table rows that changed most, largest change first."""
    fitted: list[str] = []
    """The numeric sensors whose distributions were fitted to their readings."""
    changed_rows: int
    kept_rows: int
    """How many rows of the learned tables have no case behind them, and so stay as they were."""
