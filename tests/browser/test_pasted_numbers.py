"""Costs that are pasted, typed or uploaded reach the right sensors with the right values."""

from playwright.sync_api import expect

from tests.browser.driving import assert_accessible
from tests.browser.editing import Editor

NAMES = ["Łożysko", "B", "C", "D"]
SENSOR = {"kind": "chance", "states": ["y", "n"], "table": [[0.5, 0.5]], "sensor": {"cost": 7}}


def test_costs_keep_their_rows_and_a_doubtful_one_is_asked_about(page, user):
    editor = Editor(page, user).open({"nodes": [{"id": name} | SENSOR for name in NAMES]})
    page.get_by_role("tab", name="Sensors").click()

    def costs():
        return [node["sensor"]["cost"] for node in editor.saved_nodes().values()]

    def paste(text):
        editor.grid("Sensors").get_by_role("gridcell").first.click()
        editor.paste(text)

    paste("10\r\n\r\n\r\n50\r\n")
    assert costs() == [10, 7, 7, 50]
    paste("cost\tdropout\n1.250 €\t73,5%")
    assert costs() == [1250, 7, 7, 50]

    paste("2.500\n1.125\n3")
    expect(page.get_by_role("alert").filter(has_text="could mean 2500 or 2.5")).to_be_visible()
    assert costs() == [1250, 7, 7, 50]
    assert_accessible(page)
    editor.button("Read as 2.5").click()
    assert costs() == [2.5, 1.125, 3, 50]

    editor.type_cells("4.000")
    editor.button("Read as 4000").click()
    assert costs() == [4000, 1.125, 3, 50]

    page.get_by_role("button", name="Paste catalogue").click()
    content = "sensor;cost\nŁożysko;12,50".encode("cp1250")
    file = {"name": "costs.csv", "mimeType": "text/csv", "buffer": content}
    editor.dialog.locator("input[type=file]").set_input_files(file)
    expect(editor.dialog).to_contain_text("encoding taken as windows-1252")
    editor.dialog.get_by_label("Encoding").select_option("windows-1250")
    editor.button("Apply 1 sensor").click()
    assert costs() == [12.5, 1.125, 3, 50]
