"""The solver's face to the server gives every name that it lists, and no other."""

import pytest

from activefusion_solver import public


def test_every_listed_name_can_be_imported():
    assert "Model" in public._homes()
    assert [name for name in public._homes() if not hasattr(public, name)] == []


def test_an_inner_name_is_refused():
    with pytest.raises(ImportError, match="SampleBatch"):
        from activefusion_solver.public import SampleBatch  # noqa: F401
