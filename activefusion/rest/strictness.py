"""Refusing what Django REST framework would pass over in silence.

Left to itself, it drops a key that it does not know, and reads `true` as 1. A device that
misspells "readings" would be told that all is well.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from pydantic_core import from_json
from rest_framework import serializers
from rest_framework.renderers import JSONRenderer

from activefusion.rest.errors import ConflictError
from activefusion_solver.public import Flaw, InputError, did_you_mean, quoted

_MOST_FLAWS = 25
_Path = tuple[str, ...]


def refuse_ignored(form: serializers.BaseSerializer[Any], data: Any) -> None:
    """Refuse any part of `data`, at any depth, that `form` would drop or misread."""
    _refuse(_flaws(form, data, ()))


def refuse_unknown(keys: Iterable[str], known: Collection[str]) -> None:
    _refuse(_unknown(key, known, ()) for key in keys if key not in known)


def without_echoes(
    form: serializers.BaseSerializer[Any], data: Any, shown: serializers.BaseSerializer[Any]
) -> Any:
    """Drop the keys that only repeat what `shown` answers, so that an answer can be sent back."""
    if not isinstance(data, Mapping):
        return data
    extra = (data.keys() - _writable(form).keys()) & getattr(shown, "fields", {}).keys()
    if not extra:
        return data
    stored = from_json(JSONRenderer().render(shown.to_representation(shown.instance)))
    if "updated" in extra and data["updated"] != stored["updated"]:
        raise ConflictError("It has changed since you fetched it. Fetch it again.")
    return {key: data[key] for key in data if key not in extra or data[key] != stored.get(key)}


def _refuse(flaws: Iterator[Flaw]) -> None:
    if found := list(islice(flaws, _MOST_FLAWS)):
        raise InputError.from_flaws(found)


def _writable(form: Any) -> dict[str, Any]:
    return {name: field for name, field in form.fields.items() if not field.read_only}


def _flaws(field: Any, data: Any, path: _Path) -> Iterator[Flaw]:
    if isinstance(field, serializers.Serializer) and isinstance(data, Mapping):
        known = _writable(field)
        for key in data:
            if key in known:
                yield from _flaws(known[key], data[key], (*path, key))
            elif key not in field.fields:  # The answer shows what a read-only field still holds.
                yield _unknown(key, known, path)
    elif hasattr(field, "child") and isinstance(data, list | Mapping):
        for key, inner in data.items() if isinstance(data, Mapping) else enumerate(data):
            yield from _flaws(field.child, inner, (*path, str(key)))
    elif isinstance(field, serializers.FloatField) and isinstance(data, bool):
        place = ".".join(path)
        yield Flaw("invalid", f"'{place}' must be a number, not true or false.", field=place)


def _unknown(key: str, known: Collection[str], path: _Path) -> Flaw:
    place = ".".join((*path, key))
    advice = did_you_mean(key, known) or f" It takes {quoted(known) or 'no keys'}."
    return Flaw("unknown_key", f"This request does not take '{place[:200]}'.{advice}", field=place)
