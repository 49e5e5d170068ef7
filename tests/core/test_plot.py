"""Plots from Python, and in a notebook."""

import io

import matplotlib
import numpy as np
import pandas as pd
import pytest
from helpers import DATA
from matplotlib import pyplot
from matplotlib.path import Path
from PIL import Image
from scipy import sparse
from sklearn import datasets
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import CategoricalNB, GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import classifuse
from classifuse.core.display.look import LIGHT

IRIS, SPECIES = datasets.load_iris(return_X_y=True, as_frame=True)


@pytest.fixture(autouse=True)
def figures():
    yield
    pyplot.close("all")


def agreement(axes):
    return int(axes.get_title("left").splitlines()[-1].partition("%")[0])


@pytest.mark.parametrize(
    "model", [SVC(), KNeighborsClassifier(), FixedThresholdClassifier(LogisticRegression(), threshold=0.9)], ids=str
)
def test_on_two_features_the_regions_are_the_models_own_predictions(model):
    x, y = datasets.make_moons(200, noise=0.2, random_state=0)
    axes = classifuse.plot(model.fit(x, y), x, y).axes[0]
    points = np.random.default_rng(0).uniform(x.min(axis=0), x.max(axis=0), (500, 2))
    region = next(patch for patch in axes.patches if patch.get_gid() == "region-0-1")
    path = region.get_path()
    outlines = np.split(path.vertices, np.flatnonzero(path.codes == Path.MOVETO)[1:])
    inside = np.logical_xor.reduce([Path(outline).contains_points(points) for outline in outlines])
    assert (inside == model.predict(points)).mean() > 0.995
    np.testing.assert_allclose(
        region.get_facecolor()[:3], LIGHT.fills(classifuse.load_scene("fact-1").labels[0])[1] / 255
    )


@pytest.mark.parametrize(
    "model",
    [
        RidgeClassifier(),
        MultinomialNB(),
        RandomForestClassifier(10, random_state=0),
        GridSearchCV(make_pipeline(StandardScaler(), SVC()), {"svc__C": [1]}),
        classifuse.MethodClassifier("auto"),
    ],
    ids=lambda model: type(model).__name__,
)
@pytest.mark.parametrize("form", [pd.DataFrame, np.asarray])
def test_any_classifier_is_drawn_with_more_than_two_features(model, form):
    names = np.array(["$a$", "_b", "c"])[SPECIES]
    figure = classifuse.plot(clone(model).fit(form(IRIS), names), form(IRIS), names, grid_resolution=100)
    figure.canvas.draw()
    assert agreement(figure.axes[0]) > 75
    assert [(text.get_text(), text.get_parse_math()) for text in figure.axes[0].get_legend().get_texts()[:2]] == [
        ("$a$", False),
        ("_b", False),
    ]


def test_text_gaps_categories_sparse_rows_one_feature_and_several_labels():
    birds = pd.read_csv(DATA / "penguins.csv")
    x, y = birds.drop(columns=["species", "year"]), birds["species"]
    columns = make_column_transformer(
        (OneHotEncoder(), ["island", "sex"]), remainder=make_pipeline(SimpleImputer(), StandardScaler())
    )
    assert agreement(classifuse.plot(make_pipeline(columns, LogisticRegression()).fit(x, y), x, y).axes[0]) > 95

    codes = np.random.default_rng(0).integers(4, size=(200, 3))
    y = codes[:, 0] > 1
    assert agreement(classifuse.plot(CategoricalNB().fit(codes, y), codes, y).axes[0]) > 85
    rows = sparse.csr_array(codes)
    assert agreement(classifuse.plot(LogisticRegression().fit(rows, y), rows, y).axes[0]) > 95
    assert "Jitter" in classifuse.plot(GaussianNB().fit(codes[:, :1], y), codes[:, :1], y).axes[0].get_ylabel()
    tags = (codes > 1).astype(int)
    for model in (KNeighborsClassifier(), OneVsRestClassifier(LogisticRegression())):
        assert min(map(agreement, classifuse.plot(model.fit(codes, tags), codes, tags).axes)) > 90


def test_it_draws_on_given_axes_and_leaves_the_settings_and_the_rows_alone():
    figure, (left, right) = pyplot.subplots(1, 2)
    model, rows = GaussianNB().fit(IRIS, SPECIES), IRIS.copy()
    with matplotlib.rc_context({"font.size": 17}):
        settings = dict(matplotlib.rcParams)
        assert classifuse.plot(model, rows, SPECIES, ax=right) is figure
        classifuse.plot("matrix")
        assert dict(matplotlib.rcParams) == settings
    assert right.patches and not left.patches and rows.equals(IRIS) and len(pyplot.get_fignums()) == 2


def test_it_takes_a_scene_or_a_frame():
    assert len(classifuse.plot(classifuse.load_scene("penguins")).axes) == 2
    assert classifuse.plot("penguins", label="sex").axes[0].get_title("left").startswith("sex")
    assert agreement(classifuse.plot(IRIS.assign(kind=SPECIES), labels=["kind"]).axes[0]) > 95


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((SVC(),), "with its rows"),
        ((SVC(), IRIS, SPECIES[1:]), "150 rows and y has 149"),
        ((SVC(), IRIS, SPECIES), "not fitted"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_figure(arguments, message):
    with pytest.raises(ValueError, match=message):
        classifuse.plot(*arguments)
    assert not pyplot.get_fignums()


def test_a_scene_and_a_ranking_show_themselves_without_rows_or_markup():
    scene = classifuse.load_scene(IRIS.assign(kind=np.array(["<b>", "x", "y"])[SPECIES]))
    picture = Image.open(io.BytesIO(scene._repr_png_()))
    assert picture.width > 600 and "classifuse-scene" not in picture.info and len(repr(scene)) < 200
    page = classifuse.rank(scene, protocol=classifuse.plan(scene, folds=2, repeats=1))._repr_html_()
    assert "<td>Learned product</td>" in page and "&lt;b&gt;" in page and "<b>" not in page
