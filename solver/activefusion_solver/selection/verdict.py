"""The sentence under a ranking: whether its first set is the best, and what could be left.

It is written here once and travels in the result, so the command line and the page say the same.
"""

from activefusion_solver.figures import figure
from activefusion_solver.selection.schema import Selection


def with_verdict(selection: Selection) -> Selection:
    """Return the ranking with its `verdict` filled in."""
    proven = "No other set does better"
    if selection.proof_tolerance:
        proven += f" by more than {100 * selection.proof_tolerance:g}% of perfect information"
    claim = {
        "proven": proven,
        "confident": "With 95% confidence, no other set does better by more than the tolerance",
        "unproven": f"A better set may exist, but none above {figure(selection.upper_bound)}",
    }[selection.optimality]
    if selection.optimality == "unproven" and (count := selection.proven_sets):
        first = "the first set is" if count == 1 else f"the first {count} sets are"
        claim = f"Only {first} proven. {proven}, but the later places are the best found"
    sets = "set" if selection.sets_valued == 1 else "sets"
    work = f"{selection.search}, {selection.sets_valued:,} {sets} valued"
    return selection.model_copy(update={"verdict": f"{claim} ({work})."})
