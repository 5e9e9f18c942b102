"""GeNIe's marks for diagnosis, read and written."""

from xml.etree.ElementTree import fromstring

import pytest

import activefusion_solver as af
from activefusion_solver.formats.writing import write_model
from tests.solver.diagrams import chance
from tests.solver.formats.sample_files import edited, read

RANKED = '"observation" ranked="true"'
LOAD = '<cpt id="Load"'


def offered(model):
    return {name for each in af.select(model).sets for name in each.sensors}


def marked(text, mark):
    nodes = fromstring(text).find("nodes")
    return [(n.get("id"), s.get("id")) for n in nodes for s in n if s.get(mark) == "true"]


@pytest.mark.parametrize("unranked", ['"observation" ranked="false"', '"observation"'])
def test_an_unranked_observation_is_not_offered(unranked):
    model = edited("xdsl", RANKED, unranked, LOAD, f"{LOAD} diagtype={RANKED}")
    assert offered(model) == {"Load"}
    assert (model.nodes[2].sensor.status, model.nodes[2].sensor.cost) == ("excluded", 5)
    assert "'Noise' are not ranked" in " ".join(model.document.import_notes)


def test_a_file_that_ranks_nothing_offers_every_observation():
    assert "Noise" in offered(edited("xdsl", RANKED, '"observation"'))


def test_a_status_changed_in_genie_wins():
    text = write_model(edited("xdsl", RANKED, '"observation" ranked="false"'), "xdsl").text
    assert read(text).nodes[2].sensor.status == "excluded"
    assert (
        read(text.replace('ranked="false"', 'ranked="true"')).nodes[2].sensor.status == "candidate"
    )


def test_fault_and_default_states_are_noted_and_go_back_to_genie():
    changes = [
        '"quiet"',
        '"quiet" default="true"',
        ' fault="true"',
        "",
        '"ok"',
        '"ok" fault="true"',
    ]
    model = edited("xdsl", *changes)
    assert model.nodes[2].note == "Default state: 'quiet'."
    assert "default states of 'Noise'" in " ".join(model.document.import_notes)
    text = write_model(model, "xdsl").text
    assert marked(text, "default") == [("Noise", "quiet")]
    assert marked(text, "fault") == [("Wear", "ok")]
    assert [node.note for node in read(text).nodes] == [node.note for node in model.nodes]
    moved = text.replace(' fault="true"', "").replace('"worn"', '"worn" fault="true"')
    assert read(moved).nodes[0].note == "Fault: 'worn'."


def test_every_target_gets_fault_states():
    nodes = [
        chance("Seal", [], [[0.6, 0.4]], ["leaks badly", "OK"]),
        chance("Shaft", [], [[0.1, 0.7, 0.2]], ["bent", "straight", "cracked"]),
    ]
    text, notes = write_model(af.load({"nodes": nodes, "targets": ["Seal", "Shaft"]}), "xdsl")
    assert marked(text, "fault") == [
        ("Seal", "leaks_badly"),
        ("Shaft", "bent"),
        ("Shaft", "cracked"),
    ]
    assert "GeNIe needs fault states" in " ".join(notes)
