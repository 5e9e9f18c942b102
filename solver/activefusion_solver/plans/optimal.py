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
from itertools import accumulate, takewhile

import numpy as np

from activefusion_solver.decision.remaining import BestOption, best_together
from activefusion_solver.decision.rollback import best_options, followed_paths, roll_back
from activefusion_solver.inference.cases import Cases, flat_index, grouped
from activefusion_solver.inference.lookup import Indices
from activefusion_solver.memo import Memo
from activefusion_solver.model.network import Scope
from activefusion_solver.model.tables import Array
from activefusion_solver.plans.lattice import Lattice
from activefusion_solver.plans.policy import NextReadings, ReadingPolicy
from activefusion_solver.plans.problem import PlanningProblem
from activefusion_solver.search.sets import (
    NO_SENSORS,
    SensorIndex,
    SensorSet,
    first_sensors,
    last_of,
    members,
    only,
)

_STOP = -1
_SHORT_STRIDE = 8
_TIE_CHARGE = 1e-14
"""A charge of this share of the values, just above rounding, sends ties to the cheaper plan."""
_ROUNDING = 3e-15
"""Moves that differ by this share of their values are as good. It is less than the tie charge."""


@lru_cache(maxsize=64)
def _adder(outcomes: int, stride: int) -> Array:
    """Return the matrix that adds up `outcomes` consecutive blocks, each `stride` long."""
    return np.tile(np.eye(stride), (outcomes, 1))


