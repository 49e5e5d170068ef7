"""The picture agrees with the model: a plane for each label, a surface through the data, and held-out places."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from helpers import DATA, FROZEN, accuracies, as_table, design, predict, recipe, using
from msgspec.structs import replace
from scipy.stats import multivariate_normal, norm
from sklearn import datasets

from classifuse import ClassifuseError, decision_map, load_scene
from classifuse.core.base.blocks import IntBlock
from classifuse.core.display.caveats import caveats
from classifuse.core.display.markers import drawing_order
from classifuse.core.display.panels import panels_of
from classifuse.core.display.picture import compute_pictures
from classifuse.core.display.probe import worked_decision
from classifuse.core.export.plots import plots_figure
from classifuse.core.models.overlap import WhitenedCells, least_overlap
from classifuse.core.regions.grid import Viewport
from classifuse.core.scene import contents, structure
from classifuse.core.scene.contents import Selection
from classifuse.core.scene.extent import data_extent
from classifuse.core.scene.file import decode_scene, encode_scene
from classifuse.core.scene.markers import markers_of
from classifuse.core.scene.parting import with_classes_parted, with_label_planes
from classifuse.core.scene.plane import frames
from classifuse.core.scene.projections import shorter_titles, with_principal_plane
from classifuse.core.scene.sampling import samples
from classifuse.core.scene.scene import Plane
from classifuse.core.scene.structure import make_labels, new_scene
from classifuse.core.scene.surface import Surface
from classifuse.core.scene.validation import validated


def picture_score(scene, label=0, among=slice(None)):
    found = decision_map(scene, 300, 300, label=label)
    low, high = np.reshape(found.extent, (2, 2)).T
    across, up = ((found.places - low) / (high - low) * 300).astype(int).clip(0, 299).T
    return 100 * (found.labels[label, up, across] == samples(scene).y[:, label])[among].mean()


def test_the_plane_uses_a_category_that_some_class_mixes():
    scene = load_scene(DATA / "peterson_barney.csv", labels=["type", "vowel"])  # a child may have either sex
    assert picture_score(scene) > 93


def pictures(scene):
    viewports = [Viewport(data_extent(scene, frame), 200, 200) for frame in frames(scene)]
    return compute_pictures(scene, panels_of(scene), viewports, markers_of(scene), "thorough")


def noise(seed, n=100, d=80):
    values = np.random.default_rng(seed).normal(size=(n, d))
    return pd.DataFrame(values).add_prefix("x").assign(label=["a", "b"] * (n // 2))


@pytest.mark.parametrize(
    "make",
    [
        lambda: load_scene(DATA / "penguins.csv"),
        lambda: load_scene("vowels"),
        lambda: load_scene("digits"),
        lambda: load_scene(datasets.load_wine(as_frame=True).frame),
        lambda: load_scene(datasets.load_breast_cancer(as_frame=True).frame),
    ],
    ids=["penguins", "vowels", "digits", "wine", "cancer"],
)
def test_the_pictures_score_is_the_cross_validated_accuracy(make):
    scene = make()
    for label, accuracy in enumerate(accuracies(scene, [scene.recipe])[0]):
        assert picture_score(scene, label) == pytest.approx(accuracy, abs=5)


def test_noise_looks_like_noise_only_because_its_places_are_held_out():
    scenes = [load_scene(noise(seed)) for seed in range(8)]
    assert np.mean([picture_score(scene) for scene in scenes]) == pytest.approx(50, abs=5)
    assert picture_score(replace(scenes[0], points=replace(scenes[0].points, folds=None))) > 75


def test_the_plane_is_near_the_best_of_a_search_and_beats_fishers():
    means = np.array([[0, 0, 0], [0, 0, 3], [20, 0, 0], [20, 0, 3], [0, 12, 0], [0, 12, 3]], float)
    cells = WhitenedCells(np.eye(3), means, np.ones(6))

    def overlap(plane):
        return sum(norm.cdf(-np.linalg.norm(plane @ (a - b)) / 2) for a, b in itertools.combinations(means, 2))

    (ours,) = least_overlap([cells], np.arange(6), np.arange(6))
    tried = np.linalg.qr(np.random.default_rng(0).normal(size=(300, 3, 2)))[0].transpose(0, 2, 1)
    np.testing.assert_allclose(ours @ ours.T, np.eye(2), atol=1e-9)
    assert overlap(ours) < 1.1 * min(map(overlap, tried)) < overlap(np.eye(3)[:2]) / 4


@pytest.mark.parametrize("n_hidden", [1, 9])
def test_the_surface_is_the_conditional_mean_of_the_gaussian_mixture(n_hidden):
    rng = np.random.default_rng(0)
    cell = rng.choice(3, 400, p=[0.5, 0.3, 0.2])
    x = (
        rng.normal(size=(400, 2 + n_hidden)) @ rng.normal(size=(2 + n_hidden,) * 2)
        + 3 * rng.normal(size=(3, 2 + n_hidden))[cell]
    )
    means = np.array([x[cell == k].mean(axis=0) for k in range(3)])
    covariance = np.cov((x - means[cell]).T, ddof=0)
    for place in x[:5, :2]:
        weights = np.bincount(cell) * [multivariate_normal(mean[:2], covariance[:2, :2]).pdf(place) for mean in means]
        wanted = weights @ (means + (place - means[:, :2]) @ np.linalg.solve(covariance[:2, :2], covariance[:2]))
        found = Surface.fitted(x[:, :2], x, cell).query(place[:, None]).rows()[0]
        np.testing.assert_allclose(found, wanted / weights.sum(), atol=1e-3)


@pytest.mark.parametrize("classifier", ["lda", "qda", "diagonal", "knn"])
def test_a_pixel_has_the_label_of_the_features_that_it_stands_for(classifier):
    scene = using(load_scene(datasets.load_wine(as_frame=True).frame), "product", classifier)
    found = decision_map(scene, 30, 20, dense=True)
    places = Viewport(found.extent, 30, 20).to_places(np.stack(np.meshgrid(range(30), range(20)), axis=2))
    assert (predict(scene, frames(scene)[0].lift(places).reshape(600, -1)).labels[:, 0] == found.labels.ravel()).all()


def test_units_and_offsets_do_not_move_the_picture():
    table = datasets.load_iris(as_frame=True).frame
    other = table * [1e-6, 1, 1e5, 1, 1] + [0, 1e7, 0, 0, 0]
    one, two = (decision_map(load_scene(own, labels=["target"]), 60, 60) for own in (table, other))
    np.testing.assert_allclose(one.places, two.places, atol=1e-4)
    assert (one.labels == two.labels).mean() > 0.999


def test_two_chosen_features_get_the_surface_too_and_a_saved_slice_stays_flat():
    birds = replace(load_scene("penguins"), plane=Plane(((2, 3),)))
    flat, curved = (pictures(own)[0].agreement for own in (birds, replace(birds, plane=Plane(((2, 3),), surface=True))))
    assert flat + 0.15 < curved
    assert all(frame.flat for frame in frames(load_scene(FROZEN / "format-1.json")))


def test_picked_classes_are_parted_better_and_only_they_are_judged():
    scene = load_scene(datasets.load_digits(as_frame=True).frame)
    picked, pair = with_classes_parted(scene, 0, [1, 8]), np.isin(samples(scene).y[:, 0], [1, 8])
    assert picture_score(scene, among=pair) + 15 < picture_score(picked, among=pair) > 93
    assert pictures(picked)[0].agreement > 0.93
    assert decode_scene(encode_scene(picked)) == picked
    with pytest.raises(ClassifuseError, match="have samples"):
        with_classes_parted(structure.add_class(scene, 0), 0, [1, 10])


def test_the_axes_name_what_makes_them_up():
    scene = with_label_planes(as_table(design([(0, 0, 0, 0), (0, 9, 0, 0), (0, 4.5, 0, 3)], count=300)))
    across, up = frames(scene)[0].titles
    assert re.fullmatch(r"(Higher|Lower) x1\s\((9[6-9]|100)%\)", across) and re.match(r"\w+ x3", up)
    slanted = with_principal_plane(as_table(design([(-9, 9, 0), (0, 0, 0), (9, -9, 0), (30, -30, 0)], count=300)))
    assert shorter_titles(frames(slanted)[0].titles[0])[-1] in ("Higher x0, lower x1", "Lower x1, higher x0")


def test_rows_keep_their_places_through_edits_and_follow_a_drag_exactly():
    scene = load_scene(noise(0))
    places, frame = decision_map(scene, 2, 2).places, frames(scene)[0]
    fewer = contents.delete(scene, Selection(points=IntBlock([0, 1, 2])))
    np.testing.assert_allclose(decision_map(fewer, 2, 2).places, places[3:])
    moved = contents.move(scene, contents.everything(scene), frame, np.array([2.0, -1]))
    np.testing.assert_allclose(decision_map(moved, 2, 2).places, places + np.array([2, -1]))
    assert len(frames(validated(structure.add_label(scene)))) == 2
    assert frames(validated(structure.delete_feature(scene, 0)))[0].directions.shape == (2, 79)


def test_a_few_outliers_are_left_out_of_view_and_counted_but_a_far_class_is_not():
    table = noise(0, 400, 2)
    table.loc[:2, "x0"] = [900, -2000, 5000]
    table.loc[10:14, ["x1", "label"]] = [60, "far"]
    scene = load_scene(table)
    left, right, _, top = data_extent(scene, frames(scene)[0])
    assert right - left < 10 and top > 60
    picture = pictures(scene)[0]
    assert caveats(picture.agreement, picture.outside)[0] == "3 lie outside the view"


def test_no_class_is_always_drawn_last():
    classes = np.repeat([0, 1, 2], 500)
    order = drawing_order(classes, 3)
    assert sorted(order) == list(range(1500))
    turn = np.argsort(order).reshape(3, 500)
    assert all(0.35 < (a[:, None] > b).mean() < 0.65 for a, b in itertools.combinations(turn, 2))


def test_two_labels_never_share_a_colour():
    scene = replace(new_scene(), labels=make_labels({f"label {n}": list(map(str, range(39))) for n in range(19)}))
    scene = structure.add_label(structure.add_class(scene, 3))
    colours = [class_.colour for label in scene.labels for class_ in label.classes]
    assert len(set(colours)) == len(colours)


def test_the_probe_writes_out_the_tiny_probability_that_vetoes_a_class():
    centres = [(0, 60), (1, 0), *((50 + 9 * k, 0) for k in range(8))]
    table = worked_decision(design(centres, method=recipe("product", true=True)), np.array([-3.0, 0])).tables[0]
    assert table.classes[:2] == [0, 1] and len(table.classes) == 4
    assert [row[0] for row in table.cells()] == ["0.971", "2e-783"]  # e^3.5 to 1; and e^−1800 / 9


def test_an_export_says_what_the_screen_does():
    scene = load_scene("penguins")
    svg = plots_figure(scene, "svg").decode()
    assert all(f"{picture.agreement:.0%} " in svg for picture in pictures(scene)) and "body_mass_g" in svg


def test_one_wild_value_spoils_neither_the_plane_nor_the_surface():
    table = datasets.load_iris(as_frame=True).frame
    table.iloc[70, 2] = 999_999
    scene = using(load_scene(table), "concatenation", "tree")
    assert picture_score(scene) > 90 and pictures(scene)[0].outside == 1
