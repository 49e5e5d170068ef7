import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from helpers import DATA, MEASUREMENTS, design, predict, recipe
from msgspec.structs import replace
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA
from sklearn.ensemble import VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from classifuse.core import ClassifuseError, load_scene, save_scene
from classifuse.core.estimators import (
    ComplementaryClassifier,
    FusionClassifier,
    MethodClassifier,
    SharedStructureClassifier,
    scene_pipeline,
    training_rows,
)
from classifuse.core.estimators.wrappers import BuiltIn
from classifuse.core.export.script import python_script
from classifuse.core.models.classifiers.catalogue import classifier_choice
from classifuse.core.scene.recipes import variants
from classifuse.core.scene.structure import change_class, change_label, change_view

TEXTBOOK = BuiltIn("lda", {"shrinkage": "none"})
PENGUINS = pd.read_csv(DATA / "penguins.csv").dropna()
X, Y = PENGUINS[MEASUREMENTS], PENGUINS[["species", "sex"]]


@parametrize_with_checks(
    [
        FusionClassifier(),
        FusionClassifier(LDA("lsqr"), rule="sum"),
        ComplementaryClassifier(),
        SharedStructureClassifier(),
    ]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def mfeat():
    table = pd.read_csv(DATA / "mfeat.csv.gz")
    x, y, place = table.drop(columns="digit"), table["digit"].to_numpy(), np.arange(2000) % 200
    views = [np.flatnonzero(x.columns.str.startswith(p)).tolist() for p in ("fou", "fac", "kar", "pix", "zer", "mor")]
    x = x.to_numpy()

    def error(**options):
        model = FusionClassifier(**{"views": views, **options}).fit(x[place < 50], y[place < 50])
        return 100 * (1 - model.score(x[place >= 100], y[place >= 100]))

    return error, views


def test_reference_errors_on_mfeat(mfeat):
    error, views = mfeat
    alone = [error(estimator=LDA(), views=[view]) for view in views]
    np.testing.assert_allclose(alone, [20.6, 2.9, 6.6, 9.9, 17.8, 26.0], atol=0.3)
    rules = {"product": 1.8, "sum": 3.1, "max": 2.9, "min": 2.4, "median": 3.1, "vote": 3.4, "concatenation": 3.1}
    np.testing.assert_allclose([error(estimator=LDA(), rule=rule) for rule in rules], list(rules.values()), atol=0.3)
    assert error() <= 2.5


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["type", "vowel"], [93.2, 86.0, 89.0, 82.2, 92.8, 85.9]),
        (["species", "sex"], [98.8, 91.3, 98.5, 90.4, 98.8, 90.7]),
        (["species", "island"], [99.1, 72.1, 99.1, 69.7, 99.1, 73.0]),
    ],
)
def test_reference_accuracies_for_two_labels(labels, expected):
    table, features = PENGUINS, MEASUREMENTS
    fold = table.groupby(["species", "sex" if "sex" in labels else "island"]).cumcount() % 5
    if "vowel" in labels:
        table, features = pd.read_csv(DATA / "peterson_barney.csv"), ["f0", "f1", "f2", "f3"]
        fold = (table.groupby("type")["speaker"].rank(method="dense") - 1) % 5
    x, y, found = table[features].to_numpy(), table[labels].to_numpy(), []
    for model in (
        MethodClassifier("combined", None, LDA()),
        MethodClassifier("separated", None, LDA()),
        ComplementaryClassifier(LDA()),
    ):
        hits = [model.fit(x[fold != k], y[fold != k]).predict(x[fold == k]) == y[fold == k] for k in range(5)]
        found += list(100 * np.vstack(hits).mean(axis=0))
    np.testing.assert_allclose(found, expected, atol=0.3)


