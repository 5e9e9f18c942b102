"""The inspection tutorial in the page: strategies, a replay in hindsight, and a live run."""

from playwright.sync_api import expect

from tests.browser.driving import assert_accessible
from tests.browser.test_logs import file
from tests.browser.test_over_time import open_tab
from tests.served import ROOT

TUTORIAL = (ROOT / "docs/tutorials/inspection-planning.md").read_text(encoding="utf-8")
LOG = TUTORIAL.split("```csv\n")[1].split("```")[0]


def test_the_inspection_tutorial(page, user):
    open_tab(page, user, "pipeline", "time")
    expect(page.get_by_label("Steps to look ahead")).to_have_value("15")
    page.get_by_role("button", name="Plan ahead").click()
    page.get_by_text("Strategies", exact=True).click()
    expect(page.get_by_role("row", name="One step ahead")).to_contain_text("1,638.7")
    expect(page.get_by_role("img", name="Wall: leaking").locator("svg")).to_be_visible()
    assert_accessible(page)

    page.get_by_label("A log of readings").set_input_files(file("pipe.csv", LOG))
    page.get_by_label("Usual action for Work").select_option(label="nothing")
    page.get_by_label("Hindsight").check()
    page.get_by_label("Steps to forecast").fill("3")
    page.get_by_role("button", name="Replay", exact=True).click()
    expect(page.get_by_text("from 2019 to 2026, and 3 steps forecast")).to_be_visible()
    expect(page.get_by_role("row", name="Wall: pitted")).to_contain_text("2019 to 2024")
    expect(page.get_by_role("row", name="Wall: pitted")).to_contain_text("2022")
    expect(page.get_by_role("img", name="Belief about Wall")).to_contain_text("Forecast")
    assert_accessible(page)

    page.get_by_role("button", name="Start a run").click()
    expect(page.get_by_role("note", name="Horizon")).to_contain_text("looks ahead to step 15")
    page.get_by_role("row", name="Coating survey").get_by_role("button", name="damaged").click()
    inspection = page.get_by_role("row", name="In-line inspection")
    expect(inspection).to_contain_text("0 now21.1 later")
    inspection.get_by_role("button", name="shallow").click()
    expect(page.get_by_role("radio", name="recoat")).to_be_checked()
    assert_accessible(page)
