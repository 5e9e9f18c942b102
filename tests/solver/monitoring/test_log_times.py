"""A log's times decide its steps. Each expected result is that of the steps listed by hand."""

import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from openpyxl import Workbook

import activefusion_solver as af
from tests.shared_files import FAULTS, needs_shared
from tests.solver.documents import machine

MODEL = af.load(machine())
RUNNING = {"default_actions": {"Maintenance": "keep running"}}


@pytest.fixture
def replay(tmp_path):
    def run(*lines, model=MODEL, **options):
        (tmp_path / "log.csv").write_text("\n".join(lines), encoding="utf-8")
        return af.track(model, tmp_path / "log.csv", **options)

    return run


def rows(heading, times):
    """Only the row that is written first reads high, so that its step can be told."""
    cells = [",".join(f'"{part}"' for part in time.split("&")) for time in times.split("|")]
    return [f"{heading},Vibration", *(f"{c},{'low' if n else 'high'}" for n, c in enumerate(cells))]


def by_hand(steps):
    log = [{} for _ in range(max(steps) + 1)]
    for row, step in enumerate(steps):
        log[step]["Vibration"] = "low" if row else "high"
    return af.track(MODEL, log).steps


GAP = [0, 1, 2, 4]


@pytest.mark.parametrize(
    ("heading", "times", "steps"),
    [
        ("Date", "2026-01-05|2026-01-12|2026-01-19|2026-02-02", GAP),
        ("Date", "02/02/2026|19/01/2026|12/01/2026|05/01/2026", GAP[::-1]),
        ("Date", "1/12/26|1/5/26|2/2/26|1/19/26", [1, 0, 4, 2]),
        ("Datum", "05.01.2026|06.01.2026|07.01.2026|09.01.2026", GAP),
        ("Date", "26-01-30|26-01-31|26-02-01|26-02-03", GAP),
        ("Date", "5-Jan-26|12-Jan-26|19-Jan-26|2-Feb-26", GAP),
        ("Date", "Monday, January 5, 2026|Jan 12th 2026|19 January 2026|Mon 02/02/2026", GAP),
        ("Date", "20260130|20260131|20260201|20260203", GAP),
        ("Date", "2026年1月30日|2026年1月31日|2026年2月1日|2026年2月3日", GAP),
        ("Date", "30 Dec|31 Dec|1 Jan|3 Jan", GAP),
        ("Date", "46027|46034|46041|46055", GAP),
        ("Date", "01/01/2026|01/02/2026|01/03/2026|01/05/2026", GAP),
        ("Date", "11/01/2025|12/01/2025|01/01/2026|02/01/2026", [0, 1, 2, 3]),
        ("Date", "2026-01-31|2026-02-28|2026-03-31|2026-05-31", GAP),
        ("Date", "2026-01-03|2026-02-01|2026-03-04|2026-05-02", GAP),
        ("Month", "2025-11|2025-12|2026-01|2026-03", GAP),
        ("Month", "Nov-25|Dec-25|Jan-26|Mar-26", GAP),
        ("Month", "November|December|January|March", GAP),
        ("Month", "11|12|1|3", GAP),
        ("Quarter", "2025 Q3|2025 Q4|2026 Q1|2026 Q3", GAP),
        ("Date", "30.01|31.01|01.02|03.02", GAP),
        ("Date", "260130|260131|260201|260203", GAP),
        ("Month", "202511|202512|202601|202603", GAP),
        ("Time", "2200|2300|0000|0200", GAP),
        ("Time", "830|900|930|1030", GAP),
        ("Time", "8.30|9.00|9.30|10.30", GAP),
        ("Time", "22|23|0|2", GAP),
        ("Time", "0|100|200|400", GAP),
        ("Time", "08:00-09:00|09:00-10:00|10:00-11:00|12:00-13:00", GAP),
        ("Timestamp", "20260105220000|20260105230000|20260106000000|20260106020000", GAP),
        ("Year", "2020|2021|2022|2024", GAP),
        ("Week", "2025-W51|2025-W52|2026-W01|2026-W03", GAP),
        ("Week", "Week 51|Week 52|Week 1|Week 3", GAP),
        ("Day", "Sat|Sun|Mon|Wed", GAP),
        ("step", "1|2|3|5", GAP),
        ("step", "5|3|2|1", GAP[::-1]),
        ("t", "-0.5|0|0.5|1.5", GAP),
        ("Time (s)", "0|30.2|59.9|120.1", GAP),
        ("Time", "0 min|5 min|10 min|20 min", GAP),
        ("Hour", "22|23|0|2", GAP),
        ("Time", "22:00|23:00|00:00|02:00", GAP),
        ("Time", "10:00|9:30|9:00", [2, 1, 0]),
        ("Time", "11 AM|12 PM|1:00 pm|3:00:00 PM", GAP),
        ("Time", "23:00:00|24:00:00|25:00:00|27:00:00", GAP),
        ("Time", "morning|noon|evening", [0, 1, 2]),
        ("Timestamp", "1767592800|1767596400|1767600000|1767607200", GAP),
        ("", "2026-01-05 05:59:58.2|2026-01-05 07:00:41|2026-01-05 07:56|2026-01-05 10:03", GAP),
        (
            "When",
            "Mon Jan 5 06:00:00 2026|Mon Jan 5 07:00:00 2026|Mon Jan 5 09:00:00 2026",
            [0, 1, 3],
        ),
        ("Time", "05/01/2026 23:00|06/01/2026 00:00|06/01/2026 01:00", [0, 1, 2]),
        ("Time", "2026-03-29T00:00+01:00|2026-03-29T01:00+01:00|2026-03-29T03:00+02:00", [0, 1, 2]),
        ("Time", "2026-10-25T02:00+02:00|2026-10-25T02:00+01:00|2026-10-25T03:00Z", [0, 1, 3]),
        ("Time", "11/1/2026 1:00 AM EDT|11/1/2026 1:00 AM EST|11/1/2026 2:00 AM EST", [0, 1, 2]),
        ("Time", "2026-03-28 06:00+01:00|2026-03-29 06:00+02:00|2026-03-30 06:00+02:00", [0, 1, 2]),
        ("Date,Time", "2026-01-05&12:00|2026-01-05&18:00|2026-01-06&00:00|&12:00", GAP),
        ("Date,Hour", "2026-01-05&23|2026-01-05&24|2026-01-06&1|2026-01-06&3", GAP),
        ("Day,Time", "1&08:00|1&20:00|2&08:00|3&08:00", GAP),
        ("Week,Day", "1&6|1&7|2&1|2&3", GAP),
        ("Year,Month", "2025&Nov|2025&Dec|2026&Jan|2026&Mar", GAP),
        ("Day,Month,Year", "27&2&2026|28&2&2026|1&3&2026|3&3&2026", GAP),
        ("Date,Day", "2026-01-05&Mon|2026-01-06&Tue|2026-01-07&Wed|2026-01-09&Fri", GAP),
        ("Index,Date", "1&2026-01-09|2&2026-01-07|3&2026-01-06|4&2026-01-05", GAP[::-1]),
        ("Date", "2026-01-05|2026-03-02|2026-03-09", [0, 8, 9]),
        ("Date", "01/11/25|01/12/25|01/01/26|01/02/26", [0, 1, 2, 3]),
        ("Month", "11/25|12/25|01/26|03/26", GAP),
        ("Date installed,Date", "2020-01-01&2026-01-05|2020-01-01&2026-01-06", [0, 1]),
        (
            "Time in,Time out",
            "2026-01-05 06:00&2026-01-05 06:10|2026-01-06 06:00&2026-01-06 06:25",
            [0, 1],
        ),
        ("Date,t", "2026-01-05&0|2026-01-06&24|2026-01-08&72", [0, 1, 3]),
        ("Date,Hour,Min", "2026-01-05&6&30|2026-01-05&7&0|2026-01-05&8&0", [0, 1, 3]),
        ("step,Date", "1&2026-01-05|2&2026-01-05|3&2026-01-06", [0, 1, 2]),
        ("step,Date", "1&2026-01-05|2&2026-01-07|3&2026-01-10", [0, 1, 2]),
    ],
)
def test_times_give_the_steps(replay, heading, times, steps):
    assert replay(*rows(heading, times)).steps == by_hand(steps)


