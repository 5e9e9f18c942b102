"""Printing to the terminal: a console on which text stays text, tables, and results."""

import sys
from collections.abc import Iterable, Sequence
from functools import singledispatch
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from rich import box
from rich.console import Console, Group, RenderableType
from rich.pretty import Pretty
from rich.table import Table
from rich.text import Text

from activefusion.cli.text import printable
from activefusion_solver.public import Result

_PIPED_WIDTH = 200
_BAR_WIDTH = 20


class PlainConsole(Console):
    """Shows every `str` as it is, so that no name in a model can act as markup or an escape code.

    A `Text` is not checked: make one with `styled`.
    """

    def __init__(self, stderr: bool = False) -> None:
        piped = not (sys.stderr if stderr else sys.stdout).isatty()
        super().__init__(stderr=stderr, width=_PIPED_WIDTH if piped else None)

    def render_str(self, text: str, **settings: Any) -> Text:
        if not self.encoding.startswith("utf"):
            text = text.replace("→", "->")
        shown = printable(text).encode(self.encoding, "backslashreplace").decode(self.encoding)
        settings.update(markup=False, emoji=False, highlight=False, highlighter=None)
        return super().render_str(shown, **settings)


def styled(text: str, style: str) -> Text:
    return PlainConsole().render_str(text, style=style)


def titled(title: str, *blocks: RenderableType) -> Group:
    return Group(styled(title, "bold"), *blocks)


def table(columns: Sequence[str], rows: Iterable[Sequence[RenderableType]]) -> Table:
    """Lay out rows. A heading that starts with ">" marks a column of figures, set to the right."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in columns:
        if heading.startswith(">"):
            grid.add_column(heading[1:], justify="right", no_wrap=True)
        else:
            grid.add_column(heading, overflow="fold")
    for row in rows:
        grid.add_row(*row)
    return grid


def bar(share: float, style: str = "cyan") -> Text:
    """Draw a share from 0 to 1."""
    mark = "━" if PlainConsole().encoding.startswith("utf") else "#"
    return Text(mark * round(share * _BAR_WIDTH), style=style)


@singledispatch
def render(result: Any) -> Iterable[RenderableType]:
    """Yield the blocks that show a result, which `show` separates with empty lines.

    The results of the solver's package `x` are registered in `renderers/x.py`.
    """
    yield Pretty(result.model_dump(exclude={"notes", "cut_short"}))


def show(result: Result) -> None:
    """Print a result for a person to read, with its notes below it."""
    renderers = f"{__package__}.renderers.{type(result).__module__.split('.')[1]}"
    if find_spec(renderers):
        import_module(renderers)
    blocks = list(render(result))
    if money := next(iter(getattr(result, "units", {}).values()), ""):
        blocks.append(f"Amounts of money are in {money}.")
    notes = [f"Note: {note}" for note in result.notes]
    if result.cut_short:
        notes.append("Stopped early: this is the best answer found so far.")
    if notes:
        blocks.append(styled("\n".join(notes), "yellow"))
    console = PlainConsole()
    for index, block in enumerate(blocks):
        if index:
            console.print()
        console.print(block)
