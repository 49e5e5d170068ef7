"""The learned product, `auto` and the kernel classifier."""

import pickle

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.datasets import make_moons
from sklearn.kernel_ridge import KernelRidge as TheirKernelRidge
from sklearn.metrics.pairwise import laplacian_kernel

from classifuse import MethodClassifier
from classifuse.core.estimators.wrappers import BuiltIn
from classifuse.core.models import exponents
from classifuse.core.models.classifiers import kernel, moments, ridge
from classifuse.core.models.exponents import learn_exponents


def experts(n=3000, priors=(0.5, 0.3, 0.2), gaps=(1.5, 1.0, 0.7), seed=0):
    """Classes, and the exact log-likelihoods (experts, n, classes) of independent Gaussian views."""
    rng = np.random.default_rng(seed)
    y = rng.choice(len(priors), n, p=priors)
    return y, np.array([gap * (gap * np.eye(len(priors))[y] + rng.normal(size=(n, len(priors)))) for gap in gaps])


def given(logs, y, method="learned-product", **more):
    views = np.arange(logs.shape[0] * logs.shape[2]).reshape(len(logs), -1).tolist()
    return MethodClassifier(method, estimator="given", views=views, **more).fit(np.hstack(logs), y)


@pytest.mark.parametrize("seed", range(4))
def test_the_exponents_minimise_the_log_loss_as_a_general_optimiser_does(seed, monkeypatch):
    for name in ("PULL_TOGETHER", "PULL_DOWN", "PULL_BIASES", "BARRIER"):
        monkeypatch.setattr(exponents, name, 1e-6)
    y, logs = experts(500, seed=seed)
    logs = np.concatenate([logs * [[[3]], [[0.2]], [[1]]], -logs[:1]])  # the last is worse than useless

    def loss(point):
        return -log_softmax(np.tensordot(point[:4], logs, 1) + point[4:], axis=1)[np.arange(500), y].sum()

    theirs = minimize(loss, np.ones(7), bounds=[(0, None)] * 4 + [(None, None)] * 3, tol=1e-13)
    ours = learn_exponents(logs.transpose(0, 2, 1), y)
    assert (ours.exponents >= 0).all()
    assert loss(np.r_[ours.exponents, ours.biases + np.log(np.bincount(y))]) == pytest.approx(theirs.fun, abs=1e-3)


def test_honest_independent_experts_get_the_plain_product_and_a_repeated_one_shares_its_exponent():
    y, logs = experts(20_000)
    posteriors = log_softmax(logs + np.log([0.5, 0.3, 0.2]), axis=2)
    np.testing.assert_allclose(given(posteriors, y).exponents_, 1, atol=0.06)
    np.testing.assert_allclose(given(posteriors[[0, 0, 1, 2]], y).exponents_, [0.5, 0.5, 1, 1], atol=0.06)


