"""OpenMarkov's distributions over the numbers of a table, as parameters and formulas.

OpenMarkov draws each cell by itself, except that the Dirichlet cells of a row are drawn together,
and its complements share what the other cells leave. A parameter keeps the table's own number as
its value, which is the number that OpenMarkov evaluates.
"""

from collections import Counter
from collections.abc import Sequence
from xml.etree.ElementTree import Element

import numpy as np

from activefusion_solver.formats.draft import Draft, DraftNode
from activefusion_solver.formulas.distributions import parse_distribution
from activefusion_solver.formulas.language import FormulaError, name_in_formula
from activefusion_solver.model.document import REST, Cell
from activefusion_solver.model.tables import Array

_DISTRIBUTIONS = {
    "Beta": "beta({0}, {1})",
    "Dirichlet": "gamma(shape={0}, scale=1)",
    "Erlang": "gamma(shape={0}, rate={1})",
    "Exponential": "exponential(rate={0})",
    "Gamma": "gamma(shape={0}, scale={1})",
    "Gamma-mv": "gamma(mean={0}, sd={1})",
    "LogNormal": "lognormal(meanlog={0}, sdlog={1})",
    "Normal": "normal({0}, {1})",
    "Range": "uniform({0}, {1})",
    "Triangular": "triangular({0}, {2}, {1})",
    "Uniform": "uniform({0}, {1})",
}
_FIXED = (None, "Exact")
_LEFT_OUT = "Some distributions of {} are unknown or impossible, and were left out."


class UncertainValues:
    """Reads the distributions of one file, and adds their parameters to its draft."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._uses = Counter[str]()

    def formulas(self, node: DraftNode, potential: Element, values: Array) -> np.ndarray:
        """Return, in the file's order, each cell's formula, or 0 where it is a plain number."""
        formulas = np.zeros(values.size, object)
        cells = potential.findall("uncertainvalues/value")
        if len(cells) != values.size:
            if cells:
                self._draft.remark(_LEFT_OUT, node.id)
            return formulas
        width = 1 if node.kind == "utility" else len(node.states)
        for start in range(0, values.size, width):
            row = slice(start, start + width)
            try:
                formulas[row] = self._row(node, cells[row], values[row].tolist())
            except (FormulaError, LookupError, ValueError, ZeroDivisionError):
                self._draft.remark(_LEFT_OUT, node.id)
        return formulas

    def _row(self, node: DraftNode, cells: Sequence[Element], values: list[float]) -> list[Cell]:
        kinds = [cell.get("distribution") for cell in cells]
        arguments = [[float(word) for word in (cell.text or "").split()] for cell in cells]
        drawn = {
            place: _distribution(kind, arguments[place])
            for place, kind in enumerate(kinds)
            if kind and kind not in (*_FIXED, "Complement")
        }
        row: list[Cell] = [0] * len(cells)
        if not drawn:
            return row
        shares = {p: arguments[p][0] for p, kind in enumerate(kinds) if kind == "Complement"}
        shares = {place: share / sum(shares.values()) for place, share in shares.items()}
        counts = {place: arguments[place][0] for place in drawn if kinds[place] == "Dirichlet"}
        if node.kind == "chance" and not shares and counts.keys() != drawn.keys():
            raise ValueError("Nothing would keep the row's sum at 1.")
        terms = {}
        for place, distribution in drawn.items():
            value = values[place] * (sum(counts.values()) if place in counts else 1)
            name = cells[place].get("name") or " ".join([node.id, *node.states[place : place + 1]])
            terms[place] = self._parameter(name.strip(), value, distribution)
            row[place] = f"={terms[place]}"
        # A Dirichlet is independent gamma variables over their sum.
        for place in counts:
            row[place] = f"={terms[place]} / ({' + '.join(terms[other] for other in counts)})"
        others = (terms.get(p, repr(v)) for p, v in enumerate(values) if p not in shares)
        rest = " - ".join(["1", *others])
        for place, share in shares.items() if not counts else ():
            row[place] = f"={share!r} * ({rest})"
        if shares and not counts:
            row[max(shares)] = REST
        return row

    def _parameter(self, name: str, value: float, distribution: str) -> str:
        """Add a parameter. Cells that share a name are still drawn apart, so each gets its own."""
        unique = name
        while self._uses[unique]:
            self._uses[name] += 1
            unique = f"{name} {self._uses[name]}"
        self._uses[unique] += 1
        self._draft.parameters.append({"id": unique, "value": value, "distribution": distribution})
        return name_in_formula(unique)


def _distribution(kind: str, arguments: Sequence[float]) -> str:
    text = _DISTRIBUTIONS[kind].format(*(f"{argument:.15g}" for argument in arguments))
    parse_distribution(text).mean({})  # Raises if the arguments are impossible.
    return text
