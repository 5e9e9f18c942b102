"""The efficient strategies with their ICERs, and a few points of the acceptability curve."""

from collections.abc import Iterator

from rich.console import Group, RenderableType

from activefusion.cli.output import render, styled, table
from activefusion.cli.renderers.value import with_unit
from activefusion.cli.text import amount, names, percent
from activefusion_solver.public import CostEffectiveness

_EVERY_NTH_RATE = 10


@render.register
def _cost_effectiveness(result: CostEffectiveness) -> Iterator[RenderableType]:
    yield result.summary
    money = next(iter(result.units.values()))
    per = f"{money} per {result.units[result.effect] or result.effect}".strip()
    rows = (
        [
            str(number),
            names(own.sensors),
            own.policy,
            *map(amount, own.totals.values()),
            "-" if own.icer is None else amount(own.icer),
        ]
        for number, own in enumerate(result.strategies, 1)
    )
    criteria = [f">{with_unit(*own)}" for own in result.units.items()]
    yield table([">#", "Sensors", "Policy", *criteria, f">ICER ({per})"], rows)
    if curve := result.acceptability:
        points = list(zip(curve.rates, *curve.chances, strict=True))[::_EVERY_NTH_RATE]
        columns = [f">{per}", *(f">Strategy {n + 1}" for n in range(len(curve.chances)))]
        yield Group(
            styled(f"Chance of being best, in {curve.draws:,} draws of the parameters", "bold"),
            table(columns, ([amount(rate), *map(percent, own)] for rate, *own in points)),
        )
