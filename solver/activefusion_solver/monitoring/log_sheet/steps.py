"""Settling the step of each row of a log, or asking what its times leave open."""

import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, starmap

import numpy as np
from numpy.typing import NDArray

from activefusion_solver.errors import Flaw, InputError, quoted
from activefusion_solver.formats.sheets import Sheet
from activefusion_solver.inference.lookup import Indices
from activefusion_solver.matching.columns import Column, rows_from
from activefusion_solver.monitoring.log_sheet import clocks, spacing
from activefusion_solver.monitoring.log_sheet.dates import moment_at
from activefusion_solver.monitoring.log_sheet.labels import step_labels
from activefusion_solver.monitoring.log_sheet.lengths import DAY, HOUR, ONE, Length, parse_length
from activefusion_solver.monitoring.log_sheet.schema import UNEVEN, LogOptions
from activefusion_solver.monitoring.log_sheet.spacing import Spacing
from activefusion_solver.monitoring.log_sheet.time_columns import TimeColumns, find_time_columns
from activefusion_solver.monitoring.log_sheet.times import Times
from activefusion_solver.monitoring.schema import MAX_STEPS

_MOST_EMPTY_STEPS_A_ROW = 50
"""More than this is likelier a mistyped date than a pause, so it is asked about."""
_SLIGHT_JITTER = 0.02
_ORDER_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_AS_ROWS = "To take the rows as they stand, one step each, ignore the column."


@dataclass(frozen=True, eq=False)
class Steps:
    rows: Indices
    """The sheet's rows that count, oldest first."""
    of_rows: Indices
    """The step of each of those."""
    labels: list[str]
    """Each step's time; none if the log has no times."""
    count: int
    length: Length | None = None
    notes: Sequence[str] = ()