@pytest.mark.parametrize(
    ("heading", "times", "option", "answer", "steps"),
    [
        ("Date", "2026-01-05|2026-01-07|2026-01-10", "step_length", "1 day", [0, 2, 5]),
        ("Date", "2026-01-05|2026-01-07|2026-01-10", "step_length", "uneven", [0, 1, 2]),
        (
            "Date",
            "2026-01-05|2026-01-06|2026-01-08|2026-01-10",
            "step_length",
            "daily",
            [0, 1, 3, 5],
        ),
        ("Date", "2026-01-29|2026-02-03|2026-04-20", "step_length", "1 month", [0, 1, 3]),
        (
            "Date",
            "2026-01-05|2026-01-12|2026-01-13|2026-01-19",
            "step_length",
            "1 day",
            [0, 7, 8, 14],
        ),
        ("Date", "01/02/2026|02/02/2026|03/03/2026", "date_order", "dmy", [0, 1, 30]),
        (
            "Date,Time",
            "2026-01-05&late|2026-01-06&early|2026-01-06&late",
            "time_columns",
            [],
            [0, 1, 2],
        ),
        (
            "Date entered,Date read",
            "2026-02-01&2026-01-05|2026-02-02&2026-01-06|2026-02-03&2026-01-08",
            "time_columns",
            ["Date read"],
            [0, 1, 3],
        ),
        ("Date", "01/12/25|01/01/26", "date_order", "dmy", [0, 1]),
        ("Day", "1|8|9|10|17", "step_length", "1 day", [0, 7, 8, 9, 16]),
        ("step", "2|4|6", "step_length", 1, [0, 2, 4]),
        ("Date", "01/02/2026|02/02/2026|01/03/2026", "date_order", "dmy", [0, 1, 28]),
        (
            "Time",
            "2026-03-29 00:00|2026-03-29 01:00|2026-03-29 03:00",
            "time_zone",
            "Europe/Berlin",
            [0, 1, 2],
        ),
        (
            "Time",
            "2026-03-29 00:00|2026-03-29 01:00|2026-03-29 03:00",
            "time_zone",
            "UTC",
            [0, 1, 3],
        ),
        (
            "Time",
            "2026-11-01 01:00|2026-11-01 01:00|2026-11-01 02:00",
            "time_zone",
            "America/Chicago",
            [0, 1, 2],
        ),
        ("Time", "08:00|12:00|16:00|08:00", "time_columns", [], [0, 1, 2, 3]),
        ("Time", "08:00|08:00|08:00", "time_columns", [], [0, 1, 2]),
        ("Date", "5 janv. 2026|12 janv. 2026", "time_columns", [], [0, 1]),
        (
            "step,Date",
            "1&2026-01-05|2&2026-01-06|3&2026-01-08",
            "time_columns",
            ["Date"],
            [0, 1, 3],
        ),
    ],
)
def test_what_the_times_leave_open_is_asked(replay, heading, times, option, answer, steps):
    with pytest.raises(af.InputError) as asked:
        replay(*rows(heading, times))
    assert [flaw.field for flaw in asked.value.flaws] == [option]
    assert replay(*rows(heading, times), **{option: answer}).steps == by_hand(steps)


