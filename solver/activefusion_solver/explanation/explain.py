"""`explain`: what a set of sensors is worth, what each one brings, and how to act on them.

The set's EVSI is put beside the EVPI. Each sensor is valued alone and by leaving it out, which
gives its break-even price. The best policy is then simplified to a rule that a person can follow.
"""

import math
from collections.abc import Iterable, Iterator, Sequence

from activefusion_solver.effort import AFFORDABLE, WorkBudget
from activefusion_solver.explanation.accounts import account_for
from activefusion_solver.explanation.cut_offs import with_exact_cut_offs
from activefusion_solver.explanation.placement import placement_in_words, placement_of
from activefusion_solver.explanation.policy_table import (
    PolicyTable,
    follows_every_decision,
    policy_tables,
)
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
from activefusion_solver.explanation.simulated_policy import is_simulated, simulated_tables
from activefusion_solver.explanation.wording import sensor_list, worth
from activefusion_solver.figures import figure, percent_in_words
from activefusion_solver.model.diagram import Model
from activefusion_solver.progress import Monitor
from activefusion_solver.search.schema import SetValue, Unit
from activefusion_solver.search.sets import SensorSet, holds, members, only
from activefusion_solver.search.valuer import SetValuer
from activefusion_solver.selection.voi import violation_notes
from activefusion_solver.value.detection.valuer import DetectionValuer
from activefusion_solver.value.diagram_valuer import DiagramValuer
from activefusion_solver.value.reduction import ReducedDiagram
from activefusion_solver.value.sensor_model import AnyModel

_SHARE_TO_MENTION = 0.01
"""A sensor is said to help only if it would be missed by this share of the one missed most."""


def explain(
    model: AnyModel, options: ExplainOptions, monitor: Monitor | None = None
) -> Explanation:
    """Explain any set, allowed or not. Stopped early, it gives the parts that are finished."""
    work = WorkBudget(monitor, options.time_limit)
    worths: list[SensorWorth] = []
    accounts: list[DecisionAccount] = []

    def answer() -> Explanation:
        evpi, unit = problem.valuer.evpi.gross, problem.unit
        share = min(max(value.gross / evpi, 0), 1) if evpi else 0.0
        ranked = sorted(worths, key=lambda member: -member.loss_if_dropped)
        sentences = [_headline(model, value, share, unit), _who_matters(model, ranked, unit)]
        if placement:
            sentences.insert(1, placement_in_words(placement))
        if comparison:
            sentences.append(_against_practice(comparison, unit, estimated=value.method != "exact"))
        return Explanation(
            **dict(value),
            summary=" ".join(filter(None, sentences)),
            unit=unit,
            perfect_information=evpi,
            share=share,
            members=ranked,
            accounts=accounts,
            placement=placement,
            comparison=comparison,
            violations=violations,
            notes=[*notes, *violation_notes(violations), *problem.valuer.remarks()],
            cut_short=work.cut_short,
        )

    with until_stopped(work):
        sensors, notes = chosen_set(model, options, work)
        sets = [sensors] if options.baseline is None else [sensors, options.baseline]
        problem = SelectionProblem(
            model, options, work, picked=[name for own in sets for name in own]
        )
        valuer, valued = problem.valuer, [problem.catalogue.set_of(own) for own in sets]
        chosen = valued[0]
        value, *baseline = map(valuer.describe, valued, valuer.values(valued))
        comparison = _compare(value, baseline[0]) if baseline else None
        violations = valuer.violations(sensors, options.budget, options.max_size)
        if broken := baseline and valuer.violations(sets[1], options.budget, options.max_size):
            notes.append(f"Current practice breaks the constraints: {'; '.join(broken[:5])}.")
        if isinstance(valuer, DiagramValuer):
            notes += _caveats(valuer.diagram, options, chosen)
        placement = placement_of(valuer, chosen) if isinstance(valuer, DetectionValuer) else None
        work.best = answer
        for member in _sensor_worths(problem, chosen):
            worths.append(member)
            work.check(0.6 * len(worths) / len(value.sensors), "Dropping each sensor in turn")
        if isinstance(valuer, DiagramValuer):
            picked = [name for own in sets for name in own]
            accounts += _accounts(valuer, chosen, options, picked)
        elif isinstance(model, Model) and model.kind != "impacts":
            for account in _accounts_on_rows(valuer, chosen, options.max_rules):
                accounts.append(account)
                work.check(0.8, "Finding the rule")
    return answer()


def _accounts_on_rows(valuer: SetValuer, chosen: SensorSet, most: int) -> Iterator[DecisionAccount]:
    # Imported here, so that a diagram of states does not wait for them.
    from activefusion_solver.explanation.row_rules import row_accounts
    from activefusion_solver.value.worlds.valuing import WorldValuer

    if isinstance(valuer, WorldValuer):
        yield from row_accounts(valuer.followed(chosen), most, valuer.work)


def _accounts(
    valuer: DiagramValuer, chosen: SensorSet, options: ExplainOptions, picked: list[str]
) -> Iterator[DecisionAccount]:
    """Yield the rule of each decision. Numbers are first cut again, at their exact cut-offs."""
    find, work = simulated_tables if is_simulated(valuer, chosen) else policy_tables, valuer.work
    tables: Iterable[PolicyTable] = find(valuer, chosen)
    if valuer.diagram.model.cuts:
        tables = list(tables)
        if finer := with_exact_cut_offs(valuer.diagram, tables):
            valuer = SelectionProblem(finer, options, work, picked=picked).diagram_valuer
            tables = find(valuer, chosen)
    for table in tables:
        work.check(0.6, "Finding the rule")
        yield account_for(valuer.diagram, table, options.max_rules, work)


