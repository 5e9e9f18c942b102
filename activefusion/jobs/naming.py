"""Checking the names in a job's options, so that a misspelt one is refused before it is queued."""

from collections.abc import Iterator, Mapping
from typing import Any

from activefusion.library.models import Revision
from activefusion_solver.public import (
    ANALYSES,
    Flaw,
    InputError,
    Options,
    ProblemOptions,
    Resolution,
    as_parameter,
    did_you_mean,
    find_parameter,
    parse_options,
    quoted,
    read_parameter,
)

_NAMING_NODES = ("target", "before", "nodes", "sensors", "baseline", "costs", "persist")


def check_names(revision: Revision, analysis: str, given: Mapping[str, Any]) -> None:
    """Refuse the first node, state or number in the options that the revision does not have."""
    document, schema = revision.parsed, ANALYSES[analysis].options
    options = parse_options(schema, document, given)
    states = {node.id: getattr(node, "states", ()) for node in document.nodes}
    for option, name, state in _named(options):
        if option not in given:
            continue  # A mistake in the model's question is a flaw of the model.
        if name not in states:
            advice = did_you_mean(name, states) or f" Its nodes are {quoted(states)}."
            raise _refusal("unknown_node", f"The model has no node '{name}'.{advice}", name, option)
        if state is not None and states[name] and state not in states[name]:
            advice = did_you_mean(state, states[name]) or f" Its states are {quoted(states[name])}."
            message = f"'{name}' has no state '{state}'.{advice}"
            raise _refusal("unknown_state", message, name, option)
    for name in getattr(options, "parameters", ()):
        find_parameter(document, name)
    varied = getattr(options, "vary", None) or []
    varied = varied if isinstance(varied, list) else [varied, getattr(options, "against", None)]
    # A number cannot be looked up in a draft whose tables are misshapen.
    if varied and isinstance(options, ProblemOptions) and not revision.flaws:
        numbers = Resolution(document)
        for parameter in filter(None, varied):
            read_parameter(numbers.document, as_parameter(parameter, numbers.values), options)


def _refusal(code: str, message: str, node: str, option: str) -> InputError:
    return InputError.from_flaws([Flaw(code, message, node, option)])


def _named(options: Options) -> Iterator[tuple[str, str, str | None]]:
    """Yield each option that names a node, with the node and any state that it gives it."""
    for option in _NAMING_NODES:
        value = getattr(options, option, None) or ()
        yield from ((option, name, None) for name in ([value] if isinstance(value, str) else value))
    for name, state in getattr(options, "evidence", {}).items():
        yield "evidence", name, state
    # A long log repeats a few readings many times.
    readings = (each for step in getattr(options, "readings", ()) for each in step.items())
    for name, state in dict.fromkeys(readings):
        yield "readings", name, state
