"""`activefusion locate`: a search in dialogue, or a simulation of many."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from activefusion.cli.flags import with_options
from activefusion.cli.output import PlainConsole, styled, table
from activefusion.cli.running import JsonFlag, print_result, report
from activefusion.cli.text import amount, names, percent
from activefusion_solver.public import (
    SAMPLES,
    Cluster,
    GroundTruth,
    InputError,
    ItemSearch,
    SimulationOptions,
    compare_searches,
    open_items,
    sample,
)

_KEYS = "0 for none, l N to list a cluster, u to undo, q to stop"


@with_options(SimulationOptions)
def locate(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="ITEMS", help="A spreadsheet: id, then a path, coordinates or features."
        ),
    ] = None,
    *,
    example: Annotated[
        str | None, typer.Option(metavar="|".join(SAMPLES), help="Search bundled items.")
    ] = None,
    demo: Annotated[
        bool, typer.Option("--demo", help="Hide an item, and let the program answer.")
    ] = False,
    simulate: Annotated[
        bool, typer.Option("--simulate", help="Compare methods as k, noise and size vary.")
    ] = False,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw the simulation in a PNG, SVG or PDF file too."),
    ] = None,
    options: dict[str, Any],
    encoding: str | None,
    as_json: JsonFlag = False,
) -> None:
    """Find one item among many, or the few that matter, by asking about k clusters at a time."""
    checked = SimulationOptions.parse(options)
    if file and example:
        raise InputError("bad_option", "Give a spreadsheet or --example, not both.")
    if not simulate and (plot or options.keys() & {"rivals", "runs", "size"}):
        message = "--plot, --rival, --runs and --size need --simulate. Add it."
        raise InputError("bad_option", message)
    items = open_items(file, encoding) if file else sample(example) if example else None
    if simulate:
        from activefusion.cli.plots import plotter

        draw = plotter(plot) if plot else None
        comparison = report(lambda monitor: compare_searches(items, checked, monitor), as_json)
        if draw and comparison.settings:
            draw(comparison)
        return
    if items is None:
        message = "Name a spreadsheet of items, or try: activefusion locate --example leak --demo"
        raise InputError("missing_items", message)
    search, console = ItemSearch(items, checked), PlainConsole(stderr=as_json)
    reply = _simulated(search, checked, console) if demo else _typed(console)
    with suppress(EOFError, KeyboardInterrupt):
        _converse(search, console, reply)
    console.print()
    print_result(search.summary().model_copy(update={"cut_short": not search.done}), as_json)


def _converse(search: ItemSearch, console: PlainConsole, reply: Callable[[], str]) -> None:
    ask = "Which cluster" if search.options.response == "choice" else "Which clusters said yes"
    changed = True
    while not search.done:
        clusters = search.query()
        if changed:
            _show_query(search, clusters, console)
        console.print(styled(f"{ask} ({_KEYS})? ", "bold"), end="", soft_wrap=True)
        words = reply().lower().replace(",", " ").split()
        if words in (["q"], ["quit"]):
            return
        steps = len(search.steps)
        try:
            _obey(words, search, clusters, console)
        except InputError as error:
            console.print(styled(error.message, "red"))
        changed = len(search.steps) != steps


def _obey(
    words: list[str], search: ItemSearch, clusters: list[Cluster], console: PlainConsole
) -> None:
    indexes = {str(index + 1): index for index in range(len(clusters))}
    match words:
        case ["u" | "undo"]:
            search.undo()
        case ["0" | "n" | "none"]:
            search.answer(None)
        case ["l" | "list", number] if number in indexes:
            console.print(names(clusters[indexes[number]]), soft_wrap=True)
        case [_, *_] if indexes.keys() >= set(words):
            search.answer([indexes[word] for word in words])
        case _:
            raise InputError("bad_answer", f"Type a number from 1 to {len(clusters)}; or {_KEYS}.")


def _show_query(search: ItemSearch, clusters: list[Cluster], console: PlainConsole) -> None:
    heading = f"\nQuery {len(search.steps) + 1}: {search.uncertainty:.1f} bits of uncertainty"
    console.print(styled(heading, "bold"))
    counts = search.options.response == "noisy_or"
    rows = (
        [
            str(number),
            cluster.name,
            f"{len(cluster):,}",
            f"{cluster.probability:.2f}" if counts else percent(cluster.probability),
            *([] if cluster.cost is None else [amount(cluster.cost)]),
        ]
        for number, cluster in enumerate(clusters, 1)
    )
    belief = "Relevant" if counts else search.belief.measure.capitalize()
    cost = [] if search.items.costs is None else [">Cost"]
    console.print(table([">#", "Cluster", ">Items", f">{belief}", *cost], rows))


def _typed(console: PlainConsole) -> Callable[[], str]:
    def reply() -> str:
        typed = input()
        if not console.is_terminal:  # A terminal has echoed it already.
            console.print(typed)
        return typed

    return reply


def _simulated(
    search: ItemSearch, options: SimulationOptions, console: PlainConsole
) -> Callable[[], str]:
    random = np.random.default_rng(options.seed)
    truth = GroundTruth.drawn(search.items, options.goal == "several", random)
    console.print(f"Hidden from the search: {names(truth.ids)}")

    def reply() -> str:
        named = truth.answer([cluster.node for cluster in search.query()], search.options, random)
        typed = " ".join(str(index + 1) for index in named) or "0"
        if len(search.steps) >= options.max_queries:
            typed = "q"
        console.print(typed)
        return typed

    return reply
