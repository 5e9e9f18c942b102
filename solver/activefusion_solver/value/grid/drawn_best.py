"""Find, for many drawn versions of the CPTs at once, the set whose fixed policy does best in each.

No fixed policy beats the draw's own best one, and splitting on a mesh bounds the value of that. A
few products of matrices give this bound for every set in every draw, and it leaves few to score.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np

from activefusion_solver.effort import WorkBudget
from activefusion_solver.model.tables import Array
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.sets import NO_SENSORS, SensorSet, members, set_of
from activefusion_solver.value.diagram_valuer import DiagramValuer
from activefusion_solver.value.grid.drawn_scores import DrawnScores
from activefusion_solver.value.grid.extent import gains
from activefusion_solver.value.grid.mesh import Mesh, focus_of
from activefusion_solver.value.reduction import DecisionProblem

_MOST_SENSORS = 14
_MOST_OUTCOMES = 2**16
_STEP = {2: 0.15, 3: 0.4}
_OUTCOMES_IN_A_BLOCK = 2**14
"""Of all a block's subsets together. Groups are multiplied exactly up to this, and then split."""
_CELLS_AT_ONCE = 2**21


def has_few_sets(believed: DiagramValuer, catalogue: SensorCatalogue) -> bool:
    """Tell whether the tables of all subsets of each group can be kept for many draws."""
    return catalogue.optional.bit_count() <= _MOST_SENSORS and all(
        _outcomes(problem, catalogue, group) <= _MOST_OUTCOMES
        for problem in believed.problems
        for group in problem.groups.largest
    )


def best_sets(
    scores: DrawnScores, catalogue: SensorCatalogue, to_beat: Array, tie: float, work: WorkBudget
) -> dict[int, tuple[SensorSet, float]] | None:
    """Return the best set and its net value in each draw where that exceeds `to_beat`.

    Of sets within `tie` of each other, the cheaper and then the smaller wins. There is no answer if
    a set that could win has too many readings to be scored.
    """
    sets, bounds = _bounds(scores, catalogue, work)
    prices = np.array([catalogue.cost(own) if catalogue.allows(own) else np.nan for own in sets])
    bounds -= scores.baseline[:, None] + catalogue.priced * prices
    needed, contenders = to_beat + tie, defaultdict[int, dict[SensorSet, float]](dict)
    hopes = (bounds > needed[:, None]).sum(axis=0)
    for place in np.argsort(-hopes, kind="stable")[: np.count_nonzero(hopes)].tolist():
        if len(draws := np.flatnonzero(bounds[:, place] > needed)):
            if not scores.can_score(sets[place]):
                return None
            nets = scores.gross(sets[place], draws) - catalogue.priced * prices[place]
            is_contender = nets > needed[draws]
            for draw, net in zip(draws[is_contender], nets[is_contender], strict=True):
                contenders[int(draw)][sets[place]] = float(net)
                needed[draw] = max(needed[draw], net - tie)
    winners = {}
    for draw, found in contenders.items():
        tied = [sensors for sensors, net in found.items() if net >= needed[draw]]
        winner = min(tied, key=lambda sensors: (catalogue.cost(sensors), sensors.bit_count()))
        winners[draw] = winner, found[winner]
    return winners


def _bounds(
    scores: DrawnScores, catalogue: SensorCatalogue, work: WorkBudget
) -> tuple[list[SensorSet], Array]:
    """Return all sets that hold the required sensors, and a bound [draw, set] on their gains."""
    problem = scores.problem
    mesh = Mesh(focus_of(problem), _STEP[len(problem.groups.prior)])
    pairs = (mesh.points[:, :, None] * mesh.points[:, None, :]).reshape(mesh.states, -1)
    first, *middle, last = _blocks(scores, catalogue)
    fixed, sets = catalogue.required | problem.seen, [catalogue.required]

    def weights_of(block: SensorSet, start: Array) -> Array:
        """Return the weights [draw, subset, point] of a block, and extend the sets by it."""
        subsets, rows = list(_subsets(block & catalogue.optional)), []
        sets[:] = [own | subset for subset in subsets for own in sets]
        for subset in subsets:
            work.check()
            table = start * scores.likelihoods(subset | block & fixed)
            points, weights = mesh.corners(table.reshape(mesh.states, -1))
            places = points.reshape(scores.draws, -1) + mesh.size * np.arange(scores.draws)[:, None]
            rows.append(np.bincount(places.ravel(), weights.ravel(), scores.draws * mesh.size))
        return np.stack([row.reshape(scores.draws, -1) for row in rows], axis=1, dtype=float)

    known = weights_of(first, scores.priors / problem.groups.prior[:, None, None])
    for block in middle:
        known = _combined(mesh, pairs, known, weights_of(block, np.ones(1)), work)
    worth = gains(problem, pairs).reshape(mesh.size, mesh.size)
    bounds = weights_of(last, np.ones(1)) @ worth @ known.swapaxes(1, 2)
    return sets, bounds.reshape(scores.draws, -1)


def _combined(mesh: Mesh, pairs: Array, known: Array, added: Array, work: WorkBudget) -> Array:
    """Return the weights [draw, subset added × subset known, point] of two blocks together."""
    from scipy import sparse  # Only more than two blocks wait for this.

    (points, weights), size = mesh.corners(pairs), mesh.size
    of_added, of_known = np.divmod(np.repeat(np.arange(size**2), mesh.states), size)
    moves = sparse.csr_array(
        (weights.ravel(), (of_known * size + points.ravel(), of_added)), shape=(size**2, size)
    )
    parts, length = [], max(_CELLS_AT_ONCE // (added.shape[1] * size**2), 1)
    for start in range(0, len(known), length):
        work.check()
        some = added[start : start + length]
        transitions = (moves @ some.reshape(-1, size).T).T.reshape(*some.shape, size)
        parts.append(known[start : start + length, None] @ np.ascontiguousarray(transitions))
    return np.concatenate(parts).reshape(len(known), -1, size)


def _blocks(scores: DrawnScores, catalogue: SensorCatalogue) -> list[SensorSet]:
    """Deal the groups into as few blocks as keep small, and two at least."""
    groups = scores.problem.groups
    outcomes = partial(_outcomes, scores.problem, catalogue)
    blocks = [NO_SENSORS, NO_SENSORS]
    for group in sorted(groups.largest, key=outcomes, reverse=True):
        blocks.sort(key=outcomes)
        if blocks[0] and outcomes(blocks[0] | group) > _OUTCOMES_IN_A_BLOCK:
            blocks.append(group)
        else:
            blocks[0] |= group
    blocks[0] |= catalogue.optional & ~groups.relevant
    return sorted(blocks, key=lambda block: (block & catalogue.optional).bit_count())


def _outcomes(problem: DecisionProblem, catalogue: SensorCatalogue, block: SensorSet) -> int:
    """Count the outcomes of all of a block's subsets together."""
    groups, fixed = problem.groups, catalogue.required | problem.seen
    optional = members(block & catalogue.optional & groups.relevant)
    return groups.outcomes(block & fixed) * math.prod(groups.cards[s] + 1 for s in optional)


def _subsets(sensors: SensorSet) -> Iterator[SensorSet]:
    """Yield the larger subsets first, since the tables of the smaller are summed from theirs."""
    for size in range(sensors.bit_count(), -1, -1):
        yield from map(set_of, combinations(members(sensors), size))
