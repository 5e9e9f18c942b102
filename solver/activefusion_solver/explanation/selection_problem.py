"""What the analyses share: one version of a problem to search and value, and a common clock."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from typing import get_args

from activefusion_solver.effort import WorkBudget
from activefusion_solver.errors import InputError, StoppedError
from activefusion_solver.explanation.schema import ChosenSetOptions, ReasonOptions
from activefusion_solver.memo import Memo
from activefusion_solver.model.diagram import Model
from activefusion_solver.schema import Result
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.climbing import HillClimber
from activefusion_solver.search.schema import Optimality
from activefusion_solver.search.set_search import SetSearch
from activefusion_solver.search.sets import members
from activefusion_solver.search.valuer import Estimate, SetValuer
from activefusion_solver.selection.select import limited_market
from activefusion_solver.value.common_sample import Judge
from activefusion_solver.value.reduction import reduce_diagram

Names = tuple[str, ...]
"""A set of sensors, in the document's order. Unlike a mask, it means the same in every study."""

_QUICKLY_EXACT = 2e7
_EFFORT_OF_A_NODE = 6e4
_EFFORT_A_SECOND = 5e8
_SECONDS_WITHOUT_A_LIMIT = 600
_TIE = 1e-10
_LONGEST_STEP = 0.1
"""A search looks at the clock more often than this. A longer gap went on importing or compiling."""


class WorkBudget(WorkBudget):
    """The clock of an analysis that is made of many searches."""

    overran = False
    """A search was ended at its share of the time limit."""

    @property
    def cut_short(self) -> bool:
        return self.stopped or self.overran


class _Ration(WorkBudget):
    """One study's view of that clock. A search plans by its share of the time, and ends there."""

    def __init__(self, whole: WorkBudget, share: float) -> None:
        super().__init__(None, share * min(whole.time_limit, _SECONDS_WITHOUT_A_LIMIT))
        self._whole, self._share = whole, share
        self._search: SetSearch | None = None
        self._left = self._last_look = 0.0

    def start(self, search: SetSearch) -> None:
        self._search, self._last_look = search, self.elapsed
        self._left = self._share * self._whole.time_limit

    def should_stop(
        self,
        fraction: float | None = None,
        message: str | None = None,
        best: Callable[[], Result] | None = None,
    ) -> bool:
        now = self.elapsed
        self._left -= min(now - self._last_look, _LONGEST_STEP)
        self._last_look = now
        late = self._search is not None and self._left <= 0 and _has_begun(self._search)
        self._whole.overran |= late
        self.stopped = self._whole.should_stop() or late
        return self.stopped

    def grant_grace(self) -> None:
        """A search calls this as it ends, however it ends."""
        self._search = None
        self._whole.grant_grace()


def _has_begun(search: SetSearch) -> bool:
    """Tell whether a search has met any set but the one that it starts from."""
    return len(search.board.estimates) > 1


