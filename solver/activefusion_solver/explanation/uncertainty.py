"""`uncertainty`: how often each set is best, if the tables are only estimates from so many cases.

Each row of a table is drawn from a Dirichlet distribution with that row as its mean. The row is
worth the table's sample size times the chance of its parent states, and at least one case.
Nobody gets to see the true tables, so each set keeps the policy that is best for the mean tables,
and that policy is scored in every draw.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np

from activefusion_solver.effort import WorkBudget
from activefusion_solver.errors import InputError
from activefusion_solver.explanation.rows import Tables
from activefusion_solver.explanation.schema import SetProspect, Uncertainty, UncertaintyOptions
from activefusion_solver.explanation.selection_problem import (
    Names,
    SelectionProblem,
    affordable,
    leader,
    until_stopped,
    weakest,
)
from activefusion_solver.explanation.wording import percent, swap, worth
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import ChanceNode
from activefusion_solver.model.tables import Array, normalised
from activefusion_solver.progress import Monitor
from activefusion_solver.search.schema import Optimality
from activefusion_solver.value.fixed_policy import FixedPolicies, PolicyScores

_SHARE_OF_A_SEARCH = 0.3
_SCOUTS = 16
_MOST_CHALLENGERS = 512
_STREAM = 21
_FLOOR = 1e-12
"""No drawn probability falls below this share of its mean, so what is possible stays possible."""


def uncertainty(
    model: Model, options: UncertaintyOptions, monitor: Monitor | None = None
) -> Uncertainty:
    """Search every draw if time allows; otherwise climb in the first few, for a shortlist."""
    work = WorkBudget(monitor, options.time_limit)
    with until_stopped(work):
        work.check(message="Looking for the best set")
        simulation = _Simulation(model, options, work)
        simulation.run()
    return simulation.answer()


def _concentrations(model: Model, default: float | None) -> dict[int, list[Array]]:
    """Return the Dirichlet parameters of each uncertain node's blocks of rows."""
    tables, found = Tables(model), {}
    for variable, node in enumerate(model.nodes):
        if isinstance(node, ChanceNode) and (size := node.sample_size or default):
            blocks = tables.blocks(node)
            if own := [rows * np.maximum(size * met, 1)[:, None] for _, rows, met in blocks]:
                found[variable] = own
    if not found:
        message = (
            "No table is marked as uncertain. Give sample_size, the number of cases that the "
            "tables are worth, either here or on the nodes."
        )
        raise InputError("no_sample_size", message)
    return found


def _drawn(model: Model, alphas: Mapping[int, list[Array]], rng: np.random.Generator) -> Model:
    nodes = list(model.nodes)
    for variable, blocks in alphas.items():
        first, *links = (normalised(rng.gamma(a) + _FLOOR * a).tolist() for a in blocks)
        node = nodes[variable]
        if isinstance(node, ChanceNode) and node.noisy_max:
            gate = node.noisy_max.model_copy(update={"leak": first[0], "links": links})
            nodes[variable] = node.model_copy(update={"noisy_max": gate})
        else:
            nodes[variable] = node.model_copy(update={"table": first})
    return model.with_tables(nodes)


