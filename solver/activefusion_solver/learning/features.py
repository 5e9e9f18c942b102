"""Turning a spreadsheet's columns into variables: their states, and each row's state.

Texts become states. Measurements are discretised into ranges of about equal frequency, so that
every state has rows to learn from. Ids and dates are left out, lest they give the target away.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from activefusion_solver.errors import Flaw, InputError, quoted
from activefusion_solver.formats.sheets import Sheet
from activefusion_solver.formats.sheets.names import fold
from activefusion_solver.inference.lookup import Indices
from activefusion_solver.learning.schema import BuildOptions
from activefusion_solver.matching.columns import (
    MISSING,
    Codes,
    Column,
    missing_texts,
    read_columns,
    reading_notes,
)
from activefusion_solver.matching.ranges import cut_points, range_names

MAX_CATEGORIES = 100
_MOST_NUMBERS_AS_STATES = 8
_FEWEST_ROWS_TO_JUDGE = 20


@dataclass(frozen=True, eq=False)
class Feature:
    name: str
    states: list[str]
    codes: Codes
    """Each row's state."""
    binned: bool


class _UnusableError(Exception):
    """A column cannot be a variable. The argument ends the sentence "It ..."."""


def read_features(sheet: Sheet, options: BuildOptions) -> tuple[list[Feature], list[str]]:
    """Return the target and then the other usable columns, with notes on what was done to them."""
    columns = read_columns(sheet, [sheet.header[sheet.require(name)] for name in options.ignore])
    position, missing = sheet.require(options.target), missing_texts(options.missing)
    columns.sort(key=lambda column: column.position != position)
    if not columns or columns[0].position != position:
        raise InputError("bad_target", f"The target '{options.target}' cannot also be ignored.")
    coded = {sheet.require(name) for name in options.categories}
    features, notes, flaws = [], reading_notes(sheet), list[Flaw]()
    for column in columns:
        try:
            bins = None if column.position in coded else options.bins
            features.append(_feature(column, bins, missing))
        except InputError as error:
            flaws += error.flaws
        except _UnusableError as reason:
            if column.position == position:
                message = f"'{column.heading}' cannot be the target: it {reason}. Choose another."
                raise InputError("bad_target", message, column.heading) from None
            notes.append(f"The column '{column.heading}' was left out: it {reason}.")
    if flaws:
        raise InputError.from_flaws(flaws)
    if len(features) < 2:
        message = f"{sheet.name} needs a column besides '{options.target}' whose values vary."
        raise InputError("nothing_to_learn", " ".join([message, *notes]))
    notes += _lone_value_notes(sheet, features)
    if binned := [feature.name for feature in features if feature.binned]:
        notes.append(f"Numbers were cut into ranges of about equal frequency in {quoted(binned)}.")
    return features, notes


def _lone_value_notes(sheet: Sheet, features: Sequence[Feature]) -> Iterator[str]:
    """Point out states seen only once, which are often slips. Refuse a row of totals."""
    if len(sheet) < _FEWEST_ROWS_TO_JUDGE:
        return
    for feature in features:
        rows = np.bincount(feature.codes[feature.codes != MISSING])
        if feature.binned or not len(lone := np.flatnonzero(rows == 1)):
            continue
        if feature is features[0] and feature.codes[-1] in lone:
            message = (
                f"{sheet.name}, row {sheet.row_numbers[-1]}: only this last row has "
                f"'{feature.states[feature.codes[-1]][:80]}' as its '{feature.name}', so it looks "
                "like a total or a footer. Remove it; or, if it is a case, move it up."
            )
            raise InputError("bad_sheet", message, feature.name)
        first = sheet.row_numbers[np.isin(feature.codes, lone).argmax()]
        yield (
            f"Check '{feature.name}' for slips, from row {first}: a single row made a state of "
            f"{quoted(feature.states[state] for state in lone)}."
        )


def listed_states(column: Column) -> list[str] | None:
    """Return the states that a column would get; none if it would be binned or left out."""
    if len(column.values) <= MAX_CATEGORIES:
        with suppress(InputError, _UnusableError):
            feature = _feature(column, _MOST_NUMBERS_AS_STATES, missing_texts(()))
            return None if feature.binned else feature.states
    return None


def _feature(column: Column, bins: int | None, missing: set[str]) -> Feature:
    """Bin measurements, if there are `bins`; give any other column a state for each value."""
    present = np.flatnonzero([fold(value) not in missing for value in column.values])
    numeric = present[np.isfinite(column.numbers[present])]
    numbers = column.numbers[numeric]
    states_of_values = np.full(len(column.values), MISSING, np.int16)
    if _names_rows(column, present, numeric):
        raise _UnusableError("names each row, as an id or a date does")
    measured = len(np.unique(numbers)) > max(bins or 0, _MOST_NUMBERS_AS_STATES)
    binned = bins is not None and measured and 2 * len(numeric) > len(present)
    if bins and binned:
        if len(strays := np.setdiff1d(present, numeric)):
            raise InputError.from_flaws([_stray(column, value) for value in strays[:10].tolist()])
        cuts = cut_points(numbers, column.rows[numeric].astype(float), bins)
        states = range_names(cuts)
        states_of_values[numeric] = np.searchsorted(cuts, numbers, side="right")
    else:
        states, states_of_values[present] = _categories(column, present)
    return Feature(column.heading, states, states_of_values[column.codes], binned)


def _names_rows(column: Column, present: Indices, numeric: Indices) -> bool:
    """Tell a key from a measurement: sorted data would let a row number give the target away."""
    if not len(present) == len(column.codes) >= _FEWEST_ROWS_TO_JUDGE:
        return False
    if len(numeric) < len(present):
        return 2 * len(numeric) <= len(present)
    steps = np.diff(np.sort(column.numbers[numeric]))
    return bool((steps == 1).all())


def _categories(column: Column, present: Indices) -> tuple[list[str], list[int]]:
    """Return the sorted states, each in its commonest spelling, and the state of each value."""
    spellings: dict[str, int] = {}
    for value in present[np.argsort(-column.rows[present], kind="stable")].tolist():
        spellings.setdefault(_state_key(column.values[value]), value)
    if len(spellings) < 2:
        raise _UnusableError("holds only one value" if spellings else "holds no values")
    if len(spellings) > MAX_CATEGORIES:
        raise _UnusableError(f"holds over {MAX_CATEGORIES} different texts")
    numbers = np.nan_to_num(column.numbers, nan=np.inf)
    keys = sorted(spellings, key=lambda key: (numbers[spellings[key]], key))
    states = [column.values[spellings[key]] for key in keys]
    return states, [keys.index(_state_key(column.values[value])) for value in present]


def _state_key(text: str) -> str:
    """A full stop after a word, like its letter case, does not make another state."""
    return fold(text).removesuffix(".") or text


def _stray(column: Column, value: int) -> Flaw:
    message = (
        f"{column.place(value)}: '{column.values[value][:80]}' is not a plain number, as the rest "
        "of the column is. Correct it, or list it as a missing value (the option 'missing')."
    )
    return Flaw("bad_number", message, column.heading, column.heading)
