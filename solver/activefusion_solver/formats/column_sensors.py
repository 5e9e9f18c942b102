"""A spreadsheet of the sensors of a scenario table, with their costs and errors."""

import math
from typing import Any

import numpy as np

from activefusion_solver.formats.costs import COST_HEADINGS, SENSOR_HEADINGS, listed, money
from activefusion_solver.formats.sheets import Sheet

_NAME = (*SENSOR_HEADINGS, "column")
NOISE_HEADINGS = ("noise", "error", "sd")
HEADINGS = (*_NAME, *COST_HEADINGS, *NOISE_HEADINGS, "reading", "dropout")


def read_column_sensors(sheet: Sheet) -> dict[str, dict[str, Any]]:
    """Return each sensor's fields, as `scenario_document` takes them."""
    named, priced = sheet.require(*_NAME), sheet.require(*COST_HEADINGS)
    names = listed(sheet, named)
    fields: dict[str, list[Any]] = {"cost": money(sheet, priced)}
    if None in fields["cost"]:
        fault = "the cost is blank. Give one, or 0 if the sensor is free."
        raise sheet.error("bad_cost", fields["cost"].index(None), priced, fault)
    if (column := sheet.column(*NOISE_HEADINGS)) is not None:
        fields["noise"] = noises(sheet, column)
    if (column := sheet.column("dropout")) is not None:
        fields["dropout"] = chances(sheet, column)
    for field in ("reading", "column"):
        if (column := sheet.column(field)) not in (None, named):
            fields[field] = sheet.texts(column or 0)
    sensors: dict[str, dict[str, Any]] = {}
    for row, name in enumerate(names):
        if name in sensors:
            fault = f"'{name}' is listed again. Keep one row."
            raise sheet.error("duplicate_sensor", row, named, fault, name)
        sensors[name] = {key: own[row] for key, own in fields.items() if _is_filled(own[row])}
    return sensors


def chances(sheet: Sheet, column: int) -> list[float | None]:
    """Read shares of 1. Bare numbers are percentages if the heading says so, or all exceed 1."""
    values = sheet.numbers([column], "probability")[:, 0]
    bare = np.array(["%" not in text for text in sheet.texts(column)]) & (values > 0)
    if sheet.workbook and column in sheet.workbook.percent_columns:
        bare &= values > 1  # The workbook stores what it shows as 5% as 0.05.
    if "%" in sheet.header[column] or (values[bare] > 1).all():
        values = np.where(bare, values / 100, values)
    for row in np.flatnonzero((values < 0) | (values > 1))[:1].tolist():
        fault = f"{values[row]:g} is not a chance. Write 0 to 1, or a percentage with its % sign."
        raise sheet.error("bad_number", row, column, fault)
    return [None if math.isnan(value) else value for value in values.tolist()]


def noises(sheet: Sheet, column: int) -> list[float | None]:
    """Return a column of the standard deviations of errors; None where it is blank."""
    amounts = sheet.numbers([column], "measurement")[:, 0].tolist()
    if "%" in sheet.header[column] and any(amount > 0 for amount in amounts):
        fault = "give errors as standard deviations in the reading's own unit, and remove the %."
        raise sheet.error("bad_number", None, column, fault)
    for row, (text, amount) in enumerate(zip(sheet.texts(column), amounts, strict=True)):
        if "%" in text or amount < 0:
            fault = "give the error's standard deviation, 0 or more, in the reading's own unit."
            raise sheet.error("bad_number", row, column, fault)
    return [None if math.isnan(amount) else amount for amount in amounts]


def _is_filled(cell: float | str | None) -> bool:
    return not math.isnan(cell) if isinstance(cell, float) else bool(cell)
