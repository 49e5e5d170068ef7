"""The best and the least that a method can do, for any number of labels."""

from dataclasses import replace

import numpy as np

from ..base.arrays import Array
from ..base.limits import LABELS
from ..base.logspace import log_sum_by
from .classifiers.base import Constant, FittedClassifier
from .classifiers.gaussian import Gaussian
from .complementary.baselines import Joint, Separated
from .complementary.methods import decision_param
from .data import Data
from .method import Method
from .model import Model
from .query import Query
from .specification import Specification
from .training import TrainingSet

REFERENCES = "Best and least possible"


class Mixture(FittedClassifier):
    """The true density of each cell, which may own several blobs."""

    def __init__(self, truth: Data) -> None:
        self.blobs = Gaussian("full").fit(truth.relabelled(np.arange(len(truth)), len(truth)))
        self.owners, self.priors = truth.cells[1], truth.by_cell().priors()

    def posterior(self, query: Query) -> Array:
        scores = self.blobs.posterior(query)
        if len(scores) == len(self.priors):
            return np.asarray(scores[self.owners.argsort()])
        return log_sum_by(scores, self.owners, len(self.priors))


def _bayes(training: TrainingSet, specification: Specification) -> Model:
    truth, by_pair = training.data, specification.method.params["decision"] == "pair"
    return Joint(Mixture(replace(truth, prior_factors=None)), truth.cells[0], truth.sizes, by_pair)


def _majority(training: TrainingSet, specification: Specification) -> Model:
    data = training.data
    return Separated([Constant(data.frequencies(label)) for label in range(len(data.sizes))])


REFERENCE_METHODS = (
    Method(
        "bayes",
        "Bayes optimum",
        "Knows the true blobs, so no method can do better on average.",
        "πₖ p(x | k)",
        REFERENCES,
        _bayes,
        (replace(decision_param("marginals"), applies=lambda values: values.get("n_labels", 2) > 1),),
        (1, LABELS.most),
        uses_classifier=False,
        needs_truth=True,
    ),
    Method(
        "majority",
        "Majority class",
        "Ignores the features and always picks the commonest class.",
        "πₖ",
        REFERENCES,
        _majority,
        (),
        (1, LABELS.most),
        uses_classifier=False,
    ),
)
