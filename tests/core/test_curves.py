"""Judging probabilities: the curves, the thresholds, and ranking by them."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import as_table, design, predict, recipe
from msgspec.structs import replace
from sklearn import metrics
from sklearn.calibration import calibration_curve

from classifuse import decision_map, plan, rank
from classifuse.core.evaluation.auc import placements
from classifuse.core.evaluation.chances import Chances
from classifuse.core.evaluation.engine import score
from classifuse.core.evaluation.held_out import held_out_predictions, split_predictions
from classifuse.core.evaluation.probability_curves import probability_curves
from classifuse.core.evaluation.protocol import make_split
from classifuse.core.fitting.models import fitted
from classifuse.core.scene.file import save_scene
from classifuse.core.scene.recipes import BAYES, with_threshold
from classifuse.core.scene.sampling import samples


def table(classifier="lda"):
    return as_table(design([(0, 0), (1.2, 0.8)], count=[130, 70], method=recipe("product", classifier)))


@pytest.mark.parametrize("classifier", ["lda", "tree"])
def test_the_curves_are_scikit_learns_on_the_held_out_predictions(classifier):
    scene = table(classifier)
    found, truth = held_out_predictions(scene)[0], samples(scene).y[:, 0]
    odds, chances = np.diff(found.log_proba[0].clip(-999))[:, 0], np.exp(found.log_proba[0][:, 1])
    (ours,) = probability_curves(scene, [scene.recipe]).methods
    assert ours.auc == pytest.approx(metrics.roc_auc_score(truth, odds), abs=1e-3)
    assert ours.average_precision == pytest.approx(metrics.average_precision_score(truth, odds), abs=1e-3)
    if classifier == "lda":
        np.testing.assert_allclose(
            [ours.roc.x, ours.roc.y], metrics.roc_curve(truth, odds, drop_intermediate=False)[:2]
        )
        np.testing.assert_allclose(
            [ours.reliability.y, ours.reliability.x], calibration_curve(truth, chances, n_bins=10, strategy="uniform")
        )


def test_each_class_gets_its_area_against_the_rest():
    rng = np.random.default_rng(0)
    truth = rng.integers(4, size=300)
    proba = rng.dirichlet(np.ones(4), 300) + 0.3 * np.eye(4)[truth]
    proba /= proba.sum(axis=1, keepdims=True)
    wanted = metrics.roc_auc_score(truth, proba, multi_class="ovr", average=None)
    np.testing.assert_allclose(placements(np.log(proba), truth)[0], wanted)


def test_a_point_of_the_roc_curve_is_what_its_threshold_gives():
    scene = table()
    roc = probability_curves(scene, [scene.recipe]).methods[0].roc
    for index in (0, 20, 90, -1):
        moved = with_threshold(scene, float(roc.at[index]))
        negative, positive = score(moved, [moved.recipe]).first_test.recalls[0]
        assert (1 - negative, positive) == pytest.approx((roc.x[index], roc.y[index]))


def test_the_regions_follow_the_threshold_and_go_blank_where_rejected():
    scene = design([(0, 0), (2, 0), (0, 2)])
    across, up = np.meshgrid(*[np.linspace(-2.9, 2.9, 30)] * 2)
    proba = np.exp(predict(scene, np.column_stack([across.ravel(), up.ravel()])).log_proba[0])

    def regions(scene):
        return decision_map(scene, 30, 30, (-3, 3, -3, 3), dense=True).labels.ravel()

    wanted = np.where(proba[:, 2] >= 0.1, 2, proba[:, :2].argmax(axis=1))
    assert (regions(with_threshold(scene, np.log(1 / 9))) == wanted).all()
    assert (regions(replace(scene, reject=0.8)) == np.where(proba.max(axis=1) < 0.8, 3, proba.argmax(axis=1))).all()


def test_the_first_threshold_refits_nothing():
    scene = table()
    plain, moved = fitted(scene, scene.recipe), with_threshold(scene, 0.5)
    assert fitted(moved, moved.recipe).model.model is plain.model


def test_rejection_gives_the_coverage_and_the_accuracy_on_the_rest():
    scene = replace(table(), reject=0.8)
    found, truth = held_out_predictions(scene)[0], samples(scene).y[:, 0]
    kept = np.exp(found.log_proba[0]).max(axis=1) >= 0.8
    accuracy = (found.labels[kept, 0] == truth[kept]).mean()
    tally = score(scene, [scene.recipe]).first_test
    assert (tally.coverage[0], tally.kept_accuracy[0]) == pytest.approx((kept.mean(), accuracy))
    curve = probability_curves(scene, [scene.recipe]).methods[0].rejection
    assert curve.y[np.abs(curve.x - (1 - kept.mean())).argmin()] == pytest.approx(1 - accuracy)


def test_log_loss_punishes_the_overconfidence_that_accuracy_and_auc_cannot_see():
    scene = as_table(design([(0, 0), (1.5, 0)], count=300, views=[[0]] * 5))
    recipes = [recipe("product"), recipe("single-view", view=0)]

    def standings(metric):
        return {row.recipe: row.standing for row in rank(scene, recipes, plan(scene, repeats=1), metric=metric).rows}

    assert standings("log_loss") == dict(zip(recipes, ["worse", "best"]))
    assert all("worse" not in standings(metric).values() for metric in ("accuracy", "balanced_accuracy", "auc"))


def test_the_findings_give_the_oracle_and_the_errors_that_views_share(cli):
    scene = table()
    truth, wrong = samples(scene).y[:, 0], []
    for view in (0, 1):
        wrong.append(
            held_out_predictions(replace(scene, recipe=recipe("single-view", view=view)))[0].labels[:, 0] != truth
        )
    save_scene(scene, "scene.json")
    result = json.loads(cli("evaluate", "scene.json", "--json", "--repeats", 1)[1])
    (pair,) = result["fusion"]["errors_together"]
    assert pair["together"] == pytest.approx((wrong[0] & wrong[1]).mean())
    assert pair["by_chance"] == pytest.approx(wrong[0].mean() * wrong[1].mean(), abs=1e-6)
    assert result["fusion"]["oracle_accuracy"] == pytest.approx(1 - pair["together"])
    assert "auto" in [method["method"] for method in result["methods"]]


def test_the_command_writes_the_curves(cli, tmp_path):
    status, printed, _ = cli("curves", "models", "--class", 8, "--reject", 0.9, "-o", "c.csv", "-o", "c.svg")
    assert status == 0 and "“8” against the rest" in printed and "answers" in printed
    assert set(pd.read_csv("c.csv")["curve"]) == {"roc", "precision-recall", "reliability", "rejection"}
    assert "ROC for 8" in (tmp_path / "c.svg").read_text("utf-8")


@pytest.mark.parametrize("seed", range(4))
def test_in_a_design_no_auc_beats_the_bayes_optimum_and_each_is_the_weighted_one(seed):
    scene = design([(0, 0), (1, 1 + seed / 4)], count=20_000)  # so many that the product all but is the optimum
    curves = probability_curves(scene, [scene.recipe, BAYES])
    own, bayes = curves.methods
    assert own.auc <= bayes.auc
    split = make_split(scene, curves.protocol, 0)
    (found,) = split_predictions([(scene, scene.recipe)], split)
    chance, odds = Chances.of_split(scene, split).by_label[0][1], np.diff(found.log_proba[0])[:, 0]
    truth, weights = np.repeat([0, 1], len(odds)), np.concatenate([1 - chance, chance])
    assert own.auc == pytest.approx(metrics.roc_auc_score(truth, np.tile(odds, 2), sample_weight=weights), abs=1e-12)
    rows = rank(scene, [scene.recipe, BAYES], curves.protocol, metric="auc").rows
    assert [row.score for row in rows] == pytest.approx([bayes.auc, own.auc], abs=1e-12)
