from pathlib import Path
from typing import Annotated, Any

import typer

import activefusion_solver as af
from activefusion.cli.flags import with_options
from activefusion.cli.running import JsonFlag, report
from activefusion_solver.public import LogOptions, Model

_Log = Annotated[
    Path,
    typer.Argument(
        metavar="READINGS",
        help="A spreadsheet of times, with a column, or a tag, for each node read or action taken.",
    ),
]


@with_options(LogOptions)
def track(
    model: Model,
    readings: _Log,
    options: dict[str, Any],
    encoding: str | None,
    as_json: JsonFlag = False,
) -> None:
    """Fuse a log of readings over time: the belief and the best action at each step."""
    report(
        lambda monitor: af.track(model, readings, monitor=monitor, encoding=encoding, **options),
        as_json,
    )
