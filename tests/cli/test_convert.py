import pytest
from typer.testing import CliRunner

import activefusion_solver as af
from activefusion.cli import app
from tests.solver.formats.sample_files import SAMPLES
from tests.solver.formats.test_drawn_tests import clinic, drawn


def convert(*arguments):
    return CliRunner().invoke(app, ["convert", *map(str, arguments)])


def test_convert_writes_the_file_and_says_what_changed(tmp_path):
    result = convert(SAMPLES / "pump.xdsl", out := tmp_path / "pump.net")
    assert result.exit_code == 0
    assert "Import note: The utilities of 'Damage' were multiplied by -2." in result.stderr
    assert "Export note: The noisy-MAX nodes 'Noise'" in result.stderr
    assert af.load(out).nodes[2].sensor.cost == 5


def test_a_catalogue_goes_into_the_expanded_diagram(tmp_path):
    (sheet := tmp_path / "sensors.csv").write_text("sensor;cost;sens;spec\nProbe;5;0,9;0,8\n")
    out = tmp_path / "expanded.bifxml"
    assert convert(SAMPLES / "pump.dne", out, "--sensors", sheet, "--expanded").exit_code == 0
    assert af.solve(out).expected_utility == pytest.approx(-80 + 40)


def test_a_refusal_is_one_message_and_writes_nothing(tmp_path):
    result = convert(SAMPLES / "pump.net", tmp_path / "pump.bif")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "BIF cannot hold decisions" in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_tests_that_are_drawn_as_decisions_become_sensors(tmp_path):
    af.save(clinic(drawn("A"), ["A"]), source := tmp_path / "drawn.net")
    result = convert(source, out := tmp_path / "sensors.json", "--tests-as-sensors")
    assert "became the sensors 'A'" in result.stderr
    assert af.select(out).sets[0].cost == 3
