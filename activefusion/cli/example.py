"""`activefusion example`."""

from pathlib import Path
from typing import Annotated

import typer

import activefusion_solver as af
from activefusion.cli.output import PlainConsole, table
from activefusion_solver.public import InputError, list_examples


def example(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="The model to write.")] = None,
    file: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="Its extension sets the format.  [default: NAME.json]"),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it exists.")] = False,
) -> None:
    """List the bundled models, or write one to a file. Their numbers are illustrative."""
    console = PlainConsole()
    if name is None:
        rows = ((each.name, each.title, each.description) for each in list_examples())
        console.print(table(["Name", "Title", "About"], rows))
        console.print("\nWrite one to a file with: activefusion example NAME")
        return
    model, file = af.example(name), file or Path(f"{name}.json")
    if file.exists() and not force:
        raise InputError("file_exists", f"'{file}' exists. Name another file, or add --force.")
    af.save(model, file)
    console.print(f"Wrote {file}. Rank its sensor sets with: activefusion select {file}")
