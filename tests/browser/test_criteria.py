"""Criteria and risk on the Results tab, against the library's own numbers."""

from playwright.sync_api import expect

import activefusion_solver as af
from tests.browser.driving import assert_accessible
from tests.browser.test_results import downloaded, show, solve, table
from tests.solver.test_criteria import screening
from tests.solver.test_risk_tolerance import gamble


def test_costs_and_effects_have_icers_and_a_gamble_has_a_risk_profile(page, user):
    document = screening(2, weight=500) | {"name": "Screening"}
    document["nodes"][0]["table"] = [["#", "=prevalence"]]
    document["nodes"][1]["sensor"]["cost"] = "=20 * prevalence"
    document["parameters"] = [{"id": "prevalence", "distribution": "beta(10, 90)"}]
    found = af.cost_effectiveness(document, draws=0)
    solve(page, user, document)
    expect(table(page, "Ranked sets")).to_contain_text("Net (€)")
    expect(table(page, "Ranked sets")).to_contain_text("Totals: Cost (€) 0 · Life 9.2")
    show(page, "ICERs")
    strategies = table(page, "Efficient strategies")
    expect(strategies.get_by_role("row")).to_have_count(1 + len(found.strategies))
    expect(strategies).to_contain_text(f"{found.strategies[1].icer:.4g}")
    expect(page.get_by_role("heading", name="Acceptability curve")).to_be_visible()
    assert_accessible(page)
    assert f"{found.strategies[1].icer}" in downloaded(page, "CSV")
    report = downloaded(page, "Download a printable report")
    assert "Acceptability curve" in report
    assert "cost 2<" in report
    assert "cost =" not in report

    solve(page, user, gamble(80) | {"name": "Gamble"})
    expect(table(page, "Ranked sets")).to_be_visible()
    expect(page.get_by_text("ICERs", exact=True)).to_have_count(0)
    show(page, "Why")
    # The sensor's price is lost whenever it advises against going, or advises wrongly.
    expect(table(page, "Risk with and without the set")).to_contain_text("44")
    expect(page.get_by_text("certain equivalents")).to_be_visible()