class StepAssignment:
    """Gives rows their steps by the time columns. `series` holds the rows that read each node.

    `tags` numbers each row's tag, in a log with one reading a row.
    """

    def __init__(
        self,
        sheet: Sheet,
        columns: TimeColumns,
        options: LogOptions,
        series: Sequence[Indices],
        tags: NDArray[np.int32] | None,
    ) -> None:
        self._sheet, self._columns, self._options = sheet, columns, options
        self._series, self._tags = series, tags
        self._title = f"{sheet.name}, {quoted(column.heading for column in columns.used)}"

    def steps(self, wanted: NDArray[np.bool_]) -> Steps:
        """Place the `wanted` rows, or raise `InputError`."""
        read = np.zeros(len(wanted), dtype=bool)
        for rows in self._series:
            read[rows] = True
        if not self._columns.readings:
            return self._named_rows(read)
        # A row with neither a time nor a reading, such as a footer, is no part of the log.
        timed = np.isfinite(self._columns.readings[0].values)
        self._require_times(np.flatnonzero(read & ~timed))
        rows = np.flatnonzero(timed & wanted)
        if not len(rows):
            return Steps(rows, rows, [], 0)
        times, placed = self._by_time_or_number(rows)
        self._require_agreement(rows, times, placed)
        order = np.lexsort((spacing.instants(times), placed.steps))
        if order[0] > order[-1]:  # In a log that runs backwards, so do the rows of one time.
            order = np.lexsort((-rows, spacing.instants(times), placed.steps))
        times, rows, steps = times.of_rows(order), rows[order], placed.steps[order]
        labels = step_labels(self._columns, times, rows, steps, placed.length)
        notes = list(self._notes(times, rows, placed, labels))
        return Steps(rows, steps, labels, len(labels), placed.length, notes)

    def _question(self, code: str, option: str | None, text: str) -> InputError:
        return InputError.from_flaws([Flaw(code, f"{self._title}: {text}", field=option)])

    def _at(self, row: int) -> str:
        return f"'{self._columns.texts([row])[0][:80]}' (row {self._sheet.row_numbers[row]})"

    def _require_times(self, untimed: Indices) -> None:
        if len(untimed):
            place = rows_from(self._sheet.row_numbers[untimed[0]], len(untimed))
            cells = [c.values[c.codes[untimed[0]]][:80] for c in self._columns.used]
            fault = "has readings but no time"
            if all(cells):
                fault = f"has '{' '.join(cells)}', which is not a time like the others"
            raise self._question("bad_time", None, f"{place} {fault}. Correct it. {_AS_ROWS}")

    def _require_agreement(self, rows: Indices, times: Times, placed: Spacing) -> None:
        """Ask which column to go by, if one that was passed over would give other steps."""
        others = [c for c in self._columns.rivals if self._gives_other_steps(c, rows, placed)]
        for column in self._columns.unreadable:
            filled = np.array(list(map(bool, column.values)))[column.codes[rows]]
            moments = np.column_stack([placed.steps, times.values, column.codes[rows]])[filled]
            if len(np.unique(moments, axis=0)) > len(np.unique(moments[:, :2], axis=0)):
                others.append(column)
        if others:
            fault = (
                f"the column '{others[0].heading}' would give other steps. Say which to go by "
                "(the option 'time_columns'), or choose none to take the rows as they stand."
            )
            raise self._question("ambiguous_time", "time_columns", fault)

    def _gives_other_steps(self, column: Column, rows: Indices, placed: Spacing) -> bool:
        alone = find_time_columns([column], self._options.date_order, stated=True)
        if np.isnan(alone.readings[0].values[rows]).any():
            return False
        placing = StepAssignment(self._sheet, alone, self._options, self._series, self._tags)
        try:
            return not np.array_equal(placing._in_some_order(rows)[1].steps, placed.steps)
        except InputError:
            return False

    def _named_rows(self, read: NDArray[np.bool_]) -> Steps:
        """Take labels that are no times, such as "morning", as names of consecutive steps."""
        rows = np.arange(len(read))
        names = self._columns.texts(rows.tolist())
        numbers = [tuple(map(int, re.findall(r"\d{1,18}", name))) for name in names]
        falls, rises = (sum(starmap(by, pairwise(numbers))) for by in (operator.gt, operator.lt))
        dated = re.search(r"(19|20)\d\d", names[0]) and len(numbers[0]) > 1
        if dated or self._options.step_length or (all(numbers) and falls > max(2 * rises, 1)):
            fault = f"{self._at(0)} cannot be read as a time. Write it as 2026-01-31 18:00 is."
            raise self._question("bad_time", "time_columns", f"{fault} {_AS_ROWS}")
        if self._tags is not None:
            names, steps = list(dict.fromkeys(names)), names
            number_of = {name: number for number, name in enumerate(names)}
            rows = np.array([number_of[name] for name in steps])
        note = f"{self._title} holds no times, so steps follow each other in the order of the rows."
        order = np.argsort(rows, kind="stable")
        return Steps(order, rows[order], names, len(names), notes=[note])

    def _by_time_or_number(self, rows: Indices) -> tuple[Times, Spacing]:
        """Step numbers decide, unless the times beside them show a gap or another order."""
        if not self._columns.steps:
            return self._in_some_order(rows)
        column, numbers = self._columns.steps
        numbers, alone = numbers.of_rows(rows), column in self._columns.used
        if alone and not self._options.step_length:
            return numbers, self._numbered(numbers, rows)
        if alone or self._options.step_length or np.isnan(numbers.values).any():
            return self._in_some_order(rows)
        try:
            times, placed = self._in_some_order(rows)
        except InputError:
            return numbers, self._numbered(numbers, rows)
        counted = self._numbered(numbers, rows)
        if np.array_equal(placed.steps, counted.steps):
            return times, placed
        in_order = (np.diff(placed.steps[np.lexsort((placed.steps, counted.steps))]) >= 0).all()
        if in_order and placed.steps.max() <= counted.steps.max():
            return numbers, counted
        fault = (
            f"the times give {placed.steps.max() + 1:,} steps, and '{column.heading}' numbers the "
            "rows differently. Say which column to go by (the option 'time_columns')."
        )
        raise self._question("ambiguous_time", "time_columns", fault)

    def _numbered(self, numbers: Times, rows: Indices) -> Spacing:
        gaps = np.diff(np.unique(numbers.values))
        if len(gaps) and (gaps.min() != 1 or (gaps % 1).any()):
            raise self._uneven(numbers, rows, "the steps are not numbered one by one")
        return self._bounded(spacing.with_length(numbers, ONE), numbers, rows)

    def _in_some_order(self, rows: Indices) -> tuple[Times, Spacing]:
        """Dates such as 03/04 need no question if their order changes nothing, or leaves no gap."""
        readings = [times.of_rows(rows) for times in self._columns.readings]
        found, errors = [], []
        for times in readings:
            try:
                found.append(self._spaced(times, rows))
            except InputError as error:
                errors.append(error)
        if len(readings) == 1 and errors:
            raise errors[0]
        if not errors and all(np.array_equal(p.steps, found[0][1].steps) for _, p in found):
            lengths = {placed.length for _, placed in found}
            length = lengths.pop() if len(lengths) == 1 else None
            if len(found) == 1 or _is_gapless(found[0][1]):
                return replace(found[0][0], order=None), found[0][1]._replace(length=length)
            return found[0]
        gapless = [each for each in found if _is_gapless(each[1])]
        # 01/02, 02/02, 03/03 are nearly monthly by chance, so a close fit is wanted.
        close = len(found) == 1 or all(placed.jitter <= _SLIGHT_JITTER for _, placed in gapless)
        if len(gapless) == 1 and close and self._options.step_length != UNEVEN:
            return gapless[0]
        row = int(np.argmax(readings[0].values != readings[1].values))
        ways = " or ".join(_ORDER_WORDS[times.order] for times in readings if times.order)
        fault = f"{self._at(rows[row])} could be {ways}. Say which (the option 'date_order')."
        raise self._question("ambiguous_dates", "date_order", fault)

    def _spaced(self, given: Times, rows: Indices) -> tuple[Times, Spacing]:
        """Place the rows in steps of the stated length, or else of the one that the times show."""
        options = self._options
        times = self._on_one_clock(given, rows)
        if options.step_length == UNEVEN:
            return times, spacing.each_time(times)
        if options.step_length:
            placed = spacing.with_length(times, self._stated_length(options.step_length, times))
        else:
            place = np.full(len(self._sheet), -1)
            place[rows] = np.arange(len(rows))
            series = [place[own] for own in self._series]
            found = spacing.inferred(times, series)
            if found is None:
                raise self._uneven(times, rows, "the rows are not evenly spaced")
            if self._tags is not None and _may_be_polled_in_turn(times, found, series):
                raise self._uneven(times, rows, "no tag is read in two steps running")
            placed = found
        length = placed.length
        if times.dated and times.offsets is None and length and length.scale == "seconds":
            changed = (
                clocks.clock_change(times.values, length.amount) if length.amount <= HOUR else None
            )
            if changed is not None:
                fault = (
                    f"an hour is missing or repeated on {moment_at(changed):%Y-%m-%d}, when many "
                    "clocks changed. Name the log's zone (the option 'time_zone'), such as "
                    "Europe/Berlin, or UTC if its clock never changes."
                )
                raise self._question("ambiguous_time", "time_zone", fault)
        return times, self._bounded(placed, times, rows)

    def _on_one_clock(self, given: Times, rows: Indices) -> Times:
        """Make times comparable across midnights and time zones, or ask what they mean."""
        tags = np.zeros(len(rows), np.int32) if self._tags is None else self._tags[rows]
        times = clocks.unwound(given)
        if times is None and self._tags is not None:
            # Sorted by tag, the times start again with each tag.
            falls = np.flatnonzero(np.diff(given.values) < 0)
            times = given if (tags[falls] != tags[falls + 1]).all() else None
        if given.cycles and self._tags is None and len(rows) > 1 and not np.ptp(given.values):
            times = None  # Readings at 08:00 on every row are likelier daily than simultaneous.
        if times is None:
            fall = int(np.argmax(np.diff(given.values) < 0)) + 1
            fault = (
                f"{self._at(rows[fall])} may be out of order, or of a later day, week or year. "
                f"Give the full date. {_AS_ROWS}"
            )
            raise self._question("ambiguous_time", "time_columns", fault)
        if times.dated and self._options.time_zone:
            return clocks.in_zone(times, self._options.time_zone, tags)
        if times.offsets is not None and len(bare := np.flatnonzero(np.isnan(times.offsets))):
            fault = (
                f"{self._at(rows[bare[0]])} names no known time zone, though other rows do. "
                "Say which it is in (the option 'time_zone')."
            )
            raise self._question("ambiguous_time", "time_zone", fault)
        return times

    def _stated_length(self, text: str, times: Times) -> Length:
        length = parse_length(text)
        if length.scale == "number" and times.counted:
            return Length(length.amount * times.unit.amount, times.unit.scale)
        if length.scale == times.unit.scale or (length.scale == "months" and times.dated):
            return length
        example = "a plain number" if times.counted else "one such as '1 hour' or '1 day'"
        fault = f"a step of '{text}' does not suit these times. Give {example}."
        raise self._question("bad_step_length", "step_length", fault)

    def _uneven(self, times: Times, rows: Indices, reason: str, widest: bool = False) -> InputError:
        """Return the error that asks for a step length, citing the oddest or `widest` gap."""
        distinct, first = np.unique(spacing.instants(times), return_index=True)
        gaps = np.diff(distinct)
        usual = float(np.quantile(gaps, 0.5, method="lower"))
        odd = int(
            np.argmax(
                gaps if widest else np.abs(gaps / usual - np.maximum(np.round(gaps / usual), 1))
            )
        )
        apart, usually = (Length(gap, times.unit.scale) for gap in (float(gaps[odd]), usual))
        usual_words = f", where {usually} is usual" if apart != usually else ""
        fault = (
            f"{reason}: {self._at(rows[first[odd + 1]])} is {apart} after the time before it"
            f"{usual_words}. Say how long a step is (the option 'step_length'), or '{UNEVEN}' to "
            "make each time one step."
        )
        return self._question("ambiguous_step", "step_length", fault)

    def _bounded(self, placed: Spacing, times: Times, rows: Indices) -> Spacing:
        count = int(placed.steps.max()) + 1
        if count > MAX_STEPS:
            raise self._uneven(times, rows, f"that is more than {MAX_STEPS:,} steps", widest=True)
        if count > _MOST_EMPTY_STEPS_A_ROW * len(rows) and not self._options.step_length:
            raise self._uneven(times, rows, "nearly all steps would have no row", widest=True)
        return placed

    def _notes(
        self, times: Times, rows: Indices, placed: Spacing, labels: list[str]
    ) -> Iterator[str]:
        if placed.length and placed.length != ONE:
            rounded = (
                " Times were rounded to the nearest step." if placed.jitter > _SLIGHT_JITTER else ""
            )
            yield f"One step of the model is taken to be {placed.length}.{rounded}"
        elif self._options.step_length == UNEVEN:
            yield "Each time in the log is one step, however far it is from the last."
        if times.order:
            yield f"Dates were read {_ORDER_WORDS[times.order]}."
        if self._tags is None and (np.diff(rows) < 0).any():
            yield "The rows were put in the order of their times."
        if len(empty := np.setdiff1d(np.arange(len(labels)), placed.steps)):
            first = labels[empty[0]] or f"step {empty[0] + 1:,}"
            yield f"Steps that have no row pass without readings: {len(empty):,}, from {first}."
        if self._tags is None and (joined := len(rows) + len(empty) - len(labels)):
            yield f"Rows that were joined with another of the same step: {joined:,}."


def _may_be_polled_in_turn(times: Times, placed: Spacing, series: Sequence[Indices]) -> bool:
    """The time from one tag to the next is no step, if each is read only once in a round."""
    if times.counted or placed.length is None or placed.length.scale != "seconds":
        return False
    read_again = any((np.diff(np.unique(placed.steps[rows])) == 1).any() for rows in series)
    return placed.length.amount < DAY and not read_again


def _is_gapless(placed: Spacing) -> bool:
    return len(np.unique(placed.steps)) == placed.steps.max() + 1
