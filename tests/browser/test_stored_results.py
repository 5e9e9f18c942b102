"""Results that an earlier release stored lack today's fields, and must still show.

The backup was made by release 0.1.0, with one finished job of each of its fourteen kinds.
"""

import gzip
import re
from contextlib import ExitStack

from playwright.sync_api import expect

from tests.browser.driving import Visitors
from tests.served import ROOT, Server

BACKUP = ROOT / "tests/server/stored/0.1.0.results.backup.gz"
SHOWN = {
    "Probabilities": "The best policy is followed",
    "Best policy": "expected utility of −1,080",
    "Value of a set": "268.7",
    "Ranked sensor sets": "323.3",
    "Explanation": "What each sensor brings",
    "Cost–value frontier": "Net value peaks at 268.7",
    "Sweep": "The best set holds while the cost of CRP",
    "Sensitivity": "depends most on",
    "Uncertainty": "Version 0.1.0 gave each draw a policy of its own",
    "Sequential plan": "The best fixed set costs 47",
    "Comparison of strategies": "One-at-a-time ranking",
    "Readings over time": "overhaul",
    "Model from data": "Fault",
    "Learning": "500 incomplete rows",
}


def test_every_kind_of_result_in_a_backup_of_the_first_release_shows(chromium, tmp_path):
    backup = tmp_path / "old.backup"
    backup.write_bytes(gzip.decompress(BACKUP.read_bytes()))
    with ExitStack() as stack:
        server = stack.push(Server(tmp_path / "home", workers=0))
        server.create()
        server.command("restore", backup)
        visitors = Visitors(chromium, server.start().url)
        page = visitors.page()
        page.goto(server.login_link)
        page.get_by_role("link", name="Jobs").click()
        for title, text in SHOWN.items():
            page.get_by_role("button", name=title, exact=True).click()
            dialog = page.get_by_role("dialog", name=title)
            expect(dialog).to_contain_text(text)
            expect(dialog).not_to_contain_text(re.compile("undefined|NaN"))
            page.keyboard.press("Escape")
        visitors.close()
        assert visitors.complaints == []
