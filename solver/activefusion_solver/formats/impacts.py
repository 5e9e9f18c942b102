"""Reading an impact table, from a spreadsheet or from the `.impact` file of WST and chama."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from activefusion_solver.errors import InputError, quoted
from activefusion_solver.formats.costs import read_costs
from activefusion_solver.formats.places import Places, located
from activefusion_solver.formats.reading import IMPACT_FILE, stem
from activefusion_solver.formats.sheets import Categories, Names, Sheet, read_sheet
from activefusion_solver.formats.sheets.headings import bare_heading
from activefusion_solver.formats.sheets.names import MISSING_TEXTS, fold
from activefusion_solver.formats.text import MAX_FILE_BYTES, decoded, unpacked
from activefusion_solver.model.document import (
    LARGEST_AMOUNT,
    MAX_NODES,
    Cell,
    ChanceNode,
    Table,
    WrittenDocument,
    parse_document,
)
from activefusion_solver.model.impact_table import ImpactTable
from activefusion_solver.model.tables import Array

_SCENARIO = ("scenario", "event")
_SENSOR = ("sensor", "site", "location", "node")
_IMPACT = ("impact", "harm", "damage")
_WEIGHT = ("weight", "probability")
_UNDETECTED = ("undetected impact", "undetected")
IMPACT_HEADINGS = (*_SCENARIO, *_SENSOR, *_IMPACT, *_WEIGHT, *_UNDETECTED)

_NO_SENSOR = MISSING_TEXTS | {"-", "-1", "none", "undetected", "not detected", "no detection"}
_LONGEST_NAME = 200


def read_impacts(
    data: bytes,
    name: str,
    expect: Iterable[str] = IMPACT_HEADINGS,
    limit: int = MAX_FILE_BYTES,
    *,
    encoding: str | None = None,
) -> Sheet:
    """Like `read_sheet`, but it also takes an `.impact` file, which is told by its content."""
    data = unpacked(data, name, limit)
    if IMPACT_FILE.match(data[:1000].decode("utf-8-sig", "replace")):
        return impact_sheet(decoded(data, name, encoding).text, name)
    return read_sheet(data, name, expect, limit, encoding=encoding)


def is_impact_table(sheet: Sheet) -> bool:
    headings = set(map(bare_heading, sheet.header))
    return all(headings.intersection(own) for own in (_SCENARIO, _SENSOR, _IMPACT))


def impact_sheet(text: str, name: str) -> Sheet:
    """Take an `.impact` file as a sheet. It has two lines of heading, and then four columns."""
    rows = "\n".join("\t".join(line.split()) for line in text.splitlines())
    heading = [number for number, line in enumerate(rows[:1000].split("\n"), 1) if line][1]
    return Sheet(name, ["scenario", "sensor", "time", "impact"], heading, rows.encode(), "\t")


def impact_document(
    sheet: Sheet,
    costs: Sheet | Mapping[str, Cell] | Cell | None = None,
    sites: Places | None = None,
    events: Places | None = None,
) -> WrittenDocument:
    """Return a model with a sensor at each site. `costs` is one price, or each candidate's."""
    columns = [sheet.require(*headings) for headings in (_SCENARIO, _SENSOR, _IMPACT)]
    notes: list[str] = []
    scenarios, sensors = _names(sheet, columns[:2])
    sensors = _respelt(sensors, scenarios, notes)
    scenarios = _respelt(scenarios, sensors, notes)
    impacts = _amounts(sheet, columns[2])
    if not len(impacts):
        raise InputError("empty_file", f"{sheet.name} has no rows below its header. Add some.")
    if "" in scenarios.values:
        raise sheet.error("bad_sheet", scenarios.first_row(""), columns[0], "name the scenario.")
    names = sorted((own for own in sensors.values if fold(own) not in _NO_SENSOR), key=_naturally)
    if not 0 < len(names) <= MAX_NODES:
        message = f"{sheet.name} names {len(names):,} sites. Give from 1 to {MAX_NODES:,}."
        raise InputError("too_many_nodes" if names else "no_sensors", message)
    numbers = {name: number for number, name in enumerate(names)}
    site = np.array([numbers.get(name, -1) for name in sensors.values], np.int32)[sensors.codes]
    if (blank := np.isnan(impacts) & (site >= 0)).any():
        fault = "the impact is blank. Give one, or remove the row if the site never detects it."
        raise sheet.error("bad_number", int(blank.argmax()), columns[2], fault)
    undetected = _undetected(sheet, scenarios, np.where(site < 0, impacts, np.nan), columns)
    rows = _first_detections(scenarios.codes, site, impacts)
    if len(rows) < np.count_nonzero(site >= 0):
        notes.append(
            "Where a site is listed more than once for a scenario, its least impact is used."
        )
    if late := np.count_nonzero(impacts[rows] > undetected[scenarios.codes[rows]]):
        notes.append(
            f"In {late:,} of the rows the impact is greater than if the event went undetected. "
            "Those detections avoid nothing."
        )
    site_places, event_places = located(names, sites, scenarios.values, events, notes)
    contents = ImpactTable(
        scenario=scenarios.codes[rows],
        sensor=site[rows],
        impact=impacts[rows],
        scenarios=np.array(scenarios.values),
        undetected=undetected,
        weight=_weights(sheet, scenarios),
        site_places=site_places,
        event_places=event_places,
    ).as_table_data()
    table = Table(
        kind="impacts", name=sheet.name, digest=contents.digest, rows=len(undetected), columns=names
    )
    nodes = [
        {"id": name, "kind": "chance", "column": name, "sensor": sensor}
        for name, sensor in zip(names, _sensors(names, costs), strict=True)
    ]
    data = {"name": stem(sheet.name), "nodes": nodes, "import_notes": [*sheet.notes, *notes]}
    return parse_document(data).model_copy(update={"table": table.holding(contents)})


