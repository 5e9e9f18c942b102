"""A spreadsheet's header and rows. Only the text is kept; each question is a pass over it.

A list of Python strings for each row would take many times the memory of the file.
"""

import csv
import io
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from activefusion_solver.errors import InputError, did_you_mean, quoted
from activefusion_solver.formats.sheets.headings import CLOSE_SPELLINGS, SPELLINGS, bare_heading
from activefusion_solver.formats.sheets.names import MISSING_TEXTS, fold
from activefusion_solver.formats.sheets.numbers import (
    Quantity,
    decimal_marks,
    is_ambiguous,
    is_number,
    parse_number,
    unit,
)
from activefusion_solver.formats.sheets.writing import unguarded
from activefusion_solver.formats.text import encoding_notes

MAX_CELLS = 100_000_000
_CELLS_AT_ONCE = 20_000
_ROWS_AT_ONCE = 256
"""Few enough that a block is gone before the garbage collector looks at its rows."""
_WIDE = 20
_PLAIN_NUMBERS = re.compile(r"[0-9.eE+\- ]*")
_NAMING_WORDS = {
    *("id", "name", "sensor", "item", "path", "code", "no", "section", "version", "firmware"),
    *("ip", "address", "date", "setup", "requires", "excludes", "exclusive", "measures", "detects"),
}
"""The last words of headings whose cells are names, however much they look like numbers."""
UNCALCULATED = "#UNCALCULATED!"
"""Stands for a workbook's formula that has no value. Only reading its column is an error."""


class WorkbookFacts(NamedTuple):
    """What a workbook knows of its numbers, and its text would not show."""

    typed: frozenset[str]
    """The cells that hold text like "1.250". Its true numbers all have decimal points."""
    percent_columns: frozenset[int]
    """The columns with numbers that are shown as percentages, and stored as shares of 1."""


class Categories(NamedTuple):
    """A column of repeated texts: row i holds `values[codes[i]]`. A blank cell is ""."""

    values: list[str]
    codes: NDArray[np.int32]

    def first_row(self, value: str) -> int:
        return int(np.argmax(self.codes == self.values.index(value)))


def records(text: bytes, delimiter: str, *, strict: bool = True) -> Iterator[list[str]]:
    """Split UTF-8 text into rows of cells."""
    return csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=True, strict=strict)


