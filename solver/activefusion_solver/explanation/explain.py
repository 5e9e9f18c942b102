"""`explain`: what a set of sensors is worth, what each one brings, and how to act on them."""

import math
from collections.abc import Iterator, Sequence

from activefusion_solver.effort import AFFORDABLE, WorkBudget
from activefusion_solver.explanation.accounts import account_for
from activefusion_solver.explanation.cases import follows_every_decision, policy_tables
from activefusion_solver.explanation.schema import (
    BaselineComparison,
    DecisionAccount,
    ExplainOptions,
    Explanation,
    SensorWorth,
)
from activefusion_solver.explanation.selection_problem import (
    SelectionProblem,
    chosen_set,
    until_stopped,
)
from activefusion_solver.explanation.wording import figure, percent, sensor_list, worth
from activefusion_solver.model.diagram import Model
from activefusion_solver.progress import Monitor
from activefusion_solver.search.schema import Method, SetValue, Unit
from activefusion_solver.search.sets import members
from activefusion_solver.value.framing import violation_notes, violations_of


def explain(model: Model, options: ExplainOptions, monitor: Monitor | None = None) -> Explanation:
    """Explain any set, allowed or not. Stopped early, it gives the parts that are finished."""
    work = WorkBudget(monitor, options.time_limit)
    worths: list[SensorWorth] = []
    accounts: list[DecisionAccount] = []

    def answer() -> Explanation:
        evpi, unit = selection.valuer.evpi.gross, selection.diagram.unit
        share = min(max(value.gross / evpi, 0), 1) if evpi else 0.0
        ranked = sorted(worths, key=lambda member: -member.loss_if_dropped)
        sentences = [_headline(model, value, share, unit), _standing(model, ranked, unit)]
        if comparison:
            sentences.append(_against(comparison, unit, estimated=value.method != "exact"))
        return Explanation(
            **dict(value),
            summary=" ".join(filter(None, sentences)),
            unit=unit,
            perfect_information=evpi,
            share=share,
            members=ranked,
            accounts=accounts,
            comparison=comparison,
            violations=violations,
            notes=[*notes, *violation_notes(violations), *selection.valuer.remarks()],
            cut_short=work.cut_short,
        )

    with until_stopped(work):
        sensors, notes = chosen_set(model, options, work)
        sets = [sensors] if options.baseline is None else [sensors, options.baseline]
        selection = SelectionProblem(
            model, options, work, picked=[name for own in sets for name in own]
        )
        masks = [selection.catalogue.mask(own) for own in sets]
        value, *baseline = map(selection.valuer.describe, masks, selection.valuer.values(masks))
        comparison = _compare(value, baseline[0]) if baseline else None
        violations = violations_of(model, options, sensors)
        notes += _caveats(selection, options, masks[0])
        work.best = answer
        for member in _members(selection, masks[0]):
            worths.append(member)
            work.check(0.6 * len(worths) / len(value.sensors), "Dropping each sensor in turn")
        for cases in policy_tables(selection.valuer, masks[0]):
            work.check(0.6, "Finding the rule")
            accounts.append(account_for(selection.diagram, cases, options.max_rules, work))
    return answer()


def _members(selection: SelectionProblem, mask: int) -> Iterator[SensorWorth]:
    catalogue = selection.catalogue
    for sensor in members(mask):
        rest = catalogue.without(mask, 1 << sensor)
        alone = selection.estimate([catalogue.names[sensor]])
        loss, method = _loss(selection, mask, rest)
        saved = catalogue.cost(mask, owned=rest) - catalogue.costs[sensor]
        yield SensorWorth(
            sensor=catalogue.names[sensor],
            cost=catalogue.costs[sensor],
            alone=alone.gross,
            loss_if_dropped=loss,
            break_even_price=loss - saved if catalogue.priced else None,
            required=bool(catalogue.required >> sensor & 1),
            dependants=catalogue.named(mask & ~rest & ~(1 << sensor)),
            method=alone.method if method == "exact" else method,
        )


