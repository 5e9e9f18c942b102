from itertools import product

import numpy as np
import pytest

import activefusion_solver as af
from activefusion_solver.api.locating import open_items
from activefusion_solver.multiresolution import reading
from activefusion_solver.multiresolution.hierarchy import ROOT
from activefusion_solver.multiresolution.items import Items
from activefusion_solver.multiresolution.samples import sample
from activefusion_solver.multiresolution.search import Cluster


def clusters(items):
    return [Cluster(items, node, 0) for node in np.flatnonzero(items.addressable)]


def halves(items):
    return {frozenset(Cluster(items, node, 0)) for node in (1, 2)}


@pytest.mark.parametrize("seed", range(25))
def test_the_clusters_of_paths_are_the_folders_and_the_items(sheet, seed):
    random = np.random.default_rng(seed)
    paths = {
        f"u{row}": tuple(random.choice(list("abc"), random.integers(0, 5)))
        for row in range(random.integers(2, 60))
    }
    items = open_items(sheet("id,path", *(f"{name},{'/'.join(p)}" for name, p in paths.items())))
    folders = {
        "/".join(path[:depth]): frozenset(n for n, p in paths.items() if p[:depth] == path[:depth])
        for path in paths.values()
        for depth in range(1, len(path) + 1)
    }
    expected = folders | {name: frozenset([name]) for name in paths}
    assert {frozenset(c) for c in clusters(items)} == set(expected.values()) - {frozenset(paths)}
    assert all(expected[cluster.name] == set(cluster) for cluster in clusters(items))


def test_paths_may_be_typed_loosely(sheet):
    items = open_items(sheet("ID;Path", "a;/x/y/", "b;x\\y", "c; x / y", "d;x//z", "e;"))
    named = {cluster.name: set(cluster) for cluster in clusters(items) if len(cluster) > 1}
    assert named == {"x": set("abcd"), "x/y": set("abc")}


def test_the_regions_of_a_grid_hold_exactly_their_members(sheet):
    points = {f"{x}:{y}": (x, y) for x, y in product(range(7), range(5))}
    items = open_items(sheet("id,x,y", *(f"{name},{x},{y}" for name, (x, y) in points.items())))
    for cluster in clusters(items):
        (left, right), (low, high) = cluster.box.x, cluster.box.y
        inside = {n for n, (x, y) in points.items() if left <= x <= right and low <= y <= high}
        assert set(cluster) == inside
    assert items.name(ROOT) == "x 0 to 6, y 0 to 4"


def test_items_at_one_point_are_split_in_row_order(sheet):
    items = open_items(sheet("id,lon,lat", *(f"{name},1.5,2" for name in "dcba")))
    assert items.ids == list("dcba")
    assert halves(items) == {frozenset("dc"), frozenset("ba")}


def test_features_split_along_the_first_principal_component(sheet):
    random = np.random.default_rng(0)
    side = np.arange(40) % 2
    table = side[:, None] * [4, -4000, 4, 0] + random.normal(size=(40, 4)) * [1, 1000, 1, 1e6]
    rows = (f"{row},{','.join(map(str, cells))},{'pq'[row % 2]}" for row, cells in enumerate(table))
    items = open_items(sheet("id,a,b,c,d,kind", *rows))
    assert halves(items) == {frozenset(map(str, range(first, 40, 2))) for first in (0, 1)}


def test_what_was_assumed_is_noted(sheet):
    rows = (f"{row},text {row},{row or ''}" for row in range(40))
    notes = " ".join(open_items(sheet("id,remark,size", *rows)).notes)
    assert "'remark' was not used" in notes
    assert "Blank cells of 'size'" in notes


def test_priors_and_costs_follow_their_items(sheet):
    locator = af.Locator(
        sheet("Site survey", "", "Id;X;Prior;Cost", "a;9;1;4", "b;1;0,5;2", "c;5;2,5;0")
    )
    assert {item.id: item.value for item in locator.ranking()} == pytest.approx(
        {"a": 0.25, "b": 0.125, "c": 0.625}
    )
    costs = {frozenset(cluster): cluster.cost for cluster in clusters(locator.items)}
    assert costs[frozenset("a")] == 4
    assert costs[frozenset("ac")] == 2


@pytest.mark.parametrize(
    ("lines", "code", "words"),
    [
        (["id,x", "a,1", "b,2", "a,3"], "duplicate_id", "cell A4: the id 'a' is also in row 2"),
        (["id,x", "a,1", ",2"], "missing_id", "cell A3"),
        (["id,x,prior", "a,1,1", "b,2,0"], "bad_prior", "cell C3: it is 0"),
        (["id,path,prior", "a,p,-2", "b,p,1"], "bad_prior", "cell C2: it is -2"),
        (["id,x,prior", "a,1,", "b,2,1"], "bad_prior", "blank"),
        (["id,x,cost", "a,1,-1"], "bad_cost", "cell C2"),
        (["id,x,y", "a,1,2", "b,,2"], "bad_coordinate", "cell B3"),
        (["id,x,y", "a,1,2", "b,east,2"], "bad_number", "cell B3"),
        (["id,size", "a,1", "b,2", "c,big"], "bad_number", "cell B4"),
        (["id,x,prior", "a,1,1", "b,2,1", "TOTAL,3,2"], "total_row", "cell A4"),
        (["id,x,y"], "no_items", "no items"),
        (["tag,x,y", "a,1,2"], "missing_column", "'id'"),
        (["id,path", "a," + "p/" * 5000], "path_too_deep", "32 parts"),
    ],
)
def test_bad_sheets_name_the_place(sheet, lines, code, words):
    with pytest.raises(af.InputError, match=words) as refusal:
        af.Locator(sheet(*lines))
    assert refusal.value.code == code


def test_too_many_items_are_refused(sheet, monkeypatch):
    monkeypatch.setattr(reading, "MAX_ITEMS", 3)
    assert len(open_items(sheet("id", "", "a", "", "b", "c"))) == 3
    with pytest.raises(af.InputError, match="more than 3 items"):
        open_items(sheet("id", *"abcd"))


@pytest.mark.parametrize("name", ["leak", "racks"])
def test_stored_items_come_back_whole(name):
    items = sample(name)
    again = Items.from_bytes(items.to_bytes())
    assert again.ids == items.ids
    assert np.array_equal(again.prior, items.prior)
    assert np.array_equal(again.addressable, items.addressable)
    assert all(again.name(node) == items.name(node) for node in range(0, len(items.tree), 7))


@pytest.mark.parametrize("heading", ["Cost per night", "Weight %", "Path ID", "Z name"])
@pytest.mark.parametrize("others", ["x,y", "rooms,stars"])
def test_a_heading_that_only_begins_like_a_known_one_is_any_other_column(sheet, heading, others):
    rows = [f"u{n},{n},{n * n % 5},{n % 3}" for n in range(9)]
    plain, found = (open_items(sheet(f"id,{others},{own}", *rows)) for own in ("Size", heading))
    assert found.costs is None
    assert list(map(set, clusters(found))) == list(map(set, clusters(plain)))
    assert found.notes == [note.replace("Size", heading) for note in plain.notes]
