"""What is written reads back the same, here and in pyAgrum."""

import gzip
import itertools
import math
import re

import numpy as np
import pyagrum as gum
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import activefusion_solver as af
from activefusion_solver.formats.reading import read_model
from activefusion_solver.formats.writing import write_model
from tests import oracle
from tests.shared_files import CORPUS, needs_shared
from tests.solver.formats.sample_files import meaning

FORMATS = ["json", "xdsl", "net", "bifxml", "bif"]
AWKWARD = ["a b", "a_b", "A b", "<5", ">=7.5", "12", "table", "node", 'say "x"', "50%", "é", "日本"]
AWKWARD += ["a;b", "(x)", "{y}", "//z", "a\\n", " lead", "two\nlines", "\x01", "]]>", "it's", "x"]
names = st.sampled_from(AWKWARD) | st.text(min_size=1, max_size=6).filter(str.strip)


@st.composite
def documents(draw, chance_only):
    """Awkward names, children listed before parents, and tables with no symmetry."""
    ids = draw(st.lists(names, min_size=2, max_size=6, unique=True))
    random = np.random.default_rng(draw(st.integers(0, 999)))
    nodes = []
    for name in ids:
        kind = "chance" if chance_only else draw(st.sampled_from(["chance", "decision", "utility"]))
        parents = [n for n in nodes if n["kind"] != "utility" and random.random() < 0.8][::-1]
        rows = math.prod(len(parent["states"]) for parent in parents)
        node = {"id": name, "kind": kind, "parents": [parent["id"] for parent in parents]}
        node |= {key: draw(st.none() | names) for key in ("label", "note", "identity")}
        if node["label"] == name:
            node["label"] = None
        if kind == "utility":
            node["table"] = random.normal(0, 1e3, rows).tolist()
        else:
            node["states"] = draw(st.lists(names, min_size=1, max_size=3, unique=True))
            node["state_identities"] = {node["states"][0]: draw(names)}
        if kind == "chance":
            node["unconfirmed"] = [rows - 1]
            node["table"] = random.dirichlet([0.3] * len(node["states"]), rows).tolist()
            others = [other["id"] for other in nodes if "sensor" in other]
            if draw(st.booleans()):
                status = draw(st.sampled_from(["candidate", "required", "installed", "excluded"]))
                node["sensor"] = {"cost": random.random(), "status": status, "dropout": 0.1}
                node["sensor"]["requires"] = others[:1]
        nodes.append(node)
    sensors = [node["id"] for node in nodes if "sensor" in node]
    of_kind = {node["kind"]: node["id"] for node in nodes}
    question = {
        "evidence": {node["id"]: node["states"][-1] for node in nodes[:2] if "states" in node},
        "target": of_kind.get("chance"),
        "before": of_kind.get("decision"),
        "baseline": sensors[:1],
    }
    return {
        "name": draw(names),
        "question": question | {"stakes": 2.5, "objective": "decision", "budget": 0, "max_size": 0},
        "nodes": draw(st.permutations(nodes)),
        "setups": [{"id": draw(names), "cost": 2.5, "sensors": sensors}],
        "exclusive": [sensors[:2]],
        "targets": [node["id"] for node in nodes if node["kind"] == "chance"][:2],
    }


def round_trip(document, format):
    return read_model(write_model(af.load(document), format).text.encode())


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=40, derandomize=True, deadline=None)
@given(data=st.data())
def test_any_model_comes_back_the_same(format, data):
    document = af.load(data.draw(documents(chance_only=format == "bif"))).document
    assert meaning(round_trip(document, format)) == meaning(document)


