"""Items from a spreadsheet: `id`, then a path, coordinates or features; priors and costs."""

from collections.abc import Callable
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from activefusion_solver.errors import InputError, quoted
from activefusion_solver.formats.sheets import Sheet
from activefusion_solver.formats.sheets.axes import AXIS_PAIRS, LATITUDE, LONGITUDE
from activefusion_solver.formats.sheets.headings import bare_heading
from activefusion_solver.formats.sheets.names import MISSING_TEXTS, fold
from activefusion_solver.formats.sheets.numbers import Quantity, parse_number
from activefusion_solver.formats.sheets.sheet import Categories
from activefusion_solver.multiresolution.hierarchy import Floats
from activefusion_solver.multiresolution.items import MAX_ITEMS, Items

_ID = ("id", "item", "item id", "name")
_PRIOR = ("prior", "prior weight", "weight")
HEADINGS = (*_ID, "path", *_PRIOR, "cost", *chain.from_iterable(chain.from_iterable(AXIS_PAIRS)))

MAX_CATEGORIES = 32
MAX_FEATURE_CELLS = 50_000_000
MAX_FEATURES = 2_000
_LARGEST = 1e30
_SAMPLE_ROWS = 500


def read_items(sheet: Sheet) -> Items:
    """Cluster by `path`, or else by coordinates, or else by the other columns."""
    id_column = sheet.require(*_ID)
    ids = _ids(sheet, id_column)
    prior, cost, path = _column(sheet, *_PRIOR), _column(sheet, "cost"), _column(sheet, "path")
    axes = _axes(sheet)
    others = [
        column
        for column, heading in enumerate(sheet.header)
        if heading and column not in (id_column, prior, cost, path)
    ]
    # A lone axis among other columns is more likely one feature of several.
    if path is not None or (len(axes) == 1 and len(others) > 1):
        axes = []
    numbers: dict[int, Floats] = {}
    degrees = [axis for axis in axes if bare_heading(sheet.header[axis]) in LONGITUDE + LATITUDE]
    amounts = [at for at in (prior, cost, *axes) if at is not None and at not in degrees]
    kinds: dict[Quantity, list[int]] = {"amount": amounts, "angle": degrees}
    for quantity, columns in kinds.items():
        if columns:
            numbers |= dict(zip(columns, sheet.numbers(columns, quantity).T, strict=True))
    notes = sheet.notes
    shared: dict[str, Any] = {"notes": notes}
    if prior is not None:
        shared["priors"] = _checked(sheet, prior, numbers[prior], "a prior above 0", np.greater)
        notes.append(f"The column '{sheet.header[prior]}' gives the items' prior weights.")
    if cost is not None:
        shared["costs"] = _checked(
            sheet, cost, numbers[cost], "a cost of 0 or more", np.greater_equal
        )
    if path is None and not axes:
        return Items.with_features(ids, _features(sheet, others, ids, notes), **shared)
    if unused := [sheet.header[column] for column in others if column not in axes]:
        notes.append(f"Columns that were not used: {quoted(unused)}.")
    if path is not None:
        [paths] = sheet.categories([path])
        if "" in paths.values:
            _check_bare(sheet, ids, paths.codes == paths.values.index(""), "path", notes)
        return Items.on_paths(ids, *paths, **shared)
    points = np.array([_checked(sheet, axis, numbers[axis], "a coordinate") for axis in axes])
    return Items.at_points(ids, points, [sheet.header[axis] for axis in axes], **shared)


def _column(sheet: Sheet, *headings: str) -> int | None:
    """Any column can be a feature, so one such as "Weight per unit" is not taken for the prior."""
    return sheet.column(*headings, among_any=True)


def _check_bare(
    sheet: Sheet, ids: list[str], bare: NDArray[np.bool_], lacking: str, notes: list[str]
) -> None:
    """Name the rows that have only an id, and refuse those that stand apart below the table."""
    if bare[-1] and not bare.all():
        first = int(np.flatnonzero(~bare)[-1]) + 1
        for gap in np.flatnonzero(np.diff(sheet.row_numbers[first - 1 :]) > 1)[:1].tolist():
            fault = (
                f"'{ids[first + gap][:80]}' has no {lacking}, and looks like a remark below the "
                "table. Remove it or, if it is an item, the empty row above it."
            )
            raise sheet.error("footer_row", first + gap, sheet.require(*_ID), fault)
    if bare.any():
        named = quoted(ids[row][:80] for row in np.flatnonzero(bare))
        notes.append(f"These rows have no {lacking}, but were taken as items: {named}.")


def _axes(sheet: Sheet) -> list[int]:
    """Find the columns of the first whole pair of axes, or else of half of one; and the height."""
    pairs = (
        [column for headings in pair if (column := _column(sheet, *headings)) is not None]
        for pair in AXIS_PAIRS
    )
    height = _column(sheet, "z")
    return max(pairs, key=len) + ([] if height is None else [height])


