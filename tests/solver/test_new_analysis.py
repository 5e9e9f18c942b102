"""An entry in `analyses.py` is all that the library needs of an analysis."""

import pytest

import activefusion_solver as af
from activefusion_solver.analyses import ANALYSES


@pytest.mark.parametrize("name", ANALYSES)
def test_each_analysis_has_its_typed_call(name):
    call = getattr(af, name)
    assert (call.__name__, call.__module__.split(".")[1]) == (name, "api")
    assert name in dir(af)


def test_an_analysis_without_a_typed_call_takes_its_options_by_keyword(monkeypatch):
    monkeypatch.setitem(ANALYSES, "shortlist", ANALYSES["select"])
    assert [each.sensors for each in af.shortlist(af.example("pump"), top=1).sets] == [
        af.select(af.example("pump")).sets[0].sensors
    ]
