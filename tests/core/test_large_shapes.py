"""Many classes, labels, features and views are ordinary."""

import numpy as np
import pandas as pd
from helpers import accuracies, recipe

from classifuse import decision_map, load_scene, plan, rank, report
from classifuse.core.fitting.effort import effort_warning


def frame(n_rows, names, n_classes, gap=1.0):
    rng, y = np.random.default_rng(0), np.arange(n_rows) % n_classes
    x = rng.normal(size=(n_rows, len(names))) + gap * rng.normal(size=(n_classes, len(names)))[y]
    return pd.DataFrame(x, columns=names).assign(label=[f"class {k}" for k in y])


def test_two_hundred_classes_are_scored_and_drawn():
    scene = load_scene(frame(1000, ["x", "y"], 200, gap=300))
    assert accuracies(scene, [scene.recipe]) > 99
    assert len(np.unique(decision_map(scene, 200, 200).labels)) > 190


def test_five_thousand_genes_are_one_view():
    scene = load_scene(frame(40, [f"G{n}" for n in range(5000)], 2, gap=0.3))
    assert len(scene.views) == 1 and accuracies(scene, [scene.recipe]) > 95


def test_with_fourteen_labels_the_chain_is_listed_with_its_reason_and_the_rest_run():
    rng = np.random.default_rng(0)
    y = pd.DataFrame((rng.random((600, 14)) < 0.25).astype(int)).add_prefix("tag")
    scene = load_scene(y.join((y + 0.2 * rng.normal(size=y.shape)).add_prefix("x")), labels=["tag*"])
    ranking = rank(scene, protocol=plan(scene, repeats=1))
    assert ranking.rows[0].recipe == scene.recipe and ranking.rows[0].score > 0.95
    assert "“Mediated joint” could not be fitted: Too many linked class combinations" in report.as_text(ranking)


def test_the_ranking_of_many_views_fits_on_a_screen():
    scene = load_scene(frame(60, [f"{a}{b}_{n}" for a in "abcdefghkj" for b in "abcdefghij" for n in (0, 1)], 2))
    recipes = [recipe("product"), *(recipe("single-view", view=view.id) for view in scene.views)]
    text = report.as_text(rank(scene, recipes, plan(scene, folds=2, repeats=1)))
    assert len(scene.views) == 100 and len(text.splitlines()) < 25 and len(text) < 2500
    assert "97 more single views" in text


def test_a_job_of_gigabytes_is_announced_and_an_ordinary_one_is_not():
    scene = load_scene(frame(80, [f"f{n}" for n in range(2000)], 40))
    assert "5 GB" in effort_warning(scene, [recipe("concatenation", "qda")])
    assert not effort_warning(scene, [scene.recipe], n_splits=5)
