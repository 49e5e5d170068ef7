"""Each number that a study reports, against the same number worked out by hand."""

import numpy as np
import pytest
from helpers import as_table, design, recipe
from msgspec.structs import replace
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import balanced_accuracy_score

from classifuse.core.evaluation.engine import score
from classifuse.core.evaluation.protocol import make_split, plan
from classifuse.core.evaluation.quantities import QUANTITIES
from classifuse.core.evaluation.ranking import contenders, rank
from classifuse.core.evaluation.study import Study
from classifuse.core.evaluation.sweep import sweep
from classifuse.core.evaluation.views import view_correlation
from classifuse.core.models.data import Data
from classifuse.core.scene.contents import add_blobs
from classifuse.core.scene.sampling import samples
from classifuse.core.scene.structure import change_view

VIEWS = [recipe("single-view", view=0), recipe("single-view", view=1)]


def test_a_tables_ranking_counts_every_row_in_every_repeat():
    scene = as_table(design([(0, 0), (1.5, 0.3)], count=[90, 20]))
    protocol, data = plan(scene, repeats=2), samples(scene)
    hits = np.zeros((2, len(data)))
    for split in (make_split(scene, protocol, index) for index in range(10)):
        train = split.training.data
        for view in (0, 1):
            means = np.array([train.x[train.y[:, 0] == k, view].mean() for k in (0, 1)])  # equal priors: the nearer
            hits[view, split.rows] += np.abs(split.test.x[:, [view]] - means).argmin(axis=1) == split.test.y[:, 0]
    expected = [np.mean([own[data.y[:, 0] == k].mean() / 2 for k in (0, 1)]) for own in hits]
    best, other = rank(scene, VIEWS[::-1], protocol).rows
    assert (best.recipe, best.standing, best.tally.n) == (VIEWS[0], "best", 220)
    assert [best.score, other.score, other.difference.value] == pytest.approx([*expected, np.diff(expected)[0]])
    sampling, gains = Study(scene, protocol, None).sampling, np.diff(hits, axis=0) / 2
    assert sampling.margin(gains, 1) <= other.difference.margin <= sampling.margin(gains, 1, unsteady=1)


def test_the_summary_of_fusion_corrects_for_every_comparison_that_it_picks_from():
    scene = design([(0, 0), (1.5, 0.8)])
    recipes, protocol = [recipe("product"), recipe("max"), *VIEWS], plan(scene, repeats=4)
    summary = rank(scene, recipes, protocol).fusion
    ((single, lead),) = summary.rivals
    pairs = [rank(scene, [summary.best.recipe, view], protocol).rows[1].difference for view in VIEWS]

    def widened(pair, comparisons):
        return pytest.approx(
            (-pair.value, pair.margin * stats.t.ppf(1 - 0.025 / comparisons, 3) / stats.t.ppf(0.975, 3))
        )

    assert single.recipe == VIEWS[0] and (lead.value, lead.margin) == widened(pairs[0], 4)
    for (_, cost), other_alone in zip(summary.costs, pairs[::-1], strict=True):
        assert (cost.value, cost.margin) == widened(other_alone, 2)
    assert summary.correlation == view_correlation(scene)


def test_the_majority_baseline_is_ranked_exactly_once():
    scene = design([(0, 0), (1, 1)])
    for methods in ([recipe("sum")], [recipe("sum"), recipe("majority")]):
        assert [each.method.name for each in contenders(scene, methods=methods).recipes] == ["sum", "majority"]


def test_the_correlation_between_views_is_the_mean_over_classes_and_pairs_of_features():
    scene = design([(0,) * 4, (1,) * 4], spread=0.01, count=[30, 10], views=[[0, 1], [2], [3]])
    data = samples(scene)
    within = sum(share * np.abs(np.corrcoef(data.x[data.y[:, 0] == k].T)) for k, share in enumerate((0.75, 0.25)))
    found = view_correlation(scene)
    assert found.mean == pytest.approx(np.mean([*within[:2, 2:].ravel(), within[2, 3]]))
    assert found.strongest == pytest.approx(max(*within[:2, 2:].mean(axis=0), within[2, 3]))
    by_chance = [stats.beta(n / 2 - 1, n / 2 - 1, -1, 2).expect(abs) for n in (30, 10)]
    assert found.by_chance == pytest.approx(np.dot([0.75, 0.25], by_chance), rel=0.01)
    assert view_correlation(change_view(scene, 2, weight=0.0)).mean == pytest.approx(within[:2, 2].mean())


