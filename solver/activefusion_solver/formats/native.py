"""ActiveFusion's own format: the model document as JSON."""

import json
from collections import Counter
from typing import Any

from activefusion_solver.errors import InputError
from activefusion_solver.model.document import WrittenDocument, parse_document


def read(text: str) -> WrittenDocument:
    try:
        data = json.loads(text, object_pairs_hook=_object, parse_int=_integer)
    except json.JSONDecodeError as error:
        place = f"Line {error.lineno}, column {error.colno}"
        fault = error.msg.removesuffix(" at").removesuffix(" starting").lower()
        message = f"{place}: the JSON is not valid ({fault}). Correct it there."
        raise InputError("bad_syntax", message) from None
    except RecursionError:
        message = "The JSON is nested far more deeply than a model is. Check that it is one."
        raise InputError("bad_syntax", message) from None
    return parse_document(data)


def _integer(digits: str) -> float:
    return int(digits) if len(digits) < 19 else float(digits)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuse a repeated key, of which JSON parsers silently keep the last."""
    if len(data := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        node = data["id"] if isinstance(data.get("id"), str) else None
        owner = f"'{node}'" if node else "The document"
        raise InputError("bad_document", f"{owner} has the field '{key}' twice. Keep one.", node)
    return data


def shortest(data: Any) -> Any:
    """Return JSON data with whole numbers as integers: a table of 0.0 and 1.0 is twice as long."""
    if isinstance(data, float):
        return int(data) if data.is_integer() and abs(data) < 1e15 else data
    if isinstance(data, list):
        return list(map(shortest, data))
    if isinstance(data, dict):
        return {key: shortest(value) for key, value in data.items()}
    return data


def write(document: WrittenDocument) -> str:
    """Write a node a line, which keeps large tables compact and differences readable."""

    def compact(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    fields = []
    for key, value in document.as_data().items():
        if value and isinstance(value, list):
            items = ",\n".join(f"    {compact(item)}" for item in value)
            fields.append(f'  "{key}": [\n{items}\n  ]')
        else:
            fields.append(f'  "{key}": {compact(value)}')
    return "{\n" + ",\n".join(fields) + "\n}\n"
