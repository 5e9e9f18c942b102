"""Where the sites and the events of an impact table are, for its map."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from activefusion_solver.errors import InputError, quoted
from activefusion_solver.formats.sheets import Names, Sheet
from activefusion_solver.formats.sheets.axes import AXIS_PAIRS, unit_lengths
from activefusion_solver.formats.sheets.headings import bare_heading
from activefusion_solver.model.document import LARGEST_AMOUNT
from activefusion_solver.model.tables import Array

Places = Sheet | Mapping[str, Sequence[float]]
"""A sheet of names and coordinates, or a mapping from each name to x and y."""

_NAME = ("name", "id", "site", "sensor", "node", "location", "scenario", "event")
PLACE_HEADINGS = (*_NAME, *chain.from_iterable(chain.from_iterable(AXIS_PAIRS)))


def has_axes(mapping: Mapping[str, object]) -> bool:
    """Tell a mapping of columns, headed like a sheet of places, from one of names."""
    keys = {bare_heading(str(key)) for key in mapping}
    return any(all(map(keys.intersection, (_NAME, *pair))) for pair in AXIS_PAIRS)


def located(
    site_names: Sequence[str],
    sites: Places | None,
    event_names: Sequence[str],
    events: Places | None,
    notes: list[str],
) -> tuple[Array, Array]:
    """Return the coordinates of the sites and of the events, in units of equal length.

    A list may name more places than the table has. What it lacks is added to `notes`.
    """
    lists = {"sites": (site_names, sites), "events": (event_names, events)}
    found, axes = [], ["x", "y"]
    for what, (names, places) in lists.items():
        points = np.full((len(names), 2), np.nan)
        if places is not None:
            listed, own_axes = _from_sheet(places) if isinstance(places, Sheet) else (places, axes)
            points, axes = _points(what, names, listed, notes), own_axes
        found.append(points)
    known = np.concatenate(found)
    known = known[~np.isnan(known[:, 0])]
    lengths = unit_lengths(axes, known.T) if len(known) else np.ones(2)
    return found[0] * lengths, found[1] * lengths


def _from_sheet(sheet: Sheet) -> tuple[dict[str, Sequence[float]], list[str]]:
    east, north = max(
        AXIS_PAIRS, key=lambda pair: sum(sheet.column(*own) is not None for own in pair)
    )
    columns = [sheet.require(*east), sheet.require(*north)]
    points, names = sheet.numbers(columns), sheet.texts(sheet.require(*_NAME))
    listed: dict[str, Sequence[float]] = {}
    for row, (name, point) in enumerate(zip(names, points.tolist(), strict=True)):
        if (blank := np.isnan(point)).any():
            raise sheet.error("bad_number", row, columns[blank.argmax()], "give the coordinate.")
        if listed.setdefault(name, point) != point:
            fault = f"'{name}' is listed again at another place. Keep one row."
            raise sheet.error("bad_sheet", row, columns[0], fault)
    return listed, [sheet.header[column] for column in columns]


def _points(
    what: str, names: Sequence[str], listed: Mapping[str, Sequence[float]], notes: list[str]
) -> Array:
    places = {str(name): point for name, point in listed.items()}
    known, points = Names(places), np.full((len(names), 2), np.nan)
    for number, name in enumerate(names):
        if (match := known.find(name)) is not None:
            points[number] = _pair(name, places[match])
    missing = [name for name, x in zip(names, points[:, 0], strict=True) if np.isnan(x)]
    if len(missing) == len(names):
        message = f"The coordinates name none of the {what}, which are {quoted(names)}. Use these."
        raise InputError("unknown_node", message)
    if missing:
        notes.append(f"The map leaves out the {what} with no coordinates: {quoted(missing)}.")
    return points


def _pair(name: str, point: Sequence[float]) -> Array:
    try:
        pair = np.array(point, float)
    except (TypeError, ValueError):
        pair = np.empty(0)
    if pair.shape != (2,) or not (np.abs(pair) <= LARGEST_AMOUNT).all():
        raise InputError("bad_number", f"The place of '{name}' must be two numbers, x and y.")
    return pair
