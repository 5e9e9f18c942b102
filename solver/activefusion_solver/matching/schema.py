"""How a spreadsheet is to be matched to a model, and the preview of how it would be."""

from itertools import pairwise
from typing import Annotated, Literal

from pydantic import AfterValidator, StrictFloat

from activefusion_solver.schema import Options, Output


def _check_scale(scale: list[str | float]) -> list[str | float]:
    states, cuts = scale[::2], [cut for cut in scale[1::2] if not isinstance(cut, str)]
    if not cuts or len(states) != len(cuts) + 1 or not all(isinstance(s, str) for s in states):
        raise ValueError('put a number between each two states, as in ["normal", 70, "high"]')
    if any(low >= high for low, high in pairwise(cuts)):
        raise ValueError("each threshold must be above the one before it")
    return scale


Scale = Annotated[list[str | StrictFloat], AfterValidator(_check_scale)]
"""States from low to high, with the threshold between each two."""


class CellOptions(Options):
    """Which parts of a spreadsheet are data."""

    ignore: list[str] = []
    """Columns to leave out."""
    missing: list[str] = []
    """Further texts that mean a missing value, besides an empty cell, ? and NA."""


class MatchOptions(CellOptions):
    columns: dict[str, str] = {}
    """The node that a column holds, where its heading does not say."""
    values: dict[str, dict[str, str | None]] = {}
    """For a column, the state that each of its odd values stands for; null is missing."""
    thresholds: dict[str, Scale] = {}
    """For a column of numbers, its states from low to high with the thresholds between them, as
    in ["normal", 70, "high"]. A number that equals a threshold takes the state above it."""


class ValueMatch(Output):
    value: str
    rows: int
    first_row: int
    """As the spreadsheet numbers it."""
    status: Literal["matched", "missing", "unknown"]
    state: str | None


class Measurements(Output):
    """The numbers in a column that are not themselves names of states."""

    lowest: float
    highest: float
    rows: dict[str, int]
    """How many rows fall into each state."""
    unplaced: int
    """How many fall into none, for want of thresholds."""


class ColumnMatch(Output):
    column: str
    status: Literal["matched", "ignored", "unknown"]
    node: str | None
    distinct_values: int
    """Not counting those that `measurements` sums up."""
    values: list[ValueMatch]
    """The unknown values first, then the commonest; not all, if there are many."""
    measurements: Measurements | None = None


class SourceMatch(Output):
    """How a spreadsheet would be read."""

    name: str
    rows: int
    columns: list[ColumnMatch]
    problems: list[str]
    """What must be settled before the spreadsheet can be used."""
