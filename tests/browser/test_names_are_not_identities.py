"""A rename, a removal or a paste never puts a number under another name, and history shows it."""

import random

from playwright.sync_api import expect

from tests.browser.driving import assert_accessible
from tests.browser.editing import Editor, chance, pump


def retype(editor, field, text):
    editor.field(field).fill(text)
    editor.press("Enter")


def test_the_question_and_the_history_follow_renames_even_on_a_phone(page, user):
    question = {"baseline": ["Vibration"], "budget": 20}
    editor = Editor(page, user).open(pump() | {"question": question})
    editor.rename("Vibration", "Shaking")
    retype(editor, "Cost", "7")
    editor.node("Action").click()
    retype(editor, "Option 2", "run on")
    editor.node("Payoff").click()
    editor.grid("Payoffs").get_by_role("gridcell").nth(1).click()
    editor.type_cells(-900)
    assert editor.stored()["document"]["question"] == question | {"baseline": ["Shaking"]}

    editor.button("History").click()
    page.set_viewport_size({"width": 375, "height": 700})
    page.get_by_label("Compare with").select_option("1")
    changes = page.get_by_role("region", name="Changes")
    expect(changes.get_by_role("paragraph").filter(has_text=".")).to_have_text(
        [
            "Renamed 'Vibration' to 'Shaking'.",
            "Renamed the state 'wait' of 'Action' to 'run on'.",
            "Changed the utility 'Payoff' for Fault=yes, Action=run on from -800 to -900.",
            "Changed the cost of 'Shaking' from 5 to 7.",
        ]
    )
    assert changes.bounding_box()["width"] > 280
    assert editor.dialog.evaluate("box => box.scrollWidth <= box.clientWidth")
    page.get_by_text("Best sets").click()
    sets = page.get_by_role("region", name="Best sets")
    expect(sets.get_by_role("status")).to_have_text("The best set is the same.")

    # A phone shows one pane. Details comes forward when asked for, though it is the open tab.
    editor.press("Escape")
    panes = page.get_by_role("radiogroup", name="Pane")
    editor.button("Fit all").click()
    editor.node("Action").dblclick()
    expect(panes.get_by_role("radio", name="Details and results")).to_be_checked()
    # A new node is named on the diagram, whichever tab was open.
    page.get_by_role("tab", name="Sensors").click()
    panes.get_by_text("Diagram").click()
    editor.node("Action").click()
    editor.press("o", "Enter")
    editor.type("Weather")
    expect(editor.node("Weather")).to_be_visible()
    expect(panes.get_by_role("radio", name="Diagram")).to_be_checked()


def test_numbers_stay_with_their_readings_states_and_nodes(page, user):
    document = pump()
    counts = [["10", "30", "60"], ["70", "20", "10"]]
    form = {"kind": "matrix", "states": ["yes", "no"], "cells": counts, "thresholds": ""}
    document["nodes"][1] |= {
        "label": "Probe",
        "states": ["low", "mid", "high"],
        "table": [[0.1, 0.3, 0.6], [0.7, 0.2, 0.1]],
        "sensor": {"cost": 1234567.5, "form": form},
    }
    document["nodes"].append(chance("Spare", x=-220, y=180, label="Probe", sensor={"cost": 1}))
    editor = Editor(page, user).open(document | {"question": {"evidence": {"Vibration": "high"}}})

    page.get_by_role("tab", name="Sensors").click()
    sensors = editor.grid("Sensors")
    expect(sensors.get_by_role("rowheader")).to_have_text(["Probe (Vibration)", "Probe (Spare)"])
    cost = sensors.get_by_role("gridcell", name="1,234,568")
    assert cost.evaluate("cell => cell.scrollWidth <= cell.clientWidth")

    editor.node("Vibration").dblclick()
    editor.button("Describe").click()
    editor.dialog.get_by_role("button", name="Remove low").click()
    retype(editor, "Reading 2", "high, or worse")
    assert_accessible(page)
    editor.button("Save").click()
    stored = editor.stored()["document"]
    assert stored["question"] == {"evidence": {"Vibration": "high, or worse"}}
    assert stored["nodes"][1]["states"] == ["mid", "high, or worse"]
    table = stored["nodes"][1]["table"]
    assert [[round(3 * p, 9) for p in row] for row in table] == [[1, 2], [2, 1]]

    editor.node("Vibration").click()
    editor.press("ControlOrMeta+c")
    editor.open({"nodes": [chance("Fault") | {"states": ["no", "yes"]}]})
    editor.press("ControlOrMeta+v")
    expect(editor.node("Vibration")).to_be_visible()
    assert editor.saved_nodes()["Vibration"]["table"] == table[::-1]

    editor.press("n")
    editor.button("Add state").click()
    editor.button("Add state").click()
    editor.stored()
    page.reload()
    editor.button("1 table to confirm").click()
    page.get_by_role("menuitem", name="2 rows of “Probe”").click()
    expect(editor.grid("Probabilities")).to_be_focused()
    assert_accessible(page)
    editor.type_cells(0.5)
    expect(page.get_by_text("1 row was filled in for a new state.")).to_be_visible()
    assert editor.saved_nodes()["Vibration"]["unconfirmed"] == [3]
    editor.button("Confirm").click()
    expect(editor.button("1 table to confirm")).to_be_hidden()


