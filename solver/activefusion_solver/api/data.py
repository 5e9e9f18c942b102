"""Learning from spreadsheets: a model's tables, or a whole model."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from activefusion_solver.api.files import FilePath, ModelSource, load, open_sheet
from activefusion_solver.learning import structure
from activefusion_solver.learning.learn import learn_from
from activefusion_solver.learning.money import (
    ACTION_HEADINGS,
    COSTS_HEADINGS,
    Payoffs,
    read_column_costs,
    read_payoffs,
)
from activefusion_solver.learning.schema import BuildOptions, Learning, LearnSettings
from activefusion_solver.matching.matching import expected_headings
from activefusion_solver.model.document import WrittenDocument
from activefusion_solver.progress import Monitor


def learn(
    model: ModelSource,
    sources: FilePath | Iterable[FilePath],
    target: str | None = None,
    rule: str = "validated",
    monitor: Monitor | None = None,
    *,
    encoding: str | None = None,
    **options: Any,
) -> Learning:
    """Learn the model's tables from spreadsheets whose columns are nodes. See `LearnSettings`."""
    loaded = load(model, encoding=encoding)
    settings = LearnSettings.parse({"target": target, "rule": rule, **options})
    paths = (
        [*sources] if isinstance(sources, Iterable) and not isinstance(sources, str) else [sources]
    )
    expect = expected_headings(loaded, settings)
    return learn_from(
        loaded, [open_sheet(path, expect, encoding=encoding) for path in paths], settings, monitor
    )


def build_model(
    source: FilePath,
    target: str,
    costs: Mapping[str, float] | FilePath | None = None,
    payoffs: Payoffs | FilePath | None = None,
    monitor: Monitor | None = None,
    *,
    encoding: str | None = None,
    **options: Any,
) -> WrittenDocument:
    """Build a model of the column `target`, with the others as sensors. See `BuildOptions`."""
    sheet = open_sheet(source, [target], encoding=encoding)
    if isinstance(costs, str | os.PathLike):
        costs = read_column_costs(
            open_sheet(costs, COSTS_HEADINGS, encoding=encoding), sheet.header
        )
    if isinstance(payoffs, str | os.PathLike):
        payoffs = read_payoffs(open_sheet(payoffs, ACTION_HEADINGS, encoding=encoding))
    settings = BuildOptions.parse({"target": target, "costs": costs, "payoffs": payoffs, **options})
    return structure.build_model(sheet, settings, monitor)
