"""Installs the manual's plugin, and follows it everywhere."""

import json
import os
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from helpers import DATA, MEASUREMENTS, PROJECT, code_blocks, design, predict, recipe

import classifuse
from classifuse import ClassifuseError
from classifuse.core.scene.structure import change_view

PENGUINS = pd.read_csv(DATA / "penguins.csv").dropna()
X, Y = PENGUINS[MEASUREMENTS], PENGUINS["species"]
SCORES = np.log([[[0.98, 0.015, 0.005]], [[0.2, 0.5, 0.3]], [[0.3, 0.5, 0.2]]])  # the product picks 0, and Borda 1


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    for name, language in (("classifuse_borda.py", "python"), ("pyproject.toml", "toml")):
        (source / name).write_text(code_blocks(PROJECT / "docs/plugins.md", language)[0], "utf-8")
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    subprocess.run([sys.executable, "-m", "pip", "install", *offline, "--target", site, source], check=True)
    return site


@pytest.fixture
def installed(site, registry, monkeypatch):
    monkeypatch.syspath_prepend(site)
    yield site
    sys.modules.pop("classifuse_borda", None)


@pytest.fixture
def broken(tmp_path, registry, monkeypatch):
    """A plugin that registers a rule, and then fails."""
    (about := tmp_path / "broken" / "a_broken_plugin-1.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text("Name: a-broken-plugin\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[classifuse.plugins]\nbroken = a_broken_plugin\n")
    (about.parent / "a_broken_plugin.py").write_text("import classifuse; classifuse.register_rule('half', sum); 1 / 0")
    monkeypatch.syspath_prepend(about.parent)
    return about.parent


def command(*arguments, path=()):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path)), "PYTHONIOENCODING": "utf-8"}
    return subprocess.run(
        [sys.executable, *map(str, arguments)], env=environment, capture_output=True, encoding="utf-8"
    )


def borda_by_hand():
    views = [classifuse.FusionClassifier(views=[name]).fit(X, Y).predict_log_proba(X) for name in MEASUREMENTS]
    return np.argsort(np.argsort(views, axis=2), axis=2).sum(axis=0) / 12


def test_it_is_in_combine_and_the_estimators(installed):
    assert [classifuse.combine(SCORES, rule).labels[0] for rule in ("product", "borda")] == [0, 1]
    for model in (classifuse.FusionClassifier(rule="borda"), classifuse.MethodClassifier("borda")):
        np.testing.assert_allclose(model.fit(X, Y).predict_proba(X), borda_by_hand())
    model = classifuse.FusionClassifier("extra-trees").fit(X, Y)
    assert type(model.estimators_[0]).__name__ == "ExtraTreesClassifier" and model.score(X, Y) > 0.9


def test_it_is_in_the_picker_and_compare(installed, windows):
    user = windows()
    user.act("compare")
    user.tick("Methods to compare", "Borda count")
    user.settle()
    assert user.canvas.plots[-1].panel.title == "Borda count" and user.canvas.plots[-1].drawing.image
    user.act("single")
    user.pick("Method", "borda")
    user.pick("Classifier", "extra-trees")
    user.settle()
    assert set(user.canvas.plots[0].drawing.picture.labels.ravel()) == {0, 1, 2}
    assert user.scene.recipe.method.plugin == "classifuse-borda"


def test_it_is_in_the_commands_with_any_jobs_beside_a_broken_one(installed, broken, cli):
    arguments = ["evaluate", DATA / "penguins.csv", "--labels", "species", "--json", "--folds", 2, "--repeats", 1]
    arguments += ["--method", "borda,product", "--classifier", "lda,extra-trees"]
    parallel = command("-m", "classifuse", *arguments, "--jobs", 2, path=[installed, broken])
    assert parallel.stdout == cli(*arguments)[1]
    assert parallel.stderr.count("“a-broken-plugin” could not be loaded (ZeroDivisionError") == 1
    assert "Borda count, extra-trees" in [method["title"] for method in json.loads(parallel.stdout)["methods"]]
    assert cli("render", "product-rule", "--method", "borda", "--size", "300x200", "-o", "a.png")[0] == 0
    assert "Borda count" in cli("sweep", "curse", "--method", "borda", "--values", 5, "--repeats", 2)[1]


