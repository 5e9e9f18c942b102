"""A label for each step: the log's own time, or for a step with no row, one in the same style."""

import re
from collections.abc import Callable
from itertools import product

import numpy as np
from dateutil.relativedelta import relativedelta

from activefusion_solver.inference.lookup import Indices
from activefusion_solver.model.tables import Array
from activefusion_solver.monitoring.log_sheet.dates import moment_at, seconds_at
from activefusion_solver.monitoring.log_sheet.lengths import DAY, Length
from activefusion_solver.monitoring.log_sheet.time_columns import TimeColumns
from activefusion_solver.monitoring.log_sheet.times import Times

Speller = Callable[[float], str]

_DATE_FORMS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d.%m.%y", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y"),
    *("%m/%d/%y", "%d-%m-%Y", "%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%Y%m%d"),
    *("%Y-%m", "%m/%Y", "%m/%y", "%b %Y", "%B %Y", "%b-%y", "%G-W%V"),
)
_CLOCK_FORMS = ("", " %H:%M", " %H:%M:%S", "T%H:%M", "T%H:%M:%S", "T%H:%M:%SZ", " %I:%M %p")
_LEADING_ZERO = re.compile(r"(?<![\d:])0(?=\d)")
_NUMBER_OR_END = re.compile(r"(?<![^\W\d])-\d[\d.,]*|\d[\d.,]*|$")


def step_labels(
    columns: TimeColumns, times: Times, rows: Indices, steps: Indices, length: Length | None
) -> list[str]:
    """Label every step, given the sheet's `rows` in order with their `times` and `steps`."""
    filled, first = np.unique(steps, return_index=True)
    texts, values = columns.texts(rows[first].tolist()), times.values[first]
    labels = [""] * (int(filled[-1]) + 1)
    for step, text in zip(filled.tolist(), texts, strict=True):
        labels[step] = text
    if length is None or len(labels) == len(texts) or (times.counted and columns.used[1:]):
        return labels
    spell = _speller(times, texts, values)
    for before in np.flatnonzero(np.diff(filled) > 1):
        for later in range(1, filled[before + 1] - filled[before]):
            labels[filled[before] + later] = spell(_later(values[before], later, length, times))
    return labels


def _later(value: float, steps: int, length: Length, times: Times) -> float:
    if not (times.dated and length.scale == "months"):
        return value + steps * length.amount
    day = moment_at(value).date()
    then = day + relativedelta(months=steps * int(length.amount))
    return value + seconds_at(then) - seconds_at(day)


def _speller(times: Times, texts: list[str], values: Array) -> Speller:
    if times.dated:
        return _date_speller([(texts[n], values[n]) for n in (0, len(texts) // 2, -1)])
    if times.is_time_of_day and not times.counted:
        return lambda value: moment_at(value).strftime("%H:%M:%S" if value % 60 else "%H:%M")

    def numbered(value: float) -> str:
        return _NUMBER_OR_END.sub(f"{value / times.unit.amount:.12g}", texts[0], 1)

    # Numbers that have started again, as weeks do, cannot be counted on from the first.
    continuous = not times.cycles or numbered(values[-1]) == texts[-1]
    return numbered if times.counted and continuous else lambda _: ""


def _date_speller(examples: list[tuple[str, float]]) -> Speller:
    """Write times as the `examples` are written, or else as ISO does."""

    def writer(form: str, padded: bool) -> Speller:
        def spell(seconds: float) -> str:
            text = moment_at(seconds).strftime(form)
            return text if padded else _LEADING_ZERO.sub("", text)

        return spell

    styles = product(_DATE_FORMS, _CLOCK_FORMS, (True, False))
    writers = (writer(day + clock, padded) for day, clock, padded in styles)
    iso = "%Y-%m-%d %H:%M:%S" if any(seconds % DAY for _, seconds in examples) else "%Y-%m-%d"
    fitting = (spell for spell in writers if all(spell(at) == text for text, at in examples))
    return next(fitting, writer(iso, padded=True))
