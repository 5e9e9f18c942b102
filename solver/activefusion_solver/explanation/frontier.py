"""`frontier`: the most gross value that each cost can buy, and the sets that nearly win."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from activefusion_solver.effort import AFFORDABLE, WorkBudget
from activefusion_solver.explanation.schema import Frontier, FrontierOptions
from activefusion_solver.explanation.selection_problem import (
    SelectionProblem,
    affordable,
    leader,
    until_stopped,
)
from activefusion_solver.explanation.wording import figure, percent, sensor_list, worth
from activefusion_solver.model.diagram import Model
from activefusion_solver.progress import Monitor
from activefusion_solver.search.schema import SetValue, Unit
from activefusion_solver.search.valuer import Estimate

_RANKED = 11
_SETS_A_SEARCH = 24
_BUDGETS_SKETCHED = 24
_JUST_UNDER = 1 - 1e-9
_MOST_OF_THE_GAIN = 0.9


def frontier(model: Model, options: FrontierOptions, monitor: Monitor | None = None) -> Frontier:
    """Find every set that is worth more than all cheaper ones, or a sketch of very many."""
    work = WorkBudget(monitor, options.time_limit)
    if options.max_size is None:
        # A frontier needs no exchange rate between value and cost, and so no limit either.
        options = options.model_copy(update={"max_size": len(model.ids)})
    with until_stopped(work):
        work.check(message="Looking for the best set")
        tracing = _Tracing(SelectionProblem(model, options, work, share=0.5), options, work)
        work.best = tracing.answer
        tracing.trace()
    return tracing.answer()


class _Tracing:
    def __init__(
        self, selection: SelectionProblem, options: FrontierOptions, work: WorkBudget
    ) -> None:
        self._selection, self._options, self._work = selection, options, work
        catalogue, search = selection.catalogue, selection.search(_RANKED)
        self._found: dict[int, Estimate] = dict(search.ranking)
        self._best = search.ranking[0][0]
        self._provable = search.optimality == "proven"
        self._proven = False
        self._least = catalogue.cost(catalogue.required)
        self._most = min(catalogue.budget, catalogue.cost(catalogue.offered))
        self._notes = []
        scale = self._least + selection.valuer.evpi.gross
        if catalogue.priced and scale < self._most:
            self._most = scale
            self._notes.append(
                f"The frontier ends at a cost of {figure(scale)}, beyond which even perfect "
                "information would not pay."
            )

    def trace(self) -> None:
        self._proven = self._provable and self._descend()
        if not self._proven:
            self._sketch()
            self._work.check(0.9, "Valuing the frontier")
            unsure = [mask for mask, found in self._found.items() if found.method == "sampled"]
            estimates = self._selection.valuer.values(unsure, AFFORDABLE / max(len(unsure), 1))
            self._found.update(zip(unsure, estimates, strict=True))

    def _within(self, budget: float) -> SelectionProblem:
        """Return the problem in which the best set is the one worth most, whatever it costs."""
        return self._selection.with_catalogue(
            replace(self._selection.catalogue, budget=budget, priced=False)
        )

    def _descend(self) -> bool:
        """Rank by gross value, then again just under the cheapest of those sets, and so on.

        Any set on the frontier between the two budgets is worth more than that cheapest one, and
        so is in the ranking. Tell whether every ranking was proven.
        """
        selection, budget = self._selection, self._most
        while affordable(self._work, 0.4, selection.effort):
            done = (self._most - budget) / (self._most - self._least or 1)
            self._work.check(0.1 + 0.5 * done, "Proving the best set at each cost")
            search = self._within(budget).search(_SETS_A_SEARCH)
            if search.optimality != "proven":
                break
            self._found.update(search.ranking)
            cheapest = min(selection.catalogue.cost(mask) for mask, _ in search.ranking)
            budget = cheapest * _JUST_UNDER
            if budget < self._least or not cheapest:
                return True
        return False

    def _sketch(self) -> None:
        """Climb at a ladder of budgets: down from the best set, up from it, and up from nothing."""
        catalogue = self._selection.catalogue
        spent = catalogue.cost(self._best)
        # The frontier bends most at the cheap end, so the rungs are closer there.
        rungs = np.linspace(0, 1, _BUDGETS_SKETCHED + 1) ** 2
        budgets = np.unique(self._least + rungs * (self._most - self._least)).tolist()
        below = [budget for budget in budgets if budget < spent]
        ladders = [
            (self._best, below[::-1]),
            (catalogue.required, below),
            (self._best, budgets[len(below) :]),
        ]
        done = 0
        for mask, ladder in ladders:
            for budget in ladder:
                done += 1
                self._work.check(0.9 * done / (len(budgets) + len(below)), "Trying each budget")
                mask = self._within(budget).climb(mask)
                if mask not in self._found:
                    self._found[mask] = self._selection.judge.value(mask)

    def answer(self) -> Frontier:
        selection = self._selection
        valuer, unit = selection.valuer, selection.diagram.unit
        values = {
            tuple(selection.catalogue.named(mask)): valuer.describe(
                mask, estimate, selection.catalogue
            )
            for mask, estimate in self._found.items()
        }
        covered = (value for value in values.values() if value.cost * _JUST_UNDER <= self._most)
        points = _undominated(covered, selection.resolution)
        nets = {tuple(point.sensors): point.net for point in points}
        best = values[leader(nets, selection.cost, selection.resolution)]
        floor = best.net - self._options.within * valuer.evpi.gross - selection.resolution
        ties = [value for value in values.values() if value is not best and value.net >= floor]
        ties.sort(key=lambda value: (-value.net, value.cost))
        del ties[_RANKED - 1 :]
        doubt = ["These are the best sets found at a range of budgets; others may beat them."]
        return Frontier(
            summary=_summary(selection.diagram.model, points, best, len(ties), unit)
            if best.sensors
            else _nothing_pays(unit, proven=self._provable),
            unit=unit,
            points=points,
            best=best,
            near_ties=ties,
            optimality="proven" if self._proven else "unproven",
            perfect_information=valuer.evpi.gross,
            notes=[*doubt * (not self._proven), *self._notes, *valuer.remarks()],
            cut_short=self._work.cut_short,
        )


def _undominated(values: Iterable[SetValue], resolution: float) -> list[SetValue]:
    points: list[SetValue] = []
    for value in sorted(values, key=lambda value: (value.cost, len(value.sensors))):
        if not points or value.gross > points[-1].gross + resolution:
            if points and math.isclose(value.cost, points[-1].cost, rel_tol=1e-12):
                points.pop()
            points.append(value)
    return points


def _nothing_pays(unit: Unit, *, proven: bool) -> str:
    verdict = "is worth its cost" if unit == "utility" else "adds anything"
    return f"No set of sensors {verdict}." if proven else f"No set was found that {verdict}."


def _summary(
    model: Model, points: Sequence[SetValue], best: SetValue, ties: int, unit: Unit
) -> str:
    value = worth(best.net, unit, estimated=best.method != "exact")
    sentences = [
        f"{'Net value' if unit == 'utility' else 'Value'} peaks at {value}, "
        f"for {figure(best.cost)} spent on {sensor_list(model, best.sensors)}."
    ]
    thrifty = next((point for point in points if point.net >= _MOST_OF_THE_GAIN * best.net), best)
    if best.net > 0 and thrifty.cost < best.cost:
        share = percent(thrifty.net / best.net)
        sentences.append(f"Spending {figure(thrifty.cost)} already gives {share} of that.")
    if ties:
        others = "One other set is" if ties == 1 else f"{ties} other sets are"
        sentences.append(f"{'At least ' * (ties == _RANKED - 1)}{others} almost as good.")
    return " ".join(sentences)
