"""The map of best sets over two numbers at once: a two-way sensitivity analysis."""

from collections.abc import Callable, Sequence

from activefusion_solver.effort import WorkBudget
from activefusion_solver.explanation.selection_problem import Names, SelectionProblem
from activefusion_solver.search.schema import Optimality


class BestSetGrid:
    """The best set at each point of a grid, as far as it has been explored.

    `problem_at` gives the problem at a point, or None if it has no answer there.
    """

    def __init__(
        self,
        problem_at: Callable[[float, float], SelectionProblem | None],
        xs: Sequence[float],
        ys: Sequence[float],
    ) -> None:
        self._problem_at, self.xs, self.ys = problem_at, xs, ys
        self._best: dict[tuple[float, float], Names] = {}
        self.claims: set[Optimality] = set()
        self.estimated = False

    def explore(self, start: Names, work: WorkBudget, *, thorough: bool) -> None:
        """Search at each point, or if not `thorough` climb from the best set of its neighbour."""
        for done, y in enumerate(self.ys):
            near = start
            for x in self.xs:
                work.check(done / len(self.ys), "Mapping the best sets")
                if problem := self._problem_at(x, y):
                    near, claim = problem.find_best(near, thorough=thorough)
                    self._best[x, y] = near
                    self.claims.add(claim)
                    self.estimated |= problem.estimate(near).method != "exact"
            start = self._best.get((self.xs[0], y), start)

    @property
    def sets(self) -> list[Names]:
        return list(dict.fromkeys(self._best.values()))

    def places(self) -> list[list[int | None]]:
        """Return, by y and then x, the place in `sets` of the best set; None if there is none."""
        place: dict[Names | None, int] = {own: n for n, own in enumerate(self.sets)}
        return [[place.get(self._best.get((x, y))) for x in self.xs] for y in self.ys]