def test_a_state_retyped_in_the_guide_keeps_its_numbers(page, user):
    editor = Editor(page, user)
    page.goto("/new")
    editor.grid("Chances").get_by_role("gridcell").first.click()
    page.keyboard.type("15%")
    editor.press("Enter")
    editor.button("Complement “absent”").click()
    editor.button("Next").click()
    editor.field("New action").press_sequentially("stop, then ask")
    editor.press("Enter")
    editor.button("Next").click()
    editor.grid("Payoffs").get_by_role("gridcell").first.click()
    editor.type_cells(-100, -800)
    editor.button("Next").click()
    editor.button("Add sensor").click()
    for field, text in {"Cost": "5", "Sensitivity": "90%", "Specificity": "80%"}.items():
        editor.field(field).fill(text)
    editor.button("Add").click()

    page.get_by_role("button", name="Hypothesis").click()
    editor.button("Remove present").click()
    expect(editor.dialog).to_contain_text("2 payoffs of “Payoff” and 1 row of “Sensor”")
    editor.button("Cancel").click()
    retype(editor, "State 1", "worn, badly")
    for name in ("Next", "Next", "Next", "Create the model"):
        editor.button(name).click()
    expect(editor.canvas).to_be_visible()
    fault, action, payoff, sensor = editor.stored()["document"]["nodes"]
    assert (fault["states"], fault["table"]) == (["worn, badly", "absent"], [[0.15, 0.85]])
    assert action["states"] == ["repair", "wait", "stop, then ask"]
    assert (payoff["table"], "unconfirmed" in payoff) == ([-100, -800, 0, 0, 0, 0], False)
    assert sensor["table"] == [[0.9, 0.1], [0.2, 0.8]]


def test_random_edits_renames_undos_and_reloads_change_no_other_number(page, user):
    """The test keeps its own account of the pump: what things are called, and each payoff."""
    editor, chosen = Editor(page, user).open(pump()), random.Random(3)
    now = {
        "name": "Fault",
        "states": [("yes", 0.1, [0.9, 0.1], [-100, -800]), ("no", 0.9, [0.2, 0.8], [-100, 0])],
    }
    past = []
    moves = ["rename", "restate", "reorder", "payoff", "undo"] * 2 + ["reload"] * 2
    for number, move in enumerate(chosen.sample(moves, len(moves)), 1):
        first, second = now["states"]
        if move == "reload":
            page.reload()  # At once, so that the last edit may still be unsaved.
            past.clear()
        elif move == "undo":
            editor.canvas.press("ControlOrMeta+z")
            now = past.pop() if past else now
        else:
            past.append(now)
            editor.node("Payoff" if move == "payoff" else now["name"]).click()
        if move == "rename":
            now = now | {"name": f"Fault {number}"}
            retype(editor, "Name", now["name"])
        elif move == "restate":
            name = next(n for n in ("yes", "no", "maybe") if n not in (first[0], second[0]))
            now = now | {"states": [(name, *first[1:]), second]}
            retype(editor, "State 1", name)
        elif move == "reorder":
            now = now | {"states": [second, first]}
            editor.button(f"Move {first[0]} down").click()
        elif move == "payoff":
            now = now | {"states": [(*first[:3], [number, first[3][1]]), second]}
            editor.grid("Payoffs").get_by_role("gridcell").first.click()
            editor.type_cells(number)

    fault, vibration, _, payoff = editor.stored()["document"]["nodes"]
    states, priors, readings, payoffs = map(list, zip(*now["states"], strict=True))
    assert (fault["id"], fault["states"], fault["table"]) == (now["name"], states, [priors])
    assert (vibration["table"], vibration["sensor"]) == (readings, {"cost": 5})
    assert payoff["table"] == payoffs[0] + payoffs[1]
