"""The lattice of allowed sets of sensors, with the steps from each set to the larger ones.

These are the states and moves of the dynamic programme in `optimal.py`. Its effort and memory are
added up while the lattice is listed, so a problem that is too large is given up early.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from activefusion_solver import effort
from activefusion_solver.plans.problem import PlanningProblem
from activefusion_solver.search.sets import NO_SENSORS, SensorSet, members

MEMORY = 768 * 2**20


class Move(NamedTuple):
    """One further purchase, and the set that has then been read."""

    added: SensorSet
    """One sensor; or several that need each other."""
    to: SensorSet


@dataclass(frozen=True)
class Lattice:
    """Every set that a plan may have read, and every purchase that may follow."""

    start: SensorSet
    """The sensors that every branch reads."""
    moves: list[dict[SensorSet, list[Move]]]
    """For each phase, the sets that may have been read by then, with what can be added to each."""


def lattice_within(
    problem: PlanningProblem, start: SensorSet, free: SensorSet, allowance: float, sharing: int = 1
) -> Lattice | None:
    """Return the sets that add some of `free` to `start`.

    None if that is beyond `allowance` or the memory, once each is divided among `sharing` lattices.
    """
    catalogue, cards, final_decisions = (
        problem.catalogue,
        problem.network.cards,
        problem.final_decisions,
    )
    outcomes = [cards[reading] for reading in problem.diagram.readings]
    width, terms = (
        1 + final_decisions.width,
        1 + sum(len(part.utilities) for part in final_decisions.parts),
    )
    lattice, earlier, due = Lattice(start, []), [NO_SENSORS], NO_SENSORS
    cells, largest, allowance = 0, 0, allowance / sharing
    for phase in problem.phases:
        due |= phase.sensors
        # Sensors that need each other are added together, once their other prerequisites are read.
        bundles = dict.fromkeys(
            (
                catalogue.needs[sensor] & catalogue.dependants[sensor] & due,
                catalogue.needs[sensor] & due,
            )
            for sensor in members(free & ~start & phase.sensors)
        )
        histories = math.prod(cards[v] for v in phase.history)
        waiting = list({read | catalogue.closure(read | start) & due for read in earlier})
        # The number of joint results of each set met so far; 0 if it is not allowed.
        sizes = {m: histories * math.prod(outcomes[s] for s in members(m)) for m in waiting}
        moves: dict[SensorSet, list[Move]] = {}
        while waiting:
            read = waiting.pop()
            moves[read] = own = []
            for added, needs in bundles:
                if needs & ~read != added or added & ~phase.sensors:
                    continue
                if (to := read | added) not in sizes:
                    growth = math.prod(outcomes[sensor] for sensor in members(added))
                    allowed = catalogue.allows(catalogue.closure(to | start | catalogue.required))
                    sizes[to] = sizes[read] * growth if allowed else 0
                    if allowed:
                        waiting.append(to)
                if sizes[to]:
                    own.append(Move(added, to))
            cells, largest = cells + sizes[read], max(largest, sizes[read])
            allowance -= effort.PLANNED_SET + effort.PLANNED_MOVE * len(own)
            # Only the last phase's largest sets take their tables from the network itself.
            if not own and phase is problem.phases[-1]:
                allowance -= effort.PLANNED_TABLE * terms
            # A cell keeps a value (8 bytes) and a move (1); the largest table needs working room.
            if 9 * cells + 16 * width * largest > MEMORY / sharing:
                return None
            allowance -= effort.TABLE_CELL * sizes[read] * (2 * width + read.bit_count())
            if allowance < 0:
                return None
        lattice.moves.append(moves)
        earlier = list(moves)
    return lattice
