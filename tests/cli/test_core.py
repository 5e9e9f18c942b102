"""The analysis commands, on a pump for which waiting is worth −80 and a reading 45, gross."""

import json
import os
import signal
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from activefusion import cli
from activefusion.cli import running
from activefusion.cli.text import amount, percent
from activefusion_solver import Progress, __version__
from tests.served import ROOT
from tests.solver import diagrams
from tests.solver.markers import LOG_RATIO_TO_TREAT, clinic, marker, posterior


def pump(sensor="Vibration", states=("high", "low")):
    document = diagrams.pump()
    document["nodes"][1] |= {"id": sensor, "states": states}
    return document


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pump.json").write_text(json.dumps(pump()))
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(cli.app, arguments, catch_exceptions=False)


def in_its_own_process(*arguments, **variables):
    paths = os.pathsep.join([str(ROOT), str(ROOT / "solver")])
    command = [sys.executable, "-m", "activefusion", *arguments]
    environment = os.environ | {"PYTHONPATH": paths} | variables
    return subprocess.run(command, env=environment, capture_output=True, check=True)


def answer(*arguments):
    done = run(*arguments, "--json")
    assert (done.exit_code, done.stderr) == (0, "")
    return json.loads(done.stdout)


def words(*arguments):
    """The printed lines, with single spaces."""
    return [" ".join(line.split()) for line in run(*arguments).stdout.splitlines()]


def test_json_holds_the_results_fields():
    assert answer("solve", "pump.json")["expected_utility"] == pytest.approx(-80)
    value = answer("voi", "pump.json", "--sensor", "Vibration")
    assert [value[name] for name in ("gross", "cost", "net")] == pytest.approx([45, 5, 40])
    ranking = answer("select", "pump.json", "--budget", "4", "--time-limit", "none")
    assert [each["sensors"] for each in ranking["sets"]] == [[]]


def test_tables_give_the_figures_and_how_they_were_found():
    lines = words("select", "pump.json")
    assert "1 Vibration 40.000 45.000 5 exact" in lines
    assert any(line.startswith("Proven") for line in lines)
    assert "100.00% wait -100.00 -80.00" in words("solve", "pump.json")
    assert words("infer", "pump.json", "--node", "Fault")[2].startswith("Fault yes 10.00%")
    sampled = words("voi", "pump.json", "--sensor", "Vibration", "--method", "sampled")
    assert "sampled, 95%:" in sampled[2]
    assert "clt estimate" in words("voi", "pump.json", "--sensor=Vibration", "--method=clt")[2]


def test_costs_come_from_flags_or_a_file(folder):
    (folder / "costs.csv").write_text("sensor,cost\nVibration,12\n")
    for costs in (["--costs", "costs.csv"], ["--cost", "Vibration=12"]):
        assert answer("select", "pump.json", *costs)["sets"][0]["net"] == pytest.approx(33)


@pytest.mark.parametrize(
    ("node", "state", "typed"),
    [("pH", ">=7.5", "pH=>=7.5"), ("a=b", "=c", "a=b==c"), ("pH", "high", "pH = high")],
)
def test_evidence_may_hold_equals_signs(folder, node, state, typed):
    (folder / "odd.json").write_text(json.dumps(pump(node, [state, "other"])))
    posteriors = answer("infer", "odd.json", "--evidence", typed)["posteriors"]
    assert posteriors["Fault"]["yes"] == pytest.approx(1 / 3)


@pytest.mark.parametrize("likelihoods", ["3:1", '{"no": 1, "yes": 3}'])
def test_evidence_may_be_a_number_or_likelihoods(folder, likelihoods):
    document = clinic(marker("A", "normal(1, 1)", "normal(0, 1)"))
    (folder / "clinic.json").write_text(json.dumps(document))
    findings = ["--evidence", "A=0.5", "--evidence", f"Disease={likelihoods}"]
    posteriors = answer("infer", "clinic.json", *findings)["posteriors"]
    assert posteriors["Disease"]["yes"] == pytest.approx(posterior(3))
    assert "2.5%" in run("infer", "clinic.json").stdout
    assert f"above {0.5 + LOG_RATIO_TO_TREAT:.6f}" in run("explain", "clinic.json").stdout


