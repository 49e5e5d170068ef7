"""A user's estimator gets the user's data, and counts as it would alone."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from classifuse import ClassifuseError, ComplementaryClassifier, FusionClassifier, combine


def frame(n=600, share=0.5, shifts=(1.5, -0.5, 1, 1)):
    random = np.random.default_rng(0)
    y = (random.random(n) < share).astype(int)
    return pd.DataFrame(random.standard_normal((n, 4)) + np.outer(y, shifts), columns=list("abcd")), y


X, Y = frame()


@pytest.mark.parametrize(
    "expert", [LogisticRegression(class_weight="balanced"), LinearDiscriminantAnalysis(priors=[0.5, 0.5])]
)
def test_class_weights_inside_the_experts_count_once(expert):
    x, y = frame(4000, 0.1, (1, 1, 1, 1))
    ours = FusionClassifier(expert).fit(x, y).predict_proba(x)
    assert np.abs(ours - expert.fit(x, y).predict_proba(x)).mean() < 0.02
    assert (ours.argmax(axis=1) == y).mean() > 0.83


def test_a_fitted_model_gets_its_columns_by_name():
    model = LogisticRegression().fit(X[["a", "b"]], Y)
    ours = FusionClassifier(FrozenEstimator(model), [["b", "a"]]).fit(X, Y)
    np.testing.assert_allclose(ours.predict_proba(X), model.predict_proba(X[["a", "b"]]))
    with pytest.raises(ClassifuseError, match="needs the columns"):
        FusionClassifier(FrozenEstimator(model), [["a", "c"]]).fit(X, Y).predict(X)


def test_a_pipeline_that_uses_gaps_sees_them_and_one_that_cannot_has_them_filled():
    x = X[["b"]].assign(e=np.where((np.arange(len(Y)) % 20 > 0) == Y, np.nan, X["b"][::-1]))
    for columns in (["b", "e"], ["e"]):
        alone = make_pipeline(SimpleImputer(add_indicator=True), LogisticRegression()).fit(x[columns], Y)
        ours = FusionClassifier(alone, [columns]).fit(x, Y)
        np.testing.assert_allclose(ours.predict_proba(x), alone.predict_proba(x[columns]))
    filled = x.fillna(x.mean())
    expected = LogisticRegression().fit(filled, Y).predict_proba(filled)
    np.testing.assert_allclose(FusionClassifier(LogisticRegression(), [[0, 1]]).fit(x, Y).predict_proba(x), expected)


@pytest.mark.parametrize("rule", ["product", "stacking"])
def test_text_reaches_a_pipeline_that_encodes_it(rule):
    x = X.assign(colour=np.where((np.arange(len(Y)) % 20 > 0) == Y, "red", "blue"))
    encoder = make_pipeline(make_column_transformer((OneHotEncoder(), ["colour"])), LogisticRegression())
    assert FusionClassifier([encoder, "lda"], [["colour"], ["b"]], rule).fit(x, Y).score(x, Y) > 0.93
    with pytest.raises(ClassifuseError, match="“colour” holds text"):
        FusionClassifier([encoder, "lda"], [["colour"], ["b", "colour"]], rule).fit(x, Y)


class Silent(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, X):
        return np.full((len(X), len(self.classes_)), np.nan)


@pytest.mark.parametrize("rule", ["product", "sum", "max", "min", "median", "vote"])
def test_a_member_that_answers_nan_abstains(rule):
    without = FusionClassifier("lda", [["a"], ["b"], ["c"]], rule).fit(X, Y)
    ours = FusionClassifier(["lda", Silent(), "lda", "lda"], [["a"], ["d"], ["b"], ["c"]], rule).fit(X, Y)
    np.testing.assert_allclose(ours.predict_proba(X), without.predict_proba(X))


def test_combine_matches_frames_by_index_and_column():
    random = np.random.default_rng(0)
    one, other = (pd.DataFrame(random.dirichlet([1] * 3, 20), list("abcdefghijklmnopqrst"), list("xyz")) for _ in "12")
    shuffled = other.sample(frac=1, random_state=0)[list("zxy")]
    np.testing.assert_array_equal(
        combine([np.log(one), np.log(shuffled)]).labels, (one * other).to_numpy().argmax(axis=1)
    )
    with pytest.raises(ClassifuseError):
        combine([one, other.rename(columns={"x": "w"})])


@pytest.mark.parametrize(
    "estimator", ["lda", "qda", "diagonal", "knn", "logistic", LogisticRegression(), KNeighborsClassifier()]
)
def test_whole_weights_are_repeated_rows(estimator):
    weights = np.random.default_rng(0).integers(0, 4, len(Y))
    rows, model = np.repeat(np.arange(len(Y)), weights), FusionClassifier(estimator, [[0, 1], [2, 3]])
    expected = model.fit(X.iloc[rows], Y[rows]).predict_proba(X)
    np.testing.assert_allclose(model.fit(X, Y, sample_weight=weights).predict_proba(X), expected, atol=1e-3)


def test_weights_reach_the_methods_for_several_labels():
    y, weights = np.column_stack([Y, X["d"] > 0]), np.random.default_rng(0).integers(0, 4, len(Y))
    rows = np.repeat(np.arange(len(Y)), weights)
    expected = ComplementaryClassifier().fit(X.iloc[rows], y[rows]).predict_proba(X)
    np.testing.assert_allclose(ComplementaryClassifier().fit(X, y, sample_weight=weights).predict_proba(X), expected)


@pytest.mark.parametrize("weights", [np.linspace(0.5, 2, len(Y)), np.where(Y, 9, 1), np.arange(len(Y)) % 4 + 1])
def test_weights_in_third_place_are_not_taken_for_groups(weights):
    with pytest.raises(ClassifuseError, match="sample_weight="):
        FusionClassifier().fit(X, Y, weights)


def test_groups_may_come_third_or_by_name():
    model, groups = FusionClassifier(rule="stacking"), np.arange(len(Y)) // 30
    named = model.fit(X, Y, groups=groups).predict_proba(X)
    assert (model.fit(X, Y, groups).predict_proba(X) == named).all()
    assert (model.fit(X, Y).predict_proba(X) != named).any()


def test_a_grid_search_reaches_into_a_list_of_estimators():
    experts = [LogisticRegression(), KNeighborsClassifier()]
    grid = {"estimator__0__tol": [1e9, 1e-4], "estimator__1__n_neighbors": [99]}
    search = GridSearchCV(FusionClassifier(experts, [["a", "c"], ["b"]]), grid, cv=3).fit(X, Y)
    first, second = search.best_estimator_.estimators_
    assert (first.tol, second.n_neighbors, experts[1].n_neighbors) == (1e-4, 99, 5)


def test_the_sum_is_the_plain_mean_unless_the_prior_term_is_asked_for():
    alone = np.array([FusionClassifier(views=[[view]]).fit(X, Y).predict_proba(X) for view in range(4)])
    np.testing.assert_allclose(FusionClassifier(rule="sum").fit(X, Y).predict_proba(X), alone.mean(axis=0))
    assert (FusionClassifier(rule="sum", prior=True).fit(X, Y).predict_proba(X) == 0).mean() > 0.1


def test_stacking_is_not_thrown_by_the_exact_zeros_of_forests():
    random, y = np.random.default_rng(0), np.arange(1500) % 12
    x = random.standard_normal((12, 6))[y] * 1.3 + random.standard_normal((1500, 6))
    forest, views = RandomForestClassifier(20, random_state=0), [[0, 1], [2, 3], [4, 5]]
    product, stacking = (
        FusionClassifier(forest, views, rule).fit(x[:360], y[:360]).score(x[360:], y[360:])
        for rule in ("product", "stacking")
    )
    assert stacking > product - 0.03


def test_listed_class_weights_count_once_and_give_way_to_priors_that_are_asked_for():
    weighted = LogisticRegression(class_weight={1: 5})
    ours = FusionClassifier(weighted).fit(X, Y).predict_proba(X)
    assert np.abs(ours - weighted.fit(X, Y).predict_proba(X)).mean() < 0.03
    ours, plain = (FusionClassifier(each, priors="equal").fit(X, Y) for each in (weighted, LogisticRegression()))
    assert np.abs(ours.predict_proba(X) - plain.predict_proba(X)).mean() < 0.03


def test_gaps_that_come_only_in_new_rows_reach_an_estimator_that_takes_them():
    new = X[["a", "b"]].assign(a=np.nan)
    zeroing = make_pipeline(SimpleImputer(strategy="constant", fill_value=9), LogisticRegression())
    for estimator, seen in ((zeroing, new), (LogisticRegression(), new.fillna(X.mean()))):
        ours = FusionClassifier(estimator, [[0, 1]]).fit(X[["a", "b"]], Y).predict_proba(new)
        np.testing.assert_allclose(ours, estimator.fit(X[["a", "b"]], Y).predict_proba(seen))


def test_a_model_fitted_on_a_frame_takes_an_array_in_its_own_order():
    model = LogisticRegression().fit(X, Y)
    ours = FusionClassifier(FrozenEstimator(model), [range(4)]).fit(X.to_numpy(), Y)
    np.testing.assert_allclose(ours.predict_proba(X.to_numpy()), model.predict_proba(X))


def test_a_hint_expert_gets_its_gaps_filled():
    x, y = X.assign(a=X["a"].where(np.arange(len(X)) % 9 > 0)), np.column_stack([Y, X["d"] > 0])
    model = ComplementaryClassifier(LinearDiscriminantAnalysis(), "hint")
    expected = model.fit(x.fillna(x.mean()), y).predict_proba(x.fillna(x.mean()))
    np.testing.assert_allclose(model.fit(x, y).predict_proba(x), expected, atol=1e-9)


def test_combine_matches_a_series_of_priors_by_name():
    scores = [pd.DataFrame(np.log([[0.7, 0.3]]), columns=["x", "y"])] * 2
    assert combine(scores, priors=pd.Series({"y": 0.1, "x": 0.9})).labels[0] == 1


def test_a_stacker_sees_a_zero_as_half_the_least_probability_that_its_expert_gives():
    model = FusionClassifier(KNeighborsClassifier(4), [["a"], ["b"]], "stacking").fit(X, Y)
    assert model.model_.model.zeros == pytest.approx([np.log(1 / 8)] * 2)


def test_fractional_weights_reach_every_step_that_takes_them():
    weights = np.random.default_rng(0).uniform(0.1, 3, len(Y))
    weights /= weights.mean()
    scaled = StandardScaler().fit_transform(X, sample_weight=weights)
    for estimator, seen in ((LogisticRegression(), X), (make_pipeline(StandardScaler(), LogisticRegression()), scaled)):
        ours = FusionClassifier(estimator, [range(4)]).fit(X, Y, sample_weight=weights).predict_proba(X)
        np.testing.assert_allclose(ours, LogisticRegression().fit(seen, Y, weights).predict_proba(seen), atol=1e-6)


def test_one_reweighted_expert_among_plain_ones_reweights_the_product_once():
    x, y = frame(4000, 0.1, (1, 1, 1, 1))
    plain, balanced = LogisticRegression(), LogisticRegression(class_weight="balanced")
    alike, mixed = (
        FusionClassifier([first, plain, plain, plain]).fit(x, y).predict_log_proba(x) @ [-1, 1]
        for first in (plain, balanced)
    )
    np.testing.assert_allclose(mixed - alike, np.log(9), atol=0.25)


def test_a_view_abstains_both_where_it_has_no_data_and_where_it_answers_nan():
    x = X.assign(d=X["d"].where(np.arange(len(X)) % 2 > 0))
    ours = FusionClassifier(["lda", Silent()], [["a"], ["d"]], "median").fit(x, Y).predict_proba(x)
    np.testing.assert_allclose(ours, FusionClassifier("lda", [["a"]]).fit(x, Y).predict_proba(x))


@pytest.mark.parametrize("rule", ["product", "sum", "max"])
def test_a_row_on_which_every_view_abstains_gets_the_priors_and_the_others_are_unmoved(rule):
    model, new = FusionClassifier(rule=rule, priors=[0.2, 0.8]).fit(X, Y), X[:3].copy()
    new.iloc[0] = np.nan
    np.testing.assert_allclose(model.predict_proba(new), [[0.2, 0.8], *model.predict_proba(X[1:3])])
