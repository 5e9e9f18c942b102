"""Write a policy out as a tree, the likeliest branches first."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from activefusion_solver.decision.hypothesis import hypothesis_nodes
from activefusion_solver.decision.timeline import reading_names
from activefusion_solver.effort import WorkBudget
from activefusion_solver.inference.cases import UNKNOWN, Cases, beliefs, blank_cases
from activefusion_solver.plans.planner import Planned
from activefusion_solver.plans.problem import PlanningProblem
from activefusion_solver.plans.schema import PlanNode, Posteriors

MAX_DEPTH = 40
_NODES_DESPITE_A_STOP = 200
_BELIEFS_SHOWN = 3
_STATES_SHOWN = 6
_FEWEST_GROWN_AT_ONCE = 16


@dataclass
class _Branch:
    case: Cases
    read: int = 0
    """The sensors read on the way here."""
    phase: int = 0
    depth: int = 0
    reach: float = 1.0
    result: str | None = None
    probability: float = 1.0
    variable: int | None = None
    """What it reads."""
    sensor: int = 0
    """That as a set; empty if it is seen anyway."""
    forecast: Sequence[float] = ()
    beliefs: Posteriors = field(default_factory=dict)
    actions: dict[str, str] = field(default_factory=dict)
    branches: list["_Branch"] = field(default_factory=list)


def plan_tree(
    planning: PlanningProblem, planned: Planned, max_nodes: int, work: WorkBudget
) -> tuple[PlanNode, bool]:
    """Return the tree, and whether it is complete."""
    writer = _TreeWriter(planning, planned)
    root = _Branch(blank_cases(planning.network, 1)[0])
    writer.describe([root])
    frontier, room, complete = [root], max_nodes - 1, True
    while frontier := [branch for branch in frontier if branch.variable is not None]:
        if max_nodes - room > _NODES_DESPITE_A_STOP and work.should_stop():
            return writer.node(root), False
        frontier.sort(key=lambda branch: branch.reach)
        grown: list[_Branch] = []
        for _ in range(min(len(frontier), max(len(frontier) // 2, _FEWEST_GROWN_AT_ONCE))):
            branch = frontier.pop()
            if branch.depth == MAX_DEPTH or np.count_nonzero(branch.forecast) > room - len(grown):
                complete = False
            else:
                grown += writer.branch(branch)
        writer.describe(grown)
        frontier, room = frontier + grown, room - len(grown)
    return writer.node(root), complete


class _TreeWriter:
    def __init__(self, planning: PlanningProblem, planned: Planned) -> None:
        self._planning, self._planned, self._network = planning, planned, planning.network
        self._model, self._findings = planning.diagram.model, planning.diagram.timeline.findings
        self._shown = [self._hypothesis_at(phase.time) for phase in planning.phases]

    def _hypothesis_at(self, time: int) -> list[int]:
        """Return the few nodes whose belief is shown before the stage of that number."""
        remaining, timeline = self._planning.remaining, self._planning.diagram.timeline
        shown = (
            hypothesis_nodes(self._model) if remaining.stakes is None else remaining.parts[0].events
        )
        if time:
            shown = timeline.hypothesis(timeline.decisions[time:])
        named = [v for v in shown if v < len(self._model.ids) and v not in self._findings]
        return named[:_BELIEFS_SHOWN]

    def branch(self, branch: _Branch) -> list[_Branch]:
        assert branch.variable is not None
        _, results = reading_names(self._model, self._network, branch.variable)
        for state, chance in enumerate(branch.forecast):
            if chance > 0:
                case, read = branch.case.copy(), branch.read | branch.sensor
                case[branch.variable] = state
                reach = branch.reach * chance
                depth, result = branch.depth + 1, results[state]
                branch.branches.append(
                    _Branch(case, read, branch.phase, depth, reach, result, chance)
                )
        return branch.branches

    def describe(self, branches: Sequence[_Branch]) -> None:
        """Settle what each bud does, and what is believed there."""
        if not branches:
            return
        for phase in range(len(self._planning.phases)):
            idle = [
                branch for branch in branches if branch.variable is None and branch.phase <= phase
            ]
            self._read_in(phase, idle)
            if due := [
                branch for branch in idle if branch.variable is not None or self._is_last(phase)
            ]:
                self._believe(due, self._shown[phase])
        if leaves := [branch for branch in branches if branch.variable is None]:
            remaining = self._planning.remaining
            for decision, choice in remaining.choices(remaining.given(_cases(leaves))).items():
                for branch, option in zip(leaves, choice.best.tolist(), strict=True):
                    self._act(branch, decision, option)

    def node(self, branch: _Branch) -> PlanNode:
        reads = branch.variable is not None
        return PlanNode(
            result=branch.result,
            probability=branch.probability,
            beliefs=branch.beliefs,
            read=reading_names(self._model, self._network, branch.variable or 0)[0]
            if reads
            else None,
            cost=self._planning.catalogue.cost(branch.sensor, branch.read),
            actions=branch.actions,
            branches=[self.node(branch) for branch in branch.branches],
        )

    def _is_last(self, phase: int) -> bool:
        return phase == len(self._planning.phases) - 1

    def _read_in(self, phase: int, branches: Sequence[_Branch]) -> None:
        """Bring each bud to a phase, and settle what it reads on the way there or in it."""
        waiting: dict[int, list[_Branch]] = {}
        for branch in branches:
            branch.phase = phase
            if self._through_opening(branch):
                waiting.setdefault(branch.read, []).append(branch)
        for read, own in waiting.items():
            for rows, sensors in self._planned.policy.orders(_cases(own), read, phase):
                for row in rows.tolist() if sensors else ():
                    own[row].variable = self._planning.diagram.readings[sensors[0]]
                    own[row].sensor = 1 << sensors[0]

    def _through_opening(self, branch: _Branch) -> bool:
        """Make the early decisions that are due; tell whether the opening is over."""
        for event in self._planning.phases[branch.phase].opening:
            if branch.case[event] != UNKNOWN:
                continue
            if event not in self._network.decisions:
                branch.variable = event
                return False
            (option,) = self._planned.policy.decide(event, branch.case[None], branch.read).tolist()
            branch.case[event] = option
            self._act(branch, event, option)
        return True

    def _act(self, branch: _Branch, decision: int, option: int) -> None:
        branch.actions[self._model.ids[decision]] = self._model.states(decision)[option]

    def _believe(self, branches: Sequence[_Branch], shown: Sequence[int]) -> None:
        read = [branch.variable for branch in branches if branch.variable is not None]
        asked = list(dict.fromkeys([*shown, *read]))
        tables = beliefs(self._network, _cases(branches), asked, self._findings)
        found = dict(zip(asked, tables, strict=True))
        for row, branch in enumerate(branches):
            if branch.variable is not None:
                branch.forecast = found[branch.variable][row].tolist()
            for variable in shown:
                belief, states = found[variable][row], self._model.states(variable)
                likeliest = sorted(np.argsort(-belief, kind="stable")[:_STATES_SHOWN].tolist())
                branch.beliefs[self._model.ids[variable]] = {
                    states[s]: belief[s] for s in likeliest
                }


def _cases(branches: Sequence[_Branch]) -> Cases:
    return np.array([branch.case for branch in branches])
