import numpy as np
import pytest
from helpers import accuracies, design, predict, recipe, using
from scipy.linalg import block_diag
from scipy.stats import multivariate_normal
from sklearn.compose import ColumnTransformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA
from sklearn.ensemble import StackingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from classifuse.core.display.probe import worked_decision
from classifuse.core.fitting.facts import hypotheses
from classifuse.core.models.classifiers.catalogue import classifier_choice
from classifuse.core.models.folds import assign_folds
from classifuse.core.scene.sampling import samples
from classifuse.core.scene.structure import change_view

SEEDS = range(8)


class World:
    """Random Gaussian classes, with a random number of independent views of random sizes."""

    def __init__(self, seed, isotropic=False, link=0.0, counts=None):
        random = np.random.default_rng(seed)
        sizes, n_classes = random.integers(1, 5, random.integers(2, 5)), random.integers(2, 6)
        self.views = [part.tolist() for part in np.split(np.arange(sizes.sum()), sizes.cumsum()[:-1])]
        self.centres = random.standard_normal((n_classes, sizes.sum()))
        self.covariances = []
        for _ in range(n_classes):
            roots = [
                np.eye(n) * random.uniform(0.4, 2) if isotropic else random.standard_normal((n, n + 2)) for n in sizes
            ]
            self.covariances.append(block_diag(*(root @ root.T for root in roots)) + link)
        self.counts = counts(n_classes) if counts else np.full(n_classes, 50)
        self.points = 2 * random.standard_normal((1500, sizes.sum()))

    def scene(self, method, **more):
        return design(self.centres, 1, self.counts, method, self.covariances, self.views, **more)

    def decide(self, method):
        return predict(self.scene(method), self.points).labels[:, 0]

    def map_labels(self):
        each = zip(self.centres, self.covariances, self.counts)
        return np.argmax([multivariate_normal(m, c).logpdf(self.points) + np.log(n) for m, c, n in each], axis=0)

    def nearest(self):
        each = zip(self.centres, self.covariances)
        return np.argmin([((self.points - m) ** 2 / c.diagonal()).sum(axis=1) for m, c in each], axis=0)

    def holds(self, fact, method):
        return all(hypothesis.holds for hypothesis in hypotheses(self.scene(method, fact=fact)))


PLAIN = recipe("product", "qda", True, reports="density", prior=False)
KERNELS = recipe("product", "isotropic", True, reports="kernel", prior=False)


def skewed(n_classes):
    return np.array([900] + [30] * (n_classes - 1))


@pytest.mark.parametrize("seed", SEEDS)
def test_fact_1(seed):
    world = World(seed)
    assert world.holds(1, PLAIN)
    for method in (PLAIN, recipe("product", "qda", True, prior=False), recipe("bayes")):
        assert (world.decide(method) == world.map_labels()).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_fact_1_breaks_under_unequal_priors_and_the_prior_term_mends_it(seed):
    world = World(seed, counts=skewed)
    for reports in ("density", "posterior"):
        for prior in (False, True):
            method = recipe("product", "qda", True, reports=reports, prior=prior)
            assert (world.decide(method) == world.map_labels()).all() == prior == world.holds(1, method)


@pytest.mark.parametrize("seed", SEEDS)
def test_fact_2(seed):
    world = World(seed, isotropic=True)
    assert world.holds(2, KERNELS)
    for method in (KERNELS, recipe("weighted-distance", true=True)):
        assert (world.decide(method) == world.nearest()).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_fact_2_breaks_with_the_normaliser(seed):
    world, method = World(seed, isotropic=True), recipe("product", "isotropic", True, reports="density", prior=False)
    assert not world.holds(2, method)
    assert (world.decide(method) != world.nearest()).any()


@pytest.mark.parametrize("seed", SEEDS)
def test_fact_3(seed):
    world = World(seed)
    product, joined = (predict(world.scene(m), world.points) for m in (PLAIN, recipe("concatenation", "qda", True)))
    assert world.holds(3, PLAIN)
    np.testing.assert_allclose(product.log_proba[0], joined.log_proba[0], rtol=1e-8, atol=1e-8)


@pytest.mark.parametrize("seed", SEEDS)
def test_facts_1_and_3_break_under_correlation(seed):
    world = World(seed, link=3.0)
    assert not world.holds(1, PLAIN) and not world.holds(3, PLAIN)
    assert (world.decide(recipe("concatenation", "qda", True)) == world.map_labels()).all()
    assert (world.decide(PLAIN) != world.map_labels()).any()


