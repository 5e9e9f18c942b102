"""`activefusion build`: a model from a spreadsheet of cases."""

from pathlib import Path
from typing import Annotated, Any

import typer

import activefusion_solver as af
from activefusion.cli.flags import with_options
from activefusion.cli.running import monitored
from activefusion.cli.text import printable
from activefusion_solver.public import BuildOptions


@with_options(BuildOptions, skip=["payoffs"])
def build(
    source: Annotated[Path, typer.Argument(metavar="SHEET", help="A row for each case.")],
    output: Annotated[Path, typer.Argument(metavar="OUT", help="Where to write the model.")],
    options: dict[str, Any],
    encoding: str | None,
    payoffs: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A spreadsheet with the column action, and one of payoffs for each target state.",
        ),
    ] = None,
) -> None:
    """Build a model from a spreadsheet of cases.

    The target column becomes the hypothesis, and the other columns its candidate sensors.
    """
    with monitored() as monitor:
        document = af.build_model(
            source, payoffs=payoffs, monitor=monitor, encoding=encoding, **options
        )
    af.save(document, output)
    stakes = "" if payoffs else " --stakes AMOUNT"
    lines = [
        *(f"Note: {note}" for note in document.import_notes),
        f"Wrote {output}. To rank its sensors: activefusion select {output}{stakes}",
    ]
    typer.echo(printable("\n".join(lines)))
