"""Decisions that share no sensor, cause, cost or limit are best planned one after another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from activefusion_solver.graph import components
from activefusion_solver.inference.cases import Cases
from activefusion_solver.plans.lattice import lattice_within
from activefusion_solver.plans.optimal import OptimalPolicy
from activefusion_solver.plans.problem import Family, Order, PlanningProblem, ReadingPolicy
from activefusion_solver.search.sets import members, set_of


@dataclass(frozen=True)
class InTurn(ReadingPolicy):
    """Follows each family's policy until it stops, and then the next one's."""

    policies: Sequence[tuple[int, OptimalPolicy]]
    """Each with its family's sensors."""

    def orders(self, cases: Cases, read: int, phase: int) -> Iterator[Order]:
        waiting = np.arange(len(cases))
        for own, policy in self.policies:
            finished = [waiting[:0]]
            for rows, sensors in policy.orders(cases[waiting], read & own, phase):
                if sensors:
                    yield Order(waiting[rows], sensors)
                else:
                    finished.append(waiting[rows])
            if not len(waiting := np.concatenate(finished)):
                return
        yield Order(waiting, [])


def plan_apart(planning: PlanningProblem, useful: int, effort: float) -> InTurn | None:
    """Return the optimal plan, if there are several families and each can be solved."""
    families, catalogue = _families(planning, useful), planning.catalogue
    if len(families) < 2:
        return None
    solvable = []
    for family in families:
        part, own = replace(planning, family=family), family.sensors & useful
        lattice = lattice_within(part, catalogue.required & own, own, effort, len(families))
        if lattice is None:
            return None
        solvable.append((own, part, lattice))
    return InTurn(
        [(own, OptimalPolicy(part, lattice, part.work)) for own, part, lattice in solvable]
    )


def _families(planning: PlanningProblem, useful: int) -> list[Family]:
    catalogue, problems = planning.catalogue, planning.valuer.problems
    limited = (
        catalogue.cost(useful) > catalogue.spending_limit or useful.bit_count() > catalogue.max_size
    )
    if limited or not planning.reads_first or len(problems) < 2:
        return []
    if any(len(problem.moves) != 1 for problem in problems):
        return []
    # Negative numbers stand for the questions, so that one without sensors has a family too.
    bonds = [[~number, *members(q.groups.relevant)] for number, q in enumerate(problems)]
    bonds += [members(setup.sensors & useful) for setup in catalogue.setups]
    bonds += [members((catalogue.needs[s] | catalogue.rivals[s]) & useful) for s in members(useful)]
    families = []
    for positions in components(bonds):
        linked = {member for position in positions for member in bonds[position]}
        decisions = frozenset(d for n in linked if n < 0 for d in problems[~n].moves[0])
        families.append(Family(decisions, set_of(sensor for sensor in linked if sensor >= 0)))
    # What is required but tells nothing has no decision of its own, and goes with the first.
    first, *others = [family for family in families if family.decisions]
    idle = sum(family.sensors for family in families if not family.decisions)
    return [Family(first.decisions, first.sensors | idle), *others]
