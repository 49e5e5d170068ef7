"""Several files joined into one table, and the columns in them that are a model's outputs."""

import io

import joblib
import numpy as np
import pandas as pd
import pytest
from helpers import predict, recipe, using
from msgspec.structs import replace
from scipy.special import expit, softmax
from sklearn import datasets

from classifuse import ClassifuseError, decision_map, load_scene
from classifuse.core.export.script import python_script
from classifuse.core.scene.file import save_scene
from classifuse.core.scene.plane import frames, slice_note
from classifuse.core.scene.recipe import Focus
from classifuse.core.scene.structure import keep_features

CLASSES = ["cat", "dog", "owl"]
N = 240


@pytest.fixture
def models():
    """The truth, and three models' logits, by id."""
    rng, ids = np.random.default_rng(0), pd.Index([f"img{n:03}" for n in range(N)], name="image")
    y = np.arange(N) % 3
    logits = {
        name: pd.DataFrame(2 * np.eye(3)[y] + rng.normal(size=(N, 3)) * 1.3, ids, CLASSES) for name in ("a", "b", "c")
    }
    return pd.DataFrame({"animal": np.array(CLASSES)[y]}, ids), logits


def save(folder, **frames):
    folder.mkdir(exist_ok=True)
    for name, frame in frames.items():
        frame.to_csv(folder / f"{name}.csv", index=frame.index.name is not None)
    return [folder / f"{name}.csv" for name in frames]


def proba(frame):
    return pd.DataFrame(softmax(frame, axis=1), frame.index, frame.columns)


def scales(scene):
    return {view.name: view.classifier and view.classifier.params["scale"] for view in scene.views}


def product(scene):
    return np.exp(predict(scene, scene.points.x.array, recipe("product")).log_proba[0])


def test_files_in_any_order_of_rows_columns_and_scales_give_the_plain_product(models, tmp_path):
    truth, logits = models
    a = proba(logits["a"])[["owl", "cat", "dog"]].sample(frac=1, random_state=0)
    b = logits["b"].add_prefix("logit_").iloc[::-1]
    c = np.log(proba(logits["c"])).rename(columns=str.upper).iloc[40:]
    scene = load_scene(save(tmp_path, a=a, truth=truth, b=b, c=c))
    assert scales(scene) == {"a": "probabilities", "b": "logits", "c": "log-probabilities"}
    assert (scene.recipe.method.name, scene.id_name, scene.n_points) == ("learned-product", "image", N)
    total = logits["a"] + logits["b"] + logits["c"].iloc[40:].reindex(truth.index, fill_value=0)
    np.testing.assert_allclose(product(scene), softmax(total, axis=1), atol=1e-9)


def test_frames_join_on_their_index_and_one_wide_table_does_as_well(models):
    truth, logits = models
    wanted = softmax(sum(logits.values()), axis=1)
    frames = {"truth": truth, **{name: proba(own).sample(frac=1, random_state=1) for name, own in logits.items()}}
    wide = truth.join([proba(own).add_prefix(f"{name}_") for name, own in logits.items()])
    for source in (frames, list(frames.values()), wide):
        np.testing.assert_allclose(product(load_scene(source)), wanted, atol=1e-9)


def test_outputs_named_class_0_with_few_distinct_values_are_not_taken_for_labels(models, tmp_path):
    truth, logits = models
    truth = truth.assign(animal=np.arange(N) % 3)
    coarse = {
        name: proba(own).round(2).set_axis(["class_0", "class_1", "class_2"], axis=1) for name, own in logits.items()
    }
    coarse["c"] = (coarse["c"].rank(axis=1, method="first") == 3).astype(int)
    assert scales(load_scene(save(tmp_path, truth=truth, **coarse))) == dict.fromkeys("abc", "probabilities")


