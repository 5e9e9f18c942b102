"""Logs with one reading a row, as historians export them: a time, a tag, a value, a quality."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from activefusion_solver.errors import InputError
from activefusion_solver.formats.sheets.headings import bare_heading
from activefusion_solver.formats.sheets.names import fold
from activefusion_solver.matching.columns import Column
from activefusion_solver.matching.matching import setting_for
from activefusion_solver.matching.values import MatchedColumn
from activefusion_solver.model.document import DecisionNode
from activefusion_solver.monitoring.log_sheet.schema import LogOptions

TAG_HEADINGS = (
    *("tag", "tag name", "tagname", "sensor", "sensor name", "sensor id", "node", "variable"),
    *("parameter", "point", "channel", "signal", "metric", "field", "test", "item", "name"),
)
VALUE_HEADINGS = ("value", "reading", "result", "measurement", "state")
_QUALITY_HEADINGS = ("quality", "status")
_DESCRIPTIONS = ("unit", "units", "uom", "description")
_GOOD = ("good", "ok", "valid", "192")
_BAD = ("bad", "uncertain", "questionable", "invalid", "error")
_MOST_TAGS = 20_000


@dataclass(frozen=True, eq=False)
class Tags:
    names: Column
    values: Column
    quality: MatchedColumn | None
    descriptions: list[Column]

    @property
    def columns(self) -> list[Column]:
        quality = [self.quality.column] if self.quality else []
        return [self.names, self.values, *quality, *self.descriptions]

    @property
    def good(self) -> NDArray[np.bool_]:
        """Which rows are not marked as bad."""
        if self.quality is None:
            return np.ones(len(self.names.codes), dtype=bool)
        return np.asarray(self.quality.row_states == 0)

    def rows_of(self, columns: Sequence[Column]) -> NDArray[np.bool_]:
        """Tell which rows have the tag of one of `columns`, whatever their quality."""
        tags = {fold(column.tag) for column in columns if column.tag}
        return np.array([fold(tag) in tags for tag in self.names.values])[self.names.codes]

    def as_columns(self) -> list[Column]:
        """Return each tag's good readings as a column. A tag may be in any letter case."""
        spellings: dict[str, int] = {}
        merged = [spellings.setdefault(fold(tag), n) for n, tag in enumerate(self.names.values)]
        if len(spellings) > _MOST_TAGS:
            message = f"{self.names.title} has more than {_MOST_TAGS:,} tags. Export fewer."
            raise InputError("file_too_large", message)
        blank = np.array([not text for text in self.values.values])[self.values.codes]
        nameless = np.array([not text for text in self.names.values])[self.names.codes]
        rows = np.flatnonzero(self.good & ~(blank & nameless))
        tags = np.array(merged)[self.names.codes[rows]]
        order = np.argsort(tags, kind="stable")
        found, starts = np.unique(tags[order], return_index=True)
        return [
            self.values.of_tag(self.names.values[tag] or "(no tag)", own)
            for tag, own in zip(found, np.split(rows[order], starts[1:]), strict=False)
        ]


def find_tags(
    others: Sequence[Column], options: LogOptions, named: Callable[[str], Column]
) -> Tags | None:
    """Look for this layout among the columns that are no nodes. `named` finds a stated column."""

    def headed(headings: Sequence[str]) -> Column | None:
        return next((c for h in headings for c in others if bare_heading(c.heading) == h), None)

    names = named(options.tag_column) if options.tag_column else headed(TAG_HEADINGS)
    values = named(options.value_column) if options.value_column else headed(VALUE_HEADINGS)
    if names is None or values is None or names is values:
        return None
    quality = headed(_QUALITY_HEADINGS)
    descriptions = [c for c in others if bare_heading(c.heading) in _DESCRIPTIONS]
    judged = (
        _quality_marks(quality, options) if quality and quality not in (names, values) else None
    )
    return Tags(names, values, judged, descriptions)


def _quality_marks(column: Column, options: LogOptions) -> MatchedColumn:
    """Match marks of quality as states are. A 0 is good to some systems and bad to others."""
    marks: dict[str, str | None] = {"": "good"}
    for text in column.values:
        if fold(text).startswith(_GOOD + _BAD):
            marks[text] = "good" if fold(text).startswith(_GOOD) else "bad"
    marks |= setting_for(options.values, column.heading) or {}
    node = DecisionNode(id=column.heading, kind="decision", states=["good", "bad"])
    return MatchedColumn(column, node, set(), marks)
