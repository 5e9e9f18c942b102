"""`track`: replay a log of readings, with the belief and the best action at each step.

On request it also revises those beliefs by the later readings, and projects the last one forward.
"""

import gc
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import repeat
from typing import TypeVar

import numpy as np

from activefusion_solver.decision.remaining import BestOption
from activefusion_solver.dynamic.dynamics import Dynamics
from activefusion_solver.dynamic.filtering import Belief, steps_at_once
from activefusion_solver.dynamic.persistence import over_time, watched
from activefusion_solver.dynamic.present import StepStart
from activefusion_solver.dynamic.smoothing import SmoothedChain
from activefusion_solver.effort import WorkBudget
from activefusion_solver.errors import InputError, StoppedError
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.tables import Array
from activefusion_solver.monitoring.forecast import forecast, forecast_notes
from activefusion_solver.monitoring.log import default_options, evidence_in, ready_for
from activefusion_solver.monitoring.look_ahead import LookAhead, look_ahead_in_a_replay
from activefusion_solver.monitoring.onsets import MOST_ONSETS, onsets
from activefusion_solver.monitoring.schema import (
    ForecastStep,
    Onset,
    Readings,
    Track,
    TrackedStep,
    TrackOptions,
)
from activefusion_solver.monitoring.step_batch import StepBatch
from activefusion_solver.plans.schema import Posteriors
from activefusion_solver.progress import Monitor

MAX_REPORTED = 20_000_000
"""The most probabilities that one result may hold, or that hindsight may keep on the way."""

Value = TypeVar("Value")


def track(model: Model, options: TrackOptions, monitor: Monitor | None = None) -> Track:
    """Filter the log exactly. A step that names no action is taken to follow the advice."""
    work, log = WorkBudget(monitor), _with_default_actions(model, options)
    default_options(model, options.forecast_actions)
    dynamics = ready_for(Dynamics(over_time(model, options.persist)), log, options.times)
    reported = _reported(dynamics, options)
    steps: list[TrackedStep] = []
    hindsight: list[Posteriors] = []
    changes: list[Onset] = []
    projected: list[ForecastStep] = []
    batches: list[StepBatch] = []
    cut_short = False
    ahead = LookAhead()
    try:
        if model.network.decisions:
            ahead = look_ahead_in_a_replay(dynamics, options, monitor)
        for batch in _batches(dynamics, ahead, log, options.times, work):
            with _without_collecting():
                steps += _described(model, batch, reported)
            batches[len(batches) if options.hindsight else 0 :] = [batch]
        if options.hindsight and log:
            hindsight, changes = _in_hindsight(dynamics, batches, reported, work)
        if options.forecast:
            last = batches[-1].start_of(len(batches[-1].cases) - 1) if log else StepStart(dynamics)
            known = evidence_in(log[-1]) if log else None
            projected = forecast(last, known, ahead, options, reported, work)
    except StoppedError:
        cut_short = True
    return Track(
        steps=steps,
        outlook=ahead.outlook(options) if model.network.decisions else None,
        hindsight=hindsight,
        onsets=changes,
        forecast=projected,
        times=options.times[: len(steps)],
        watched=watched(dynamics.model),
        cut_short=cut_short,
        notes=[*_notes(options, changes), *forecast_notes(model, options)],
    )


def _batches(
    dynamics: Dynamics,
    ahead: LookAhead,
    log: Sequence[Readings],
    times: Sequence[str],
    work: WorkBudget,
) -> Iterator[StepBatch]:
    done, size = 0, steps_at_once(dynamics)
    belief: Belief | None = None
    while done < len(log):
        work.check(done / len(log), f"Step {done + 1:,} of {len(log):,}")
        # The first step has other tables than the rest, and each step before the horizon's end
        # has another future. These are batches by themselves.
        count = size if done and ahead.is_settled(done + 1) else 1
        batch = StepBatch(dynamics, ahead, log, times, done, done + count, belief)
        yield batch
        done, belief = done + len(batch.cases), [logs[-1] for logs in batch.after]


def _in_hindsight(
    dynamics: Dynamics, batches: Sequence[StepBatch], reported: list[int], work: WorkBudget
) -> tuple[list[Posteriors], list[Onset]]:
    """Return each step's beliefs given the whole log, and when each change of state began."""
    model, cases = dynamics.model, np.concatenate([batch.cases for batch in batches])
    chains = [
        SmoothedChain(dynamics, chain, cases, np.concatenate([b.after[n] for b in batches]), work)
        for n, chain in enumerate(dynamics.chains)
    ]
    revised: list[Posteriors] = []
    for batch in batches:
        work.check(1.0, f"Revising step {len(revised) + 1:,} of {len(cases):,}")
        with _without_collecting():
            revised += _by_name(model, batch.in_hindsight(reported, chains))
    changes = [
        onset
        for smoothed in chains
        for variable in smoothed.chain.carried
        if variable in reported
        for onset in onsets(model, smoothed, variable)
    ]
    return revised, sorted(changes, key=lambda onset: onset.step)


