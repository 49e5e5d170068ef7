"""The window, the commands, the estimators, the exported model and the exported script all give one answer."""

import random

import joblib
import numpy as np
import pandas as pd
import pytest
from driving import wait
from helpers import design
from msgspec.structs import replace
from PySide6.QtGui import QGuiApplication

import classifuse
from classifuse.app.dialogs import prompts
from classifuse.core.base.blocks import Block, IntBlock
from classifuse.core.models.classifiers.catalogue import CLASSIFIERS, classifier_choice
from classifuse.core.models.registry import METHODS, method_choice
from classifuse.core.models.specification import View
from classifuse.core.scene import contents, structure
from classifuse.core.scene.recipe import Recipe
from classifuse.core.scene.recipes import applicable, classifiers_of, options_of, uses_truth
from classifuse.core.scene.sampling import samples
from classifuse.core.scene.scene import Points
from classifuse.core.scene.validation import validated

SCENES = 48
CHOICES = [
    classifier_choice("lda"),
    classifier_choice("lda", dimensions=1),
    classifier_choice("qda"),
    classifier_choice("diagonal"),
    classifier_choice("isotropic"),
    classifier_choice("logistic", c=0.3),
    classifier_choice("knn", k=3),
    classifier_choice("svm"),
    classifier_choice("kernel"),
    classifier_choice("boosting", rounds=2),
    classifier_choice("tree", leaf=2),
    classifier_choice("forest", trees=3),
    classifier_choice("mlp", epochs=3),
]


def random_views(scene, rng):
    features = range(len(scene.features))
    views = [
        View(
            view_id,
            f"view {view_id}",
            tuple(rng.sample(features, rng.randint(1, 2))),
            rng.choice([None, None, rng.choice(CHOICES)]),
            rng.choice([1.0, 1.0, 0.5, 2.0] if number == 0 else [1.0, 0.0, 0.3]),
        )
        for number, view_id in enumerate(rng.sample(range(20), rng.randint(1, 4)))
    ]
    return replace(scene, views=tuple(views))


def random_table(scene, rng):
    data, draws = samples(scene), np.random.default_rng(rng.randrange(999))
    x = np.where(draws.random(data.x.shape) < rng.choice([0, 0.1]), np.nan, data.x)
    groups = rng.choice([None, IntBlock(draws.integers(8, size=len(x)))])
    held_out = rng.choice([None, IntBlock(np.arange(len(x)) % 5 == 0)])
    return replace(scene, blobs=(), points=Points(Block(x), IntBlock(data.y), True, "subject", groups, held_out))


def random_params(method, scene, rng):
    def value(param):
        if options := options_of(scene, param):
            return rng.choice([option for option in options if option != "kernel"])
        if isinstance(param.default, bool):
            return rng.random() < 0.5
        return type(param.default)(rng.uniform(param.low, min(param.high, 3)))

    return {param.name: value(param) for param in method.params}


def random_scene(seed):
    rng = random.Random(seed)
    sizes, width = [(2,), (3,), (4,), (2, 3), (3, 2), (2, 2, 2)][seed % 6], rng.randint(2, 4)
    cells = {cell: [rng.uniform(-1.5, 1.5) for _ in range(width)] for cell in np.ndindex(sizes)}
    scene = random_views(contents.redraw(design(cells, 0.9, [rng.randint(9, 20) for _ in cells])), rng)
    for label, size in enumerate(sizes):
        scene = structure.change_label(scene, label, priors=rng.choice(["observed", "equal", "typed"]))
        for class_id, name in enumerate(rng.sample(["z'", "b", "a", "K\\", "é"], size)):
            scene = structure.change_class(scene, label, class_id, name=name, prior=rng.uniform(0.2, 3))
    if rng.random() < 0.25:
        scene = structure.add_class(scene, 0)  # one without samples
    if rng.random() < 0.4:
        scene = random_table(scene, rng)
    method = rng.choice(applicable(scene))
    choice = method_choice(method.name, **random_params(method, scene, rng))
    return validated(replace(scene, recipe=Recipe(choice, rng.choice(CHOICES), rng.random() < 0.4)))


def joined(probabilities):
    return np.hstack(probabilities) if isinstance(probabilities, list) else probabilities


