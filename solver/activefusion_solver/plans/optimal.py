"""The best sequential plan over a lattice of sets, by dynamic programming.

Each set has a table with a cell for every joint result of its sensors. A cell holds that result's
probability × the best net payoff from there on: the larger of stopping, and of the sum over the
results of one more reading. Larger sets are solved first, a whole table at a time.

Where sensors have different times, each phase has such tables, over all that happens before it too.
Stopping in one phase is then worth the next phase's table, rolled back through the events between.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

import numpy as np

from activefusion_solver.decision.rollback import first_best
from activefusion_solver.effort import WorkBudget
from activefusion_solver.inference.cases import Cases, Indices, flat_index, grouped
from activefusion_solver.memo import Memo
from activefusion_solver.model.network import Scope
from activefusion_solver.model.tables import Array
from activefusion_solver.plans.lattice import Lattice
from activefusion_solver.plans.problem import Order, PlanningProblem, ReadingPolicy
from activefusion_solver.search.sets import members

_STOP = -1
_SHORT_STRIDE = 8
_NUDGE = 1e-14
"""A charge of this share of the values, just above rounding, sends ties to the cheaper plan."""


@lru_cache(maxsize=64)
def _adder(outcomes: int, stride: int) -> Array:
    """Return the matrix that adds up `outcomes` consecutive blocks, each `stride` long."""
    return np.tile(np.eye(stride), (outcomes, 1))


class OptimalPolicy(ReadingPolicy):
    """Solves on construction. `gross` and `cost` are then the plan's expected values."""

    def __init__(self, planning: PlanningProblem, lattice: Lattice, work: WorkBudget) -> None:
        self._planning, self._lattice, self._work = planning, lattice, work
        self._remaining, self._catalogue = planning.remaining, planning.catalogue
        cards = planning.network.cards
        self._outcomes = outcomes = [cards[reading] for reading in planning.diagram.readings]
        self._sizes = Memo[int, int](lambda mask: math.prod(outcomes[s] for s in members(mask)))
        self._shapes = [[cards[v] for v in part.events] for part in self._remaining.parts]
        self._ends = list(accumulate(map(math.prod, self._shapes), initial=1))
        self._phases = planning.phases
        self._costs = {mask: self._catalogue.cost(mask) for mask in lattice.moves[-1]}
        self._dearest = max(self._costs.values()) or 1.0
        self._above: list[tuple[int, Array]] = []
        self._values: list[dict[int, Array]] = [{} for _ in self._phases]
        self._choices: dict[tuple[int, int], np.ndarray] = {}
        self._decisions: dict[tuple[int, int], np.ndarray] = {}
        """By decision and set read: its option for every joint state of all that is known."""

        unread = self._remaining.worth(self._remaining.over(planning.opening)[1:])
        self._baseline = float(self._rolled_back(unread, 0, planning.opening)[0])
        self._nudge = _NUDGE * (abs(self._baseline) + planning.valuer.scale + self._remaining.scale)
        self._solve()
        value = float(self._entering(0, 0)[0])
        endings = self._endings()
        self.cost = sum(chance * self._costs[mask] for mask, chance in endings.items())
        charged = sum(chance * self._charge(mask) for mask, chance in endings.items())
        self.gross = value + charged - self._baseline

    def orders(self, cases: Cases, read: int, phase: int) -> Iterator[Order]:
        planning = self._planning
        if owed := self._owed(phase, read):
            yield Order(np.arange(len(cases)), planning.in_turn(owed))
            return
        known = (*self._phases[phase].opening, *self._readings(read))
        choices = self._choice(phase, read)[flat_index(planning.network, cases, known)]
        for rows in grouped(choices):
            choice = choices[rows[0]]
            added = 0 if choice == _STOP else self._lattice.moves[phase][read][choice].added
            yield Order(rows, members(added))

    def decide(self, decision: int, cases: Cases, read: int) -> Indices:
        opening = self._planning.opening
        known = (*opening[: opening.index(decision)], *self._readings(read))
        return self._decisions[decision, read][flat_index(self._planning.network, cases, known)]

    def fixed_gross(self, mask: int) -> float:
        """Return the exact gross value of always reading `mask`."""
        values = self._remaining.worth(self._parts(self._tables(mask)))
        for number, phase in reversed(list(enumerate(self._phases))):
            values = self._summed(values, mask, mask := mask & ~phase.sensors)
            values = self._rolled_back(values, mask, self._between(number))
        return float(values[0]) - self._baseline

    def _solve(self) -> None:
        total, done = sum(map(len, self._lattice.moves)), 0
        for phase, moves in reversed(list(enumerate(self._lattice.moves))):
            values = self._values[phase]
            for mask in sorted(moves, reverse=True):
                self._work.check(done / total, "Working back from the last reading")
                best = self._stopping(phase, mask)
                for _, to in moves[mask]:
                    np.maximum(best, self._summed(values[to], to, mask), out=best)
                values[mask], done = best, done + 1

    def _stopping(self, phase: int, mask: int) -> Array:
        """Return the values of buying nothing more in a phase."""
        if phase + 1 < len(self._phases):
            return self._entering(phase + 1, mask)
        tables = self._tables(mask)
        return self._remaining.worth(self._parts(tables)) - self._charge(mask) * tables[0]

    def _entering(self, phase: int, read: int, *, keep_decisions: bool = False) -> Array:
        """Return the values of going on to a phase from the end of the one before."""
        first = read | self._owed(phase, read)
        values = self._summed(self._values[phase][first], first, read)
        return self._rolled_back(values, read, self._between(phase), keep_decisions=keep_decisions)

    def _owed(self, phase: int, read: int) -> int:
        """Return the sensors of a phase that are required, or that those `read` need."""
        needed = self._catalogue.closure(read | self._lattice.start)
        return needed & self._phases[phase].sensors & ~read

    def _between(self, phase: int) -> Scope:
        """Return the events since the phase before."""
        return self._phases[phase].opening[len(self._phases[phase - 1].opening) if phase else 0 :]

    def _readings(self, mask: int) -> list[int]:
        return [self._planning.diagram.readings[sensor] for sensor in members(mask)]

    def _charge(self, mask: int) -> float:
        cost = self._costs[mask]
        if self._catalogue.priced:
            return cost + self._nudge * mask.bit_count()
        return self._nudge * (mask.bit_count() + 100 * cost / self._dearest)

    def _tables(self, mask: int) -> Array:
        """Return the probabilities and the outlook's tables, as rows over the results of `mask`.

        They are sums of a larger set's. In falling order of sets, that one is still at hand.
        """
        above = self._above
        while above and mask & ~above[-1][0]:
            above.pop()
        if not above:
            top = mask
            while moves := self._lattice.moves[-1][top]:
                top = moves[0].to
            tables = self._remaining.over(self._planning.variables(top))
            above.append((top, np.vstack([t.reshape(-1, t.shape[-1]) for t in tables])))
        while (larger := above[-1][0]) != mask:
            smaller = larger ^ 1 << (larger & ~mask).bit_length() - 1
            rows = above[-1][1]
            above.append((smaller, self._summed(rows, larger, smaller).reshape(len(rows), -1)))
        return above[-1][1]

    def _parts(self, tables: Array) -> list[Array]:
        spans = zip(self._ends, self._ends[1:], self._shapes, strict=False)
        return [tables[start:stop].reshape(*shape, -1) for start, stop, shape in spans]

    def _stride(self, mask: int, sensor: int) -> int:
        """Return how far apart the results of `sensor` lie in the table of `mask`."""
        return self._sizes[mask & -(2 << sensor)]

    def _summed(self, table: Array, mask: int, kept: int) -> Array:
        """Sum a table over the results of `mask` down to those of `kept`."""
        for sensor in members(mask & ~kept):
            outcomes, stride = self._outcomes[sensor], self._stride(mask, sensor)
            # Matrix products are several times faster than NumPy's sum over a short middle axis.
            if stride <= _SHORT_STRIDE:
                table = table.reshape(-1, outcomes * stride) @ _adder(outcomes, stride)
            else:
                table = _adder(outcomes, 1).ravel() @ table.reshape(-1, outcomes, stride)
        return table.ravel()

    def _spread(self, table: np.ndarray, mask: int, to: int) -> np.ndarray:
        """Repeat a table over the results of `mask` for every result of the rest of `to`."""
        for sensor in members(to & ~mask):
            table = table.reshape(-1, 1, self._stride(mask, sensor))
            table = table.repeat(self._outcomes[sensor], axis=1)
        return table.ravel()

    def _choice(self, phase: int, mask: int) -> np.ndarray:
        """Return the best move for each result of `mask`. Most sets are never reached."""
        if (phase, mask) not in self._choices:
            values, moves = self._values[phase], self._lattice.moves[phase][mask]
            best = values[mask]
            choice = np.full(len(best), _STOP, dtype=np.min_scalar_type(_STOP - len(moves)))
            self._choices[phase, mask] = choice
            for number, (_, to) in reversed(list(enumerate(moves))):
                choice[self._summed(values[to], to, mask) >= best] = number
            choice[best == 0] = _STOP  # These results are impossible.
        return self._choices[phase, mask]

    def _rolled_back(
        self, values: Array, read: int, events: Scope, *, keep_decisions: bool = False
    ) -> Array:
        """Remove the axes `events`, which precede the results of `read`: choose, or average."""
        network = self._planning.network
        for event in reversed(events):
            values = values.reshape(-1, network.cards[event], self._sizes[read])
            if event not in network.decisions:
                values = values.sum(axis=1)
                continue
            if keep_decisions:
                self._decisions[event, read] = first_best(values.swapaxes(0, 1)).ravel()
            values = values.max(axis=1)
        return values.flatten()

    def _endings(self) -> dict[int, float]:
        """Follow the plan forward; return the chance of stopping with each set."""
        stopping = {0: np.ones(1, dtype=bool)}
        for phase, moves in enumerate(self._lattice.moves):
            arriving: dict[int, np.ndarray] = {}
            for read, here in stopping.items():
                first = read | self._owed(phase, read)
                reached = self._spread(self._following(phase, read, here), read, first)
                arriving[first] = arriving.get(first, False) | reached
            stopping = {}
            for mask in sorted(moves):
                if mask not in arriving:
                    continue
                self._work.check()
                here, choice = arriving.pop(mask), self._choice(phase, mask)
                for number, (_, to) in enumerate(moves[mask]):
                    if (moving := here & (choice == number)).any():
                        arriving[to] = arriving.get(to, False) | self._spread(moving, mask, to)
                stopping[mask] = here & (choice == _STOP)
        # Every set that the plan can reach now has its choices, so the values can make room.
        self._values.clear()
        return {mask: float(self._tables(mask)[0] @ stopping[mask]) for mask in reversed(stopping)}

    def _following(self, phase: int, read: int, reached: np.ndarray) -> np.ndarray:
        """Extend the histories that the plan can reach by the events that lead to a phase."""
        self._entering(phase, read, keep_decisions=True)
        shape = (-1, 1, self._sizes[read])
        for event in self._between(phase):
            states = np.arange(self._planning.network.cards[event])[:, None]
            taken = self._decisions.get((event, read))
            possible = states >= 0 if taken is None else states == taken.reshape(shape)
            reached = (reached.reshape(shape) & possible).ravel()
        return reached