def _notes(options: TrackOptions, changes: Sequence[Onset]) -> Iterator[str]:
    for decision, option in options.default_actions.items():
        yield f"Wherever the log names no action for '{decision}', it is taken to be '{option}'."
    for node, count in Counter(onset.node for onset in changes).items():
        if count == MOST_ONSETS:
            yield f"Only the latest {MOST_ONSETS} changes of '{node}' are dated."


def _with_default_actions(model: Model, options: TrackOptions) -> Sequence[Readings]:
    if not default_options(model, options.default_actions):
        return options.readings
    defaults = options.default_actions.items()
    return [step | {d: step.get(d) or usual for d, usual in defaults} for step in options.readings]


def _reported(dynamics: Dynamics, options: TrackOptions) -> list[int]:
    """Return the variables to report, unless their beliefs would take too much memory."""
    model, count = dynamics.model, len(options.readings)
    named = [model.chance_variable(name, "tracked") for name in dict.fromkeys(options.nodes or ())]
    for name in (model.ids[variable] for variable in named if variable in model.cuts):
        message = f"'{name}' is a number, and has no states to track. Name the node that it reads."
        raise InputError("wrong_kind_of_node", message, name)
    variables = named or dynamics.chance
    rows = count * (2 if options.hindsight else 1) + options.forecast
    if (cells := rows * sum(model.network.cards[v] for v in variables)) > MAX_REPORTED:
        message = (
            f"The result would hold {cells:,} probabilities, and the limit is {MAX_REPORTED:,}. "
            "Name fewer nodes with the option nodes, or use a live run, which has no such limit."
        )
        raise InputError("too_large", message)
    states = sum(chain.size for chain in dynamics.chains)
    if options.hindsight and count * states > MAX_REPORTED:
        message = (
            f"Hindsight keeps a belief over {states:,} joint states for every step, so it can "
            f"revise {MAX_REPORTED // states:,} steps at most. Shorten the log, or leave it off."
        )
        raise InputError("too_large", message)
    return variables


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Pause the search for reference cycles, which each few hundred new dicts would set off."""
    if not gc.isenabled():  # Whoever paused it, perhaps on another thread, will resume it.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _described(model: Model, batch: StepBatch, reported: list[int]) -> Iterator[TrackedStep]:
    choices = batch.choices
    options = [np.array(model.states(d), object)[each.best] for d, each in choices.items()]
    actions = _labelled([model.ids[d] for d in choices], zip(*options, strict=True))
    margins: Iterable[tuple[float | None, float | None]] = repeat((None, None))
    if (first := next(iter(choices), None)) is not None:
        now = _margins_now(choices[first], batch.choices_now[first])
        margins = zip(choices[first].margins.tolist(), now.tolist(), strict=True)
    beliefs = _by_name(model, batch.posteriors(reported))
    for found, (margin, margin_now) in zip(beliefs, margins, strict=False):
        best = next(actions, {})
        # Checking what was just computed would take longer than computing it.
        yield TrackedStep.model_construct(
            posteriors=found,
            decision=next(iter(best.values()), None),
            margin=margin,
            actions=best,
            margin_now=margin_now,
        )


def _margins_now(choice: BestOption, alone: BestOption) -> Array:
    """Return the lead of each step's best option over its next best, within that step alone."""
    steps, others = np.arange(len(choice.best)), choice.values.copy()
    others[choice.best, steps] = -np.inf
    return alone.values[choice.best, steps] - alone.values[others.argmax(axis=0), steps]


def _by_name(model: Model, posteriors: Mapping[int, Array]) -> Iterator[Posteriors]:
    """Turn each variable's table [step, state] into each step's beliefs."""
    columns = [_named(model.states(v), table) for v, table in posteriors.items()]
    return _labelled([model.ids[v] for v in posteriors], zip(*columns, strict=True))


def _named(states: Sequence[str], table: Array) -> Iterator[dict[str, float]]:
    """Yield each row as a dict. Most rows are readings, and copying a dict is far the quickest."""
    sure = np.count_nonzero(table, axis=1) == 1
    known = table[sure].argmax(axis=1).tolist()
    patterns = {k: dict.fromkeys(states, 0.0) | {states[k]: 1.0} for k in set(known)}
    sources = (
        _labelled(states, zip(*table[~sure].T.tolist(), strict=True)),
        map(dict.copy, map(patterns.__getitem__, known)),
    )
    # Take each row from the first source or the second, in order, with no loop in Python.
    return map(next, map(sources.__getitem__, sure.tolist()))


def _labelled(keys: Sequence[str], rows: Iterable[Iterable[Value]]) -> Iterator[dict[str, Value]]:
    """Yield each row as a dict with these keys."""
    return map(dict, map(zip, repeat(keys), rows))
