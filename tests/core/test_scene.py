import base64
import json
import os
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from helpers import design, predict, recipe
from msgspec.structs import replace

from classifuse.core import ClassifuseError, load_scene, save_scene
from classifuse.core.fitting.examples import examples
from classifuse.core.fitting.models import fitted
from classifuse.core.scene import contents, structure
from classifuse.core.scene.contents import Selection
from classifuse.core.scene.file import VERSION, decode_scene, encode_scene
from classifuse.core.scene.layouts import LAYOUTS, make_layout
from classifuse.core.scene.parting import with_label_planes
from classifuse.core.scene.plane import frames
from classifuse.core.scene.projections import with_principal_plane
from classifuse.core.scene.recipes import title_of
from classifuse.core.scene.sampling import fresh_test, samples
from classifuse.core.scene.scene import Plane
from classifuse.core.scene.validation import validated

SCENE = design([(0, 0), (3, 1), (1, 4)])


def test_a_move_carries_the_samples_and_a_larger_count_only_appends():
    before = samples(SCENE).x
    moved = samples(contents.move(SCENE, Selection(frozenset([0])), frames(SCENE)[0], np.array([2.0, -1.0]))).x
    np.testing.assert_allclose(moved - before, [[2, -1]] * 50 + [[0, 0]] * 100, atol=1e-12)
    assert (samples(contents.change_blobs(SCENE, [0], count=80)).x[:50] == before[:50]).all()
    assert not np.isin(samples(contents.redraw(SCENE)).x, before).any()
    assert not np.isin(fresh_test(SCENE).x, before).any()


def test_samples_have_the_blobs_covariance():
    covariance = np.array([[4, -1.5], [-1.5, 1]])
    x = samples(design([(1, 2), (9, 9)], count=[100_000, 1], covariances=[covariance] * 2)).x[:-1]
    np.testing.assert_allclose(np.cov(x.T), covariance, atol=0.05)


def test_recolouring_and_renaming_never_refit():
    changed = structure.change_class(SCENE, 0, 1, colour="#123456", name="other")
    assert fitted(changed, changed.recipe) is fitted(SCENE, SCENE.recipe)


def test_deleting_the_middle_class_leaves_the_others_as_they_were():
    scene = validated(structure.delete_class(contents.add_points(SCENE, np.array([[1.0, 4.0]]), (2,)), 0, 1))
    assert scene.labels[0].classes == SCENE.labels[0].classes[::2]
    assert predict(scene, [(0, 0), (1, 4)]).labels[:, 0].tolist() == [0, 1]
    assert samples(scene).y[-1, 0] == 1


def test_two_hundred_classes_get_as_many_colours_and_no_more_are_allowed():
    scene = SCENE
    for _ in range(197):
        scene = structure.add_class(scene, 0)
    assert len({each.colour for each in validated(scene).labels[0].classes}) == 200
    with pytest.raises(ClassifuseError, match="limit is 40"):
        validated(structure.add_label(scene))
    with pytest.raises(ClassifuseError, match="limit is 200"):
        validated(structure.add_class(scene, 0))


@pytest.mark.parametrize(
    "choose", [lambda scene: replace(scene, plane=Plane()), with_principal_plane, with_label_planes]
)
def test_reshaping_in_any_plane_gives_the_wanted_ellipse(choose):
    scene = choose(contents.fit_blobs(load_scene("penguins")))
    frame, wanted = frames(scene)[0], contents.covariance_of(0.02, 3.0, 0.7)
    blob = validated(contents.reshape_blobs(scene, [0], frame, wanted)).blob(0)
    np.testing.assert_allclose(contents.ellipse_of(frame.covariance(blob), 0.7), (0.02, 3.0, 0.7), rtol=1e-6)
    np.testing.assert_allclose(frame.project(frame.point_at(np.array([1.5, -2]))), [1.5, -2])


def test_the_principal_plane_matches_scikit_learn():
    from sklearn.decomposition import PCA
    from sklearn.preprocessing import scale

    scene = load_scene("penguins")
    x = samples(scene).x
    places = frames(with_principal_plane(scene))[0].project(x)
    np.testing.assert_allclose(np.abs(places), np.abs(PCA(2).fit_transform(scale(x))), atol=1e-8)


