import json

import pytest
from typer.testing import CliRunner

from activefusion.cli import app
from tests.solver.explanation.problems import ALARM


@pytest.fixture
def run(tmp_path):
    path = tmp_path / "alarm.json"
    path.write_text(json.dumps(ALARM))
    return lambda command, *flags: CliRunner().invoke(app, [command, str(path), *flags])


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["explain", "--sensor", "Vibration"], ["a net gain of 40", "Vibration is high", "90.00%"]),
        (["frontier"], ["peaks at 40", "The frontier (proven)"]),
        (["sweep", "--vary", "cost(Vibration)"], ["between 0 and 45", "(no sensors)"]),
        (
            ["sweep", "--vary", "cost(Vibration)", "--against", "cost_scale", "--steps", "2"],
            ["Map of the best sets", "3 A B B", "0 A A A", "B (no sensors)"],
        ),
        (["tornado", "--vary", "P(Fault=yes)"], ["0.08 to 0.12", "27.000", "53.000"]),
        (["uncertainty", "--sample-size", "1e9", "--draws", "4"], ["100.0%", "from 4 draws"]),
    ],
)
def test_each_command_prints_its_finding_and_its_table(run, arguments, expected):
    printed = " ".join(run(*arguments).stdout.split())
    assert [text for text in expected if text not in printed] == []


def test_a_misnamed_number_is_bad_input(run):
    result = run("sweep", "--vary", "cost(Vibraton)")
    assert result.exit_code == 2
    assert "Did you mean 'Vibration'?" in result.stderr