def test_densities_that_underflow_still_decide():
    scene = design([(0, 0), (2, 0)], 0.05, method=recipe("product", true=True))
    assert np.exp(predict(scene, [(1.01, 4)]).log_proba[0][0, 1]) == pytest.approx(0.99966, abs=5e-6)


def test_posteriors_are_normalised_over_the_classes():
    scene = design([(0, 0), (2, 0), (4, 0)], method=recipe("single-view", true=True))
    np.testing.assert_allclose(np.exp(predict(scene, [(1, 9)]).log_proba[0]), [[0.4955, 0.4955, 0.0091]], atol=5e-5)


def test_a_weight_of_two_is_the_same_view_twice():
    scene, points = (
        design([(0, 0), (2, 1), (1, 3)], count=[80, 30, 50]),
        np.random.default_rng(0).normal(1, 2, (200, 2)),
    )
    twice = design([(0, 0), (2, 1), (1, 3)], count=[80, 30, 50], views=[[0], [0], [1]])
    for rule in map(recipe, ("product", "sum", "vote")):
        weighted = predict(change_view(scene, 0, weight=2.0), points, rule)
        np.testing.assert_allclose(weighted.log_proba[0], predict(twice, points, rule).log_proba[0], atol=1e-9)


def test_a_view_with_no_data_abstains_and_every_row_is_answered():
    scene = design([(0, 0), (2, 1), (1, 3)], count=[30, 80, 50])
    found = predict(scene, [(np.nan, 2.0), (np.nan, np.nan)])
    alone = predict(scene, [(9.0, 2.0)], recipe("single-view", view=1))
    np.testing.assert_allclose(
        np.exp(found.log_proba[0]), [np.exp(alone.log_proba[0][0]), np.array([30, 80, 50]) / 160]
    )


def test_the_bayes_classifier_mixes_a_class_of_several_blobs():
    from msgspec.structs import replace

    from classifuse.core.scene.contents import change_blobs

    scene = change_blobs(design([(-2, 0), (0, 0), (2, 1)], count=[20, 50, 30]), [2], classes=(0,))
    points = np.random.default_rng(0).normal(0, 2, (50, 2))
    parts = [blob.count * multivariate_normal(blob.centre).pdf(points) for blob in scene.blobs]
    found = predict(replace(scene, recipe=recipe("bayes")), points)
    np.testing.assert_allclose(np.exp(found.log_proba[0][:, 1]), parts[1] / sum(parts))


def test_stacking_is_scikit_learns_on_the_same_inner_folds():
    scene = design([(0, 0, 0), (1.5, 1, 0), (0, 2, 1)], count=[40, 25, 30], views=[[0, 1], [2]])
    data, points = samples(scene), np.random.default_rng(0).normal(1, 1, (50, 3))
    folds = PredefinedSplit(assign_folds(data, 5, np.random.RandomState(0)))
    views = [
        (view.name, make_pipeline(ColumnTransformer([("own", "passthrough", list(view.features))]), LDA()))
        for view in scene.views
    ]
    floored = FunctionTransformer(lambda proba: np.maximum(np.log(proba), -12))
    oracle = StackingClassifier(views, make_pipeline(floored, StandardScaler(), LogisticRegression()), cv=folds)
    expected = oracle.fit(data.x, data.y[:, 0]).predict_proba(points)
    np.testing.assert_allclose(np.exp(predict(scene, points, recipe("stacking")).log_proba[0]), expected, atol=1e-3)


def test_stacking_does_not_trust_a_view_that_only_memorises():
    scene = change_view(design([(0, 0), (2.5, 0)], count=100), 1, classifier=classifier_choice("knn", k=1))
    assert accuracies(scene, [recipe("stacking")])[0, 0] > 85


def test_the_worked_decision_shows_the_sums_prior_term_only_when_it_is_on():
    scene = design([(0, 0), (1, 1)], count=[30, 10])
    plain, with_term = (
        worked_decision(using(scene, "sum", prior=flag), np.ones(2) / 2).tables for flag in (False, True)
    )
    posteriors, term, total = (table.values for table in with_term)
    assert len(plain) == 2
    np.testing.assert_allclose(term, [[-0.75, -0.25]])
    np.testing.assert_allclose(total, posteriors.sum(axis=0) + term)
