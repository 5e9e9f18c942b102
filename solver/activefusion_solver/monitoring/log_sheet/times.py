"""What one column says about time: dates, times of day, numbers, or nothing that can be used."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from activefusion_solver.formats.sheets.headings import bare_heading
from activefusion_solver.formats.sheets.names import fold
from activefusion_solver.inference.lookup import Indices
from activefusion_solver.matching.columns import Column
from activefusion_solver.model.tables import Array
from activefusion_solver.monitoring.log_sheet import dates
from activefusion_solver.monitoring.log_sheet.digits import spelled_out
from activefusion_solver.monitoring.log_sheet.lengths import (
    DAY,
    ONE,
    UNITS,
    WEEK,
    Length,
    unit_named,
)
from activefusion_solver.monitoring.log_sheet.schema import DateOrder

SECOND = UNITS["second"]

_NUMBERED = re.compile(r"([^\d.,]{0,20}?)(-?\d{1,15}(?:\.\d+)?)([^\d.,]{0,20})")
_LIKE_A_TIME = re.compile(r"\d:\d\d|(19|20)\d\d[^\d.,]|[^\d.,](19|20)\d\d|\d\D\w+\D\d")
_CYCLES = {"minute": [60], "hour": [24], "day": [7, 28, 29, 30, 31], "week": [52, 53]} | {
    "month": [12],
    "quarter": [4],
}
_COUNTED_DATES = (
    (20_000, 80_000, DAY, dates.seconds_at(date(1899, 12, 30))),  # A spreadsheet's serial days.
    (5e8, 5e9, 1, 0),  # Unix time, in seconds and in milliseconds.
    (5e11, 5e12, 0.001, 0),
)
_VALUES_SAMPLED = 50
_LARGEST = 1e20
_LAST_YEAR = 9000
"""Later dates are placeholders, and too near the end of what `datetime` can hold."""


@dataclass(frozen=True, eq=False)
class Times:
    """Each row's time, in the scale of `unit`; NaN where it has none."""

    values: Array
    unit: Length = SECOND
    """What 1 stands for in the cells."""
    dated: bool = False
    """The values are seconds since 1970 by the log's own clock."""
    offsets: Array | None = None
    """How far that clock is ahead of UTC; NaN where a row does not say."""
    cycles: tuple[float, ...] = ()
    """The values after which they may start again, as hours do after 24."""
    order: DateOrder | None = None
    """Set if another order of day and month would give other dates."""
    counted: bool = False
    """The cells are numbers."""

    @property
    def is_time_of_day(self) -> bool:
        return self.cycles == (DAY,)

    def of_rows(self, rows: Indices | NDArray[np.bool_]) -> "Times":
        offsets = None if self.offsets is None else self.offsets[rows]
        return replace(self, values=self.values[rows], offsets=offsets)


def read_times(column: Column, order: DateOrder | None, *, named: bool) -> list[Times]:
    """Return the ways in which most of a column reads as times: none, one, or one an order.

    Numbers are times only in a column that is `named` as holding some.
    """
    if named:
        spelled = spelled_out(bare_heading(column.heading), column.values)
        if spelled and (found := _stamps(replace(column, values=spelled), order)):
            return found
        if numbers := _numbers(column):
            return [numbers]
    elif not all(map(_LIKE_A_TIME.search, islice(filter(None, column.values), 3))):
        return []
    return _stamps(column, order)


def _mostly_read(column: Column, values: Array) -> bool:
    filled = sum(rows for rows, text in zip(column.rows, column.values, strict=True) if text)
    return bool(2 * column.rows[np.isfinite(values)].sum() >= max(filled, 1))


def _numbers(column: Column) -> Times | None:
    """Read plain numbers, or those in one wording throughout: "Week 3", "t3", "15 min"."""
    first = next(filter(None, column.values), "")
    if dates.split_stamp(first).seconds is not None and not first.isdigit():
        return None
    values, words = column.numbers, fold(column.heading)
    if not _mostly_read(column, values):
        found = [_NUMBERED.fullmatch(text.lower()) for text in column.values]
        wording = next((each.group(1, 3) for each in found if each), None)
        if wording is None or dates.read_date(first.lower(), "dmy"):
            return None
        values = np.array(
            [float(f[2]) if f and f.group(1, 3) == wording else math.nan for f in found]
        )
        values = np.abs(values) if wording[0].strip() else values  # In "run-3", it is a hyphen.
        words += f" {' '.join(wording)}"
        if not _mostly_read(column, values):
            return None
    name = next(filter(None, map(unit_named, re.findall(r"[a-z]+", words))), None)
    values = np.where(np.abs(values) < _LARGEST, values, np.nan)
    if np.isnan(values).all():
        return None
    lowest, highest = np.nanmin(values), np.nanmax(values)
    for low, high, seconds, origin in _COUNTED_DATES:
        if (
            low <= lowest
            and highest < high
            and re.search("date|stamp" if seconds == DAY else "", words)
        ):
            return Times(np.round(values * seconds + origin, 3)[column.codes], dated=True)
    unit = UNITS[name] if name else ONE
    periods = _CYCLES.get(name or "", [])
    gaps = np.diff(values[column.codes])
    if words == "time" and (gaps < 0).any() and (gaps > 0).any():
        periods = _CYCLES["hour"]
    repeating = periods and 0 <= lowest <= highest <= periods[-1]
    cycles = tuple(period * unit.amount for period in periods) if repeating else ()
    return Times(values[column.codes] * unit.amount, unit, cycles=cycles, counted=True)


