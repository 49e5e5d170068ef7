"""The scikit-learn classifiers on offer, each made safe for the few rows that one expert may get."""

from threading import Lock
from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from ..jobs import checkpoint
from ..logspace import Array


def logistic(x: Any, y: Array, c: float) -> Any:
    learner = LogisticRegression(max_iter=2000)
    # scikit-learn 1.10 replaces C by alpha, but Python 3.11 stops at 1.9.
    learner.set_params(**{"alpha": 1 / c} if "alpha" in learner.get_params() else {"C": c})
    return make_pipeline(StandardScaler(), learner).fit(x, y)


def knn(x: Any, y: Array, k: int) -> Any:
    return make_pipeline(StandardScaler(), KNeighborsClassifier(min(k, len(y)))).fit(x, y)


def svm(x: Any, y: Array, c: float, gamma: float) -> Any:
    machine = make_pipeline(StandardScaler(), SVC(C=c, gamma=gamma / x.shape[1]))
    rarest = np.unique(y, return_counts=True)[1].min()
    if rarest > 1:
        return CalibratedClassifierCV(machine, cv=min(rarest, 3), ensemble=False).fit(x, y)
    everything = np.arange(len(y))  # a class of one cannot be held out
    return CalibratedClassifierCV(FrozenEstimator(machine.fit(x, y)), cv=[(everything, everything)]).fit(x, y)


def tree(x: Any, y: Array, depth: int, leaf: int) -> Any:
    # Trees split in float32, so standardising protects features with a large offset.
    learner = DecisionTreeClassifier(max_depth=depth or None, min_samples_leaf=leaf, random_state=0)
    return make_pipeline(StandardScaler(), learner).fit(x, y)


class _Forest(RandomForestClassifier):
    """Forests take turns: each call swaps the process's warning filters, which two threads would corrupt."""

    _turn = Lock()

    def fit(self, X: Any, y: Any) -> Any:
        with self._turn:
            return super().fit(X, y)

    def predict_proba(self, X: Any) -> Any:
        with self._turn:
            return super().predict_proba(X)


def forest(x: Any, y: Array, trees: int, depth: int) -> Any:
    scaler = StandardScaler()
    rows = scaler.fit_transform(x)
    learner = _Forest(max_depth=depth or None, random_state=0, warm_start=True)
    for grown in range(0, trees, 10):
        checkpoint("Growing trees", grown / trees)
        learner.set_params(n_estimators=min(grown + 10, trees)).fit(rows, y)
    return make_pipeline(scaler, learner)


def mlp(x: Any, y: Array, units: int, epochs: int) -> Any:
    scaler = StandardScaler()
    rows, classes = scaler.fit_transform(x), np.unique(y)
    random = np.random.RandomState(0)
    learner = MLPClassifier((units,), learning_rate_init=0.02, alpha=0.01, random_state=random)
    for epoch in range(epochs):
        checkpoint("Training the network", epoch / epochs)
        learner.partial_fit(rows, y, classes=classes)
    return make_pipeline(scaler, learner)