def test_sweeping_the_correlation_keeps_each_views_own_covariance():
    scene = design([(0,) * 4, (1,) * 4], spread=2.0, views=[[0], [1]])
    quantity, expected = QUANTITIES["correlation"], 4 * np.eye(4)
    expected[0, 1] = expected[1, 0] = 2
    np.testing.assert_allclose(quantity.scene(scene, 0.5).blobs[0].covariance.array, expected)
    unfit = [as_table(scene), change_view(scene, 0, features=(0, 1)), replace(scene, views=scene.views[:1])]
    assert quantity.applies(scene) and not any(map(quantity.applies, unfit))


def test_sweeping_the_samples_shares_them_among_a_classs_blobs():
    scene = design([(0, 0), (1, 1)], count=10)
    scene = add_blobs(scene, [replace(scene.blobs[0], count=30), replace(scene.blobs[0], count=60)])
    assert [blob.count for blob in QUANTITIES["samples"].scene(scene, 20).blobs] == [2, 20, 6, 12]


def test_a_tables_learning_curve_trains_on_so_many_rows_and_its_band_is_about_its_mean():
    scene = as_table(design([(0, 0), (1.5, 1)], count=[90, 20]))
    protocol = plan(scene, folds=3, repeats=1)
    curves = sweep(scene, "samples", [4, 500], [recipe("concatenation")], protocol)
    for index in range(3):
        split = make_split(scene, protocol, index)
        rows = QUANTITIES["samples"].rows(split.training.data, 4, np.random.RandomState([0, index]))
        few = split.training.data.take(rows)
        chosen = LinearDiscriminantAnalysis().fit(few.x, few.y[:, 0]).predict(split.test.x)
        assert np.bincount(few.y[:, 0]).tolist() == [4, 4]
        assert curves.by_split[index, 0, 0] == pytest.approx(1 - balanced_accuracy_score(split.test.y, chosen))
    margins = stats.t.ppf(0.975, 2) * curves.by_split.std(axis=0, ddof=1) * (1 / 3 + 1 / 2) ** 0.5
    np.testing.assert_allclose(curves.bands, np.clip([curves.errors - margins, curves.errors + margins], 0, 1))


def test_a_sweep_estimates_even_where_the_scene_uses_true_parameters():
    scene = design([(0, 0), (1, 1)], count=5)
    true, estimated = (
        sweep(scene, "spread", [1], [recipe("product", true=flag)], plan(scene, repeats=2)) for flag in (True, False)
    )
    assert (true.by_split == estimated.by_split).all()


def test_joint_accuracy_adds_up_over_the_folds():
    scene = as_table(design({(s, c): (9 * s, c) for s in (0, 1) for c in (0, 1)}, count=10))
    (tally,) = score(scene, [scene.recipe]).tests
    assert tally.accuracy[0] == 1 and tally.joint_accuracy == tally.accuracy[1] < 1


def test_priors_for_two_labels_are_both_met():
    y = np.repeat([(0, 0), (0, 1), (1, 0), (1, 1)], [40, 5, 10, 20], axis=0)
    data = Data(np.zeros((len(y), 1)), y, (2, 2)).with_priors([[1, 3], [1, 1]])
    np.testing.assert_allclose([data.priors(0), data.priors(1)], [[0.25, 0.75], [0.5, 0.5]], atol=1e-6)


@pytest.mark.parametrize(("count", "draws", "rounds"), [(50_000, 20, 5), (125_001, 5, 2), (500_001, 5, 1)])
def test_larger_jobs_get_fewer_repeats(count, draws, rounds):
    scene = design([(0, 0), (1, 1)], count=count)
    assert (plan(scene).repeats, plan(as_table(scene)).repeats) == (draws, rounds)
