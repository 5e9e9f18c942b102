"""Plan separately for decisions that share no sensor, cause, cost or limit.

The work of an exact plan grows exponentially with its sensors. Independent subproblems lose nothing
by being solved apart and followed one after another, so their work only adds up.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from activefusion_solver.graph import components
from activefusion_solver.inference.cases import Cases
from activefusion_solver.plans.lattice import lattice_within
from activefusion_solver.plans.optimal import OptimalPolicy
from activefusion_solver.plans.phases import limits_can_bind
from activefusion_solver.plans.policy import NextReadings, ReadingPolicy
from activefusion_solver.plans.problem import PlanningProblem, Subproblem
from activefusion_solver.search.sets import SensorIndex, SensorSet, members, set_of, union


@dataclass(frozen=True)
class OneAfterAnother(ReadingPolicy):
    """Follows each subproblem's policy until it stops, and then the next one's."""

    policies: Sequence[tuple[SensorSet, OptimalPolicy]]
    """Each with its subproblem's sensors."""

    def next_readings(self, cases: Cases, read: SensorSet, phase: int) -> Iterator[NextReadings]:
        waiting = np.arange(len(cases))
        for own, policy in self.policies:
            finished = [waiting[:0]]
            for rows, sensors in policy.next_readings(cases[waiting], read & own, phase):
                if sensors:
                    yield NextReadings(waiting[rows], sensors)
                else:
                    finished.append(waiting[rows])
            if not len(waiting := np.concatenate(finished)):
                return
        yield NextReadings(waiting, [])


def plan_apart(
    problem: PlanningProblem, useful: SensorSet, effort: float
) -> OneAfterAnother | None:
    """Return the optimal plan, if there are several subproblems and each can be solved."""
    subproblems, catalogue = _subproblems(problem, useful), problem.catalogue
    if len(subproblems) < 2:
        return None
    solvable = []
    for subproblem in subproblems:
        part, own = replace(problem, subproblem=subproblem), subproblem.sensors & useful
        lattice = lattice_within(part, catalogue.required & own, own, effort, len(subproblems))
        if lattice is None:
            return None
        solvable.append((own, part, lattice))
    return OneAfterAnother(
        [(own, OptimalPolicy(part, lattice, part.valuer.scale)) for own, part, lattice in solvable]
    )


def _subproblems(problem: PlanningProblem, useful: SensorSet) -> list[Subproblem]:
    """Return the connected components of decisions and sensors; none if they cannot be split."""
    catalogue, problems = problem.catalogue, problem.valuer.problems
    if limits_can_bind(catalogue, useful) or not problem.reads_first or len(problems) < 2:
        return []
    if any(len(each.moves) != 1 for each in problems):
        return []
    # Negative numbers stand for decision problems, so that one without sensors is kept too.
    bonds: list[Sequence[int]] = [
        [~number, *members(each.groups.relevant)] for number, each in enumerate(problems)
    ]
    bonds += [members(setup.sensors & useful) for setup in catalogue.setups]
    bonds += [members((catalogue.needs[s] | catalogue.rivals[s]) & useful) for s in members(useful)]
    subproblems = []
    for positions in components(bonds):
        linked = {member for position in positions for member in bonds[position]}
        decisions = frozenset(d for n in linked if n < 0 for d in problems[~n].moves[0])
        subproblems.append(Subproblem(decisions, set_of(SensorIndex(n) for n in linked if n >= 0)))
    # What is required but tells nothing has no decision of its own, and goes with the first.
    first, *others = [subproblem for subproblem in subproblems if subproblem.decisions]
    idle = union(subproblem.sensors for subproblem in subproblems if not subproblem.decisions)
    return [Subproblem(first.decisions, first.sensors | idle), *others]