def test_fitted_blobs_have_the_rows_moments():
    table = load_scene("penguins")
    data, scene = samples(table), validated(contents.fit_blobs(table))
    first = data.x[(data.y == 0).all(axis=1)]
    assert scene.designed and scene.blobs[0].count == len(first)
    np.testing.assert_allclose(scene.blobs[0].covariance.array, np.cov(first.T, bias=True), rtol=1e-4)


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_is_a_scene_that_its_method_can_learn(name):
    scene = validated(make_layout(name, {}))
    data = fresh_test(scene, total=500)
    assert (predict(scene, data.x).labels == data.y).mean() > 0.8


@pytest.mark.parametrize("name", examples())
def test_examples_survive_saving(name):
    scene = load_scene(name)
    assert decode_scene(encode_scene(scene)) == scene


def altered(path, value):
    content = json.loads(encode_scene(contents.add_points(SCENE, np.ones((2, 2)), (0,))))
    place = content
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    return json.dumps(content)


BOMB = {"shape": [2, 2], "zlib": base64.b64encode(zlib.compress(bytes(10_000_000))).decode()}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (encode_scene(SCENE)[:400], "truncated"),
        (b"\xff\xfe{", "damaged"),
        ("[" * 100_000, "damaged"),
        ('{"a": 1}', "not a Classifuse scene"),
        (altered(["version"], VERSION + 1), "newer"),
        (altered(["scene", "surprise"], 1), "surprise"),
        (altered(["scene", "blobs", 0, "count"], "many"), r"blobs\[0\].count"),
        (altered(["scene", "blobs", 0, "count"], 10**12), "limit is 2,000,000"),
        (altered(["scene", "blobs", 0, "covariance"], [[1, 2], [2, 1]]), "positive-definite"),
        (altered(["scene", "blobs", 0, "covariance"], [[1, 2], [2]]), "covariance"),
        (altered(["scene", "blobs", 0, "centre"], [1e300, 0]), "centre"),
        (altered(["scene", "blobs", 0, "classes"], [7]), "existing class"),
        (altered(["scene", "recipe", "method", "name"], "os.system"), "no method"),
        (altered(["scene", "recipe", "classifier", "params"], {"dimensions": -1}), "dimensions"),
        (altered(["scene", "views", 0, "features"], [5]), "does not exist"),
        (altered(["scene", "labels", 0, "classes", 0, "colour"], "red"), "colour"),
        (altered(["scene", "points", "x"], BOMB), "stated size"),
        (altered(["scene", "points", "x"], {**BOMB, "shape": [10**6, 10**6]}), "limit"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_damaged_file_gets_a_message_that_names_the_cause(text, words):
    with pytest.raises(ClassifuseError, match=words):
        decode_scene(text)


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_failed_save_leaves_the_earlier_file_whole(tmp_path, monkeypatch, step):
    def full(*_):
        raise OSError(28, "No space left on device")

    save_scene(SCENE, tmp_path / "a.json")
    monkeypatch.setattr(os if step == "fsync" else Path, step, full)
    with pytest.raises(ClassifuseError, match="No space left"):
        save_scene(replace(SCENE, recipe=recipe("sum")), tmp_path / "a.json")
    assert load_scene(tmp_path / "a.json") == SCENE
    assert [path.name for path in tmp_path.iterdir()] == ["a.json"]


def test_saving_keeps_a_private_file_private_and_follows_links(tmp_path):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    real.touch(0o600)
    if sys.platform == "win32":
        pytest.skip("Windows has neither these modes nor, for most users, links")
    link.symlink_to(real)
    save_scene(SCENE, link)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600 and load_scene(real) == SCENE


def test_a_single_view_stays_that_view_when_others_come_and_go():
    scene = design([(0, 0, 0), (3, 1, 2)], method=recipe("single-view", view=2))
    fewer = validated(structure.delete_view(scene, 0))
    assert title_of(fewer, fewer.recipe) == "Single view, v2"
    assert (predict(fewer, [(9, 9, 0.5)]).log_proba[0] == predict(scene, [(9, 9, 0.5)]).log_proba[0]).all()
    replaced = structure.add_view(structure.delete_view(scene, 2))
    with pytest.raises(ClassifuseError, match="does not exist"):
        validated(replace(replaced, recipe=scene.recipe))