def _lines(text: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", errors="replace", newline="")


def column_letters(column: int) -> str:
    """Name a column, counted from 0, as spreadsheets do.

    >>> column_letters(0), column_letters(27)
    ('A', 'AB')
    """
    before, last = divmod(column, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)


@dataclass(frozen=True)
class Sheet:
    """Rows and columns count from 0. Blank rows, and all above the header, are left out."""

    name: str
    header: list[str]
    """The headings. A column with none, such as an exported index, has ""."""
    header_row: int
    """The header's row number as a spreadsheet shows it."""
    text: bytes = field(repr=False)
    delimiter: str
    assumed_encoding: str | None = None
    workbook: WorkbookFacts | None = field(default=None, repr=False)

    @property
    def from_workbook(self) -> bool:
        return self.workbook is not None

    @property
    def notes(self) -> list[str]:
        """What reading the file had to assume. Whoever uses the sheet passes these on."""
        return encoding_notes(self.name, self.assumed_encoding)

    def __len__(self) -> int:
        return len(self.row_numbers)

    @cached_property
    def row_numbers(self) -> NDArray[np.int32]:
        """The number that a spreadsheet shows beside each row."""
        numbers = self._plain_row_numbers() or (number for number, _ in self._numbered())
        return np.fromiter(numbers, np.int32)

    def place(self, row: int | None, column: int) -> str:
        """Word a cell's address, to begin a message; row None is the header."""
        return self._address(self.header_row if row is None else self.row_numbers[row], column)

    def error(
        self, code: str, row: int | None, column: int, fault: str, node: str | None = None
    ) -> InputError:
        return InputError(code, f"{self.place(row, column)}: {fault}", node)

    def column(self, *headings: str, among_any: bool = False) -> int | None:
        """Find the column with the earliest of `headings`; "Cost (€)" counts as "cost".

        So does "Cost per night", except `among_any` other columns, where it may be one of those.
        """
        for key in CLOSE_SPELLINGS if among_any else SPELLINGS:
            keys = list(map(key, self.header))
            for heading in map(fold, headings):
                found = [column for column, other in enumerate(keys) if other == heading]
                if len(found) > 1:
                    fault = f"a second column is headed '{heading}'. Keep only one."
                    raise self.error("duplicate_column", None, found[1], fault)
                if found:
                    return found[0]
        return None

    def require(self, *headings: str) -> int:
        """Like `column`, for one that must be there."""
        if (column := self.column(*headings)) is None:
            close = did_you_mean(headings[0], self.header).replace("Did you mean", "Is it")
            message = (
                f"{self._title} needs a column headed '{headings[0]}', but row {self.header_row} "
                f"has only {quoted(filter(None, self.header))}.{close} Add or rename a heading."
            )
            raise InputError("missing_column", message)
        return column

    def refuse_totals(self, names: Sequence[str], column: int) -> None:
        """Refuse a last row that adds up the others. `names` are the texts of `column`."""
        if fold(names[-1]) in ("total", "totals", "grand total", "sum"):
            fault = f"'{names[-1]}' looks like a row of totals. Remove it, or rename it."
            raise self.error("total_row", len(names) - 1, column, fault)

    def rows(self) -> Iterator[list[str]]:
        """Yield each row's cells, one for each heading, without stray spaces."""
        return (list(map(cleaned, cells)) for _, cells in self._numbered(range(len(self.header))))

    def texts(self, column: int) -> list[str]:
        return [cleaned(cells[column]) for _, cells in self._numbered([column])]

    def categories(self, columns: Sequence[int]) -> list[Categories]:
        """Read columns of repeated texts, at four bytes a cell."""
        seen = [defaultdict[str, int](count().__next__) for _ in columns]
        pieces: list[list[NDArray[np.int32]]] = [[np.empty(0, np.int32)] for _ in columns]
        for block in self.blocks(columns):
            for cells, codes, own in zip(block, seen, pieces, strict=True):
                own.append(np.fromiter(map(codes.__getitem__, cells), np.int32, len(cells)))
        found = []
        for codes, own in zip(seen, pieces, strict=True):
            values = defaultdict[str, int](count().__next__)
            merged = np.array([values[cleaned(text)] for text in codes], np.int32)
            found.append(Categories(list(values), merged[np.concatenate(own)]))
            own.clear()
        return found

    def numbers(self, columns: Sequence[int], quantity: Quantity = "amount") -> NDArray[np.float64]:
        """Read columns of numbers as [row, column]: NaN where blank, and 0.05 for "5%"."""
        # Counting lines is quicker than counting rows, and the room left over is never touched.
        lines = self.text.count(b"\n") + self.text.count(b"\r") - self.text.count(b"\r\n") + 1
        is_allowed = lines * len(self.header) <= MAX_CELLS
        if is_allowed and (tidy := self.tidy_numbers(columns)) is not None:
            return tidy
        read, plain_marks = self.number_reader(columns, quantity), self._plain_marks(columns)

        def number(text: str, row: int, column: int) -> float:
            try:
                return read(text) if text else math.nan
            except ValueError as fault:
                raise self.error("bad_number", row, column, f"'{text[:80]}' {fault}") from None

        table, start = np.empty((min(lines, MAX_CELLS // len(self.header)), len(columns))), 0
        for block in self.blocks(columns):
            stop = start + len(block[0])
            for position, cells in enumerate(block):
                table[start:stop, position] = _plain_numbers(cells, plain_marks) or [
                    number(cleaned(text), row, columns[position])
                    for row, text in enumerate(cells, start)
                ]
            start = stop
        return table[:start] if columns else np.empty((len(self), 0))

    def number_reader(
        self, columns: Sequence[int], quantity: Quantity = "amount"
    ) -> Callable[[str], float]:
        """Return `parse_number` for the cells of `columns`, with "1.250" settled by the sheet."""
        settled = cache(lambda: self._decimal_marks(columns))

        def read(text: str) -> float:
            if not is_ambiguous(text):
                return parse_number(text, quantity=quantity)
            if self.workbook:
                marks = settled() if text in self.workbook.typed else {"."}
            elif not (marks := settled()) and self.delimiter == "," and "." in text:
                # Commas part the cells where points are decimal; but money has no third decimal.
                marks = set() if unit(text) else {"."}
            return parse_number(text, marks, quantity)

        return read

    def check_calculated(self, number: int, cells: Sequence[str], columns: Iterable[int]) -> None:
        """Refuse a formula with no value among `columns` of the row numbered `number`."""
        for column in columns:
            if cells[column] == UNCALCULATED:
                message = (
                    f"{self._address(number, column)}: its formula was never calculated. Open the "
                    "workbook in a spreadsheet program, recalculate it and save it again."
                )
                raise InputError("uncalculated_formula", message)

    def tidy_numbers(self, columns: Sequence[int]) -> NDArray[np.float64] | None:
        """The fastest way, for a file in which most columns hold nothing but digits and a mark."""
        if self.workbook or 2 * len(columns) < len(self.header):
            return None
        first = next(self.blocks(columns), [])
        marks = decimal_marks(cleaned(text) for cells in first for text in cells[:16])
        if len(marks) != 1 or self.delimiter in marks:
            return None
        lines = (line for line in self._lines_below() if line.lstrip(f"{self.delimiter} \r\n"))
        if marks == {","}:
            lines = (line.replace(".", "?").replace(",", ".") for line in lines)
        others: dict[Any, Any] = dict.fromkeys(set(range(len(self.header))) - set(columns), len)
        try:
            table = np.loadtxt(
                lines, np.float64, None, self.delimiter, others or None, ndmin=2, quotechar='"'
            )
        except (ValueError, TypeError):
            return None
        if table.shape[1] != len(self.header) or self._has_odd_quote:
            return None
        table = table if list(columns) == list(range(table.shape[1])) else table[:, columns]
        return table if np.isfinite(table).all() else None

    def _plain_row_numbers(self) -> list[int] | None:
        """The fast way, which splits no cells: for wide, full rows with no quotation marks."""
        width, numbers = len(self.header), list[int]()
        if width < _WIDE or self._has_odd_quote:
            return None
        for number, line in enumerate(self._lines_below(), self.header_row + 1):
            if line.replace(self.delimiter, "").strip():
                if '"' in line or line.count(self.delimiter) != width - 1:
                    return None
                numbers.append(number)
                if len(numbers) * width > MAX_CELLS:
                    return None
        return numbers

    def _lines_below(self) -> Iterator[str]:
        lines = _lines(self.text)
        above = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)
        next(islice(above, self.header_row - 1, None))
        return lines

    @cached_property
    def _has_odd_quote(self) -> bool:
        return b'"' in self.text and self.text.count(b'"') % 2 == 1

    def _plain_marks(self, columns: Sequence[int]) -> Set[str]:
        """Return the decimal marks of those cells that hold nothing but digits and a mark."""
        if self.workbook:
            return set() if any(map(is_ambiguous, self.workbook.typed)) else {"."}
        return self._decimal_marks(columns) or ({"."} if self.delimiter == "," else set())

    def _decimal_marks(self, columns: Sequence[int]) -> set[str]:
        """Return the decimal marks that these columns prove, or else the rest of the sheet."""
        marks, doubtful = set[str](), False
        for block in self.blocks(columns, calculated=False):
            for cells in block:
                joined = "".join(cells)
                if any(mark in joined and mark not in marks for mark in ".,"):
                    doubtful = True
                    marks |= self._marks_shown_by(set(map(cleaned, cells)))
        return self._marks_of_sheet if doubtful and not marks else marks

    @cached_property
    def _marks_of_sheet(self) -> set[str]:
        """The decimal marks of all columns of numbers. An id "1.2" or a list "1,2" proves none."""
        columns = [
            column
            for column, heading in enumerate(self.header)
            if _NAMING_WORDS.isdisjoint(re.findall(r"\w+", bare_heading(heading))[-1:])
        ]
        marks = {column: set[str]() for column in columns}
        for block in self.blocks(columns, calculated=False):
            for column, cells in zip(columns, block, strict=True):
                if column not in marks:
                    continue
                texts = set(map(cleaned, cells)) - {UNCALCULATED, "-"}
                if all(is_number(text) or fold(text) in MISSING_TEXTS for text in texts):
                    marks[column] |= self._marks_shown_by(texts)
                else:
                    del marks[column]
        return set[str]().union(*marks.values())

    def _marks_shown_by(self, texts: set[str]) -> set[str]:
        return decimal_marks(texts & self.workbook.typed if self.workbook else texts)

    def blocks(
        self, columns: Sequence[int], *, calculated: bool = True
    ) -> Iterator[list[tuple[str, ...]]]:
        """Yield the wanted columns of a few rows at a time."""
        rows = (cells for _, cells in self._numbered(columns if calculated else ()))
        size = max(16, min(_ROWS_AT_ONCE, _CELLS_AT_ONCE // len(self.header)))
        while columns and (block := list(zip(*islice(rows, size), strict=True))):
            yield [block[column] for column in columns]

    def _numbered(self, used: Sequence[int] = ()) -> Iterator[tuple[int, list[str]]]:
        """Yield the rows with their numbers. The cells of the columns `used` must have values."""
        check = self.workbook and used and UNCALCULATED.encode() in self.text
        width, number = len(self.header), self.header_row
        room = MAX_CELLS // width
        # Only a quote that is never closed is an error: it would swallow the rows below it.
        below = islice(records(self.text, self.delimiter, strict=self._has_odd_quote), number, None)
        try:
            for number, cells in enumerate(below, self.header_row + 1):
                if not (cells and (cells[0].strip() or "".join(cells).strip())):
                    continue
                if (room := room - 1) < 0:
                    message = f"{self.name} has more than {MAX_CELLS:,} cells. Split it."
                    raise InputError("file_too_large", message)
                fitted = cells if len(cells) == width else self._padded_to_header(number, cells)
                if check:
                    self.check_calculated(number, fitted, used)
                yield number, fitted
        except csv.Error:
            message = f"{self.name}, row {number + 1}: a quotation mark is not closed. Close it."
            raise InputError("bad_sheet", message) from None

    def _padded_to_header(self, number: int, cells: list[str]) -> list[str]:
        width = len(self.header)
        for column, text in enumerate(cells[width:], width):
            if text.strip():
                message = (
                    f"{self._address(number, column)}: '{text[:80]}' has no heading above it. "
                    f"Add one, or put quotation marks round a cell that holds '{self.delimiter}'."
                )
                raise InputError("bad_sheet", message)
        return cells[:width] + [""] * (width - len(cells))

    def _address(self, number: int, column: int) -> str:
        return f"{self._title}, cell {column_letters(column)}{number}"

    @property
    def _title(self) -> str:
        """Name the sheet in a message. A wrong encoding may be why a name is not recognised."""
        assumed = self.assumed_encoding
        return f"{self.name} (encoding taken as {assumed})" if assumed else self.name


def cleaned(text: str) -> str:
    return unguarded(text).strip().replace("\N{NO-BREAK SPACE}", " ")


def _plain_numbers(cells: Sequence[str], marks: Set[str]) -> list[float] | None:
    """The fast way, for cells that hold nothing but digits and the decimal mark."""
    if marks != {"."} and "." in "".join(cells):
        return None
    if marks == {","}:
        cells = [text.replace(",", ".") for text in cells]
    if _PLAIN_NUMBERS.fullmatch("".join(cells)):
        with suppress(ValueError):
            values = [float(text or "nan") for text in cells]
            return None if math.inf in values or -math.inf in values else values
    return None
