"""Choose the valuer for a diagram that has no payoff tables, or too many to value one by one."""

from activefusion_solver import effort
from activefusion_solver.decision.terms import has_small_terms, is_one_term
from activefusion_solver.effort import WorkBudget
from activefusion_solver.graph import components
from activefusion_solver.value.additive.valuer import AdditiveValuer
from activefusion_solver.value.diagram_valuer import DiagramValuer
from activefusion_solver.value.many_decisions.tied_valuer import tied_decisions_valuer
from activefusion_solver.value.many_decisions.valuer import ManyDecisionsValuer
from activefusion_solver.value.reduction import ReducedDiagram
from activefusion_solver.value.schema import ProblemOptions
from activefusion_solver.value.sequence.valuer import sequence_valuer
from activefusion_solver.value.staged.problem import staged_problems
from activefusion_solver.value.staged.valuer import StagedValuer
from activefusion_solver.value.whole_diagram import WholeDiagramValuer

_MANY_LINKED_HYPOTHESES = 20
"""From here on, one shared sample is quicker than an elimination for each decision."""
_MOST_OCCASIONS_SAMPLED = 3
"""With more, each gets so few draws that a grid of beliefs is both quicker and narrower."""
_MOST_TABLES = 128
"""Each table looks at every sensor, so their work grows with the square of the diagram."""


def has_too_many_tables(diagram: ReducedDiagram) -> bool:
    """Tell whether a diagram that has payoff tables is better valued without them."""
    if len(diagram.clusters) < _MANY_LINKED_HYPOTHESES or not _is_additive(diagram):
        return False
    return len(diagram.clusters) > _MOST_TABLES or _has_many_linked_decisions(diagram)


def untabulated_valuer(
    diagram: ReducedDiagram, options: ProblemOptions, work: WorkBudget, method: str
) -> DiagramValuer:
    exact, sampled = method != "sampled", method != "exact"
    valuer: DiagramValuer
    if _is_additive(diagram):
        kind = ManyDecisionsValuer if _has_many_linked_decisions(diagram) else AdditiveValuer
        valuer = kind(diagram, options, work, exact=exact, sampled=sampled)
    else:
        valuer = valuer_of_steps(diagram, options, work, method)
    if method in ("clt", "grid"):
        valuer.notes.append(f"With no payoff table, the method auto replaces {method}.")
    return valuer


def valuer_of_steps(
    diagram: ReducedDiagram, options: ProblemOptions, work: WorkBudget, method: str
) -> DiagramValuer:
    """Solve a small diagram whole; sample a short sequence of decisions, and bracket a long one."""
    exact, sampled = method != "sampled", method != "exact"
    valuer = WholeDiagramValuer(diagram, options, work)
    if exact and valuer.effort_of(diagram.catalogue.everything) <= effort.IN_A_PROOF:
        return valuer
    is_risk_neutral = not diagram.timeline.network.risk_tolerance
    if is_risk_neutral and (problems := staged_problems(diagram, valuer.timeline, work)):
        valuer = StagedValuer(diagram, options, work, problems, exact=exact, sampled=sampled)
        if max(len(problem.occasions) for problem in problems) <= _MOST_OCCASIONS_SAMPLED:
            return valuer
    if sampled and (sequence := sequence_valuer(valuer)):
        return sequence
    if sampled and (tied := tied_decisions_valuer(valuer)):
        return tied
    if not exact and not valuer.reports_samples:
        valuer.notes.append("This diagram is solved whole for each set, so values are exact.")
    return valuer


def _is_additive(diagram: ReducedDiagram) -> bool:
    clusters, timeline = diagram.clusters, diagram.timeline
    return diagram.reads_only_before_clusters and all(
        has_small_terms(timeline, c) for c in clusters
    )


def _has_many_linked_decisions(diagram: ReducedDiagram) -> bool:
    """Tell whether many decisions hinge on different parts of one network, each on a small one."""
    timeline, network = diagram.timeline, diagram.timeline.network
    if not all(is_one_term(timeline, cluster) for cluster in diagram.clusters):
        return False
    hypotheses = list({cluster.hypothesis for cluster in diagram.clusters})
    families = [(variable, *network.causes[variable]) for variable in network.tables]
    parts = components([*hypotheses, *families])
    linked = (sum(position < len(hypotheses) for position in part) for part in parts)
    return max(linked, default=0) >= _MANY_LINKED_HYPOTHESES
