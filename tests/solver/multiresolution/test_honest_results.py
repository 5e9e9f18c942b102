"""A map shows each item in its own cluster alone, and a result claims only what was shown."""

import math
from itertools import product

import numpy as np
import pytest

import activefusion_solver as af
from activefusion_solver.api.locating import open_items
from activefusion_solver.multiresolution.items import Items
from activefusion_solver.multiresolution.views import belief_map


@pytest.mark.parametrize("seed", range(10))
def test_a_region_holds_its_items_and_no_others_and_overlaps_no_other_cluster(seed):
    random = np.random.default_rng(seed)
    scattered = random.normal(size=(2, 60)) * random.choice([0.01, 1, 30], (2, 60))
    points = np.unique(scattered.round(seed % 4), axis=1)
    items = Items.at_points(list(map(str, range(points.shape[1]))), points, ["x", "y"])
    low, high = items.regions[:, :, 0], items.regions[:, :, 1]
    start, stop, position = items.tree.start, items.tree.stop, np.arange(len(items))
    inside = ((low[:, :, None] <= items.points) & (items.points <= high[:, :, None])).all(axis=1)
    assert np.array_equal(inside, (start[:, None] <= position) & (position < stop[:, None]))
    overlap = ((low[:, None] < high) & (low < high[:, None])).all(axis=2)
    assert np.array_equal(overlap, (start[:, None] < stop) & (start < stop[:, None]))


def test_the_regions_of_a_grid_tile_it():
    x0, x1, y0, y1 = np.array(belief_map(af.Locator.example("leak")).regions).T
    assert ((x1 - x0) * (y1 - y0)).sum() == pytest.approx(96 * 64 * 25)


@pytest.mark.parametrize("headings", ["lat\tlong", "Latitude (°)\tLongitude (°)", "LAT\tlng"])
def test_degrees_give_a_map_on_which_longitude_is_shortened(sheet, headings):
    # At 60° north, 3° of longitude are shorter than 2° of latitude.
    corners = product(["59.000", "61.000"], ["10.000", "13.000"])
    rows = (f"{lat}:{long}\t{lat}\t{long}\t{n}" for n, (lat, long) in enumerate(corners))
    locator = af.Locator(sheet(f"id\t{headings}\tx", *rows))
    drawn = belief_map(locator)
    assert (drawn.extent.x, drawn.extent.y) == ((10, 13), (59, 61))
    assert drawn.aspect == pytest.approx(0.5)
    assert locator.items.box(1).y == (59, 59)


def test_clusters_at_one_point_have_different_names(sheet):
    items = open_items(sheet("id,x,y", *(f"{name},1,2" for name in "abcd")))
    assert (items.name(1), items.name(2)) == ("a, b at x 1, y 2", "c, d at x 1, y 2")


def test_letter_case_and_spacing_make_no_new_folder_or_category(sheet):
    items = open_items(sheet("id,path", "a,Hall A/1", "b,Hall B", "c,hall\u00a0 a/1", "See note,"))
    assert items.folders == ["", "Hall A", "Hall A/1", "Hall B"]
    assert "no path, but were taken as items: 'See note'" in items.notes[0]
    items = open_items(sheet("id,colour", "a,Red", "b,blue", "c,RED", "d,Blue"))
    assert {frozenset(items.ids[:2]), frozenset(items.ids[2:])} == {
        frozenset("ac"),
        frozenset("bd"),
    }


@pytest.mark.parametrize("heading", ["path", "colour"])
def test_a_remark_set_apart_below_the_table_is_no_item(sheet, heading):
    rows = [f"id,{heading}", "a,red", "", "b,blue", "c,"]
    assert len(open_items(sheet(*rows))) == 3
    with pytest.raises(af.InputError, match=r"cell A7: 'Exported on 3 May' .* looks like a remark"):
        open_items(sheet(*rows, "", "Exported on 3 May"))


def test_every_relevant_item_is_in_the_summary():
    relevant = range(0, 140, 10)
    locator = af.Locator(Items.numbered(140), goal="several", response="noisy_or", relevant=14)
    while not locator.done:
        locator.answer([i for i, c in enumerate(locator.query()) if any(n in c for n in relevant)])
    assert {int(i.id) for i in locator.summary().ranking if i.value > 0.5} == set(relevant)


def test_answers_of_heavy_do_not_make_a_weight_nearly_one():
    locator = af.Locator(Items.numbered(256), goal="several", response="threshold")
    for _ in range(20):
        locator.answer([i for i, cluster in enumerate(locator.query()) if 7 in cluster])
    [leader] = locator.ranking(1)
    # The prior density of one weight among many is about 1/θ; this is its mean from 0.4 to 1.
    assert (leader.id, leader.value) == ("7", pytest.approx(0.6 / math.log(1 / 0.4), abs=0.005))
    assert leader.interval[0] == 0.4
    assert not locator.summary().undecided


@pytest.mark.parametrize("response", ["choice", "threshold"])
def test_a_search_in_which_nothing_stands_out_ends_and_says_so(response):
    locator = af.Locator(Items.numbered(4), goal="several", response=response, noise=0.01)
    for turn in range(1000):
        if locator.done:
            break
        query = locator.query()
        chosen = [i for i, cluster in enumerate(query) if turn % 4 in cluster]
        heavy = [i for i, cluster in enumerate(query) if len(cluster) > 1]
        locator.answer(chosen if response == "choice" else heavy)
    summary = locator.summary()
    assert (summary.done, summary.undecided) == (True, True)
    assert "No item stands out" in summary.notes[-1]
