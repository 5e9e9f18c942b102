"""The value of research on the Results tab, against the library's own numbers."""

import json

from playwright.sync_api import expect

import activefusion_solver as af
from tests.browser.driving import assert_accessible
from tests.browser.test_results import downloaded, show, solve, table
from tests.solver.research.test_diagrams import uncertain_clinic
from tests.solver.research.test_samples import PAYOFFS, sample


def test_from_a_proposed_study_to_the_report(page, user, tmp_path):
    model = solve(page, user, uncertain_clinic(name="Clinic"))
    expect(table(page, "Ranked sets")).to_be_visible()
    show(page, "Research")
    expect(page.get_by_text(af.research(uncertain_clinic()).summary)).to_be_visible()
    expect(page.get_by_role("heading", name="Against willingness to pay")).to_be_visible()

    page.get_by_label("Cases a year").fill("5000")
    page.get_by_role("button", name="Add a study").click()
    page.get_by_label("Name", exact=True).fill("Survey")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("Choose the parameter")
    page.get_by_label("Parameter", exact=True).select_option("prevalence")
    page.get_by_label("Cost per participant").fill("40")
    page.get_by_label("Sizes to try").fill("20 100 900")
    assert_accessible(page)
    page.get_by_role("button", name="Save", exact=True).click()
    study = {"reading": "binomial(n, prevalence)", "cost": "=0 + 40 * n", "sizes": [20, 100, 900]}
    found = af.research(uncertain_clinic(), population=5_000, studies={"Survey": study})
    expect(page.get_by_text(found.summary)).to_be_visible()
    expect(table(page, "Portfolios of studies")).to_contain_text("Survey, n = 100")
    assert_accessible(page)
    assert f"EVSI,Survey,1000,100,{found.sets[0].evsi}" in downloaded(page, "CSV")

    # The plan is saved with the model, and the answer comes back with the page.
    assert json.dumps(study["reading"]) in user.get(f"/api/models/{model}/").text
    page.reload()
    page.get_by_role("tab", name="Results").click()
    expect(page.get_by_text(found.summary)).to_be_visible()
    report = downloaded(page, "Download a printable report")
    assert "What research would be worth" in report
    assert "Survey, n = 100" in report

    # A saved plan is reported, though Research was never opened.
    plan = {"population": 5_000, "studies": {"Survey": study}}
    solve(page, user, uncertain_clinic(question={"research": plan}))
    expect(table(page, "Ranked sets")).to_be_visible()
    assert "Survey, n = 100" in downloaded(page, "Download a printable report")

    # A refused analysis keeps its section, which gives the reason.
    averse = uncertain_clinic(question={"research": plan}, risk_tolerance=50_000)
    solve(page, user, averse)
    expect(table(page, "Ranked sets")).to_be_visible()
    report = downloaded(page, "Download a printable report")
    section = report.split("What research would be worth")[1].split("</section>")[0]
    assert "could not be computed" in section
    assert "Remove the risk tolerance." in section

    # A sample of parameters has no sensors to rank, and its report is about research alone.
    uploaded = af.from_scenarios(sample(300), PAYOFFS, parameters={"wtp": 1_000})
    af.save(uploaded, path := tmp_path / "sample.json")
    page.goto(f"/models/{user.create_model(json.loads(path.read_text()))}")
    page.get_by_role("tab", name="Results").click()
    assert af.research(uploaded).summary in downloaded(page, "Download a printable report")
