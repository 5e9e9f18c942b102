"""A switch that loses numbers asks first, and a stray Backspace or Escape destroys nothing."""

from playwright.sync_api import expect

from tests.browser.editing import Editor, chance, pump


def test_lossy_switches_and_stray_keys(page, user):
    table = [[0.99, 0.01], [0.82, 0.18], [0.55, 0.45], [0.1, 0.9]]
    document = pump()
    document["nodes"].append(chance("Alarm", ["Fault", "Vibration"], table, x=-220, y=180))
    editor = Editor(page, user).open(document)

    editor.node("Alarm").click()
    page.get_by_text("Noisy-OR").click()
    # Independent causes give 1 - 0.9 × 0.2 × 0.5.
    expect(editor.dialog).to_contain_text("1 of 4 rows would change")
    expect(editor.dialog).to_contain_text("from 0.99 to 0.91")
    editor.press("Escape", "Backspace")
    assert editor.saved_nodes()["Alarm"]["table"] == table

    editor.node("Fault").click()
    editor.grid("Probabilities").get_by_role("gridcell").first.click()
    editor.type_cells(0.3)
    editor.button("Normalise").click()
    editor.press("Backspace", "Delete", "ArrowLeft")
    fault = editor.saved_nodes()["Fault"]
    assert (fault["table"], fault["position"]) == ([[0.25, 0.75]], {"x": 0, "y": 0})
    editor.field("Name").press("ControlOrMeta+Enter")
    editor.press("Backspace")
    expect(editor.node("Fault")).to_be_visible()

    page.get_by_role("tab", name="Sensors").click()
    editor.button("Mark sensors").click()
    costs = editor.grid("Costs")
    costs.get_by_role("row", name="Alarm").get_by_role("gridcell").first.click()
    editor.type_cells(7)
    question = page.get_by_role("dialog", name="Discard what you entered?")
    editor.press("Escape")
    expect(question).to_be_visible()
    editor.press("Escape")
    expect(question).to_be_hidden()
    editor.button("Rank the sensors").click()
    assert editor.saved_nodes()["Alarm"]["sensor"] == {"cost": 7}

    editor.canvas.press("s")
    editor.dialog.get_by_role("textbox", name="Cost").fill("3")
    editor.press("Escape")
    editor.button("Discard").click()
    expect(editor.dialog).to_be_hidden()


def test_a_reading_with_children_and_inline_forms_ask_first(page, user):
    document = pump()
    readings = {"states": ["low", "mid", "high"], "table": [[0, 0.4, 0.6], [0, 0.9, 0.1]]}
    document["nodes"][1] |= readings
    alarm = [[0.1, 0.9], [0.4, 0.6], [0.8, 0.2]]
    document["nodes"].append(chance("Alarm", ["Vibration"], alarm, x=-220, y=180))
    editor = Editor(page, user).open(document)

    editor.node("Vibration").dblclick()
    editor.button("Describe").click()
    editor.dialog.get_by_role("button", name="Remove low").click()
    editor.button("Save").click()
    question = page.get_by_role("dialog", name="Change the readings?")
    expect(question).to_contain_text("With “low” would go 1 row of “Alarm”.")
    editor.press("Escape")
    expect(editor.dialog).to_have_accessible_name("Describe the sensor")
    assert editor.saved_nodes()["Alarm"]["table"] == alarm
    editor.button("Save").click()
    editor.button("Change").click()
    expect(editor.dialog).to_be_hidden()
    assert editor.saved_nodes()["Alarm"]["table"] == alarm[1:]

    editor.button("History").click()
    editor.button("Name this version").click()
    editor.field("Name of revision 2").fill("Two readings")
    editor.press("Escape")
    editor.button("Keep editing").click()
    editor.button("Save name").click()
    expect(editor.button("Rename")).to_be_visible()
    editor.press("Escape")
    expect(editor.dialog).to_be_hidden()

    editor.button("Share").click()
    editor.button("New link").click()
    editor.dialog.get_by_label("Revision").select_option("1")
    editor.press("Escape")
    editor.button("Discard").click()
    expect(editor.dialog).to_be_hidden()
