"""Name one number of a problem, read it and change it, for sensitivity analyses and experiments.

When a probability changes, the rest of its row keeps its ratios (proportional covariation). A
cell that holds a formula is varied from its computed value, alone: its parameters stay as they are.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Literal, Self, TypeVar, get_args

from pydantic import model_validator

from activefusion_solver.errors import InputError, did_you_mean
from activefusion_solver.explanation.places import (
    find_probability,
    find_sensor,
    find_setup,
    find_utility,
)
from activefusion_solver.model.document import (
    LARGEST_AMOUNT,
    ChanceNode,
    Document,
    Node,
    Rows,
    WrittenDocument,
)
from activefusion_solver.model.parameter_values import find_parameter, with_values
from activefusion_solver.model.resolution import Resolution
from activefusion_solver.schema import Record
from activefusion_solver.value.schema import ProblemOptions

Kind = Literal[
    "parameter", "cost", "setup", "cost_scale", "stakes", "dropout", "probability", "utility"
]
Item = TypeVar("Item")
AnyOptions = TypeVar("AnyOptions", bound=ProblemOptions)

_ROUNDING = 1e-9
_WORDS: dict[Kind, str] = {"probability": "P", "utility": "U"}
_TEXT = re.compile(r"\s*(\w+)\s*(?:\((.*)\))?\s*", re.DOTALL)
_FORMS = (
    "a parameter's id, cost(Sensor), setup(Name), cost_scale, stakes, dropout(Sensor), "
    "P(Node=state | Parent=state, ...) or U(Utility | Parent=state, ...)"
)


class Parameter(Record):
    """One number of a model, or of the options that stand in for parts of a model."""

    kind: Kind
    """A named parameter, a cost, a dropout, a factor on all costs, the stakes, or a cell."""
    id: str | None = None
    """The parameter, or the node or the set-up that holds the number."""
    state: str | None = None
    """The state whose probability is meant; the rest of its row is rescaled to match."""
    given: dict[str, str] = {}
    """The parents' states. A noisy-MAX takes one parent, for a link, or none, for the leak."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.id is None) != (self.kind in ("cost_scale", "stakes")):
            raise ValueError(f"'{self.kind}' {'needs an' if self.id is None else 'takes no'} id")
        if (self.state is None) == (self.kind == "probability"):
            raise ValueError("a probability, and nothing else, names a state")
        if self.given and self.kind not in _WORDS:
            raise ValueError("only a probability or a utility names parents' states")
        return self

    def __str__(self) -> str:
        if self.id is None:
            return self.kind
        if self.kind == "parameter" and self.id.isidentifier() and self.id not in get_args(Kind):
            return self.id
        subject = self.id if self.state is None else f"{self.id}={self.state}"
        given = ", ".join(f"{parent}={state}" for parent, state in self.given.items())
        inside = f"{subject} | {given}" if given else subject
        return f"{_WORDS.get(self.kind, self.kind)}({inside})"

    @property
    def limits(self) -> tuple[float, float]:
        """The least and the most that the number can be."""
        if self.kind in ("probability", "dropout"):
            return 0.0, 1.0
        if self.kind == "stakes":
            return 1 / LARGEST_AMOUNT, LARGEST_AMOUNT
        return -LARGEST_AMOUNT if self.kind in ("utility", "parameter") else 0.0, LARGEST_AMOUNT

    @property
    def is_price(self) -> bool:
        """Whether it changes only what sets cost, and not what they are worth."""
        return self.kind in ("cost", "setup", "cost_scale")


