import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.learning_problems import PROBLEMS, as_csv
from tests.browser.driving import assert_accessible


def file(name, content):
    return {"name": name, "mimeType": "text/csv", "buffer": content}


def test_the_layout_of_a_file_is_still_explained_after_an_upload(page):
    page.goto("/data")
    layouts = page.get_by_role("region", name="How to lay out a file")
    example = layouts.locator("pre", has_text="scenario,sensor,impact").inner_text()
    page.get_by_label("Spreadsheets of cases").set_input_files(file("leaks.csv", example.encode()))
    expect(page.get_by_role("button", name="Find the best sites")).to_be_visible()
    page.get_by_role("link", name="Data sets").click()
    expect(page.get_by_role("link", name="leaks", exact=False).first).to_be_visible()
    expect(layouts).to_contain_text("A row for each case")
    assert_accessible(page)


def test_from_a_spreadsheet_to_ranked_sensors(page):
    cases = b"Ill,Scan,Mood\n" + b"yes,+,up\nyes,+,down\nno,-,up\nno,-,down\n" * 10
    page.goto("/data")
    page.get_by_label("Spreadsheets of cases").set_input_files(file("clinic.csv", cases))
    page.get_by_role("combobox", name="Hypothesis").click()
    page.get_by_role("option", name="Ill").click()
    costs = file("costs.csv", b"test,cost\nScan,12.5\nMood,1")
    page.get_by_label("columns sensor and cost").set_input_files(costs)
    expect(page.get_by_label("Cost of Scan")).to_have_value("12.5")
    page.get_by_role("switch", name="its own payoffs").check()
    page.get_by_label("Name of action 2").fill("Treat")
    assert_accessible(page)
    page.get_by_role("button", name="Build and rank sensors").click()

    best = page.get_by_role("table", name="Ranked sets").get_by_role("row").nth(1)
    expect(best).to_contain_text("Scan")
    expect(best).not_to_contain_text("Mood")


def test_matching_learning_and_accepting_tables(page, user):
    problem = PROBLEMS["Stuck"](np.random.default_rng(2))
    labelled, log = problem.sources.values()
    odd = as_csv(log[:400]).replace(b"X20", b"last", 1).replace(b"s1\n", b"on\n")
    model = user.create_model(problem.document)
    page.goto(f"/models/{model}")
    page.get_by_role("tab", name="Learn").click()
    files = [file("cases.csv", as_csv(labelled)), file("log.csv", odd)]
    page.get_by_label("Spreadsheets of cases").set_input_files(files)

    learn = page.get_by_role("button", name="Learn tables")
    page.get_by_label("Node of column last").select_option(label="X20")
    expect(page.get_by_text("'on' is not a state of 'X20'")).to_be_visible()
    expect(learn).to_be_disabled()
    assert_accessible(page)
    page.get_by_label("State of last for “on”").select_option(label="s1")
    learn.click()

    expect(page.get_by_role("img", name="stability of log")).to_contain_text("Chosen")
    expect(page.get_by_role("alert").filter(has_text="vary together")).to_be_visible()
    expect(page.get_by_role("table", name="Changed probabilities")).to_contain_text("50%")
    assert_accessible(page)
    assert user.get(f"/api/models/{model}/").json()["revision"] == 1

    page.get_by_role("button", name="Accept as a new revision").click()
    expect(page.get_by_text("Saved as revision 2")).to_be_visible()
    [revision, _] = user.get(f"/api/models/{model}/revisions/").json()["results"]
    assert revision["name"] == "Learned from cases, log"
    [job] = [job for job in user.get("/api/jobs/").json()["results"] if job["analysis"] == "learn"]
    learned = user.get(f"/api/jobs/{job['id']}/").json()["result"]["model"]["nodes"][20]
    stored = user.get(f"/api/models/{model}/").json()["document"]["nodes"][20]
    assert np.array(stored["table"]) == pytest.approx(np.array(learned["table"]))
    assert stored["sample_size"] == learned["sample_size"] > 20
