import numpy as np
import pytest
from helpers import as_table, design, predict, recipe, using
from msgspec.structs import replace

from classifuse.core import ClassifuseError, decision_map, load_scene
from classifuse.core.base.jobs import Cancelled, Job
from classifuse.core.display.look import LIGHT
from classifuse.core.display.panels import panels_of
from classifuse.core.display.picture import compute_pictures
from classifuse.core.display.raster import Raster
from classifuse.core.fitting.models import fitted
from classifuse.core.regions.edges import find_crossings
from classifuse.core.regions.grid import Viewport, classify
from classifuse.core.regions.maps import field_of
from classifuse.core.scene.markers import markers_of
from classifuse.core.scene.plane import frames
from classifuse.core.scene.recipes import variants, with_threshold


@pytest.mark.parametrize("name", ["product-rule", "matrix", "cluster", "three-labels", "vowels", "digits"])
def test_the_adaptive_map_matches_the_dense_one(name):
    scene = load_scene(name)
    quick, dense = (decision_map(scene, 531, 402, dense=flag) for flag in (False, True))
    assert quick.labels.shape == quick.confidence.shape == quick.tied.shape == (len(scene.labels), 402, 531)
    assert (quick.labels == dense.labels).mean() >= 0.999
    assert np.abs(quick.confidence - dense.confidence).mean() < 0.01


@pytest.mark.parametrize("name", ["fact-3", "matrix"])
def test_every_methods_pixels_are_its_predictions_at_their_centres(name):
    scene = load_scene(name)
    across, up = np.meshgrid(-2 + (np.arange(20) + 0.5) / 4, -1 + (np.arange(12) + 0.5) / 4)
    points = frames(scene)[0].lift(np.column_stack([across.ravel(), up.ravel()]))
    for method in variants(scene, recipe("bayes", "qda")):
        found = decision_map(
            using(scene, method.method.name, "qda", **method.method.params), 20, 12, (-2, 3, -1, 2), True
        )
        expected = predict(scene, points, method)
        assert (found.labels.reshape(-1, 240) == expected.labels.T).all()
        chosen = expected.log_proba[0][np.arange(240), expected.labels[:, 0]]
        np.testing.assert_allclose(found.confidence[0].ravel(), np.exp(chosen), atol=1e-6)


def test_an_island_smaller_than_the_lattice_is_found_through_its_centre():
    covariances = [np.eye(2) * 9, np.eye(2) * 1e-4]
    scene = design([(0, 0), (0.41, 0.41)], method=recipe("bayes"), covariances=covariances)
    quick, dense = (decision_map(scene, 512, 512, (-4, 4, -4, 4), flag) for flag in (False, True))
    assert 0 < dense.labels.sum() < 60
    assert (quick.labels == dense.labels).all()


@pytest.mark.parametrize("size", [(1, 1), (2, 700), (17, 16), (33, 1)])
def test_any_size_works(size):
    scene = load_scene("matrix")
    quick, dense = (decision_map(scene, *size, (-2, 2, -2, 2), flag).labels for flag in (False, True))
    assert quick.shape == (2, size[1], size[0])
    assert (quick == dense).mean() > 0.95


def test_the_units_of_the_data_do_not_matter():
    unit, huge = design([(0, 0), (20, 6)]), design([(0, 0), (2e6, 3)], np.array([1e5, 0.5]))
    found = decision_map(huge, 300, 200)
    extent = np.array(found.extent) / [1e5, 1e5, 0.5, 0.5]
    assert (found.labels == decision_map(unit, 300, 200, tuple(extent)).labels).all()
    assert 0.3 < found.labels.mean() < 0.7 and found.extent[3] < 10


def test_sum_and_product_agree_on_a_far_zoomed_out_canvas():
    scene = load_scene("sum-equals-product")
    maps = [
        decision_map(using(scene, r, "qda", prior=False), 200, 200, (-900, 1e3, -800, 950), True)
        for r in ("sum", "product")
    ]
    assert (maps[0].labels == maps[1].labels).all() and not maps[0].tied.any()


