"""A spreadsheet of sensors applied to a model."""

import pytest

import activefusion_solver as af
from activefusion_solver.formats.catalogue import HEADINGS, apply_catalogue
from activefusion_solver.formats.sheets import read_sheet
from tests.solver.formats.sample_files import read, sample


def applied(text, document=None):
    document = document or read(sample("net")).document
    return apply_catalogue(document, read_sheet(text.encode(), "list", HEADINGS))


PASTED = """Pump sensors
Sensor\tCost\tSensitivity\tSpecificity\tSet-up\tSet-up cost\tRequires\tExcludes\tStatus\tMaker
noise\t5 €\t\t\t\t\t\t\tRequired\tAcme
Probe\t12,5 €\t90%\t80%\tCable\t3\tnoise\tOil test
Oil test\t20 €\t0,7\t99%\tcable\t\t\tprobe
"""


def test_a_pasted_catalogue_adds_prices_and_constrains_sensors():
    document, added, updated, notes = applied(PASTED)
    assert (added, updated) == (["Probe", "Oil test"], ["Noise"])
    nodes = {node.id: node for node in document.nodes}
    assert (nodes["Noise"].sensor.cost, nodes["Noise"].sensor.status) == (5, "required")
    assert nodes["Probe"].table == [[0.9, 0.1], [0.2, 0.8]]
    assert nodes["Probe"].sensor.form["cells"] == [["90%", "80%"]]
    assert nodes["Probe"].sensor.requires == ["Noise"]
    assert [setup.model_dump() for setup in document.setups] == [
        {"id": "Cable", "cost": 3, "sensors": ["Probe", "Oil test"]}
    ]
    assert document.exclusive == [["Probe", "Oil test"]]
    assert notes == [
        "A reading of 'positive' is taken to point to 'worn' in 'Wear'.",
        "Columns that were not used: 'Maker'.",
    ]
    assert applied(PASTED, document).document == document


@pytest.mark.parametrize(
    "header",
    [
        "Test name\tUnit cost\tSensitivity %\tSpecificity %",
        "Sensor\tCost per test (£)\tSens.\tSpec.",
        "Sensor ID\tPrice in EUR\tSens%\tSpec. [%]",
        "Test\tCost £ each\tSensitivity*\tSpecificity, %",
    ],
)
def test_headings_as_people_write_them(header):
    clean = applied("sensor,cost,sensitivity,specificity\nProbe,5,90,80")
    assert applied(f"Tests on offer\n{header}\nProbe\t5\t90\t80") == clean


def test_a_new_test_is_worth_what_its_accuracy_says():
    document = applied("test,cost,sens,spec\nProbe,5,90,80").document
    assert af.voi(document, ["Probe"]).net == pytest.approx(40)


def test_a_test_for_some_states_of_another_node():
    text = "sensor,measures,detects,sensitivity,specificity\nGauge,load,mid; high,.9,.6"
    assert applied(text).document.nodes[-1].table == [[0.4, 0.6], [0.9, 0.1], [0.9, 0.1]]


def test_a_group_of_which_one_may_be_used():
    text = "sensor,exclusive,dropout (%)\nNoise,Port 1,0.5\nLoad,port 1,"
    document = applied(text).document
    assert document.exclusive == [["Noise", "Load"]]
    assert document.nodes[2].sensor.dropout == 0.005


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("sensor,cost\nNoice,1", "A2: .* Did you mean 'Noise'"),
        ("sensor,lab fee,sens,spec\nA,5,.9,.9", "B1: is 'lab fee' what each sensor costs"),
        ("sensor,cost €,cost $\nNoise,1,2", "C1: a second column is headed 'cost'"),
        ("sensor,cost\nNoise,1\nTotals,1", "A3: 'Totals' looks like a row of totals"),
        ("sensor,cost\nAct,1", "A2: 'Act' is no chance node"),
        ("sensor,cost\nNoise,1\nnoise,1", "A3: 'Noise' is listed twice"),
        ("sensor,status\nNoise,instaled", "B2: .* Did you mean 'installed'"),
        ("sensor,sens,spec\nA,0.9,\n", "C2: 'A' needs its specificity"),
        ("sensor,sens,spec\nA,0.9,0.9\nB,90,0.9", "B3: 90 is not a chance"),
        ("sensor,sens,spec,measures\nA,0.9,0.9,Load", "which states of 'Load'"),
        ("sensor,sens,spec,measures\nA,0.9,0.9,Rust", "'Rust'.* draw it first"),
        ("sensor,sens,spec,measures\nNoise,0.9,0.9,Wear", "more states or parents"),
        ("sensor,setup\nNoise,Cable", "B2: the set-up 'Cable' has no cost"),
        ("sensor,setup,setup cost\nNoise,A,1\nLoad,A,2", "C3: 'A' has another cost"),
        ("sensor,exclusive\nNoise,Lod", "B2: no other sensor"),
    ],
)
def test_mistakes_name_their_cell(text, words):
    with pytest.raises(af.InputError, match=words):
        applied(text)
