import gzip
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

import activefusion_solver as af
from tests.solver.formats.sample_files import FORMATS, SAMPLES, read, sample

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
    settings.JSON_LIMIT = 2**20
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
