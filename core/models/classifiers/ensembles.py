"""Ensembles of trees that threads can share.

They take turns: each call swaps the process's warning filters, which two threads would corrupt.
"""

from threading import Lock
from typing import Any

from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from threadpoolctl import ThreadpoolController

_TURN = Lock()
_POOLS = ThreadpoolController()
MANY_VALUES = 1_000_000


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
