import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from openpyxl import Workbook

CLEAN = "case,budget,Heat,P(Fault=yes)\nNorth,12.5,high,0.05\nSouth,,,0.2\n"
CASES = [
    {"case": "North", "budget": 12.5, "finding(Heat)": "high", "P(Fault=yes)": 0.05},
    {"case": "South", "P(Fault=yes)": 0.2},
]


@pytest.fixture
def upload(api, model):
    def post(content, **fields):
        file = SimpleUploadedFile(
            "cases.csv", content.encode() if type(content) is str else content
        )
        body = {"file": file, "model": model} | fields
        return api.post("/api/experiments/cases/", body, format="multipart").json()

    return post


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "Name;Budget (€);HEAT;p(fault=YES)\r\nNorth;12,50;High;5%\r\n;;;\r\nSouth;;;0,2\r\n",
        f"Pump stations\n\n{CLEAN}",
        "id|budget|finding(heat)|P(Fault=yes)|Notes\nNorth|12.5|high |.05|old\nSouth|||.2|\n",
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(upload, text):
    assert upload(text) == {"cases": CASES}


def test_a_workbook_reads_like_its_csv(upload):
    book, file = Workbook(), io.BytesIO()
    book.active.append(["case", "budget", "Heat", "P(Fault=yes)"])
    book.active.append(["North", 12.5, "high", 0.05])
    book.active.append(["South", None, None, 0.2])
    book.save(file)
    assert upload(file.getvalue()) == {"cases": CASES}


def test_sets_of_sensors_are_split_and_respelt(upload):
    cases = upload("sensors,method\nvibration + HEAT,Exact\n", analysis="voi")["cases"]
    assert cases == [{"case": "Row 2", "sensors": ["Vibration", "Heat"], "method": "exact"}]


def test_a_bad_cell_fails_only_its_own_case(upload, run):
    rows = run(**upload("budget;max size\n10;1\nsoon;1\n1.234;1\n"))

    assert [(row["case"], row["state"]) for row in rows] == [
        ("Row 2", "done"),
        ("Row 3", "failed"),
        ("Row 4", "failed"),
    ]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("budget,Vibraton\n1,high\n", "cell B1: 'Vibraton' is neither a node nor an option"),
        ("budget,Budget\n1,2\n", "cell B1: a second column sets 'budget'"),
        ("budget,colour\n1,red\n", "cell B1: 'colour' cannot be varied"),
        ("case,budget\n", "has no cases"),
        ("budget\n" + "1\n" * 10_001, "10,001 jobs"),
    ],
    ids=["misspelt", "twice", "unknown", "empty", "too long"],
)
def test_a_sheet_that_cannot_be_understood_is_refused(upload, text, reason):
    assert reason in upload(text)["message"]


def test_cases_are_read_in_the_encoding_that_is_named(upload):
    content = "case,budget\nŁódź,5\n".encode("windows-1250")
    assert upload(content)["assumed_encoding"] == "windows-1252"
    assert upload(content, encoding="windows-1250") == {"cases": [{"case": "Łódź", "budget": 5}]}
