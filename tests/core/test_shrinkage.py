import numpy as np
import pandas as pd
import pytest
from helpers import DATA
from scipy.linalg import eigvalsh
from scipy.optimize import minimize, minimize_scalar
from scipy.special import multigammaln, softmax
from scipy.stats import multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from classifuse import BuiltIn, FusionClassifier, SharedStructureClassifier
from classifuse.core.models.classifiers.covariance import Covariance
from classifuse.core.models.classifiers.shrinkage import class_strength, pooled_strength, shrunk_whitening


def evidence(covariance, freedom, strength, prior_freedom):
    """The inverse-Wishart marginal likelihood, in its matrix form."""
    size, total = len(covariance), prior_freedom + freedom
    posterior_scale = np.linalg.slogdet(strength * np.eye(size) + freedom * covariance)[1]
    gammas = multigammaln(total / 2, size) - multigammaln(prior_freedom / 2, size)
    return gammas + prior_freedom * size / 2 * np.log(strength) - total / 2 * posterior_scale


def correlated(random, n, size):
    return random.standard_normal((n, size)) + random.standard_normal((n, 2)) @ random.standard_normal((2, size))


@pytest.mark.parametrize(("n", "size"), [(8, 20), (21, 20), (200, 6)])
def test_the_pooled_covariance_is_shrunk_as_far_as_the_marginal_likelihood_says(n, size):
    x = correlated(np.random.default_rng(n), n, size)
    correlation, freedom = np.corrcoef(x.T), n - 1
    best = minimize(
        lambda logs: -evidence(correlation, freedom, np.exp(logs[0]), size - 1 + np.exp(logs[1])),
        [0, 0],
        method="Nelder-Mead",
    )
    strength = np.exp(best.x[0])
    assert pooled_strength(np.linalg.eigvalsh(correlation), freedom) == pytest.approx(strength, rel=0.04)
    spread = x.std(axis=0, ddof=1)
    expected = (freedom * correlation + strength * np.eye(size)) / (freedom + strength) * np.outer(spread, spread)
    rows = shrunk_whitening(Covariance(np.cov(x.T)), freedom, 1 / spread).rows
    np.testing.assert_allclose(rows @ expected @ rows.T, np.eye(size), atol=0.04)


@pytest.mark.parametrize("separately", [False, True])
def test_the_classes_share_the_strength_that_their_marginal_likelihood_says(separately):
    random, freedoms, size = np.random.default_rng(0), np.array([4, 12, 40]), 6
    covariances = [
        np.cov(random.standard_normal((size, f + 1)) * random.uniform(0.5, 1.5, (size, 1))) for f in freedoms
    ]
    parts = [[np.array([[v]]) for v in c.diagonal()] if separately else [c] for c in covariances]

    def loss(log):
        strength = np.exp(log)
        return -sum(evidence(c, f, strength, strength + len(c) + 1) for own, f in zip(parts, freedoms) for c in own)

    values = [c.diagonal() if separately else np.linalg.eigvalsh(c) for c in covariances]
    expected = np.exp(minimize_scalar(loss, bounds=(-5, 8), method="bounded").x)
    assert class_strength(values, freedoms, separately) == pytest.approx(expected, rel=0.04)


def test_the_product_of_quadratics_has_no_cliff_where_the_rows_pass_the_features():
    table = pd.read_csv(DATA / "mfeat.csv.gz")
    x, y, place = table.drop(columns="digit"), table["digit"].to_numpy(), np.arange(2000) % 200
    views = [np.flatnonzero(x.columns.str.startswith(p)) for p in ("fou", "fac", "kar", "pix", "zer", "mor")]

    def error(estimator, count):
        model = FusionClassifier(estimator, views).fit(x[place < count], y[place < count])
        return 100 * (1 - model.score(x[place >= 100], y[place >= 100]))

    assert max(error("qda", count) for count in (20, 47, 48, 65)) < 4
    assert error(BuiltIn("qda", {"shrinkage": "none"}), 48) > 30


def test_a_discriminant_keeps_its_accuracy_as_the_rows_pass_the_features():
    random = np.random.default_rng(0)
    y = np.arange(3000) % 2
    x = correlated(random, 3000, 60) + 0.5 * y[:, None]
    scores = [FusionClassifier(views=[range(60)]).fit(x[:n], y[:n]).score(x[200:], y[200:]) for n in range(56, 70, 2)]
    assert min(scores) > 0.9 and np.diff(scores).min() > -0.015


