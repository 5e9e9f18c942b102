"""The Monte Carlo simulation behind `uncertainty`, for CPTs that rest on only so many cases.

Each row of a table is drawn from a Dirichlet distribution with that row as its mean. The row is
worth the table's sample size times the chance of its parent states, and at least one case.
Nobody gets to see the true tables, so each set keeps the policy that is best for the mean tables,
and that policy is scored in every draw. Findings say something about the tables too, so each draw
is weighted by how likely it makes them.

A fixed policy's expected utility is linear in each row, so its mean over all draws is exactly its
value on the mean tables. That is used in place of the sample mean (a control variate), which a rare
and costly fault would leave to luck. It does not hold of a certain equivalent, or of parameters.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import pairwise

import numpy as np

from activefusion_solver.effort import WorkBudget
from activefusion_solver.errors import InputError
from activefusion_solver.explanation.rows import ModelRows
from activefusion_solver.explanation.schema import SetProspect, Uncertainty, UncertaintyOptions
from activefusion_solver.explanation.selection_problem import (
    Names,
    SelectionProblem,
    leader,
    repeats_that_fit,
    weakest,
)
from activefusion_solver.explanation.wording import sensor_list, worth
from activefusion_solver.figures import percent_in_words
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import ChanceNode
from activefusion_solver.model.parameter_draws import uncertain_parameters
from activefusion_solver.model.tables import Array, normalised
from activefusion_solver.search.schema import Optimality
from activefusion_solver.value.fixed_policy import FixedPolicies, PolicyScores
from activefusion_solver.value.grid.drawn_best import best_sets, has_few_sets
from activefusion_solver.value.grid.drawn_scores import DrawnScores, can_be_scored_together

_SHARE_OF_A_SEARCH = 0.3
_DRAWS_WITH_A_CLIMB = 16
_BATCH = 256
_STREAM = 21
_FLOOR = 1e-12
"""No drawn probability falls below this share of its mean, so what is possible stays possible."""


def _concentrations(model: Model, default: float | None) -> dict[int, list[Array]]:
    """Return the Dirichlet parameters of each uncertain node's blocks of rows."""
    tables, found = ModelRows(model), {}
    uncertain = set(uncertain_parameters(model))
    formulas = model.formulas
    left_to_parameters = {
        block.node
        for block in formulas.blocks
        if block.quantity == "probability" and uncertain.intersection(formulas.behind(block))
    }
    for variable, node in enumerate(model.nodes):
        if node.id in left_to_parameters:
            continue
        if isinstance(node, ChanceNode) and (size := node.sample_size or default):
            blocks = tables.of_node(node)
            if own := [rows * np.maximum(size * met, 1)[:, None] for *_, rows, met in blocks]:
                found[variable] = own
    if not found and not uncertain:
        message = (
            "No table is marked as uncertain. Give sample_size, the number of cases that the "
            "tables are worth, either here or on the nodes; or give a parameter a distribution."
        )
        if model.parameters:
            message += " A parameter whose value is set in the call is not drawn."
        raise InputError("no_sample_size", message)
    return found


def _drawn(
    model: Model, concentrations: Mapping[int, list[Array]], rng: np.random.Generator
) -> Model:
    """Return the model with each uncertain CPT drawn from its Dirichlet distribution."""
    nodes = list(model.nodes)
    for variable, blocks in concentrations.items():
        first, *links = (normalised(rng.gamma(a) + _FLOOR * a).tolist() for a in blocks)
        node = nodes[variable]
        if isinstance(node, ChanceNode) and node.noisy_max:
            gate = node.noisy_max.model_copy(update={"leak": first[0], "links": links})
            nodes[variable] = node.model_copy(update={"noisy_max": gate})
        else:
            nodes[variable] = node.model_copy(update={"table": first})
    return model.with_tables(nodes)


