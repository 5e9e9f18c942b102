"""Edits that the server lacks come back, to their author, and are saved under no other name."""

import json

from playwright.sync_api import expect

from tests.browser.driving import assert_accessible
from tests.browser.editing import Editor, pump
from tests.browser.test_people import log_in
from tests.served import until

MODEL = "**/api/models/*/"


def cut_saving(context):
    context.route(MODEL, lambda r: r.abort() if r.request.method == "PUT" else r.fallback())


def first_node(user, model):
    return user.get(f"/api/models/{model}/").json()["document"]["nodes"][0]["id"]


def authors(user, model):
    revisions = user.get(f"/api/models/{model}/revisions/").json()["results"]
    return [revision["author"]["username"] for revision in reversed(revisions)]


def go_to_library(page):
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Library").click()


def notices(page):
    return page.get_by_role("complementary", name="Unsent edits")


def test_offline_edits_are_marked_and_sent_from_other_pages_and_undo_lasts(page, user):
    user.create_model(pump() | {"name": "Fan"})
    editor = Editor(page, user).open(pump())
    model = editor.model
    cut_saving(page.context)
    editor.rename("Fault", "Wear")
    go_to_library(page)
    expect(notices(page)).to_contain_text("Your edits to “Pump” are not saved")
    expect(page.get_by_role("listitem").filter(has_text="Pump")).to_contain_text("Unsent edits")
    assert_accessible(page)

    page.context.unroute(MODEL)
    expect(notices(page)).to_be_hidden()
    assert first_node(user, model) == "Wear"

    for name, node in [("Fan", "Fault"), ("Pump", "Wear")]:
        go_to_library(page)
        page.get_by_role("link", name=name, exact=True).click()
        expect(editor.node(node)).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    assert "Fault" in editor.saved_nodes()


def test_every_closed_offline_tab_comes_back_and_the_loser_of_a_conflict_is_told(page, user):
    model, context = user.create_model(pump()), page.context
    cut_saving(context)
    tabs = [Editor(context.new_page(), user).open(model) for _ in range(3)]
    for tab, name in zip(tabs, ["One", "Two", "Three"], strict=True):
        tab.rename("Fault", name)
        expect(tab.status).to_have_text("Offline")
    for tab in tabs:
        tab.page.close()
    context.unroute(MODEL)

    page.goto(f"/models/{model}")
    editor = Editor(page, user)
    editor.button("Go on with theirs").click()
    expect(page.get_by_role("link", name="Open the copy")).to_be_visible()
    loser = Editor(context.new_page(), user).open(model)
    editor.button("Go on with mine").click()
    expect(loser.page.get_by_text("kept in History as revision 2")).to_be_visible()
    loser.button("Show the latest").click()
    expect(loser.node(first_node(user, model))).to_be_visible()

    models = user.get("/api/models/").json()["results"]
    assert sorted(first_node(user, each["id"]) for each in models) == ["One", "Three", "Two"]
    expect(notices(page)).to_be_hidden()


def test_a_draft_is_never_saved_under_the_name_of_the_next_user(page, user, served):
    colleague, model = served.new_user(), user.create_model(pump())
    user.post(f"/api/models/{model}/shares/", json={"user": colleague.id, "role": "editor"})
    editor = Editor(page, user).open(model)
    cut_saving(page.context)
    editor.rename("Fault", "Wear")
    expect(editor.status).to_have_text("Offline")

    # The first user's tab stays open, and goes on trying, while the colleague logs in beside it.
    other = page.context.new_page()
    other.goto("/login")
    log_in(other, colleague.username, colleague.password)
    expect(other.get_by_role("list", name="Examples")).to_be_visible()
    page.context.unroute(MODEL)
    expect(editor.node("Fault")).to_be_visible()
    page.close()
    assert "Fault" in Editor(other, user).open(model).saved_nodes()

    other.goto("/login")
    log_in(other, user.username, user.password)
    until(lambda: other.wait_for_timeout(50) or first_node(user, model) == "Wear")
    assert authors(user, model) == [user.username] * 2


def test_a_draft_of_the_first_release_waits_until_its_author_claims_it(page, user, served):
    colleague, model = served.new_user(), user.create_model(pump())
    user.post(f"/api/models/{model}/shares/", json={"user": colleague.id, "role": "editor"})
    lists = {"setups": [], "exclusive": [], "targets": [], "notes": []}
    document = user.get(f"/api/models/{model}/").json()["document"] | lists | {"name": "Old draft"}
    draft = json.dumps({"revision": 1, "document": document, "written": 1_798_000_000_000})
    page.goto("/library")
    page.evaluate(
        "([k, v]) => localStorage.setItem(k, v)", [f"activefusion.draft.{model}.x", draft]
    )
    Editor(page, user).open(model).button("Not mine").click()
    expect(notices(page)).to_be_hidden()

    page.goto("/login")
    log_in(page, colleague.username, colleague.password)
    page.get_by_role("button", name="Yes, save them").click()
    expect(page.get_by_role("link", name="Old draft")).to_be_visible()
    assert authors(user, model) == [user.username, colleague.username]