def network(**extras):
    cause = {"id": "Wear", "kind": "chance", "states": ["worn", "ok"], "table": [[0.1, 0.9]]}
    gate = {"links": [[[0.5, 0.3, 0.2], [0, 0, 1]], [[0, 0, 1], [0.2, 0.4, 0.4]]]}
    nodes = [
        cause | {"label": "Wear & <tear>", "note": 'Two\n"lines"', "position": {"x": 90, "y": 40}},
        cause | {"id": "Load", "state_labels": ["Light", "Heavy"], "position": {"x": 9, "y": 70}},
        {"id": "Noise", "kind": "chance", "states": ["loud", "soft", "none"]}
        | {"parents": ["Wear", "Load"], "noisy_max": gate | {"leak": [0.01, 0.04, 0.95]}},
        {"id": "Trip", "kind": "chance", "states": ["yes", "no"], "parents": ["Noise"]}
        | {"outcomes": ["yes", "no", "no"], "sample_size": 40, "locked": True},
    ]
    notes = [{"id": "note-1", "text": "Mind", "position": {"x": 5, "y": 300}}]
    nodes = [node | extras.get(node["id"], {}) for node in nodes]
    return {"name": "Old pump", "description": "For tests.", "nodes": nodes, "notes": notes}


TIMED = {
    "Wear": {"previous": {"parents": ["Wear"], "table": [[1, 0], [0.05, 0.95]]}},
    "Load": {"previous": "same"},
}


@pytest.mark.parametrize("format", FORMATS)
def test_labels_positions_and_time_come_back(format):
    document = af.load(network(**TIMED)).document
    copy = round_trip(document, format)
    assert (copy.name, copy.description, copy.notes) == ("Old pump", "For tests.", document.notes)
    assert copy.nodes[:2] == document.nodes[:2]
    assert copy.nodes[2].noisy_max == document.nodes[2].noisy_max
    assert copy.nodes[3].outcomes == ["yes", "no", "no"]
    assert (copy.nodes[3].sample_size, copy.nodes[3].locked) == (40, True)
    for node, posterior in oracle.posteriors(network()).items():
        assert af.infer(copy).posteriors[node] == pytest.approx(posterior)


def test_xdsl_uses_genies_own_gates_and_time_plate():
    text = write_model(af.load(network(**TIMED)), "xdsl").text
    for mark in ("<noisymax", "<deterministic", 'dynamic="plate"', '<cpt id="Wear" order="1">'):
        assert mark in text


def test_edits_made_elsewhere_win_over_what_was_carried():
    document = network(Wear=TIMED["Wear"] | {"sensor": {"cost": 5}}, Trip={"id": "Trip!"})
    xdsl = write_model(af.load(document), "xdsl").text.replace("<cost>5.0", "<cost>7")
    edited = read_model(xdsl.replace('id="Trip"', 'id="Halt"').encode())
    assert (edited.nodes[0].sensor.cost, edited.nodes[3].id) == (7, "Halt")
    net = write_model(af.load(document), "net").text.replace('"worn" "ok"', '"ok" "worn"')
    edited = read_model(net.encode())
    assert edited.nodes[0].previous is None
    assert "over time of 'Wear' were left out" in edited.import_notes[0]


def test_a_table_edited_elsewhere_is_not_replaced_by_what_it_stood_for():
    plant = {"id": "Plant", "kind": "chance", "states": ["north"], "table": [[1]]}
    document = network()
    document["nodes"].append(plant)
    text = write_model(af.load(document), "bif").text
    text = text.replace("(loud) 1.0, 0.0", "(loud) 0.5, 0.5").replace(
        "table 1.0, 0.0", "table 0.9, 0.1"
    )
    text = re.sub(r"\(ok, ok\).*", "(ok, ok) 0.1, 0.1, 0.8;", text)
    _, _, noise, trip, plant = read_model(text.encode()).nodes
    assert (noise.table[3], trip.table[0], plant.table) == (
        [0.1, 0.1, 0.8],
        [0.5, 0.5],
        [[0.9, 0.1]],
    )


