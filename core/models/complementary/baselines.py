"""The naive methods of the paper's section 1.2, and Tenenbaum and Freeman's bilinear model."""

import numpy as np

from ...base.arrays import Array
from ...base.cache import UNCACHED
from ...base.logspace import normalise
from ..classifiers.base import FittedClassifier
from ..classifiers.gaussian import Linear
from ..classifiers.moments import moments
from ..data import Data
from ..model import Decision, Expert, Model, WorkedStep, read_joint
from ..query import Query
from ..specification import Specification
from ..training import TrainingSet
from .experts import fit_experts


class Joint(Model):
    """Any classifier of whole cells. `by_pair` picks the best cell, and not each label's best class."""

    def __init__(self, fitted: FittedClassifier, cells: Array, sizes: tuple[int, ...], by_pair: bool) -> None:
        self.fitted, self.cells, self.sizes, self.by_pair = fitted, cells, sizes, by_pair

    def decide(self, query: Query) -> list[Decision]:
        scores = self.fitted.posterior(query)
        if self.sizes == (len(scores),):  # the cells are the classes
            return [Decision.of(scores)]
        return read_joint(scores, self.cells, self.sizes, self.by_pair)

    def classifiers(self) -> list[FittedClassifier]:
        return [self.fitted]

    def steps(self, query: Query) -> list[WorkedStep]:
        if len(self.sizes) != 2:
            return []
        table = np.full(self.sizes, -np.inf)
        table[tuple(self.cells.T)] = normalise(self.fitted.posterior(query))[:, 0]
        return [WorkedStep.of_logs("Each pair of {0} and {1}", 1, table, 0)]


class Separated(Model):
    def __init__(self, by_label: list[FittedClassifier]) -> None:
        self.by_label = by_label

    def decide(self, query: Query) -> list[Decision]:
        return [Decision.of(fitted.posterior(query)) for fitted in self.by_label]

    def classifiers(self) -> list[FittedClassifier]:
        return self.by_label


class Hierarchical(Model):
    """The winner of the first label picks the expert for the second."""

    def __init__(self, training: TrainingSet, specification: Specification) -> None:
        self.first: int = specification.method.params["first"]
        self.size = training.data.sizes[1 - self.first]
        self.fitted = training.fit_label(self.first, specification.classifier)
        self.hints = np.unique(training.data.y[:, self.first])
        self.specialists = fit_experts(training, 1 - self.first, specification.classifier, "independent")

    def classifiers(self) -> list[FittedClassifier]:
        return [self.fitted, *(expert.fitted for expert in self.specialists)]

    def decide(self, query: Query) -> list[Decision]:
        lead = Decision.of(self.fitted.posterior(query))
        scores = np.empty((self.size, query.n))
        for hint, expert in zip(self.hints, self.specialists):
            points = np.flatnonzero(lead.labels == hint)
            if query.cache is not UNCACHED:  # held-out rows: the chain needs this expert's whole report too
                scores[:, points] = expert(query)[:, points]
            elif len(points):
                scores[:, points] = expert(query.at(points))
        return [Decision.of(scores), lead] if self.first else [lead, Decision.of(scores)]

    def experts(self, label: int) -> list[Expert]:
        return [] if label == self.first else list(self.specialists)


def fit_bilinear(data: Data, rank: int, shrink: bool) -> FittedClassifier:
    """Cell means stacked as an (S·d) × C matrix and cut to a rank, then Gaussian classification.

    The means are centred and whitened first, so that units do not matter. Empty cells are filled in
    by repeating the cut.
    """
    by_cell, (s, c) = data.by_cell(), data.cells[0].T
    found = moments(by_cell, "pooled")
    centre, whitener = found.shares @ found.means, found.whitener(shrink)
    white = (found.means - centre) @ whitener.T
    stack = np.zeros((data.sizes[0], len(whitener), data.sizes[1]))
    for _ in range(1 if len(s) == np.prod(data.sizes) else 30):
        stack[s, :, c] = white
        left, values, right = np.linalg.svd(stack.reshape(-1, data.sizes[1]), full_matrices=False)
        stack = ((left[:, :rank] * values[:rank]) @ right[:rank]).reshape(stack.shape)
    return Linear(found.classes, stack[s, :, c], whitener, centre, by_cell.priors())
