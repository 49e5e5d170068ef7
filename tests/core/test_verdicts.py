"""A ranking names a winner when there is one, and only then."""

import numpy as np
import pandas as pd
import pytest
from helpers import INPUTS, as_table, design, predict, recipe
from scipy import stats

from classifuse.core import load_scene
from classifuse.core.base.blocks import IntBlock
from classifuse.core.evaluation import report
from classifuse.core.evaluation.intervals import RowSampling, instability, split_margin
from classifuse.core.evaluation.metric import Metric, choose_metric
from classifuse.core.evaluation.protocol import Protocol, plan
from classifuse.core.evaluation.ranking import rank
from classifuse.core.evaluation.study import Study
from classifuse.core.models.data import Data
from classifuse.core.models.folds import MOST_BALANCED_GROUPS, assign_folds
from classifuse.core.scene.contents import redraw
from classifuse.core.scene.sampling import samples
from classifuse.core.scene.structure import change_class, change_label

VIEWS = [recipe("single-view", view=0), recipe("single-view", view=1)]


def standings(ranking):
    return {row.recipe.method.name: row.standing for row in reversed(ranking.rows)}


@pytest.mark.parametrize("repeats", [0, 1])
def test_on_a_skewed_table_every_method_decides_for_the_balanced_accuracy_that_ranks_it(repeats):
    scene = load_scene(INPUTS / "skew.csv")
    ranking = rank(scene, protocol=plan(scene, repeats=repeats))
    found = standings(ranking)
    assert ranking.metric.name == "balanced_accuracy" and ranking.scene.labels[0].priors == "equal"
    assert found["majority"] == "worse" and "worse" not in (found["product"], found["weighted-distance"])
    assert "No method does reliably better" not in report.verdict(ranking)
    assert ranking.rows[0].score == pytest.approx(ranking.rows[0].tally.recalls[0].mean())


def test_one_stray_row_does_not_hide_a_clear_lead():
    ranking = rank(load_scene(INPUTS / "one-stray-row.csv"))
    assert standings(ranking)["majority"] == "worse" and ranking.rows[0].score > 0.94


def test_a_class_too_small_to_test_is_left_out_of_a_balanced_score_and_keeps_its_own_prior():
    metric, scene = choose_metric(as_table(design([(0, 0), (3, 0), (0, 3)], count=[200, 40, 2])))
    assert metric.class_weights[0].tolist() == [0.5, 0.5, 0] and metric.too_small == ("“s2”",)
    np.testing.assert_allclose(scene.labels[0].class_weights, np.array([120, 120, 2]) / 242, atol=1e-8)


def test_typed_priors_weight_the_recalls():
    scene = change_label(as_table(design([(0, 0), (1, 0)])), 0, priors="typed")
    ranking = rank(change_class(scene, 0, 1, prior=3.0), VIEWS)
    assert ranking.metric.name == "weighted_accuracy"
    assert ranking.rows[0].score == pytest.approx(ranking.rows[0].tally.recalls[0] @ [0.25, 0.75])


@pytest.mark.parametrize(("counts", "name"), [([60, 20], "balanced_accuracy"), ([59, 20], "accuracy")])
def test_a_table_is_skewed_from_three_to_one(counts, name):
    assert choose_metric(as_table(design([(0, 0), (1, 0)], count=counts)))[0].name == name


def test_an_eight_point_lead_on_a_thousand_rows_is_found_with_one_round_of_folds():
    scene, found = design([(0, 0), 2 * stats.norm.ppf([0.88, 0.8])], count=500), 0
    for _ in range(30):
        table = as_table(scene := redraw(scene))
        best, other = rank(table, VIEWS, plan(table, repeats=1)).rows
        found += best.recipe == VIEWS[0] and other.standing == "worse"
    assert found >= 27


def test_the_margin_grows_with_the_number_of_rivals_by_bonferronis_correction():
    scene = design([(0, 0), (1.2, 1.0)])
    protocol, others = plan(scene, repeats=6), [recipe("majority"), recipe("majority", "qda")]
    two, four = (rank(scene, recipes, protocol).rows[1].difference for recipes in (VIEWS, VIEWS + others))
    assert two.value == four.value
    assert four.margin / two.margin == pytest.approx(stats.t.ppf(1 - 0.025 / 3, 5) / stats.t.ppf(0.975, 5))


def test_the_margin_over_draws_is_students_and_over_folds_is_nadeau_and_bengios():
    values = np.random.default_rng(0).random(10)
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert split_margin(values, Protocol("draws", 1, 10, 0, None, 100, 100)) == pytest.approx((high - low) / 2)
    in_folds = split_margin(values, Protocol("folds", 5, 2, 0, None, 100, 20))
    assert in_folds == pytest.approx((high - low) / 2 * (1 + 10 / 4) ** 0.5)


