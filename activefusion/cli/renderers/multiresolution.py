"""The outcome of a search, and of a simulated comparison."""

from collections.abc import Iterator
from itertools import groupby

from rich.console import RenderableType

from activefusion.cli.output import bar, render, styled, table
from activefusion.cli.text import amount, percent
from activefusion_solver.public import SearchComparison, SearchSummary, SimulatedSetting, figures


@render.register
def _summary(result: SearchSummary) -> Iterator[RenderableType]:
    found = result.done and result.measure == "probability" and result.ranking[0].value >= 0.5
    queries = f"{result.queries:,} {'query' if result.queries == 1 else 'queries'}"
    cost = "" if result.cost is None else f", at a cost of {amount(result.cost)}"
    yield styled(
        f"{'Found' if found else 'Leading'}: {result.best}, after {queries}{cost}.", "bold"
    )
    rows = (
        [
            item.id,
            item.place,
            percent(item.value),
            " to ".join(map(percent, item.interval)) if item.interval else bar(item.value),
        ]
        for item in result.ranking
    )
    spread = "95% interval, roughly" if result.measure == "weight" else ""
    yield table(["Item", "Place", f">{result.measure.capitalize()}", spread], rows)


@render.register
def _comparison(result: SearchComparison) -> Iterator[RenderableType]:
    for varied, group in groupby(result.settings, lambda setting: setting.varied):
        settings = list(group)
        longest = max(
            max(setting.bound or 1, *(outcome.queries for outcome in setting.outcomes))
            for setting in settings
        )
        rows = (row for setting in settings for row in _rows(setting, longest))
        yield table([f">{varied}", "Method", ">Queries", "", ">Right", ">Given up"], rows)


def _rows(setting: SimulatedSetting, longest: float) -> Iterator[list[RenderableType]]:
    label = f"{setting.value:,.7g}"
    for outcome in setting.outcomes:
        error = "" if outcome.standard_error is None else f" ± {outcome.standard_error:.1f}"
        yield [
            label,
            outcome.method,
            f"{outcome.queries:.1f}{error}",
            bar(outcome.queries / longest),
            figures.percent(outcome.right, 0),
            figures.percent(outcome.unfinished, 0) if outcome.unfinished else "",
        ]
        label = ""
    if setting.bound is not None:
        bound = f"{setting.bound:.1f}" + " " * len(error)
        yield ["", styled("bound", "dim"), bound, bar(setting.bound / longest, "dim")]
