"""Release 0.1.0 took `true` and `false` for 1 and 0, and stored and archived them as posted."""

from typing import Any

_TRULY_BOOLEAN = ("locked", "form")


def booleans_as_numbers(data: Any, keep: tuple[str, ...] = _TRULY_BOOLEAN) -> Any:
    """Return a document of that release as it was understood. Keys in `keep` are left alone."""
    if isinstance(data, dict):
        return {k: v if k in keep else booleans_as_numbers(v, keep) for k, v in data.items()}
    if isinstance(data, list) and not set(map(type, data)) <= {int, float}:
        return [booleans_as_numbers(each, keep) for each in data]
    return int(data) if isinstance(data, bool) else data
