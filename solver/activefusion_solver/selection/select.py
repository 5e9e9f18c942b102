"""`select`: the sensor sets with the best net value."""

from contextlib import suppress

from activefusion_solver.errors import InputError, StoppedError
from activefusion_solver.inference.timeline import sensors_of
from activefusion_solver.model.diagram import Model
from activefusion_solver.progress import Clock, Monitor
from activefusion_solver.selection.judge import QUICK, Judge
from activefusion_solver.selection.schema import LimitOptions, RankedSet, Selection, SelectOptions
from activefusion_solver.selection.search import Search
from activefusion_solver.selection.verdict import with_verdict
from activefusion_solver.value.market import Market
from activefusion_solver.value.masks import members
from activefusion_solver.value.problem import Problem, reduce
from activefusion_solver.value.valuer import Valuer

_LARGEST_SET_CHECKED_FOR_IDLERS = 40
_NOTHING = 1e-11
"""A gain of this share of perfect information is rounding."""
_MOST_SETS_IN_A_REPORT = 100
"""Progress is reported ten times a second, and describing thousands of sets takes longer."""


def select(model: Model, options: SelectOptions, monitor: Monitor | None = None) -> Selection:
    """Rank the allowed sets. A cancel or the time limit returns the best so far."""
    clock = Clock(monitor, options.time_limit)
    problem = reduce(model, options)
    nothing_to_buy = not problem.market.names and bool(sensors_of(model))
    market = problem.market if nothing_to_buy else limited_market(problem, options)
    judge = Judge(Valuer(problem, options, clock))
    if nothing_to_buy:
        note = "Every sensor is installed, excluded or already read, so none can be bought."
        judge.valuer.notes.append(note)
    search = Search(judge, market, options.top)
    clock.best = lambda: _selection(search, judge.valuer, {}, _MOST_SETS_IN_A_REPORT)
    search.run(options.search, options.m)
    clock.best = None
    idle: dict[int, list[str]] = {}
    with suppress(StoppedError):
        for mask, _ in search.ranking:
            clock.check()
            idle[mask] = [market.names[sensor] for sensor in _idlers(judge, mask)]
    return _selection(search, judge.valuer, idle, options.top)


def limited_market(problem: Problem, options: LimitOptions) -> Market:
    """Apply the budget and size limit, and refuse a search that has no meaning."""
    market = problem.market
    if not market.names:
        message = (
            "There are no candidate sensors. Mark some nodes as sensors that are not installed, "
            "excluded or already read, or give the costs of some nodes."
        )
        raise InputError("no_sensors", message)
    if not market.priced and options.budget is None and options.max_size is None:
        message = (
            f"Value is measured in {problem.unit} here, and costs cannot be subtracted from that. "
            "Give stakes to turn it into money, or a budget or a max_size."
        )
        raise InputError("needs_stakes", message)
    return market.limited(options.budget, options.max_size)


def _idlers(judge: Judge, mask: int) -> list[int]:
    """Return the members whose loss would change nothing."""
    valuer, sensors = judge.valuer, members(mask)
    nothing = _NOTHING * valuer.ceiling
    if valuer.is_prepared(mask) or valuer.method == "exact" or valuer.effort(mask) <= QUICK:
        gross = valuer.exact(mask)
        return [s for s in sensors if gross - valuer.exact(mask ^ 1 << s) <= nothing]
    if len(sensors) <= _LARGEST_SET_CHECKED_FOR_IDLERS:
        return [s for s in sensors if judge.gains(mask ^ 1 << s, [s])[0] <= nothing]
    return [s for s in sensors if not any(q.groups.relevant >> s & 1 for q in valuer.questions)]


def _selection(search: Search, valuer: Valuer, idle: dict[int, list[str]], top: int) -> Selection:
    ranking = search.ranking[:top]
    doubt = {mask: e.margin if e.method == "sampled" else 0.0 for mask, e in ranking}
    values = {mask: valuer.describe(mask, e, search.market) for mask, e in ranking}
    if any(doubt.values()):
        # An estimate outside what is possible has been moved inside, maybe past another set.
        values = dict(sorted(values.items(), key=lambda entry: (-entry[1].net, entry[1].cost)))
    first = next(iter(values))
    floor = values[first].net - doubt[first] - search.board.resolution
    notes = valuer.remarks()
    if valuer.clock.stopped and search.optimality == "unproven":
        cause = "was cancelled" if valuer.clock.cancelled else "reached its time limit"
        notes.append(f"The search {cause}; these are the best sets it had found.")
    selection = Selection(
        sets=[
            RankedSet(
                **dict(value),
                idle=idle.get(mask, []),
                tied_with_best=mask != first and value.net + doubt[mask] >= floor,
            )
            for mask, value in values.items()
        ],
        optimality=search.optimality,
        upper_bound=max(search.upper_bound, values[first].net),
        perfect_information=valuer.perfect.gross,
        unit=valuer.problem.unit,
        search=search.name,
        sets_valued=search.sets_valued,
        notes=notes,
        cut_short=valuer.clock.stopped,
    )
    return with_verdict(selection)
