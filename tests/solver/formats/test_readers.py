"""What each format can say, read into the right numbers. Expected values are worked by hand."""

import gzip
import math
import re

import pytest

import activefusion_solver as af
from tests.shared_files import FAULTS, needs_shared
from tests.solver.formats.sample_files import FORMATS, SAMPLES, edited, read, sample

LOUD = {("worn", "low"): 0.8, ("worn", "high"): 0.9, ("ok", "mid"): 0.25, ("ok", "high"): 0.5}


def notes(model):
    return " ".join(model.document.import_notes)


def assert_is_the_pump(model):
    wear, load, noise = model.ids[:3]
    for (worn, level), chance in LOUD.items():
        evidence = {
            wear: model.states(0)[["worn", "ok"].index(worn)],
            load: model.states(1)[["low", "mid", "high"].index(level)],
        }
        loud, _ = af.infer(model, [noise], evidence).posteriors[noise].values()
        assert loud == pytest.approx(chance)
    assert not model.network.decisions or af.solve(model).expected_utility == pytest.approx(-80)


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_gives_the_same_pump(format):
    model = af.load(SAMPLES / f"pump.{format}")
    assert_is_the_pump(model)
    assert len(model.network.decisions) == (format != "bif")
    assert model.nodes[0].label == (None if format in ("pgmx", "uai") else "Bearing wear")


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: ("\n" + text.replace("\n", "\r")).encode(),
        lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16"),
        lambda text: (
            text.replace("UTF-8", "ISO-8859-1").replace("Bearing", "Roué").encode("cp1252")
            if "<BIF" not in text
            else text.encode()
        ),
        lambda text: gzip.compress(text.encode()),
    ],
    ids=["windows", "old mac", "utf-16", "latin", "gzip"],
)
def test_however_the_file_was_saved(format, save):
    assert_is_the_pump(read(save(sample(format))))


def test_genies_marks_costs_and_drawing():
    model = read(sample("xdsl"))
    assert (model.document.targets, model.nodes[2].sensor.cost) == (["Wear"], 5)
    assert model.nodes[0].position.model_dump() == {"x": 60, "y": 40}
    assert model.nodes[0].note == "Fault: 'worn'."
    assert "'Damage' were multiplied by -2" in notes(model)
    dependent = edited("xdsl", "<cost>5", "<parents>Wear</parents><cost>5 9")
    assert dependent.nodes[2].sensor.cost == 9
    assert "highest" in notes(dependent)


@pytest.mark.parametrize(
    ("expression", "repair", "wait", "utilities"),
    [
        ("7 - (2*Damage + Fee) / 2", -43, 7 - 40, 3),
        ("-Sqrt(Damage + Fee)", -10, -2, 1),
        ("-Max(Damage, Fee, 50)^2", -1e4, -0.1 * 400**2 - 0.9 * 2500, 1),
        ("If(Damage = 0, -Fee, -Exp(7))", -100, -0.1 * math.exp(7), 1),
        ("-Damage * (Fee + 1)", 0, -40, 1),
    ],
)
def test_utility_expressions(expression, repair, wait, utilities):
    changes = ["<mau ", "<maux ", "<weights>-2 -1</weights></mau>"]
    model = edited("xdsl", *changes, f"<expression>{expression}</expression></maux>")
    for action, value in {"repair": repair, "wait": wait}.items():
        assert af.solve(model, {"Act": action}).expected_utility == pytest.approx(value)
    assert len(model.network.utilities) == utilities


def test_genies_unnamed_states_take_their_intervals():
    named = '<state id="low" /><state id="mid" /><state id="high" />'
    model = edited("xdsl", named, "<state /><state /><state /><intervals>0 1 5 9</intervals>")
    assert model.states(1) == ["0 to 1", "1 to 5", "5 to 9"]


def test_a_time_plate_with_a_lasting_node_and_a_noisy_step():
    text = """<smile id="T"><nodes>
      <cpt id="Site"><state id="wet"/><state id="dry"/><probabilities>.5 .5</probabilities></cpt>
      <cpt id="Rust" dynamic="plate"><state id="yes"/><state id="no"/><parents>Site</parents>
        <probabilities>0 1 0 1</probabilities></cpt></nodes>
      <dynamic numslices="5"><noisymax id="Rust" order="1"><parents>Rust</parents>
        <parameters>.3 .7 0 1 1 0 0 1 0 1</parameters></noisymax></dynamic></smile>"""
    site, rust = read(text).nodes
    assert site.previous == "same"
    assert rust.previous.parents == ["Rust"]
    assert [row[0] for row in rust.previous.table] == pytest.approx([1, 0.3, 1, 0])


