"""Trees, and ensembles of them that threads can share.

Fits, and a forest's predictions, take turns: they swap the process's warning filters, which two threads would corrupt.
"""

from threading import Lock
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.pipeline import Pipeline
from threadpoolctl import ThreadpoolController

from ...base.blas import MANY_VALUES

_TURN = Lock()
_POOLS = ThreadpoolController()


class ScaledTree(Pipeline):
    """A scaler and a tree. scikit-learn's checks would take ten times as long as a thousand predictions."""

    def predict_proba(self, X: Any, **params: Any) -> Any:
        (_, scaler), (_, tree) = self.steps
        rows = np.ascontiguousarray((np.asarray(X) - scaler.mean_) / scaler.scale_, np.float32)
        return tree.tree_.predict(rows)


class Forest(RandomForestClassifier):
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        with _TURN:
            return super().fit(X, y, sample_weight)

    def predict_proba(self, X: Any) -> Any:
        with _TURN:
            return super().predict_proba(X)


class Boosting(HistGradientBoostingClassifier):
    """On few values it keeps to one thread. OpenMP's threads spin, which is ruinous while another core is busy."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        with _TURN, _POOLS.limit(limits=1 if X.size < MANY_VALUES else None, user_api="openmp"):
            return super().fit(X, y, sample_weight)

    def predict_proba(self, X: Any) -> Any:
        with _POOLS.limit(limits=1, user_api="openmp"):
            return super().predict_proba(X)
