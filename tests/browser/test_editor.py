"""The canvas, the tables and the live beliefs."""

import re
from xml.etree import ElementTree

from playwright.sync_api import expect

from tests.browser.driving import assert_accessible
from tests.browser.editing import Editor, chance, pump


def test_each_gesture_is_one_step_that_undo_and_redo_retrace(page, user):
    editor = Editor(page, user).open(pump())
    x, y = editor.centre("Action")
    editor.drag((x, y), (x + 60, y + 90), drop=False)
    editor.press("Escape")
    page.mouse.up()
    expect(editor.button("Undo")).to_be_disabled()

    editor.drag((x, y), (x + 60, y + 90))
    editor.rename("Vibration", "Noise")
    editor.press("ControlOrMeta+d")
    editor.node("Fault").click()
    editor.press("Delete")
    expect(page.get_by_text("keeps the rows where Fault was “yes”")).to_be_visible()
    edited = editor.saved_nodes()
    assert list(edited) == ["Noise", "Action", "Payoff", "Noise 2"]
    assert edited["Payoff"]["table"] == [-100, -800]
    assert edited["Action"]["position"]["y"] == 180 + 90

    editor.press(*["ControlOrMeta+z"] * 4)
    expect(editor.button("Undo")).to_be_disabled()
    assert editor.saved_nodes() == {node["id"]: {"parents": []} | node for node in pump()["nodes"]}
    editor.press(*["ControlOrMeta+Shift+z"] * 4)
    assert editor.saved_nodes() == edited


def test_modifier_keys_shape_a_drag_and_undo_reaches_past_a_settled_field(page, user):
    editor = Editor(page, user).open(pump())

    def drag_holding(key, name, right, down):
        x, y = editor.centre(name)
        page.keyboard.down(key)
        editor.drag((x, y), (x + right, y + down))
        page.keyboard.up(key)

    drag_holding("Shift", "Payoff", 70, 20)
    drag_holding("Alt", "Action", 0, 120)
    editor.node("Fault").click()
    editor.node("Vibration").click(modifiers=["Shift"])
    editor.press("Shift+ArrowLeft")
    editor.node("Action").click()
    editor.field("Name").fill("Mistake")
    editor.press("Enter", "ControlOrMeta+z")
    places = {name: tuple(node["position"].values()) for name, node in editor.saved_nodes().items()}
    assert places == {
        "Fault": (-20, 0),
        "Vibration": (-20, 180),
        "Action": (280, 180),
        "Payoff": (350, 0),
        "Action 2": (280, 300),
    }


def test_an_illegal_arc_says_why_before_the_drop_and_time_arcs_are_edited(page, user):
    editor = Editor(page, user).open(pump())
    editor.press("a")
    editor.drag(editor.centre("Vibration"), editor.centre("Fault"), drop=False)
    expect(page.get_by_text("That would make a cycle: Fault → Vibration → Fault.")).to_be_visible()
    page.mouse.up()
    expect(editor.button("Undo")).to_be_disabled()

    editor.press("Shift+A")
    editor.drag(editor.centre("Action"), editor.centre("Fault"))
    expect(editor.canvas.locator("[data-earlier]")).to_have_text("t−1")
    editor.node("Fault").click()
    editor.grid("Probabilities at later steps").get_by_role("gridcell").first.click()
    editor.type_cells(0, 1)
    later = {"parents": ["Action"], "table": [[0, 1], [0.1, 0.9]]}
    assert editor.saved_nodes()["Fault"]["previous"] == later
    page.get_by_text("Stays the same").click()
    expect(editor.dialog).to_contain_text("1 of 2 rows differs from the first step")
    editor.button("Drop the table").click()
    expect(editor.canvas.locator("[data-earlier]")).to_have_text("same")


def test_an_arc_of_a_large_model_is_found_picked_and_deleted(page, user):
    chain = [chance(f"N{step}", [f"N{step - 1}"][:step], x=200 * step) for step in range(210)]
    editor = Editor(page, user).open({"nodes": chain})
    editor.press("/")
    page.get_by_role("combobox", name="Name of the node").fill("N150")
    editor.press("Enter")
    expect(editor.node("N150")).to_have_attribute("data-selected", "true")
    x, y = editor.centre("N150")
    page.mouse.click(x + 100, y)
    expect(page.get_by_text("“N151” depends on “N150”.")).to_be_visible()
    editor.press("Delete")
    assert [name for name, node in editor.saved_nodes().items() if not node["parents"]] == [
        "N0",
        "N151",
    ]


def test_nodes_and_notes_are_pasted_into_another_model(page, user):
    editor = Editor(page, user).open(pump())
    editor.press("t")
    editor.canvas.click(position={"x": 60, "y": 330})
    editor.type("From the 2024 audit")
    x, y = editor.centre("Vibration")
    editor.drag((80, 120), (x, y + 120))
    editor.press("ControlOrMeta+c")

    editor.open({"nodes": [chance("Fault")]})
    editor.press("ControlOrMeta+v")
    expect(editor.node("Fault 2")).to_be_visible()
    nodes = editor.saved_nodes()
    assert list(nodes) == ["Fault", "Fault 2", "Vibration"]
    assert nodes["Vibration"]["parents"] == ["Fault 2"]
    assert [note["text"] for note in editor.stored()["document"]["notes"]] == [
        "From the 2024 audit"
    ]