@pytest.mark.parametrize(
    ("times", "words"),
    [
        ("2026-01-05|2026-01-06|2026-02-30", r"row 4 .*'2026-02-30', which is not a time"),
        ("2026-01-05||2026-01-07", "row 3 .* has readings but no time"),
        ("2026-01-05|2026-01-06|2026-01-07|2062-01-08", r"'2062-01-08' \(row 5\)"),
        ("2026-01-05|2026-01-05|2026-01-06", "rows 2 and 3 are of one step .* 'high' and 'low'"),
    ],
)
def test_a_bad_time_names_its_row(replay, times, words):
    with pytest.raises(af.InputError, match=words):
        replay(*rows("Date", times))


@pytest.mark.parametrize("seed", range(30))
def test_shuffled_jittered_rows_with_gaps_find_their_steps(replay, seed):
    draw = random.Random(seed)
    length = timedelta(minutes=draw.choice([1, 15, 60, 480, 1440, 10080]))
    form = draw.choice(["%Y-%m-%dT%H:%M:%S%z", "%d.%m.%Y %H:%M:%S %Z", "%b %d, %Y %I:%M:%S %p %z"])
    zone = ZoneInfo(draw.choice(["Europe/Berlin", "America/New_York"]))
    start = datetime(2026, *draw.choice([(3, 8), (10, 25)]), tzinfo=UTC)
    steps = draw.sample([0, *draw.sample(range(1, 40), 32)], 33)
    times = [(start + (n + draw.uniform(-0.05, 0.05)) * length).astimezone(zone) for n in steps]
    assert replay(*rows("Time", "|".join(t.strftime(form) for t in times))).steps == by_hand(steps)