def _stamps(column: Column, stated: DateOrder | None) -> list[Times]:
    """Read a column as dates and clock times, once for each order of day and month that fits."""
    stamps = list(map(dates.split_stamp, column.values))
    clock = np.array([stamp.seconds for stamp in stamps], float)
    zones = np.array([stamp.offset for stamp in stamps], float)
    zoned = np.isfinite(zones)
    # In "08:00-09:00" the second time is the end of a period, and no offset from UTC.
    periods = len(set(zones[zoned])) > 1 and len(set((clock + zones)[zoned] % DAY)) == 1
    offsets = zones[column.codes] if zoned.any() and not periods else None
    alone = np.where([not stamp.date for stamp in stamps], clock, np.nan)
    if _mostly_read(column, alone):
        cycles: tuple[float, ...] = (DAY,) if np.nanmax(alone) <= DAY else ()
        return [Times(alone[column.codes], offsets=offsets, cycles=cycles)]
    texts = list(dict.fromkeys(stamp.date for stamp in stamps))
    if not any(
        dates.read_date(t, order) for t in texts[:_VALUES_SAMPLED] for order in dates.ORDERS
    ):
        return []
    readings = _date_readings(texts, stated)
    found = []
    for order, days in readings.items():
        starts, cycles = _starts_of_days(days)
        values = np.array([starts.get(stamp.date, math.nan) for stamp in stamps], float)
        values += np.nan_to_num(clock)
        if _mostly_read(column, values):
            chosen = order if len(readings) > 1 else None
            rows = values[column.codes]
            found.append(Times(rows, SECOND, not cycles, offsets, cycles, chosen))
    return found


def _date_readings(texts: list[str], stated: DateOrder | None) -> dict[DateOrder, dict[str, date]]:
    """Return the different readings of the dates, among those that read the most of them."""
    orders = [stated] if stated else list(dates.ORDERS)
    readings = {
        order: {
            text: day
            for text in texts
            if (day := dates.read_date(text, order)) and 1 < day.year < _LAST_YEAR
        }
        for order in orders
    }
    most = max(map(len, readings.values()))
    orders = [order for order in orders if len(readings[order]) == most]
    if "dmy" in orders and any(re.match(r"\d\d?\.", text) for text in texts[:1]):
        orders = ["dmy"]  # Those who put points in dates put the day first.
    if "ymd" in orders and len(orders) > 1:
        # Of two digits at either end, the year is the one that changes less.
        first, last = ({day.year for day in readings[o].values()} for o in ("ymd", orders[0]))
        days = list(readings["ymd"].values())
        if len(first) > len(last):
            orders.remove("ymd")
        elif len(first) < len(last) and len(days) > 2 and sorted(days) in (days, days[::-1]):
            orders = ["ymd"]  # Out of order, they may be the same day of each month: 01/12/25.
    different: dict[DateOrder, dict[str, date]] = {}
    for order in orders:
        if readings[order] not in different.values():
            different[order] = readings[order]
    return different


def _starts_of_days(days: dict[str, date]) -> tuple[dict[str, float], tuple[float, ...]]:
    """Return when each day starts; and if none names its year, the cycle that they repeat in."""
    if dated := {t: dates.seconds_at(day) for t, day in days.items() if day.year != dates.NO_YEAR}:
        return dated, ()
    if all(map(dates.is_weekday, days)):
        return {text: day.weekday() * DAY for text, day in days.items()}, (WEEK,)
    with suppress(ValueError):  # Unless the log has a 29 February, its year has none.
        days = {text: day.replace(year=dates.NO_YEAR + 1) for text, day in days.items()}
    year = max(day.year for day in days.values())
    length = (date(year + 1, 1, 1) - date(year, 1, 1)).days
    return {t: (day - date(year, 1, 1)).days * DAY for t, day in days.items()}, (length * DAY,)
