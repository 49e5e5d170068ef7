"""Thresholds on the probabilities: to decide for one class, or to decide for none."""

import numpy as np

from ..base.arrays import Array
from ..base.logspace import log_sum
from .classifiers.base import FittedClassifier
from .model import Decision, Exchange, Expert, Model, WorkedStep, leader
from .query import Query
from .specification import Threshold


def class_odds(log_scores: Array, position: int) -> Array:
    """(n,) log(p / (1 − p)) for one class, from (classes, n). Unlike p, it keeps its digits at both ends."""
    return np.asarray(log_scores[position] - log_sum(np.delete(log_scores, position, axis=0)))


def doubtful(log_proba: Array, reject: float) -> Array:
    """(n,) true where no class is as probable as the reject threshold."""
    return np.asarray(np.exp(log_proba.max(axis=0)) < reject)


class Thresholded(Model):
    """The probabilities stay the inner model's."""

    def __init__(self, model: Model, threshold: Threshold) -> None:
        self.model, self.threshold = model, threshold

    def decide(self, query: Query) -> list[Decision]:
        decisions, threshold = self.model.decide(query), self.threshold
        own = decisions[threshold.label]
        chosen = class_odds(own.log_proba, threshold.position) >= threshold.log_odds
        others = own.log_proba.copy()
        others[threshold.position] = -np.inf
        runner_up, level = leader(others)
        displaced = own.labels == threshold.position
        labels = np.where(chosen, threshold.position, np.where(displaced, runner_up, own.labels))
        tied = ~chosen & level & (displaced | own.tied)
        decisions[threshold.label] = Decision(labels.astype(own.labels.dtype), tied, lambda: own.log_proba)
        return decisions

    def classifiers(self) -> list[FittedClassifier]:
        return self.model.classifiers()

    def steps(self, query: Query) -> list[WorkedStep]:
        return self.model.steps(query)

    def experts(self, label: int) -> list[Expert]:
        return self.model.experts(label)

    def hint_classes(self, label: int) -> list[int]:
        return self.model.hint_classes(label)

    def exchange(self, query: Query) -> Exchange | None:
        return self.model.exchange(query)

    def exponents(self) -> list[tuple[str, float]]:
        return self.model.exponents()

    def inconsistency(self, query: Query) -> Array | None:
        return self.model.inconsistency(query)
