"""`uncertainty`: how often each set is best, if the model's numbers are only estimates.

This is a probabilistic sensitivity analysis, by Monte Carlo simulation.
"""

from activefusion_solver.effort import WorkBudget
from activefusion_solver.explanation.parameter_simulation import ParameterSimulation
from activefusion_solver.explanation.schema import Uncertainty, UncertaintyOptions
from activefusion_solver.explanation.selection_problem import until_stopped
from activefusion_solver.explanation.simulation import Simulation
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.parameter_draws import uncertain_parameters
from activefusion_solver.progress import Monitor


def uncertainty(
    model: Model, options: UncertaintyOptions, monitor: Monitor | None = None
) -> Uncertainty:
    """Search every draw if time allows; otherwise climb in the first few, for a shortlist."""
    work = WorkBudget(monitor, options.time_limit)
    kind = ParameterSimulation if uncertain_parameters(model) else Simulation
    with until_stopped(work):
        work.check(message="Looking for the best set")
        simulation = kind(model, options, work)
        simulation.run()
    return simulation.answer()
