import pytest

import activefusion_solver as af
from activefusion_solver.formats.sheets import read_sheet
from activefusion_solver.matching.matching import Matching, expected_headings
from activefusion_solver.matching.schema import MatchOptions
from tests.solver.learning.models import chance, pump


def matching(text, model=None, **options):
    loaded, parsed = af.load(model or pump()), MatchOptions.parse(options)
    sheet = read_sheet(text.encode(), "log.csv", expected_headings(loaded, parsed))
    return Matching(loaded, sheet, parsed)


def codes(*arguments, **options):
    found = matching(*arguments, **options)
    assert found.flaws == []
    return found.encode().tolist()


def test_a_sheet_as_people_save_it_reads_like_a_clean_one():
    messy = "Pump log\r\n\r\nnoise ;FAULT\r\n Yes;no\r\n;\r\nNO;?\r\nNA;yes\r\n"
    assert (
        codes(messy)
        == codes("Fault,Noise\nno,yes\n,no\nyes,")
        == [[1, -1, 0], [-1, -1, 1], [0, -1, -1]]
    )


def test_a_marker_of_missing_values_is_a_state_where_the_node_has_that_state():
    model = {"nodes": [chance("Region", states=["EU", "NA", "?"]), chance("Open")]}
    assert codes("Region,Open\nNA,NA\n?,?\n,yes", model) == [[1, -1], [2, -1], [-1, 0]]


def test_every_unknown_column_and_value_is_reported_with_its_row_and_count(sheet):
    rows = ["Fault,Heat,Noize", "yes,yes,no", "", "no,warm,no", "no,warm,no", "ys,no,no"]
    with pytest.raises(af.InputError) as caught:
        af.learn(pump(), sheet(*rows))
    fault, heat, noise = caught.value.flaws
    assert (fault.code, fault.node, noise.code) == ("unknown_state", "Fault", "unknown_column")
    assert "row 6 (1 row): 'ys' is not a state of 'Fault'. Did you mean 'yes'?" in fault.message
    assert "cases.csv, column 'Heat', row 4 (the first of 2 rows): 'warm'" in heat.message
    assert "(row 1, above 4 rows)" in noise.message
    assert "Did you mean 'Noise'?" in noise.message


def test_columns_and_values_can_be_matched_by_hand():
    text = "id,temp,Fault\n1,H,-9\n2,C,yes\n3,err,no"
    values = {"temp": {"H": "yes", "C": "no", "err": None}}
    found = codes(text, ignore=["ID"], columns={"temp": "Heat"}, values=values, missing=["-9"])
    assert found == [[-1, 0, -1], [0, 1, -1], [1, -1, -1]]


def test_two_columns_cannot_hold_one_node():
    assert [flaw.code for flaw in matching("Heat,heat\nyes,no").flaws] == ["duplicate_column"]


@pytest.mark.parametrize(
    ("states", "numbers", "wanted"),
    [
        (["< 5", "5 to 7.5", ">= 7.5"], ["-1", "4,99", "5", "7,5", "1e3"], [0, 0, 1, 2, 2]),
        (["<5", "5-12", "12+"], ["4", "11", "12"], [0, 1, 2]),
        (["<=3", "3-4", ">4"], ["3", "4", "4,1"], [0, 1, 2]),
        (["1-3", "4-10"], ["3", "10"], [0, 1]),
    ],
)
def test_numbers_fall_into_states_that_name_ranges(states, numbers, wanted):
    model = {"nodes": [chance("Level", states=states), chance("Open")]}
    text = "\n".join(["Level;Open", *(f"{number};yes" for number in numbers)])
    assert [row[0] for row in codes(text, model)] == wanted


def test_many_unknown_values_are_summed_up():
    flaws = matching("\n".join(["Heat", *(f"v{n}" for n in range(500))])).flaws
    assert len(flaws) == 11
    assert "490 more values, in 490 rows" in flaws[-1].message


def test_the_preview_lists_what_needs_settling_first():
    preview = matching("id,Heat,x\n1,no,a\n2,no,a\n3,,a\n4,hot,a", ignore=["id"]).preview()
    assert [column.status for column in preview.columns] == ["ignored", "matched", "unknown"]
    assert [(v.value, v.rows, v.first_row, v.status) for v in preview.columns[1].values] == [
        ("hot", 1, 5, "unknown"),
        ("no", 2, 2, "matched"),
        ("", 1, 4, "missing"),
    ]
    assert len(preview.problems) == 2


def test_a_column_without_a_heading_is_left_out_with_a_note(sheet):
    result = af.learn(pump(), sheet(",Fault,Heat", "0,yes,yes", "1,no,no"))
    assert "cases.csv, cell A1 has no heading, so its column was left out." in result.notes


@pytest.mark.parametrize(
    ("states", "numbers", "wanted"),
    [
        (["0", "1-3", "4 or more"], ["0", "2", "9"], [0, 1, 2]),
        (["< 70 °C", "≥ 70 °C"], ["69,9", "70"], [0, 1]),
        (["(0, 5]", "(5, 10]"], ["5", "5,1"], [0, 1]),
        (["under 7,5", "at least 7,5"], ["7,4", "7,5"], [0, 1]),
    ],
)
def test_ranges_may_have_units_words_and_brackets(states, numbers, wanted):
    test_numbers_fall_into_states_that_name_ranges(states, numbers, wanted)


def test_thresholds_cut_numbers_into_states_and_spare_markers_of_missing_values():
    text = "temp,Fault\n2,no\n3,no\n7.9,no\n8,no\n-999,no\nYES,no"
    scale = {"Heat": ["yes", 3, "no", 8, "yes"]}
    found = codes(text, columns={"temp": "Heat"}, thresholds=scale, missing=["-999"])
    assert [row[1] for row in found] == [0, 1, 1, 0, -1, 0]


def test_measurements_without_thresholds_are_one_problem():
    found = matching("\n".join(["Heat", *map(str, range(500))]))
    [flaw] = found.flaws
    assert "numbers from 0 to 499 fall into no state of 'Heat'" in flaw.message
    assert found.preview().columns[0].measurements.unplaced == 500


@pytest.mark.parametrize(
    "scale", [["no"], ["no", 3], [3, "no", 4], ["no", 5, "yes", 5, "no"], ["no", True, "yes"]]
)
def test_thresholds_must_rise_between_states(scale):
    with pytest.raises(af.InputError, match="thresholds"):
        matching("Heat\n1", thresholds={"Heat": scale})


def test_an_ambiguous_number_is_reported_with_the_other_faults():
    found = matching("Heat;Nois\n1.250;yes", thresholds={"Heat": ["no", 70, "yes"]})
    assert [flaw.code for flaw in found.flaws] == ["bad_number", "unknown_column"]