def test_one_position_for_all_nodes_is_no_drawing():
    text = re.sub(r"position = [^;]*;", "", sample("net"))
    text = re.sub(r"((?:node|decision|utility) \w+ \{)", r"\1 position = (0 0);", text)
    assert [node.position for node in read(text).nodes] == [None] * 5


def test_genies_submodels_are_set_side_by_side():
    def drawn(name):
        return f'<node id="{name}"><position>0 0 20 20</position></node>'

    nodes = "".join(f'<decision id="{name}"><state id="a"/></decision>' for name in "ABC")
    windows = drawn("A") + "".join(f'<submodel id="S{n}">{drawn(n)}</submodel>' for n in "BC")
    text = f"<smile><nodes>{nodes}</nodes><extensions><genie>{windows}</genie></extensions></smile>"
    places = [(node.position.x, node.position.y) for node in read(text).nodes]
    assert places == [(10, 10), (150, 10), (10, 150)]


def test_hugins_drawing_is_turned_the_right_way_up():
    wear, load, noise, *_ = read(sample("net")).nodes
    assert wear.position.y < load.position.y
    assert noise.note == '100% by "ear"; {roughly}'


@pytest.mark.parametrize(
    ("attributes", "states"),
    [
        ("subtype = number; state_values = (1 2.5 4);", ["1", "2.5", "4"]),
        ("subtype = interval; state_values = (0 1 2 inf);", ["0 to 1", "1 to 2", "2 to inf"]),
    ],
)
def test_hugins_numbered_and_interval_nodes(attributes, states):
    assert edited("net", '("low" "mid" "high");', f'("" "" ""); {attributes}').states(1) == states


def test_a_plain_network_saved_as_a_hugin_class():
    body = sample("net").replace("net { node_size = (80 40); }", 'inputs = (); HR_Desc = "Ours";')
    model = read(f"class Pump\n{{\n{body}}} % class Pump\n")
    assert_is_the_pump(model)
    assert (model.document.name, model.document.description) == ("Pump", "Ours")


@pytest.mark.parametrize(
    "change",
    [("(0.5 0.5)));", "(1 1)));"), ("(0.1 0.9)", "(3 27)"), ("(0.25 0.75)", "(0.01 0.03)")],
    ids=["unedited ones", "counts", "weights"],
)
def test_hugins_rows_may_have_any_sum(change):
    model = edited("net", *change)
    assert_is_the_pump(model)
    assert "as HUGIN rescales counts" in notes(model)


@pytest.mark.parametrize(
    ("format", "old", "new"),
    [
        ("net", "((0 1)", "((-1.2e-07 1.00000012)"),
        ("net", "((0 1)", "((-1.2e-05 40)"),
        ("dne", "((0, 1)", "((-1.2e-07, 1)"),
        ("xdsl", "0.8 0.2 0 1", "0.8 0.2 -1.2e-07 1"),
        ("pgmx", "0.8 0.2 0 1", "0.8 0.2 -1.2e-07 1"),
    ],
)
def test_a_zero_that_was_rounded_below_zero(format, old, new):
    model = edited(format, old, new)
    assert_is_the_pump(model)
    assert "Tiny negative numbers of 'Noise'" in notes(model)
    with pytest.raises(af.InputError, match="negative number"):
        edited(format, old, new.replace("-1.2e", "-120000e"))


def test_openmarkovs_comments_lose_their_markup():
    page = "<html><body><p>A <i>worn</i>\n  pump &amp; seal.</p><p> </p><p>Fix.</p></body></html>"
    model = edited("pgmx", "<Variables>", f"<Comment><![CDATA[{page}]]></Comment><Variables>")
    assert model.document.description == "A worn pump & seal.\nFix."


def test_saved_tables_are_used_beside_expressions():
    model = edited(
        "net", "data = (0.1", "model_nodes = (); model_data = (Binomial (1, .9)); data = (0.1"
    )
    assert_is_the_pump(model)
    assert "not their expressions" in notes(model)


def test_bif_tables_run_over_the_child_slowest_and_defaults_fill_in():
    rows = sample("bif")[sample("bif").index("(ok, high)") : -2]
    assert_is_the_pump(edited("bif", rows, "table .8 .85 .9 0 .25 .5 .2 .15 .1 1 .75 .5;"))
    assert_is_the_pump(edited("bif", "(ok, high)", "default"))


