import gzip
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

import activefusion_solver as af
from tests.solver.diagrams import chance
from tests.solver.formats.sample_files import FORMATS, SAMPLES, meaning, read, sample

IMPORT = "/api/exchange/import/"


def upload(name, content=None):
    return SimpleUploadedFile(name, sample(name[5:]).encode() if content is None else content)


def imported(api, format):
    companions = {extension: upload(f"pump.{extension}") for extension in ("id", "pvo")}
    answer = api.post(IMPORT, {"file": upload(f"pump.{format}"), **companions}, format="multipart")
    assert answer.status_code == 200, answer.content
    return answer.json()


def stored(api, body):
    return f"/api/models/{api.post('/api/models/', body, format='json').json()['id']}/"


@pytest.mark.parametrize("format", FORMATS)
def test_an_import_is_what_the_library_reads(api, format):
    document = af.load(SAMPLES / f"pump.{format}").document.as_data()
    assert api.get(stored(api, imported(api, format))).json()["document"] == document


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("pump.net", b"", "empty_file"),
        ("pump.net", sample("net").replace("0.1 0.9", "0 0").encode(), "probabilities_do_not"),
        ("pump.bif.gz", gzip.compress(b" " * 2**21), "file_too_large"),
        (str(SAMPLES / "pump.uai"), sample("uai").encode(), "missing_companion"),
    ],
    ids=["empty", "sums", "gzip", "companions are never looked for on the server"],
)
def test_a_bad_file_is_a_400(api, settings, name, content, code):
    settings.UPLOAD_LIMIT = 2**20
    answer = api.post(IMPORT, {"file": upload(name, content)}, format="multipart")
    assert answer.status_code == 400
    assert answer.json()["code"].startswith(code)


def test_a_path_is_no_file(api):
    answer = api.post(IMPORT, {"file": str(SAMPLES / "pump.net")}, format="multipart")
    assert answer.status_code == 400


def test_export_gives_the_revision_asked_for_with_its_notes(api, other):
    body = imported(api, "xdsl")
    path = stored(api, body)
    api.put(path, {"document": body["document"] | {"name": "Météo"}, "revision": 1}, format="json")
    first = api.get(f"{path}export/?to=net&revision=1")
    assert first["Content-Disposition"] == 'attachment; filename="pump.net"'
    assert "full tables" in " ".join(json.loads(first["ActiveFusion-Notes"]))
    assert read(first.getvalue()).nodes[2].sensor.cost == 5
    expanded = read(api.get(f"{path}export/?to=bifxml&expanded=true").getvalue())
    assert (expanded.name, "Buy_Noise" in expanded.ids) == ("Météo", True)
    assert api.get(f"{path}export/?to=dne").status_code == 400
    assert other.get(f"{path}export/").status_code == 404


def test_a_draft_goes_out_and_in_as_json_only(api):
    draft = {"format": "activefusion/1", "nodes": [{"id": "A", "kind": "chance", "states": []}]}
    path = stored(api, {"document": draft})
    assert api.get(f"{path}export/?to=xdsl").status_code == 400
    file = upload("draft.json", api.get(f"{path}export/").getvalue())
    assert api.post(IMPORT, {"file": file}, format="multipart").json() == {"document": draft}


def nearly_too_large(settings):
    """A table of 0 and 1, a deterministic node and a gate: each is far longer in an export."""
    causes = [chance(f"C{number}", [], [[0.5, 0.5]]) for number in range(10)]
    names = [cause["id"] for cause in causes]
    effect = {"kind": "chance", "parents": names, "states": ["a", "b"]}
    gate = {"links": [[[0.3, 0.7], [0, 1]]] * 10, "leak": [0.1, 0.9]}
    effects = [{"table": [[0, 1]] * 1024}, {"outcomes": ["a"] * 1024}, {"noisy_max": gate}]
    effects = [effect | own | {"id": f"E{number}"} for number, own in enumerate(effects)]
    document = {"format": "activefusion/1", "nodes": causes + effects}
    settings.JSON_LIMIT = len(json.dumps({"document": document}, separators=(",", ":")))
    return document


@pytest.mark.parametrize("format", ["json", "xdsl", "net", "bifxml", "bif"])
def test_a_model_at_the_limit_imports_from_its_own_export(api, settings, format):
    document = nearly_too_large(settings)
    content = api.get(f"{stored(api, {'document': document})}export/?to={format}").getvalue()
    assert len(content) > settings.JSON_LIMIT
    fields = {"file": upload(f"large.{format}", content), "store": True}
    answer = api.post(IMPORT, fields, format="multipart")
    assert answer.status_code == 201
    copy = api.get(f"/api/models/{answer.json()['model']}/").json()["document"]
    assert meaning(af.load(copy).document)["nodes"] == meaning(af.load(document).document)["nodes"]


def test_the_answer_to_an_import_is_short_enough_to_post(api, settings):
    path = stored(api, {"document": nearly_too_large(settings)})
    file = upload("large.json", api.get(f"{path}export/").getvalue())
    answer = api.post(IMPORT, {"file": file}, format="multipart").json()
    assert api.post("/api/models/", answer, format="json").status_code == 201


def test_an_assumed_encoding_is_named_and_another_can_be_given(api):
    def read_as(**fields):
        content = sample("net").replace("Bearing wear", "Łożysko").encode("cp1250")
        fields["file"] = upload("pump.net", content)
        answer = api.post(IMPORT, fields, format="multipart")
        label = answer.json()["document"]["nodes"][0]["label"]
        return label, answer.get("ActiveFusion-Assumed-Encoding")

    assert read_as() == ("£o¿ysko", "windows-1252")
    assert read_as(encoding="windows-1250") == ("Łożysko", None)


def test_a_catalogue_is_applied_to_the_document_sent(api):
    def apply(text):
        fields = {"file": upload("list", text), "document": json.dumps(document)}
        return api.post("/api/exchange/catalogue/", fields, format="multipart").json()

    document = imported(api, "net")["document"]
    answer = apply(b"sensor\tcost\nnoise\t2,5")
    assert (answer["updated"], answer["document"]["nodes"][2]["sensor"]) == (
        ["Noise"],
        {"cost": 2.5},
    )
    assert apply(b"sensor\tcost\nNoise\tfree")["message"].startswith("list, cell B2")


def test_an_import_says_if_its_model_is_too_large_to_edit(api, settings):
    def notes():
        fields = {"file": upload("large.json", json.dumps(document).encode()), "store": True}
        return api.post(IMPORT, fields, format="multipart").json()["document"].get("import_notes")

    document = nearly_too_large(settings)
    assert notes() is None
    settings.JSON_LIMIT //= 2
    assert "to edit it, raise ACTIVEFUSION_JSON_MB" in notes()[0]
