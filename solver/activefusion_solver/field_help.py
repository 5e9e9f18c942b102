"""A field's docstring is its help text on the command line and in the OpenAPI schema.

Pydantic can read these itself, but does so while each class is made, which takes a fifth of a small
command's time. Here a module's source is read only when the help of one of its classes is wanted.
"""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise

from pydantic import BaseModel


def field_help(record: type[BaseModel]) -> dict[str, str]:
    """Return the docstring of each field that has one, from the class that last declared it."""
    texts: dict[str, str] = {}
    for own in reversed(record.__mro__):
        if issubclass(own, BaseModel) and own is not BaseModel:
            texts |= _declared_in(own.__module__).get(own.__name__, {})
    return {name: text for name, text in texts.items() if text}


@cache
def _declared_in(module: str) -> dict[str, dict[str, str]]:
    """Return the docstrings of the fields of a module's classes; "" for a field with none."""
    tree = ast.parse(inspect.getsource(sys.modules[module]))
    return {own.name: _docstrings(own) for own in tree.body if isinstance(own, ast.ClassDef)}


def _docstrings(definition: ast.ClassDef) -> dict[str, str]:
    texts = {}
    for statements in pairwise([*definition.body, None]):
        match statements:
            case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                texts[name] = inspect.cleandoc(text)
            case ast.AnnAssign(ast.Name(name)), _:
                texts[name] = ""
    return texts
