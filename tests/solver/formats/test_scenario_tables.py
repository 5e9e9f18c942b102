"""From a table as people save it or hold it to a model, or to a message that names the cell."""

import gzip

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import activefusion_solver as af
from activefusion.cli import app
from activefusion_solver.formats.sheets import read_sheet

RANDOM = np.random.default_rng(3)
FRAME = pd.DataFrame(
    {
        "Depth": RANDOM.normal(3, 1, 40).round(2),
        "Repair": RANDOM.uniform(-2500, -900, 40).round(2),
        "Leave alone": RANDOM.integers(-9000, 3000, 40),
    }
)
ACTIONS = ["Repair", "Leave alone"]
CSV = FRAME.to_csv(index=False)


def numbers(model):
    return dict(
        zip(model.written.table.columns, model.table.arrays["values"].tolist(), strict=True)
    )


def from_text(tmp_path, text, *arguments, **options):
    (path := tmp_path / "runs.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return af.from_scenarios(path, *arguments or [ACTIONS], **options)


def with_cell(row, column, text):
    rows = [line.split(",") for line in CSV.splitlines()]
    rows[row - 1][column] = text
    return "\n".join(map(",".join, rows))


@pytest.mark.parametrize(
    "text",
    [
        gzip.compress(CSV.encode()),
        FRAME.to_csv(),
        FRAME.to_csv(quoting=1, lineterminator="\r\n").encode("utf-8-sig"),
        FRAME.to_csv(index=False, sep=";", decimal=","),
        FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
        FRAME.assign(Repair=FRAME["Repair"].map("{:,.2f} €".format)).to_csv(index=False),
        FRAME.assign(Remark=["see, 2"] + [""] * 39).to_csv(index=False),
        f'"Simulated\nruns"\n\n{CSV},,\n\n',
    ],
    ids=["gzip", "index", "quoted", "commas", "tabs", "money", "remarks", "title"],
)
def test_every_way_of_saving_gives_the_same_numbers(tmp_path, text):
    assert numbers(from_text(tmp_path, text)) == FRAME.to_dict("list")


@pytest.mark.parametrize(
    "table",
    [FRAME, FRAME.convert_dtypes(), FRAME.astype(str), FRAME.to_dict(), FRAME.to_dict("records")],
)
def test_every_form_in_memory_gives_the_same_numbers(table):
    assert numbers(af.from_scenarios(table, ACTIONS)) == FRAME.to_dict("list")


def test_text_is_left_out_and_truths_are_numbers(tmp_path):
    table = FRAME.assign(Run="first", Wet=FRAME["Depth"] > 3)
    for model in af.from_scenarios(table, ACTIONS), from_text(tmp_path, table.to_csv(index=False)):
        assert numbers(model) == table.drop(columns="Run").to_dict("list")
        assert "'Run'" in model.document.import_notes[0]


def test_a_column_of_words_is_a_sensor_with_states(tmp_path):
    soils, gains = ["none", "Clay [wet]", " clay [WET]", "peat"] * 100, [3, -1, -1, -2] * 100
    table, payoffs = pd.DataFrame({"Soil": soils, "Gain": gains}), {"dig": "Gain", "wait": 0}
    saved = from_text(tmp_path, table.to_csv(index=False), payoffs, ["soil"])
    for model in af.from_scenarios(table, payoffs, ["soil"]), saved:
        assert model.written.nodes[0].states == ["none", "Clay [wet]", "peat"]
        assert af.voi(model, ["soil"]).gross == pytest.approx(3 / 4)
        assert af.voi(model, ["Gain"], evidence={"soil": "peat"}).gross == 0
    for soil, fields, expected in [
        ([*soils[:-1], None], {}, "row 400 of the column 'Soil': the category is missing"),
        ([f"run {n}" for n in range(400)], {}, "row 31 .* may have 30"),
        (soils, {"noise": 1}, "reads text"),
    ]:
        with pytest.raises(af.InputError, match=expected):
            af.from_scenarios(table.assign(Soil=soil), payoffs, {"Soil": fields})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (with_cell(31, 0, ""), "cell A31, under 'Depth': the number is missing"),
        (with_cell(2, 2, "failed"), "cell C2: 'failed' is not a number"),
        (with_cell(41, 1, "nan"), "cell B41: 'nan' is not a number"),
        (with_cell(30, 1, "1e200"), "cell B30, under 'Repair': the number is too large"),
        (with_cell(30, 1, "-1,5"), "cell D30: .* has no heading"),
        (with_cell(1, 0, "Repair"), "two columns headed 'Repair'"),
        (CSV + ",".join(map(str, FRAME.sum())), "row 42: it holds the totals"),
        (CSV + ",".join(map(str, FRAME.mean().round(3))), "row 42: it holds the totals or means"),
        (CSV.splitlines()[0], "no rows"),
    ],
    ids=["blank", "word", "nan", "huge", "split", "twice", "total", "mean", "empty"],
)
def test_a_bad_cell_is_named(tmp_path, text, expected):
    with pytest.raises(af.InputError, match=expected):
        from_text(tmp_path, text)