def test_a_date_and_a_name_above_the_header_are_not_taken_for_it(replay):
    lines = ["Date:,2026-01-05", "Sensor:,Probe 3", *rows("Hour", "1|2|3|5")]
    assert replay(*lines).steps == by_hand(GAP)


def test_steps_are_labelled_as_the_log_labels_them(replay):
    result = replay(*rows("Date,Time", "15.01.2026&06:00|13.01.2026&06:00|12.01.2026&06:00"))
    assert result.times == [f"{day}.01.2026 06:00" for day in range(12, 16)]
    assert result.notes[0] == "One step of the model is taken to be 1 day."
    assert replay(*rows("Date", "1/12/2026|1/19/2026|2/2/2026")).times[2] == "1/26/2026"
    assert replay(*rows("Week", "W7|W8|W10")).times == ["W7", "W8", "W9", "W10"]


def test_a_workbook_s_dates_and_times_of_day(tmp_path):
    book, start = Workbook(), datetime(2026, 1, 5, 12)
    book.active.append(["Date", "Time", "Vibration"])
    for row, step in enumerate(GAP):
        at = start + step * timedelta(hours=6)
        book.active.append([at.date(), at.time(), "low" if row else "high"])
    book.save(tmp_path / "log.xlsx")
    assert af.track(MODEL, tmp_path / "log.xlsx").steps == by_hand(GAP)


def test_a_stated_step_joins_its_rows_and_keeps_the_action_that_stands_out(replay):
    pump = af.example("pump")
    result = replay(
        "Time,Flow,Maintenance",
        "2026-01-05 06:00,normal,keep running",
        "2026-01-05 14:00,,overhaul",
        "2026-01-05 23:00,low,keep running",
        "2026-01-06 01:00,normal,",
        model=pump,
        step_length="1 day",
        repeats="last",
        **RUNNING,
    )
    steps = [{"Flow": "low", "Maintenance": "overhaul"}, {"Flow": "normal"}]
    assert result.steps == af.track(pump, steps).steps


TAGS = [
    "Time,Tag,Value,Unit,Quality",
    *("2026-01-05 06:00:00,TT-1,61,°C,Good", "2026-01-05 07:00:01,TT-1,0,°C,Bad"),
    *("2026-01-05 08:00:00,tt-1,75,°C,Good", "2026-01-05 06:00:03,Flow,low,,Good"),
    *("2026-01-05 08:00:04,Flow,normal,,Good", "2026-01-05 07:00:02,Flow,low,,Good"),
    "2026-01-05 06:17:00,Door,open,,Good",
]


def test_one_tag_a_row_polled_in_turn(replay):
    pump, scale = af.example("pump"), ["normal", 70, "high"]
    options = {"columns": {"TT-1": "Temperature"}, "thresholds": {"Temperature": scale}}
    result = replay(*TAGS, model=pump, ignore=["Door"], **options, **RUNNING)
    steps = [{"Temperature": "normal", "Flow": "low"}, {"Flow": "low"}]
    steps.append({"Temperature": "high", "Flow": "normal"})
    assert result.steps == af.track(pump, steps, **RUNNING).steps
    assert "Readings of bad or doubtful quality count as missing: 1." in result.notes


