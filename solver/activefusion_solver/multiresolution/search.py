"""A search in progress: ask, answer, undo, and see what leads.

This is greedy Bayesian experimental design: each query has the most expected information under the
belief, which each answer then revises.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import index as as_index
from typing import Any, NamedTuple

from activefusion_solver.errors import InputError
from activefusion_solver.multiresolution.beliefs import prior_belief
from activefusion_solver.multiresolution.choosing import choose
from activefusion_solver.multiresolution.items import Items
from activefusion_solver.multiresolution.schema import (
    Answer,
    Box,
    LeadingItem,
    LocateOptions,
    SearchSummary,
)

_UNDECIDED = "No item stands out, and more answers are unlikely to change that."


@dataclass(frozen=True)
class Cluster:
    """A group of items that a query shows. It can be measured, listed and tested with `in`."""

    items: Items = field(repr=False)
    node: int
    probability: float
    """The belief that it holds the item; or its weight, or the relevant items expected in it."""

    def __repr__(self) -> str:
        return f"<Cluster {self.name!r}, size {len(self):,}>"

    def __len__(self) -> int:
        return len(self.positions)

    def __iter__(self) -> Iterator[str]:
        return map(self.items.ids.__getitem__, self.positions)

    def __contains__(self, item_id: object) -> bool:
        return self.items.positions.get(str(item_id), -1) in self.positions

    @property
    def positions(self) -> range:
        return range(self.items.tree.start[self.node], self.items.tree.stop[self.node])

    @property
    def name(self) -> str:
        """Its path, its region, or its first few ids."""
        return self.items.name(self.node)

    @property
    def box(self) -> Box | None:
        return self.items.box(self.node)

    @property
    def cost(self) -> float | None:
        costs = self.items.cluster_costs
        return None if costs is None else float(costs[self.node])


class AnsweredQuery(NamedTuple):
    """An answered query: the nodes shown, and the indexes of those that the answer named."""

    shown: Sequence[int]
    named: Sequence[int]


class ItemSearch:
    """The steps taken decide everything, so a search resumes by replaying them."""

    _pending: Sequence[int] | None
    """The nodes of the open query, once it has been chosen."""
    _done: bool | None

    def __init__(
        self,
        items: Items,
        options: LocateOptions,
        steps: Iterable[AnsweredQuery] = (),
        pending: Sequence[int] | None = None,
    ) -> None:
        self.items = items
        self.options = options
        self._replay(list(steps), pending)

    @property
    def done(self) -> bool:
        """Whether the stopping rule is met. Answers are still taken after that."""
        if self._done is None:
            self._done = len(self.items) == 1 or self.belief.exhausted() or self.belief.settled()
        return self._done

    @property
    def leader(self) -> Cluster:
        """The leading item, as a cluster of one."""
        return self.clusters(leaf for leaf, _ in self.belief.masses.leaders(1))[0]

    @property
    def best(self) -> str:
        """The id of the leading item."""
        return self.leader.name

    @property
    def uncertainty(self) -> float:
        """The entropy of the belief, in bits."""
        return self._bits[-1]

    def query(self) -> list[Cluster]:
        """Return the clusters to ask about now: the same ones until they are answered."""
        if self._pending is None:
            self._pending = self._choose()
        return self.clusters(self._pending)

    def clusters(self, nodes: Iterable[int]) -> list[Cluster]:
        masses, scale = self.belief.masses, self.belief.scale
        return [Cluster(self.items, node, masses.of(node) * scale) for node in nodes]

    def answer(self, answer: Answer | Iterable[int]) -> None:
        """Answer the last query with the index of a cluster, from 0, or None for none of them.

        Where each cluster says yes or no, give the indexes of those that said yes.
        """
        if self._pending is None:
            message = "There is no open query to answer. Ask for the next one with query()."
            raise InputError("stale_query", message)
        self.record(AnsweredQuery(self._pending, self._named(answer, len(self._pending))))

    def record(self, step: AnsweredQuery) -> None:
        """Take in an answer about any disjoint clusters. A refused one changes nothing."""
        try:
            self.belief.observe(step.shown, [step.shown[index] for index in step.named])
        except InputError:
            self._replay(self.steps, self._pending)
            raise
        self.steps.append(step)
        self._note_change()

    def undo(self) -> None:
        """Take back the last answer, and reopen its query."""
        if not self.steps:
            raise InputError("nothing_to_undo", "No answer has been given, so none can be undone.")
        self._replay(self.steps[:-1], self.steps[-1].shown)

    def ranking(self, top: int = 10) -> list[LeadingItem]:
        """Return the leading items, the likeliest or heaviest first."""
        return [
            LeadingItem(
                id=self.items.name(leaf),
                value=self.belief.estimate(leaf),
                interval=self.belief.interval(leaf),
                place=self.items.place(int(self.items.tree.start[leaf])),
            )
            for leaf, _ in self.belief.masses.leaders(top)
        ]

    def summary(self, top: int = 10) -> SearchSummary:
        """Report the state of the search, with at least its `top` likeliest items."""
        cost, costs = None, self.items.cluster_costs
        if costs is not None:
            cost = sum(self.options.query_cost + costs[list(s.shown)].sum() for s in self.steps)
        ranking = self.ranking(top)
        # Several items may be relevant at once, and all that were found belong in the result.
        while (
            0 < len(ranking) < len(self.items)
            and ranking[-1].value >= 0.5
            and self.belief.scale > 1
        ):
            ranking = self.ranking(len(ranking) + top)
        undecided = self.belief.exhausted() and not self.belief.settled() and len(self.items) > 1
        return SearchSummary(
            done=self.done,
            undecided=undecided,
            best=self.best,
            queries=len(self.steps),
            cost=cost,
            measure=self.belief.measure,
            ranking=ranking,
            uncertainty=self._bits,
            notes=[*self.items.notes, _UNDECIDED] if undecided else self.items.notes,
        )

    def _replay(self, steps: list[AnsweredQuery], pending: Sequence[int] | None) -> None:
        self.belief = prior_belief(self.items, self.options)
        self.steps: list[AnsweredQuery] = []
        self._bits: list[float] = []
        self._note_change()
        for step in steps:
            self.record(step)
        self._pending = pending

    def _note_change(self) -> None:
        self._pending = None
        self._done = None
        self._bits.append(max(self.belief.entropy / math.log(2), 0))

    def _choose(self) -> list[int]:
        options, slots = self.options, self.options.k + 1
        greedy = options.method != "default"
        least_to_open = 1 / (4 * slots) if greedy else 0
        candidates = self.belief.masses.candidates(12 * slots + 24, least_to_open)
        costs = self.items.cluster_costs if options.use_costs else None
        chosen = choose(
            self.belief.expected_information(candidates),
            options.k,
            greedy,
            None if costs is None else costs[candidates.nodes],
            options.query_cost,
        )
        return candidates.nodes[chosen].tolist()

    def _named(self, answer: Any, shown: int) -> list[int]:
        several = isinstance(answer, Iterable) and not isinstance(answer, str | bytes | dict)
        given = [] if answer is None else list(answer) if several else [answer]
        for each in given:
            whole = hasattr(each, "__index__") and not isinstance(each, bool)
            if not (whole and 0 <= as_index(each) < shown):
                message = (
                    f"{each!r:.40} is no answer to this query. Name a cluster by its index, "
                    f"from 0 to {shown - 1}, or name none."
                )
                raise InputError("bad_answer", message)
        named = sorted(set(map(as_index, given)))
        if len(named) > 1 and self.options.response == "choice":
            raise InputError("bad_answer", "Choose one cluster or none, not several.")
        return named
