"""Starting a browser and watching its pages, for tests and benchmarks."""

import os
import shutil
from contextlib import contextmanager
from functools import cache

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.served import ROOT

PATIENCE_MS = 30_000
_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
"""The first draws no window around each page, which saves a quarter of the tests' work."""


@contextmanager
def launch():
    """Start the browser of ACTIVEFUSION_BROWSER, or else any Chromium that is installed."""
    named = os.environ.get("ACTIVEFUSION_BROWSER")
    found = filter(None, [named] if named else map(shutil.which, _PROGRAMS))
    ways = [{"executable_path": program} for program in found]
    ways += [] if named else [{"channel": "chrome"}, {"channel": "msedge"}, {}]
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        failures = []
        for way in ways:
            try:
                browser = playwright.chromium.launch(args=["--disable-gpu"], **way)
            except Error as error:
                failures.append(error.message)
                continue
            with browser:
                yield browser
            return
    advice = "No browser started. Install Chromium, or run `playwright install chromium`."
    (pytest.fail if named or os.environ.get("CI") else pytest.skip)(f"{advice}\n{failures[0]}")


class Visitors:
    """Pages of one server, each in a browser profile of its own, and what went wrong on them."""

    def __init__(self, browser, url):
        self.browser, self.url = browser, url
        self.contexts, self.complaints = [], []

    def page(self, user=None, **options):
        """Open a page, logged in as `user` if given. `options` are those of `new_context`."""
        defaults = {
            "base_url": self.url,
            "viewport": {"width": 1280, "height": 720},
            "reduced_motion": "reduce",
            "permissions": ["clipboard-read", "clipboard-write"],
        }
        context = self.browser.new_context(**defaults | options)
        self.contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.add_cookies(user.browser_cookies if user else [])
        context.on("weberror", lambda crash: self.complaints.append(str(crash.error)))
        context.on("console", self._hear)
        context.on("request", self._check_host)
        context.on("response", self._check_status)
        return context.new_page()

    def _hear(self, message):
        # Chromium logs every refused request, and a refusal is often the right answer.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self.complaints.append(message.text)

    def _check_host(self, request):
        if request.url.startswith("http") and not request.url.startswith(f"{self.url}/"):
            self.complaints.append(f"A request left the server: {request.url}")

    def _check_status(self, response):
        if response.status == 500:
            self.complaints.append(f"The server crashed on {response.url}")

    def close(self):
        for context in self.contexts:
            context.close()


@cache
def _axe():
    return (ROOT / "frontend/node_modules/axe-core/axe.min.js").read_text(encoding="utf-8")


def assert_accessible(page):
    """Fail if axe-core finds anything serious or critical on the page as it is now."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(_axe())
    # Half-faded text would fail the contrast rule.
    page.wait_for_function(
        "() => document.getAnimations().every("
        "a => a.playState !== 'running' || a.effect.getTiming().iterations === Infinity)"
    )
    violations = page.evaluate("axe.run({resultTypes: ['violations']}).then(r => r.violations)")
    serious = [
        f"{violation['id']}: {node['html'][:200]}\n{node['failureSummary']}"
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
    assert not serious, "\n\n".join(serious[:8])
