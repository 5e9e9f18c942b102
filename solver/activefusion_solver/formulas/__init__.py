"""The language of formulas and distributions. It knows nothing of diagrams."""
