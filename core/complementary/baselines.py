"""The naive methods of the paper's section 1.2, and Tenenbaum and Freeman's bilinear model."""

import numpy as np

from ..classifiers.base import Classifier, Scorer
from ..classifiers.gaussian import Linear
from ..classifiers.moments import moments
from ..data import Data
from ..logspace import Array, softmax
from ..model import Expert, Model, Step, Verdict, read_joint
from ..query import Query
from .experts import fit_experts


class Joint(Model):
    """Any classifier of whole cells. `by_pair` picks the best cell, and not each label's best class."""

    def __init__(self, scorer: Scorer, cells: Array, sizes: tuple[int, ...], by_pair: bool) -> None:
        self.scorer, self.cells, self.sizes, self.by_pair = scorer, cells, sizes, by_pair

    def decide(self, query: Query) -> list[Verdict]:
        return read_joint(self.scorer.posterior(query), self.cells, self.sizes, self.by_pair)

    def steps(self, query: Query) -> list[Step]:
        if len(self.sizes) != 2:
            return []
        table = np.zeros(self.sizes)
        table[tuple(self.cells.T)] = softmax(self.scorer.posterior(query))[:, 0]
        return [Step("Each pair of {0} and {1}", 1, table, 0)]


class Separated(Model):
    def __init__(self, scorers: list[Scorer]) -> None:
        self.scorers = scorers

    def decide(self, query: Query) -> list[Verdict]:
        return [Verdict.of(scorer.posterior(query)) for scorer in self.scorers]


class Hierarchical(Model):
    """The winner of the first label picks the expert for the second."""

    def __init__(self, data: Data, classifier: Classifier, first: int) -> None:
        self.first, self.size = first, data.sizes[1 - first]
        self.scorer = classifier.fit(data.label(first))
        self.hints = np.unique(data.y[:, first])
        self.specialists = fit_experts(data, 1 - first, classifier, "independent")

    def decide(self, query: Query) -> list[Verdict]:
        lead = Verdict.of(self.scorer.posterior(query))
        scores = np.empty((self.size, query.n))
        for hint, expert in zip(self.hints, self.specialists):
            points = np.flatnonzero(lead.labels == hint)
            if len(points):
                scores[:, points] = expert(Query(query.coords.take(points, axis=1), query.plane))
        return [Verdict.of(scores), lead] if self.first else [lead, Verdict.of(scores)]

    def experts(self, label: int) -> list[Expert]:
        return [] if label == self.first else list(self.specialists)


def fit_bilinear(data: Data, rank: int) -> Scorer:
    """Cell means stacked as an (S·d) × C matrix and cut to a rank, then Gaussian classification.

    The means are centred and whitened first, so that units do not matter. Empty cells are filled in
    by repeating the cut.
    """
    by_cell, (s, c) = data.by_cell(), data.cells[0].T
    found = moments(by_cell, "pooled")
    centre, whitener = found.shares @ found.means, found.whitener()
    white = (found.means - centre) @ whitener.T
    stack = np.zeros((data.sizes[0], len(whitener), data.sizes[1]))
    for _ in range(1 if len(s) == np.prod(data.sizes) else 30):
        stack[s, :, c] = white
        left, values, right = np.linalg.svd(stack.reshape(-1, data.sizes[1]), full_matrices=False)
        stack = ((left[:, :rank] * values[:rank]) @ right[:rank]).reshape(stack.shape)
    return Linear(found.classes, stack[s, :, c], whitener, centre, by_cell.priors())