def by_hand(scene, queries):
    """Through MethodClassifier, with its arguments written as a user would write them."""

    def built_in(choice):
        return classifuse.BuiltIn(choice.name, dict(choice.params))

    method, params = METHODS[scene.recipe.method.name], dict(scene.recipe.method.params)
    if "view" in params:
        params["view"] = [view.id for view in scene.views].index(params["view"])
    estimator = built_in(scene.recipe.classifier)
    if method.uses_views:
        estimator = [built_in(view.classifier or scene.recipe.classifier) for view in scene.views]
    priors = [
        {each.name: each.prior for each in label.classes} if label.priors == "typed" else label.priors
        for label in scene.labels
    ]
    model = classifuse.MethodClassifier(
        method.name,
        params,
        estimator,
        [view.features for view in scene.views],
        weights=[view.weight for view in scene.views],
        priors=priors if len(priors) > 1 else priors[0],
    )
    true = uses_truth(scene, scene.recipe)
    fit = model.fit_gaussians if true else model.fit
    return fit(
        *classifuse.training_rows(scene, true), class_order=[label.names for label in scene.labels]
    ).predict_proba(queries)


@pytest.mark.parametrize("seeds", [range(start, SCENES, 4) for start in range(4)], ids=str)
def test_every_route_gives_the_same_probabilities(user, cli, choose_path, monkeypatch, seeds):
    monkeypatch.setattr(prompts, "choose", lambda parent, question, answers: answers[0])  # a model may hold rows
    for seed in seeds:
        scene = random_scene(seed)
        rows = np.random.default_rng(seed).normal(0, 1.2, (40, len(scene.features)))
        rows[:8, 0] = np.nan
        queries = pd.DataFrame(rows, columns=[feature.name for feature in scene.features])
        queries.to_csv("new.csv", index=False)
        classifuse.save_scene(scene, "scene.json")

        user.window.files.open("scene.json")
        user.settle()
        shown = np.exp(np.hstack(user.canvas.plots[0].drawing.picture.model.predict(rows, True).log_proba))
        exported = choose_path("window.joblib")
        user.act("model")
        QGuiApplication.clipboard().clear()
        user.act("python")
        wait(QGuiApplication.clipboard().text)
        exec(QGuiApplication.clipboard().text(), script := {})
        assert cli("predict", "scene.json", "new.csv", "-o", "out.csv")[0] == 0
        assert cli("fit", "scene.json", "-o", "command.joblib")[0] == 0

        routes = {
            "exported model": joblib.load(exported).predict_proba(queries),
            "exported script": script["model"].predict_proba(queries),
            "predict": pd.read_csv("out.csv").filter(like="P(").to_numpy(),
            "fit": joblib.load("command.joblib").predict_proba(queries),
            "estimator": by_hand(scene, queries),
        }
        for route, found in routes.items():
            np.testing.assert_allclose(joined(found), shown, atol=1e-7, err_msg=f"{route}, seed {seed}")


def test_the_window_and_the_command_rank_alike_when_views_have_their_own_classifiers(user, cli):
    scene = design([(0, 0), (1.5, 1)], count=20)
    scene = structure.change_view(scene, 0, classifier=classifier_choice("qda"))
    scene = structure.change_view(scene, 1, classifier=classifier_choice("diagonal"))
    classifuse.save_scene(scene, "own.json")
    user.open(scene)
    user.act("experiment")
    page = user.workspace.experiment.ranking
    user.type("Repeats", 1)
    for ticks, options in (([], []), (["lda", "knn"], ["--classifier", "lda,knn"])):
        for name in ticks:
            user.tick("Classifiers to try", f"{name}: {CLASSIFIERS[name].title}")
        user.press("Run")
        wait(page.export.isEnabled)
        printed = cli("evaluate", "own.json", "--repeats", 1, *options)[1]
        assert classifuse.report.FORMATS[".txt"](page.result).decode() == printed
    products = [row for row in page.result.rows if row.recipe.method.name == "product"]
    assert len({row.cells[-1] for row in products}) == 2
    page.table.selectRow(page.result.rows.index(products[0]))
    user.press("Use this method")
    assert set(classifiers_of(user.scene, user.scene.recipe)) == {products[0].recipe.classifier}