@pytest.mark.parametrize("states", [["(-Inf,1]", "(1, 2.5e3]"], ["[0;1[", "[1;2.5]"]])
def test_bif_states_may_be_intervals(states):
    model = read(re.sub(r"\bok\b", states[1], re.sub(r"\bworn\b", states[0], sample("bif"))))
    assert_is_the_pump(model)
    assert model.states(0) == states


def test_xmlbif_with_values_commas_and_a_finding():
    text = """<BIF><NETWORK><VARIABLE><NAME>A</NAME><VALUE>a</VALUE><VALUE>b</VALUE><OBS>a</OBS>
      </VARIABLE><DEFINITION><FOR>A</FOR><TABLE>0.25, 0.75</TABLE></DEFINITION></NETWORK></BIF>"""
    assert af.infer(model := read(text), ["A"]).posteriors["A"] == {"a": 0.25, "b": 0.75}
    assert "findings saved for 'A'" in notes(model)
    with pytest.raises(af.InputError, match="'0,25'"):
        read(text.replace("0.25, 0.75", "0,25 0,75"))


def test_netica_may_title_only_some_states():
    node = netica('states = (a, b, c); statetitles = (, "B, or so", ); functable = (a, b, c);')
    assert node.state_labels == ["a", "B, or so", "c"]


def netica(fields):
    return edited("dne", "node Act", f"node X {{ parents = (Load); {fields} }}; node Act").nodes[3]


def test_neticas_functions_give_names_indices_or_values():
    assert netica("states = (a, b); functable = (b, #0, a);").outcomes == ["b", "a", "a"]
    binned = netica("discrete = FALSE; levels = (0, 0, 5, INFINITY); functable = (0, 5, 4.9);")
    assert binned.outcomes == ["0 to 0", "5 to INFINITY", "0 to 5"]
    titled = netica('statetitles = ("No go", "Go"); levels = (7, 3); functable = (3, 3, 7);')
    assert titled.outcomes == ["Go", "Go", "No go"]


@pytest.mark.parametrize(
    "change",
    [
        ("((0, 1), (0.25, 0.75), (0.5, 0.5))", f"({', '.join(['@imposs'] * 6)})"),
        ("-800, -100, 0)", "-800, @imposs, @imposs)"),
    ],
)
def test_impossible_rows_are_accepted_only_if_they_cannot_occur(change):
    model = edited("dne", "(0.1, 0.9)", "(1, 0)", *change)
    assert af.solve(model).expected_utility == pytest.approx(-100)
    assert "marked impossible" in notes(model)
    with pytest.raises(af.InputError, match=r"when Wear is 'ok' and .* can occur"):
        edited("dne", *change)


def test_a_row_that_some_decision_leads_to_cannot_be_impossible():
    with pytest.raises(af.InputError, match="Act is 'wait'"):
        edited("dne", "-800", "@imposs")


def test_openmarkovs_product_of_two_tables():
    rate = '<Variable name="Rate" /></Variables><Values>50'
    by_load = '<Variable name="Rate" /><Variable name="Load" /></Variables><Values>10 20 100'
    assert af.solve(edited("pgmx", rate, by_load)).expected_utility == pytest.approx(-1.6 * 31)


def test_openmarkov_scales_factors_and_not_their_product():
    """With hours counted as a cost too, the signs cancel, and waiting earns 0.1 * 16 * 50."""
    model = edited(
        "pgmx", '"utility"><Criterion name="time" />', '"utility"><Criterion name="cost" />'
    )
    assert af.solve(model, {"Act": "wait"}).expected_utility == pytest.approx(80)
    assert "Each factor of 'Total' was scaled" in notes(model)


def test_a_utility_with_no_criterion_has_openmarkovs_first():
    assert_is_the_pump(edited("pgmx", '"utility"><Criterion name="cost" />', '"utility">'))


@needs_shared
def test_a_product_of_a_cost_and_a_count():
    assert af.solve(FAULTS / "scaled_product.pgmx").expected_utility == -20


def test_a_cost_that_openmarkov_scales_as_a_gain_is_pointed_out():
    roles = '<CE_Criterion Criterion="cost" Value="Cost" /></MulticriteriaOptions>'
    changes = ["</MulticriteriaOptions>", roles]
    assert "as a gain" not in notes(edited("pgmx", *changes))
    assert "'cost' is positive" in notes(edited("pgmx", *changes, 'Value="-1.0"', 'Value="2"'))


def test_a_uai_diagram_knows_what_its_order_puts_first():
    informed = read(sample("uai"), pvo="4; 3; 1 2; 3; 0;")
    assert informed.nodes[3].parents == ["0"]
    assert af.solve(informed).expected_utility == pytest.approx(-10)
