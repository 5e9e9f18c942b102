"""Write a policy out as a tree, the likeliest branches first."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from activefusion_solver.fusion.cases import UNKNOWN, Cases, beliefs, blank_cases
from activefusion_solver.fusion.persistence import hypotheses
from activefusion_solver.fusion.planner import Planned
from activefusion_solver.fusion.schema import PlanNode, Posteriors
from activefusion_solver.fusion.situation import Situation
from activefusion_solver.inference.timeline import reading_names
from activefusion_solver.progress import Clock

MAX_DEPTH = 40
_NODES_DESPITE_A_STOP = 200
_BELIEFS_SHOWN = 3
_STATES_SHOWN = 6
_FEWEST_GROWN_AT_ONCE = 16


@dataclass
class _Bud:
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
    branches: list["_Bud"] = field(default_factory=list)


def plan_tree(
    situation: Situation, planned: Planned, max_nodes: int, clock: Clock
) -> tuple[PlanNode, bool]:
    """Return the tree, and whether it is complete."""
    grower = _Grower(situation, planned)
    root = _Bud(blank_cases(situation.network, 1)[0])
    grower.describe([root])
    frontier, room, complete = [root], max_nodes - 1, True
    while frontier := [bud for bud in frontier if bud.variable is not None]:
        if max_nodes - room > _NODES_DESPITE_A_STOP and clock.should_stop():
            return grower.node(root), False
        frontier.sort(key=lambda bud: bud.reach)
        grown: list[_Bud] = []
        for _ in range(min(len(frontier), max(len(frontier) // 2, _FEWEST_GROWN_AT_ONCE))):
            bud = frontier.pop()
            if bud.depth == MAX_DEPTH or np.count_nonzero(bud.forecast) > room - len(grown):
                complete = False
            else:
                grown += grower.branch(bud)
        grower.describe(grown)
        frontier, room = frontier + grown, room - len(grown)
    return grower.node(root), complete


class _Grower:
    def __init__(self, situation: Situation, planned: Planned) -> None:
        self._situation, self._planned, self._network = situation, planned, situation.network
        self._model, self._findings = situation.problem.model, situation.problem.timeline.findings
        self._shown = [self._hypothesis_at(phase.time) for phase in situation.phases]

    def _hypothesis_at(self, time: int) -> list[int]:
        """Return the few nodes whose belief is shown before the stage of that number."""
        outlook, timeline = self._situation.outlook, self._situation.problem.timeline
        shown = hypotheses(self._model) if outlook.stakes is None else outlook.parts[0].events
        if time:
            shown = timeline.hypothesis(timeline.decisions[time:])
        named = [v for v in shown if v < len(self._model.ids) and v not in self._findings]
        return named[:_BELIEFS_SHOWN]

    def branch(self, bud: _Bud) -> list[_Bud]:
        assert bud.variable is not None
        _, results = reading_names(self._model, self._network, bud.variable)
        for state, chance in enumerate(bud.forecast):
            if chance > 0:
                case, read = bud.case.copy(), bud.read | bud.sensor
                case[bud.variable] = state
                reach = bud.reach * chance
                depth, result = bud.depth + 1, results[state]
                bud.branches.append(_Bud(case, read, bud.phase, depth, reach, result, chance))
        return bud.branches

    def describe(self, buds: Sequence[_Bud]) -> None:
        """Settle what each bud does, and what is believed there."""
        if not buds:
            return
        for phase in range(len(self._situation.phases)):
            idle = [bud for bud in buds if bud.variable is None and bud.phase <= phase]
            self._read_in(phase, idle)
            if due := [bud for bud in idle if bud.variable is not None or self._is_last(phase)]:
                self._believe(due, self._shown[phase])
        if leaves := [bud for bud in buds if bud.variable is None]:
            outlook = self._situation.outlook
            for decision, choice in outlook.choices(outlook.given(_cases(leaves))).items():
                for bud, option in zip(leaves, choice.best.tolist(), strict=True):
                    self._act(bud, decision, option)

    def node(self, bud: _Bud) -> PlanNode:
        reads = bud.variable is not None
        return PlanNode(
            result=bud.result,
            probability=bud.probability,
            beliefs=bud.beliefs,
            read=reading_names(self._model, self._network, bud.variable or 0)[0] if reads else None,
            cost=self._situation.market.cost(bud.sensor, bud.read),
            actions=bud.actions,
            branches=[self.node(branch) for branch in bud.branches],
        )

    def _is_last(self, phase: int) -> bool:
        return phase == len(self._situation.phases) - 1

    def _read_in(self, phase: int, buds: Sequence[_Bud]) -> None:
        """Bring each bud to a phase, and settle what it reads on the way there or in it."""
        waiting: dict[int, list[_Bud]] = {}
        for bud in buds:
            bud.phase = phase
            if self._through_opening(bud):
                waiting.setdefault(bud.read, []).append(bud)
        for read, own in waiting.items():
            for rows, sensors in self._planned.policy.orders(_cases(own), read, phase):
                for row in rows.tolist() if sensors else ():
                    own[row].variable = self._situation.problem.readings[sensors[0]]
                    own[row].sensor = 1 << sensors[0]

    def _through_opening(self, bud: _Bud) -> bool:
        """Make the early decisions that are due; tell whether the opening is over."""
        for event in self._situation.phases[bud.phase].opening:
            if bud.case[event] != UNKNOWN:
                continue
            if event not in self._network.decisions:
                bud.variable = event
                return False
            (option,) = self._planned.policy.decide(event, bud.case[None], bud.read).tolist()
            bud.case[event] = option
            self._act(bud, event, option)
        return True

    def _act(self, bud: _Bud, decision: int, option: int) -> None:
        bud.actions[self._model.ids[decision]] = self._model.states(decision)[option]

    def _believe(self, buds: Sequence[_Bud], shown: Sequence[int]) -> None:
        read = [bud.variable for bud in buds if bud.variable is not None]
        asked = list(dict.fromkeys([*shown, *read]))
        tables = beliefs(self._network, _cases(buds), asked, self._findings)
        found = dict(zip(asked, tables, strict=True))
        for row, bud in enumerate(buds):
            if bud.variable is not None:
                bud.forecast = found[bud.variable][row].tolist()
            for variable in shown:
                belief, states = found[variable][row], self._model.states(variable)
                likeliest = sorted(np.argsort(-belief, kind="stable")[:_STATES_SHOWN].tolist())
                bud.beliefs[self._model.ids[variable]] = {states[s]: belief[s] for s in likeliest}


def _cases(buds: Sequence[_Bud]) -> Cases:
    return np.array([bud.case for bud in buds])
