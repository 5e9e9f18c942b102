"""Finding the columns that give a log's time, and joining a time that is spread over several."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np
from numpy.typing import NDArray

from activefusion_solver.formats.sheets.names import fold
from activefusion_solver.matching.columns import Column
from activefusion_solver.monitoring.log_sheet.dates import seconds_at
from activefusion_solver.monitoring.log_sheet.lengths import DAY, HOUR, MINUTE, UNITS, unit_named
from activefusion_solver.monitoring.log_sheet.schema import DateOrder
from activefusion_solver.monitoring.log_sheet.times import Times, read_times

TIME_WORDS = ("step", "time", "timestamp", "timestep", "date", "datetime", "index", "#", "elapsed")
_FURTHER_WORDS = {
    "t",
    "no",
    "nr",
    "number",
    "id",
    "of",
    "and",
    "in",
    "stamp",
    "local",
    "utc",
    "gmt",
}


@dataclass(frozen=True, eq=False)
class TimeColumns:
    labels: list[Column]
    """All the columns that label the rows, and so hold no readings."""
    used: list[Column] = field(default_factory=list)
    """Those that give the time, or failing that a name for each row."""
    readings: list[Times] = field(default_factory=list)
    """The rows' times, once for each order of day and month that is possible."""
    steps: tuple[Column, Times] | None = None
    """The column that numbers the steps."""
    rivals: list[Column] = field(default_factory=list)
    """Other columns of dates that say as much as the one that is used."""
    unreadable: list[Column] = field(default_factory=list)
    """Those that are headed as times but hold none, such as "morning" beside a date."""

    def texts(self, rows: Sequence[int]) -> list[str]:
        """Return the times of `rows` as the log writes them."""
        parts = [np.array(c.values, object)[_filled_down(c, self.used)[rows]] for c in self.used]
        return [" ".join(filter(None, each)) for each in zip(*parts, strict=True)]


def _filled_down(column: Column, used: Sequence[Column]) -> NDArray[np.int32]:
    """Return a column's codes. A date beside a time of day is often written only once a day."""
    if column is used[-1]:
        return column.codes
    filled = np.array(list(map(bool, column.values)))[column.codes]
    return column.codes[np.maximum.accumulate(np.arange(len(filled)) * filled)]


def _words(column: Column) -> list[str]:
    return re.findall(r"#|°|[^\W_]+", fold(column.heading))


def _is_time_word(word: str) -> bool:
    return word.removesuffix("s") in TIME_WORDS or (len(word) > 2 and bool(unit_named(word)))


def find_time_columns(
    columns: Sequence[Column], order: DateOrder | None, *, stated: bool = False
) -> TimeColumns:
    """Choose among the columns that are no nodes, or among those `stated` to hold the time."""
    labels, found, strangers = [], {}, {}
    for column in columns:
        words = _words(column)
        named = stated or any(word == "t" or _is_time_word(word) for word in words[:1])
        readings = read_times(column, order, named=named)
        if stated or (named and _is_label(words, readings)):
            labels.append(column)
            found[column] = readings
        elif readings and not readings[0].counted:
            strangers[column] = readings
    timed = {column: readings for column, readings in found.items() if readings}
    used, readings = _joined(timed)
    if not any(readings[0].dated for readings in timed.values()):
        # Their cells show what they are, whatever the language of the heading.
        with_strangers = _joined(timed | strangers)
        if not used or _varies(with_strangers[1][0]):
            used, readings = with_strangers
    steps = next(((c, r[0]) for c, r in timed.items() if _numbers_steps(c, r[0])), None)
    spare = [column for column in labels if used and column not in used]
    measured = [c for c in spare if not stated and _may_be_a_sensor(c, found[c], readings[0])]
    labels = [column for column in dict.fromkeys([*labels, *used]) if column not in measured]
    rivals = [
        column
        for column in spare
        if found[column] and readings[0].dated and _rank(found[column][0]) >= _rank(readings[0])
    ]
    unreadable = [column for column in spare if not found[column] and column not in measured]
    return TimeColumns(labels, used or labels[:1], readings, steps, rivals, unreadable)


def _varies(times: Times) -> bool:
    return bool(np.diff(times.values[np.isfinite(times.values)]).any())


def _may_be_a_sensor(column: Column, readings: list[Times], clock: Times) -> bool:
    """Beside the log's `clock`, "T" and "Min" are times only if they count on as it does."""
    if _words(column)[:1] not in (["t"], ["min"]) or not readings or not readings[0].counted:
        return False
    both = np.isfinite(readings[0].values + clock.values)
    gaps, elapsed = np.diff(readings[0].values[both]), np.diff(clock.values[both])
    in_proportion = np.allclose(gaps * elapsed.sum(), elapsed * gaps.sum(), rtol=0.05)
    one_by_one = (gaps == readings[0].unit.amount).all()
    return not (one_by_one or (gaps.any() and in_proportion))


