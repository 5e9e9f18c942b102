"""The picture of a simulated comparison of searches. It needs the `plot` extra."""

import io
from collections.abc import Callable
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

from activefusion_solver.public import InputError, SearchComparison, percent, write_file

_FORMATS = ("png", "svg", "pdf")
_AXIS_LABELS = {"k": "Clusters in a query (k)", "noise": "Noise", "size": "Items"}


def plotter(path: Path) -> Callable[[SearchComparison], None]:
    """Check now that `path` can be drawn, so that no simulation is wasted."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in _FORMATS:
        raise InputError("bad_option", f"End the name '{path}' in .png, .svg or .pdf.")
    if not find_spec("matplotlib"):
        raise InputError("missing_extra", "--plot needs matplotlib: pip install matplotlib")
    return lambda comparison: write_file(path, _draw(comparison, kind))


def _draw(comparison: SearchComparison, kind: str) -> bytes:
    from matplotlib.figure import Figure

    panels = [list(group) for _, group in groupby(comparison.settings, lambda each: each.varied)]
    figure = Figure(figsize=(4.2 * len(panels), 4), layout="constrained")
    row = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, settings in zip(row, panels, strict=True):
        values = [setting.value for setting in settings]
        for outcomes in zip(*(setting.outcomes for setting in settings), strict=True):
            means = [outcome.queries for outcome in outcomes]
            errors = [outcome.standard_error or 0 for outcome in outcomes]
            right = sum(outcome.right for outcome in outcomes) / len(outcomes)
            label = f"{outcomes[0].method} ({percent(right, 0)} right)"
            axes.errorbar(values, means, errors, marker="o", label=label)
        if settings[0].bound is not None:
            bounds = [setting.bound for setting in settings]
            axes.plot(values, bounds, "--", color="grey", label="information bound")
        if settings[0].varied != "noise":
            axes.set_xscale("log")
        axes.set_xticks(values, [f"{value:,.7g}" for value in values])
        axes.minorticks_off()
        axes.set(xlabel=_AXIS_LABELS[settings[0].varied], ylabel="Mean queries", ylim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, fontsize="small")
    figure.suptitle(" ".join(comparison.notes), fontsize="medium")
    picture = io.BytesIO()
    figure.savefig(picture, format=kind, dpi=150)
    return picture.getvalue()
