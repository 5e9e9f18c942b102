"""What the screens say about access is what the server does, also while others change it."""

import re

from playwright.sync_api import expect

from tests.browser.driving import assert_accessible
from tests.browser.editing import Editor, pump
from tests.browser.test_library import choose
from tests.browser.test_unsent_edits import MODEL, cut_saving, first_node, notices


def post(client, path, **body):
    answer = client.post(f"/api/{path}/", json=body)
    assert answer.ok, answer.text
    return answer.json()["id"]


def test_share_lists_a_collections_team_and_asks_before_anyone_is_added(page, user, served):
    keeper, member, outsider = (served.new_user() for _ in range(3))
    collection = post(keeper, "collections", name="Plant")
    team = post(keeper, "teams", name="Lab", member_ids=[user.id, member.id])
    post(keeper, f"collections/{collection}/shares", team=team, role="editor")
    model = post(user, "models", document=pump(), collection=collection)
    post(keeper, f"collections/{collection}/shares", user=outsider.id, role="viewer")

    page.goto("/library")
    choose(page, "Pump", "Share")
    rows = page.get_by_role("region", name="Who has access").get_by_role("listitem")
    expect(rows).to_contain_text(["Owner", "Owns the collection “Plant”", "Lab", "No access"])
    expect(rows.nth(2)).to_contain_text(member.username)
    assert_accessible(page)
    assert outsider.get(f"/api/models/{model}/").status_code == 404
    page.get_by_role("button", name="Let them view").click()
    expect(rows.last).to_contain_text("Can view")
    page.get_by_role("button", name="Stop sharing with Lab").click()
    expect(rows.nth(2)).to_contain_text("No access")
    assert [each.get(f"/api/models/{model}/").ok for each in (outsider, member)] == [True, False]


def test_an_open_tab_follows_its_role_and_refused_edits_stay_within_reach(page, user, served):
    owner = served.new_user()
    model = owner.create_model(pump())
    shares = f"models/{model}/shares"
    given = post(owner, shares, user=user.id, role="viewer")
    editor = Editor(page, user)
    page.goto(f"/models/{model}")
    expect(page.get_by_text("View only")).to_be_visible()

    def edit_offline(name):
        post(owner, shares, user=user.id, role="editor")
        expect(editor.status).to_have_text("Saved")
        cut_saving(page.context)
        editor.rename("Fault", name)
        expect(editor.status).to_have_text("Offline")

    edit_offline("Wear")
    post(owner, shares, user=user.id, role="viewer")
    page.context.unroute(MODEL)
    expect(notices(page)).to_contain_text("You may view this but not change it")
    expect(page.get_by_text("View only")).to_be_visible()
    editor.button("Solve").click()
    expect(page.get_by_role("table", name="Ranked sets")).to_contain_text("Vibration")
    assert_accessible(page)
    editor.button("Discard my edits").click()
    editor.button("Discard").click()
    expect(notices(page)).to_be_hidden()

    edit_offline("Rust")
    owner.delete(f"/api/{shares}/{given}/")
    page.context.unroute(MODEL)
    expect(page.get_by_text("This model is not here")).to_be_visible()
    page.reload()
    editor.button("Save as a new model").click()
    expect(editor.node("Rust")).to_be_visible()
    assert (first_node(user, editor.model), first_node(owner, model)) == ("Rust", "Fault")


def test_a_dialog_that_was_left_open_undoes_nobodys_change(page, user, served):
    model, newcomer = post(user, "models", document=pump(), tags=["old"]), served.new_user()
    page.goto("/library")
    choose(page, "Pump", "Details and tags")
    tags = page.get_by_role("combobox", name="Tags")
    for tag in ("mine", "x" * 51):
        tags.fill(tag)
        tags.press("Enter")
    user.patch(f"/api/models/{model}/", json={"name": "Fan", "add_tags": ["theirs"]})
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("must have no more than 50 characters")
    tags.press("Backspace")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    stored = user.get(f"/api/models/{model}/").json()
    assert (stored["name"], stored["tags"]) == ("Fan", ["mine", "old", "theirs"])

    team = post(user, "teams", name="Lab")
    page.goto("/people")
    page.get_by_role("button", name="Edit Lab").click()
    user.patch(f"/api/teams/{team}/", json={"add_members": [newcomer.id]})
    page.get_by_label("Name").fill("Workshop")
    page.get_by_role("button", name="Save team").click()
    row = page.get_by_role("listitem").filter(has_text="Workshop")
    expect(row).to_contain_text(newcomer.username)


def test_the_login_page_names_a_command_that_leads_to_a_new_password(visitors, user, served):
    page = visitors.page(viewport={"width": 375, "height": 700})
    page.goto("/login")
    page.get_by_label("Username").fill(user.username)
    page.get_by_role("button", name="Forgot your password?").click()
    _, *arguments = page.get_by_text("user reset").inner_text().split()
    assert_accessible(page)
    page.goto(served.command(*arguments))
    expect(page).to_have_url(re.compile("/account$"))
    page.get_by_label("New password").fill("another unusual phrase")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Your password is set.")).to_be_visible()
    assert page.get_by_role("main").bounding_box()["width"] == 375
