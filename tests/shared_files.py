"""Real files and right answers kept beside the checkout.

Tests that need them skip when they are absent, except in CI, where that must not pass unseen.
"""

import json
import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"
CASES = SHARED / "cases"
CORPUS = SHARED / "corpus"
FAULTS = SHARED / "faults"
PROBLEMS = SHARED / "problems"

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir() and not os.environ.get("CI"), reason="../shared is absent"
)


def expected(folder):
    """The reference values of each file in `folder`; outside CI, none if it is absent."""
    path = folder / "expected.json"
    if not path.exists() and not os.environ.get("CI"):
        return {}
    return json.loads(path.read_text(encoding="utf-8"))["files"]
