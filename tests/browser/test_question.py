"""The question is saved with the model, and nothing that answers another one looks current."""

import csv
import json
import re

import pytest
from playwright.sync_api import expect

import activefusion_solver as af
from tests import oracle
from tests.browser.driving import assert_accessible
from tests.browser.editing import Editor
from tests.browser.test_experiments import add_setting, rows
from tests.browser.test_results import downloaded, show, table
from tests.server.experiments.pump import pump

REPORT = "Download a printable report"


def net(document, sensors, **options):
    return oracle.gross(document, sensors, **options) - oracle.cost(document, sensors)


def rename(editor, old, new):
    editor.node(old).click()
    editor.press("Enter", "ControlOrMeta+a")
    editor.type(new)
    expect(editor.node(new)).to_be_visible()


def open_results(page, model):
    page.goto(f"/models/{model}?tab=results")
    return page.get_by_label("Budget").first


def test_one_question_reaches_the_model_the_files_and_an_experiment(page, user):
    editor = Editor(page, user)
    budget = open_results(page, user.create_model(pump()))

    budget.fill("1,000")
    show(page, "Frontier")
    expect(page.get_by_role("alert").filter(has_text="Budget: ")).to_be_visible()
    editor.button(REPORT).click()
    expect(page.get_by_role("alert").filter(has_text="Budget: ")).to_have_count(2)
    assert "question" not in editor.stored()["document"]
    assert user.get("/api/jobs/").json()["count"] == 0

    budget.fill("10")
    editor.canvas.get_by_role("button", name="Heat is low").click()
    editor.button("Rank sets").click()
    question = {"evidence": {"Heat": "low"}, "budget": 10}
    best = oracle.ranking(pump(), **question)[0]
    expect(table(page, "Ranked sets")).to_contain_text(f"{best['net']:.2f}")
    stored = editor.stored()
    assert stored["document"]["question"] == question
    assert af.select(stored["document"]).sets[0].net == pytest.approx(best["net"])

    page.get_by_role("tab", name="Plan").click()
    editor.button("Make a plan").click()
    expect(page.get_by_role("region", name="Plan tree")).to_be_visible()
    editor.canvas.get_by_role("button", name="Heat is low").click()
    page.evaluate("window.print = () => {}")
    editor.button("Print as shown").click()
    asked = "Findings: Heat is low · Budget: 10"
    expect(page.locator(".plan-on-paper")).to_contain_text(
        re.compile(f"Stale.*Revision {stored['revision']} · {asked}")
    )
    row = next(csv.DictReader(downloaded(page, "CSV").splitlines()))
    assert (row["revision"], row["question"]) == (str(stored["revision"]), asked)
    assert row["caveat"].startswith("Stale")

    editor.button("Undo: Take back a finding").click()
    expect(page.get_by_role("status").filter(has_text="Stale")).to_have_count(0)
    page.get_by_role("button", name="Actions for").click()
    page.get_by_role("menuitem", name="New experiment").click()
    expect(page.get_by_role("note")).to_contain_text(asked)
    add_setting(page, "A probability").get_by_label("Values").fill("30%")
    editor.button("Start the experiment").click()
    varied = oracle.ranking(pump(0.3), **question)[0]
    expect(rows(page)).to_contain_text([f"{varied['net']:.2f}"])
    expect(page.get_by_role("note")).to_contain_text(asked)

    user.delete(f"/api/models/{stored['id']}/").raise_for_status()
    user.delete(f"/api/bin/{stored['id']}/").raise_for_status()
    page.reload()
    expect(page.get_by_text("1 job: 1 erased with their model")).to_be_visible()