def as_parameter(name: Parameter | str, named: Collection[str] = ()) -> Parameter:
    """Read a number's text form, which may be the id of one of the `named` parameters.

    >>> as_parameter("P(Vibration=high | Fault=yes)").given
    {'Fault': 'yes'}
    """
    if isinstance(name, Parameter):
        return name
    if name.strip() in named:
        return Parameter(kind="parameter", id=name.strip())
    try:
        word, inside = _TEXT.findall(name)[0] if _TEXT.fullmatch(name) else ("", "")
        kind = {"p": "probability", "u": "utility"}.get(word.lower(), word.lower())
        subject, _, given = inside.partition("|") if kind in _WORDS else (inside, "", "")
        node, state = _pair(subject) if kind == "probability" else (subject.strip(), None)
        pairs = dict(_pair(pair) for pair in given.split(",") if pair.strip())
        return Parameter.model_validate(
            {"kind": kind, "id": node or None, "state": state, "given": pairs}
        )
    except ValueError:
        message = f"'{name}' does not name a number.{did_you_mean(name, named)} Write {_FORMS}."
        raise InputError("bad_parameter", message) from None


def _pair(text: str) -> tuple[str, str]:
    node, state = text.split("=", 1)
    return node.strip(), state.strip()


def read_parameter(
    document: Document, parameter: Parameter, options: ProblemOptions | None = None
) -> float:
    """Return the number as it stands, or raise `InputError` if there is no such number."""
    costs = options.costs if options else None
    match parameter.kind:
        case "parameter":
            if not isinstance(value := find_parameter(document, parameter.id).value, float):
                message = f"The parameter '{parameter.id}' has no value yet. Correct it first."
                raise InputError("no_value", message)
            return value
        case "cost_scale":
            return 1.0
        case "stakes":
            if options is None or options.stakes is None:
                raise InputError("no_stakes", "There are no stakes to vary. Give 'stakes' too.")
            return options.stakes
        case "cost" if costs and parameter.id in costs:
            return costs[parameter.id]
        case "cost":
            return find_sensor(document, parameter.id).cost
        case "dropout":
            return find_sensor(document, parameter.id).dropout
        case "setup":
            return find_setup(document, parameter.id).cost
        case "utility":
            table, place = find_utility(document, parameter.id, parameter.given)
            return table[place]
        case "probability":
            rows, row, column = find_probability(
                document, parameter.id, parameter.state, parameter.given
            )
            return rows[row][column] / sum(rows[row])


def with_parameters(
    document: WrittenDocument, changes: Sequence[tuple[Parameter, float]], options: AnyOptions
) -> tuple[WrittenDocument, AnyOptions]:
    """Return the document and the options with numbers changed. Other cells keep their formulas.

    Named parameters are set first. Probabilities of one row are set together, and a cost scale
    applies to the changed costs.
    """
    named = {own.id or "": value for own, value in changes if own.kind == "parameter"}
    document = with_values(document, options.parameters | named)
    options = options.model_copy(update={"parameters": {}})
    if not (cells := [change for change in changes if change[0].kind != "parameter"]):
        return document, options
    if (resolution := Resolution(document)).flaws:
        raise InputError.from_flaws(resolution.flaws)
    edited, options = _with_cells(resolution.document, cells, options)
    return resolution.with_formulas(edited), options


def _with_cells(
    document: Document, changes: Sequence[tuple[Parameter, float]], options: AnyOptions
) -> tuple[Document, AnyOptions]:
    rows: dict[object, list[tuple[Parameter, float]]] = {}
    for parameter, value in sorted(changes, key=lambda change: change[0].kind == "cost_scale"):
        read_parameter(document, parameter, options)
        low, high = parameter.limits
        if not low <= value <= high:
            message = f"{parameter} cannot be {value:g}. Keep it between {low:g} and {high:g}."
            raise InputError("bad_parameter_value", message, parameter.id)
        if parameter.kind == "probability":
            row = parameter.id, frozenset(parameter.given.items())
            rows.setdefault(row, []).append((parameter, value))
        else:
            document = _with_amount(document, parameter, value)
            options = _options_with_amount(options, parameter, value)
    for cells in rows.values():
        document = _with_probabilities(document, cells)
    return document, options


