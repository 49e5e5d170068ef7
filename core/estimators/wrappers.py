"""The `estimator` argument: nothing, a name, a built-in classifier or any scikit-learn classifier."""

from typing import Any

from sklearn.base import BaseEstimator

from ..classifiers.base import Classifier
from ..classifiers.blackbox import BlackBox
from ..classifiers.catalogue import make_classifier


class BuiltIn(BaseEstimator):
    """Names one of the window's classifiers, with its parameters: `BuiltIn("lda", {"dimensions": 1})`."""

    def __init__(self, name: str = "lda", params: dict[str, Any] | None = None) -> None:
        self.name = name
        self.params = params


def as_classifier(estimator: Any) -> Classifier:
    if estimator is None or isinstance(estimator, str):
        return make_classifier(estimator or "lda", {})
    if isinstance(estimator, BuiltIn):
        return make_classifier(estimator.name, estimator.params or {})
    return BlackBox.of(estimator)