def _sensor_worths(problem: SelectionProblem, chosen: SensorSet) -> Iterator[SensorWorth]:
    """Value each sensor of the set alone, and by what the set loses without it."""
    catalogue, valuer = problem.catalogue, problem.valuer
    is_cut = isinstance(valuer, DiagramValuer) and valuer.diagram.loss_by_cutting(chosen) > 0
    for sensor in members(chosen):
        rest = catalogue.without(chosen, only(sensor))
        alone = problem.estimate([catalogue.names[sensor]])
        loss, _, method, _ = problem.valuer.loss(chosen, rest, AFFORDABLE / chosen.bit_count())
        loss = loss if loss > problem.resolution else 0.0
        if alone.method == method == "exact" and is_cut:
            method = "grid"
        saved = catalogue.cost(chosen, owned=rest) - catalogue.costs[sensor]
        yield SensorWorth(
            sensor=catalogue.names[sensor],
            cost=catalogue.costs[sensor],
            alone=alone.gross,
            loss_if_dropped=loss,
            break_even_price=loss - saved if catalogue.priced else None,
            required=holds(catalogue.required, sensor),
            dependants=catalogue.names_in(chosen & ~rest & ~only(sensor)),
            method=alone.method if method == "exact" else method,
        )


def _compare(value: SetValue, baseline: SetValue) -> BaselineComparison:
    return BaselineComparison(
        baseline=baseline,
        added=[name for name in value.sensors if name not in baseline.sensors],
        removed=[name for name in baseline.sensors if name not in value.sensors],
        gross_change=value.gross - baseline.gross,
        cost_change=value.cost - baseline.cost,
        net_change=value.net - baseline.net,
    )


def _caveats(diagram: ReducedDiagram, options: ExplainOptions, chosen: SensorSet) -> Iterator[str]:
    """Yield notes on where the rules of action say less than one might expect."""
    if options.objective == "information":
        yield "Information calls for no action, so the rule names the likeliest state."
    in_sequence = any(len(cluster.moves) > 1 for cluster in diagram.clusters)
    if in_sequence and not follows_every_decision(diagram, chosen):
        yield "With so many readings, only the first of the decisions in sequence gets a rule."


def _headline(model: AnyModel, value: SetValue, share: float, unit: Unit) -> str:
    """Word the set's value, its share of the EVPI and its cost."""
    if not value.sensors:
        return "With no sensor, the decision rests on what is known already."
    reading = f"Reading {sensor_list(model, value.sensors)}"
    estimated = value.method != "exact"
    if value.gross <= 0:
        nothing = "nothing measurable" if estimated else "nothing"
        return f"{reading} adds {nothing}, and costs {figure(value.cost)}."
    gain = (
        f"{reading} is worth {worth(value.gross, unit, estimated=estimated)} "
        f"({percent_in_words(share)} of perfect information) and costs {figure(value.cost)}"
    )
    if unit != "utility":
        return f"{gain}."
    net = worth(abs(value.net), unit, estimated=estimated)
    return f"{gain}, a net {'loss' if value.net < 0 else 'gain'} of {net}."


def _who_matters(model: AnyModel, ranked: Sequence[SensorWorth], unit: Unit) -> str:
    """Word which sensors would be missed most, and which do not earn their price."""
    if len(ranked) < 2 or not ranked[0].loss_if_dropped:
        return ""
    first = ranked[0]
    loss = worth(first.loss_if_dropped, unit, estimated=first.method != "exact")
    equals = [
        m.sensor
        for m in ranked
        if math.isclose(m.loss_if_dropped, first.loss_if_dropped, rel_tol=1e-6)
    ]
    amount = f"{loss} each" if len(equals) > 1 else loss
    sentence = f"{sensor_list(model, equals)} would be missed most ({amount})"
    if len(equals) == len(ranked):
        sentence = f"Dropping any one of them would lose {loss}"
    if dear := [member.sensor for member in ranked if _is_overpriced(member)]:
        verb = "does not earn its" if len(dear) == 1 else "do not earn their"
        return f"{sentence}; {sensor_list(model, dear)} {verb} price."
    if not any(member.alone for member in ranked):
        return f"{sentence}, though no sensor here is worth anything alone."
    least = _SHARE_TO_MENTION * first.loss_if_dropped
    if joint := [m.sensor for m in ranked if m.loss_if_dropped > least and not m.alone]:
        verb = "helps" if len(joint) == 1 else "help"
        return f"{sentence}; {sensor_list(model, joint)} {verb} only together with others."
    return f"{sentence}."


def _is_overpriced(member: SensorWorth) -> bool:
    price = member.break_even_price
    return price is not None and price < member.cost and not member.required


def _against_practice(comparison: BaselineComparison, unit: Unit, *, estimated: bool) -> str:
    """Word how the set compares with the sensors in use today."""
    if not (comparison.added or comparison.removed):
        return "This is current practice."
    change = comparison.net_change
    amount = worth(abs(change), unit, estimated=estimated or comparison.baseline.method != "exact")
    return f"The set is {amount} {'worse' if change < 0 else 'better'} than current practice."