@pytest.mark.parametrize(("priors", "tolerance"), [([1, 1, 1], 1e-6), ([16, 3, 1], 0.01)])
def test_overconfidence_is_undone(priors, tolerance):
    y = np.repeat(np.arange(3), np.multiply(priors, 900 // sum(priors)))
    logs = np.eye(3)[y] + np.random.default_rng(0).normal(size=(3, len(y), 3)) + np.log(priors)
    powers = np.array([8, 1, 0.5])
    honest, brash = (softmax(logs * factors[:, None, None], axis=2) for factors in (np.ones(3), powers))
    one, other = given(honest, y), given(brash, y)
    np.testing.assert_allclose(other.exponents_ * powers, one.exponents_, rtol=3 * tolerance)
    np.testing.assert_allclose(
        other.predict_proba(np.hstack(brash)), one.predict_proba(np.hstack(honest)), atol=tolerance
    )


def test_an_exact_zero_vetoes_in_the_product_and_not_in_the_learned_one():
    y, logs = experts()
    proba = softmax(logs, axis=2)
    proba[2] = np.eye(3)[proba[2].argmax(axis=1)]
    row = [[0.999, 0.0005, 0.0005, 0.999, 0.0005, 0.0005, 0, 1, 0]]
    assert (given(proba, y, "product").predict(row), given(proba, y).predict(row)) == ([1], [0])


def test_the_product_of_saved_outputs_is_their_product_on_any_scale():
    y, logs = experts(200)
    wanted = softmax(logs.sum(axis=0), axis=1)
    saved = np.array([softmax(logs[0], axis=1), log_softmax(logs[1], axis=1), logs[2] + 7])
    np.testing.assert_allclose(given(saved, y, "product").predict_proba(np.hstack(saved)), wanted, atol=1e-12)


def test_without_its_leading_expert_a_row_is_decided_as_well_as_by_the_rest_alone():
    y, logs = experts()
    logs = np.array([logs.sum(axis=0), logs[0], logs[1]])  # the first makes the others redundant
    whole, rest = given(logs, y), given(logs[1:], y)
    assert whole.exponents_[1:].max() < 0.2
    rows = np.hstack(logs)
    rows[:, :3] = np.nan
    for model in (whole, pickle.loads(pickle.dumps(whole))):
        np.testing.assert_allclose(model.predict_proba(rows), rest.predict_proba(rows[:, 3:]), atol=1e-3)
    np.testing.assert_allclose(whole.predict_proba(np.full((1, 9), np.nan))[0], np.bincount(y) / len(y))


def test_it_falls_back_on_concatenation_when_the_views_are_correlated():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=4000)
    x = rng.multivariate_normal([0, 0], [[1, 0.95], [0.95, 1]], 4000) + np.outer(y, [1, 0])
    scores = {
        name: MethodClassifier(name).fit(x[:500], y[:500]).score(x[500:], y[500:])
        for name in ("product", "concatenation", "learned-product")
    }
    assert scores["product"] + 0.2 < scores["learned-product"] > scores["concatenation"] - 0.01


def test_an_expert_that_memorises_noise_gets_no_say():
    rng = np.random.default_rng(0)
    y = np.arange(400) % 2
    x = np.column_stack([y + 0.6 * rng.normal(size=400), rng.normal(size=(400, 6))])
    model = MethodClassifier("learned-product", estimator=["lda", "forest"], views=[[0], range(1, 7)]).fit(x, y)
    assert model.exponents_[1] < 0.35 < model.exponents_[0] + model.exponents_[2]


def test_when_no_class_can_be_held_out_the_experts_are_averaged():
    y = np.arange(30) % 3
    x = np.random.default_rng(0).normal(size=(30, 2)) + 9 * y[:, None]
    model = MethodClassifier("learned-product").fit(x, y, groups=y)
    assert model.score(x, y) == 1 and np.ptp(model.exponents_) == 0


def test_auto_follows_a_curved_boundary_whatever_the_units():
    x, y = make_moons(1500, noise=0.15, random_state=0)
    model = MethodClassifier("auto").fit(x[:300], y[:300])
    assert model.score(x[300:], y[300:]) > 0.98 > 0.92 > MethodClassifier().fit(x, y).score(x, y)
    other = x * [1e6, 1e-3] + [0, 50]
    scaled = MethodClassifier("auto").fit(other[:300], y[:300])
    np.testing.assert_allclose(scaled.predict_proba(other), model.predict_proba(x), atol=1e-6)


@pytest.mark.parametrize("groups", [None, np.arange(420) % 30], ids=["rows", "groups"])
def test_kernel_ridge_and_its_left_out_scores_match_refitting_scikit_learn(groups):
    rng = np.random.default_rng(0)
    x, targets = rng.normal(size=(420, 3)), rng.normal(size=(420, 2))
    coefficients, held_out = ridge.solve_exactly(x, targets, np.full(420, 0.03), groups)
    oracle = TheirKernelRidge(alpha=0.03, kernel="laplacian", gamma=1)
    np.testing.assert_allclose(coefficients, oracle.fit(x, targets).dual_coef_, atol=1e-8)
    for row in (0, 200, 419):
        out = np.arange(420) == row if groups is None else groups == groups[row]
        np.testing.assert_allclose(held_out[out], oracle.fit(x[~out], targets[~out]).predict(x[out]), atol=1e-8)


def test_with_every_row_as_a_landmark_the_approximation_is_exact():
    rng = np.random.default_rng(0)
    x, targets = rng.normal(size=(100, 3)), rng.normal(size=(100, 2))
    coefficients, _ = ridge.solve_by_landmarks(x, targets, np.full(100, 0.1), x, np.arange(100) % 5)
    wanted = np.linalg.solve(laplacian_kernel(x, gamma=1) + 0.1 * np.eye(100), targets)
    np.testing.assert_allclose(coefficients, wanted, atol=1e-5)


@pytest.mark.parametrize("most_exact", [10_000, 100], ids=["exact", "landmarks"])
def test_the_kernel_is_not_sure_of_what_it_only_knows_from_a_rows_own_group(most_exact, monkeypatch):
    monkeypatch.setattr(kernel, "MOST_EXACT_ROWS", most_exact)
    rng = np.random.default_rng(0)
    groups = np.arange(600) % 60
    x, y = rng.normal(size=(60, 5))[groups] + 0.05 * rng.normal(size=(600, 5)), groups % 2

    def sureness(**how):
        model = MethodClassifier("auto", views=[range(5)]).fit(x, y, **how)
        return model.predict_proba(rng.normal(size=(500, 5))).max(axis=1).mean()

    assert sureness(groups=groups) < 0.65 < 0.75 < sureness()


@pytest.mark.parametrize("shrinkage", ["auto", "none"])
def test_a_wide_table_gets_the_same_discriminant_without_forming_its_covariance(shrinkage, monkeypatch):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(60, 150)) + rng.normal(size=(60, 1)), np.arange(30) % 3

    def answers():
        model = MethodClassifier(estimator=BuiltIn("lda", {"shrinkage": shrinkage}))
        return model.fit(x[:30], y).predict_log_proba(x[30:])

    thin = answers()
    monkeypatch.setattr(moments, "FEWEST_THIN", 10_000)
    np.testing.assert_allclose(thin, answers(), atol=1e-6)


