"""Retake the README's picture: `python -m docs.images.screenshot`, with the frontend built."""

from pathlib import Path

import activefusion_solver as af
from benchmarks.browser import browsing

with browsing() as (page, user):
    page.set_viewport_size({"width": 1440, "height": 900})
    page.goto(f"/models/{user.create_model(af.example('test-panel').written.as_data())}")
    page.get_by_role("button", name="Solve").click()
    page.get_by_text("Proven", exact=True).wait_for()
    page.locator("[data-lit]").first.wait_for()
    page.mouse.move(0, 0)
    page.wait_for_load_state("networkidle")
    page.screenshot(path=Path(__file__).with_name("editor.png"), animations="disabled")