@pytest.mark.parametrize("balanced", [False, True])
@pytest.mark.parametrize("group_size", [1, 4])
def test_the_margin_over_rows_is_the_jackknifes(balanced, group_size):
    random, n = np.random.default_rng(0), 120
    y, gains, groups = (random.random(n) < 0.3).astype(int), random.integers(-1, 2, n), np.arange(n) // group_size

    def mean_gain(kept):
        return np.mean([gains[kept & (y == k)].mean() for k in (0, 1)]) if balanced else gains[kept].mean()

    weights = 0.5 / np.bincount(y)[y] if balanced else np.full(n, 1 / n)
    variance = sum((mean_gain(groups != group) - mean_gain(groups >= 0)) ** 2 for group in set(groups))
    units = np.bincount(groups, weights)
    freedom = (units**2).sum() ** 2 / (units**4).sum() - 1
    expected = stats.t.ppf(1 - 0.025 / 2, freedom) * (variance + weights.max() ** 2) ** 0.5

    data = Data(np.zeros((n, 1)), y[:, None], (2,), groups=groups if group_size > 1 else None)
    metric = Metric("balanced_accuracy", (np.full(2, 0.5),)) if balanced else Metric()
    held_out, folds = (
        RowSampling(data, metric, Protocol(kind, 5, 1, 0, None, n, 24)) for kind in ("held-out", "folds")
    )
    assert held_out.margin(gains[None], 2) == pytest.approx(expected)
    for unsteady, factor in ((0, 1.25), (0.3, 1.55), (1, 2)):
        assert folds.margin(gains[None], 2, unsteady) == pytest.approx(expected * factor**0.5)


def test_methods_that_memorise_get_a_wider_margin_than_steady_ones():
    assert instability(np.array([1, -1, 0, 1, 1.0]), np.array([1, -1, 0, 1, 0.0])) == 0.25
    scene = as_table(design([(0, 0), (1.5, 1.5)], count=300))
    study = Study(scene, plan(scene, repeats=1), None)
    for classifier, low, high in (("lda", 1.25, 1.45), ("tree", 1.6, 2.001)):
        one, other = study.run([(scene, recipe("single-view", classifier, view=view)) for view in (0, 1)], "")
        plain = study.sampling.margin(one.by_row.astype(float) - other.by_row, 1)
        assert low < 1.25 * (study.difference(one, other).margin / plain) ** 2 < high


def test_rows_of_one_group_are_not_counted_as_independent():
    scene = as_table(design([(0, 0), (1.0, 1.0)], count=30))
    x, y = (np.repeat(block.array, 10, axis=0) for block in (scene.points.x, scene.points.classes))
    copies = as_table(design([(0, 0), (1.0, 1.0)], count=300), x, groups=IntBlock(np.arange(600) // 10))
    assert (copies.points.classes.array == y).all()
    single, repeated = (
        rank(table, VIEWS, plan(table, repeats=1)).rows[1].difference.margin for table in (scene, copies)
    )
    assert repeated == pytest.approx(single, rel=0.3)


@pytest.mark.parametrize("n_patients", [30, MOST_BALANCED_GROUPS + 1])
def test_every_fold_gets_one_of_the_five_patients_with_positives(n_patients):
    groups = np.repeat(np.arange(n_patients), 20)
    y = ((groups % 6 == 0) & (groups < 30) & (np.arange(len(groups)) % 20 < 8)).astype(int)
    data = Data(np.zeros((len(y), 1)), y[:, None], (2,), groups=groups)
    for seed in range(20):
        fold = assign_folds(data, 5, np.random.RandomState(seed))
        assert np.bincount(fold, y).tolist() == [8] * 5
        assert (pd.Series(fold).groupby(groups).nunique() == 1).all()


def test_a_held_out_ranking_is_judged_on_its_test_rows_alone():
    scene = as_table(design([(0, 0), (2, 0.5)], count=[60, 60]), held_out=IntBlock(np.arange(120) % 2))
    test, (_, other) = samples(scene).take(np.arange(1, 120, 2)), rank(scene, VIEWS).rows
    hits = [predict(scene, test.x, view).labels.T == test.y.T for view in VIEWS]
    gains = np.subtract(*hits, dtype=float)[0]
    variance = ((gains - gains.mean()) ** 2).sum() / 59**2 + 1 / 60**2
    assert other.difference.margin == pytest.approx(stats.t.ppf(0.975, 59) * variance**0.5)


def test_two_copies_of_a_label_give_the_margin_of_one_and_equal_methods_give_none():
    y, gains = np.arange(40)[:, None] % 2, np.random.default_rng(0).integers(-1, 2, (1, 40))
    protocol = Protocol("held-out", 1, 1, 0, None, 40, 40)
    one, two = (RowSampling(Data(y, np.tile(y, k), (2,) * k), Metric(), protocol) for k in (1, 2))
    assert two.margin(np.tile(gains, (2, 1)), 1) == pytest.approx(one.margin(gains, 1))
    assert one.margin(0 * gains, 1) == 0


@pytest.mark.parametrize(
    ("counts", "group_size", "tested"),
    [
        ([90, 30, 10], 1, [True, True, True]),
        ([90, 30, 9], 1, [True, True, False]),
        ([90, 5, 4], 1, [True, True, False]),
        ([90, 30, 15], 15, [True, True, False]),
    ],
)
def test_which_classes_are_large_enough_to_test(counts, group_size, tested):
    groups = IntBlock(np.arange(sum(counts)) // group_size)
    metric = choose_metric(as_table(design([(0, 0), (3, 0), (0, 3)], count=counts), groups=groups))[0]
    assert (metric.class_weights[0] > 0).tolist() == tested


def test_there_are_no_more_folds_than_groups_and_none_is_empty():
    scene = as_table(design([(0, 0), (3, 0)], count=30), groups=IntBlock(np.arange(60) % 2), group_name="site")
    assert plan(scene, repeats=1) == Protocol("folds", 2, 1, 0, "site", 60, 30)
    assert rank(scene, VIEWS).rows[0].tally.n == 5 * 60


def test_the_bayes_classifier_is_the_optimum_and_no_rival():
    scene = design([(0, 0), (2, 1)])
    rows = rank(scene, [*VIEWS, recipe("bayes")], plan(scene, repeats=3)).rows
    assert [row.standing for row in rows] == ["optimum", "best", "worse"]