def _with_amount(document: Document, parameter: Parameter, value: float) -> Document:
    """Set a number that is not a probability, where the document holds it."""
    match parameter.kind:
        case "cost" | "dropout":
            return _edited(document, parameter, lambda n: _with_sensor(n, parameter.kind, value))
        case "utility":
            old, place = find_utility(document, parameter.id, parameter.given)
            table = _replaced(old, place, value)
            return _edited(document, parameter, lambda n: n.model_copy(update={"table": table}))
        case "setup":
            setup = find_setup(document, parameter.id)
            changed = setup.model_copy(update={"cost": value})
            setups = _replaced(document.setups, document.setups.index(setup), changed)
            return document.model_copy(update={"setups": setups})
        case "cost_scale":
            nodes = [_with_scaled_cost(node, value) for node in document.nodes]
            setups = [s.model_copy(update={"cost": s.cost * value}) for s in document.setups]
            return document.model_copy(update={"nodes": nodes, "setups": setups})
    return document


def _options_with_amount(options: AnyOptions, parameter: Parameter, value: float) -> AnyOptions:
    """Set a number where the options hold it: the stakes, or costs given in their place."""
    costs = options.costs or {}
    if parameter.kind == "stakes":
        return options.model_copy(update={"stakes": value})
    if parameter.kind == "cost" and parameter.id in costs:
        return options.model_copy(update={"costs": costs | {parameter.id: value}})
    if parameter.kind == "cost_scale" and costs:
        return options.model_copy(update={"costs": {s: c * value for s, c in costs.items()}})
    return options


def _with_probabilities(document: Document, cells: Sequence[tuple[Parameter, float]]) -> Document:
    """Set some cells of one CPT row, and rescale the others so that it totals 1."""
    fixed = {}
    for parameter, value in cells:
        old, row, column = find_probability(
            document, parameter.id, parameter.state, parameter.given
        )
        fixed[column] = value
    rest = 1 - sum(fixed.values())
    if rest < -_ROUNDING or (rest > _ROUNDING and len(fixed) == len(old[row])):
        message = (
            f"{' and '.join(f'{p} = {value:g}' for p, value in cells)} add up to {1 - rest:g}. "
            "Choose values with which their row can total 1."
        )
        raise InputError("bad_parameter_value", message, parameter.id)
    rows = _replaced(old, row, _rescaled(old[row], fixed, max(rest, 0)))
    return _edited(document, parameter, lambda node: _with_rows(node, parameter.given, rows))


def _rescaled(row: Sequence[float], fixed: Mapping[int, float], rest: float) -> list[float]:
    """Set some probabilities. The others keep their ratios, or share alike if all were 0."""
    others = {column: p for column, p in enumerate(row) if column not in fixed}
    total = sum(others.values())
    shares = {column: p / total if total else 1 / len(others) for column, p in others.items()}
    return [fixed[c] if c in fixed else rest * shares[c] for c in range(len(row))]


def _with_rows(node: Node, given: Mapping[str, str], rows: Rows) -> Node:
    """Replace a node's CPT; for a noisy-MAX, the link of the parent `given`, or the leak."""
    if not isinstance(node, ChanceNode) or (gate := node.noisy_max) is None:
        return node.model_copy(update={"table": rows})
    causes = zip(node.parents, gate.links, strict=False)
    links = [rows if parent in given else link for parent, link in causes]
    change = {"links": links} if given else {"leak": rows[0]}
    return node.model_copy(update={"noisy_max": gate.model_copy(update=change)})


def _with_sensor(node: Node, field: str, value: float) -> Node:
    if not isinstance(node, ChanceNode) or node.sensor is None:
        return node
    return node.model_copy(update={"sensor": node.sensor.model_copy(update={field: value})})


def _with_scaled_cost(node: Node, factor: float) -> Node:
    sensor = node.sensor if isinstance(node, ChanceNode) else None
    return _with_sensor(node, "cost", sensor.cost * factor) if sensor else node


def _edited(document: Document, parameter: Parameter, edit: Callable[[Node], Node]) -> Document:
    nodes = [edit(node) if node.id == parameter.id else node for node in document.nodes]
    return document.model_copy(update={"nodes": nodes})


def _replaced(items: Sequence[Item], place: int, item: Item) -> list[Item]:
    return [*items[:place], item, *items[place + 1 :]]