def test_a_problem_leads_to_its_cell_far_down_a_table(page, user):
    causes = [chance(f"C{number}", x=170 * number) for number in range(9)]
    table = [[0.5, 0.5]] * 400 + [[3, 1]] + [[0.5, 0.5]] * 111
    effect = chance("Effect", [cause["id"] for cause in causes], table, x=700, y=300)
    editor = Editor(page, user).open({"nodes": [*causes, effect]})
    expect(editor.node("Effect").get_by_role("img", name="add up to 4")).to_be_visible()
    editor.button("1 problem").click()
    page.get_by_role("menuitem", name="row 401").click()
    grid = editor.grid("Probabilities")
    expect(grid).to_be_focused()
    expect(grid.locator("[data-active]")).to_have_text("3")
    expect(grid.locator("[data-active]")).to_be_in_viewport()

    editor.paste("1\t0\nmuch\t1")
    expect(page.get_by_text("Row 402, yes: “much” is not a number.")).to_be_visible()
    editor.button("Normalise").click()
    assert editor.saved_nodes()["Effect"]["table"][400:402] == [[0.75, 0.25], [0.5, 0.5]]
    expect(editor.button("1 problem")).to_be_hidden()


def test_noisy_or_and_deterministic_nodes_are_edited(page, user):
    nodes = [chance("A"), chance("B", x=250), chance("E", ["A", "B"], x=120, y=200)]
    editor = Editor(page, user).open({"nodes": nodes})
    editor.node("E").click()
    page.get_by_text("Noisy-OR").click()
    editor.grid("Probabilities").get_by_role("gridcell").first.click()
    editor.paste("80%\t20%\n0\t1\n50%\t50%\n0\t1\n0\t1")
    # 1 - (1 - 0.5 × 0.8)(1 - 0.5 × 0.5)
    expect(editor.node("E").get_by_role("button", name="E is yes 55%")).to_be_visible()

    page.get_by_text("Deterministic").click()
    editor.button("Change definition").click()
    editor.grid("Outcomes").get_by_role("gridcell").nth(1).click()
    editor.press("n")
    assert editor.saved_nodes()["E"]["outcomes"] == ["yes", "no", "yes", "no"]


def test_a_finding_moves_the_bars_and_survives_a_rename_and_a_reload(visitors, user):
    page = visitors.page(user, color_scheme="dark")
    editor = Editor(page, user).open(pump())
    bar = editor.canvas.get_by_role
    expect(bar("button", name="Action is wait −80")).to_have_attribute("data-best", "true")
    bar("button", name="Vibration is yes").click()
    expect(bar("button", name="Fault is yes 33.3%")).to_be_visible()
    expect(bar("button", name="Action is repair −100")).to_have_attribute("data-best", "true")

    editor.rename("Vibration", "Noise")
    assert_accessible(page)
    page.reload()
    expect(bar("button", name="Action is wait −266.7")).to_be_visible()
    editor.button("Take back Noise = yes").click()
    expect(bar("button", name="Fault is yes 10%")).to_be_visible()
    assert user.get("/api/jobs/").json()["results"] == []


def test_names_stay_text_on_the_page_and_in_its_pictures(page, user):
    names = ["<b>x</b>", "=1+1", "__proto__"]
    nodes = [chance(name, names[:place][-1:], x=220 * place) for place, name in enumerate(names)]
    editor = Editor(page, user).open({"name": "<i>y</i>", "nodes": nodes})
    editor.node("__proto__").get_by_role("button", name="is yes 50%").click()
    expect(editor.button("Take back __proto__ = yes")).to_be_visible()
    editor.node("=1+1").click()
    expect(editor.grid("Probabilities").get_by_role("columnheader").first).to_have_text("<b>x</b>")
    expect(page.locator("b, i")).to_have_count(0)

    pictures = {}
    for kind in ("SVG", "PNG"):
        editor.button("Export").click()
        with page.expect_download() as download:
            page.get_by_role("menuitem", name=kind).click()
        pictures[kind] = download.value.path().read_bytes()
    texts = ElementTree.fromstring(pictures["SVG"]).iterfind(".//{*}text")
    assert ["".join(text.itertext()) for text in texts] == names
    assert b"var(" not in pictures["SVG"]
    assert pictures["PNG"].startswith(b"\x89PNG")


def test_a_viewer_explores_but_changes_nothing(served, visitors, user):
    viewer = served.new_user()
    model = user.create_model(pump())
    user.post(
        f"/api/models/{model}/shares/", json={"user": viewer.id, "role": "viewer"}
    ).raise_for_status()
    editor = Editor(visitors.page(viewer), viewer).open(model)
    expect(editor.page.get_by_text("View only")).to_be_visible()
    expect(editor.button("Add sensor")).to_be_hidden()
    editor.node("Fault").click()
    editor.press("Delete")
    editor.grid("Probabilities").get_by_role("gridcell").first.click()
    editor.paste("1\t0")
    editor.canvas.get_by_role("button", name=re.compile("^Vibration is yes")).click()
    expect(editor.canvas.get_by_role("button", name="Fault is yes 33.3%")).to_be_visible()
    assert user.get(f"/api/models/{model}/").json()["revision"] == 1
