"""The slow, obvious judge. It reads plain JSON documents and shares no code with the solver."""

from tests.oracle.decisions import decision_order, expected_utility, posteriors
from tests.oracle.random_diagrams import random_diagram, random_evidence, random_timed_diagram
from tests.oracle.sensors import cost, feasible, gross, ranking

__all__ = [
    "cost",
    "decision_order",
    "expected_utility",
    "feasible",
    "gross",
    "posteriors",
    "random_diagram",
    "random_evidence",
    "random_timed_diagram",
    "ranking",
]
