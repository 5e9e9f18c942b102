import re

from playwright.sync_api import expect

import activefusion_solver as af
from tests.browser.driving import assert_accessible


def open_tab(page, user, example, tab):
    page.goto(f"/models/{user.create_model(af.example(example).written.as_data())}?tab={tab}")


def test_three_steps_of_the_stress_model(page, user):
    open_tab(page, user, "stress", "time")
    page.get_by_role("button", name="Start a run").click()
    advice, twin = page.get_by_role("group", name="Advice"), af.LiveRun(af.example("stress"))
    for number, shown in enumerate([0, -1, -1], 1):
        expect(page.get_by_role("heading", name=f"Step {number}", exact=True)).to_be_visible()
        while following := twin.advice.next:
            expect(advice.get_by_role("status")).to_have_text(f"Read next: {following.sensor}")
            state = list(twin.step.posteriors[following.sensor])[shown]
            advice.get_by_role("button", name=state, exact=True).click()
            twin.read({following.sensor: state})
        expect(advice.get_by_role("status")).to_have_text("Stop and act")
        expect(page.get_by_role("radio", name=twin.step.recommended[0].option)).to_be_checked()
        page.get_by_role("button", name=f"Act, and go to step {number + 1}").click()
        twin.act()
    assert [step.taken["Assistance"] for step in twin.history[::2]] == ["none", "suggest a break"]
    expect(page.get_by_role("table", name="Earlier steps").get_by_role("row")).to_have_count(4)
    expect(page.get_by_text(f"{twin.spent:.4g} spent in all")).to_be_visible()

    page.get_by_role("row", name="Pupil size").get_by_role("button", name="No reading").click()
    expect(page.get_by_text("1.4 spent in this step")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Take back Pupil size").click()
    expect(page.get_by_role("button", name="Reopen step 3")).to_be_visible()
    expect(page.get_by_role("img", name="Belief about Stress").locator("svg")).to_be_visible()
    assert_accessible(page)


def test_a_plan_collapses_and_prints_and_strategies_are_compared(page, user):
    open_tab(page, user, "test-panel", "plan")
    page.get_by_label("Most sensors").fill("3")
    page.get_by_role("button", name="Make a plan").click()
    plan, tree = af.plan(af.example("test-panel"), max_size=3), page.get_by_label("Plan tree")
    expect(tree.locator("summary").first).to_contain_text(plan.tree.read)
    page.get_by_role("button", name="Collapse").click()
    expect(tree.get_by_role("listitem")).to_have_count(len(plan.tree.branches))
    page.get_by_role("button", name="Expand all").click()
    expect(tree).to_contain_text("Treatment: operate")
    assert_accessible(page)

    page.evaluate("window.print = () => {}")
    page.get_by_role("button", name="Print as shown").click()
    page.emulate_media(media="print")
    expect(page.get_by_role("region", name="Plan tree")).to_contain_text("Treatment: operate")
    expect(page.get_by_role("tablist")).to_be_hidden()
    page.emulate_media(media="screen")

    page.get_by_text("Compare strategies").click()
    page.get_by_role("button", name="Simulate").click()
    expect(page.get_by_role("table", name="Strategies").get_by_role("row")).to_have_count(7)
    expect(page.get_by_role("img", name="Net gain by strategy").locator("svg")).to_be_visible()
    assert_accessible(page)


def test_a_one_step_model_is_offered_the_choice_and_replays_a_log(page, user):
    open_tab(page, user, "test-panel", "time")
    page.get_by_label("Chance that Appendicitis keeps its state").fill("90")
    log = b"hour,CRP,CT scan\n1,raised,\n2,raised,positive\n"
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a log").click()
    chooser.value.set_files({"name": "log.csv", "mimeType": "text/csv", "buffer": log})
    expect(page.get_by_role("table", name="Changes of the best action")).to_contain_text("operate")
    assert_accessible(page)
    page.get_by_role("button", name="Start a run").click()
    expect(page).to_have_url(re.compile("/runs/"))
    run = user.get(f"/api/runs/{page.url.rsplit('/', 1)[1]}/").json()
    assert run["options"]["persist"] == {"Appendicitis": 0.9}


def test_readings_entered_while_the_server_is_busy_are_all_kept(page, user):
    document = af.example("pump").document.as_data()
    document["nodes"] += [
        {"id": "Spares", "kind": "decision", "states": ["order", "wait"], "parents": []},
        {"id": "Stock", "kind": "utility", "parents": ["Spares"], "table": [-7, 0]},
    ]
    run = user.post("/api/runs/", json={"model": user.create_model(document)}).json()["id"]
    page.goto(f"/runs/{run}")
    expect(page.get_by_role("row", name="Spares")).to_contain_text("7")
    held = []
    page.route("**/readings/*", lambda route: held.append(route), times=1)
    readings = {"Vibration": "high", "Temperature": "high", "Flow": "low"}
    for sensor, state in readings.items():
        page.get_by_role("row", name=sensor).get_by_role("button", name=state).click()
        expect(page.get_by_role("button", name=f"Take back {sensor}")).to_be_visible()
    held.pop().continue_()
    page.get_by_role("radio", name="order").check()
    page.get_by_role("button", name="Act, and go to step 2").click()
    expect(page.get_by_role("table", name="Earlier steps")).to_contain_text("Spares: order")
    [ended, *_] = user.get(f"/api/runs/{run}/steps/").json()["results"][::-1]
    assert ended["summary"]["readings"] == readings
    assert_accessible(page)