class Simulation:
    """Scores a shortlist of sets in each draw of the CPTs. It can answer after any draw."""

    drawn = "tables"
    most_challengers = 512

    def __init__(self, model: Model, options: UncertaintyOptions, work: WorkBudget) -> None:
        self._model, self._options, self._work = model, options, work
        self._concentrations = _concentrations(model, options.sample_size)
        self._base = base = SelectionProblem(model, options, work, share=_SHARE_OF_A_SEARCH)
        search = base.search(options.top)
        self._claims = {search.optimality}
        searches = repeats_that_fit(work, 0.6) if search.optimality == "proven" else 0
        self._thorough = searches >= options.draws
        self._in_batches = has_few_sets(base.diagram_valuer, base.catalogue)
        self._estimated = False
        self._is_linear = model.network.risk_tolerance is None
        """Whether a set's mean over the draws is known to be its value as the model stands."""
        self._policies = FixedPolicies(base.diagram_valuer)
        self._shortlist = {sensors: self._mean_net(sensors) for sensors in base.ranked(search)}
        """The sets that are scored in every draw, each with its net value as the tables stand."""
        self._nets: list[dict[Names, float]] = []
        self._likelihoods: dict[int, float] = {}

    def run(self) -> None:
        """Visit every draw, then go back for the sets that joined the shortlist late."""
        draws, work = self._options.draws, self._work
        ends = [0, *range(1, draws, _BATCH), draws]  # One draw comes first, for an early answer.
        batches = [range(*pair) for pair in pairwise(ends)]
        for batch in batches:
            work.check(0.8 * batch.start / draws, "Drawing tables")
            for draw in () if self._visit_together(batch) else batch:
                work.check(0.8 * draw / draws)
                self._nets.append(
                    self._visit(draw, {}, search=self._thorough or draw < _DRAWS_WITH_A_CLIMB)
                )
                work.best = self.answer
            work.best = self.answer
        for batch in batches:
            work.check(0.8 + 0.2 * batch.start / draws, "Valuing late contenders in earlier draws")
            late = [draw for draw in batch if self._shortlist.keys() - self._nets[draw].keys()]
            for draw in () if not late or self._visit_together(batch) else late:
                work.check(0.8 + 0.2 * draw / draws)
                self._nets[draw] = self._visit(draw, self._nets[draw], search=False)

    def _draw(self, draw: int) -> tuple[Model, np.random.Generator]:
        """Return a draw's model, and its stream of random numbers for any further sampling."""
        rng = np.random.default_rng([self._options.seed, _STREAM, draw])
        return _drawn(self._before_tables(draw), self._concentrations, rng), rng

    def _before_tables(self, draw: int) -> Model:
        """Return the model whose CPTs a draw starts from."""
        return self._model

    def _problem(self, model: Model, options: UncertaintyOptions) -> SelectionProblem:
        return SelectionProblem(model, options, self._work, share=_SHARE_OF_A_SEARCH)

    def _is_allowed(self, sensors: Names) -> bool:
        return self._base.catalogue.allows(self._base.catalogue.set_of(sensors))

    def _compare_strategies(
        self,
        draw: int,
        problem: SelectionProblem,
        scores: PolicyScores,
        nets: Mapping[Names, float],
    ) -> None:
        """Look further into a draw whose sets have been scored. Drawn CPTs need no more."""

    def _visit_together(self, batch: range) -> bool:
        """Do the work of `_visit` for a batch of draws at once; tell whether that was possible."""
        catalogue, believed = self._base.catalogue, self._base.diagram_valuer
        models = []
        for draw in batch if self._in_batches else ():
            self._work.check()
            models.append(self._draw(draw)[0])
        self._in_batches = self._in_batches and can_be_scored_together(believed, models)
        if not self._in_batches:
            return False
        scores, columns = DrawnScores(self._policies, models), dict[Names, Array]()

        def score_shortlist() -> bool:
            for sensors in [own for own in self._shortlist if own not in columns]:
                if not scores.can_score(chosen := catalogue.set_of(sensors)):
                    return False
                columns[sensors] = scores.gross(chosen) - catalogue.priced * catalogue.cost(chosen)
            return True

        self._in_batches = score_shortlist()
        found: list[dict[Names, float]] = self._nets[batch.start : batch.stop]
        if self._in_batches and not found:
            to_beat = np.max(list(columns.values()), axis=0)
            winners = best_sets(scores, catalogue, to_beat, self._base.resolution, self._work)
            found = [{} for _ in batch]
            for place, (chosen, net) in sorted((winners or {}).items()):
                found[place][winner := tuple(catalogue.names_in(chosen))] = net
                self._enlist(winner)
            self._in_batches = winners is not None and score_shortlist()
        if self._in_batches:
            self._likelihoods.update(zip(batch, scores.evidence_probabilities, strict=True))
            self._nets[batch.start : batch.stop] = [
                {sensors: float(nets[place]) for sensors, nets in columns.items()} | own
                for place, own in enumerate(found)
            ]
        return self._in_batches

    def _enlist(self, winner: Names) -> None:
        """Add the best set of a draw to the shortlist, while there is room."""
        if winner not in self._shortlist and len(self._shortlist) < 3 * self._options.top:
            self._shortlist[winner] = self._mean_net(winner)

    def _visit(self, draw: int, known: dict[Names, float], *, search: bool) -> dict[Names, float]:
        """Score the shortlist in one draw, and if asked look for a better set there."""
        model, rng = self._draw(draw)
        problem = self._problem(model, self._options)
        catalogue = problem.catalogue
        scores, nets = PolicyScores(self._policies, problem.diagram_valuer, rng), dict(known)

        self._likelihoods[draw] = problem.diagram_valuer.diagram.timeline.evidence_probability

        def score(sensors: Names) -> float:
            if sensors not in nets:
                if not self._is_allowed(sensors):
                    return -math.inf
                self._work.check()
                gross = scores.gross(chosen := catalogue.set_of(sensors))
                self._estimated |= gross.method != "exact"
                nets[sensors] = catalogue.net(gross.gross, catalogue.cost(chosen))
            return nets[sensors]

        best = max(map(score, self._shortlist))
        if search:
            self._claims.add(self._challenge(problem, best, scores.baseline_regret(), score))
            winner = leader(nets, self._base.cost, self._base.resolution)
            if nets[winner] > best + self._base.resolution:
                self._enlist(winner)
        self._compare_strategies(draw, problem, scores, nets)
        return nets

    def _challenge(
        self,
        problem: SelectionProblem,
        best: float,
        baseline_regret: float,
        score: Callable[[Names], float],
    ) -> Optimality:
        """Score the sets that could beat `best` in a draw; say whether all of them were.

        A set's own best policy in the draw does at least as well as its fixed one. So the sets are
        taken in the order of the draw's own ranking, until that bound falls below the best score.
        """
        if not self._thorough:
            score(problem.find_best(next(iter(self._shortlist)), thorough=False)[0])
            return "unproven"
        search = problem.search(self.most_challengers, floor=best - baseline_regret)
        self._work.check()
        for chosen, estimate in search.ranking:
            net = problem.catalogue.net(estimate.gross, problem.catalogue.cost(chosen))
            if net + baseline_regret < best:
                return search.optimality
            best = max(best, score(tuple(problem.catalogue.names_in(chosen))))
        return search.optimality if len(search.ranking) < self.most_challengers else "unproven"

    def _mean_net(self, sensors: Names) -> float:
        """Return a set's net value on the mean CPTs, and note whether it is an estimate."""
        self._estimated |= self._base.estimate(sensors).method != "exact"
        return self._base.net(sensors)

    def _prospects(self, weights: Array) -> list[SetProspect]:
        """Describe each set that is scored in every draw, the best for the mean tables first."""
        bests = np.array([max(nets.values()) for nets in self._nets])
        wins: defaultdict[Names, float] = defaultdict(float)
        for nets, best, weight in zip(self._nets, bests, weights, strict=True):
            # A draw's sets are in the order of the shortlist, so a tie goes to the higher ranked.
            winner = next(s for s, net in nets.items() if net >= best - self._base.resolution)
            wins[winner] += weight
        scored = {
            sensors: np.array([nets[sensors] for nets in self._nets])
            for sensors in self._shortlist
            if all(sensors in nets for nets in self._nets)
        }
        means = usual = {sensors: self._shortlist[sensors] for sensors in scored}
        favourite = leader(usual, self._base.cost, self._base.resolution)
        if self._is_linear:
            least_regret = weights @ (bests - scored[favourite])
            regrets = {s: least_regret + max(usual[favourite] - usual[s], 0) for s in scored}
        else:
            means = {sensors: float(weights @ nets) for sensors, nets in scored.items()}
            regrets = {sensors: weights @ (bests - nets) for sensors, nets in scored.items()}
        return [
            SetProspect(
                sensors=list(sensors),
                net=usual[sensors],
                mean_net=means[sensors],
                net_range=tuple(
                    np.quantile(
                        scored[sensors], [0.05, 0.95], method="inverted_cdf", weights=weights
                    )
                ),
                chance_best=min(round(wins[sensors], 12), 1),
                expected_regret=regrets[sensors],
            )
            for sensors in sorted(scored, key=lambda sensors: sensors != favourite)
        ]

    def _weights(self) -> Array:
        """Weight each draw by how likely it makes the findings."""
        weights = np.array([self._likelihoods[draw] for draw in range(len(self._nets))])
        return weights / weights.sum() if weights.any() else np.full(len(weights), 1 / len(weights))

    def answer(self) -> Uncertainty:
        base, draws, weights = self._base, len(self._nets), self._weights()
        prospects = self._prospects(weights)
        favourite, safest = prospects[0], min(prospects, key=lambda p: p.expected_regret)
        if safest.expected_regret > favourite.expected_regret - base.resolution:
            safest = favourite
        prospects.sort(
            key=lambda p: (p is not favourite, p is not safest, -p.chance_best, p.expected_regret)
        )
        shown = sorted(prospects[: self._options.top], key=lambda p: p.expected_regret)

        notes = []
        if "unproven" in self._claims:
            notes.append("Best means best of a shortlist of sets, so regrets may be understated.")
        if (rest := 1 - sum(prospect.chance_best for prospect in shown)) > 1e-9:
            notes.append(
                f"Sets that are not listed were best in {percent_in_words(rest)} of the draws."
            )
        if self._estimated:
            notes.append(
                "The sets' values are estimates, whose noise adds a little to the regrets."
            )
        optimality = weakest(self._claims)
        if self._estimated and optimality == "proven":
            optimality = "unproven"
        return Uncertainty(
            summary=self._summary(favourite, safest),
            unit=base.unit,
            sets=shown,
            draws=draws,
            margin=min(1.96 * 0.5 * math.sqrt(weights @ weights), 1),
            uncertain=[self._model.ids[variable] for variable in self._concentrations],
            optimality=optimality,
            notes=[*notes, *base.valuer.remarks()],
            cut_short=self._work.cut_short,
        )

    def _summary(self, favourite: SetProspect, safest: SetProspect) -> str:
        share = percent_in_words(favourite.chance_best)
        sentence = f"The best set stays best in {share} of plausible versions of the {self.drawn}"
        if favourite.chance_best == 1:
            return f"{sentence}."
        regret = worth(favourite.expected_regret, self._base.unit, estimated=True)
        sentence += f", and choosing it gives up {regret} on average."
        if safest is favourite:
            return f"{sentence} No other set gives up less."
        less = worth(safest.expected_regret, self._base.unit, estimated=True)
        return f"{sentence} Reading {sensor_list(self._model, safest.sensors)} gives up {less}."