def test_it_is_in_the_exported_model_and_whatever_lacks_it_says_so(installed, cli):
    X.assign(species=Y).to_csv("birds.csv", index=False)
    assert cli("fit", "birds.csv", "--method", "borda", "-o", "model.joblib")[0] == 0
    np.testing.assert_allclose(joblib.load("model.joblib").predict_proba(X), borda_by_hand())
    code = "import joblib, pandas; print(joblib.load('model.joblib').predict(pandas.read_csv('birds.csv'))[0])"
    assert command("-c", code, path=[installed]).stdout.strip() == "Adelie"
    assert "needs the plugin “classifuse-borda”" in command("-c", code).stderr

    classifuse.save_scene(design([(0, 0), (1, 1)], method=recipe("product", "extra-trees")), "scene.json")
    refused = command("-m", "classifuse", "evaluate", "scene.json")
    assert refused.returncode == 2 and "“extra-trees” needs the plugin “classifuse-borda”" in refused.stderr


def test_the_window_names_a_broken_plugin_and_works_on(broken, windows):
    user = windows()
    assert "“a-broken-plugin” could not be loaded" in user.message()
    assert "half" not in user.control("Method").values and user.fill((2.8, -2.5)) == "B"


@pytest.mark.parametrize(
    ("function", "words"),
    [(lambda p: 1 / 0, "ZeroDivisionError"), (lambda p: p, "shape"), (lambda p: p[0] * np.nan, "NaN")],
)
def test_a_rule_or_classifier_that_fails_stops_no_other_method(registry, function, words):
    classifuse.register_rule("faulty", function)
    classifuse.register_classifier("faulty", object)
    scene = design([(0, 0), (2, 1)])
    recipes = [recipe("faulty"), recipe("product", "faulty"), recipe("product"), recipe("sum")]
    ranking = classifuse.rank(scene, recipes, classifuse.plan(scene, repeats=2))
    (_, rule), (_, classifier) = ranking.failures
    assert len(ranking.rows) == 2 and words in rule and "“faulty” failed" in classifier


def test_a_rule_gets_only_the_views_that_speak_and_may_answer_in_logarithms(registry):
    classifuse.register_rule("logs", lambda log_posteriors: log_posteriors.sum(axis=0))
    classifuse.register_rule("mean", lambda log_posteriors: np.exp(log_posteriors).mean(axis=0))
    scene = change_view(design([(0, 0, 0), (2, 1, 1), (1, 3, 0)]), 2, weight=0.0)
    points = [(1, 1, 1), (np.nan, 2, 0), (0, np.nan, 0)]
    for ours, built_in in (("logs", "product"), ("mean", "sum")):
        expected = predict(scene, points, recipe(built_in, prior=False)).log_proba[0]
        np.testing.assert_allclose(predict(scene, points, recipe(ours)).log_proba[0], expected)


def test_a_scripts_own_rule_reaches_the_workers_and_can_be_redefined(registry):
    from joblib.externals.loky import get_reusable_executor

    scene, accuracies = design([(0, 0), (3, 0)]), []
    for view in (0, 1):
        classifuse.register_rule("one", lambda log_posteriors, view=view: log_posteriors[view])
        for n_jobs in (1, 2):
            ranking = classifuse.rank(scene, [recipe("one")], classifuse.plan(scene, repeats=2), n_jobs)
            accuracies.append(ranking.rows[0].tally.accuracy[0])
    get_reusable_executor().shutdown()
    assert accuracies[0] == accuracies[1] > 0.9 and accuracies[2] == accuracies[3] < 0.6


@pytest.mark.parametrize("name", ["product", "stacking", "a:b", ""])
def test_a_name_that_is_taken_or_cannot_be_typed_is_refused(registry, name):
    with pytest.raises(ClassifuseError, match=r"built-in|letters"):
        classifuse.register_rule(name, sum)
