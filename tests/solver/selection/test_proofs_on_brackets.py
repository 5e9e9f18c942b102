"""A bracket that overrates a set leaves its doubt in the proof, even once it is made exact."""

import math

import pytest

from activefusion_solver import effort
from activefusion_solver.effort import WorkBudget
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.set_search import SetSearch
from activefusion_solver.search.valuer import Estimate, SetValuer

ONE, BOTH = 0b01, 0b11
EVSI = {0: 0.0, ONE: 5.0, BOTH: 6.0002}
BEST_NET = 5.0002


class TrueNets:
    order = (1,)

    def __call__(self, chosen, free, decided, to_beat):
        return BEST_NET if chosen | free == BOTH else EVSI[ONE]


class Overrating(SetValuer):
    """The required sensor's bracket has its middle above the net value of both sensors."""

    reports_samples, proof_tolerance = True, 1e-4

    def __init__(self, effort_of_both):
        catalogue = SensorCatalogue(("required", "optional"), (0.0, 1.0), mandatory=ONE)
        super().__init__(catalogue, WorkBudget(), 0.005)
        self._efforts = {ONE: 2 * effort.QUICK, BOTH: effort_of_both}

    def evsi(self, sensors):
        return EVSI[sensors]

    def perfect_information(self):
        return Estimate(10.0)

    def effort_of(self, sensors):
        return self._efforts[sensors]

    def quick_value(self, sensors, affordable=effort.QUICK):
        return Estimate(5.0003, 0.0004, "grid") if sensors == ONE else self.computed(sensors)

    def net_bound(self, catalogue, least_net):
        return TrueNets()


@pytest.mark.parametrize("effort_of_both", [2 * effort.QUICK, math.inf])
def test_the_bound_and_the_stated_tolerance_cover_the_best_set(effort_of_both):
    valuer = Overrating(effort_of_both)
    search = SetSearch(valuer, valuer.catalogue, top=1).run()
    search.make_exact()
    missed = BEST_NET - search.board.net_of(search.ranking[0][0])
    assert search.optimality == "proven"
    assert missed <= search.proof_tolerance * valuer.evpi.gross + 1e-9
    assert search.upper_bound >= BEST_NET - 1e-9
