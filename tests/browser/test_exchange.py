"""Files in and out through the page."""

from playwright.sync_api import expect

import activefusion_solver as af
from tests.browser.driving import assert_accessible
from tests.browser.editing import Editor, chance, pump
from tests.solver.formats.sample_files import SAMPLES, sample
from tests.solver.formats.test_drawn_tests import clinic, drawn

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  for (const type of ["dragenter", "drop"]) {
    window.dispatchEvent(new DragEvent(type, {dataTransfer, cancelable: true}));
  }
}"""


def test_a_dropped_file_is_drawn_given_sensors_and_exported(page, tmp_path):
    page.goto("/library")
    expect(page.get_by_role("button", name="Import").first).to_be_visible()
    page.evaluate(DROP, ["pump.bifxml", sample("bifxml")])
    expect(page.get_by_text("percentages of 'Load'")).to_be_visible()
    expect(page.locator("[data-node]")).to_have_count(5)

    page.get_by_role("tab", name="Sensors").click()
    page.get_by_role("button", name="Paste catalogue").click()
    cells = page.get_by_label("Cells copied from a spreadsheet")
    cells.fill("sensor\tcost\nNoice\t2")
    expect(page.get_by_role("dialog")).to_contain_text("Did you mean 'Noise'?")
    cells.fill("Sensor\tCost\tSensitivity\tSpecificity\nnoise\t2,5\nProbe\t5\t90%\t80%")
    expect(page.get_by_role("table", name="What will change")).to_contain_text(
        "ProbeNew5Bearing wear90%80%"
    )
    assert_accessible(page)
    page.get_by_role("button", name="Apply 2 sensors").click()

    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="GeNIe").first.click()
    download.value.save_as(path := tmp_path / download.value.suggested_filename)
    assert path.name == "pump.xdsl"
    costs = {
        node.id: node.sensor.cost for node in af.load(path).nodes if getattr(node, "sensor", 0)
    }
    assert costs == {"Noise": 2.5, "Probe": 5}


def test_an_export_comes_back_with_the_question_that_was_asked(page, user, tmp_path):
    nodes = [
        chance("Is ill?", table=[[0.3, 0.7]]),
        chance("Fever", ["Is ill?"], [[0.9, 0.1], [0.2, 0.8]], y=120, sensor={"cost": 2}),
    ]
    editor = Editor(page, user).open({"name": "Ward", "nodes": nodes})
    editor.button("Choose a target and its sensors").click()
    editor.dialog.get_by_role("combobox", name="Target").click()
    page.get_by_role("option", name="Is ill?").click()
    editor.dialog.get_by_role("textbox", name="Worth if right").fill("100")
    editor.button("Rank the sensors").click()
    # A guess is right 70 times in 100, and 0.3 * 90 + 0.7 * 80 = 83 times with the reading.
    results = page.get_by_role("tabpanel", name="Results")
    expect(results).to_contain_text("Net value11")

    editor.button("Export").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="HUGIN").first.click()
    expect(page.get_by_text("The question is kept for an import")).to_be_visible()
    download.value.save_as(path := tmp_path / "ward.net")
    page.goto("/library")
    expect(page.get_by_role("button", name="Import").first).to_be_visible()
    page.evaluate(DROP, ["ward.net", path.read_text(encoding="utf-8")])
    editor.button("Solve").click()
    expect(results).to_contain_text("Net value11")


def test_among_several_files_a_bad_one_fails_alone(page, user, tmp_path):
    (bad := tmp_path / "cut.net").write_text(sample("net")[:300])
    page.goto("/library")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Import").first.click()
    chooser.value.set_files([bad, *(SAMPLES / f"pump.{part}" for part in ("uai", "id", "pvo"))])
    dialog = page.get_by_role("dialog", name="Imported 1 model")
    expect(dialog.get_by_role("alert")).to_contain_text("Line 6")
    assert_accessible(page)
    assert [model["name"] for model in user.get("/api/models/").json()["results"]] == ["pump"]


def test_import_asks_about_an_encoding_and_takes_a_collection(page, user, tmp_path):
    def choose(path):
        page.goto("/library")
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Import", exact=True).click()
        chooser.value.set_files(path)

    polish = sample("net").replace("Bearing wear", "Zużycie łożyska")
    (path := tmp_path / "pompa.net").write_bytes(polish.encode("cp1250"))
    choose(path)
    dialog = page.get_by_role("dialog", name="Check the letters")
    expect(dialog).to_contain_text("Zu¿ycie")
    assert user.get("/api/models/").json()["results"] == []
    dialog.get_by_label("Encoding").select_option("windows-1250")
    expect(dialog).to_contain_text("Zużycie · łożyska")
    assert_accessible(page)
    dialog.get_by_role("button", name="Import pompa.net").dblclick()
    expect(page.locator("[data-node='Wear']")).to_contain_text("Zużycie")
    [model] = user.get("/api/models/").json()["results"]

    collection = user.post("/api/collections/", json={"name": "Pompy"}).json()["id"]
    user.patch(f"/api/models/{model['id']}/", json={"collection": collection})
    archive = user.get(f"/api/collections/{collection}/archive/").content
    user.delete(f"/api/collections/{collection}/")
    (path := tmp_path / "pompy.zip").write_bytes(archive)
    choose(path)
    expect(page.get_by_role("heading", name="Pompy")).to_be_visible()
    page.get_by_role("link", name="pompa").click()
    page.get_by_role("button", name="History").click()
    expect(page.get_by_role("dialog")).to_contain_text("imported, credited to")


def test_marked_nodes_are_valued_before_the_second_decision(page, user):
    """Waiting costs 80. Knowing the fault, repair is paid one time in ten, so it saves 70."""
    document = pump()
    del document["nodes"][1]["sensor"]
    document["nodes"][2]["parents"] = ["Load"]
    document["nodes"][1] |= {"label": "Shaking", "parents": ["Load"]}
    document["nodes"].append({"id": "Load", "kind": "decision", "states": ["low", "high"]})
    editor = Editor(page, user).open(document)
    editor.button("Solve").click()
    editor.button("Mark sensors").click()
    editor.grid("Costs").get_by_role("gridcell").first.click()
    editor.paste("1\n2")
    expect(editor.dialog).to_contain_text("2 sensors")
    assert_accessible(page)
    editor.button("Rank the sensors").click()
    results = page.get_by_role("tabpanel", name="Results")
    expect(results).to_contain_text("'Vibration' (Shaking) cannot be read before 'Load'")
    results.get_by_label("Read sensors before").select_option(label="Decision 2: Action")
    editor.button("Rank sets").click()
    expect(results).to_contain_text("Net value68")


def test_tests_drawn_as_decisions_become_sensors_in_one_undoable_click(page, user):
    source = clinic(drawn("Scan") + drawn("Biopsy"), ["Scan", "Biopsy"], name="Clinic")
    editor = Editor(page, user).open(source)
    nodes = page.locator("[data-node]")
    page.get_by_role("tab", name="Sensors").click()
    offer = editor.button("Turn them into sensors")
    expect(page.get_by_text("“Do Scan” and “Do Biopsy” are tests")).to_be_visible()
    offer.click()
    expect(nodes).to_have_count(6)
    expect(page.get_by_role("tabpanel", name="Sensors")).to_contain_text("Biopsy")
    expect(offer).to_be_hidden()
    page.wait_for_timeout(600)
    page.get_by_role("button", name="Undo").click()
    expect(nodes).to_have_count(10)
    expect(offer).to_be_visible()