def test_an_expert_that_is_sure_beyond_measure_on_some_rows_keeps_its_say_on_the_rest():
    y, logs = experts(120, gaps=(3.0, 0.8, 0.7))
    logs[0, ::5] = 30_000 * np.eye(3)[y[::5]]
    found = learn_exponents(logs.transpose(0, 2, 1), y)
    assert (np.tensordot(found.exponents, logs, 1).argmax(axis=1) == y).mean() > 0.94


def test_two_wild_rows_do_not_silence_the_best_expert():
    rng = np.random.default_rng(0)
    y = np.arange(2300) % 2
    x = rng.normal(size=(len(y), 2)) + np.outer(y, [4, 0.7])
    x[[0, 2], 0] = 5000, 800  # typing errors
    odds = x * [4, 0.7] - [8, 0.25]  # those of two honest models
    logits = BuiltIn("given", {"scale": "logits"})
    model = MethodClassifier("learned-product", estimator=logits, views=[[0], [1]]).fit(odds[:300], y[:300])
    assert model.score(odds[300:], y[300:]) > 0.97 and model.model_.model.tamed == [True, False]

    query = model.model_.query(odds[:1])
    reports, prior = model.model_.model.steps(query)
    assert reports.rows[0].endswith(", tamed") and not reports.rows[1].endswith(", tamed")
    by_hand = log_softmax(model.exponents_ @ reports.logs + np.log(prior.values[0]))
    np.testing.assert_allclose(by_hand, model.predict_log_proba(odds[:1])[0])


def test_an_expert_that_is_merely_overconfident_is_not_tamed():
    y, logs = experts(600)
    model = given(log_softmax(logs * [[[40]], [[1]], [[1]]], axis=2), y)
    assert not any(model.model_.model.tamed)
