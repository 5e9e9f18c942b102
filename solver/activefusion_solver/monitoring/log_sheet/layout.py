"""What each column of a log is for: the time, a remark, or readings."""

import re
from dataclasses import dataclass

from activefusion_solver.formats.sheets import Sheet
from activefusion_solver.formats.sheets.names import fold
from activefusion_solver.matching.columns import (
    Column,
    read_columns,
    reading_notes,
    unheaded_columns,
)
from activefusion_solver.matching.matching import NodeFinder
from activefusion_solver.model.diagram import Model
from activefusion_solver.monitoring.log_sheet.schema import LogOptions
from activefusion_solver.monitoring.log_sheet.tags import Tags, find_tags
from activefusion_solver.monitoring.log_sheet.time_columns import TimeColumns, find_time_columns

_REMARK = re.compile(r"\(?(notes?|comments?|remarks?)\b.*")


@dataclass(frozen=True, eq=False)
class ColumnRoles:
    time: TimeColumns
    tags: Tags | None
    readings: list[Column]
    """The columns, and the tags, that are to be matched to nodes."""
    offered: list[str]
    """The headings of those, and of the ones that could be but are left out."""
    labelled: bool
    """Some column labels the rows, so that a step without readings is not an empty row."""
    notes: list[str]


def lay_out(sheet: Sheet, model: Model, options: LogOptions) -> ColumnRoles:
    """Decide which columns of a log hold its times, its tags and its readings."""
    finder, ignored = NodeFinder(model, options), set(map(fold, options.ignore))
    # Remarks are not read at all: they may share a heading, and be as many as the rows.
    remarks = [
        heading
        for heading in sheet.header
        if _REMARK.fullmatch(fold(heading)) and not finder.names(heading)
    ]
    columns = read_columns(sheet, [*options.ignore, *remarks]) if len(sheet) else []
    unheaded = unheaded_columns(sheet)

    def named(heading: str) -> Column:
        position = sheet.require(heading)
        known = (column for column in columns if column.position == position)
        return next(known, None) or Column(sheet, position, *sheet.categories([position])[0])

    stated = set(map(fold, options.columns))
    others = [c for c in columns if not finder.find(c.heading) and fold(c.heading) not in stated]
    tags = find_tags(others, options, named)
    taken = tags.columns if tags else []
    free = [column for column in (*others, *unheaded) if column not in taken]
    time = find_time_columns(free, options.date_order)
    taken += time.labels
    if options.time_columns is not None:
        time = find_time_columns(
            [*map(named, options.time_columns)], options.date_order, stated=True
        )
        taken += time.labels

    readings = [*(tags.as_columns() if tags else ()), *(c for c in columns if c not in taken)]
    hidden = {column.heading for column in taken}
    offered = [
        *(c.heading for c in readings if c.tag),
        *(h for h in sheet.header if h not in hidden),
    ]
    notes = reading_notes(sheet, [column for column in unheaded if column not in taken])
    labelled = bool(time.labels or remarks or ignored.intersection(map(fold, sheet.header)))
    readings = [column for column in readings if fold(column.heading) not in ignored]
    return ColumnRoles(time, tags, readings, list(dict.fromkeys(offered)), labelled, notes)
