"""Finding the table in a file: its separator, its worksheet and its header.

Each separator or worksheet is tried on the first rows, and the one that shows the most expected
headings wins. That also tells the header from a title above it, which `csv.Sniffer` cannot do.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Set
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from activefusion_solver.errors import InputError
from activefusion_solver.formats.sheets.headings import SPELLINGS
from activefusion_solver.formats.sheets.names import fold
from activefusion_solver.formats.sheets.sheet import Sheet, cleaned, records
from activefusion_solver.formats.text import MAX_FILE_BYTES, as_utf8, unpacked

MAX_COLUMNS = 20_000
_SAMPLE_ROWS = 60
_SAMPLE_BYTES = 2**20
_SEPARATOR_LINE = re.compile(rb'"?sep=([^\r\n"\x80-\xff])"?[\r\n]')


class _Header(NamedTuple):
    known: int
    """How many of its cells are expected headings."""
    regular: int
    """How many rows of the sample have its number of cells, if that is more than one."""
    number: int
    cells: list[str]


def read_sheet(
    data: bytes,
    name: str = "The sheet",
    expect: Iterable[str] = (),
    limit: int = MAX_FILE_BYTES,
    *,
    encoding: str | None = None,
) -> Sheet:
    """Read CSV, TSV or xlsx, gzipped or not. `name` is what messages call the file.

    `expect` lists headings that may occur, by which the header is told from a title above it.
    `encoding` is that of a text file; where one had to be assumed, the sheet's `notes` name it.
    """
    data = unpacked(data, name, limit)
    wanted = set(map(fold, expect)) - {""}
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        message = f"{name} is an old or password-protected workbook. Save it as plain xlsx or CSV."
        raise InputError("bad_sheet", message)
    if data.startswith(b"PK\x03\x04"):
        sheet = _from_workbook(data, name, wanted, limit)
    else:
        sheet = _from_text(*as_utf8(data, name, encoding), name, wanted)
    if len(sheet.header) > MAX_COLUMNS:
        message = f"{sheet.name} has more than {MAX_COLUMNS:,} columns. Remove those not needed."
        raise InputError("file_too_large", message)
    return sheet


def _from_text(text: bytes, assumed: str | None, name: str, wanted: Set[str]) -> Sheet:
    """Take the separator that finds the most headings, and then the most regular rows."""
    stated = _SEPARATOR_LINE.match(text)
    separators = stated[1].decode() if stated else "\t;,|"
    found = [(header, mark) for mark in separators if (header := _find_header(text, mark, wanted))]
    if not found:
        raise _empty(name)
    header, delimiter = max(found, key=lambda one: (one[0].known, one[0].regular))
    if len(header.cells) == 1:
        delimiter = "\t"
    return Sheet(name, header.cells, header.number, text, delimiter, assumed)


def _from_workbook(data: bytes, name: str, wanted: Set[str], limit: int) -> Sheet:
    """Take the first worksheet of those with the most headings."""
    from activefusion_solver.formats.sheets.workbook import unmerged, worksheets

    pages = worksheets(data, name, limit)
    found = [(header, page) for page in pages if (header := _find_header(page.text, ",", wanted))]
    if not found:
        raise _empty(name)
    header, page = max(found, key=lambda one: one[0].known)
    text = unmerged(page, header.number, len(header.cells), limit)
    sheet = Sheet(page.name, header.cells, header.number, text, ",", workbook=page.facts)
    sheet.check_calculated(header.number, header.cells, range(len(header.cells)))
    return sheet


def _empty(name: str) -> InputError:
    return InputError("empty_file", f"{name} is empty. It needs a header and rows below it.")


def _find_header(text: bytes, delimiter: str, wanted: Set[str]) -> _Header | None:
    """Return the first row with the most expected headings that is as wide as the table."""
    rows = enumerate(records(text[:_SAMPLE_BYTES], delimiter, strict=False), 1)
    filled_rows = ((number, cells) for number, cells in rows if "".join(cells).strip())
    sample: dict[int, list[str]] = {}
    with suppress(csv.Error):  # Reading the rows reports it, with its place.
        for number, cells in islice(filled_rows, _SAMPLE_ROWS):
            sample[number] = list(map(cleaned, cells[: MAX_COLUMNS + 1]))
    if _SEPARATOR_LINE.match(text):
        sample.pop(1, None)
    if not sample:
        return None
    filled = {number: sum(map(bool, cells)) for number, cells in sample.items()}
    usual = Counter(reversed(filled.values())).most_common(1)[0][0]

    def rank(number: int) -> tuple[int, bool]:
        cells = sample[number]
        texts = set(cells) if wanted else set()
        known = sum(any(read(cell) in wanted for read in SPELLINGS) for cell in texts)
        # A title is narrower than the table; a header may only lack the heading of an index.
        has_index = filled[number] > 1 and not cells[0]
        room = filled[number] + 1 if has_index else filled[number]
        return known, room >= max(usual, min(2, max(filled.values())))

    number = max(sample, key=rank)
    cells = sample[number]
    regular = sum(len(other) == len(cells) > 1 for other in sample.values())
    last = max(column for column, cell in enumerate(cells) if cell)
    # Padding is kept where the rows have it too: it may hold remarks that have no heading.
    return _Header(rank(number)[0], regular, number, cells if regular > 1 else cells[: last + 1])
