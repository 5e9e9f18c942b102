"""The value of one set, and the columns that every table of sets shares."""

from collections.abc import Iterator, Mapping, Sequence

from rich.console import RenderableType

from activefusion.cli.output import render, table
from activefusion.cli.text import amount, names
from activefusion_solver.public import SetValue, Totals, Unit, Valuation

VALUE_COLUMNS = [">Net", ">Gross", ">Cost", "Method"]

_UNITS: dict[Unit, str] = {
    "utility": "",
    "probability": " Values are gains in the chance of naming the target; costs are not taken off.",
    "effect": " Values are in the effect's own unit; costs are not taken off.",
    "bits": " Values are bits about the target; costs are not taken off.",
}


def value_cells(value: SetValue, scale: float) -> list[str]:
    """Fill `VALUE_COLUMNS`. An estimate says that it is one, with its interval if it has one."""
    if value.method == "exact":
        method = "exact"
    elif value.interval is None:
        method = f"{value.method} estimate"
    else:
        low, high = (amount(end, scale) for end in value.interval)
        certainty = "" if value.method == "grid" else ", 95%"
        method = f"{value.method}{certainty}: {low} to {high}"
    return [amount(value.net, scale), amount(value.gross, scale), amount(value.cost), method]


def ceiling(perfect_information: float, unit: Unit) -> str:
    return f"Perfect information is worth {amount(perfect_information)}.{_UNITS[unit]}"


def with_unit(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit and unit != name else name


def totals_table(
    rows: Sequence[tuple[str, Totals]], units: Mapping[str, str]
) -> Iterator[RenderableType]:
    """Yield the expected totals of each criterion, if the model has criteria."""
    cells = [
        [
            f"{title} (simulated)" if own.totals_estimated else title,
            *map(amount, own.totals.values()),
        ]
        for title, own in rows
        if own.totals
    ]
    if cells:
        yield table(["Expected totals", *(f">{with_unit(*own)}" for own in units.items())], cells)


@render.register
def _valuation(result: Valuation) -> Iterator[RenderableType]:
    cells = value_cells(result, result.perfect_information)
    yield table(["Sensors", *VALUE_COLUMNS], [[names(result.sensors), *cells]])
    yield from totals_table([(names(result.sensors), result)], result.units)
    yield ceiling(result.perfect_information, result.unit)