def _ids(sheet: Sheet, column: int) -> list[str]:
    """Read the items' ids, and refuse blank ones, repeats and a row of totals."""
    # Counting lines is quick, and spares nearly every sheet a pass to count its rows.
    lines = max(map(sheet.text.count, (b"\n", b"\r")))
    if lines > MAX_ITEMS and any(islice(sheet.rows(), MAX_ITEMS, None)):
        message = f"{sheet.name} lists more than {MAX_ITEMS:,} items. Group or drop some."
        raise InputError("too_many_items", message)
    if not (ids := sheet.texts(column)):
        raise InputError("no_items", f"{sheet.name} lists no items. Add a row for each.")
    sheet.refuse_totals(ids, column)
    if "" in (distinct := set(ids)):
        raise sheet.error("missing_id", ids.index(""), column, "the id is blank. Give it one.")
    if len(distinct) < len(ids):
        first_rows: dict[str, int] = {}
        for row, name in enumerate(ids):
            if (first := first_rows.setdefault(name, row)) != row:
                fault = (
                    f"the id '{name[:80]}' is also in row {sheet.row_numbers[first]}. "
                    "Give each item an id of its own."
                )
                raise sheet.error("duplicate_id", row, column, fault)
    return ids


def _checked(
    sheet: Sheet,
    column: int,
    values: Floats,
    wanted: str,
    against_zero: Callable[[Floats, float], NDArray[np.bool_]] | None = None,
) -> Floats:
    good = (np.abs(values) <= _LARGEST) & (against_zero(values, 0) if against_zero else True)
    if not good.all():
        row = int(good.argmin())
        found = "it is blank" if np.isnan(values[row]) else f"it is {values[row]:g}"
        size = f", of size {_LARGEST:g} at most" if abs(values[row]) > _LARGEST else ""
        fault = f"{found}, but every item needs {wanted}{size}."
        raise sheet.error(f"bad_{wanted.split()[1]}", row, column, fault)
    return values


def _features(
    sheet: Sheet, columns: list[int], ids: list[str], notes: list[str]
) -> NDArray[np.float32]:
    """Standardise the numbers and give each category an indicator, as [feature, row]."""
    count = len(ids)
    sample = list(islice(sheet.rows(), _SAMPLE_ROWS))
    numeric = [column for column in columns if _mostly_numbers([row[column] for row in sample])]
    textual = [column for column in columns if column not in numeric]
    _check_size(sheet, len(columns), count)
    kept, bare = [], np.full(count, bool(columns))
    for column, found in zip(textual, map(_folded, sheet.categories(textual)), strict=True):
        bare &= np.array([not text for text in found.values])[found.codes]
        if len(found.values) <= MAX_CATEGORIES:
            kept.append(found)
        else:
            heading = sheet.header[column]
            notes.append(f"'{heading}' was not used: it has over {MAX_CATEGORIES} different texts.")
    _check_size(sheet, len(numeric) + sum(len(found.values) for found in kept), count)
    features: list[NDArray[Any]] = [
        found.codes == code for found in kept for code in range(len(found.values))
    ]
    for column, values in zip(numeric, sheet.numbers(numeric, "measurement").T, strict=True):
        if (blank := np.isnan(values)).any():
            notes.append(f"Blank cells of '{sheet.header[column]}' were taken as its mean.")
            values[blank] = values[~blank].mean()
        bare &= blank
        values = _checked(sheet, column, values, "a number")
        features.append((values - values.mean()) / (values.std() or 1))
    _check_bare(sheet, ids, bare, "features", notes)
    if not features:
        notes.append("There is no path, coordinate or feature, so neighbouring rows are clustered.")
    return np.array(features or [np.zeros(count)], np.float32)


def _folded(found: Categories) -> Categories:
    """Join the texts that differ only in letter case or spacing, and those that mean no value."""
    numbers: dict[str, int] = {}
    keys = ("" if key in MISSING_TEXTS else key for key in map(fold, found.values))
    joined = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)
    return Categories(list(numbers), joined[found.codes])


def _mostly_numbers(cells: list[str]) -> bool:
    numbers = 0
    for text in cells:
        with suppress(ValueError):
            parse_number(text, {"."}, "measurement")
            numbers += 1
    return 2 * numbers > sum(map(bool, cells))


def _check_size(sheet: Sheet, features: int, count: int) -> None:
    if features > (limit := min(MAX_FEATURES, MAX_FEATURE_CELLS // count)):
        message = (
            f"{sheet.name} has {features:,} features, counting each category as one; "
            f"the limit for {count:,} items is {limit:,}. Remove some columns."
        )
        raise InputError("too_many_features", message)
