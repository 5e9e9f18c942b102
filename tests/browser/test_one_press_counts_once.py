"""A double click does one thing, even when the server answers between its two clicks."""

import re

from playwright.sync_api import expect

import activefusion_solver as af
from tests.browser.editing import Editor, pump


def double_click(control, *, between):
    """Click, wait until `between` is shown, and click again as the second half of the gesture."""
    control.hover()
    mouse = control.page.mouse
    mouse.down()
    mouse.up()
    expect(between).to_be_visible()
    mouse.down(click_count=2)
    mouse.up(click_count=2)


def posts_of(page):
    """Return a list that fills with the last word of each address that the page posts to."""
    posts = []
    page.on("request", lambda r: r.method == "POST" and posts.append(r.url.split("/")[-2]))
    return posts


def test_acting_in_a_run_and_undoing_in_a_search_happen_once(page, user):
    model = user.create_model(af.example("pump").document.as_data())
    run = user.post("/api/runs/", json={"model": model}).json()["id"]
    posts = posts_of(page)
    page.goto(f"/runs/{run}")

    def act(step):
        return page.get_by_role("button", name=f"Act, and go to step {step}", disabled=False)

    double_click(act(2), between=act(3))
    act(3).focus()
    page.keyboard.down("Enter")
    act(4).focus()
    page.keyboard.down("Enter")  # Still held.
    page.keyboard.up("Enter")
    assert user.get(f"/api/runs/{run}/").json()["step"] == 3

    page.goto("/locate")
    page.get_by_role("region", name="A leak on a site grid").get_by_role("button").dblclick()
    none = page.get_by_role("button", name="None of these")
    for query in (2, 3):
        double_click(none, between=page.get_by_role("heading", name=f"Query {query}"))
    second = page.get_by_role("heading", name="Query 2")
    double_click(page.get_by_role("button", name="Undo"), between=second)
    page.reload()
    expect(second).to_be_visible()
    assert posts == ["readings", "readings", "searches", "answer", "answer", "undo"]


def test_a_model_a_link_and_an_experiment_are_made_once_but_undo_repeats(page, user):
    page.goto("/")
    page.get_by_role("list", name="Examples").get_by_role("button").first.dblclick()
    expect(page).to_have_url(re.compile("/models/"))
    assert user.get("/api/models/").json()["count"] == 1

    editor = Editor(page, user).open(pump())
    model = editor.model
    editor.rename("Fault", "Wear")
    editor.rename("Wear", "Rust")
    page.get_by_role("button", name="Undo").dblclick()
    expect(editor.node("Fault")).to_be_visible()

    editor.button("Share").dblclick()
    editor.button("New link").click()
    editor.button("Create link").dblclick()
    expect(editor.button("Revoke")).to_be_visible()
    assert len(user.get(f"/api/models/{model}/links/").json()) == 1

    page.goto(f"/experiments/new?model={model}")
    editor.button("Start the experiment").dblclick()
    expect(page.get_by_role("table", name="Results")).to_be_visible()
    assert user.get("/api/experiments/").json()["count"] == 1
