"""What an export keeps in a user property, because the format has no place for it."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar
from urllib.parse import quote, unquote

from pydantic import ValidationError

from activefusion_solver.errors import InputError
from activefusion_solver.formats.diagnosis import Marks
from activefusion_solver.formats.draft import CARRIER, Draft
from activefusion_solver.model.document import (
    CanvasNote,
    Cell,
    Criterion,
    NoisyMax,
    ParameterDefinition,
    Previous,
    Question,
    Sensor,
    Setup,
)
from activefusion_solver.schema import Record

Axes = list[list[str]]
"""The id and then the states of each axis of a table."""


class StandIn(Record):
    """What a plain table in the file stands for. States go by the names that were written."""

    noisy_max: NoisyMax | None = None
    deterministic: bool = False
    spare_state: str | None = None
    constant: bool = False
    """A utility that has no parents."""


class Unconfirmed(Record):
    """The rows that the editor filled in, and the axes over which they were counted."""

    rows: list[int]
    axes: Axes


class AsWritten(Record):
    """A node's fields that hold formulas or weighted payoffs, and their numbers in the file."""

    written: dict[str, Any] = {}
    computed: dict[str, Any] = {}
    axes: Axes = []
    """Given only if the fields have no meaning once a parent or a state is renamed."""
    values: dict[str, Cell] = {}
    criterion: str | None = None
    factor: float = 1.0
    """What a utility's payoffs were multiplied by."""


if TYPE_CHECKING:
    _Criterion = Criterion[Cell]
    _Setup = Setup[Cell]
else:
    _Criterion, _Setup = Criterion, Setup


class Definitions(Record):
    """What formulas and payoffs refer to."""

    parameters: list[ParameterDefinition] = []
    criteria: list[_Criterion] = []
    risk_tolerance: Cell | None = None
    objective: str | None = None
    """The criterion in which the file's payoffs are counted, if it is not the first."""
    sign: float = 1.0
    """-1 if that criterion counts costs, where the file counts gains."""


class CarriedNode(Record):
    id: dict[str, str] = {}
    """From what was written to what it stands for, where they differ; the next three likewise."""
    states: dict[str, str] = {}
    labels: dict[str, str] = {}
    notes: dict[str, str] = {}
    label: str | None = None
    """If the file has no place for it; `note` likewise."""
    note: str | None = None
    state_labels: dict[str, str] = {}
    identity: str | None = None
    state_identities: dict[str, str] = {}
    marks: Marks = {}
    """GeNIe's marks on the states, as they were written."""
    stand_in: StandIn | None = None
    unconfirmed: Unconfirmed | None = None
    sensor: Sensor | None = None
    sample_size: float | None = None
    locked: bool = False
    previous: Previous | Literal["same"] | None = None
    previous_axes: Axes = []
    previous_unconfirmed: Unconfirmed | None = None
    as_written: AsWritten | None = None


class Informing(Record):
    """The parents of a decision."""

    drawn: list[str]
    written: list[str]


class CarriedModel(Record):
    name: dict[str, str] = {}
    description: str | None = None
    descriptions: dict[str, str] = {}
    definitions: Definitions | None = None
    setups: list[_Setup] = []
    exclusive: list[list[str]] = []
    targets: list[str] = []
    question: Question | None = None
    notes: list[CanvasNote] = []
    order: list[str] = []
    """The nodes' own order, which settles that of decisions that no arc orders."""
    informing: dict[str, Informing] = {}
    """For every decision, if any was written with other arcs than are drawn."""


class Carried(NamedTuple):
    model: CarriedModel
    nodes: dict[str, CarriedNode]
    """By the ids in the file."""


_Part = TypeVar("_Part", CarriedNode, CarriedModel)


def packed(carried: CarriedNode | CarriedModel) -> str | None:
    """Return JSON that is safe inside a string of every format; None if nothing is carried."""
    data = carried.model_dump(exclude_defaults=True)
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return quote(text, safe='{}[]:,"').replace('"', "'") if data else None


def unpack(draft: Draft) -> Carried:
    """Return what a file carries, which is nothing if another program made it."""
    nothing = CarriedNode()
    nodes = {
        name: _unpacked(CarriedNode, node.carried, name) if node.carried else nothing
        for name, node in draft.nodes.items()
    }
    return Carried(_unpacked(CarriedModel, draft.carried or "{}", None), nodes)


def _unpacked(kind: type[_Part], text: str, owner: str | None) -> _Part:
    try:
        return kind.model_validate_json(unquote(text.replace("'", '"')))
    except ValidationError:
        whose = f"'{owner}'" if owner else "the network"
        message = f"The property '{CARRIER}' of {whose} is damaged. Restore or remove it."
        raise InputError("bad_syntax", message, owner) from None


def table_axes(node: Mapping[str, Any], earlier: list[str], nodes: Mapping[str, Any]) -> Axes:
    """Return the axes of a node's table; with `earlier` parents, of its table over time."""
    names = [*node.get("parents", []), *earlier, node["id"]]
    return [[name, *nodes.get(name, {}).get("states", [])] for name in names]