@pytest.mark.parametrize(
    ("model", "y", "grid"),
    [
        (
            FusionClassifier(LogisticRegression(), [[0, 1], [1, 2, 3]]),
            Y["species"],
            {"rule": ["sum", "stacking"], "estimator__tol": [1e-4, 1e-3]},
        ),
        (ComplementaryClassifier(), Y, {"beta": [0.5, 1], "experts": ["independent", "hint"]}),
        (SharedStructureClassifier(), Y, {"decision": ["pair", "marginals"]}),
    ],
)
def test_frames_and_string_labels_work_in_pipelines_and_searches(model, y, grid):
    pipeline, folds = make_pipeline(StandardScaler(), clone(model)), KFold(3, shuffle=True, random_state=0)
    assert cross_val_score(pipeline, X, y, cv=folds).mean() > 0.9
    search = GridSearchCV(pipeline, {f"{pipeline.steps[-1][0]}__{k}": v for k, v in grid.items()}, cv=folds).fit(X, y)
    assert (pickle.loads(pickle.dumps(search)).predict(X) == search.predict(X)).all()
    assert (search.predict(X) == y.to_numpy()).mean() > 0.9


def test_the_plain_sum_of_frozen_classifiers_is_soft_voting():
    parts = [LDA().fit(X, Y["species"]), KNeighborsClassifier().fit(X, Y["species"])]
    model = FusionClassifier([FrozenEstimator(p) for p in parts], [MEASUREMENTS] * 2, "sum", prior=False)
    voting = VotingClassifier([(str(i), p) for i, p in enumerate(parts)], voting="soft").fit(X, Y["species"])
    np.testing.assert_allclose(
        clone(model).fit(X[::9], Y["species"][::9]).predict_proba(X), voting.predict_proba(X), atol=1e-9
    )


def test_a_pair_of_frozen_hint_experts_is_used_as_it_is():
    pairs = (("species", "sex"), ("sex", "species"))
    experts = [FrozenEstimator(LDA().fit(np.hstack([X, pd.get_dummies(Y[hint])]), Y[own])) for own, hint in pairs]
    frozen = ComplementaryClassifier(experts, "hint").fit(X[::7], Y[::7])
    for ours, expected in zip(
        frozen.predict_proba(X), ComplementaryClassifier(TEXTBOOK, "hint").fit(X, Y).predict_proba(X)
    ):
        np.testing.assert_allclose(ours, expected, atol=1e-7)


def test_labels_of_different_types_keep_them():
    y = pd.DataFrame({"species": Y["species"], "year": PENGUINS["year"]})
    first = ComplementaryClassifier().fit(X, y).predict(X)[0]
    assert first[0] == "Adelie" and first[1] in (2007, 2008, 2009)


def test_priors_shift_the_posterior_as_scikit_learns_do():
    priors = {"Adelie": 0.1, "Chinstrap": 0.7, "Gentoo": 0.2}
    frequencies = Y["species"].value_counts(normalize=True).sort_index().to_numpy()
    expected = LDA().fit(X, Y["species"]).predict_proba(X) * list(priors.values()) / frequencies
    for estimator in (TEXTBOOK, LDA()):
        found = FusionClassifier(estimator, [range(4)], priors=priors).fit(X, Y["species"]).predict_proba(X)
        np.testing.assert_allclose(found, expected / expected.sum(axis=1, keepdims=True), atol=1e-9)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (FusionClassifier(SVC()), "CalibratedClassifierCV"),
        (FusionClassifier(views=[[0, 9]]), "4 feature"),
        (FusionClassifier(views=[["bill"]]), "bill_length_mm"),
        (FusionClassifier(rule="mean"), "product"),
        (FusionClassifier([LDA()]), "4 views"),
        (FusionClassifier(LDA(), reports="kernel"), "kernels"),
        (MethodClassifier("combined"), "two or more labels"),
    ],
)
def test_mistakes_are_named(model, words):
    with pytest.raises(ClassifuseError, match=words):
        model.fit(X, Y["species"]).predict(X)


