import json

import pytest
from typer.testing import CliRunner

from activefusion.cli import app


@pytest.fixture
def racks(tmp_path):
    path = tmp_path / "racks.csv"
    path.write_text("id,path\n" + "".join(f"{r}{u},[b]rack {r}\n" for r in "abc" for u in "123"))
    return str(path)


def locate(*arguments, typed=""):
    return CliRunner().invoke(app, ["locate", *arguments], typed, catch_exceptions=False)


def test_a_dialogue_survives_mistakes_and_an_undo(racks):
    typed = ["u", "7", "", "1 2", "l 2", "1", "u", "2", "1"]
    done = locate(racks, "--k=2", "--noise=0", typed="\n".join(typed))
    for said in ("none can be undone", "from 1 to 2", "not several", "[b]rack a", "b1, b2, b3"):
        assert said in done.stdout
    assert "Found: b1, after 2 queries." in done.stdout


def test_an_impossible_answer_is_asked_for_again(racks):
    done = locate(racks, "--k=9", "--noise=0", typed="0\n9")
    assert "That answer is impossible" in done.stdout
    assert "Found: c3, after 1 query." in done.stdout


@pytest.mark.parametrize("ending", ["", "q\n"])
def test_a_search_that_is_left_gives_what_leads(racks, ending):
    result = json.loads(locate(racks, "--k=3", "--json", typed=f"2\n{ending}").stdout)
    assert (result["done"], result["cut_short"], result["queries"]) == (False, True, 1)


def test_each_cluster_may_say_yes(racks):
    done = locate(racks, "--k=3", "--response=noisy_or", "--goal=several", "--json", typed="1, 3")
    assert "Which clusters said yes" in done.stderr
    assert json.loads(done.stdout)["queries"] == 1


def test_a_demonstration_finds_what_it_hid():
    done = locate("--example=leak", "--demo", "--json")
    assert f"Hidden from the search: {json.loads(done.stdout)['best']}\n" in done.stderr


def test_a_demonstration_that_cannot_finish_is_given_up():
    hopeless = ["--goal=several", "--response=threshold", "--threshold=0.9", "--max-queries=5"]
    result = json.loads(locate("--example=leak", "--demo", "--json", *hopeless).stdout)
    assert (result["queries"], result["cut_short"]) == (5, True)


def test_a_simulation_is_tabled_and_plotted(racks, tmp_path):
    plot = tmp_path / "queries.svg"
    done = locate(racks, "--simulate", "--runs=2", "--rival=descent", f"--plot={plot}")
    assert done.stdout.count("descent") == done.stdout.count("bound") == 10
    assert "information bound" in plot.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "--example leak"),
        ("--example=roof", "'leak' and 'racks'"),
        ("--example=leak --k=0", "--k is not valid"),
        ("--example=leak --runs=5", "need --simulate"),
        ("--simulate --plot=queries.doc", ".png"),
        ("--simulate --response=threshold --rival=descent", "'choice'"),
    ],
)
def test_bad_input(arguments, message):
    done = locate(*arguments.split())
    assert done.exit_code == 2
    assert message in done.stderr


def test_items_in_another_encoding(tmp_path):
    (path := tmp_path / "items.csv").write_text("id\nŁożysko", encoding="cp1250")
    assert "read as windows-1252" in locate(str(path)).output
    assert "Found: Łożysko" in locate(str(path), "--encoding=windows-1250").stdout