class _Simulation:
    def __init__(self, model: Model, options: UncertaintyOptions, work: WorkBudget) -> None:
        self._model, self._options, self._work = model, options, work
        self._alphas = _concentrations(model, options.sample_size)
        self._base = base = SelectionProblem(model, options, work, share=_SHARE_OF_A_SEARCH)
        search = base.search(options.top)
        self._claims = {search.optimality}
        searches = affordable(work, 0.6, base.effort) * (search.optimality == "proven")
        self._thorough = searches >= options.draws
        self._estimated = False
        self._policies = FixedPolicies(base.valuer)
        self._shortlist = {sensors: self._mean_net(sensors) for sensors in base.ranked(search)}
        """The sets that are scored in every draw, each with its net value as the tables stand."""
        self._nets: list[dict[Names, float]] = []

    def run(self) -> None:
        draws, work = self._options.draws, self._work
        for draw in range(draws):
            work.check(0.8 * draw / draws, "Drawing tables")
            self._nets.append(self._visit(draw, {}, search=self._thorough or draw < _SCOUTS))
            work.best = self.answer
        for draw, nets in enumerate(self._nets):
            work.check(0.8 + 0.2 * draw / draws, "Valuing late contenders in earlier draws")
            if self._shortlist.keys() - nets.keys():
                self._nets[draw] = self._visit(draw, nets, search=False)

    def _visit(self, draw: int, known: dict[Names, float], *, search: bool) -> dict[Names, float]:
        """Score the shortlist in one draw, and if asked look for a better set there."""
        options, catalogue = self._options, self._base.catalogue
        rng = np.random.default_rng([options.seed, _STREAM, draw])
        model = _drawn(self._model, self._alphas, rng)
        selection = SelectionProblem(model, options, self._work, share=_SHARE_OF_A_SEARCH)
        scores, nets = PolicyScores(self._policies, selection.valuer, rng), dict(known)

        def score(sensors: Names) -> float:
            if sensors not in nets:
                self._work.check()
                gross = scores.gross(mask := catalogue.mask(sensors))
                self._estimated |= gross.method != "exact"
                nets[sensors] = catalogue.net(gross.gross, catalogue.cost(mask))
            return nets[sensors]

        best = max(map(score, self._shortlist))
        if search:
            self._claims.add(self._challenge(selection, best, scores.lapse(), score))
            winner = leader(nets, self._base.cost, self._base.resolution)
            if (
                nets[winner] > best + self._base.resolution
                and len(self._shortlist) < 3 * options.top
            ):
                self._shortlist[winner] = self._mean_net(winner)
        return nets

    def _challenge(
        self,
        selection: SelectionProblem,
        best: float,
        lapse: float,
        score: Callable[[Names], float],
    ) -> Optimality:
        """Score the sets that could beat `best` in a draw; say whether all of them were.

        A set's own best policy in the draw does at least as well as its fixed one. So the sets are
        taken in the order of the draw's own ranking, until that bound falls below the best score.
        """
        if not self._thorough:
            score(selection.find_best(next(iter(self._shortlist)), thorough=False)[0])
            return "unproven"
        search = selection.search(_MOST_CHALLENGERS, floor=best - lapse)
        self._work.check()
        for mask, estimate in search.ranking:
            if (
                selection.catalogue.net(estimate.gross, selection.catalogue.cost(mask)) + lapse
                < best
            ):
                return search.optimality
            best = max(best, score(tuple(selection.catalogue.named(mask))))
        return search.optimality if len(search.ranking) < _MOST_CHALLENGERS else "unproven"

    def _mean_net(self, sensors: Names) -> float:
        self._estimated |= self._base.estimate(sensors).method != "exact"
        return self._base.net(sensors)

    def answer(self) -> Uncertainty:
        base, draws = self._base, len(self._nets)
        bests = np.array([max(nets.values()) for nets in self._nets])
        # Each draw's sets are in the order of the shortlist, so a tie goes to the higher ranked.
        wins = Counter(
            next(sensors for sensors, net in nets.items() if net >= best - base.resolution)
            for nets, best in zip(self._nets, bests, strict=True)
        )
        prospects = []
        for sensors, net in self._shortlist.items():
            if all(sensors in nets for nets in self._nets):
                own = np.array([nets[sensors] for nets in self._nets])
                prospects.append(
                    SetProspect(
                        sensors=list(sensors),
                        net=net,
                        mean_net=own.mean(),
                        net_range=tuple(np.quantile(own, [0.05, 0.95])),
                        chance_best=wins[sensors] / draws,
                        expected_regret=(bests - own).mean(),
                    )
                )
        favourite = prospects[0]
        safest = min(prospects, key=lambda prospect: prospect.expected_regret)
        prospects.sort(
            key=lambda p: (p not in (favourite, safest), -p.chance_best, p.expected_regret)
        )
        shown = sorted(prospects[: self._options.top], key=lambda p: p.expected_regret)

        notes = []
        if "unproven" in self._claims:
            notes.append("Best means best of a shortlist of sets, so regrets may be understated.")
        if (rest := 1 - sum(prospect.chance_best for prospect in shown)) > 1e-9:
            notes.append(f"Sets that are not listed were best in {percent(rest)} of the draws.")
        if self._estimated:
            notes.append(
                "The sets' values are estimates, whose noise adds a little to the regrets."
            )
        optimality = weakest(self._claims)
        if self._estimated and optimality == "proven":
            optimality = "unproven"
        return Uncertainty(
            summary=self._summary(favourite, safest),
            unit=base.diagram.unit,
            sets=shown,
            draws=draws,
            margin=min(1.96 * 0.5 / math.sqrt(draws), 1),
            uncertain=[self._model.ids[variable] for variable in self._alphas],
            optimality=optimality,
            notes=[*notes, *base.valuer.remarks()],
            cut_short=self._work.cut_short,
        )

    def _summary(self, favourite: SetProspect, safest: SetProspect) -> str:
        def regret(prospect: SetProspect) -> str:
            return worth(prospect.expected_regret, self._base.diagram.unit, estimated=True)

        share = percent(favourite.chance_best)
        sentence = f"The best set stays best in {share} of plausible versions of the tables"
        if favourite.chance_best == 1:
            return f"{sentence}."
        sentence += f", and choosing it gives up {regret(favourite)} on average."
        if safest is favourite:
            return f"{sentence} No other set gives up less."
        change = swap(self._model, favourite.sensors, safest.sensors)
        return f"{sentence} It is safer to {change}: that gives up {regret(safest)}."
