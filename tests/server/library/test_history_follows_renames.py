"""A rename hides no other change from the history, and is never told as more than a rename."""

import json
import random

import pytest

from activefusion.library.difference import compare_documents
from activefusion_solver.model.document import parse_document
from tests.server.samples import pump

GATED = {
    "id": "Alarm",
    "kind": "chance",
    "states": ["on", "off"],
    "parents": ["Fault"],
    "noisy_max": {"links": [[[0.75, 0.25], [0, 1]]], "leak": [0.01, 0.99]},
    "previous": {"parents": ["Action"], "table": [[0.5, 0.5], [0.4, 0.6], [0.3, 0.7], [1, 0]]},
    "sensor": {"cost": 1, "requires": ["Vibration"]},
}
LAMP = {
    "id": "Lamp",
    "kind": "chance",
    "states": ["lit", "dark"],
    "parents": ["Alarm"],
    "outcomes": ["lit", "dark"],
}


def plant():
    document = pump(
        setups=[{"id": "Visit", "cost": 2, "sensors": ["Vibration", "Alarm"]}],
        exclusive=[["Vibration", "Alarm"]],
        targets=["Fault"],
        question={"evidence": {"Lamp": "lit"}, "before": "Action", "baseline": ["Vibration"]},
    )
    return json.loads(json.dumps(document | {"nodes": [*document["nodes"], GATED, LAMP]}))


def renamed(document, names, identities=True):
    """Rename by replacing text, which works because no two things here share a name."""
    text = json.dumps(document)
    for old, new in names.items():
        text = text.replace(f'"{old}"', f'"\\u0000{new}"')
    result = json.loads(text.replace("\\u0000", ""))
    for old, new in zip(document["nodes"], result["nodes"], strict=True):
        if identities and old["id"] in names:
            new["identity"] = old["id"]
        if identities and "states" in old:
            new["state_identities"] = {names[s]: s for s in old["states"] if s in names}
    return result


def compared(old, new):
    return compare_documents(parse_document(old), parse_document(new))


def messages(old, new):
    return [change.message for change in compared(old, new).changes]


@pytest.mark.parametrize("identities", [True, False], ids=["in the editor", "by a program"])
def test_a_changed_payoff_and_cost_are_shown_beside_the_renames(identities):
    names = {"Vibration": "Shaking", "Payoff": "Profit", "wait": "run on", "yes": "broken"}
    new = renamed(plant(), names, identities)
    new["nodes"][1]["sensor"]["cost"], new["nodes"][3]["table"][1] = 7, -900
    assert sorted(messages(plant(), new)) == [
        "Changed the cost of 'Shaking' from 5 to 7.",
        "Changed the utility 'Profit' for Fault=broken, Action=run on from -800 to -900.",
        "Renamed 'Payoff' to 'Profit'.",
        "Renamed 'Vibration' to 'Shaking'.",
        "Renamed the state 'wait' of 'Action' to 'run on'.",
        "Renamed the state 'yes' of 'Fault' to 'broken'.",
    ]
    assert compared(plant(), new).kept["Vibration"] == "Shaking"


@pytest.mark.parametrize("seed", range(20))
def test_exchanging_names_at_random_changes_nothing_else(seed):
    chosen, nodes, names = random.Random(seed), plant()["nodes"], {}
    for group in [[node["id"] for node in nodes], *(node.get("states", []) for node in nodes)]:
        shuffled = chosen.sample(group, len(group))
        names |= {old: new for old, new in zip(group, shuffled, strict=True) if old != new}
    told = messages(plant(), renamed(plant(), names))
    assert [message.split()[0] for message in told] == ["Renamed"] * len(names)


def test_a_node_that_takes_the_name_of_a_removed_one_is_not_taken_for_it():
    old = pump()
    old["nodes"].append(old["nodes"][1] | {"id": "Heat", "sensor": {"cost": 9}})
    new = pump()
    new["nodes"][1] |= {"identity": "Heat", "sensor": {"cost": 9}}
    assert messages(old, new) == [
        "Renamed 'Heat' to 'Vibration'.",
        "Removed the chance node 'Vibration (former)'.",
        "Removed the arc 'Fault' → 'Vibration (former)'.",
    ]


@pytest.mark.parametrize("other", [{"identity": "f00"}, {"table": [[0.6, 0.4], [0.3, 0.7]]}])
def test_a_sensor_that_replaces_another_is_no_rename(other):
    new = pump()
    new["nodes"][1] |= {"id": "Heat"} | other
    assert "Vibration" not in compared(pump(), new).kept


def test_a_node_that_a_program_copied_with_its_identity_is_a_new_one():
    old = renamed(pump(), {"Vibration": "Shaking"})
    new = old | {"nodes": [*old["nodes"], old["nodes"][1] | {"id": "Heat"}]}
    assert messages(old, new) == [
        "Added the chance node 'Heat'.",
        "Added the arc 'Fault' → 'Heat'.",
    ]


def test_gates_outcomes_and_later_steps_are_compared_number_by_number():
    new = renamed(plant(), {"Alarm": "Bell", "dark": "out"})
    bell, lamp = new["nodes"][4:]
    bell["noisy_max"]["links"][0][0][0], bell["previous"]["table"][1][0] = 0.8, 0.45
    lamp["outcomes"][0] = "out"
    assert messages(plant(), new)[2:] == [
        "Changed the link P(Bell=on | Fault=yes) from 0.75 to 0.8.",
        "Changed P(Bell=on | Fault=yes, Action(t-1)=wait) at later steps from 0.4 to 0.45.",
        "Changed the outcome of 'Lamp' for Bell=on from 'lit' to 'out'.",
    ]


def test_changes_to_the_question_are_shown():
    question = {"evidence": {"Alarm": "on"}, "budget": 0, "objective": "decision", "baseline": []}
    assert messages(plant(), plant() | {"question": question | {"before": "Action"}}) == [
        "Removed the finding Lamp=lit.",
        "Added the finding Alarm=on.",
        "Changed the budget from none to 0.",
        "Changed the sensors in use today from 'Vibration' to none.",
    ]
