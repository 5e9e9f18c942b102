"""OpenMarkov's decision criteria, as criteria with weights.

As in OpenMarkov, a utility that names no criterion has the network's first, and only tables are
scaled: a sum or product takes its parents as scaled, and its own criterion counts for nothing.
"""

from collections.abc import Mapping
from xml.etree.ElementTree import Element

import numpy as np

from activefusion_solver.formats.draft import Draft, unsupported
from activefusion_solver.formats.readers.potentials import names
from activefusion_solver.formats.readers.scanner import numbers
from activefusion_solver.formats.readers.utilities import Formula

_DEFAULT = "---"


def read_criteria(draft: Draft, root: Element, formulas: Mapping[str, Formula]) -> dict[str, float]:
    """Give the draft its criteria; return what each utility's table must be multiplied by."""
    declared = root.findall("probnet/decisioncriteria/criterion")
    units = {element.get("name", ""): element.get("unit") for element in declared}
    criterion_of = {
        name: next(iter(names(element, "criterion")), next(iter(units), _DEFAULT))
        for element in root.findall("probnet/variables/variable[@role='utility']")
        if (name := element.get("name", "")) not in formulas
    }
    used = list(dict.fromkeys(criterion_of.values()))
    worth = _scales(root, "unicriterion", used)
    if len(used) < 2:
        return {name: worth[own] for name, own in criterion_of.items()}
    roles = {own.get("Criterion"): own.get("Value") for own in root.findall(".//ce_criterion")}
    effects = [own for own in used if roles.get(own, own.title()) == "Effectiveness"]
    costs = [own for own in used if own not in effects]
    unscaled = set(worth.values()) == {1}
    spent = [draft.nodes[name].values for name, own in criterion_of.items() if own in costs]
    factors = dict.fromkeys(used, 1.0)
    weights: Mapping[str, float | None]
    # Costs that are stored below 0 are losses already, and were meant to be added as they are.
    if unscaled and effects and any(table is not None and np.any(table > 0) for table in spent):
        money, factors = costs[0], _scales(root, "costeffectiveness", used)
        weights = dict.fromkeys(costs, -1.0) | dict.fromkeys(effects)
        _give_products_a_criterion(draft, formulas, criterion_of)
        for own in effects:
            sentence = "The file gives no exchange rate for {}, so costs are not added to it."
            draft.remark(f"{sentence} To rank by net benefit, give it a weight.", own)
    else:
        _note_doubtful_signs(draft, worth, [own for own in costs if own in roles], unscaled)
        money = max(costs or used, key=lambda own: worth[own] < 0)
        if not worth[money] or any(formula is not sum for formula in formulas.values()):
            return {name: worth[own] for name, own in criterion_of.items()}
        weights = {own: worth[own] / abs(worth[money]) for own in used}
        if abs(worth[money]) != 1:
            draft.notes.append(
                f"Values are counted in '{money}', so they are OpenMarkov's divided by "
                f"{abs(worth[money]):g}, its scale for that criterion."
            )
    for own in dict.fromkeys([money, *used]):
        unit = units.get(own) if units.get(own) != _DEFAULT else None
        given = {"id": own, "unit": unit or None, "weight": weights[own]}
        draft.criteria.append({key: value for key, value in given.items() if value is not None})
    for name, own in criterion_of.items():
        draft.nodes[name].criterion = own
    return {name: factors[own] for name, own in criterion_of.items()}


def _scales(root: Element, analysis: str, used: list[str]) -> dict[str, float]:
    given = {
        scale.get("Criterion"): float(numbers([scale.get("Value", "")], "Scale")[0])
        for scale in root.findall(f".//{analysis}/scales/scale")
    }
    return {own: given.get(own, 1.0) for own in used}


def _note_doubtful_signs(
    draft: Draft, worth: Mapping[str, float], costs: list[str], unscaled: bool
) -> None:
    for own, scale in worth.items():
        if unscaled:
            sentence = "The criteria {} have no scales, so they are added as they are."
            draft.remark(f"{sentence} Check their signs and weights.", own)
        elif own in costs and scale > 0:
            sentence = "The file's scale for the cost {} is positive, so it counts as a gain."
            draft.remark(f"{sentence} Check the signs of its utilities.", own)


def _give_products_a_criterion(
    draft: Draft, formulas: Mapping[str, Formula], criterion_of: Mapping[str, str]
) -> None:
    """With no exchange rate, only utilities of one criterion can be multiplied together."""
    for name in (name for name, formula in formulas.items() if formula is not sum):
        below, waiting = set[str](), [name]
        while waiting:
            new = set(draft.nodes[waiting.pop()].parents) - below
            below |= new
            waiting += new & formulas.keys()
        if len(own := {criterion_of[table] for table in below & criterion_of.keys()}) > 1:
            raise unsupported("a function of costs and effects with no exchange rate", [name])
        draft.nodes[name].criterion = next(iter(own), None)