def test_the_quick_reader_leaves_grouped_thousands_to_the_careful_one():
    rows = [f"{n},5;{n},25" for n in range(300)]
    sheet = read_sheet("\n".join(["a;b", *rows, "1.250;2"]).encode())
    assert sheet.numbers([0, 1])[-2:].tolist() == [[299.5, 299.25], [1250, 2]]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((FRAME.mask(FRAME.iloc[6, 1] == FRAME), ACTIONS), "row 7 of the column 'Repair'"),
        (({"a": [1, "x"], "b": [1, 2]}, ["a", "b"]), "row 2 of the column 'a': 'x' is not"),
        (({"a": [1], "b": [1, 2]}, ["a", "b"]), "not lists of one length"),
        ((FRAME, ["Repair"]), "two or more actions"),
        ((FRAME, ["Repair", "Leave aloe"]), "Did you mean 'Leave alone'"),
        ((FRAME, {"a": "=wtp * Depth", "b": 0}), "'wtp', which is not a column or a parameter"),
        ((FRAME, ACTIONS, {"Dept": 1}), "Did you mean 'Depth'"),
        ((FRAME, ACTIONS, {"Depth": {"nois": 1}}), "Did you mean 'noise'"),
        ((FRAME, ACTIONS, {"T": {"reading": "poison(Depth)"}}), "Did you mean 'poisson'"),
        ((FRAME, ACTIONS, None, "Repair"), "row 1 of the column 'Repair': a row's weight"),
    ],
)
def test_a_bad_argument_is_named(arguments, expected):
    with pytest.raises(af.InputError, match=expected):
        af.from_scenarios(*arguments)


def test_the_command_the_call_and_a_sheet_of_sensors_make_one_model(tmp_path):
    expected = from_text(
        tmp_path,
        CSV,
        {"Act": {"Repair": "repair", "Leave": "=k * [Leave alone]"}},
        {"Depth": {"cost": 5, "noise": 0.5}, "Count": {"cost": 2, "reading": "poisson(Depth^2)"}},
        parameters={"k": 2},
    )
    sheet, output = tmp_path / "sensors.csv", tmp_path / "model.json"
    sheet.write_text(
        "Sensor;Cost (€);Noise;Reading\nDepth;5;0,5;\nCount;2;;poisson(Depth^2)\n", "utf-8"
    )
    command = ["from_scenarios", str(tmp_path / "runs.csv"), str(output), "--parameter=k=2"]
    command += ["--payoff=Act:Repair=Repair", "--payoff=Act:Leave=k * [Leave alone]"]
    flags = ["--sensor=Depth=5", "--noise=Depth=0.5", "--sensor=Count=2"]
    for sensors in [*flags, "--reading=Count=poisson(Depth^2)"], [f"--sensors={sheet}"]:
        assert CliRunner().invoke(app, [*command, *sensors]).exit_code == 0
        assert af.load(output).written.as_data() == expected.written.as_data()
        assert af.load(output).table == expected.table


@pytest.mark.parametrize(
    ("heading", "cell", "dropout"),
    [("Dropout %", "0.5", 0.005), ("Dropout (%)", "5", 0.05), ("Dropout", "0.5", 0.5)],
)
def test_a_heading_makes_percentages_of_the_dropouts(sheet, heading, cell, dropout):
    model = af.from_scenarios(FRAME, ACTIONS, sheet(f"sensor,cost,{heading}", f"Depth,1,{cell}"))
    [sensor] = (own["sensor"] for own in model.written.as_data()["nodes"] if "sensor" in own)
    assert sensor["dropout"] == pytest.approx(dropout)


@pytest.mark.parametrize("heading", ["Error %", "Noise (%)"])
def test_an_error_in_percent_is_not_taken_for_one_in_the_readings_unit(sheet, heading):
    with pytest.raises(af.InputError, match="C1: give errors as standard deviations"):
        af.from_scenarios(FRAME, ACTIONS, sheet(f"sensor,cost,{heading}", "Depth,1,2"))
