"""Help texts, read from the fields' docstrings."""

from pydantic import BaseModel

from activefusion_solver.field_help import field_help
from activefusion_solver.selection.schema import Selection


class Parent(BaseModel, use_attribute_docstrings=True):
    """No field's."""

    kept: int = 0
    """First line.

    Second line."""
    bare: int = 0
    reworded: int = 0
    """The parent's."""
    silenced: int = 0
    """The parent's."""


class Child(Parent):
    reworded: int = 1
    """The child's."""
    silenced: int = 1


def test_the_texts_are_those_that_pydantic_would_read():
    theirs = {name: own.description for name, own in Child.model_fields.items() if own.description}
    assert field_help(Child) == theirs
    assert theirs.keys() == {"kept", "reworded"}


def test_they_reach_the_json_schema():
    notes = Selection.model_json_schema()["properties"]["notes"]
    assert notes["description"].startswith("Assumptions that were made")