@pytest.mark.parametrize("classes", [CLASSES, [7, 8, 9]], ids=str)
def test_a_file_of_best_classes_is_one_view_of_names(models, tmp_path, classes):
    truth, logits = models
    votes = {
        name: pd.DataFrame({"guess": np.take(classes, own.to_numpy().argmax(1))}, own.index)
        for name, own in logits.items()
    }
    scene = load_scene(save(tmp_path, truth=truth.assign(animal=classes * (N // 3)), **votes))
    assert [len(view.features) for view in scene.views] == [3, 3, 3]


def test_with_two_classes_one_column_is_enough_and_raw_scores_are_ordinary_views(tmp_path):
    rng, ids = np.random.default_rng(0), pd.RangeIndex(400, name="id")
    y = np.arange(400) % 2
    one, other, raw = 2 * (2 * y - 1) + 2 * rng.normal(size=(3, 400))
    files = {
        "truth": pd.DataFrame({"label": np.where(y, "spam", "ham")}, ids),
        "one": pd.DataFrame({"score": expit(one)}, ids),
        "other": pd.DataFrame({"p_ham": expit(-other)}, ids),
    }
    np.testing.assert_allclose(product(load_scene(save(tmp_path, **files)))[:, 1], expit(one + other), atol=1e-9)
    answers = []
    for values in (raw, 900 - 40 * raw):
        scene = load_scene(save(tmp_path, **files, sensor=pd.DataFrame({"distance": values}, ids)))
        assert scales(scene)["sensor"] is None
        answers.append(predict(scene, scene.points.x.array).log_proba[0])
    np.testing.assert_allclose(*answers, atol=1e-6)


@pytest.mark.parametrize(
    "load", [datasets.load_iris, datasets.load_wine, datasets.load_breast_cancer, datasets.load_digits]
)
@pytest.mark.parametrize("rescale", [False, True])
def test_measurements_are_not_taken_for_outputs(load, rescale):
    x, y = load(return_X_y=True, as_frame=True)
    x = ((x - x.min()) / (x.max() - x.min())).fillna(0) if rescale else x
    assert not any(scales(load_scene(x.assign(target=y))).values())


def test_unmatched_ids_are_reported_with_examples(models, cli, tmp_path):
    truth, logits = models
    paths = save(tmp_path, truth=truth.iloc[:-2], a=proba(logits["a"]).iloc[3:], b=proba(logits["b"]))
    status, _, notes = cli("fit", *paths, "-o", "model.joblib")
    assert status == 0
    assert "a.csv lacks 3 of the ids (“img000”, “img001”, “img002”)" in notes
    assert "truth.csv lacks 2 of the ids in b.csv (“img238”, “img239”)" in notes


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda own: pd.concat([own, own.iloc[[5]]]), "a.csv has duplicate ids.*img005.*rows 7 and 242"),
        (lambda own: own.rename(lambda name: f"{name}.png"), "No id in a.csv.*img000.png"),
        (lambda own: own.reset_index(drop=True).iloc[1:], "240 rows and a.csv has 239"),
    ],
)
def test_rows_that_cannot_be_matched_are_refused(models, tmp_path, damage, message):
    truth, logits = models
    with pytest.raises(ClassifuseError, match=message):
        load_scene(save(tmp_path, truth=truth, a=damage(proba(logits["a"])), b=proba(logits["b"])))


@pytest.mark.parametrize("spelling", ["{:06}", "{:,}", "{}.0"])
def test_numbers_as_ids_match_however_they_are_written(models, tmp_path, spelling):
    truth, logits = models
    ids = pd.RangeIndex(900, 900 + N, name="id")
    a = proba(logits["a"]).set_axis(ids.map(spelling.format))
    scene = load_scene(save(tmp_path, truth=truth.set_axis(ids), a=a, b=proba(logits["b"]).set_axis(ids)))
    assert not np.isnan(scene.points.x.array).any()


def test_files_without_ids_go_by_position(models, tmp_path):
    truth, logits = models
    plain = {
        name: own.reset_index(drop=True)
        for name, own in {"truth": truth, "a": proba(logits["a"]), "b": proba(logits["b"])}.items()
    }
    np.testing.assert_allclose(product(load_scene(save(tmp_path, **plain))), softmax(logits["a"] + logits["b"], axis=1))


def test_predict_the_model_and_the_script_take_new_files(models, cli, tmp_path):
    truth, logits = models
    old = save(tmp_path / "old", truth=truth[:150], a=proba(logits["a"])[:150], b=logits["b"][:150])
    new = save(tmp_path / "new", b_test=logits["b"][150:].iloc[::-1, ::-1], a_test=proba(logits["a"])[160:])
    total = logits["b"][150:].add(logits["a"][160:], fill_value=0)
    wanted = proba(total)

    status, printed, _ = cli("predict", *old, "--method", "product", "--new", *new)
    answers = pd.read_csv(io.StringIO(printed), index_col="image")
    assert status == 0 and len(answers) == 90
    np.testing.assert_allclose(answers.filter(like="P("), wanted.loc[answers.index], atol=1e-9)

    assert cli("fit", *old, "--method", "product", "-o", "model.joblib")[0] == 0
    save_scene(scene := using(load_scene(old), "product"), "scene.json")
    exec(python_script(scene, "scene.json"), script := {})
    for model in (joblib.load("model.joblib"), script["model"]):
        np.testing.assert_allclose(model.predict_proba(new), wanted.loc[model[0].ids(new)], atol=1e-9)


def test_new_outputs_on_another_scale_are_refused(models, cli, tmp_path):
    truth, logits = models
    old = save(tmp_path / "old", truth=truth, a=proba(logits["a"]), b=proba(logits["b"]))
    status, _, error = cli("predict", *old, "--new", *save(tmp_path / "new", a=logits["a"], b=proba(logits["b"])))
    assert status == 2 and "should be probabilities" in error


def test_among_log_odds_each_rule_has_its_textbook_boundary(models):
    truth, logits = models
    scene = load_scene({"truth": truth, "a": proba(logits["a"]), "b": logits["b"]})
    scene = replace(scene, focus=Focus(0, 1), plane=replace(scene.plane, odds=(0, 1)))
    chances = np.column_stack([softmax(logits[name], axis=1)[:, 1] for name in "ab"])
    np.testing.assert_allclose(expit(frames(scene)[0].project(scene.points.x.array)), chances)
    across, up = np.meshgrid(*[np.linspace(-3.95, 3.95, 80)] * 2)
    clear = np.abs(across + up) > 0.01
    for rule in ("product", "sum", "max"):
        found = decision_map(using(scene, rule), 80, 80, (-4, 4, -4, 4), dense=True).labels[0]
        assert ((found == 1) == (across + up > 0))[clear].all()


def test_the_first_plane_shows_the_models_that_count_and_names_the_rest():
    rng, y = np.random.default_rng(0), np.arange(3000) % 2
    good, other = 4 * y - 2 + 2 * rng.normal(size=3000), 2 * y - 1 + 1.4 * rng.normal(size=3000)
    odds = {"copy": good + 0.8 * rng.normal(size=3000), "other": other, "good": good}
    frame = pd.DataFrame({name: 1 / (1 + np.exp(-values)) for name, values in odds.items()} | {"label": y})
    scene = load_scene(frame, labels=["label"])
    (plane,) = frames(scene)
    assert [title.partition(":")[0] for title in plane.titles] == ["good", "other"]  # though "copy" is right more often
    assert slice_note(scene, plane) == "Not on the axes: copy"
    frame.loc[:1499, "good"] = frame.loc[1500:, "other"] = np.nan  # those two would now draw no row
    assert "copy" in "".join(frames(load_scene(frame, labels=["label"]))[0].titles)


@pytest.mark.parametrize(("odd_one", "answers"), [("NA", {}), (CLASSES[1].upper(), {"case": "merge"})])
def test_one_odd_label_does_not_hide_the_outputs(models, odd_one, answers):
    truth, logits = models
    table = proba(logits["a"]).assign(label=truth["animal"])
    table.iloc[1, -1] = odd_one
    assert list(scales(load_scene(table, **answers)).values()) == ["probabilities"]


def test_outputs_that_lose_a_column_are_not_read_as_the_other_class():
    y = np.arange(N) % 2
    chances = softmax(3 * np.eye(2)[y] + np.random.default_rng(0).normal(size=(2, N, 2)), axis=2)
    scene = load_scene(pd.DataFrame(np.hstack(chances), columns=["m_0", "m_1", "n_0", "n_1"]).assign(label=y))
    assert set(scales(scene).values()) == {"probabilities"}
    assert (product(keep_features(scene, [0, 2])).argmax(axis=1) == y).mean() > 0.9
