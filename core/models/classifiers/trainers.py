"""The scikit-learn classifiers on offer, each made safe for the few rows that one expert may get.

scikit-learn takes a second to import, so each function imports what it needs.
"""

from typing import Any

import numpy as np

from ...base.arrays import Array
from ...base.blas import MANY_VALUES, one_blas_thread_if
from ...base.jobs import checkpoint
from .weighting import fit_weighted, resampled


def _standardised(learner: Any) -> Any:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(StandardScaler(), learner)


def logistic(x: Any, y: Array, weights: Array | None, c: float) -> Any:
    from sklearn.linear_model import LogisticRegression

    learner = LogisticRegression(alpha=1 / c, max_iter=2000)
    with one_blas_thread_if(x.size < MANY_VALUES):
        return fit_weighted(_standardised(learner), x, y, weights)


def knn(x: Any, y: Array, weights: Array | None, k: int) -> Any:
    from sklearn.neighbors import KNeighborsClassifier

    x, y = resampled(x, y, weights)

    return _standardised(KNeighborsClassifier(min(k, len(y)))).fit(x, y)


def svm(x: Any, y: Array, weights: Array | None, c: float, gamma: float) -> Any:
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.frozen import FrozenEstimator
    from sklearn.svm import SVC

    x, y = resampled(x, y, weights)
    machine = _standardised(SVC(C=c, gamma=gamma / x.shape[1]))
    rarest = np.unique(y, return_counts=True)[1].min()
    if rarest > 1:
        return CalibratedClassifierCV(machine, cv=min(rarest, 3), ensemble=False).fit(x, y)
    everything = np.arange(len(y))  # a class of one cannot be held out
    return CalibratedClassifierCV(FrozenEstimator(machine.fit(x, y)), cv=[(everything, everything)]).fit(x, y)


def tree(x: Any, y: Array, weights: Array | None, depth: int, leaf: int) -> Any:
    from sklearn.tree import DecisionTreeClassifier

    from .ensembles import ScaledTree

    # Trees split in float32, so standardising protects features with a large offset.
    learner = DecisionTreeClassifier(max_depth=depth or None, min_samples_leaf=leaf, random_state=0)
    return fit_weighted(ScaledTree(_standardised(learner).steps), x, y, weights)


def forest(x: Any, y: Array, weights: Array | None, trees: int, depth: int) -> Any:
    from .ensembles import Forest

    learner = Forest(max_depth=depth or None, random_state=0, warm_start=True)
    pipeline = _standardised(learner)
    rows = pipeline[0].fit_transform(x)
    for grown in range(0, trees, 10):
        checkpoint("Growing trees", grown / trees)
        learner.set_params(n_estimators=min(grown + 10, trees)).fit(rows, y, weights)
    return pipeline


def boosting(x: Any, y: Array, weights: Array | None, rounds: int, depth: int) -> Any:
    from .ensembles import Boosting

    leaf = int(np.clip(len(y) // (4 * len(np.unique(y))), 1, 20))  # the usual 20 would never split a small table
    learner = Boosting(
        max_depth=depth or None,
        min_samples_leaf=leaf,
        l2_regularization=1.0,
        early_stopping=False,
        warm_start=True,
        random_state=0,
    )
    for grown in range(0, rounds, 25):
        checkpoint("Growing trees", grown / rounds)
        learner.set_params(max_iter=min(grown + 25, rounds)).fit(x, y, weights)
    return learner


def mlp(x: Any, y: Array, weights: Array | None, units: int, epochs: int) -> Any:
    from sklearn.neural_network import MLPClassifier

    learner = MLPClassifier((units,), learning_rate_init=0.02, alpha=0.01, random_state=np.random.RandomState(0))
    pipeline = _standardised(learner)
    rows, classes = pipeline[0].fit_transform(x), np.unique(y)
    for epoch in range(epochs):
        checkpoint("Training the network", epoch / epochs)
        learner.partial_fit(rows, y, sample_weight=weights, classes=classes)
    return pipeline
