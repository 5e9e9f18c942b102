"""What an experiment runs: every combination of its models, its cases and its grid."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Annotated, Any, Literal, get_args
from uuid import UUID

from pydantic import Field, StrictFloat, StrictInt

from activefusion_solver.public import Options, Parameter

AnalysisName = Literal["select", "voi", "plan"]
ANALYSIS_NAMES = get_args(AnalysisName)
Value = Annotated[StrictInt, Field(gt=-(2**63), lt=2**63)] | StrictFloat | str | list[str] | None
CASE_NAME = "case"
MAX_MODELS = 100
MAX_AXES = 12


class ExperimentModel(Options):
    model: UUID
    revision: int | None = Field(default=None, ge=1, lt=2**31)
    """By default the latest, which the stored experiment then names."""


class ExperimentAxis(Options):
    """One dimension of the grid."""

    vary: Parameter | str
    """An option such as `budget`, `finding(Node)`, or a number such as `P(Fault=yes)`."""
    values: list[Value] = Field(min_length=1)
    """Null means no limit, no finding, or the model's own number."""


class ExperimentDesign(Options):
    models: list[ExperimentModel] = Field(min_length=1, max_length=MAX_MODELS)
    analysis: AnalysisName = "select"
    options: dict[str, Any] = {}
    """The analysis's options. The cases and the grid win over them, and they over the question
    that is saved with each revision."""
    cases: list[dict[str, Value]] = []
    """Each sets some of the things that an axis can vary. The key `case` gives it a name."""
    grid: list[ExperimentAxis] = Field(default=[], max_length=MAX_AXES)

    @property
    def size(self) -> int:
        """The number of jobs."""
        points = math.prod(len(axis.values) for axis in self.grid)
        return len(self.models) * max(len(self.cases), 1) * points

    @property
    def columns(self) -> list[str]:
        """What the cases set, in the order of first use."""
        return list({key: None for case in self.cases for key in case if key != CASE_NAME})

    def combinations(self) -> Iterator[tuple[str, dict[str, Value], tuple[Value, ...]]]:
        """Yield each case's name and columns with each point of the grid, the last axis fastest."""
        for number, case in enumerate(self.cases or [{}], 1):
            name = str(case.get(CASE_NAME) or f"Case {number}") if self.cases else ""
            columns = {key: value for key, value in case.items() if key != CASE_NAME}
            for point in product(*(axis.values for axis in self.grid)):
                yield name, columns, point
