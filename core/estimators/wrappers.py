"""The `estimator` argument: nothing, a name, a built-in classifier or any scikit-learn classifier."""

from typing import Any

from sklearn.base import BaseEstimator

from ..models.classifiers.catalogue import classifier_choice
from ..models.specification import Choice, EstimatorChoice


class BuiltIn(BaseEstimator):
    """One of the window's classifiers with its parameters, to pass as an `estimator`.

    Parameters
    ----------
    name : str, default="lda"
        A built-in or registered classifier.
    params : dict, optional
        Such as `{"dimensions": 1}`.
    """

    def __init__(self, name: str = "lda", params: dict[str, Any] | None = None) -> None:
        self.name = name
        self.params = params


def as_choice(estimator: Any) -> Choice:
    if estimator is None:
        return classifier_choice("lda")
    if isinstance(estimator, str):
        return classifier_choice(estimator)
    if isinstance(estimator, BuiltIn):
        return classifier_choice(estimator.name, **(estimator.params or {}))
    return EstimatorChoice(type(estimator).__name__, estimator=estimator)
