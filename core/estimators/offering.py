"""Offering a user's own estimator among a scene's classifiers."""

import re
from functools import partial
from typing import Any

import numpy as np
import pandas
from msgspec.structs import replace
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.frozen import FrozenEstimator

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from ..models.classifiers.blackbox import innermost
from ..models.classifiers.catalogue import classifier_choice
from ..models.classifiers.weighting import fit_weighted
from ..models.plugins import register_classifier
from ..models.registry import method_choice
from ..scene.recipe import Recipe
from ..scene.scene import Scene
from ..scene.validation import validated


class _OnFeatures(ClassifierMixin, BaseEstimator):
    """Gives an estimator all the features under their names, which a pipeline may pick them by."""

    def __init__(self, estimator: Any, names: list[str]) -> None:
        self.estimator = estimator
        self.names = names

    def _named(self, x: Array) -> Any:
        return pandas.DataFrame(x, columns=self.names) if x.shape[1] == len(self.names) else x

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> _OnFeatures:
        self.fitted_ = fit_weighted(clone(self.estimator), self._named(X), y, sample_weight)
        self.classes_ = self.fitted_.classes_
        return self

    def predict_proba(self, X: Array) -> Array:
        """Without probabilities of its own, they are the softmax of its scores, which keeps its decisions."""
        if hasattr(self.fitted_, "predict_proba"):
            return np.asarray(self.fitted_.predict_proba(self._named(X)))
        if not hasattr(self.fitted_, "decision_function"):
            return np.asarray(self.fitted_.predict(self._named(X))[:, None] == self.classes_, float)
        scores: Array = self.fitted_.decision_function(self._named(X))
        if scores.ndim == 1:
            scores = np.column_stack([np.zeros(len(scores)), scores])
        return np.asarray(softmax(scores, axis=1))


def with_estimator(scene: Scene, estimator: Any) -> Scene:
    """The scene with a copy of the estimator on all its features. It is registered, so that the picker has it."""
    if isinstance(estimator, FrozenEstimator):  # the window refits it to every edit and every fold
        estimator = estimator.estimator
    if not hasattr(estimator, "fit") or not hasattr(estimator, "get_params"):
        raise ClassifuseError(f"The estimator must be a scikit-learn classifier, unlike {type(estimator).__name__}.")
    kind = type(innermost(estimator)).__name__
    name = "your-" + re.sub(r"\W", "", kind).lower()
    factory = partial(_OnFeatures, clone(estimator), [feature.name for feature in scene.features])
    register_classifier(name, factory, title=f"Your {kind}", summary="The estimator that was passed in.")
    method = method_choice("concatenation" if len(scene.labels) == 1 else "separated")
    return validated(replace(scene, recipe=Recipe(method, classifier_choice(name))))
