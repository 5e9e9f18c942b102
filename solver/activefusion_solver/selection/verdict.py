"""The sentence under a ranking: whether its first set is the best, and what could be left.

It is written here once and travels in the result, so the command line and the page say the same.
"""

from activefusion_solver.figures import figure
from activefusion_solver.selection.schema import Selection


def with_verdict(selection: Selection) -> Selection:
    """Return the ranking with its `verdict` filled in."""
    claim = {
        "proven": "No other set does better",
        "confident": "With 95% confidence, no other set does better by more than the tolerance",
        "unproven": f"A better set may exist, but none above {figure(selection.upper_bound)}",
    }[selection.optimality]
    sets = "set" if selection.sets_valued == 1 else "sets"
    work = f"{selection.search}, {selection.sets_valued:,} {sets} valued"
    return selection.model_copy(update={"verdict": f"{claim} ({work})."})