def _names(sheet: Sheet, columns: list[int]) -> list[Categories]:
    found = sheet.categories(columns)
    for column, names in zip(columns, found, strict=True):
        if len(longest := max(names.values, key=len, default="")) > _LONGEST_NAME:
            fault = f"the name is longer than {_LONGEST_NAME} letters. Shorten it."
            raise sheet.error("bad_sheet", names.first_row(longest), column, fault)
    return found


def _respelt(names: Categories, beside: Categories, notes: list[str]) -> Categories:
    """Take names that differ only in letter case as one, unless the table tells them apart.

    It does so by giving two of them a row each `beside` the same name of the other column.
    """
    spellings: dict[str, str] = {}
    meant = [spellings.setdefault(name.casefold(), name) for name in names.values]
    if len(spellings) == len(meant):
        return names
    numbers = {name: number for number, name in enumerate(spellings.values())}
    codes = np.array([numbers[name] for name in meant], np.int32)[names.codes]
    others = beside.codes.astype(np.int64) * len(meant)
    if len(np.unique(others + codes)) < len(np.unique(others + names.codes)):
        return names
    variants = [name for name in names.values if name not in numbers]
    notes.append(f"Names that differ only in letter case were taken as one: {quoted(variants)}.")
    return Categories(list(numbers), codes)


def _naturally(name: str) -> list[tuple[str, int]]:
    """A key by which S2 comes before S10."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"([^0-9]*)([0-9]*)", name)]


def _amounts(sheet: Sheet, column: int) -> Array:
    amounts = sheet.numbers([column])[:, 0]
    if (huge := np.abs(amounts) > LARGEST_AMOUNT).any():
        raise sheet.error("bad_number", int(huge.argmax()), column, "the number is too large.")
    return amounts


def _for_each_scenario(
    sheet: Sheet, scenarios: Categories, amounts: Array, column: int, what: str
) -> Array:
    """Return the one amount that each scenario's rows give; NaN if they are all blank."""
    rows = np.flatnonzero(~np.isnan(amounts))
    found = np.full(len(scenarios.values), np.nan)
    given, first = np.unique(scenarios.codes[rows], return_index=True)
    found[given] = amounts[rows[first]]
    if len(others := rows[amounts[rows] != found[scenarios.codes[rows]]]):
        scenario = scenarios.codes[row := int(others[0])]
        fault = (
            f"the {what} of '{scenarios.values[scenario]}' is {found[scenario]:g} in an earlier "
            "row. Keep one."
        )
        raise sheet.error("bad_sheet", row, column, fault)
    return found


def _undetected(sheet: Sheet, scenarios: Categories, given: Array, columns: list[int]) -> Array:
    """Read each scenario's impact if nothing detects it: from its own row, or from a column."""
    if (column := sheet.column(*_UNDETECTED)) is not None:
        given = np.where(np.isnan(given), _amounts(sheet, column), given)
    place = columns[2] if column is None else column
    undetected = _for_each_scenario(sheet, scenarios, given, place, "undetected impact")
    if (missing := np.isnan(undetected)).any():
        name = scenarios.values[missing.argmax()]
        fault = f"'{name}' has no impact for when nothing detects it. Add a row with no sensor."
        raise sheet.error("missing_undetected", scenarios.first_row(name), columns[0], fault)
    return undetected


def _weights(sheet: Sheet, scenarios: Categories) -> Array:
    """Return each scenario's chance; equal ones if the sheet has no weights."""
    if (column := sheet.column(*_WEIGHT)) is None:
        return np.full(len(scenarios.values), 1 / len(scenarios.values))
    weights = _for_each_scenario(sheet, scenarios, _amounts(sheet, column), column, "weight")
    if (wrong := ~(weights >= 0)).any() or not weights.any():
        name = scenarios.values[wrong.argmax()]
        fault = f"'{name}' needs a weight of 0 or more, and not all may be 0."
        raise sheet.error("bad_weight", scenarios.first_row(name), column, fault)
    return weights / weights.sum()


def _first_detections(
    scenario: NDArray[np.int32], site: NDArray[np.int32], impacts: Array
) -> NDArray[np.intp]:
    """Return the rows in the table's order, with only the first for a scenario and a site."""
    rows = np.lexsort((site, impacts, scenario))
    rows = rows[site[rows] >= 0]
    _, first = np.unique(
        scenario[rows].astype(np.int64) * MAX_NODES + site[rows], return_index=True
    )
    return rows[np.sort(first)]


def _sensors(
    names: list[str], costs: Sheet | Mapping[str, Cell] | Cell | None
) -> list[dict[str, Any]]:
    """Price the sites. One that a list of costs leaves out is no candidate."""
    if isinstance(costs, Sheet):
        costs = read_costs(costs, [ChanceNode(id=name, kind="chance") for name in names])
    if not isinstance(costs, Mapping):
        return [{"cost": 0.0 if costs is None else costs}] * len(names)
    known = Names(names, what="a site of the impact table")
    prices = {known.match(str(name), "The costs"): cost for name, cost in costs.items()}
    return [{"cost": prices[own]} if own in prices else {"status": "excluded"} for own in names]
