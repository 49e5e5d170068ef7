"""Small builders for tests."""

import re
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from classifuse.core.base.blocks import Block, IntBlock
from classifuse.core.evaluation.engine import score
from classifuse.core.fitting.models import fitted
from classifuse.core.models.classifiers.catalogue import CLASSIFIERS, classifier_choice
from classifuse.core.models.registry import method_choice
from classifuse.core.models.specification import View
from classifuse.core.scene.contents import add_blobs, redraw
from classifuse.core.scene.recipe import Recipe
from classifuse.core.scene.sampling import samples
from classifuse.core.scene.scene import Blob, Feature, Points
from classifuse.core.scene.structure import make_labels, new_scene
from classifuse.core.scene.validation import validated
from classifuse.resources import ROOT

PROJECT = Path(__file__).parent.parent
FROZEN = PROJECT / "tests" / "core" / "frozen"
INPUTS = PROJECT / "tests" / "inputs"
DATA = ROOT / "data"
MEASUREMENTS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]


def recipe(method, classifier="lda", true=False, dimensions=0, shrinkage="none", **params):
    """The Gaussians are the textbook's unless asked otherwise, since that is what the oracles compute."""
    settings = {"dimensions": dimensions} if dimensions else {}
    if CLASSIFIERS[classifier].gaussian:
        settings["shrinkage"] = shrinkage
    if method == "bilinear":
        params["shrinkage"] = shrinkage
    return Recipe(method_choice(method, **params), classifier_choice(classifier, **settings), true)


def design(centres, spread=1.0, count=50, method=None, covariances=None, views=None, **more):
    """`centres` is a list, one for each class, or a dictionary from cells to centres."""
    cells = centres if isinstance(centres, dict) else {(k,): centre for k, centre in enumerate(centres)}
    size = len(next(iter(cells.values())))
    sizes = np.max(list(cells), axis=0) + 1
    counts = np.broadcast_to(count, len(cells)).tolist()
    covariances = covariances or [np.eye(size) * np.square(spread)] * len(cells)
    blobs = [
        Blob(0, cell, tuple(map(float, centre)), Block((c + c.T) / 2), n, 0)
        for (cell, centre), c, n in zip(cells.items(), covariances, counts)
    ]
    scene = replace(
        new_scene(),
        features=tuple(Feature(f"x{i}") for i in range(size)),
        labels=make_labels({name: [f"{name}{k}" for k in range(n)] for name, n in zip("sctuvw", sizes)}),
        views=tuple(View(n, f"v{n}", tuple(view)) for n, view in enumerate(views or [[i] for i in range(size)])),
        recipe=method or recipe("product" if len(sizes) == 1 else "complementary"),
        **more,
    )
    return validated(add_blobs(scene, blobs))


def using(scene, *args, **params):
    return replace(scene, recipe=recipe(*args, **params))


def predict(scene, points, method=None):
    return fitted(scene, method or scene.recipe).predict(np.array(points, float), probabilities=True)


def accuracies(scene, recipes, draws=1):
    """(recipes, labels) test accuracy in percent, averaged over draws."""
    found = []
    for _ in range(draws):
        found.append([tally.accuracy for tally in score(scene, recipes, with_training=False).tests])
        scene = redraw(scene)
    return 100 * np.mean(found, axis=0)


def code_blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    assert found
    return found


def as_table(scene, x=None, **more):
    data = samples(scene)
    return replace(scene, blobs=(), points=Points(Block(data.x if x is None else x), IntBlock(data.y), True, **more))
