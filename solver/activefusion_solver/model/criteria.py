"""Several criteria and a risk tolerance."""

from collections.abc import Iterator

from activefusion_solver.errors import Flaw
from activefusion_solver.model.document import Document


def criteria_flaws(document: Document) -> Iterator[Flaw]:
    """Refuse what cannot be solved, rather than solve the model as if it were absent."""
    if document.criteria or any(getattr(node, "criterion", None) for node in document.nodes):
        message = "Criteria cannot be solved. State every utility in money."
        yield Flaw("unsupported", message, field="criteria")
    if document.risk_tolerance is not None:
        message = "A risk tolerance cannot be solved. Remove it."
        yield Flaw("unsupported", message, field="risk_tolerance")
