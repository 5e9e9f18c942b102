"""What a format, and the programs that read it, allow."""

from collections.abc import Callable
from dataclasses import dataclass

from activefusion_solver.formats.draft import DraftNode
from activefusion_solver.formats.writers.naming import Rule, paragraphs


@dataclass(frozen=True)
class Dialect:
    ids: Rule
    states: Rule
    name: Rule
    """For the model's name."""
    text: Rule = paragraphs
    """For labels and comments."""
    labels: bool = True
    comments: bool = False
    drawn: bool = False
    """Every node needs a position."""
    parents_first: bool = False
    time_plate: bool = False
    diagnosis: bool = False
    """It marks sensors with their status, targets and fault states."""
    compact: Callable[[DraftNode], bool] = lambda node: False
    """Whether a noisy-MAX or deterministic node can do without its full table."""
    single_states: bool = True
    """A node of a Bayesian network may have one state."""
    constant_utilities: bool = True
