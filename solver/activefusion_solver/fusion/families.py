"""Decisions that share no sensor, cause, cost or limit are best planned one after another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from activefusion_solver.fusion.cases import Cases
from activefusion_solver.fusion.lattice import lattice_within
from activefusion_solver.fusion.optimal import OptimalPolicy
from activefusion_solver.fusion.situation import Family, Order, Policy, Situation
from activefusion_solver.model.graph import components
from activefusion_solver.value.masks import mask_of, members


@dataclass(frozen=True)
class InTurn(Policy):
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


def plan_apart(situation: Situation, useful: int, effort: float) -> InTurn | None:
    """Return the optimal plan, if there are several families and each can be solved."""
    families, market = _families(situation, useful), situation.market
    if len(families) < 2:
        return None
    solvable = []
    for family in families:
        part, own = replace(situation, family=family), family.sensors & useful
        lattice = lattice_within(part, market.required & own, own, effort, len(families))
        if lattice is None:
            return None
        solvable.append((own, part, lattice))
    return InTurn(
        [(own, OptimalPolicy(part, lattice, part.clock)) for own, part, lattice in solvable]
    )


def _families(situation: Situation, useful: int) -> list[Family]:
    market, questions = situation.market, situation.valuer.questions
    limited = market.cost(useful) > market.spending_limit or useful.bit_count() > market.max_size
    if limited or not situation.reads_first or len(questions) < 2:
        return []
    if any(len(question.moves) != 1 for question in questions):
        return []
    # Negative numbers stand for the questions, so that one without sensors has a family too.
    bonds = [[~number, *members(q.groups.relevant)] for number, q in enumerate(questions)]
    bonds += [members(setup.sensors & useful) for setup in market.setups]
    bonds += [members((market.needs[s] | market.rivals[s]) & useful) for s in members(useful)]
    families = []
    for positions in components(bonds):
        linked = {member for position in positions for member in bonds[position]}
        decisions = frozenset(d for n in linked if n < 0 for d in questions[~n].moves[0])
        families.append(Family(decisions, mask_of(sensor for sensor in linked if sensor >= 0)))
    # What is required but tells nothing has no decision of its own, and goes with the first.
    first, *others = [family for family in families if family.decisions]
    idle = sum(family.sensors for family in families if not family.decisions)
    return [Family(first.decisions, first.sensors | idle), *others]
