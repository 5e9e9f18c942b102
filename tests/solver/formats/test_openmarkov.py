"""OpenMarkov's criteria, distributions and decision analysis networks arrive whole."""

import pytest

import activefusion_solver as af
from tests.shared_files import CORPUS, PROBLEMS, expected, needs_shared
from tests.solver.formats.sample_files import read

THERAPIES = CORPUS / "pgmx" / "ID-CEA-test-2therapies.pgmx"


def planned(model):
    return af.solve(model).expected_utility + af.plan(model).net


@needs_shared
@pytest.mark.parametrize("name", ["DAN-diabetes.pgmx", "DAN-3-test-problem.pgmx"])
def test_a_network_of_tests_gives_its_published_value(name):
    wanted = expected(PROBLEMS)[name]["solve_plus_plan"]
    assert planned(af.load(PROBLEMS / name)) == pytest.approx(wanted, abs=1e-7)


@needs_shared
def test_costs_with_no_scale_are_not_added_to_effects():
    model = af.load(PROBLEMS / "DAN-decide-test-ce.pgmx")
    weights = [(own.id, own.weight) for own in model.document.criteria]
    assert weights == [("cost", -1), ("effectiveness", None)]
    assert model.nodes[model.index["Result of test"]].sensor.cost == 150
    ratios = [strategy.icer for strategy in af.cost_effectiveness(model).strategies[1:]]
    assert ratios == pytest.approx(expected(PROBLEMS)["DAN-decide-test-ce.pgmx"]["icers"])


@needs_shared
def test_criteria_and_distributions_survive_the_conversion_to_sensors():
    model = af.with_tests_as_sensors(THERAPIES)
    assert [(c.unit, c.weight) for c in model.document.criteria] == [("€", -1), ("QALY", 30000)]
    distributions = {own.id: own.distribution for own in model.written.parameters}
    assert distributions["prevalence"] == "beta(14, 86)"
    assert distributions["cost of therapy 2"] == "gamma(mean=70000, sd=14000)"
    assert model.written.nodes[model.index["Test"]].sensor.cost == "=[Cost of test]"
    wanted = expected(PROBLEMS)["two_therapies.json"]["best_net"]
    assert af.select(model).sets[0].net == pytest.approx(wanted)


@needs_shared
def test_an_asymmetric_network_is_refused_by_its_node():
    with pytest.raises(af.InputError, match="rules out some states of 'Build decision'"):
        af.load(CORPUS / "pgmx" / "DAN-reactor.pgmx")


def one_node(*cells):
    values = "".join(f'<Value distribution="{kind}">{terms}</Value>' for kind, terms in cells)
    states = "".join(f'<State name="{state}"/>' for state in "abc")
    return read(f"""<ProbModelXML><ProbNet type="BayesianNetwork"><Variables>
        <Variable name="X" role="chance"><States>{states}</States></Variable></Variables>
        <Potentials><Potential type="Table"><Variables><Variable name="X"/></Variables>
        <Values>0.2 0.2 0.6</Values><UncertainValues>{values}</UncertainValues>
        </Potential></Potentials></ProbNet></ProbModelXML>""")


def row(model, **values):
    return model.with_parameters({f"X {state}": v for state, v in values.items()}).nodes[0].table[0]


def test_complements_share_what_is_left():
    model = one_node(("Triangular", "0.1 0.35 0.15"), ("Complement", 1), ("Complement", 3))
    assert model.written.parameters[0].distribution == "triangular(0.1, 0.15, 0.35)"
    assert row(model) == pytest.approx([0.2, 0.2, 0.6])
    assert row(model, a=0.6) == pytest.approx([0.6, 0.1, 0.3])


def test_a_dirichlet_row_is_gammas_over_their_sum():
    model = one_node(("Dirichlet", 2), ("Dirichlet", 2), ("Dirichlet", 6))
    assert model.written.parameters[2].distribution == "gamma(shape=6, scale=1)"
    assert row(model) == pytest.approx([0.2, 0.2, 0.6])
    assert row(model, a=12) == pytest.approx([0.6, 0.1, 0.3])


@pytest.mark.parametrize("cell", [("Beta", "-1 2"), ("Beta", "x"), ("Beta", ""), ("Zeta", 1)])
def test_a_bad_distribution_leaves_the_numbers_and_a_note(cell):
    model = one_node(cell, ("Complement", 1), ("Complement", 3))
    assert (model.parameters, row(model)) == ({}, [0.2, 0.2, 0.6])
    assert "'X' are unknown or impossible" in model.document.import_notes[0]
