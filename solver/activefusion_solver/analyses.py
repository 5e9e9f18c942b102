"""The registry of analyses, from which the command line and the job runner are built.

An analysis is a function `(model, options, monitor=None) -> result`, whose annotations name its
options and its result. It is imported when first used, so that listing analyses costs nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name
from types import UnionType
from typing import TYPE_CHECKING, Any, get_type_hints

from activefusion_solver.errors import InputError

if TYPE_CHECKING:
    from activefusion_solver.progress import Monitor
    from activefusion_solver.schema import Options, Result


@dataclass(frozen=True)
class Analysis:
    location: str
    summary: str
    with_outcomes: bool = False
    """Its sets get totals by criterion, and a risk profile if the result has room for one."""
    over_worlds: str | None = None
    """The function that stands in for a model with numeric nodes, or for a scenario table."""

    @cached_property
    def function(self) -> Callable[..., "Result"]:
        return resolve_name(f"activefusion_solver.{self.location}")

    def run(self, model: Any, options: "Options", monitor: "Monitor | None" = None) -> "Result":
        """Run it. The option `parameters` goes into the model here, so no analysis need know it."""
        if values := getattr(options, "parameters", None):
            if not hasattr(model, "with_parameters"):
                message = "Only an influence diagram has parameters. Leave that option out."
                raise InputError("unknown_parameter", message)
            model = model.with_parameters(values)
            options = options.model_copy(update={"parameters": {}})
        function = self.function
        if self.over_worlds and getattr(model, "kind", None) in ("drawn", "scenarios"):
            function = resolve_name(f"activefusion_solver.{self.over_worlds}")
        result = function(model, options, monitor)
        if hasattr(result, "units") and hasattr(model, "units"):
            notes = [*model.document.cautions, *result.notes]
            result = result.model_copy(update={"units": model.units, "notes": notes})
        has_criteria = hasattr(model, "document") and model.document.criteria
        if self.with_outcomes and (has_criteria or hasattr(result, "risk")):
            add = resolve_name("activefusion_solver.outcomes.additions:with_outcomes")
            return add(model, options, result, monitor)
        return result

    @cached_property
    def options(self) -> type["Options"]:
        return get_type_hints(self.function)["options"]

    @cached_property
    def result(self) -> type["Result"]:
        return get_type_hints(self.function)["return"]

    @cached_property
    def takes_any_model(self) -> bool:
        """Tell whether it is annotated with `AnyModel`, and so needs no influence diagram."""
        return isinstance(get_type_hints(self.function)["model"], UnionType)


ANALYSES = {
    "infer": Analysis(
        "decision.infer:infer",
        "Show each node's probabilities, given evidence.",
        over_worlds="value.worlds.inferring:infer",
    ),
    "solve": Analysis(
        "decision.solve:solve",
        "Find the best policy and its expected utility.",
        over_worlds="explanation.world_policy:solve",
    ),
    "voi": Analysis("selection.voi:voi", "Value one set of sensors.", with_outcomes=True),
    "select": Analysis(
        "selection.select:select", "Rank the sensor sets by net value.", with_outcomes=True
    ),
    "explain": Analysis(
        "explanation.explain:explain", "Show why a set is worth what it is.", with_outcomes=True
    ),
    "frontier": Analysis("explanation.frontier:frontier", "Find the best set at every cost."),
    "sweep": Analysis(
        "explanation.sweep:sweep", "Vary one number; see where the best set changes."
    ),
    "tornado": Analysis(
        "explanation.tornado:tornado", "Rank numbers by their effect on net value."
    ),
    "uncertainty": Analysis(
        "explanation.uncertainty:uncertainty", "Give each set's chance of being best."
    ),
    "cost_effectiveness": Analysis(
        "outcomes.cost_effectiveness:cost_effectiveness",
        "Find the efficient strategies and their ICERs.",
    ),
    "research": Analysis(
        "research_value.research:research", "Value learning the parameters, and proposed studies."
    ),
    "plan": Analysis("plans.plan:plan", "Plan what to read first, and what after each result."),
    "plan_over_time": Analysis(
        "horizon.plan:plan_over_time", "Plan when to read and when to act, over many steps."
    ),
    "track": Analysis("monitoring.track:track", "Fuse a log of readings over time."),
    "compare": Analysis("monitoring.compare:compare", "Compare sensing strategies by simulation."),
    "learn": Analysis("learning.learn:learn", "Learn a model's tables from partial data."),
}
