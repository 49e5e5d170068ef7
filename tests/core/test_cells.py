"""Pictures made of cells, as during a drag, against geometry and against every pixel."""

import dataclasses

import numpy as np
import pytest
from helpers import design, recipe
from msgspec.structs import replace

from classifuse.core import decision_map, load_scene
from classifuse.core.display.look import LIGHT
from classifuse.core.display.panels import panels_of
from classifuse.core.display.picture import Picture, compute_pictures
from classifuse.core.display.raster import Raster
from classifuse.core.fitting.models import fitted
from classifuse.core.regions.cells import MixedCells
from classifuse.core.regions.edges import find_crossings
from classifuse.core.regions.grid import Viewport, classify
from classifuse.core.regions.maps import field_of
from classifuse.core.scene.extent import default_extent
from classifuse.core.scene.markers import markers_of
from classifuse.core.scene.plane import frames

FLIPS = [(False, False), (False, True), (True, False), (True, True)]


def picture_of(scene, viewport, spacing):
    quality = "thorough" if spacing == 1 else "live"
    viewports = [viewport] * len(frames(scene))
    return compute_pictures(scene, panels_of(scene), viewports, markers_of(scene), quality, spacing=spacing)[0]


def upright(image, flips):
    return image[:: -1 if flips[1] else 1, :: -1 if flips[0] else 1]


def rgb(image):
    return np.ascontiguousarray(image).view(np.uint8).reshape(*image.shape, 4)[..., 2::-1].astype(int)


@pytest.mark.parametrize(("spacing", "most_wrong"), [(4, 0.0005), (8, 0.001)])
@pytest.mark.parametrize("name", ["product-rule", "matrix", "vowels", "digits"])
def test_nearly_every_pixel_gets_the_class_of_the_dense_map(name, spacing, most_wrong):
    scene = load_scene(name)
    viewport = Viewport(default_extent(scene, frames(scene)[0], 1.25), 701, 563)
    picture = dataclasses.replace(picture_of(scene, viewport, spacing), fade=None, hatches={})
    image = Raster(picture, scene.labels[0], LIGHT, 1, (False, False)).fills()[:563, :701]
    dense = decision_map(scene, 701, 563, viewport.extent, dense=True).labels[0]
    assert (rgb(image) != np.rint(LIGHT.fills(scene.labels[0]))[dense]).any(axis=2).mean() < most_wrong


def crossings_by_leads(scene, nanoseconds=1):
    """Each crossing's distance from where long bisection puts it, as a share of its edge, and the calls taken."""
    frame = frames(scene)[0]
    lattice = Viewport(default_extent(scene, frame, 1.25), 800, 640).corners(8)
    field = field_of(scene, fitted(scene, scene.recipe), frame, lattice)
    labels, calls, decide = classify(field, 1).labels, [], field.decide
    rows = list(range(len(labels)))
    exact = find_crossings(field, labels, rows, 14)
    field.decide = lambda query: calls.append(query.n) or decide(query)
    quick = find_crossings(field, labels, rows, 4, nanoseconds, by_leads=True)
    return np.concatenate([np.abs(quick[row].share - exact[row].share) for row in rows]), len(calls)


@pytest.mark.parametrize("name", ["product-rule", "matrix", "digits"])
def test_smooth_scores_place_a_boundary_finely_in_one_call(name):
    errors, calls = crossings_by_leads(load_scene(name))
    assert calls == 1 and errors.mean() < 0.004 and np.percentile(errors, 99) < 1 / 8


@pytest.mark.parametrize(
    "method", [recipe("vote", "qda"), recipe("product", "tree"), recipe("concatenation", "knn")], ids=str
)
def test_scores_that_jump_are_bisected(method):
    errors, calls = crossings_by_leads(replace(load_scene("product-rule"), recipe=method))
    assert calls == 2 and np.percentile(errors, 90) <= 1 / 32


def test_the_sum_rule_is_bisected_where_its_scores_are_level():
    scene = design([(-6, -6), (6, 6)], 0.3, method=recipe("sum", "qda"))
    errors, calls = crossings_by_leads(scene)
    assert calls == 2 and errors.max() <= 1 / 32 + 1e-4


def test_a_slow_model_is_asked_about_as_few_points_as_possible():
    assert crossings_by_leads(load_scene("product-rule"), nanoseconds=20_000)[1] == 4