def test_shared_structure_sees_shape_behind_one_strong_size_factor():
    random, cells = np.random.default_rng(0), np.array([(s, c) for s in range(3) for c in range(2)])
    ours, naive = [], []
    for _ in range(10):
        y = np.tile(cells, (103, 1))
        shape = random.standard_normal((3, 12))[y[:, 0]] + random.standard_normal((2, 12))[y[:, 1]]
        x = 10 * random.standard_normal((len(y), 1)) + 0.8 * shape + random.standard_normal(shape.shape)
        ours.append(SharedStructureClassifier().fit(x[:18], y[:18]).score(x[18:], y[18:]))
        alone = LinearDiscriminantAnalysis("lsqr", shrinkage="auto")
        naive.append(np.mean([alone.fit(x[:18], own[:18]).score(x[18:], own[18:]) for own in y.T]))
    assert np.mean(ours) > max(0.8, np.mean(naive))


def gaussian_posteriors(x, means, covariances, priors, power=1):
    scores = np.column_stack([multivariate_normal(m, c).logpdf(x) for m, c in zip(means, covariances)])
    return softmax(power * scores + np.log(priors), axis=1)


def towards_diagonal(covariance, freedom, boost=1):
    spread = np.sqrt(covariance.diagonal())
    strength = boost * pooled_strength(np.linalg.eigvalsh(covariance / np.outer(spread, spread)), freedom)
    return (freedom * covariance + strength * np.diag(spread**2)) / (freedom + strength)


@pytest.mark.parametrize("name", ["lda", "qda", "diagonal", "isotropic"])
def test_each_shrunk_classifier_has_the_covariances_that_the_manual_describes(name):
    random, counts = np.random.default_rng(0), np.array([2, 5, 12])
    y, freedoms = np.repeat(np.arange(3), counts), counts - 1
    x = correlated(random, len(y), 3) * np.array([[0.4, 1, 1], [1, 1, 1], [2, 3, 0.5]])[y] + y[:, None]
    own = np.array([np.cov(x[y == k].T) for k in range(3)])
    if name in ("diagonal", "isotropic"):
        own = own * np.eye(3) if name == "diagonal" else own.trace(axis1=1, axis2=2)[:, None, None] / 3 * np.eye(3)
    target = pooled = np.average(own, axis=0, weights=freedoms)
    relative = (own / pooled.diagonal()).diagonal(axis1=1, axis2=2)
    if name == "diagonal":
        strength = class_strength(list(relative), freedoms, separately=True)
    elif name == "isotropic":
        freedoms = 3 * freedoms
        strength = class_strength(list(relative[:, :1]), freedoms, separately=True)
    else:
        target = towards_diagonal(pooled, freedoms.sum())
        strength = class_strength([eigvalsh(each, pooled) for each in own], freedoms) if name == "qda" else 1e15
    covariances = [(f * each + strength * target) / (f + strength) for f, each in zip(freedoms, own)]
    expected = gaussian_posteriors(x, [x[y == k].mean(axis=0) for k in range(3)], covariances, counts)
    np.testing.assert_allclose(FusionClassifier(name, [range(3)]).fit(x, y).predict_proba(x), expected, atol=1e-7)


@pytest.mark.parametrize("crossed", [False, True])
def test_shared_structure_is_the_model_that_the_manual_describes(crossed):
    """With two classes in each label, the interaction is one contrast. Nested labels have none."""
    random, cells = np.random.default_rng(1), np.array([(0, 0), (1, 1), (0, 1), (1, 0)][: 4 if crossed else 2])
    cell, signs, n, size = np.repeat(np.arange(len(cells)), 3), np.array([1, 1, -1, -1]), 3, 3
    x = correlated(random, len(cell), size) + 3 * random.standard_normal((len(cells), size))[cell]
    means = np.array([x[cell == k].mean(axis=0) for k in range(len(cells))])
    freedom, boost = len(x) - len(cells), 1 + 9 / n
    scatter = (x - means[cell]).T @ (x - means[cell])
    covariance = towards_diagonal(scatter / freedom, freedom, boost)

    def squared_length(vectors):
        return np.sum(vectors * np.linalg.solve(covariance, vectors.T).T)

    if crossed:
        contrast = signs @ means / 4
        noise_share = (size**0.5 + 1) ** 2 * (1 + size / freedom) / (4 * n * squared_length(contrast))
        assert noise_share < 1
        scatter += noise_share * 4 * n * np.outer(contrast, contrast)
        covariance = towards_diagonal(scatter / (freedom + 1), freedom + 1, boost)
        means -= size / (4 * n * squared_length(contrast)) * np.outer(signs, contrast)
    trust = (1 - size * 2 / (n * squared_length(means - x.mean(axis=0)))) / (1 + 1 / n)
    joint = gaussian_posteriors(x, means, [covariance] * len(cells), np.ones(len(cells)), trust)
    for found, classes in zip(SharedStructureClassifier().fit(x, cells[cell]).predict_proba(x), cells.T):
        np.testing.assert_allclose(found, joint @ np.eye(2)[classes], atol=1e-7)
