"""Parameters and formulas in the editor: each fact is typed once, and everything follows it."""

import pytest
from playwright.sync_api import expect

import activefusion_solver as af
from tests.browser.driving import assert_accessible
from tests.browser.editing import Editor, pump
from tests.browser.test_building import connect, draw, name_states

# One test and two therapies, as a spreadsheet copies them. The numbers are illustrative.
FACTS = """Inputs
Parameter\tDistribution\tBase case\tUnits\tSource
prevalence\tbeta(14, 86)\t\t\tRegistry

sensitivity\tbeta(90, 10)\t\t\tTrial
specificity\tbeta(93, 7)\t\t\tTrial
price1\tgamma(mean=20000, sd=4000)\t\t€\tTariff
price2\t\t70 000 €\t€\tTariff
"""


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def fill(editor, name, text):
    editor.field(name).click()
    editor.press("ControlOrMeta+a")
    editor.type(text)


def cell(editor, grid, row, column):
    line = editor.grid(grid).locator("tbody tr[aria-rowindex]").nth(row)
    return line.get_by_role("gridcell").nth(column)


def name_it(editor, name):
    expect(editor.field("Name of the parameter")).to_be_focused()
    editor.type(name)


def test_the_two_therapies_are_built_with_each_fact_typed_once(page, user):
    editor = Editor(page, user)
    page.goto("/new")
    editor.button("Start from a blank page").click()
    tab(page, "Parameters")
    cell(editor, "Parameters", 0, 0).click()
    editor.paste(FACTS)
    expect(cell(editor, "Parameters", 0, 1)).to_have_text("0.14")
    expect(cell(editor, "Parameters", 0, 3)).to_have_text("0.0795 to 0.214")
    editor.button("Add criterion").click()
    fill(editor, "Criterion 1", "Cost")
    fill(editor, "Unit of Cost", "€")
    page.get_by_role("combobox", name="What Cost counts").select_option("Counts costs")
    fill(editor, "Criterion 2", "QALY")
    fill(editor, "Weight of QALY", "30000")
    editor.button("Make it a parameter").click()
    name_it(editor, "wtp")
    expect(editor.field("Weight of QALY")).to_have_value("=wtp")

    tab(page, "Details")
    draw(editor, "o", "Disease", 150, 130)
    name_states(editor, "State", ["present", "absent"])
    cell(editor, "Probabilities", 0, 0).click()
    page.keyboard.type("=pr")
    expect(page.get_by_role("option").first).to_contain_text("prevalence")
    editor.press("Tab", "Tab")
    editor.type_cells("#")
    expect(cell(editor, "Probabilities", 0, 1)).to_have_text("0.86")

    editor.button("Add a sensor of it").click()
    expect(editor.dialog.get_by_role("textbox", name="Name")).to_be_focused()
    editor.type("Test", then="Tab")
    editor.type("150", then="Tab")
    editor.dialog.get_by_role("textbox", name="Sensitivity").click()
    editor.type("=sensitivity", then="Tab")
    page.keyboard.type("=spe")
    editor.press("Escape")
    expect(page.get_by_role("listbox", name="Names")).to_be_hidden()
    page.keyboard.type("c")
    editor.press("Tab", "Enter")
    expect(editor.dialog).to_be_hidden()

    draw(editor, "r", "Therapy", 620, 130)
    editor.button("Add option").click()
    name_states(editor, "Option", ["none", "first", "second"])
    draw(editor, "u", "Price", 620, 330)
    connect(editor, "Therapy", "Price")
    page.get_by_role("radiogroup", name="Defined by").get_by_text("Formula").click()
    fill(editor, "Formula", "price1 * (Therapy == 'first') + price2 * (Therapy == 'second')")
    expect(cell(editor, "Payoffs", 2, 0)).to_have_text("70,000")
    draw(editor, "u", "Health", 390, 130)
    connect(editor, "Disease", "Health")
    connect(editor, "Therapy", "Health")
    page.get_by_role("combobox", name="Counts towards").select_option("QALY")
    cell(editor, "Payoffs", 0, 0).click()
    editor.type_cells(1.2, 4, 6.5, 10, 9.9, 9.3)

    editor.rename("Therapy", "Drug given")
    document = editor.stored()["document"]
    assert editor.saved_nodes()["Test"]["table"] == [["=sensitivity", "#"], ["#", "=specificity"]]
    assert "[Drug given] == 'first'" in editor.saved_nodes()["Price"]["formula"]
    model = af.load(document)
    tab(page, "Parameters")
    cell(editor, "Parameters", 0, 0).click()
    expect(page.get_by_role("table", name="Best sets at these values")).to_contain_text("Test")
    assert_accessible(page)
    editor.button("Full ranking").click()
    expect(page.get_by_role("table", name="Ranked sets")).to_contain_text("6,529")

    views = page.get_by_role("radiogroup", name="View")
    views.get_by_text("ICERs").click()
    icers = [strategy.icer for strategy in af.cost_effectiveness(model).strategies[1:]]
    assert icers == pytest.approx([11_171, 33_384], abs=1)
    for icer in icers:
        expect(page.get_by_role("table", name="Efficient strategies")).to_contain_text(
            f"{icer:,.0f}"
        )

    views.get_by_text("Sensitivity").click()
    page.get_by_role("table", name="Effect of each number").wait_for()
    page.get_by_role("table", name="Effect of each number").get_by_text("wtp").click()
    expect(page.get_by_role("combobox", name="Parameter", exact=True)).to_have_value("wtp")
    page.get_by_role("checkbox", name="Vary a second number").check()
    editor.button("Map").click()
    expect(page.get_by_role("table", name="The regions of the map")).to_contain_text("Test")
    editor.button("Uncertainty").click()
    editor.button("Simulate").click()
    expect(page.get_by_text("The best strategy, which is the set and")).to_be_visible()


def test_a_number_is_named_where_it_stands_and_a_mistake_names_its_cell(page, user):
    editor = Editor(page, user).open(pump())
    editor.node("Fault").click()
    cell(editor, "Probabilities", 0, 0).click()
    editor.button("Make it a parameter").click()
    name_it(editor, "risk")
    assert editor.saved_nodes()["Fault"]["table"] == [["=risk", "#"]]

    tab(page, "Parameters")
    best = page.get_by_role("table", name="Best sets at these values").locator("tbody tr").first
    # Waiting is worth -80, and repairing only on a high reading -35, which costs 5.
    expect(best.locator("td.strong")).to_have_text("40.00")
    cell(editor, "Parameters", 0, 0).click()
    editor.type_cells("fault rate", "20%")
    expect(best.locator("td.strong")).to_have_text("45.00")
    assert editor.saved_nodes()["Fault"]["table"] == [["=[fault rate]", "#"]]

    cell(editor, "Parameters", 0, 1).click()
    editor.type_cells("1.5")
    editor.button("The probability of 'yes' in 'Fault'").click()
    wrong = cell(editor, "Probabilities", 0, 0)
    expect(wrong).to_have_attribute("data-tone", "bad")
    assert "'fault rate' is 1.5" in wrong.get_attribute("title")
    editor.press("ControlOrMeta+z")
    expect(wrong).to_have_text("0.2")
    assert editor.stored()["document"]["parameters"][0]["value"] == pytest.approx(0.2)

    tab(page, "Sensors")
    cell(editor, "Sensors", 0, 0).click()
    editor.type_cells("=50 * [fault rate]")
    expect(cell(editor, "Sensors", 0, 0)).to_have_text("10")
    expect(editor.node("Vibration")).to_contain_text("cost 10")
