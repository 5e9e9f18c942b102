"""What a workbook shows is what is read: formulas, merged cells, percentages and typed text."""

import io
import zipfile

import pytest
from openpyxl import Workbook

import activefusion_solver as af
from activefusion_solver.formats.catalogue import HEADINGS, apply_catalogue
from activefusion_solver.formats.sheets import read_sheet
from tests.shared_files import FAULTS, needs_shared

PANEL = af.example("test-panel")


def workbook(rows, merged=(), formats=None, edits=()):
    """`edits` are replacements in the XML, which make it what another program would save."""
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    for cell, shown in (formats or {}).items():
        book.active[cell].number_format = shown
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(edited := io.BytesIO(), "w") as new:
        for name in old.namelist():
            part = old.read(name).decode().replace("<v></v>", "<v/>").replace("<v />", "<v/>")
            for before, after in edits:
                part = part.replace(before, after)
            new.writestr(name, part)
    return read_sheet(edited.getvalue(), "book.xlsx", HEADINGS)


def sensors(document):
    return {node.id: node.sensor for node in document.nodes if getattr(node, "sensor", None)}


def applied(sheet):
    return sensors(apply_catalogue(PANEL.document, sheet).document)


FORMULA = [["sensor", "cost"], ["CRP", "=3*4"]]
CALCULATED = ('fullCalcOnLoad="1"', "")


@pytest.mark.parametrize("edits", [[], [CALCULATED], [("<v/>", "<v>0</v>")]], ids=str)
def test_a_formula_that_was_never_calculated_names_its_cell(edits):
    with pytest.raises(af.InputError, match="cell B2: its formula was never calculated"):
        applied(workbook(FORMULA, edits=edits))


@pytest.mark.parametrize(
    ("edits", "cost"),
    [
        ([("<v/>", "<v>12</v>")], 12),
        ([("<v/>", "<v>0</v>"), CALCULATED], 0),
        ([('r="B2"', 'r="B2" t="str"'), CALCULATED], sensors(PANEL.document)["CRP"].cost),
    ],
)
def test_a_calculated_formula_gives_its_value(edits, cost):
    assert applied(workbook(FORMULA, edits=edits))["CRP"].cost == cost


def test_a_formula_in_a_column_that_is_not_used_does_no_harm():
    assert applied(workbook([["sensor", "cost", "with tax"], ["CRP", 7, "=B2*2"]]))["CRP"].cost == 7


def test_merged_cells_fill_the_rows_but_not_the_title_or_the_header():
    rows = [["Tests"], ["sensor", "a", "b"], [], ["x", 1, 2], ["y"], ["z", 3], ["w", 4, 5], []]
    sheet = workbook(rows, ["A1:C1", "A2:A3", "B2:B3", "C2:C3", "B4:B5", "B6:C6", "A7:A8"])
    assert sheet.header == rows[1]
    assert list(map(",".join, sheet.rows())) == ["x,1,2", "y,1,", "z,3,3", "w,4,5"]
    assert sheet.row_numbers.tolist() == [4, 5, 6, 7]


@pytest.mark.parametrize(("stored", "shown"), [(0.05, "0%"), (5, "General"), (5, '0"%"')])
def test_a_percentage_is_divided_by_100_once(stored, shown):
    sheet = workbook([["sensor", "dropout (%)"], ["CRP", stored]], formats={"B2": shown})
    assert applied(sheet)["CRP"].dropout == 0.05


def test_true_numbers_neither_need_nor_give_a_decimal_mark():
    rows = [["sensor", "cost", "dropout"], ["CRP", 1.125, 0.5], ["CT scan", "1.250 €"]]
    with pytest.raises(af.InputError, match=r"cell B3: '1\.250 €' could mean 1250 or 1\.25"):
        applied(workbook(rows))
    found = applied(workbook([*rows, ["Ultrasound", 3, "2,5%"]]))
    assert (found["CRP"].cost, found["CT scan"].cost) == (1.125, 1250)


@needs_shared
def test_the_reported_files():
    found = sensors(af.with_sensors(PANEL, FAULTS / "catalogue_points_for_thousands.tsv").document)
    assert (found["Ultrasound"].cost, found["CT scan"].cost) == (1250, 12_000)
    with pytest.raises(af.InputError, match="cell C2: its formula was never calculated"):
        af.select(PANEL, costs=FAULTS / "costs_not_calculated.xlsx")
    merged = af.with_sensors(PANEL, FAULTS / "catalogue_merged_cells.xlsx").document
    assert len(merged.setups[-1].sensors) == 3
