import mpmath as mp
import numpy as np
import pytest

from classifuse.core import ClassifuseError, combine

RULES = ["product", "sum", "max", "min", "median", "vote"]


def exact_scores(scores, rule, priors, weights):
    """Each class's score for one point, straight from the definitions."""
    views = [[mp.exp(mp.mpf(s)) for s in view] for view in scores]
    views = [[value / sum(view) for value in view] for view in views]
    result = []
    for k, column in enumerate(zip(*views)):
        prior, power, ordered = mp.mpf(1 if priors is None else priors[k]), 1 - sum(weights), sorted(column)
        if rule == "product":
            result.append(prior**power * mp.fprod(p**w for p, w in zip(column, weights)))
        elif rule == "sum":
            result.append(power * prior * (priors is not None) + sum(p * w for p, w in zip(column, weights)))
        elif rule == "vote":
            result.append(sum(w * (view[k] == max(view)) for view, w in zip(views, weights)))
        else:
            middle = (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2
            result.append({"max": ordered[-1], "min": ordered[0], "median": middle}[rule])
    return result


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(("n_views", "n_classes"), [(2, 2), (2, 3), (3, 3), (4, 5)])
@pytest.mark.parametrize("scale", [1, 40, 600])
def test_labels_are_those_of_exact_arithmetic(rule, n_views, n_classes, scale):
    random = np.random.default_rng([n_views, n_classes, scale])
    scores = scale * random.standard_normal((n_views, 6 if scale > 100 else 24, n_classes))
    options = [(None, [1] * n_views), ([1 / n_classes] * n_classes, [1] * n_views)]
    options.append((random.dirichlet([3] * n_classes).tolist(), random.integers(1, 4, n_views).tolist()))
    for priors, weights in options:
        found = combine(scores, rule, priors, weights)
        with mp.workdps(40 + 4 * scale):
            for point in range(scores.shape[1]):
                exact = exact_scores(scores[:, point].tolist(), rule, priors, weights)
                best = [k for k, value in enumerate(exact) if value == max(exact)]
                product = exact_scores(scores[:, point].tolist(), "product", priors, weights) if best[1:] else exact
                assert found.labels[point] == max(best, key=product.__getitem__)
                assert found.tied[point] == (len(best) > 1)
                shares = np.array([float(max(value, 0) / max(exact)) for value in exact])
                np.testing.assert_allclose(np.exp(found.log_proba[point]), shares / shares.sum(), atol=1e-11)
        assert (found.log_proba[np.arange(scores.shape[1]), found.labels] == found.log_proba.max(axis=1)).all()


def test_sum_equals_product_for_two_classes_and_two_views_even_when_saturated():
    scores = 300 * np.random.default_rng(0).standard_normal((2, 20_000, 2))
    assert (combine(scores, "sum").labels == combine(scores, "product").labels).all()
    naive = np.exp(scores - np.logaddexp.reduce(scores, axis=2, keepdims=True)).sum(axis=0).argmax(axis=1)
    assert (naive != combine(scores, "product").labels).mean() > 0.05


@pytest.mark.parametrize(
    ("shape", "options"),
    [((3, 2), {}), ((2, 3), {}), ((2, 2), {"priors": [0.8, 0.2]}), ((2, 2), {"weights": [1, 2]})],
)
def test_sum_differs_from_product_when_a_hypothesis_is_broken(shape, options):
    scores = 2 * np.random.default_rng(0).standard_normal((shape[0], 2000, shape[1]))
    assert (combine(scores, "sum", **options).labels != combine(scores, "product", **options).labels).any()


def logs(*views):
    with np.errstate(divide="ignore"):
        return np.log(np.array(views, float))[:, None]


@pytest.mark.parametrize("rule", ["product", "min"])
def test_zeros_that_veto_every_class_flag_a_tie_and_let_the_sum_decide(rule):
    found = combine(logs([0, 0.4, 0.6], [0.3, 0, 0.7], [0.5, 0.5, 0]), rule)
    assert (found.labels[0], found.tied[0]) == (2, True)
    np.testing.assert_allclose(np.exp(found.log_proba[0]), [0.8 / 3, 0.9 / 3, 1.3 / 3])


@pytest.mark.parametrize("rule", RULES)
def test_exact_zeros_agree_with_exact_arithmetic(rule):
    random = np.random.default_rng(1)
    scores = np.where(random.random((3, 150, 3)) < 0.35, -np.inf, random.standard_normal((3, 150, 3)))
    scores = scores[:, np.isfinite(scores).any(axis=2).all(axis=0)]
    found = combine(scores, rule)
    assert np.allclose(np.exp(found.log_proba).sum(axis=1), 1)
    with mp.workdps(60):
        for point, label in enumerate(found.labels):
            exact = exact_scores(scores[:, point].tolist(), rule, None, [1, 1, 1])
            assert exact[label] == max(exact)


@pytest.mark.parametrize("rule", RULES)
def test_a_view_without_data_or_weight_abstains(rule):
    scores = np.random.default_rng(2).standard_normal((3, 50, 4))
    gappy, priors = scores.copy(), [0.1, 0.2, 0.3, 0.4]
    gappy[1] = np.nan
    expected = combine(scores[[0, 2]], rule, priors)
    for found in (combine(gappy, rule, priors), combine(scores, rule, priors, [1, 0, 1])):
        assert (found.labels == expected.labels).all()
        np.testing.assert_allclose(found.log_proba, expected.log_proba, atol=1e-12)
    assert combine(np.full((2, 1, 4), np.nan), rule, priors).labels[0] == 3


def test_the_prior_term_undoes_a_prior_counted_twice():
    scores = logs([0.7, 0.3], [0.6, 0.4])
    assert (combine(scores).labels[0], combine(scores, priors=[0.8, 0.2]).labels[0]) == (0, 1)


@pytest.mark.parametrize("rule", ["product", "sum"])
def test_a_weight_of_zero_leaves_the_other_view(rule):
    found = combine(logs([0.7, 0.3], [0, 1]), rule, [0.8, 0.2], [1, 0])
    np.testing.assert_allclose(np.exp(found.log_proba), [[0.7, 0.3]])


def test_the_input_is_left_alone_and_may_be_empty():
    scores = np.random.default_rng(0).standard_normal((1, 1, 3))
    before = scores.copy()
    combine(scores)
    assert (scores == before).all()
    assert combine(np.empty((2, 0, 3))).log_proba.shape == (0, 3)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((np.zeros((2, 3)),), "shape"),
        ((np.zeros((2, 1, 2)), "prodcut"), "product"),
        ((np.zeros((2, 1, 2)), "sum", [1, 1, 1]), "priors"),
        ((np.zeros((2, 1, 2)), "sum", None, [1, -1]), "weights"),
        (([[[np.nan, 0]]],), "NaN"),
    ],
)
def test_bad_input_is_named(arguments, words):
    with pytest.raises(ClassifuseError, match=words):
        combine(*arguments)


