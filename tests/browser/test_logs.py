import csv

import pytest
from playwright.sync_api import expect

import activefusion_solver as af
from tests.browser.driving import assert_accessible

LOG = """Date;T_bearing;Flow
26.01.2026;78,5;low
12.01.2026;-999;normal
05.01.2026;61,3;normal
"""


def file(name, text, encoding="utf-8"):
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode(encoding)}


def test_a_log_is_settled_replayed_downloaded_and_goes_stale(page, user):
    pump = af.example("pump")
    page.goto(f"/models/{user.create_model(pump.document.as_data())}?tab=time")
    page.get_by_label("A log of readings").set_input_files(file("pump.csv", LOG))
    replay = page.get_by_role("button", name="Replay", exact=True)
    expect(page.get_by_text("The file has no column for the action taken")).to_be_visible()
    expect(replay).to_be_disabled()
    page.get_by_label("Node of column T_bearing").select_option(label="Temperature")
    page.get_by_label("State of T_bearing in range 1").select_option(label="normal")
    page.get_by_label("Threshold 1 of T_bearing").fill("70")
    page.get_by_role("combobox", name="Missing values").fill("-999")
    page.keyboard.press("Enter")
    expect(page.get_by_text("high in 1 row, normal in 1 row")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Usual action for Maintenance").select_option(label="keep running")
    replay.click()
    expect(page.get_by_text("4 steps replayed, from 05.01.2026 to 26.01.2026.")).to_be_visible()
    expect(page.get_by_role("img", name="Belief about Bearing")).to_contain_text("05.01.2026")

    with page.expect_download() as saved:
        page.get_by_role("button", name="CSV", exact=True).click()
    rows = list(csv.DictReader(saved.value.path().read_text("utf-8-sig").splitlines()))
    steps = [{"Temperature": "normal", "Flow": "normal"}, {"Flow": "normal"}, {}]
    steps.append({"Temperature": "high", "Flow": "low"})
    listed = af.track(pump, steps, default_actions={"Maintenance": "keep running"}).steps
    assert [row["time"] for row in rows] == [f"{day:02}.01.2026" for day in (5, 12, 19, 26)]
    assert {row["revision"] for row in rows} == {"1"}
    assert [float(row["P(Bearing=failing)"]) for row in rows] == pytest.approx(
        [step.posteriors["Bearing"]["failing"] for step in listed]
    )

    page.get_by_label("Threshold 1 of T_bearing").fill("80")
    expect(page.get_by_text("Stale. How the log is read has changed")).to_be_visible()
    page.get_by_label("Threshold 1 of T_bearing").fill("70")
    expect(page.get_by_text("Stale.")).to_be_hidden()
    page.locator(".react-flow__node", has_text="Flow").click()
    page.keyboard.press("Delete")
    page.get_by_role("tab", name="Over time").click()
    expect(page.get_by_text("Stale. The model has changed")).to_be_visible()
    expect(page.get_by_text("Choose a node for each unmatched column")).to_be_visible()


def test_a_proposal_survives_a_reload_and_follows_its_data_and_undo(page, user):
    page.goto(f"/models/{user.create_model(af.example('pump').document.as_data())}?tab=learn")
    cases = "Bearing,Oil debris\n" + "good,none\n" * 9 + "worn,some\n" * 3
    upload = page.get_by_label("Spreadsheets of cases")
    upload.set_input_files(file("cases.csv", cases))
    page.get_by_role("button", name="Learn tables").click()
    accept = page.get_by_role("button", name="Accept as a new revision")
    expect(accept).to_be_visible()
    page.reload()
    page.get_by_role("tab", name="Learn").click()
    changes = page.get_by_role("table", name="Changed probabilities")
    expect(changes.get_by_role("row", name="when Bearing is worn")).to_contain_text("3")
    expect(page.get_by_text("No case bears on 1 table row")).to_be_visible()

    accept.click()
    expect(page.get_by_text("Saved as revision 2")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Saved as revision 2")).to_be_hidden()
    expect(accept).to_be_visible()
    upload.set_input_files(file("more.csv", "Bearing\nfailing\n"))
    expect(page.get_by_text("Stale. The data has changed")).to_be_visible()
    expect(accept).to_be_hidden()


def test_a_data_set_takes_an_encoding_and_missing_values(page):
    rows = [f"{'tak' if n % 2 else 'nie'};{n * 7 % 23 if n else 'błąd'}" for n in range(24)]
    page.goto("/data")
    page.get_by_label("Spreadsheets of cases").set_input_files(
        file("cases.csv", "\n".join(["Ból;Tętno", *rows]), "cp1250")
    )
    page.get_by_label("Encoding").select_option("windows-1250")
    expect(page.get_by_label("Cost of Tętno")).to_be_visible()
    page.get_by_role("combobox", name="Hypothesis").click()
    page.get_by_role("option", name="Ból").click()
    build = page.get_by_role("button", name="Build and rank sensors")
    build.click()
    expect(page.get_by_text("list it as a missing value.")).to_be_visible()
    page.get_by_role("combobox", name="Missing values").fill("błąd")
    page.keyboard.press("Enter")
    build.click()
    expect(page.get_by_role("table", name="Ranked sets")).to_be_visible()