def scripted_scenes():
    one = design([(0, 0, 1), (2, 1, 0), (1, 3, 1)], count=[40, 20, 30], views=[[0, 1], [2], [1, 2]])
    one = change_class(change_label(change_view(one, 1, weight=0.5), 0, priors="typed"), 0, 0, name="z'\\", prior=3.0)
    two = design({(s, c): (s + 0.6 * c, c) for s, c in np.ndindex(2, 3)}, 0.5, 20)
    for scene in (one, two):
        for base in (recipe("bayes", dimensions=1), recipe("bayes", "qda", True)):
            yield from (replace(scene, recipe=each) for each in variants(scene, base))
    yield replace(change_view(one, 0, classifier=classifier_choice("knn", k=2)), recipe=recipe("sum", "tree"))


@pytest.mark.parametrize("scene", list(scripted_scenes()), ids=lambda scene: scene.recipe.method.name)
def test_the_copied_script_gives_the_same_predictions(scene, capsys):
    names = {}
    exec(python_script(scene, None), names)
    points = np.random.default_rng(0).normal(1, 2, (300, len(scene.features)))
    expected = np.array([np.array(label.names)[c] for label, c in zip(scene.labels, predict(scene, points).labels.T)])
    assert (
        names["model"].predict(pd.DataFrame(points, columns=names["X"].columns)).reshape(300, -1) == expected.T
    ).all()


def test_the_copied_script_reads_a_tables_rows_from_its_scene(tmp_path, capsys):
    scene, names = load_scene("vowels"), {}
    save_scene(scene, tmp_path / "it's.json")
    script = python_script(scene, str(tmp_path / "it's.json"))
    exec(script, names)
    assert len(script.splitlines()) < 20
    expected = np.array(scene.labels[1].names)[predict(scene, names["X"]).labels[:, 1]]
    assert (names["model"].predict(names["X"])[:, 1] == expected).all()
    assert (names["model"].predict(names["X"].iloc[:, ::-1])[:, 1] == expected).all()


def test_a_saved_model_takes_raw_rows_in_a_fresh_process(cli, tmp_path):
    features = ",".join([*MEASUREMENTS, "island"])
    assert cli("fit", DATA / "penguins.csv", "--labels", "species", "--features", features, "-o", "m.joblib")[0] == 0
    assert (
        cli(
            "predict",
            DATA / "penguins.csv",
            DATA / "penguins.csv",
            "--labels",
            "species",
            "--features",
            features,
            "-o",
            "p.csv",
        )[0]
        == 0
    )
    code = (
        "import joblib, pandas, sys; raw = pandas.read_csv(sys.argv[1]).iloc[:, ::-1].rename(columns=str.upper);"
        "print(*joblib.load('m.joblib').predict(raw))"
    )
    output = subprocess.run(
        [sys.executable, "-c", code, DATA / "penguins.csv"], capture_output=True, text=True, check=True
    )
    assert output.stdout.split() == pd.read_csv("p.csv")["species"].tolist()
    assert (np.array(output.stdout.split()) == pd.read_csv(DATA / "penguins.csv")["species"]).mean() > 0.95


@pytest.mark.parametrize("classes", [[3, 10], [0.0, 1.0], [False, True]])
def test_an_exported_model_takes_the_numbers_that_its_table_had_for_classes(classes):
    y = np.array(classes)[np.arange(60) % 2]
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["u", "v"]).assign(label=y)
    table["u"] += 3 * (np.arange(60) % 2)
    scene = load_scene(table)
    model = scene_pipeline(scene)
    assert model.score(table, y) == model.score(table, training_rows(scene)[1]) > 0.85
    assert cross_val_score(model, table, y, cv=3, scoring="accuracy", error_score="raise").mean() > 0.85
    assert clone(model).fit(table, y).predict(table).dtype == y.dtype


def test_numbers_are_not_scored_against_names():
    scene = load_scene("product-rule")
    x, y = training_rows(scene)
    with pytest.raises(ClassifuseError, match="y holds numbers"):
        scene_pipeline(scene).score(x, np.zeros(len(y)))


def test_a_leading_gap_does_not_make_names_count_as_numbers():
    scene = load_scene("product-rule")
    x, y = training_rows(scene)
    model = scene_pipeline(scene)
    assert model.score(x, np.r_[np.nan, y[1:]]) == pytest.approx(model.score(x[1:], y[1:]) * (1 - 1 / len(y)))
