"""The one class that a new kind of model extends.

A model that returns a `SetValuer` gets `voi`, `select`, `frontier` and `explain` unchanged.
"""

from abc import ABC, abstractmethod

from activefusion_solver.effort import WorkBudget
from activefusion_solver.model.diagram import Model
from activefusion_solver.search.valuer import SetValuer
from activefusion_solver.value.schema import ProblemOptions


class SensorModel(ABC):
    """A model that is no influence diagram, but whose sets of sensors can be valued."""

    @abstractmethod
    def valuer(self, options: ProblemOptions, work: WorkBudget) -> SetValuer:
        """Return a valuer whose catalogue holds all of the model's sensors."""

    def title(self, name: str) -> str:
        """Return the words for a sensor in a summary."""
        return name


AnyModel = Model | SensorModel
