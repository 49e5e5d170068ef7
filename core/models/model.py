"""What a fitted method is: something that decides, and can show its working."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..base.arrays import Array
from ..base.logspace import NEGLIGIBLE, log_sum_by, normalise, softmax
from .classifiers.base import FittedClassifier
from .query import Query

TIE = 1e-9  # a smaller gap between the two best log-probabilities is a tie


def first_of(best: Array) -> tuple[Array, Array]:
    """From a (classes, n) mask of the best classes: the first of them, and whether there are several."""
    size = len(best)
    kind = np.min_scalar_type(size)
    marks = best.view(np.uint8)
    countdown = np.arange(size, 0, -1, dtype=kind)[:, None]
    return size - (marks * countdown).max(axis=0), marks.sum(axis=0, dtype=kind) > 1


def leader(log_scores: Array) -> tuple[Array, Array]:
    """The winner of each column and whether it is tied. A tie goes to the first class, never to noise."""
    return first_of(log_scores >= log_scores.max(axis=0) - TIE)


@dataclass(frozen=True, eq=False)
class Decision:
    """The decision on one label at n points. Probabilities are worked out only when asked for."""

    labels: Array  # (n,)
    tied: Array  # (n,)
    compute_log_proba: Callable[[], Array]
    compute_log_scores: Callable[[], Array] | None = None  # if they come sooner than the probabilities

    @classmethod
    def of(cls, log_scores: Array) -> Decision:
        return cls(*leader(log_scores), partial(normalise, log_scores), lambda: log_scores)

    @cached_property
    def log_proba(self) -> Array:
        """(classes, n)"""
        return self.compute_log_proba()

    @property
    def log_scores(self) -> Array:
        """(classes, n) for drawing: `log_proba` up to a constant at each point. The negligible ones may be rough."""
        return self.compute_log_scores() if self.compute_log_scores else self.log_proba

    @property
    def confidence(self) -> Array:
        """(n,) the probability of the chosen class, in single precision, whose exponential is far quicker."""
        scores = self.log_scores
        shares = np.exp(np.maximum(scores - scores.max(axis=0), NEGLIGIBLE), dtype=np.float32)
        return np.asarray(pick(shares, self.labels) / shares.sum(axis=0))


def pick(table: Array, rows: Array) -> Array:
    """From each column of a (k, n) table, the entry in the given row."""
    n = table.shape[1]
    return np.asarray(table.ravel().take(rows.astype(np.intp) * n + np.arange(n)))


def read_joint(log_joint: Array, cells: Array, sizes: tuple[int, ...], by_pair: bool) -> list[Decision]:
    """Decisions from log scores (m, n) of m cells: each label's own best class, or the best cell's."""

    def marginal(classes: Array, size: int) -> Callable[[], Array]:
        return lambda: normalise(log_sum_by(log_joint, classes, size))

    decisions = []
    best = log_joint >= log_joint.max(axis=0) - TIE if by_pair else None
    if best is not None:
        first, several = first_of(best)
        for classes, size in zip(cells.T, sizes):
            labels, tied = classes[first], several.copy()
            tied[several] = (best[:, several] & (classes[:, None] != labels[several])).any(axis=0)
            decisions.append(Decision(labels, tied, marginal(classes, size)))
        return decisions
    joint = softmax(log_joint)
    for classes, size in zip(cells.T, sizes):
        shares = (classes == np.arange(size)[:, None]) @ joint
        decisions.append(Decision(*first_of(shares >= shares.max(axis=0) * (1 - TIE)), marginal(classes, size)))
    return decisions


@dataclass(frozen=True)
class WorkedStep:
    """One table of a worked decision. Its columns are the classes of a label.

    If its rows are those of another label, each column is a distribution over them.
    """

    title: str
    label: int
    values: Array  # (rows, classes)
    rows: tuple[str, ...] | int  # names, or the label whose classes name the rows
    logs: Array | None = None  # of the values, where those may underflow

    @classmethod
    def of_logs(cls, title: str, label: int, logs: Array, rows: tuple[str, ...] | int) -> WorkedStep:
        return cls(title, label, np.exp(logs), rows, logs)


@dataclass(frozen=True, eq=False)
class Exchange:
    """The hints that two labels' experts trade at one point."""

    matrices: list[Array]  # P and Q: (own classes, hints), each column summing to 1
    guesses: list[Array]  # p and q: (rounds + 2, classes), from the blank guess on, and last the equilibrium
    round: int  # the one that decides; 0 for the equilibrium


Expert = Callable[[Query], Array]  # log scores (classes, n) of one part of a model


class Model(ABC):
    """A fitted method. The fill, the probe, scores, exports and estimators all call `decide`."""

    @abstractmethod
    def decide(self, query: Query) -> list[Decision]:
        """One decision for each label."""

    @abstractmethod
    def classifiers(self) -> list[FittedClassifier]:
        """The fitted classifiers that it is made of."""

    def steps(self, query: Query) -> list[WorkedStep]:
        """The intermediate numbers at the query's first point."""
        return []

    def experts(self, label: int) -> list[Expert]:
        """The classifiers whose opinions on this label are combined."""
        return []

    def hint_classes(self, label: int) -> list[int]:
        """For each of `experts`, the class of the other label that it takes as its hint, if there is just one."""
        return []

    def exchange(self, query: Query) -> Exchange | None:
        """At the query's first point, for a chain of two labels."""
        return None

    def exponents(self) -> list[tuple[str, float]]:
        """Each expert's name and exponent, for methods that learn them."""
        return []

    def inconsistency(self, query: Query) -> Array | None:
        """(n,) how far the experts are from any one joint model, for methods that have such experts."""
        return None
