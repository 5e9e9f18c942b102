"""Figures, sets and parameters in the words of a summary."""

from collections.abc import Sequence

from activefusion_solver.errors import listing
from activefusion_solver.explanation.parameters import Parameter
from activefusion_solver.explanation.schema import DecisionAccount
from activefusion_solver.figures import figure
from activefusion_solver.model.diagram import Model
from activefusion_solver.search.schema import Unit
from activefusion_solver.value.sensor_model import AnyModel

_LISTED = 6


def worth(value: float, unit: Unit, *, estimated: bool = False) -> str:
    """Write a gross or net value in its unit."""
    number = figure(100 * value if unit == "probability" else value, 3 if estimated else 4)
    text = number + {"probability": " points of accuracy", "bits": " bits"}.get(unit, "")
    return f"about {text}" if estimated else text


def sensor_list(model: AnyModel, sensors: Sequence[str]) -> str:
    """Name the sensors by their titles, or count them if they are many."""
    if len(sensors) > _LISTED:
        return f"{len(sensors)} sensors"
    return listing([model.title(name) for name in sensors]) or "no sensor"


def swap(model: Model, old: Sequence[str], new: Sequence[str]) -> str:
    """Word the step from one set to another: "add A and drop B"."""
    steps = {"add": [s for s in new if s not in old], "drop": [s for s in old if s not in new]}
    return ", and ".join(f"{verb} {sensor_list(model, own)}" for verb, own in steps.items() if own)


def label(model: Model, parameter: Parameter) -> str:
    """Name a number in words, to begin a sentence or head a chart."""

    def finding(name: str, state: str) -> str:
        return f"{model.title(name)} is {state_title(model, name, state)}"

    name = parameter.id or ""
    given = listing([finding(*pair) for pair in parameter.given.items()])
    when = f" when {given}" if given else ""
    match parameter.kind:
        case "parameter":
            return f"Parameter {name}"
        case "cost" | "dropout":
            return f"{parameter.kind.capitalize()} of {model.title(name)}"
        case "setup":
            return f"Set-up cost of {name}"
        case "cost_scale":
            return "Factor on all costs"
        case "stakes":
            return "Stakes"
        case "utility":
            return f"Utility of {model.title(name)}{when}"
        case "probability":
            leak = not given and getattr(model.nodes[model.index[name]], "noisy_max", None)
            kind = "Leak chance" if leak else "Chance"
            return f"{kind} that {finding(name, parameter.state or '')}{when}"


def policy_in_words(model: Model, account: DecisionAccount) -> str:
    """Word a decision's rules: "Therapy: first if Test is positive; otherwise none."."""
    decisions = listing([model.title(name) for name in account.decisions])
    if not account.rules:
        return f"{decisions}: by a score of the readings."
    cases: dict[str, list[str]] = {}
    for rule in account.rules:
        options = zip(account.decisions, rule.action, strict=True)
        conditions = [
            f"{model.title(own.node)} is "
            + " or ".join(state_title(model, own.node, s) if s else "missing" for s in own.states)
            for own in rule.conditions
        ]
        action = listing([state_title(model, *option) for option in options])
        cases.setdefault(action, []).append(" and ".join(conditions))
    usual, *others = cases
    clauses = [f"{action} if {', or '.join(cases[action])}" for action in others]
    rough = " (simplified)" if account.retained < 1 else ""
    clauses.append(f"otherwise {usual}" if others else usual)
    return f"{decisions}{rough}: {'; '.join(clauses)}."


def state_title(model: Model, name: str, state: str) -> str:
    variable = model.index[name]
    labels = getattr(model.nodes[variable], "state_labels", None)
    return (labels and labels[model.states(variable).index(state)]) or state


def within_sentence(phrase: str) -> str:
    """Turn a label such as "Cost of A" into "the cost of A"."""
    return f"the {phrase[0].lower()}{phrase[1:]}"