def test_saturated_near_ties_in_the_sum_respect_each_rows_weights():
    """The whole parts are 3 against 3, so only the remainders can decide."""
    random, weights = np.random.default_rng(0), [1, 2, 3]
    scores = np.array([[0, -50, -50], [0, -50, -50], [-50, 0, -50]])[:, None] + random.standard_normal((3, 60, 3))
    scores = np.vstack([scores, np.full((1, 60, 3), np.nan)])
    scores[3, 0] = [0, 0, 0]  # so that the weights differ from row to row
    found = combine(scores, "sum", weights=[*weights, 1])
    with mp.workdps(60):
        expected = [np.argmax(exact_scores(scores[:3, row].tolist(), "sum", None, weights)) for row in range(60)]
    assert found.labels.tolist() == expected and set(expected) == {0, 1}


def test_a_view_that_cannot_choose_splits_its_vote_and_the_product_only_breaks_ties():
    found = combine(logs([0.45, 0.45, 0.1], [0.3, 0.3, 0.4], [0.3, 0.3, 0.4]), "vote")
    np.testing.assert_allclose(np.exp(found.log_proba[0]), [1 / 6, 1 / 6, 2 / 3])
    assert found.labels[0] == 2


def test_the_sums_prior_term_never_picks_a_class_whose_prior_is_zero():
    assert combine(logs([0.6, 0.3, 0.1], [0.6, 0.3, 0.1]), "sum", priors=[0, 0.5, 0.5]).labels[0] == 1


def test_the_product_breaks_a_tied_vote_only_among_the_tied():
    assert combine(logs([0.59, 0.01, 0.4], [0.02, 0.58, 0.4]), "vote").labels[0] == 0


@pytest.mark.parametrize("rule", RULES)
def test_rows_with_their_own_weights_are_each_combined_as_if_alone(rule):
    random = np.random.default_rng(0)
    scores, weights = 40 * random.standard_normal((3, 40, 3)), random.integers(0, 3, (3, 40))
    weights[:, 0] = 0
    found = combine(scores, rule, [5, 3, 2], weights)
    for row in range(40):
        alone = combine(scores[:, [row]], rule, [0.5, 0.3, 0.2], weights[:, row])
        assert found.labels[row] == alone.labels[0]
        np.testing.assert_allclose(np.exp(found.log_proba[row]), np.exp(alone.log_proba[0]), atol=1e-12)


def test_the_product_never_picks_a_class_whose_prior_is_zero():
    found = combine(logs([0.6, 0.3, 0.1], [0.6, 0.3, 0.1]), priors=[0, 1, 1])
    np.testing.assert_allclose(np.exp(found.log_proba[0]), [0, 0.9, 0.1])
