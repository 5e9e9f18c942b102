"""Ranked sensor sets, and how far the ranking can be trusted."""

from collections.abc import Iterator

from rich.console import Group, RenderableType

from activefusion.cli.output import render, styled, table
from activefusion.cli.renderers.value import VALUE_COLUMNS, ceiling, totals_table, value_cells
from activefusion.cli.text import names
from activefusion_solver.public import RankedSet, Selection

_STANDINGS = {
    "proven": ("Proven", "green"),
    "confident": ("Confident", "yellow"),
    "unproven": ("Not proven", "yellow"),
}


@render.register
def _selection(result: Selection) -> Iterator[RenderableType]:
    rows = (
        [
            f"={rank}" if ranked.tied_with_best and rank > 1 else str(rank),
            _members(ranked),
            *value_cells(ranked, result.perfect_information),
        ]
        for rank, ranked in enumerate(result.sets, 1)
    )
    yield table([">#", "Sensors", *VALUE_COLUMNS], rows)
    yield from totals_table([(names(own.sensors), own) for own in result.sets], result.units)
    lines = [_verdict(result), ceiling(result.perfect_information, result.unit)]
    if any(ranked.tied_with_best for ranked in result.sets[1:]):
        lines.append("= marks a set whose net value cannot be told from the first's.")
    if any(ranked.idle for ranked in result.sets):
        lines.append("* marks a sensor that adds nothing to the rest of its set.")
    yield Group(*lines)


def _members(ranked: RankedSet) -> str:
    return names(f"{sensor}*" if sensor in ranked.idle else sensor for sensor in ranked.sensors)


def _verdict(result: Selection) -> RenderableType:
    label, colour = _STANDINGS["proven" if result.proven_sets else result.optimality]
    return styled(f"{label}: {result.verdict[:1].lower()}{result.verdict[1:]}", colour)
