from playwright.sync_api import expect

from tests.browser.driving import assert_accessible
from tests.server.experiments.pump import pump
from tests.solver import diagrams

MARKUP = "<b>x</b> =1+1"


def tiles(page):
    return page.get_by_role("list", name="Models", exact=True).get_by_role("link")


def choose(page, model, action):
    page.get_by_role("button", name=f"Actions for {model}").click()
    page.get_by_role("menuitem", name=action).click()


def shelf(page, name):
    page.get_by_role("navigation", name="Library").get_by_role("link", name=name).click()


def test_models_are_tagged_found_binned_and_brought_back(page, user):
    user.create_model(pump(name=MARKUP))
    user.create_model(pump(name="Compressor"))
    page.goto("/library")
    choose(page, "Compressor", "Details and tags")
    page.get_by_label("Description").fill("The east hall")
    page.get_by_role("combobox", name="Tags").fill("Rotating")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Save").click()
    shelf(page, "rotating")
    expect(tiles(page)).to_have_text(["Compressor"])

    shelf(page, "All models")
    expect(tiles(page)).to_have_text(["Compressor", MARKUP])
    assert_accessible(page)
    page.get_by_role("searchbox").fill("east HALL")
    expect(tiles(page)).to_have_text(["Compressor"])

    choose(page, "Compressor", "Move to the bin")
    expect(page.get_by_text("No model matches")).to_be_visible()
    shelf(page, "Bin")
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_text("The bin is empty")).to_be_visible()
    shelf(page, "Mine")
    expect(tiles(page)).to_have_count(2)


def test_a_collection_is_shared_forked_exported_and_imported(
    visitors, served, page, user, tmp_path
):
    colleague = served.new_user()
    user.create_model(pump())
    page.goto("/library")
    page.get_by_role("button", name="New collection").click()
    page.get_by_label("Name").fill("Plant A")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Share").click()
    page.get_by_role("combobox", name="Share with").fill(colleague.username)
    page.get_by_role("option", name=colleague.username).click()
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_label(f"Access of {colleague.username}")).to_have_value("viewer")
    assert_accessible(page)
    page.get_by_role("button", name="Close").click()
    shelf(page, "Mine")
    choose(page, "Pump", "Details and tags")
    page.get_by_role("dialog").get_by_label("Collection").select_option(label="Plant A")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog")).to_be_hidden()

    theirs = visitors.page(colleague, color_scheme="dark")
    theirs.goto("/library")
    shelf(theirs, "Plant A")
    expect(tiles(theirs)).to_have_text(["Pump"])
    assert_accessible(theirs)
    with theirs.expect_download() as download:
        theirs.get_by_role("button", name="Export").click()
    download.value.save_as(tmp_path / "plant.zip")
    with theirs.expect_file_chooser() as chooser:
        theirs.get_by_role("button", name="Import a collection").click()
    chooser.value.set_files(tmp_path / "plant.zip")
    expect(theirs.get_by_role("button", name="Delete the collection")).to_be_visible()
    expect(tiles(theirs)).to_have_text(["Pump"])

    shelf(theirs, "Shared with me")
    choose(theirs, "Pump", "Fork a copy")
    expect(theirs.get_by_label("Model name")).to_have_value("Pump (copy)")
    theirs.get_by_role("button", name="History").click()
    expect(theirs.get_by_role("dialog")).to_contain_text("Forked from revision 1 of Pump")


def test_a_version_is_compared_named_and_restored(page, user):
    model = user.create_model(pump())
    user.put(f"/api/models/{model}/", json={"document": pump(heat=30), "revision": 1})
    page.goto(f"/models/{model}")
    page.get_by_label("Model name").fill("Renamed")
    page.get_by_role("button", name="History").click()
    history = page.get_by_role("dialog")
    history.get_by_label("Compare with").select_option("1")
    changes = history.get_by_role("region", name="Changes")
    expect(changes).to_contain_text("the cost of 'Heat' from 12 to 30")
    expect(changes).to_contain_text("Renamed")
    assert_accessible(page)

    history.get_by_role("button", name="Revision 1").click()
    history.get_by_role("button", name="Name this version").click()
    page.keyboard.type("Baseline\n")
    expect(history.get_by_role("heading", name="Baseline (revision 1)")).to_be_visible()
    history.get_by_role("button", name="Restore").click()
    expect(page.get_by_label("Model name")).to_have_value("Pump")
    stored = user.get(f"/api/models/{model}/").json()
    assert (stored["revision"], stored["document"]) == (4, pump())
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Undo: Restore a revision").click()
    expect(page.get_by_label("Model name")).to_have_value("Renamed")


def test_a_link_shows_a_frozen_result_without_a_login_until_revoked(visitors, page, user):
    model = user.create_model(pump(name=MARKUP))
    user.run(model, "select", budget=6)
    user.run(model, "solve")
    page.goto("/library")
    choose(page, MARKUP, "Share")
    page.get_by_role("button", name="New link").click()
    page.get_by_role("checkbox", name="Ranked sensor sets").check()
    page.get_by_role("button", name="Create link").click()
    link = page.get_by_label("Link to revision 1").input_value()
    user.put(f"/api/models/{model}/", json={"document": pump(name="Later"), "revision": 1})

    stranger = visitors.page()
    stranger.goto(link)
    expect(stranger.get_by_role("heading", level=1)).to_have_text(MARKUP)
    sections = ["Ranked sensor sets", "Diagram", "The numbers assumed"]
    expect(stranger.get_by_role("heading", level=2)).to_have_text(sections)
    best = stranger.get_by_role("table", name="Ranked sets").get_by_role("row").nth(1)
    expect(best).to_contain_text("Vibration")
    expect(best).to_contain_text("40.0")
    assert_accessible(stranger)
    stranger.set_viewport_size({"width": 375, "height": 700})
    stranger.wait_for_function("document.documentElement.scrollWidth === 375")

    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_label("Link to revision 1")).to_be_hidden()
    stranger.reload()
    expect(stranger.get_by_text("This link does not open")).to_be_visible()


def test_two_revisions_are_compared_by_their_best_sets(page, user):
    model, dear = user.create_model(diagrams.pump()), diagrams.pump()
    dear["nodes"][1]["sensor"]["cost"] = 50  # It is worth 45.
    user.put(f"/api/models/{model}/", json={"document": dear, "revision": 1})
    page.goto(f"/models/{model}")
    page.get_by_role("button", name="History").click()
    page.get_by_text("Best sets").click()
    sets = page.get_by_role("region", name="Best sets")
    expect(sets.get_by_role("status")).to_have_text("The best set loses Vibration.")
    expect(sets).to_contain_text("Net value40")
    assert_accessible(page)
