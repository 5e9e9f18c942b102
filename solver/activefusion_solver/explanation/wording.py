"""Figures, sets and parameters in the words of a summary."""

import math
from collections.abc import Sequence

from activefusion_solver.explanation.parameters import Parameter
from activefusion_solver.model.diagram import Model
from activefusion_solver.search.schema import Unit

_LISTED = 6


def figure(value: float, digits: int = 4) -> str:
    """Round to so many digits, but never the whole part.

    >>> figure(1234567.8), figure(45.0), figure(0.0123456)
    ('1,234,568', '45', '0.01235')
    """
    size = abs(value)
    if not 1e-5 <= size < 1e15:
        return f"{value:z.{digits}g}"
    decimals = max(0, digits - 1 - math.floor(math.log10(size)))
    written = f"{value:,.{decimals}f}"
    return written.rstrip("0").rstrip(".") if decimals else written


def percent(share: float) -> str:
    """Write a share; only the whole is 100%, and only nothing is 0%."""
    if 1e-9 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 - 1e-9 else f"{share:z.0%}"


def worth(value: float, unit: Unit, *, estimated: bool = False) -> str:
    """Write a gross or net value in its unit."""
    number = figure(100 * value if unit == "probability" else value, 3 if estimated else 4)
    text = number + {"utility": "", "probability": " points of accuracy", "bits": " bits"}[unit]
    return f"about {text}" if estimated else text


def listing(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def title(model: Model, name: str) -> str:
    """Return a node's label; with its id too, if another node has the same label."""
    label = model.nodes[model.index[name]].label or name
    if label != name and sum((node.label or node.id) == label for node in model.nodes) > 1:
        return f"{label} ({name})"
    return label


def sensor_list(model: Model, sensors: Sequence[str]) -> str:
    if len(sensors) > _LISTED:
        return f"{len(sensors)} sensors"
    return listing([title(model, name) for name in sensors]) or "no sensor"


def swap(model: Model, old: Sequence[str], new: Sequence[str]) -> str:
    """Word the step from one set to another: "add A and drop B"."""
    steps = {"add": [s for s in new if s not in old], "drop": [s for s in old if s not in new]}
    return ", and ".join(f"{verb} {sensor_list(model, own)}" for verb, own in steps.items() if own)


def label(model: Model, parameter: Parameter) -> str:
    """Name a number in words, to begin a sentence or head a chart."""

    def finding(name: str, state: str) -> str:
        variable = model.index[name]
        labels = getattr(model.nodes[variable], "state_labels", None)
        shown = labels and labels[model.states(variable).index(state)]
        return f"{title(model, name)} is {shown or state}"

    name = parameter.id or ""
    given = listing([finding(*pair) for pair in parameter.given.items()])
    when = given and f" when {given}"
    match parameter.kind:
        case "cost" | "dropout":
            return f"{parameter.kind.capitalize()} of {title(model, name)}"
        case "setup":
            return f"Set-up cost of {name}"
        case "cost_scale":
            return "Factor on all costs"
        case "stakes":
            return "Stakes"
        case "utility":
            return f"Utility of {title(model, name)}{when}"
        case "probability":
            leak = not given and getattr(model.nodes[model.index[name]], "noisy_max", None)
            kind = "Leak chance" if leak else "Chance"
            return f"{kind} that {finding(name, parameter.state or '')}{when}"


def within_sentence(phrase: str) -> str:
    return f"the {phrase[0].lower()}{phrase[1:]}"