def _loss(selection: SelectionProblem, mask: int, rest: int) -> tuple[float, Method]:
    """Return the gross value that `mask` has over its subset `rest`."""
    valuer = selection.valuer
    if valuer.method == "clt":
        return valuer.clt(mask) - valuer.clt(rest), "clt"
    if valuer.method == "exact" or (
        valuer.method == "auto" and valuer.effort(mask) * mask.bit_count() <= AFFORDABLE
    ):
        loss = valuer.exact(mask) - valuer.exact(rest)
        return loss if loss > selection.resolution else 0.0, "exact"
    # The difference of two estimates would drown in their noise; single steps have little.
    loss = 0.0
    for sensor in members(mask & ~rest):
        loss += selection.judge.gains(rest, [sensor])[0]
        rest |= 1 << sensor
    return loss if loss > selection.resolution else 0.0, "sampled"


def _compare(value: SetValue, baseline: SetValue) -> BaselineComparison:
    return BaselineComparison(
        baseline=baseline,
        added=[name for name in value.sensors if name not in baseline.sensors],
        removed=[name for name in baseline.sensors if name not in value.sensors],
        gross_change=value.gross - baseline.gross,
        cost_change=value.cost - baseline.cost,
        net_change=value.net - baseline.net,
    )


def _caveats(selection: SelectionProblem, options: ExplainOptions, mask: int) -> Iterator[str]:
    diagram = selection.diagram
    if options.objective == "information":
        yield "Information calls for no action, so the rule names the likeliest state."
    in_sequence = any(len(problem.moves) > 1 for problem in diagram.problems or ())
    if in_sequence and not follows_every_decision(diagram, mask):
        yield "With so many readings, only the first of the decisions in sequence gets a rule."


def _headline(model: Model, value: SetValue, share: float, unit: Unit) -> str:
    if not value.sensors:
        return "With no sensor, the decision rests on what is known already."
    reading = f"Reading {sensor_list(model, value.sensors)}"
    estimated = value.method != "exact"
    if value.gross <= 0:
        return f"{reading} adds nothing{' measurable' * estimated}, and costs {figure(value.cost)}."
    gain = (
        f"{reading} is worth {worth(value.gross, unit, estimated=estimated)} "
        f"({percent(share)} of perfect information) and costs {figure(value.cost)}"
    )
    if unit != "utility":
        return f"{gain}."
    net = worth(abs(value.net), unit, estimated=estimated)
    return f"{gain}, a net {'loss' if value.net < 0 else 'gain'} of {net}."


def _standing(model: Model, ranked: Sequence[SensorWorth], unit: Unit) -> str:
    if len(ranked) < 2 or not ranked[0].loss_if_dropped:
        return ""
    first = ranked[0]
    loss = worth(first.loss_if_dropped, unit, estimated=first.method != "exact")
    equals = [
        m.sensor
        for m in ranked
        if math.isclose(m.loss_if_dropped, first.loss_if_dropped, rel_tol=1e-6)
    ]
    sentence = (
        f"{sensor_list(model, equals)} would be missed most ({loss}{' each' * (len(equals) > 1)})"
    )
    if len(equals) == len(ranked):
        sentence = f"Dropping any one of them would lose {loss}"
    if dear := [member.sensor for member in ranked if _is_overpriced(member)]:
        verb = "does not earn its" if len(dear) == 1 else "do not earn their"
        return f"{sentence}; {sensor_list(model, dear)} {verb} price."
    if not any(member.alone for member in ranked):
        return f"{sentence}, though no sensor here is worth anything alone."
    if joint := [m.sensor for m in ranked if m.loss_if_dropped and not m.alone]:
        verb = "helps" if len(joint) == 1 else "help"
        return f"{sentence}; {sensor_list(model, joint)} {verb} only together with others."
    return f"{sentence}."


def _is_overpriced(member: SensorWorth) -> bool:
    price = member.break_even_price
    return price is not None and price < member.cost and not member.required


def _against(comparison: BaselineComparison, unit: Unit, *, estimated: bool) -> str:
    if not (comparison.added or comparison.removed):
        return "This is current practice."
    change = comparison.net_change
    amount = worth(abs(change), unit, estimated=estimated or comparison.baseline.method != "exact")
    return f"The set is {amount} {'worse' if change < 0 else 'better'} than current practice."
