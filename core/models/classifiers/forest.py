"""A random forest that threads can share."""

from threading import Lock
from typing import Any

from sklearn.ensemble import RandomForestClassifier


class Forest(RandomForestClassifier):
    """Forests take turns: each call swaps the process's warning filters, which two threads would corrupt."""

    _turn = Lock()

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        with self._turn:
            return super().fit(X, y, sample_weight)

    def predict_proba(self, X: Any) -> Any:
        with self._turn:
            return super().predict_proba(X)
