import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB

from classifuse.core.estimators.classifiers import FusionClassifier
from classifuse.core.models.classifiers.catalogue import CLASSIFIERS, make_classifier
from classifuse.core.models.classifiers.gaussian import Gaussian
from classifuse.core.models.classifiers.moments import summarise
from classifuse.core.models.data import Data
from classifuse.core.models.query import Query
from classifuse.core.models.specification import Choice

SHAPES = ["pooled", "full", "diagonal", "isotropic"]


def textbook(shape="pooled", dimensions=0):
    return Gaussian(shape, dimensions, shrinkage="none")


def rows(counts=(30, 50, 20, 40), size=5, seed=0):
    random = np.random.default_rng(seed)
    y = random.permutation(np.repeat(np.arange(len(counts)), counts))
    noise = np.einsum("nd,nde->ne", random.standard_normal((len(y), size)), random.standard_normal((4, size, size))[y])
    return noise + 2 * random.standard_normal((4, size))[y], y


def log_proba(classifier, x, y, queries, summarised=False):
    data = Data(x, y[:, None], (4,))
    scorer = classifier.fit(summarise(data) if summarised else data)
    return log_softmax(scorer.posterior(Query(np.ascontiguousarray(queries.T))), axis=0).T


@pytest.mark.parametrize("summarised", [False, True])
@pytest.mark.parametrize(
    ("shape", "oracle"),
    [
        ("pooled", LinearDiscriminantAnalysis()),
        ("full", QuadraticDiscriminantAnalysis(tol=1e-12)),
        ("diagonal", GaussianNB(var_smoothing=0)),
    ],
)
def test_gaussians_match_scikit_learn(shape, oracle, summarised):
    x, y = rows()
    np.testing.assert_allclose(
        np.exp(log_proba(textbook(shape), x, y, x, summarised)), oracle.fit(x, y).predict_proba(x), atol=1e-8
    )


@pytest.mark.parametrize("dimensions", [1, 2])
def test_L_keeps_the_leading_discriminant_directions(dimensions):
    x, y = rows()
    reduced = LinearDiscriminantAnalysis(n_components=dimensions).fit_transform(x, y)
    expected = LinearDiscriminantAnalysis().fit(reduced, y).predict_proba(reduced)
    np.testing.assert_allclose(np.exp(log_proba(textbook("pooled", dimensions), x, y, x)), expected, atol=1e-8)


def awkward_sets():
    x, y = rows()
    yield "ordinary", x, y
    yield "constant", np.column_stack([x, np.full(len(x), 0.1)]), y
    yield "collinear", np.column_stack([x, x[:, 0] + x[:, 1]]), y
    yield "constant within a class", np.column_stack([x, np.where(y == 1, 0.1, x[:, 0] ** 2)]), y
    yield "a class of one", *rows((30, 1, 20, 40))
    yield "all classes of one", *rows((1, 1, 1, 1))
    yield "an empty class", *rows((30, 0, 20, 40))
    yield "more features than samples", *rows((3, 3, 3, 3), 40)


AWKWARD = [pytest.param(x, y, id=name) for name, x, y in awkward_sets()]


@pytest.mark.parametrize("shrinkage", ["auto", "none"])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("x", "y"), AWKWARD)
def test_results_are_sensible_and_free_of_units_and_offsets(shape, x, y, shrinkage):
    classifier = Gaussian(shape, shrinkage=shrinkage)
    found = np.exp(log_proba(classifier, x, y, x))
    assert np.isfinite(found).all()
    assert (found.argmax(axis=1) == y).mean() > 0.6
    scale = 1e-9 if shape == "isotropic" else 10.0 ** np.random.default_rng(1).integers(-12, 12, x.shape[1])
    moved = (x + 1e5) * scale
    np.testing.assert_allclose(np.exp(log_proba(classifier, moved, y, moved)), found, atol=1e-5)


@pytest.mark.parametrize("shape", ["pooled", "full"])
def test_a_duplicated_or_constant_feature_changes_nothing(shape):
    x, y = rows()
    padded = np.column_stack([x, x[:, 0], np.full(len(x), 7.3)])
    expected = np.exp(log_proba(textbook(shape), x, y, x))
    np.testing.assert_allclose(np.exp(log_proba(textbook(shape), padded, y, padded)), expected, atol=1e-6)


@pytest.mark.parametrize("shape", SHAPES[:3])
def test_a_constant_feature_does_not_change_the_shrinkage(shape):
    x, y = rows()
    padded = np.column_stack([x, np.full(len(x), 7.3)])
    expected = np.exp(log_proba(Gaussian(shape), x, y, x))
    np.testing.assert_allclose(np.exp(log_proba(Gaussian(shape), padded, y, padded)), expected, atol=1e-6)


@pytest.mark.parametrize("shape", SHAPES[:3])
def test_a_feature_that_is_constant_within_each_class_separates_them(shape):
    y = np.repeat(np.arange(4), 20)
    x = np.column_stack([np.random.default_rng(0).standard_normal(80), 0.1 * y])
    assert (log_proba(Gaussian(shape), x, y, x).argmax(axis=1) == y).all()


@pytest.mark.parametrize("shape", SHAPES)
def test_points_on_a_plane_score_as_their_rows_do(shape):
    x, y = rows()
    random, scorer = np.random.default_rng(3), Gaussian(shape).fit(Data(x, y[:, None], (4,)))
    query = Query(np.vstack([random.standard_normal((2, 30)), np.ones(30)]), random.standard_normal((5, 3)))
    np.testing.assert_allclose(scorer.posterior(query), scorer.posterior(Query(query.rows().T)), rtol=1e-9)


def test_a_black_box_keeps_its_tails():
    x, y = rows()
    ours = log_proba(textbook(), x, y, 500 * x)
    boxed = FusionClassifier(LinearDiscriminantAnalysis(), [range(5)]).fit(x, y).predict_log_proba(500 * x)
    assert ours.min() < -2000
    np.testing.assert_allclose(boxed, ours, rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize("name", [name for name, kind in CLASSIFIERS.items() if not kind.gaussian and name != "given"])
def test_every_black_box_copes_with_units_a_class_of_one_and_an_empty_class(name):
    x, y = rows((30, 1, 0, 40))
    x = x * [1e6, 1, 1e-6, 1, 1] + 1e3
    found = np.exp(log_proba(make_classifier(Choice(name)), x, y, x))
    assert (found.argmax(axis=1) == y).mean() > 0.85
    assert not found[:, 2].any()


def test_a_class_that_is_constant_leans_on_the_pooled_variance_whatever_the_rounding():
    y = np.repeat(np.arange(4), 10)
    for seed in range(60):
        x = np.random.default_rng(seed).normal(size=(40, 1))
        x[y == 3] = 0.5
        assert log_proba(textbook("full"), x, y, np.array([[0.6]]))[0, 3] > -2
