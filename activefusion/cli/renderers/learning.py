"""Learned tables: the weight of each source, the scores behind it, and what changed."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from activefusion.cli.output import render, table
from activefusion.cli.text import amount, names
from activefusion_solver.public import Learning, RowChange

_CHANGES_SHOWN = 10


@render.register
def _learning(result: Learning) -> Iterator[RenderableType]:
    yield table(
        ["Source", ">Complete rows", ">Incomplete rows", ">They count as"],
        [
            [
                source.name,
                f"{source.complete_rows:,}",
                f"{source.incomplete_rows:,}",
                amount(source.weight) if source.incomplete_rows else "",
            ]
            for source in result.sources
        ],
    )
    if result.scores:
        yield table(
            ["Source", ">Weight", ">Held-out log loss", ""],
            [
                [
                    score.source,
                    amount(score.weight),
                    f"{score.log_loss:.4f}",
                    "chosen" if score.weight == result.weights[score.source] else "",
                ]
                for score in result.scores
            ],
        )
    if result.critical_points:
        yield table(
            ["Source", "Critical point", ">Weight", ">λ"],
            [
                [point.source, point.kind, amount(point.weight), f"{point.share:.4f}"]
                for point in result.critical_points
            ],
        )
    if shown := result.changes[:_CHANGES_SHOWN]:
        yield table(
            ["Node", "Given", "Before", "After", ">Cases"],
            [
                [
                    change.node,
                    names((f"{name}={state}" for name, state in change.given.items()), ""),
                    _row(change.before),
                    _row(change.after),
                    _cases(change),
                ]
                for change in shown
            ],
        )
    largest = f"; these are the {len(shown)} largest" if result.changed_rows > len(shown) else ""
    yield f"Table rows changed: {result.changed_rows:,}{largest}."


def _cases(change: RowChange) -> str:
    inferred = f" + {amount(change.inferred_cases)} inferred" if change.inferred_cases else ""
    return f"{change.cases:,}{inferred}"


def _row(probabilities: Sequence[float]) -> str:
    return " ".join(f"{probability:.3f}" for probability in probabilities)