def test_sets_and_sweeps_survive_a_rename_and_the_report_defends_the_best(page, user):
    document = pump(vibration=15) | {"exclusive": [["Vibration", "Heat"]]}
    editor = Editor(page, user)
    open_results(page, user.create_model(document))
    editor.button("Rank sets").click()
    best = oracle.ranking(document)[0]
    assert best["sensors"] == ["Heat"]
    expect(page.locator("[data-lit]")).to_have_count(1)

    show(page, "Sensitivity")
    page.get_by_role(
        "button", name=re.compile("^Chance that Heat is high when Fault is yes")
    ).click()
    expect(table(page, "Where each set is best")).to_be_visible()
    show(page, "Compare")
    page.get_by_role("checkbox", name="Vibration in Today").check()
    rename(editor, "Vibration", "Shaking")
    rename(editor, "Heat", "Warmth")
    page.get_by_role("tab", name="Results").click()
    expect(page.get_by_role("checkbox", name="Shaking in Today")).to_be_checked()
    expect(page.get_by_role("checkbox", name="Warmth in Set A")).to_be_checked()

    page.get_by_role("checkbox", name="Shaking in Set A").check()
    verdicts = table(page, "Sets side by side").get_by_role("row", name="Constraints")
    expect(verdicts.get_by_role("cell")).to_have_text(["Met", re.compile("Not allowed.*Warmth")])
    assert_accessible(page)

    show(page, "Sensitivity")
    editor.button("Vary one number").click()
    editor.button("Sweep").click()
    expect(page.get_by_role("img", name=re.compile("against Chance that Warmth"))).to_be_visible()

    show(page, "Frontier")
    page.get_by_role("slider", name="Spending to try").press("Home")
    expect(page.locator("[data-lit]")).to_have_count(0)
    report = page.context.new_page()
    report.set_content(downloaded(page, REPORT))
    expect(report.get_by_role("heading", level=2).first).to_have_text("The question")
    card = report.locator("section", has_text="Recommendation").locator(".card")
    expect(card).to_contain_text(re.compile(f"Best set.*Proven.*Warmth.*{best['net']:.2f}"))
    gain = best["net"] - net(document, ["Vibration"])
    expect(table(report, "Against current practice")).to_contain_text(f"+{gain:.2f}")
    report.close()

    show(page, "Compare")
    sides = table(page, "Sets side by side")
    today = f"{net(document, ['Vibration']):.2f}"
    expect(sides).to_contain_text(today)
    page.route("**/api/models/*/", lambda route: route.abort())
    editor.node("Fault").click()
    editor.press("Delete")
    page.get_by_role("tab", name="Results").click()
    expect(page.get_by_text("The sets will be valued once your edits are saved")).to_be_visible()
    expect(sides).not_to_contain_text(today)


def test_a_viewer_on_a_phone_keeps_a_question_of_their_own(served, user, visitors):
    document = pump() | {"question": {"budget": 100}}
    document["nodes"][1]["sensor"] = {"cost": 50, "status": "required"}
    document["nodes"][1]["label"] = "Vibration_at_the_drive_end_bearing_housing"
    model, viewer = user.create_model(document), served.new_user()
    share = {"user": viewer.id, "role": "viewer"}
    user.post(f"/api/models/{model}/shares/", json=share).raise_for_status()
    page = visitors.page(viewer, viewport={"width": 390, "height": 800})

    # This is how release 0.1.0 left a question in the browser.
    page.goto("/library")
    kept = {
        f"activefusion.view.{model}": {"framing": {"evidence": {"Heat": "high"}}},
        f"activefusion.results.{model}": {"view": "why", "limits": {"budget": 60}},
    }
    for key, value in kept.items():
        page.evaluate("([key, text]) => localStorage.setItem(key, text)", [key, json.dumps(value)])
    budget = open_results(page, model)
    expect(page.get_by_role("note")).to_contain_text("Findings: Heat is high · Budget: 60")
    members = table(page, "What each sensor brings")
    expect(members).to_contain_text("required")
    expect(members).not_to_contain_text("overpriced")
    box = members.bounding_box()
    assert box["width"] > 270
    assert box["x"] + box["width"] <= 390
    assert_accessible(page)

    budget.fill("70")
    budget.blur()
    heat = document["nodes"][2]
    heat |= {"id": "Warmth", "identity": "Heat", "states": ["hot", "low"]}
    heat["state_identities"] = {"hot": "high"}
    user.put(f"/api/models/{model}/", json={"document": document, "revision": 1}).raise_for_status()
    open_results(page, model)
    expect(page.get_by_role("note")).to_contain_text("2 · Findings: Warmth is hot · Budget: 70")

    page.get_by_role("button", name="Use the model's").click()
    expect(open_results(page, model)).to_have_value("100")
    expect(page.get_by_text("This question is your own")).to_have_count(0)


def test_results_name_the_rows_that_nobody_has_confirmed(page, user):
    document = pump()
    document["nodes"][1]["unconfirmed"] = [1]
    caveat = "Not confirmed: 1 row of “Vibration”."
    editor = Editor(page, user)
    open_results(page, user.create_model(document))
    editor.button("Rank sets").click()
    expect(page.get_by_role("note")).to_contain_text(re.compile(f"Solved.*{caveat}"))
    assert next(csv.DictReader(downloaded(page, "CSV").splitlines()))["caveat"].startswith(caveat)
    assert caveat in downloaded(page, REPORT)

    editor.button("1 table to confirm").click()
    page.get_by_role("menuitem").click()
    editor.button("Confirm").click()
    page.get_by_role("tab", name="Results").click()
    expect(table(page, "Ranked sets")).to_be_visible()
    expect(page.get_by_text(re.compile("Not confirmed|Stale"))).to_have_count(0)