def test_names_stay_text(folder):
    (folder / "odd.json").write_text(json.dumps(pump("[/b]:smile:\x1b[2J")))
    for done in (run("select", "odd.json"), run("voi", "odd.json", "--sensor", "?")):
        assert "[/b]:smile:\\x1b[2J" in done.output
        assert "\x1b" not in done.output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("select pumpp.json", "Did you mean 'pump.json'?"),
        ("select pump.json --max-size -1", "--max-size is not valid"),
        ("select pump.json --budget lots", "--budget is not valid"),
        ("select pump.json --budget nan", "--budget is not valid"),
        ("select pump.json --search best", "'auto', 'optimal' or 'greedy'"),
        ("select pump.json --cost Vibration=-1", "--cost for 'Vibration' is not valid"),
        ("select pump.json --cost Vibration=1 --costs costs.csv", "not both"),
        ("infer pump.json --evidence Fault", "NODE=STATE"),
        ("infer pump.json --evidence Fault=yes --evidence Fault=no", "both 'yes' and 'no'"),
        ("infer pump.json --evidence Fault=yess", "Did you mean 'yes'?"),
        ("voi pump.json", "--sensor"),
        ("selct pump.json", "Did you mean 'select'?"),
        ("example pump", "--force"),
        ("example pumps", "Did you mean 'pump'?"),
    ],
)
def test_bad_input_is_one_message_and_status_2(arguments, message):
    done = run(*arguments.split())
    assert (done.exit_code, done.stdout) == (2, "")
    assert done.stderr.count("Error:") == 1
    assert message in done.stderr


def test_an_example_is_listed_written_and_solved():
    assert "test-panel" in run("example").stdout
    assert run("example", "test-panel").exit_code == 0
    assert answer("select", "test-panel.json", "--top", "1")["optimality"] == "proven"


@pytest.mark.parametrize("command", cli.COMMANDS)
def test_every_command_explains_itself(command):
    assert f" {command} [OPTIONS]" in run(command, "--help").stdout


def test_version():
    assert run("--version").stdout == f"activefusion {__version__}\n"


@pytest.mark.parametrize(
    ("arguments", "absent"),
    [
        (["--help"], {"django", "numpy", "pydantic", "rich"}),
        (["select", "pump.json"], {"django", "numba", "scipy", "networkx"}),
    ],
)
def test_commands_import_only_what_they_need(arguments, absent):
    done = in_its_own_process(*arguments, PYTHONPROFILEIMPORTTIME="1")
    imported = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
    assert "typer" in imported
    assert not imported & absent


def test_one_ctrl_c_asks_for_the_best_so_far_and_a_second_ends_the_program():
    before = signal.getsignal(signal.SIGINT)
    with running.monitored() as monitor:
        assert not monitor(Progress(0.1))
        signal.raise_signal(signal.SIGINT)
        assert monitor(Progress(0.2))
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
    assert signal.getsignal(signal.SIGINT) is before


def test_progress_is_drawn_on_a_terminals_standard_error(monkeypatch, capsys):
    monkeypatch.setattr(running, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with running.monitored() as monitor:
        monitor(Progress(0.25, "Valuing [/sets]"))
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "25%" in printed.err
    assert "Valuing [/sets]" in printed.err


def test_figures_keep_their_meaning_when_rounded():
    assert [amount(x) for x in (0, 100, -0.00012344, 1e-9)] == ["0", "100", "-0.00012344", "1e-09"]
    assert amount(-1e-12, scale=10) == "0.000"
    assert [percent(p) for p in (0, 1e-6, 0.99999, 1)] == ["0.00%", "0.0001%", ">99.99%", "100.00%"]


def test_solve_names_a_certain_equivalent(folder):
    (folder / "averse.json").write_text(json.dumps(pump() | {"risk_tolerance": 100}))
    assert words("solve", "pump.json")[0].startswith("Expected utility")
    printed = "\n".join(words("solve", "averse.json"))
    assert printed.startswith("Certain equivalent: -100")
    assert "EU" not in printed


@pytest.mark.parametrize(
    "arguments", [("select", "żółw.json"), ("convert", "pump.json", "żółw.net")]
)
def test_a_name_that_the_pipe_cannot_spell_is_escaped(folder, arguments):
    (folder / "żółw.json").write_text(json.dumps(pump(sensor="żółw")))
    done = in_its_own_process(*arguments, PYTHONIOENCODING="cp1252")
    assert "\\u017có\\u0142w" in (done.stdout + done.stderr).decode("cp1252")


def test_a_plan_keeps_its_arrows_in_a_pipe_that_has_none(folder):
    printed = in_its_own_process("plan", "pump.json", PYTHONIOENCODING="cp1252").stdout
    assert b"high (27.00%) -> Action: repair" in printed
