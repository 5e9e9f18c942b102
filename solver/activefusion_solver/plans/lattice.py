"""The allowed sets of sensors and the steps between them, if there are few enough to solve."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from activefusion_solver.plans.problem import PlanningProblem
from activefusion_solver.search.sets import members

MEMORY = 768 * 2**20
# Efforts are in rough nanoseconds. They are counted, not timed, so that answers can be repeated.
_EFFORT_OF_A_SET = 40_000
_EFFORT_OF_A_MOVE = 6_000
_EFFORT_OF_A_TABLE = 600_000
_EFFORT_OF_A_CELL = 3


class Move(NamedTuple):
    added: int
    """One sensor; or several that need each other."""
    to: int


@dataclass(frozen=True)
class Lattice:
    start: int
    """The sensors that every branch reads."""
    moves: list[dict[int, list[Move]]]
    """For each phase, the sets that may have been read by then, with what can be added to each."""


def lattice_within(
    planning: PlanningProblem, start: int, free: int, effort: float, sharing: int = 1
) -> Lattice | None:
    """Return the sets that add some of `free` to `start`.

    None if that is beyond `effort` or the memory, once each is divided among `sharing` lattices.
    """
    catalogue, cards, remaining = planning.catalogue, planning.network.cards, planning.remaining
    outcomes = [cards[reading] for reading in planning.diagram.readings]
    width, terms = 1 + remaining.width, 1 + sum(len(part.utilities) for part in remaining.parts)
    lattice, earlier, due = Lattice(start, []), [0], 0
    cells, largest, effort = 0, 0, effort / sharing
    for phase in planning.phases:
        due |= phase.sensors
        bundles = dict.fromkeys(
            (
                catalogue.needs[sensor] & catalogue.dependants[sensor] & due,
                catalogue.needs[sensor] & due,
            )
            for sensor in members(free & ~start & phase.sensors)
        )
        histories = math.prod(cards[v] for v in phase.opening)
        waiting = list({mask | catalogue.closure(mask | start) & due for mask in earlier})
        # The number of joint results of each set met so far; 0 if it is not allowed.
        sizes = {m: histories * math.prod(outcomes[s] for s in members(m)) for m in waiting}
        moves: dict[int, list[Move]] = {}
        while waiting:
            mask = waiting.pop()
            moves[mask] = own = []
            for added, needs in bundles:
                if needs & ~mask != added or added & ~phase.sensors:
                    continue
                if (to := mask | added) not in sizes:
                    growth = math.prod(outcomes[sensor] for sensor in members(added))
                    allowed = catalogue.allows(catalogue.closure(to | start | catalogue.required))
                    sizes[to] = sizes[mask] * growth * allowed
                    waiting += [to] * bool(sizes[to])
                if sizes[to]:
                    own.append(Move(added, to))
            cells, largest = cells + sizes[mask], max(largest, sizes[mask])
            effort -= _EFFORT_OF_A_SET + _EFFORT_OF_A_MOVE * len(own)
            effort -= 0 if own else _EFFORT_OF_A_TABLE * terms
            if 9 * cells + 16 * width * largest > MEMORY / sharing:
                return None
            effort -= _EFFORT_OF_A_CELL * sizes[mask] * (2 * width + mask.bit_count())
            if effort < 0:
                return None
        lattice.moves.append(moves)
        earlier = list(moves)
    return lattice