@pytest.mark.parametrize("flips", FLIPS)
@pytest.mark.parametrize("spacing", [1, 4, 8, 16])
def test_a_straight_boundary_is_drawn_where_it_is_and_without_gaps(spacing, flips):
    scene = design([(-1, -0.6), (1, 0.6)], method=recipe("bayes"))
    viewport = Viewport((-2.03, 2, -2, 2.03), 203, 203)
    picture = picture_of(scene, viewport, spacing)
    coverage = upright(Raster(picture, scene.labels[0], LIGHT, 1, flips).boundary_coverage(), flips)[:203, :203]
    places = viewport.to_places(np.indices((203, 203)).T)
    pixels_away = np.abs(places @ [1, 0.6]) / np.hypot(1, 0.6) / viewport.pixel[0]
    error = (2 if spacing == 16 else spacing / 32) + 0.1
    assert not coverage[pixels_away > LIGHT.line / 2 + 0.55 + error].any()
    assert coverage[1:-1].max(axis=1).min() > 130
    if spacing < 16:
        assert coverage[1:-1][pixels_away[1:-1] < 0.3].min() > 90


@pytest.mark.parametrize("flips", FLIPS)
@pytest.mark.parametrize("spacing", [4, 8])
def test_the_shading_is_that_of_every_pixel(spacing, flips):
    scene = load_scene("product-rule")
    viewport = Viewport((-4, 4, -3, 3), 802, 601)
    quick, exact = (
        rgb(upright(Raster(picture_of(scene, viewport, side), scene.labels[0], LIGHT, 1, flips).fills(), flips))
        for side in (spacing, 1)
    )
    assert np.percentile(np.abs(quick[:601, :802] - exact), 99) <= 2


@pytest.mark.parametrize("spacing", [4, 8, 16])
def test_a_pixel_takes_the_class_of_its_nearest_corner_when_all_four_differ(spacing):
    labels = np.arange(12, dtype=np.uint8).reshape(1, 3, 4)
    cells = MixedCells(labels[0], find_crossings(None, labels, [0], halvings=0)[0], spacing)
    found = np.empty((2 * spacing, 3 * spacing), int)
    found.ravel()[cells.pixels(3 * spacing)] = cells.classes()
    rows, columns = np.rint((np.indices(found.shape) + 0.5) / spacing).astype(int)
    np.testing.assert_array_equal(found, labels[0, rows, columns])


@pytest.mark.parametrize("size", [(1, 1), (2, 9), (40, 3)])
def test_a_plot_smaller_than_a_cell_or_without_a_boundary_is_drawn(size):
    scene = design([(-1, 0), (1, 0)])
    picture = picture_of(scene, Viewport((5, 6, 0, 1), *size), 8)
    image = Raster(dataclasses.replace(picture, fade=None), scene.labels[0], LIGHT, 1, (False, True)).image()
    assert image.shape[::-1] == tuple(-(-side // 8) * 8 for side in size)
    assert (rgb(image) == np.rint(LIGHT.fills(scene.labels[0]))[1]).all()


def test_hatching_covers_its_mask_and_no_more():
    labels, mask = np.zeros((1, 11, 11), np.uint8), np.zeros((11, 11), bool)
    mask[:4, 6:] = True
    crossings = find_crossings(None, labels, [0], halvings=0)[0]
    picture = Picture(Viewport((0, 1, 0, 1), 40, 40), "", 4, labels[0], crossings, hatches={"ties": mask})
    image = Raster(picture, load_scene("product-rule").labels[0], LIGHT, 1, (False, False)).fills()
    rows, columns = (image != image[-1, 0]).nonzero()
    assert (rows.max(), columns.min()) == (13, 22)


def test_markers_are_judged_as_they_are_at_rest():
    scene = load_scene("vowels")
    scene = replace(scene, layers=replace(scene.layers, elsewhere=True))
    viewport = Viewport(default_extent(scene, frames(scene)[0], 1), 400, 400)
    quick, exact = (set(picture_of(scene, viewport, spacing).rings["elsewhere"].tolist()) for spacing in (8, 1))
    assert len(exact) > 50 and len(quick ^ exact) <= 3


@pytest.mark.parametrize("flips", FLIPS)
@pytest.mark.parametrize(("name", "along"), [("rival", -1), ("ties", 1)])
def test_stripes_keep_their_slant_and_hold_still_when_the_picture_settles(name, along, flips):
    scene, stripes = design([(-1, 0), (1, 0)]), []
    for spacing in (1, 8):
        picture = picture_of(scene, Viewport((5, 6, 0, 1), 45, 50), spacing)
        plain, hatched = (
            Raster(dataclasses.replace(picture, hatches=hatches), scene.labels[0], LIGHT, 1, flips).fills()
            for hatches in ({}, {name: np.ones(picture.labels.shape, bool)})
        )
        stripes.append(upright(upright(plain != hatched, flips)[:50, :45], flips))
    np.testing.assert_array_equal(*stripes)
    assert stripes[0].any() and (stripes[0][1:, 1:-1] == np.roll(stripes[0], along, axis=1)[:-1, 1:-1]).all()