def test_boundaries_are_placed_between_pixels():
    scene = design([(-1, -0.3), (1, 0.3)], method=recipe("bayes"))
    viewport = Viewport((-2, 2, -2, 2), 40, 40)
    field = field_of(scene, fitted(scene, scene.recipe), frames(scene)[0], viewport)
    crossings = find_crossings(field, classify(field, 4).labels, [0], 6)[0]
    assert np.abs(viewport.to_places(np.column_stack(crossings.pixels())) @ [1, 0.3]).max() < 0.002


def test_a_dense_map_can_be_cancelled():
    job = Job(lambda *_: job.cancel())
    with job.running(), pytest.raises(Cancelled):
        decision_map(load_scene("matrix"), 2000, 2000, dense=True)


@pytest.mark.parametrize(
    ("arguments", "words"), [((9000, 5), "8,192"), ((0, 5), "one pixel"), ((5, 5, (1, 1, 0, 1)), "extent")]
)
def test_bad_sizes_are_refused(arguments, words):
    with pytest.raises(ClassifuseError, match=words):
        decision_map(load_scene("matrix"), *arguments)


def test_a_rare_class_on_a_small_island_keeps_its_pixels():
    covariances = [np.eye(2), np.eye(2), np.eye(2) * 4e-4]
    scene = design([(-2, 0), (2, 0), (-3.1, 1.12)], count=[4000, 4000, 6], covariances=covariances)
    scene = replace(as_table(scene), recipe=recipe("concatenation", "qda"))
    quick, dense = (decision_map(scene, 800, 600, dense=flag) for flag in (False, True))
    assert (dense.labels == 2).any() and (quick.labels == dense.labels).all()


@pytest.mark.parametrize("flips", [(False, False), (False, True), (True, True)])
@pytest.mark.parametrize("size", [(301, 200), (300, 201), (3, 3)])
def test_colouring_gives_every_pixel_its_own_class(size, flips):
    scene = load_scene("product-rule")
    scene = replace(scene, layers=replace(scene.layers, shading=False, ties=False))
    viewports = [Viewport((-4, 4, -3, 3), *size)]
    (picture,) = compute_pictures(scene, panels_of(scene), viewports, markers_of(scene), "live")
    image = Raster(picture, scene.labels[0], LIGHT, 1, flips).fills()
    shown = image.view(np.uint8).reshape(*image.shape, 4)[:: -1 if flips[1] else 1, :: -1 if flips[0] else 1, 2::-1]
    assert len(np.unique(picture.labels)) == 3
    np.testing.assert_array_equal(shown, np.rint(LIGHT.fills(scene.labels[0]))[picture.labels])


def test_every_change_of_class_between_neighbours_is_a_crossing():
    labels = np.random.default_rng(0).integers(3, size=(1, 7, 9), dtype=np.uint8)
    found = find_crossings(None, labels, [0], halvings=0)[0]
    expected = [(up, *at) for up in (0, 1) for at in np.argwhere(np.diff(labels[0], axis=1 - up)).tolist()]
    assert list(zip(found.upward.tolist(), found.row.tolist(), found.column.tolist())) == expected


@pytest.mark.parametrize("quality", ["live", "thorough"])
def test_a_dashed_line_runs_to_the_edges_of_the_plot(quality):
    scene = design([(-1, 0), (1, 0)])
    scene = replace(scene, layers=replace(scene.layers, bayes=True))
    viewports = [Viewport((-4.1, 4, -3, 3), 500, 400)]
    (picture,) = compute_pictures(scene, panels_of(scene), viewports, markers_of(scene), quality)
    (line,) = picture.boundaries
    np.testing.assert_allclose([np.nanmin(line.places, 0), np.nanmax(line.places, 0)], [[0, -3], [0, 3]], atol=2e-3)


def test_a_threshold_that_picks_an_impossible_class_has_no_confidence():
    scene = with_threshold(design([(-9, 0), (9, 0)], 0.3), -300.0)
    found = decision_map(scene, 200, 10, (-2, 2, -1, 1), dense=True)
    forced = found.labels[0, 0] == 1
    assert forced[:90].any() and found.confidence[0, 0, :90][forced[:90]].max() < 1e-9
    assert found.confidence[0, 0, 110:].min() > 0.999
