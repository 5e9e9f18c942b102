"""`plan`: what to read first, and what to read or do after each result.

A sequential plan can stop once the decision is clear, so it is worth at least the best fixed set.
`planner.py` finds the policy, and `tree.py` writes it out as a decision tree.
"""

from activefusion_solver.effort import WorkBudget
from activefusion_solver.model.diagram import Model
from activefusion_solver.plans.planner import SHARE_FOR_A_PLAN, best_plan
from activefusion_solver.plans.problem import planning_problem
from activefusion_solver.plans.schema import PlanOptions, SequentialPlan
from activefusion_solver.plans.totals import plan_totals
from activefusion_solver.plans.tree import plan_tree
from activefusion_solver.progress import Monitor


def plan(model: Model, options: PlanOptions, monitor: Monitor | None = None) -> SequentialPlan:
    """Plan under the costs and constraints of `select`, which hold along every branch."""
    work = WorkBudget(monitor, options.time_limit)
    problem = planning_problem(model, options, work)
    planned = best_plan(problem, work.allowance(SHARE_FOR_A_PLAN))
    tree, complete = plan_tree(problem, planned, options.max_nodes, work)
    valuer, fixed = problem.valuer, planned.best_fixed
    net = max(problem.catalogue.net(planned.gross, planned.cost), fixed.net)
    notes = list(valuer.remarks())
    if planned.remark:
        notes.append(planned.remark)
    if problem.search.optimality == "unproven":
        notes.append("The fixed set is the best that was found, and a better one may exist.")
    final = problem.final_decisions
    if not all(final.is_choice(event) for part in final.parts for event in part.events):
        notes.append("Decisions that wait for later observations follow their best policy.")
    if not complete:
        notes.append("The tree omits its least likely parts. To see one, plan with its findings.")
    return SequentialPlan(
        **dict(plan_totals(problem, planned.policy, planned.cost)),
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
        unit=problem.catalogue.unit,
        notes=notes,
        cut_short=work.cut_short,
    )
