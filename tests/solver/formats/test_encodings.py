"""An assumed encoding is named, and every call that reads a file takes another."""

import random

import pytest

import activefusion_solver as af
from activefusion_solver.formats.text import decoded

NET = 'net {}\nnode a { label = "Łożysko"; states = ("y" "n"); }\npotential (a) { data = (.5 .5); }'
WORDS = ["Röntgen", "µg/L", "°C", "€", "½", "É", "–", "“a”", "x", "5", "\n", ";"]


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text, encoding="cp1250")
        return tmp_path / name

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_the_usual_encodings_are_never_taken_for_each_other(encoding):
    chance = random.Random(0)
    for _ in range(200):
        text = " ".join([*chance.choices(WORDS, k=chance.randrange(4)), "€"])
        assumed = encoding if encoding == "windows-1252" else None
        assert decoded(text.encode(encoding), "It") == (text, assumed)


def test_a_model_file(saved):
    path = saved("pump.net", NET)
    assert "read as windows-1252" in af.load(path).document.import_notes[-1]
    document = af.load(path, encoding="windows-1250").document
    assert (document.nodes[0].label, document.import_notes) == ("Łożysko", [])


def test_sheets_beside_a_json_model(saved, tmp_path):
    af.save(af.load(saved("pump.net", NET), encoding="cp1250"), model := tmp_path / "pump.json")
    costs = saved("costs.csv", "sensor;cost\nŁożysko;12,50 zł")
    with pytest.raises(af.InputError, match=r"encoding taken as windows-1252\), cell"):
        af.with_sensors(model, costs)
    assert af.with_sensors(model, costs, encoding="cp1250").document.nodes[0].sensor.cost == 12.5
    question = {"target": "a", "objective": "information"}
    assert af.voi(model, [], costs=costs, encoding="cp1250", **question).gross == 0


def test_an_item_list(saved):
    path = saved("items.csv", "id\nŁożysko")
    assert "read as windows-1252" in af.Locator(path).summary().notes[0]
    assert af.Locator(path, encoding="cp1250").best == "Łożysko"


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("utf-8", "is not utf-8 text"),
        *((e, "not an encoding") for e in ["polish", "punycode", "hex"]),
    ],
)
def test_an_encoding_that_cannot_be_right_is_refused(saved, encoding, words):
    with pytest.raises(af.InputError, match=words):
        af.load(saved("pump.net", NET), encoding=encoding)
