"""Command-line flags derived from the solver's options.

Values reach the options as the text that was typed, so the solver's checks are the only checks.
"""

import inspect
import json
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

import activefusion_solver as af
from activefusion.cli.text import printable
from activefusion_solver.public import (
    Flaw,
    InputError,
    Model,
    Options,
    Question,
    field_help,
    finding_from_text,
)

Command = Callable[..., None]

_MODEL_FILE = Annotated[Path, typer.Argument(metavar="MODEL", help="A model file in any format.")]
_COSTS_FILE = Annotated[
    Path | None,
    typer.Option(
        "--costs",
        metavar="FILE",
        help="The same from a spreadsheet, with the columns sensor and cost.",
    ),
]
_BEFORE_JSON = re.compile(r"=(?=\s*[\[{])")
"""The sign that ends the name, where the value may hold more: a state can be called ">= 5"."""
EncodingFlag = Annotated[
    str | None,
    typer.Option(
        "--encoding",
        metavar="NAME",
        help="The encoding of the text files, such as windows-1250, if they are not UTF-8.",
    ),
]
_METAVARS: dict[object, str] = {int: "INTEGER", float: "NUMBER", str: "NAME"}


def with_options(schema: type[Options], skip: Collection[str] = ()) -> Callable[[Command], Command]:
    """Give a command a flag for each field of `schema`, bar those in `skip`.

    The command's parameter `options` receives the fields that were given, as a dict. If it has a
    parameter `model`, that becomes a file argument and receives the loaded model. The
    command also gets `--encoding`, which it receives if it has a parameter `encoding`. Its other
    parameters are typer's usual ones.
    """
    fields, texts = schema.model_fields, field_help(schema)
    flags = [_Flag(name, fields[name], texts.get(name, "")) for name in fields if name not in skip]

    def decorate(command: Command) -> Command:
        takes_encoding = "encoding" in inspect.signature(command).parameters

        def run(**given: Any) -> None:
            encoding = given["encoding"] if takes_encoding else given.pop("encoding")
            model = None
            if "model" in given:
                model = given["model"] = load_model(given["model"], encoding)
            typed = [(flag, given.pop(flag.field)) for flag in flags]
            options = {flag.field: flag.read(text, model) for flag, text in typed if _given(text)}
            if (costs_file := given.pop("costs_file", None)) is not None:
                if "costs" in options:
                    raise InputError("bad_option", "Give either --costs or --cost, not both.")
                options["costs"] = costs_file
            try:
                command(options=options, **given)
            except InputError as error:
                if error.code != "bad_option":
                    raise
                raise InputError.from_flaws([_as_flag(f, flags) for f in error.flaws]) from None

        parameters = list(_parameters(command, flags))
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        run.__doc__ = command.__doc__
        return run

    return decorate


def load_model(path: Path, encoding: str | None = None) -> Model:
    """Load a model, and say on standard error what importing it had to assume."""
    model: Model = af.load(path, encoding=encoding)
    for note in model.document.import_notes:
        typer.echo(printable(f"Import note: {note}"), err=True)
    return model


