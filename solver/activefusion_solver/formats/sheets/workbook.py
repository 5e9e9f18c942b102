"""Excel workbooks, turned into the comma-separated text that every sheet is kept as."""

import csv
import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from activefusion_solver.errors import InputError
from activefusion_solver.formats.sheets.sheet import UNCALCULATED, WorkbookFacts, cleaned, records
from activefusion_solver.formats.text import too_large

_EXCEL_ROWS = 2**20
_WITH_SEPARATOR = re.compile(r"[0-9][.,]|[.,][0-9]")
_LITERALS = re.compile(r'"[^"]*"|\\.')
"""The parts of a number format that are shown as they stand."""


class Worksheet(NamedTuple):
    name: str
    """What messages call it."""
    text: bytes
    merged: list[tuple[int, int, int, int]]
    """The first column, first row, last column and last row of each merged cell, from 1."""
    facts: WorkbookFacts


def worksheets(data: bytes, name: str, limit: int) -> list[Worksheet]:
    """Return the visible worksheets. Formulas give the values that were saved with them."""
    try:
        if sum(part.file_size for part in ZipFile(io.BytesIO(data)).infolist()) > limit:
            raise too_large(name, limit)
        with warnings.catch_warnings(action="ignore"):  # They concern styles and extensions.
            reader = ExcelReader(io.BytesIO(data), read_only=True, keep_links=False)
            reader.read()
            visible = [sheet for sheet in reader.wb.worksheets if sheet.sheet_state == "visible"]
            found, room, placeholders = [], limit, _awaits_calculation(reader)
            for sheet in visible:
                parser = _Parser(sheet, placeholders)
                if (text := _as_text(parser.rows(), room)) is None:
                    raise too_large(name, limit)
                room -= len(text)
                title = f"{name}, sheet '{sheet.title}'" if visible[1:] else name
                merged = parser.merged_cells.mergeCell if parser.merged_cells else []
                facts = WorkbookFacts(frozenset(parser.typed), frozenset(parser.percent_columns))
                found.append(Worksheet(title, text, [cell.bounds for cell in merged], facts))
            return found
    except InputError:
        raise
    except Exception:  # openpyxl lets through whatever zipfile and its XML parser raise.
        message = f"{name} is not an xlsx workbook, or is damaged. Save it again as xlsx or CSV."
        raise InputError("bad_sheet", message) from None


def _awaits_calculation(reader: Any) -> bool:
    """Programs that cannot calculate save 0 for each formula, and ask Excel to do it on loading."""
    # openpyxl's own copy of this setting is true also where the file leaves it out.
    settings = fromstring(reader.archive.read(reader.parser.workbook_part_name)).find("{*}calcPr")
    return settings is not None and settings.get("fullCalcOnLoad") in ("1", "true")


class _Parser(WorkSheetParser):  # type: ignore[misc]
    """openpyxl's streaming parser. Its public reader hides both formulas and merged cells."""

    def __init__(self, sheet: Any, placeholders: bool) -> None:
        book = sheet.parent
        super().__init__(
            sheet._get_source(),
            sheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        )
        self._placeholders = placeholders
        self._percent_styles = _percent_styles(book)
        self.typed, self.percent_columns = set[str](), set[int]()

    def parse_cell(self, element: Element) -> dict[str, Any]:
        cell: dict[str, Any] = super().parse_cell(element)
        value = cell["value"]
        if not value and element.find(FORMULA_TAG) is not None:
            # A formula that came to "" is saved as text with no value.
            if self._placeholders or (value is None and element.get("t") != "str"):
                cell["value"] = UNCALCULATED
        elif isinstance(value, str):
            if len(value) < 40 and _WITH_SEPARATOR.search(value):
                self.typed.add(cleaned(value))
        elif value and cell["style_id"] in self._percent_styles:
            self.percent_columns.add(cell["column"] - 1)
        return cell

    def rows(self) -> Iterator[list[object]]:
        """Yield every row from the first, also those that the file leaves out as empty."""
        done = 0
        for number, cells in self.parse():
            yield from ([] for _ in range(done + 1, number))
            row: list[object] = [None] * max((cell["column"] for cell in cells), default=0)
            for cell in cells:
                row[cell["column"] - 1] = _shown(cell["value"])
            yield row
            done = max(done + 1, number)


def _percent_styles(book: Any) -> set[int]:
    formats = BUILTIN_FORMATS | dict(enumerate(book._number_formats, BUILTIN_FORMATS_MAX_SIZE))
    return {
        index
        for index, style in enumerate(book._cell_styles)
        if "%" in _LITERALS.sub("", formats.get(style.numFmtId, ""))
    }


def unmerged(sheet: Worksheet, header_row: int, width: int, limit: int) -> bytes:
    """Return the text with the value of each merged cell below the header in all that it covers."""
    starting = defaultdict(list)
    for left, top, right, bottom in sheet.merged:
        if top > header_row:
            starting[top].append((range(left - 1, min(right, width)), bottom))
    if not starting:
        return sheet.text

    def rows() -> Iterator[list[str]]:
        covering: dict[int, tuple[str, int]] = {}
        for number, cells in enumerate(records(sheet.text, ",", strict=False), 1):
            # A row with nothing of its own is only the lower part of the row above.
            if any(cells):
                cells += [""] * (width - len(cells))
                covering = {at: cover for at, cover in covering.items() if cover[1] >= number}
                for columns, bottom in starting.get(number, ()):
                    if columns and columns[0] not in covering:
                        covering |= dict.fromkeys(columns, (cells[columns[0]], bottom))
                for column, (text, _) in covering.items():
                    cells[column] = text
            yield cells

    if (text := _as_text(rows(), limit)) is None:
        raise too_large(sheet.name, limit)
    return text


def _as_text(rows: Iterable[Sequence[object]], room: int) -> bytes | None:
    text = io.StringIO()
    writer = csv.writer(text)
    for number, cells in enumerate(rows):
        room -= writer.writerow(cells)
        if room < 0 or number >= _EXCEL_ROWS:
            return None
    return text.getvalue().encode(errors="replace")


def _shown(value: object) -> object:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return int(value)
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    return value
