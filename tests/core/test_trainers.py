"""Each classifier that comes from scikit-learn is given its parameters."""

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from classifuse import BuiltIn, FusionClassifier

MACHINE = make_pipeline(StandardScaler(), SVC(C=5, gamma=1.5))
Y = np.arange(60) % 3
X = np.random.default_rng(0).standard_normal((60, 2)) * [1, 50] + Y[:, None]


def fitted(name, **params):
    return FusionClassifier(BuiltIn(name, params), [[0, 1]]).fit(X, Y)


@pytest.mark.parametrize(
    ("name", "params", "oracle"),
    [
        ("logistic", {}, LogisticRegression()),
        ("knn", {"k": 7}, KNeighborsClassifier(7)),
        ("svm", {"c": 5.0, "gamma": 3.0}, CalibratedClassifierCV(MACHINE, cv=3, ensemble=False)),
        ("tree", {"depth": 3, "leaf": 8}, DecisionTreeClassifier(max_depth=3, min_samples_leaf=8, random_state=0)),
        ("tree", {"depth": 2, "leaf": 1}, DecisionTreeClassifier(max_depth=2, random_state=0)),
        ("forest", {"trees": 12, "depth": 2}, RandomForestClassifier(12, max_depth=2, random_state=0)),
    ],
)
def test_it_matches_scikit_learn_on_standardised_features(name, params, oracle):
    expected = oracle.fit(scale(X), Y).predict_proba(scale(X))
    np.testing.assert_allclose(fitted(name, **params).predict_proba(X), expected, atol=1e-5)


def test_a_small_c_flattens_logistic_regression():
    assert np.ptp(fitted("logistic", c=0.001).predict_proba(X)) < 0.1


def test_the_network_has_its_units_and_is_the_same_every_time():
    one, other = (fitted("mlp", units=7, epochs=5) for _ in range(2))
    assert one.estimators_[0][-1].coefs_[0].shape == (2, 7)
    assert (one.predict_proba(X) == other.predict_proba(X)).all()
