"""The Results tab, against the library's own numbers."""

import csv
import re

import pytest
from playwright.sync_api import expect

import activefusion_solver as af
from activefusion_solver.examples.generators import independent_sensors, leaks
from tests.browser.driving import assert_accessible
from tests.solver.explanation.problems import ALARM


def solve(page, user, document):
    model = user.create_model(document)
    page.goto(f"/models/{model}")
    page.get_by_role("button", name="Solve").click()
    return model


def show(page, view):
    page.get_by_role("radiogroup", name="View").get_by_text(view, exact=True).click()


def table(page, name):
    return page.get_by_role("table", name=name)


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path().read_text(encoding="utf-8-sig")


def test_from_a_ranking_to_its_reasons(page, user):
    model = af.example("test-panel")
    best, second, *_ = af.select(model).sets
    solve(page, user, model.document.as_data())
    ranking = table(page, "Ranked sets")
    expect(ranking).to_contain_text(f"{best.net:.1f}")
    expect(page.get_by_text("Proven", exact=True)).to_be_visible()
    expect(page.get_by_text(af.select(model).verdict)).to_be_visible()
    expect(page.locator("[data-lit]")).to_have_count(len(best.sensors))
    assert_accessible(page)

    ranking.get_by_role("row").filter(has_text=f"{second.net:.1f}").get_by_role("button").press(
        "Enter"
    )
    expect(page.locator("[data-lit]")).to_have_count(len(second.sensors))
    ranking.get_by_role("button", name="Explain").click()
    expect(page.get_by_text(af.explain(model, second.sensors).summary)).to_be_visible()

    show(page, "Compare")
    for sensor in ("CRP", "Bilirubin"):
        page.get_by_role("checkbox", name=f"{sensor} in Today").check()
    gain = second.net - af.voi(model, ["CRP", "Bilirubin"]).net
    expect(table(page, "Sets side by side")).to_contain_text(f"+{gain:.1f}")

    show(page, "Frontier")
    slider = page.get_by_role("slider", name="Spending to try")
    slider.press("Home")
    for _ in range(5):
        slider.press("ArrowRight")
    card = page.locator(".card", has_text="Best within 50")
    expect(card).to_contain_text(f"{af.select(model, budget=50).sets[0].net:.1f}")

    show(page, "Sensitivity")
    page.get_by_role("button", name=re.compile("^Chance that Appendicitis is present")).click()
    expect(page.get_by_text(af.sweep(model, "P(Appendicitis=present)").summary)).to_be_visible()
    page.get_by_role("button", name="Uncertain tables").click()
    page.get_by_label("Draws").fill("10")
    page.get_by_role("button", name="Simulate").click()
    expect(page.get_by_text(af.uncertainty(model, 500, draws=10).summary)).to_be_visible()
    expect(page.get_by_text("policy that is best for the tables as they stand")).to_be_visible()


def test_results_outlive_a_reload_go_stale_and_export_names_as_text(page, user):
    fault, sensor, *rest = ALARM["nodes"]
    name = "=1+1<b>x</b>"
    document = {"name": "<i>Pump</i>", "nodes": [fault, sensor | {"id": name}, *rest]}
    model = solve(page, user, document)
    expect(table(page, "Ranked sets")).to_contain_text(name)

    document["nodes"][1]["sensor"] = {"cost": 15}
    user.put(f"/api/models/{model}/", json={"document": document, "revision": 1}).raise_for_status()
    page.goto(f"/models/{model}?tab=results")
    expect(table(page, "Ranked sets")).to_contain_text("40.00")
    expect(page.get_by_text("Stale. The model has changed")).to_be_visible()
    page.get_by_label("Budget").fill("20")
    page.get_by_role("button", name="Update").click()
    expect(table(page, "Ranked sets")).to_contain_text("30.00")
    expect(page.get_by_text("Stale.")).to_have_count(0)

    first = next(csv.DictReader(downloaded(page, "CSV").splitlines()))
    assert (first["sensors"], float(first["net"])) == (f"'{name}", pytest.approx(30))
    report = downloaded(page, "Download a printable report")
    page.goto("about:blank")  # Otherwise the app goes on polling, under the report's policy.
    page.set_content(report)
    expect(page.get_by_role("heading", level=1)).to_have_text("<i>Pump</i>")
    sections = ["The ranking", "What each budget buys", "Which numbers matter most", "The model"]
    expect(page.get_by_role("heading", level=2)).to_contain_text(sections)
    expect(page.locator("main")).to_contain_text(re.compile("Revision3.*Budget20"))
    expect(page.locator("b, i, script, [src], [href^=http]")).to_have_count(0)


def test_a_long_solve_shows_its_best_so_far_and_can_be_cancelled(page, user):
    page.goto(f"/models/{user.create_model(leaks(0, sensors=60))}?tab=results")
    page.get_by_role("button", name="More options").click()
    page.get_by_role("combobox", name="Search").click()
    page.get_by_role("option", name="Branch and bound").click()
    page.get_by_role("button", name="Rank sets").click()
    expect(page.get_by_text("Best so far")).to_be_visible()
    expect(page.locator(".card")).to_contain_text(re.compile(r"At most [\d.]+ more to gain"))
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Stopped early")).to_be_visible()
    expect(page.get_by_text("Not proven")).to_be_visible()
    expect(page.locator(".card")).to_contain_text("Not provenStopped early")
    expect(page.get_by_text(re.compile(r"it would add at most .+% of perfect"))).to_be_visible()
    expect(page.get_by_role("button", name="Solve again")).to_be_visible()

    show(page, "Why")
    expect(page.locator(".card")).to_contain_text("Not provenStopped early")


def test_a_value_from_the_grid_is_shown_as_bracketed(page, user):
    page.goto(f"/models/{user.create_model(independent_sensors(0, sensors=8))}?tab=results")
    page.get_by_role("button", name="More options").click()
    page.get_by_role("combobox", name="Method").click()
    page.get_by_role("option", name="Bracketed on a grid").click()
    page.get_by_role("button", name="Rank sets").click()
    expect(page.locator(".card")).to_contain_text(re.compile(r"Bracketed ± \S+Proven"))
    expect(page.get_by_text("No other set does better by more than")).to_be_visible()
    expect(page.get_by_text("more to gain")).to_be_hidden()
