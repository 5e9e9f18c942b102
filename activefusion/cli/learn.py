"""`activefusion learn`: a model's tables from spreadsheets."""

from pathlib import Path
from typing import Annotated, Any

import typer

import activefusion_solver as af
from activefusion.cli.flags import with_options
from activefusion.cli.running import JsonFlag, monitored, print_result
from activefusion.cli.text import printable
from activefusion_solver.public import LearnSettings, Model


@with_options(LearnSettings)
def learn(
    model: Model,
    options: dict[str, Any],
    encoding: str | None,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="SOURCE...", help="Spreadsheets whose columns are node ids."),
    ] = None,
    sources: Annotated[
        list[Path] | None,
        typer.Option("--source", metavar="FILE", help="The same, as a flag. Repeat for each."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Where to write the learned model."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Learn a model's tables from complete and partial data.

    Complete rows always count in full. Each source's other rows get the weight that the rule
    chooses, so that a large log cannot mislead a model that does not quite fit it.
    """
    with monitored() as monitor:
        paths = [*(files or []), *(sources or [])]
        result = af.learn(model, paths, monitor=monitor, encoding=encoding, **options)
    try:
        if output:  # First, because a reader that closes the pipe ends the program.
            af.save(result.model, output)
    finally:
        print_result(result, as_json)
    if not as_json:
        saved = f"Wrote {output}." if output else "To keep these tables, add --output FILE."
        typer.echo(printable(saved), err=True)