class SelectionProblem:
    """A problem over all its candidate sensors, or over the sensors `picked` alone.

    Each of its searches may use `share` of the time limit.
    """

    def __init__(
        self,
        model: Model,
        options: ReasonOptions,
        work: WorkBudget,
        picked: Sequence[str] | None = None,
        share: float = 1,
    ) -> None:
        work.check()
        self.diagram = reduce_diagram(model, options, picked or (), candidates=picked is None)
        self.catalogue = (
            limited_market(self.diagram, options) if picked is None else self.diagram.catalogue
        )
        self._work, self._ration = work, _Ration(work, share)
        self.valuer = SetValuer(self.diagram, options, self._ration)
        self.judge = Judge(self.valuer)
        self._estimates = Memo(self._estimate)
        self.resolution = _TIE * (self.valuer.scale or 1)
        """Net values closer than this are a tie."""

    @property
    def effort(self) -> float:
        """The rough nanoseconds spent so far, with those of setting the study up."""
        return self.judge.effort + _EFFORT_OF_A_NODE * len(self.diagram.model.ids)

    def with_catalogue(self, catalogue: SensorCatalogue) -> "SelectionProblem":
        """Return the same problem at other prices or limits, with all values found so far."""
        other = copy(self)
        other.catalogue = catalogue
        return other

    def search(
        self, top: int = 1, hints: Iterable[Names] = (), floor: float = -math.inf
    ) -> SetSearch:
        masks = [self.catalogue.mask(hint) for hint in hints]
        search = SetSearch(self.judge, self.catalogue, top, floor)
        self._ration.start(search)
        search.run(hints=masks)
        if self._work.stopped and search.optimality == "unproven" and not _has_begun(search):
            raise StoppedError
        return search

    def climb(self, mask: int) -> int:
        """Return the allowed set that single steps lead to from `mask`; quicker than a search."""
        catalogue, climber = self.catalogue, HillClimber(self.judge, self.catalogue)
        start = climber.repair(mask & catalogue.offered | catalogue.required, catalogue.required)
        return climber.climb(
            start or catalogue.required, members(catalogue.offered & ~catalogue.required)
        )

    def find_best(self, near: Names, *, thorough: bool) -> tuple[Names, Optimality]:
        """Find the best set by a full search, or else by a climb from a set that is `near` it."""
        if not thorough:
            return tuple(self.catalogue.named(self.climb(self.catalogue.mask(near)))), "unproven"
        search = self.search(hints=[near])
        if self._work.stopped:
            raise StoppedError
        return self.ranked(search)[0], search.optimality

    def ranked(self, search: SetSearch) -> list[Names]:
        return [tuple(self.catalogue.named(mask)) for mask, _ in search.ranking]

    def estimate(self, sensors: Iterable[str]) -> Estimate:
        """Value a set quickly: exactly if possible, else on draws that all sets share."""
        return self._estimates[self.catalogue.mask(sensors)]

    def _estimate(self, mask: int) -> Estimate:
        if self.valuer.method == "auto" and self.valuer.effort(mask) <= _QUICKLY_EXACT:
            return Estimate(self.valuer.exact(mask))
        return self.judge.value(mask)

    def net(self, sensors: Sequence[str]) -> float:
        return self.catalogue.net(self.estimate(sensors).gross, self.cost(sensors))

    def cost(self, sensors: Iterable[str]) -> float:
        return self.catalogue.cost(self.catalogue.mask(sensors))


def leader(nets: Mapping[Names, float], cost: Callable[[Names], float], resolution: float) -> Names:
    """Return the best set; ties go to the cheaper, then the smaller, then the one met first."""
    floor = max(nets.values()) - resolution
    tied = [sensors for sensors, net in nets.items() if net >= floor]
    return min(tied, key=lambda sensors: (cost(sensors), len(sensors)))


def weakest(claims: Iterable[Optimality]) -> Optimality:
    return max(claims, key=get_args(Optimality).index)


def affordable(work: WorkBudget, share: float, effort: float) -> int:
    """Say how many tasks of that `effort` fit in a share of the time limit.

    Going by effort, not by the clock, makes the same input give the same answer.
    """
    seconds = share * min(work.time_limit, _SECONDS_WITHOUT_A_LIMIT)
    return math.floor(seconds * _EFFORT_A_SECOND / effort)


def chosen_set(
    model: Model, options: ChosenSetOptions, work: WorkBudget
) -> tuple[Sequence[str], list[str]]:
    """Return the set that was named or else the best one, with any notes on that choice."""
    if options.sensors is not None:
        return options.sensors, []
    work.check(message="Looking for the best set")
    selection = SelectionProblem(model, options, work, share=0.6)
    search = selection.search()
    doubt = ["This is the best set that the search found; it is not proven best."]
    return selection.ranked(search)[0], doubt * (search.optimality == "unproven")


@contextmanager
def until_stopped(work: WorkBudget) -> Iterator[None]:
    """Let a cancel or the time limit end the work quietly, once `clock.best` has an answer."""
    try:
        yield
    except StoppedError:
        if work.best:
            return
        if work.cancelled:
            raise
        message = f"There was no answer yet after {work.time_limit:g} s. Raise time_limit."
        raise InputError("out_of_time", message) from None