@dataclass(frozen=True)
class _Flag:
    field: str
    info: FieldInfo
    help: str

    @property
    def kind(self) -> Any:
        return _bare(self.info.annotation)

    @property
    def repeats(self) -> bool:
        return get_origin(self.kind) in (list, tuple, dict)

    @property
    def item(self) -> Any:
        """The type of one value: the field's own, or that of its members."""
        if not self.repeats:
            return self.kind
        if self.field == "evidence":
            return str
        return _bare(get_args(self.kind)[1 if get_origin(self.kind) is dict else 0])

    @property
    def name(self) -> str:
        word = self.field
        if self.repeats:
            word = word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")
        return "--" + word.replace("_", "-")

    @property
    def metavar(self) -> str:
        if get_origin(self.kind) is dict:
            return "NODE=STATE" if self.field == "evidence" else f"NAME={_metavar(self.item)}"
        return _metavar(self.item)

    def parameter(self) -> inspect.Parameter:
        required = self.info.is_required()
        default = None if required else self.info.get_default(call_default_factory=True)
        sentences = [" ".join(self.help.split())]
        if self.field == "evidence":
            sentences.append("Write likelihoods as 0.8:0.2.")
        if self.repeats:
            sentences.append("Repeat for each.")
        if default not in (None, [], {}, ()):
            shown = ", ".join(map(str, default)) if self.repeats else default
            sentences.append(f" [default: {shown}]")
        help_text = " ".join(sentences).strip()
        if self.kind is bool:
            typed: Any = bool
            option = typer.Option(f"{self.name}/--no-{self.name[2:]}", help=help_text)
        else:
            typed = list[str] if self.repeats else str
            option = typer.Option(self.name, metavar=self.metavar, help=help_text)
        if required:
            return _keyword(self.field, Annotated[typed, option])
        return _keyword(self.field, Annotated[typed | None, option], None)

    def read(self, typed: Any, model: Model | None) -> Any:
        if typed == ["none"] and self.field in Question.model_fields:
            return {} if self.field == "evidence" else None  # It lifts the model's saved question.
        if self.field == "evidence":
            return {n: _finding(n, text, model) for n, text in self._pairs(typed, model).items()}
        if get_origin(self.kind) is dict:
            return self._pairs(typed, model)
        if self.repeats:
            return [self._value(text) for text in typed]
        return typed if self.kind is bool else self._value(typed)

    def _value(self, text: str) -> Any:
        if self.item in (int, float) and text.lower() == "none":
            return None
        if _metavar(self.item) != "JSON":
            return text
        try:
            return json.loads(text)
        except ValueError:
            return text  # The options' own check says what was expected.

    def _pairs(self, texts: list[str], model: Model | None) -> dict[str, Any]:
        pairs: dict[str, str] = {}
        for text in texts:
            if "=" not in text:
                message = f"Write {self.name} as {self.metavar}; '{text}' has no '='."
                raise InputError("bad_option", message)
            if self.item is str:
                name, value = _split_finding(text, model)
            elif structured := _BEFORE_JSON.search(text):
                name, value = text[: structured.start()], text[structured.end() :]
            else:
                name, value = text.rsplit("=", 1)
            if pairs.setdefault(name, value) != value:
                message = f"{self.name} gives '{name}' both '{pairs[name]}' and '{value}'."
                raise InputError("bad_option", f"{message} Keep one of them.", name)
        return {name: self._value(value) for name, value in pairs.items()}


def _finding(name: str, text: str, model: Model | None) -> Any:
    """Read likelihoods, written as 0.8:0.2 or in JSON. A state or a number stays as it is typed."""
    states = model.states(model.index[name]) if model and name in model.index else ()
    if text not in states and text.startswith(("{", "[")):
        with suppress(ValueError):
            return json.loads(text)
    return finding_from_text(text, states)


def _split_finding(text: str, model: Model | None) -> tuple[str, str]:
    """Split NODE=STATE where both sides are known to the model, since either may hold "="."""
    splits = [(text[:at], text[at + 1 :]) for at, mark in enumerate(text) if mark == "="]
    splits += [(node.strip(), state.strip()) for node, state in splits]

    def known(split: tuple[str, str]) -> int:
        node, state = split
        if model is None or node not in model.index:
            return 0
        return 1 + (state in model.states(model.index[node]))

    return max(splits, key=known)


def _parameters(command: Command, flags: list[_Flag]) -> Iterator[inspect.Parameter]:
    for own in inspect.signature(command, eval_str=True).parameters.values():
        if own.name == "model":
            yield _keyword("model", _MODEL_FILE)
        elif own.name not in ("options", "encoding"):
            yield _keyword(own.name, own.annotation, own.default)
        elif own.name == "options":
            for flag in flags:
                yield flag.parameter()
                if flag.field == "costs":
                    yield _keyword("costs_file", _COSTS_FILE, None)
    yield _keyword("encoding", EncodingFlag, None)


def _keyword(
    name: str, annotation: Any, default: Any = inspect.Parameter.empty
) -> inspect.Parameter:
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, kind, default=default, annotation=annotation)


def _given(typed: Any) -> bool:
    return typed is not None and typed != []


def _bare(kind: Any) -> Any:
    """Reduce a type to what is typed for it: no constraints, and no `| None`."""
    if get_origin(kind) is Annotated:
        return _bare(get_args(kind)[0])
    if get_origin(kind) in (Union, UnionType):
        members = [member for member in get_args(kind) if member is not NoneType]
        if str in members:  # What has a text form is typed in that form.
            return str
        return _bare(members[0]) if len(members) == 1 else kind
    return kind


def _metavar(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return "|".join(map(str, get_args(kind)))
    return _METAVARS.get(kind, "JSON")


def _as_flag(flaw: Flaw, flags: list[_Flag]) -> Flaw:
    """Reword a complaint about an option so that it names the flag."""
    field, _, member = (flaw.field or "").partition(".")
    for flag in flags:
        if flag.field == field:
            named = f"{flag.name} for '{member}'" if get_origin(flag.kind) is dict else flag.name
            # A place inside an option reads "The entry 'A' of the option 'costs' is …".
            _, inside, rest = flaw.message.partition(f" of the option '{field}'")
            whole = flaw.message.replace(f"'{flaw.field}'", named, 1)
            return replace(flaw, message=f"The option {named}{rest}" if inside else whole)
    return flaw