class OptimalPolicy(ReadingPolicy):
    """The best plan over a lattice, solved on construction.

    `gross` is then its expected gain in utility, and `cost` what it is expected to spend.
    `scale` is the size of the gains, against which a tie is told from rounding.
    """

    def __init__(self, problem: PlanningProblem, lattice: Lattice, scale: float) -> None:
        self._problem, self._lattice, self._work = problem, lattice, problem.work
        self._final_decisions, self._catalogue = problem.final_decisions, problem.catalogue
        cards = problem.network.cards
        self._outcomes = outcomes = [cards[reading] for reading in problem.diagram.readings]
        self._sizes = Memo[SensorSet, int](
            lambda read: math.prod(outcomes[s] for s in members(read))
        )
        self._shapes = [[cards[v] for v in part.events] for part in self._final_decisions.parts]
        self._ends = list(accumulate(map(math.prod, self._shapes), initial=1))
        self._phases = problem.phases
        self._costs = {read: self._catalogue.cost(read) for read in lattice.moves[-1]}
        averse = self._final_decisions.risk_tolerance and self._catalogue.priced
        self._sunk = self._catalogue.cost(lattice.start) if averse else 0.0
        """What every branch pays. It is kept out of exponential utilities, lest they overflow."""
        self._dearest = max(self._costs.values()) or 1.0
        self._supersets: list[tuple[SensorSet, Array]] = []
        """A chain of ever smaller sets with their `_tables`, each summed from the one before."""
        self._values: list[dict[SensorSet, Array]] = [{} for _ in self._phases]
        """By phase and set read: probability × the best net payoff, for every joint result."""
        self._moves_taken: dict[tuple[int, SensorSet], np.ndarray] = {}
        self._decisions: dict[tuple[int, SensorSet], np.ndarray] = {}
        """By decision and set read: its option for every joint state of all that is known."""

        unread = self._final_decisions.worth(self._final_decisions.over(problem.history)[1:])
        self._baseline = self._in_money(self._rolled_back(unread, NO_SENSORS, problem.history))
        self._tie_charge = _TIE_CHARGE * (abs(self._baseline) + scale + self._final_decisions.scale)
        self._solve()
        self._first_values = self._on_arrival(0, NO_SENSORS)
        value = self._in_money(self._rolled_back(self._first_values, NO_SENSORS, self._between(0)))
        endings = self._stopping_chances()
        self.cost = sum(chance * self._costs[read] for read, chance in endings.items())
        charged = sum(chance * self._charge(read) for read, chance in endings.items())
        self.gross = value - self._sunk + charged - self._baseline

    def next_readings(self, cases: Cases, read: SensorSet, phase: int) -> Iterator[NextReadings]:
        problem = self._problem
        if owed := self._owed(phase, read):
            yield NextReadings(np.arange(len(cases)), problem.prerequisites_first(owed))
            return
        known = (*self._phases[phase].history, *self._readings(read))
        choices = self._best_moves(phase, read)[flat_index(problem.network, cases, known)]
        for rows in grouped(choices):
            choice = choices[rows[0]]
            added = (
                NO_SENSORS if choice == _STOP else self._lattice.moves[phase][read][choice].added
            )
            yield NextReadings(rows, members(added))

    def decide(self, decision: int, cases: Cases, read: SensorSet) -> Indices:
        history = self._problem.history
        known = (*history[: history.index(decision)], *self._readings(read))
        return self._decisions[decision, read][flat_index(self._problem.network, cases, known)]

    def first_decisions(self) -> dict[int, BestOption]:
        """Return the decisions that precede all observations, with each option's net utility."""
        events = self._between(0)
        tree, is_decision = self._tree(self._first_values, NO_SENSORS, events)
        first = tuple(takewhile(self._problem.network.decisions.__contains__, events))
        values = roll_back(tree[0], is_decision[len(first) :])
        values = self._final_decisions.in_money(values) - self._sunk
        return best_together(first, values, values.max() + self._final_decisions.origin)

    def fixed_gross(self, read: SensorSet) -> float:
        """Return the exact gross value of always reading `read`."""
        values = self._final_decisions.worth(self._parts(self._tables(read)))
        for number, phase in reversed(list(enumerate(self._phases))):
            earlier = read & ~phase.sensors
            values, read = self._summed(values, read, earlier), earlier
            values = self._rolled_back(values, read, self._between(number))
        return self._in_money(values) - self._baseline

    def _in_money(self, root: Array) -> float:
        """Return the value of a tree that has been rolled back to its root."""
        return float(self._final_decisions.in_money(root)[0])

    def _solve(self) -> None:
        """Fill in the values by backward induction: last phase first, and larger sets first."""
        total, done = sum(map(len, self._lattice.moves)), 0
        for phase, moves in reversed(list(enumerate(self._lattice.moves))):
            values = self._values[phase]
            for read in sorted(moves, reverse=True):
                self._work.check(done / total, "Working back from the last reading")
                best = self._stopping(phase, read)
                for _, to in moves[read]:
                    np.maximum(best, self._summed(values[to], to, read), out=best)
                values[read], done = best, done + 1

    def _stopping(self, phase: int, read: SensorSet) -> Array:
        """Return the values of buying nothing more in a phase."""
        if phase + 1 < len(self._phases):
            return self._entering(phase + 1, read)
        tables = self._tables(read)
        worth = self._final_decisions.worth(self._parts(tables))
        return self._final_decisions.after_paying(worth, tables[0], self._charge(read) - self._sunk)

    def _entering(self, phase: int, read: SensorSet) -> Array:
        """Return the values of going on to a phase from the end of the one before."""
        return self._rolled_back(self._on_arrival(phase, read), read, self._between(phase))

    def _on_arrival(self, phase: int, read: SensorSet) -> Array:
        """Return the values at the start of a phase, before its owed sensors are read."""
        first = read | self._owed(phase, read)
        return self._summed(self._values[phase][first], first, read)

    def _owed(self, phase: int, read: SensorSet) -> SensorSet:
        """Return the sensors of a phase that are required, or that those `read` need."""
        needed = self._catalogue.closure(read | self._lattice.start)
        return needed & self._phases[phase].sensors & ~read

    def _between(self, phase: int) -> Scope:
        """Return the events since the phase before."""
        return self._phases[phase].history[len(self._phases[phase - 1].history) if phase else 0 :]

    def _readings(self, read: SensorSet) -> list[int]:
        return [self._problem.diagram.readings[sensor] for sensor in members(read)]

    def _charge(self, read: SensorSet) -> float:
        """Return what reading a set takes off the payoff: its price, and a trifle to break ties."""
        cost = self._costs[read]
        if self._catalogue.priced:
            return cost + self._tie_charge * read.bit_count()
        return self._tie_charge * (read.bit_count() + 100 * cost / self._dearest)

    def _tables(self, read: SensorSet) -> Array:
        """Return the probabilities and the final decisions' tables, over the results of `read`.

        They are sums of a larger set's. In falling order of sets, that one is still at hand.
        """
        supersets = self._supersets
        while supersets and read & ~supersets[-1][0]:
            supersets.pop()
        if not supersets:
            top = read
            while moves := self._lattice.moves[-1][top]:
                top = moves[0].to
            tables = self._final_decisions.over(self._problem.variables(top))
            supersets.append((top, np.vstack([t.reshape(-1, t.shape[-1]) for t in tables])))
        while (larger := supersets[-1][0]) != read:
            smaller = larger ^ only(last_of(larger & ~read))
            rows = supersets[-1][1]
            supersets.append((smaller, self._summed(rows, larger, smaller).reshape(len(rows), -1)))
        return supersets[-1][1]

    def _parts(self, tables: Array) -> list[Array]:
        """Split the rows of `_tables` into one table for each group of final decisions."""
        spans = zip(self._ends, self._ends[1:], self._shapes, strict=False)
        return [tables[start:stop].reshape(*shape, -1) for start, stop, shape in spans]

    def _stride(self, read: SensorSet, sensor: SensorIndex) -> int:
        """Return how far apart the results of `sensor` lie in the table of `read`."""
        return self._sizes[read & ~first_sensors(sensor + 1)]

    def _summed(self, table: Array, read: SensorSet, kept: SensorSet) -> Array:
        """Sum a table over the results of `read` down to those of `kept`."""
        for sensor in members(read & ~kept):
            outcomes, stride = self._outcomes[sensor], self._stride(read, sensor)
            # Matrix products are several times faster than NumPy's sum over a short middle axis.
            if stride <= _SHORT_STRIDE:
                table = table.reshape(-1, outcomes * stride) @ _adder(outcomes, stride)
            else:
                table = _adder(outcomes, 1).ravel() @ table.reshape(-1, outcomes, stride)
        return table.ravel()

    def _spread(self, table: np.ndarray, read: SensorSet, to: SensorSet) -> np.ndarray:
        """Repeat a table over the results of `read` for every result of the rest of `to`."""
        for sensor in members(to & ~read):
            table = table.reshape(-1, 1, self._stride(read, sensor))
            table = table.repeat(self._outcomes[sensor], axis=1)
        return table.ravel()

    def _best_moves(self, phase: int, read: SensorSet) -> np.ndarray:
        """Return the best move for each result of `read`. Most sets are never reached."""
        if (phase, read) not in self._moves_taken:
            values, moves = self._values[phase], self._lattice.moves[phase][read]
            best = values[read]
            choice = np.full(len(best), _STOP, dtype=np.min_scalar_type(_STOP - len(moves)))
            self._moves_taken[phase, read] = choice
            # Of moves that are as good, the first is taken, not the one that rounding favours.
            goes_on = np.zeros(len(best), dtype=bool)
            for number, (_, to) in reversed(list(enumerate(moves))):
                worth = self._summed(values[to], to, read)
                goes_on |= worth >= best
                if number < len(moves) - 1:
                    worth += _ROUNDING * self._summed(np.abs(values[to]), to, read)
                choice[worth >= best] = number
            choice[~goes_on | (best == 0)] = _STOP  # Results that are worth 0 are impossible.
        return self._moves_taken[phase, read]

    def _rolled_back(self, values: Array, read: SensorSet, events: Scope) -> Array:
        """Remove the axes `events`, which precede the results of `read`: choose, or average."""
        return roll_back(*self._tree(values, read, events)).flatten()

    def _tree(self, values: Array, read: SensorSet, events: Scope) -> tuple[Array, list[bool]]:
        """Give each of `events` an axis, and say which of them are decisions."""
        network = self._problem.network
        tree = values.reshape(-1, *(network.cards[event] for event in events), self._sizes[read])
        return tree, [event in network.decisions for event in events]

    def _stopping_chances(self) -> dict[SensorSet, float]:
        """Follow the plan forward; return the chance of stopping with each set."""
        stopping = {NO_SENSORS: np.ones(1, dtype=bool)}
        for phase, moves in enumerate(self._lattice.moves):
            arriving: dict[SensorSet, np.ndarray] = {}
            for read, here in stopping.items():
                first = read | self._owed(phase, read)
                reached = self._spread(self._reached_histories(phase, read, here), read, first)
                arriving[first] = arriving.get(first, False) | reached
            stopping = {}
            for read in sorted(moves):
                if read not in arriving:
                    continue
                self._work.check()
                here, choice = arriving.pop(read), self._best_moves(phase, read)
                for number, (_, to) in enumerate(moves[read]):
                    if (moving := here & (choice == number)).any():
                        arriving[to] = arriving.get(to, False) | self._spread(moving, read, to)
                stopping[read] = here & (choice == _STOP)
        # Every set that the plan can reach now has its choices, so the values can make room.
        self._values.clear()
        return {read: float(self._tables(read)[0] @ stopping[read]) for read in reversed(stopping)}

    def _reached_histories(self, phase: int, read: SensorSet, reached: np.ndarray) -> np.ndarray:
        """Extend the histories that the plan can reach by the events that lead to a phase."""
        events = self._between(phase)
        tree, is_decision = self._tree(self._on_arrival(phase, read), read, events)
        options = best_options(tree, is_decision)
        for event, taken in zip(events, options, strict=True):
            if taken is not None:
                self._decisions[event, read] = taken.ravel()
        return followed_paths(options, tree.shape[1:-1], reached.reshape(len(tree), -1)).ravel()