def test_the_time_between_two_tags_is_not_taken_for_a_step(replay):
    pump, tags = af.example("pump"), {"00": "Flow", "30": "Vibration"}
    lines = [f"2026-01-05 0{h}:{m},{tag},normal" for h in (6, 7) for m, tag in tags.items()]
    with pytest.raises(af.InputError, match="no tag is read in two steps running"):
        replay("Time,Tag,Value", *lines, model=pump, **RUNNING)
    result = replay("Time,Tag,Value", *lines, model=pump, step_length="1 hour", **RUNNING)
    steps = [{"Flow": "normal", "Vibration": "normal"}] * 2
    assert result.steps == af.track(pump, steps, **RUNNING).steps


@pytest.mark.parametrize(
    ("heading", "times", "column"),
    [
        ("Date,T", "2026-01-05&61|2026-01-06&64|2026-01-07&78", "T"),
        ("Date,Min", "2026-01-05&3|2026-01-06&1|2026-01-07&2", "Min"),
        ("Index,Installed", "1&2020-01-01|2&2020-01-01|3&2020-01-01", "Installed"),
    ],
)
def test_a_column_that_only_looks_like_the_time_is_not_dropped(replay, heading, times, column):
    with pytest.raises(af.InputError, match=f"'{column}' is not a chance or decision node"):
        replay(*rows(heading, times))
    assert replay(*rows(heading, times), ignore=[column]).steps == by_hand([0, 1, 2])


def test_all_the_faults_of_a_log_are_reported_together(replay):
    lines = ["Date,T (°C),Flow", "2026-01-05,61,lwo", "2026-01-07,64,low", "2026-01-10,62,low"]
    with pytest.raises(af.InputError) as caught:
        replay(*lines, model=af.example("pump"))
    codes = ["unknown_column", "unknown_state", "ambiguous_step", "missing_action"]
    assert [flaw.code for flaw in caught.value.flaws] == codes


def test_an_impossible_reading_names_its_time(replay):
    lines = ["Date,Bearing", "2026-01-05,failing", "2026-01-12,good"]
    with pytest.raises(af.InputError, match=r"Step 2 \(2026-01-12\), given the steps before"):
        replay(*lines, model=af.example("pump"), **RUNNING)


def pump_log(name, **options):
    return af.track(af.example("pump"), FAULTS / f"log_{name}.csv", **options)


@needs_shared
def test_a_gap_passes_once_its_actions_are_known():
    with pytest.raises(af.InputError, match=r"missing at step 13 \(2026-03-30 .* and 7 more"):
        pump_log("with_gap")
    result, filled = pump_log("with_gap", **RUNNING), pump_log("with_gap_filled")
    assert (result.steps, result.times) == (filled.steps, filled.times)
    assert result.steps[-1].posteriors["Bearing"]["failing"] == pytest.approx(0.33, abs=0.005)
    assert result.steps[-1].decision == "overhaul"


@needs_shared
def test_other_forms_of_one_log_agree():
    with pytest.raises(af.InputError, match="'T_bearing' is not a chance or decision node"):
        pump_log("column_like_a_label", **RUNNING)
    plain = pump_log("column_like_a_label", columns={"T_bearing": "Temperature"}, **RUNNING)
    assert (len(plain.steps), plain.times[-1]) == (30, "2026-07-27 06:00:00")
    for name in ("newest_first", "times_repeated"):
        assert pump_log(name, **RUNNING).steps == plain.steps
    scales = {"Temperature": ["normal", 70, "high"], "Vibration": ["normal", 4.5, "high"]}
    options = RUNNING | {"thresholds": scales | {"Pressure": ["low", 3, "normal"]}}
    assert pump_log("of_numbers", **options).steps == plain.steps
    assert pump_log("one_tag_a_row", **options).steps == plain.steps
    hourly = pump_log("date_and_time_backwards")
    assert (hourly.times[0], hourly.steps[-1].decision) == ("2026-01-05 00:00", "overhaul")
