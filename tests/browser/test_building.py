"""From nothing to ranked sensors: on a blank page, through the guide, and from a bare network."""

import re

import pytest
from playwright.sync_api import expect

import activefusion_solver as af
from tests.browser.driving import assert_accessible
from tests.browser.editing import Editor, chance


def assert_ranked_as(page, expected):
    """The page has the library's best set, and its first net values to the digits shown."""
    rows = page.get_by_role("table", name="Ranked sets").locator("tbody tr:has(td.strong)")
    for sensor in expected.sets[0].sensors:
        expect(rows.first).to_contain_text(sensor)
    for place, ranked in enumerate(expected.sets[:3]):
        shown = rows.nth(place).locator("td.strong").inner_text()
        assert float(shown.replace(",", "").replace("−", "-")) == pytest.approx(
            ranked.net, abs=0.06
        )


def name_states(editor, noun, names):
    for number, name in enumerate(names, 1):
        editor.field(f"{noun} {number}").click()
        editor.press("ControlOrMeta+a")
        editor.type(name)


def draw(editor, tool, name, x, y):
    editor.canvas.click(position={"x": x, "y": y})
    editor.press(tool)
    editor.canvas.click(position={"x": x, "y": y})
    expect(editor.field("Node name")).to_be_focused()
    editor.type(name)


def connect(editor, parent, child):
    editor.node(parent).hover()
    handle = editor.node(parent).locator("[data-side=right]").bounding_box()
    editor.drag((handle["x"] + 6, handle["y"] + 6), editor.centre(child))
    editor.node(child).click()


def add_sensor(editor, node):
    editor.press("s")
    expect(editor.dialog.get_by_role("textbox", name="Name")).to_be_focused()
    editor.type(node["id"], then="Tab")
    editor.type(str(node["sensor"]["cost"]), then="Tab")
    editor.dialog.get_by_role("textbox", name="Sensitivity").click()
    editor.type(f"{node['table'][0][0]:.0%}", then="Tab")
    editor.type(str(node["table"][1][1]))
    expect(editor.dialog).to_be_hidden()


def pick(editor, label, names):
    editor.page.get_by_role("combobox", name=label).click()
    for name in names:
        editor.page.get_by_role("option", name=name).click()
    editor.press("Escape")


def test_the_test_panel_is_built_on_a_blank_page_and_ranks_as_the_library_does(page, user):
    model = af.example("test-panel")
    panel = model.document.as_data()
    nodes = {node["id"]: node for node in panel["nodes"]}
    editor = Editor(page, user)
    page.goto("/new")
    editor.button("Start from a blank page").click()
    expect(page.get_by_text("Draw your model")).to_be_visible()

    editor.canvas.dblclick(position={"x": 300, "y": 130})
    expect(editor.field("Node name")).to_be_focused()
    editor.type("Appendicitis")
    name_states(editor, "State", nodes["Appendicitis"]["states"])
    editor.grid("Probabilities").get_by_role("gridcell").first.click()
    editor.type_cells(f"{nodes['Appendicitis']['table'][0][0]:.0%}")
    editor.button("Complement “absent”").click()

    draw(editor, "o", "Inflammation", 100, 130)
    connect(editor, "Appendicitis", "Inflammation")
    editor.grid("Probabilities").get_by_role("gridcell").first.click()
    rows = ["\t".join(map(str, row)) for row in nodes["Inflammation"]["table"]]
    editor.paste("\r\n".join(rows).replace(".", ","))

    draw(editor, "r", "Treatment", 620, 260)
    name_states(editor, "Option", nodes["Treatment"]["states"])
    draw(editor, "u", "Outcome", 620, 130)
    connect(editor, "Appendicitis", "Outcome")
    connect(editor, "Treatment", "Outcome")
    editor.grid("Payoffs").get_by_role("gridcell").first.click()
    editor.type_cells(*(f"{payoff:g}" for payoff in nodes["Outcome"]["table"]))

    sensors = [node for node in nodes.values() if "sensor" in node]
    for node in sensors:
        editor.canvas.focus()
        editor.press("Shift+Digit1")
        editor.node(node["parents"][0]).click()
        add_sensor(editor, node)

    page.get_by_role("tab", name="Sensors").click()
    row = editor.grid("Sensors").get_by_role("row", name="Ultrasound")
    row.get_by_role("gridcell", name="0%").click()
    editor.type_cells(nodes["Ultrasound"]["sensor"]["dropout"])
    (setup,) = panel["setups"]
    editor.button("Add set-up").click()
    editor.field("Cost of Set-up").dblclick()
    editor.type(str(setup["cost"]))
    pick(editor, "Sensors of Set-up", setup["sensors"])
    editor.button("Add exclusion").click()
    pick(editor, "Exclusion 1", panel["exclusive"][0])
    editor.press("ControlOrMeta+Enter")

    expected = af.select(model)
    assert_ranked_as(page, expected)
    built = af.select(af.load(editor.stored()["document"]))
    assert [(set(each.sensors), each.net) for each in built.sets] == [
        (set(each.sensors), pytest.approx(each.net, abs=1e-9)) for each in expected.sets
    ]


