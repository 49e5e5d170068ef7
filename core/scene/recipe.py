"""A method with its settings, as a scene holds it."""

import math

import numpy as np

from ..base.values import Frozen
from ..models.classifiers.catalogue import classifier_choice
from ..models.specification import Choice


class Focus(Frozen, frozen=True):
    """The class in question, which is set against all the others."""

    label: int
    class_id: int


class OperatingPoint(Frozen, frozen=True):
    """A class is chosen where its log-odds reach a threshold, and nowhere else."""

    focus: Focus
    log_odds: float

    @property
    def probability(self) -> float:
        return math.exp(-np.logaddexp(0, -self.log_odds))

    @staticmethod
    def log_odds_of(probability: float) -> float:
        """Finite at a probability of 1 too."""
        return math.log(probability) - math.log(max(1 - probability, 1e-16))


class Recipe(Frozen, frozen=True):
    """A method with everything that can be set about it."""

    method: Choice
    classifier: Choice = classifier_choice("lda")
    true_parameters: bool = False
    operating_point: OperatingPoint | None = None
