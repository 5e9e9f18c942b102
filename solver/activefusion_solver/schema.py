"""Base classes of documents, options and results."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, groupby, takewhile
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails, InitErrorDetails, PydanticCustomError

from activefusion_solver import tabular
from activefusion_solver.errors import Flaw, InputError, quoted
from activefusion_solver.field_help import field_help

_MOST_ERRORS = 200
_TYPE_NAME = re.compile(
    r"(constrained-)?(str|int|float|bool)|(list|dict|tuple|literal|function-\w+)\[.*"
)
_CONTAINERS = (list, tuple, dict)
_DEEPEST_NUMBER = 4
"""No field nests its numbers deeper. Pydantic refuses what does, such as a list within itself."""


def _describe_fields(schema: dict[str, Any], record: type[BaseModel]) -> None:
    for name, text in field_help(record).items():
        if name in schema["properties"]:
            schema["properties"][name]["description"] = text


class _Frozen(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, json_schema_extra=_describe_fields
    )


class Record(_Frozen):
    """Immutable, typed input in which a misspelt field, or `true` for a number, is an error."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_booleans(cls, data: Any) -> Any:
        # Pydantic's strict mode would refuse them too, but also "0.5", tuples and NumPy's arrays.
        if isinstance(data, Mapping):
            for name in _numeric_fields(cls):
                if _holds_boolean(value := data.get(name)):
                    reason = PydanticCustomError("boolean", "Give a number, not true or false")
                    detail = InitErrorDetails(type=reason, loc=(name,), input=value)
                    raise ValidationError.from_exception_data(cls.__name__, [detail])
        return data


@cache
def _numeric_fields(record: type[Record]) -> list[str]:
    """Name the fields that hold numbers, alone or in lists and mappings, and never a boolean."""

    def parts(annotation: Any) -> list[Any]:
        inner = get_args(getattr(annotation, "__bound__", annotation))
        return [annotation, *chain.from_iterable(map(parts, inner))]

    fields = {name: parts(field.annotation) for name, field in record.model_fields.items()}
    return [
        name for name, own in fields.items() if (float in own or int in own) and bool not in own
    ]


def _holds_boolean(value: Any) -> bool:
    """Search level by level, which leaves the loops over a large table's cells to C."""
    level = [value]
    for _ in range(_DEEPEST_NUMBER + 1):
        if bool in (kinds := set(map(type, level))):
            return True
        if kinds.isdisjoint(_CONTAINERS):
            break
        if kinds != {list}:
            containers = (each for each in level if isinstance(each, _CONTAINERS))
            level = [each.values() if isinstance(each, dict) else each for each in containers]
        level = list(chain.from_iterable(level))
    return False


class Options(Record):
    """What an analysis is asked. Options hold data, never a path."""

    model_config = ConfigDict(allow_inf_nan=False)

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Check `values`, raising `InputError` with the mistakes in them."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            flaws = [_option_flaw(detail) for detail in _telling(first_errors(error))]
            raise InputError.from_flaws(flaws) from None


class ModelOptions(Options):
    parameters: dict[str, float] = {}
    """Values for some of the model's parameters, in place of the document's."""


class Output(_Frozen):
    """A result or a part of one. Every field is always present in its JSON."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)


class Result(Output):
    """What an analysis answers."""

    notes: list[str] = []
    """Assumptions that were made, and anything else a reader of the figures should know."""
    cut_short: bool = False
    """A time limit or a cancel ended the work early, so another run may answer differently."""

    def to_rows(self, part: str | None = None) -> list[tabular.Row]:
        """Return the main table, or the list `part`, as a flat mapping for each row.

        The main table is the first list of records; a result that has none is one row.
        """
        parts = tabular.listed_parts(self)
        if part is None:
            return self._main_rows()
        if part not in parts and getattr(self, part, None) != []:
            advice = f"Its lists are {quoted(parts)}." if parts else "Leave the name out."
            raise InputError("unknown_part", f"This result has no list '{part}'. {advice}")
        return [tabular.flat(record) for record in getattr(self, part)]

    def to_frame(self, part: str | None = None) -> Any:
        """Return `to_rows(part)` as a pandas data frame, with the other figures in its `attrs`."""
        import pandas

        frame = pandas.DataFrame(self.to_rows(part))
        frame.attrs = tabular.flat(self)
        return frame

    def _main_rows(self) -> list[tabular.Row]:
        parts = tabular.listed_parts(self)
        return self.to_rows(parts[0]) if parts else [tabular.flat(self)]

    def _repr_html_(self) -> str:
        return tabular.as_html(self, self._main_rows())


def first_errors(error: ValidationError) -> list[ErrorDetails]:
    """Return as many of pydantic's errors as anyone would read."""
    return error.errors(include_url=False, include_input=False)[:_MOST_ERRORS]


def complaint(detail: ErrorDetails) -> str:
    """Word one of pydantic's errors as the end of a sentence about a field."""
    if detail["type"] == "extra_forbidden":
        return "is not known; check its spelling or remove it"
    if detail["type"] == "missing":
        return "is missing; add it"
    reason = detail["msg"].removeprefix("Value error, ")
    return f"is not valid: {reason[0].lower()}{reason[1:]}"


def place_in_words(path: Sequence[str | int], noun: str) -> str:
    """Name a place in nested input as the subject of a sentence. Entries count from 1.

    >>> place_in_words(["tags", 1], "field")
    "Entry 2 of the field 'tags'"
    >>> place_in_words(["costs", "CRP"], "option")
    "The entry 'CRP' of the option 'costs'"
    """
    # Pydantic also lists which member of a union it tried, such as `list[float]`.
    first, *inner = [path[0], *(step for step in path[1:] if not _TYPE_NAME.fullmatch(str(step)))]
    steps = [
        f"entry {step + 1}" if isinstance(step, int) else f"the entry '{step}'" for step in inner
    ]
    words = " of ".join([*reversed(steps), f"the {noun} '{first}'"])
    return words[0].upper() + words[1:]


def _telling(details: Sequence[ErrorDetails]) -> Iterator[ErrorDetails]:
    """Of a value that may have several types, keep the faults of the type that it has, if any."""

    def place(detail: ErrorDetails) -> list[str | int]:
        return list(takewhile(lambda step: not _TYPE_NAME.fullmatch(str(step)), detail["loc"]))

    for path, group in groupby(details, place):
        faults = list(group)
        yield from [
            own
            for own in faults
            if len(own["loc"]) != len(path) + 1 or not own["type"].endswith("_type")
        ] or faults


def _option_flaw(detail: ErrorDetails) -> Flaw:
    field = ".".join(map(str, detail["loc"]))
    subject = place_in_words(detail["loc"], "option") if field else "The set of options"
    return Flaw("bad_option", f"{subject} {complaint(detail)}.", field=field or None)