def tab_to(editor, target):
    """Press Tab until `target` has the focus."""
    expect(target).to_be_attached()
    for _ in range(60):
        if target.evaluate("element => element === document.activeElement"):
            return
        editor.press("Tab")
    pytest.fail(f"Tab never reaches {target}.")


def test_the_guide_leads_to_a_ranking_by_keyboard_alone(page, user):
    editor = Editor(page, user)

    def advance(name="Next"):
        tab_to(editor, editor.button(name))
        editor.press("Enter")

    page.goto("/new")
    tab_to(editor, editor.field("The unknown"))
    editor.type("Leak")
    tab_to(editor, editor.grid("Chances"))
    editor.type_cells("0,1")
    advance()
    expect(page.get_by_role("alert").filter(has_text="Make the chances total 1.")).to_be_visible()
    editor.press("Shift+Tab", "Enter")
    advance()
    advance()
    tab_to(editor, editor.grid("Payoffs"))
    editor.type_cells(-100, -800, -100)
    advance()
    advance("Add sensor")
    expect(editor.dialog.get_by_role("textbox", name="Name")).to_be_focused()
    editor.type("Sniffer", then="Tab")
    editor.type("5", then="Tab")
    tab_to(editor, editor.dialog.get_by_role("radio", name="Sensitivity"))
    editor.press("ArrowRight", "Tab")
    editor.type_cells(45, 5, 20, 80)
    assert_accessible(page)
    advance("Add")
    advance("Create the model")

    # Without the sensor waiting is worth -80; with it, -35.
    best = page.get_by_role("table", name="Ranked sets").get_by_role("row", name="Sniffer")
    expect(best.locator("td.strong")).to_have_text(re.compile(r"^40(\.0*)?$"))

    page.reload()
    expect(best).to_be_visible()

    editor.press("ControlOrMeta+k")
    expect(page.get_by_role("combobox", name="Name of the node")).to_be_focused()
    page.keyboard.type("snif")
    editor.press("Enter")
    page.get_by_role("tab", name="Details").press("Enter")
    over_time = page.get_by_role("radiogroup", name="Over time")
    expect(editor.button("More settings")).to_be_visible()
    expect(over_time).to_be_hidden()
    editor.button("More settings").press("Enter")
    expect(over_time).to_be_visible()
    editor.button("Describe").press("Enter")
    expect(editor.grid("Counts").get_by_role("gridcell")).to_have_text(["45", "5", "20", "80"])


def test_a_network_with_no_decision_is_given_a_target_and_a_cost_sheet(page, user):
    nodes = [
        chance("Ill", table=[[0.3, 0.7]]),
        chance("Fever", ["Ill"], [[0.9, 0.1], [0.2, 0.8]]),
        chance("Cough", ["Ill"], [[0.7, 0.3], [0.1, 0.9]]),
    ]
    bare = [{key: value for key, value in node.items() if key != "position"} for node in nodes]
    network = {"nodes": bare, "import_notes": ["A row was rescaled."]}
    editor = Editor(page, user).open(network)
    expect(page.get_by_text("A row was rescaled.")).to_be_visible()
    assert editor.centre("Ill")[1] < editor.centre("Fever")[1]
    assert editor.stored()["revision"] == 1

    editor.button("Choose a target and its sensors").click()
    editor.dialog.get_by_role("combobox", name="Target").click()
    page.get_by_role("option", name="Ill").click()
    editor.dialog.get_by_role("textbox", name="Worth if right").fill("100")
    editor.button("Paste or upload a cost sheet").click()
    sheet = {
        "name": "costs.csv",
        "mimeType": "text/csv",
        "buffer": b"sensor;cost\nFever;1,5\nCough;2",
    }
    editor.dialog.locator("input[type=file]").set_input_files(sheet)
    editor.button("Apply 2 sensors").click()
    editor.button("Rank the sensors").click()

    costs = {"Fever": 1.5, "Cough": 2}
    assert_ranked_as(page, af.select(af.load(network), target="Ill", stakes=100, costs=costs))
    page.reload()
    page.get_by_role("tab", name="Results").click()
    expect(editor.field("Worth if right")).to_have_value("100")
