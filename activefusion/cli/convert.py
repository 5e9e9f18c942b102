"""`activefusion convert`."""

from pathlib import Path
from typing import Annotated

import typer

from activefusion.cli.flags import EncodingFlag
from activefusion.cli.text import printable
from activefusion_solver.public import load, save, with_sensors, with_tests_as_sensors


def convert(
    source: Annotated[
        Path,
        typer.Argument(metavar="IN", help="A JSON, XDSL, NET, DNE, BIF, XMLBIF, PGMX or UAI file."),
    ],
    destination: Annotated[
        Path,
        typer.Argument(metavar="OUT", help="It ends in .json, .xdsl, .net, .bifxml or .bif [.gz]."),
    ],
    sensors: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A spreadsheet of sensors to put into the model."),
    ] = None,
    tests_as_sensors: Annotated[
        bool,
        typer.Option("--tests-as-sensors", help="Turn tests drawn as decisions into sensors."),
    ] = False,
    expanded: Annotated[
        bool,
        typer.Option("--expanded", help="Draw a buy decision and a cost node for each sensor."),
    ] = False,
    encoding: EncodingFlag = None,
) -> None:
    """Convert a model from one file format to another, and say what changed on the way."""
    model = load(source, encoding=encoding)
    if tests_as_sensors:
        model = with_tests_as_sensors(model)
    if sensors:
        model = with_sensors(model, sensors, encoding=encoding)
    export_notes = save(model, destination, expanded=expanded)
    for kind, notes in (("Import", model.document.import_notes), ("Export", export_notes)):
        for note in notes:
            typer.echo(printable(f"{kind} note: {note}"), err=True)
    typer.echo(printable(f"Wrote {destination}."))
