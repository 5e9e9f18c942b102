"""A program that knows only the arcs in an export solves the problem that ActiveFusion does."""

import re

import pyagrum as gum
import pytest

import activefusion_solver as af
from activefusion_solver.formats import information
from activefusion_solver.formats.reading import read_model
from activefusion_solver.formats.writing import write_model
from tests import oracle
from tests.oracle.agrum import as_pyagrum
from tests.shared_files import FAULTS, needs_shared
from tests.solver.diagrams import chance, decision, utility


def limid_value(diagram):
    inference = gum.ShaferShenoyLIMIDInference(diagram)
    inference.makeInference()
    return inference.MEU()["mean"]


def exported_value(document, folder):
    af.save(document, path := folder / "model.bifxml")
    return limid_value(gum.loadID(str(path)))


def random_diagram(seed):
    """Sensors with arcs into decisions, one installed in every other diagram, and a constant."""
    document = oracle.random_diagram(seed, decisions=2 + seed % 2, constraints=False)
    for node in document["nodes"]:
        if node["id"] == "S1" and seed % 4 < 2:
            node["sensor"]["status"] = "installed"
    document["nodes"].append(utility("Bonus", [], [7]))
    return document


def alarm(accuracy=0.9):
    """Inspecting costs too much to serve as a signal, so Repair has to remember the alarm."""
    return {
        "nodes": [
            chance("Fault", [], [[0.5, 0.5]]),
            chance("Alarm", ["Fault"], [[accuracy, 1 - accuracy], [1 - accuracy, accuracy]]),
            chance("Weather", [], [[0.3, 0.7]]),
            decision("Inspect", ["Alarm", "Weather"]),
            decision("Repair", ["Inspect"]),
            utility("Fee", ["Inspect"], [-100, 0]),
            utility("Payoff", ["Fault", "Repair"], [100, 0, 0, 100]),
        ]
    }


def note_on_import(document, folder):
    """Have pyAgrum write the diagram with its drawn arcs alone."""
    as_pyagrum(document).saveBIFXML(str(path := folder / "drawn.bifxml"))
    return af.load(path).document.import_notes[0]


def named_arcs(note):
    return re.findall(r"'(\w+)' → '(\w+)'", note)


@needs_shared
def test_the_remembered_alarm(tmp_path):
    assert exported_value(FAULTS / "remembered_alarm.json", tmp_path) == pytest.approx(90)


@pytest.mark.parametrize("seed", range(30))
def test_pyagrum_finds_the_same_value(seed, tmp_path):
    document = random_diagram(seed)
    assert exported_value(document, tmp_path) == pytest.approx(oracle.expected_utility(document))


@pytest.mark.parametrize("format", ["net", "xdsl"])
@pytest.mark.parametrize("seed", range(8))
def test_the_other_formats_hold_the_same_arcs(seed, format):
    document = random_diagram(seed)
    text = write_model(af.load(document), format).text
    bare = re.sub(r'activefusion = .*|<property id="activefusion">.*', "", text)
    filed = read_model(bare.encode()).as_data()
    filed["nodes"] = [node for node in filed["nodes"] if node["id"] != "Bonus"]
    assert limid_value(as_pyagrum(filed)) + 7 == pytest.approx(oracle.expected_utility(document))
    copy = read_model(text.encode())
    assert [node.parents for node in copy.nodes] == [node["parents"] for node in document["nodes"]]
    assert "do not change the answer" in copy.import_notes[0]


@pytest.mark.parametrize("seed", range(10))
def test_a_decision_that_knows_too_much_gets_the_arcs_that_matter(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(information, "MAX_TABLE_CELLS", 1)
    document = random_diagram(seed)
    assert exported_value(document, tmp_path) == pytest.approx(oracle.expected_utility(document))


def test_arcs_edited_elsewhere_are_kept():
    text = write_model(af.load(alarm()), "net").text
    edited = read_model(text.replace("(Inspect | Alarm Weather)", "(Inspect | Weather)").encode())
    assert "Alarm" in edited.nodes[4].parents
    assert af.solve(edited).expected_utility == pytest.approx(90)


def test_an_import_names_the_arcs_that_change_the_answer(tmp_path):
    assert named_arcs(note_on_import(alarm(), tmp_path)) == [("Alarm", "Repair")]
    assert "do not change the answer" in note_on_import(alarm(accuracy=0.5), tmp_path)


@pytest.mark.parametrize("seed", [149, 167, 176, 199, 211, 277])
def test_with_the_named_arcs_pyagrum_agrees(seed, tmp_path):
    """With the drawn arcs alone, pyAgrum finds less in each of these diagrams."""
    document = random_diagram(seed)
    document["nodes"].pop()
    nodes = {node["id"]: node for node in document["nodes"]}
    for node in nodes.values():
        node.pop("sensor", None)
    model = af.load(document)
    best = pytest.approx(oracle.expected_utility(document))
    assert limid_value(as_pyagrum(document)) != best
    drawn = {name: node["parents"] for name, node in nodes.items()}
    for tail, head in named_arcs(information.no_forgetting_note(model, drawn)):
        nodes[head]["parents"].append(tail)
    assert limid_value(as_pyagrum(document)) == best


def test_a_large_diagram_is_judged_by_its_arcs_alone(tmp_path):
    document = alarm()
    document["nodes"] += [chance(f"Other{number}", [], [[0.5, 0.5]]) for number in range(30)]
    note = note_on_import(document, tmp_path)
    assert ("may rely" in note, named_arcs(note)) == (True, [("Alarm", "Repair")])
