"""Someone who knows where the item is, and answers truthfully on the map, finds that item."""

import re

import numpy as np
from playwright.sync_api import expect

ALL_NUMBERS_CAN_BE_HIT = """() =>
    [...document.querySelectorAll("[role=img] g > circle + text")].every((number) => {
        const { x, y, width, height } = number.getBoundingClientRect();
        const hit = document.elementFromPoint(x + width / 2, y + height / 2);
        return number.parentNode.contains(hit);
    })"""


def towns(heights):
    """Wells crowded in three towns far apart, some of them at one spot."""
    random = np.random.default_rng(0)
    centres = np.array([[59.9, 10.7], [63.4, 10.4], [60.4, 5.3]])
    places = (centres[np.arange(240) % 3] + random.normal(0, 0.02, (240, 2))).round(5)
    places[:8] = places[0]
    rows = [
        f"Źródło {n},{lat},{long}" + f",{n % 4 * 3000}" * heights
        for n, (lat, long) in enumerate(places)
    ]
    return "\n".join(["id,lat,long" + ",z" * heights, *rows]).encode("cp1250")


def start(page, sheet):
    page.goto("/locate")
    page.get_by_role("button", name="New search").click()
    file = {"name": "wells.csv", "mimeType": "text/csv", "buffer": sheet}
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_label("Encoding").select_option("windows-1250")
    page.get_by_role("button", name="Start").click()
    page.wait_for_url(re.compile("/locate/.+"))
    return f"/api/searches/{page.url.rpartition('/')[2]}/"


def answer_truthfully(page, user, address, target):
    """Double-click on the very pixel where the number of the target's cluster is drawn."""
    position = user.get(f"{address}members/").json()["ids"].index(target)
    picture = page.get_by_role("img", name="Map of where")
    while not (state := user.get(address).json()["state"])["summary"]["done"]:
        asked, clusters = state["summary"]["queries"], state["clusters"]
        expect(page.get_by_role("heading", name=f"Query {asked + 1}:")).to_be_visible()
        expect(picture.locator("text")).to_have_count(len(clusters))
        page.wait_for_function(ALL_NUMBERS_CAN_BE_HIT)
        holding = [n for n, c in enumerate(clusters) if 0 <= position - c["first"] < c["size"]]
        with page.expect_response(f"**{address}answer/") as sent:
            if holding:
                picture.get_by_text(str(holding[0] + 1), exact=True).dblclick(force=True)
            else:
                page.get_by_role("button", name="None of these").dblclick()
        assert sent.value.request.post_data_json["answer"] == holding
        assert sent.value.json()["answered"] == asked + 1
    outcome = page.get_by_role("status", name="Outcome")
    expect(outcome.get_by_text(target, exact=True)).to_be_visible()
    return state["summary"]["queries"]


def test_a_click_on_a_number_answers_that_cluster_once(page, user):
    address = start(page, towns(heights=False))
    page.get_by_text("Whole site").click()
    answer_truthfully(page, user, address, "Źródło 5")

    address = start(page, towns(heights=True))
    answers = answer_truthfully(page, user, address, "Źródło 100")

    # The second click comes after the server has answered the first.
    page.get_by_role("button", name="Undo").hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(page.get_by_role("heading", name=f"Query {answers}:")).to_be_visible()
    assert answer_truthfully(page, user, address, "Źródło 100") == answers
    assert user.get(address).json()["state"]["query"] == answers + 3
