"""Running long work in a terminal: a progress bar, Ctrl-C, and the answer as a table or JSON."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated, TypeVar

import typer

from activefusion_solver.public import Monitor, Progress, Result

JsonFlag = Annotated[
    bool, typer.Option("--json", help="Print the result's fields as JSON, and nothing else.")
]
R = TypeVar("R", bound=Result)

_QUIET_SECONDS = 0.5


def report(work: Callable[[Monitor], R], as_json: bool) -> R:
    """Do `work` under a progress bar, and print its result."""
    with monitored() as monitor:
        result = work(monitor)
    print_result(result, as_json)
    return result


def print_result(result: Result, as_json: bool) -> None:
    if as_json:
        # JSON is UTF-8, whatever the terminal's encoding.
        typer.echo(result.model_dump_json(indent=2).encode())
    else:
        from activefusion.cli.output import show

        show(result)


@contextmanager
def monitored() -> Iterator[Monitor]:
    """Give a monitor that draws progress, and that asks the work to stop after one Ctrl-C."""
    interrupted = False
    draw: Callable[[Progress], None] | None = None
    show_from = time.monotonic() + _QUIET_SECONDS

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        # A second Ctrl-C ends the program without waiting for an answer.
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def monitor(progress: Progress) -> bool:
        nonlocal draw
        if sys.stderr.isatty() and time.monotonic() >= show_from:
            draw = draw or cleanup.enter_context(_progress_bar())
            draw(progress)
        return interrupted

    with ExitStack() as cleanup:
        cleanup.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, interrupt))
        yield monitor


@contextmanager
def _progress_bar() -> Iterator[Callable[[Progress], None]]:
    from rich import progress as bars

    from activefusion.cli.output import PlainConsole
    from activefusion.cli.text import printable

    with bars.Progress(
        bars.BarColumn(bar_width=24),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.description}", markup=False),
        console=PlainConsole(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as display:
        task = display.add_task("", total=1)
        yield lambda now: display.update(
            task, completed=now.fraction, description=printable(now.message)
        )