def test_a_question_loses_only_what_was_edited_away():
    question = {"evidence": {"Wear": "worn", "Trip": "no"}, "target": "Noise", "budget": 3}
    text = write_model(af.load(network() | {"question": question}), "net").text
    copy = read_model(text.replace('"worn" "ok"', '"bad" "ok"', 1).encode())
    assert copy.as_data()["question"] == question | {"evidence": {"Trip": "no"}}
    assert "The question named 'Wear'" in " ".join(copy.import_notes)


@needs_shared
@pytest.mark.parametrize("extension", FORMATS)
def test_an_export_ranks_as_its_model_does(extension, tmp_path):
    document = af.load(CORPUS / "bif/hepar2.bif").document.as_data()
    for node in document["nodes"]:
        if node["id"] in ("bilirubin", "fatigue", "alt", "ama"):
            node["sensor"] = {"cost": 1}
    question = {"target": "PBC", "stakes": 1000, "evidence": {"sex": "female"}, "max_size": 2}
    af.save(document | {"question": question}, path := tmp_path / f"liver.{extension}")
    wanted, found = af.select(document, **question).sets, af.select(path).sets
    assert [each.sensors for each in found] == [each.sensors for each in wanted]
    assert [each.net for each in found] == pytest.approx([each.net for each in wanted])


def test_a_file_too_large_to_import_is_not_written():
    with pytest.raises(af.InputError, match="too large to import again"):
        write_model(af.load(network()), "bif", limit=500)


@pytest.mark.parametrize("extension", ["bif", "net", "bifxml"])
def test_pyagrum_reads_what_is_written(extension, tmp_path):
    document = network(
        Trip={"id": 'Trip "50%"', "sensor": {"cost": 1e-7}}, Load={"label": '5" pipe'}
    )
    document |= {"name": "12", "description": 'A "pump" in C:\\'}
    plant = {"id": "Plant", "kind": "chance", "states": ["north"], "parents": ["Wear"]}
    site = {"id": "Site", "kind": "chance", "states": ["in", "out"], "parents": ["Plant", "Load"]}
    document["nodes"] += [plant | {"table": [[1], [1]]}, site | {"table": [[0.2, 0.8], [0.6, 0.4]]}]
    document["nodes"][1]["table"] = [[1e-5, 1 - 1e-5]]
    af.save(document, path := tmp_path / f"pump.{extension}")
    theirs = gum.loadBN(str(path))
    for target in ("Noise", "Site"):
        found = gum.getPosterior(theirs, target=target, evs={"Load": "ok"}).tolist()
        wanted = oracle.posteriors(document, {"Load": "ok"})[target]
        assert found == pytest.approx(list(wanted.values()), abs=1e-6)


@pytest.mark.parametrize("extension", ["bif", "net", "bifxml", "xdsl", "uai"])
def test_what_pyagrum_writes_is_read_as_it_meant_it(extension, tmp_path):
    gum.initRandom(1)
    theirs = gum.fastBN("a[2]->d[2]<-b[3];c[2]->d")
    gum.saveBN(theirs, str(path := tmp_path / f"theirs.{extension}"))
    model = af.load(path)
    ids = {node.label or node.id: node.id for node in model.nodes}
    for states in itertools.product("01", "012", "01"):
        evidence = dict(zip("abc", states, strict=True))
        found = af.infer(model, evidence={ids[n]: s for n, s in evidence.items()}).posteriors
        assert list(found[ids["d"]].values()) == pytest.approx(theirs.cpt("d")[evidence], abs=1e-5)


def test_a_packed_file_is_written_and_read(tmp_path):
    af.save(network(), path := tmp_path / "Pump.XDSL.gz")
    assert b"<smile" in gzip.decompress(path.read_bytes())
    assert af.load(path).ids == ["Wear", "Load", "Noise", "Trip"]


def test_a_refused_save_leaves_the_old_file(tmp_path):
    (path := tmp_path / "old.bif").write_text("old")
    with pytest.raises(af.InputError, match="BIF cannot hold decisions"):
        af.save(af.example("pump"), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
