import json

from django.core.files.uploadedfile import SimpleUploadedFile

import activefusion_solver as af
from tests.server.samples import store

LOG = "Date,Tępo\n2026-01-26,78\n2026-01-12,61\n2026-01-05,64\n".encode("cp1250")
OPTIONS = {
    "columns": {"Tępo": "Temperature"},
    "thresholds": {"Tępo": ["normal", 70, "high"]},
    "default_actions": {"Maintenance": "keep running"},
}


def test_a_log_is_previewed_and_then_replayed_with_the_answers(api, work):
    model = store(api, af.example("pump").document.as_data())

    def post(path, **fields):
        form = {"model": model, "file": SimpleUploadedFile("log.csv", LOG), **fields}
        return api.post(f"/api/runs/replay/{path}", form, format="multipart")

    asked = post("preview/").json()["log"]
    assert (asked["assumed_encoding"], asked["step_length"]) == ("windows-1252", "1 week")
    assert [flaw["code"] for flaw in post("").json()["flaws"]] == [
        "unknown_column",
        "missing_action",
    ]
    for bad in ("{", "[]", '{"step_length": "often"}', '{"step": 1}'):
        assert post("", options=bad).status_code == 400

    job = post("", options=json.dumps(OPTIONS), encoding="windows-1250").json()
    work()
    result = api.get(f"/api/jobs/{job['id']}/").json()["result"]
    assert result["times"] == ["2026-01-05", "2026-01-12", "2026-01-19", "2026-01-26"]
    assert list(result["steps"][0]["posteriors"]) == ["Bearing", "Cavitation"]