def _numbers_steps(column: Column, times: Times) -> bool:
    return times.counted and bool({"step", "steps", "timestep"} & set(_words(column)))


def _is_label(words: list[str], readings: list[Times]) -> bool:
    """A heading such as "T_bearing" or "Day tank" only begins like a time, so its cells decide."""
    plain = all(w in _FURTHER_WORDS or _is_time_word(w) or unit_named(w) for w in words)
    if plain and words[0] != "t":
        return True
    if not readings or not readings[0].counted:
        return bool(readings)
    gaps = np.diff(readings[0].values[np.isfinite(readings[0].values)])
    if plain:
        return bool((gaps >= 0).all() or (gaps <= 0).all())
    return words[0] != "t" and len(gaps) > 1 and gaps[0] != 0 and np.allclose(gaps, gaps[0])


def _rank(times: Times) -> tuple[bool, bool, bool, bool, bool, float]:
    """Order columns by how much they say. A date on every row alike may be that of the export."""
    changing = times.dated and _varies(times)
    exact = times.dated and bool(np.nansum(times.values % DAY))
    span = times.unit.amount if times.counted else max(times.cycles, default=0) / 2
    is_year = times.unit.scale == "months"
    return times.dated, changing, exact, is_year, times.unit.scale == "seconds", span


def _joined(timed: dict[Column, list[Times]]) -> tuple[list[Column], list[Times]]:
    """Take the column that says most about the date, and add the finer parts from others."""
    if not timed:
        return [], []
    by_unit = {t[0].unit: c for c, t in reversed(timed.items()) if t[0].counted}
    used = [max(timed, key=lambda column: _rank(timed[column][0]))]
    readings = timed[used[0]]
    if readings[0].unit.scale == "months":
        used, readings = _calendar(used[0], timed, by_unit.get(UNITS["year"]))
    for finer in ("day", "clock", "hour", "minute"):
        clocks = (c for c, t in timed.items() if t[0].is_time_of_day and not t[0].counted)
        column = next(clocks, None) if finer == "clock" else by_unit.get(UNITS[finer])
        if column is None or column in used or readings[0].unit.scale != "seconds":
            continue
        part = timed[column][0]
        whole = {"day": 7 * DAY, "clock": DAY, "hour": DAY, "minute": 60 * MINUTE}[finer]
        within = np.nanmax(part.values) <= whole and not (finer == "day" and readings[0].dated)
        # Without an hour, a column headed "Min" is likelier a minimum.
        within &= finer != "minute" or not readings[0].dated or len(used) > 1
        if within and not np.nansum(readings[0].values % whole):
            readings = [_plus(times, part) for times in readings]
            used.append(column)
    return used, readings


def _plus(times: Times, part: Times) -> Times:
    given = np.isfinite(times.values)
    values = times.values[np.maximum.accumulate(np.arange(len(given)) * given)] + part.values
    unit = part.unit if part.unit.amount <= HOUR else times.unit
    return replace(times, values=values, unit=unit, offsets=part.offsets, counted=False)


def _calendar(
    first: Column, timed: dict[Column, list[Times]], year: Column | None
) -> tuple[list[Column], list[Times]]:
    """Join a year with a quarter, month, week or day that have columns of their own."""
    parts = {"year": (year, timed[year][0].values / 12)} if year else {}
    for column, (times, *_) in timed.items():
        name = next(filter(None, map(unit_named, _words(column))), None)
        if name in ("quarter", "month", "week", "day") and times.counted:
            parts[name] = column, times.values / times.unit.amount
        elif name in ("quarter", "month") and times.cycles:  # Its names were read as first days.
            parts["month"] = column, np.round(times.values / DAY / 30.4) + 1
    wanted: tuple[tuple[str, ...], ...] = (("month", "day"), ("month",), ("week",), ("quarter",))
    names = next((each for each in wanted if parts.keys() >= set(each)), ())
    if not names or not (year or "day" in names):
        return [first], timed[first]
    if year:
        names = ("year", *names)
    rows, which = np.unique(
        np.column_stack([parts[n][1] for n in names]), axis=0, return_inverse=True
    )
    starts = np.array([_start(dict(zip(names, row, strict=True))) for row in rows])[which.ravel()]
    times = Times(starts, dated=True) if year else Times(starts, cycles=(365 * DAY,))
    return [parts[name][0] for name in names], [times]


def _start(parts: dict[str, float]) -> float:
    with suppress(ValueError, OverflowError):
        whole = {name: int(number) for name, number in parts.items()}
        if "week" in whole:
            return seconds_at(date.fromisocalendar(whole["year"], whole["week"], 1))
        month = whole.get("month", 3 * whole.get("quarter", 1) - 2)
        return seconds_at(date(whole.get("year", 1970), month, whole.get("day", 1)))
    return math.nan
