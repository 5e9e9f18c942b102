"""`plan`: what to read first, and what to read or do after each result."""

from activefusion_solver.effort import WorkBudget
from activefusion_solver.model.diagram import Model
from activefusion_solver.plans.planner import best_plan, effort_within
from activefusion_solver.plans.problem import planning_problem
from activefusion_solver.plans.schema import PlanOptions, SequentialPlan
from activefusion_solver.plans.tree import plan_tree
from activefusion_solver.progress import Monitor


def plan(model: Model, options: PlanOptions, monitor: Monitor | None = None) -> SequentialPlan:
    """Plan under the costs and constraints of `select`, which hold along every branch."""
    work = WorkBudget(monitor, options.time_limit)
    planning = planning_problem(model, options, work)
    cut = planning.search_first()
    planned = best_plan(planning, effort_within(options.time_limit))
    tree, complete = plan_tree(planning, planned, options.max_nodes, work)
    valuer, fixed = planning.valuer, planned.best_fixed
    net = max(planning.catalogue.net(planned.gross, planned.cost), fixed.net)
    notes = [*valuer.remarks(), *filter(None, [planned.remark])]
    if planning.search.optimality == "unproven":
        notes.append("The fixed set is the best that was found, and a better one may exist.")
    if any(not planning.remaining.is_choice(v) for p in planning.remaining.parts for v in p.events):
        notes.append("Decisions that wait for later observations follow their best policy.")
    if not complete:
        notes.append("The tree omits its least likely parts. To see one, plan with its findings.")
    return SequentialPlan(
        net=net,
        gross=planned.gross,
        cost=planned.cost,
        method="sampled" if planned.margin else "exact",
        interval=(net - planned.margin, net + planned.margin),
        optimality="unproven" if planned.remark else "proven",
        best_fixed=fixed,
        tree=tree,
        complete=complete,
        perfect_information=valuer.evpi.gross,
        unit=planning.diagram.unit,
        notes=notes,
        cut_short=cut or work.stopped,
    )
