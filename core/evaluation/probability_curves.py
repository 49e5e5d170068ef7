"""Judging probabilities on held-out rows: ROC, precision and recall, reliability, and error against rejection."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from ..base.jobs import checkpoint
from ..models.fit import Prediction
from ..models.model import pick
from ..models.threshold import class_odds
from ..scene.recipe import Recipe
from ..scene.recipes import titles_of
from ..scene.scene import Scene
from ..tables.writing import rows_csv
from .auc import from_the_top, roc_rates
from .chances import Chances
from .held_out import split_predictions
from .protocol import Protocol, make_split, plan

MOST_POINTS = 500  # of a curve; the areas are worked out from all of them
BINS = 10


@dataclass(frozen=True, eq=False)
class Trace:
    """Points of a curve, each with the threshold that gives it. For reliability, each with its number of rows."""

    x: Array
    y: Array
    at: Array

    def thinned(self) -> Trace:
        """With points evenly spaced along its length."""
        if len(self.x) <= MOST_POINTS:
            return self
        length = np.cumsum(np.abs(np.diff(self.x, prepend=self.x[0])) + np.abs(np.diff(self.y, prepend=self.y[0])))
        kept = np.union1d(length.searchsorted(np.linspace(0, length[-1], MOST_POINTS - 1)), [len(length) - 1])
        return Trace(self.x[kept], self.y[kept], self.at[kept])


@dataclass(frozen=True, eq=False)
class MethodCurves:
    recipe: Recipe
    title: str
    roc: Trace  # the true against the false positive rate, at thresholds in log-odds
    precision: Trace  # against recall, likewise
    reliability: Trace  # how often against how sure
    rejection: Trace  # the error on the rest against the rejected share, at reject thresholds
    auc: float
    average_precision: float
    calibration_error: float
    operating: tuple[float, float]  # the false and the true positive rate of its own decisions


@dataclass(frozen=True, eq=False)
class ProbabilityCurves:
    protocol: Protocol
    class_name: str
    binary: bool  # reliability is then that of the class in question, and otherwise of the most probable one
    methods: list[MethodCurves]
    failures: list[tuple[str, str]]  # title and reason

    def describe(self) -> str:
        return f"“{self.class_name}” against the rest. {self.protocol.describe()}."

    def as_csv(self) -> bytes:
        rows: list[list[object]] = [["method", "curve", "x", "y", "threshold", "rows", "protocol"]]
        for method in self.methods:
            traces = {"roc": method.roc, "precision-recall": method.precision, "rejection": method.rejection}
            for name, trace in {**traces, "reliability": method.reliability}.items():
                at = np.exp(-np.logaddexp(0, -trace.at)) if name in ("roc", "precision-recall") else trace.at
                for x, y, value in zip(trace.x.round(6).tolist(), trace.y.round(6).tolist(), at.tolist()):
                    ends = ["", int(value)] if name == "reliability" else [value, ""]
                    rows.append([method.title, name, x, y, *ends, self.describe()])
        return rows_csv(rows)


def _between(odds: Array) -> Array:
    """Thresholds above, between and below some falling log-odds, so that rounding cannot move a row across one."""
    finite = odds[np.isfinite(odds)]
    odds = odds.clip(finite.min(initial=0) - 2, finite.max(initial=0) + 2)
    return np.concatenate([[odds[0] + 1], (odds[1:] + odds[:-1]) / 2, [odds[-1] - 1]])


def _reliability(sureness: Array, happened: Array) -> tuple[Trace, float]:
    """In bins of equal width, and the mean gap from the diagonal."""
    bins = np.minimum((sureness * BINS).astype(int), BINS - 1)
    counts = np.bincount(bins)
    x, y = (np.bincount(bins, values)[counts > 0] / counts[counts > 0] for values in (sureness, happened))
    return Trace(x, y, counts[counts > 0]), float(np.abs(x - y) @ counts[counts > 0] / len(bins))


@dataclass(frozen=True, eq=False)
class _Answers:
    """One method's, for each tested row. In a design, the truth is each class's chance, and not the one drawn."""

    odds: Array  # of the class in question
    confidence: Array  # the largest probability
    taken: Array  # whether it chose the class in question
    positive: Array  # whether the row is of that class
    likeliest_right: Array
    chosen_right: Array

    @classmethod
    def of(cls, prediction: Prediction, truth: Array, label: int, position: int) -> _Answers:
        """`truth` is (classes, n)."""
        log_proba, chosen = prediction.log_proba[label].T, prediction.labels[:, label]
        return cls(
            odds=class_odds(log_proba, position),
            confidence=np.exp(log_proba.max(axis=0)),
            taken=chosen == position,
            positive=truth[position].astype(float),
            likeliest_right=pick(truth, log_proba.argmax(axis=0)),
            chosen_right=pick(truth, chosen),
        )


def _curves(recipe: Recipe, title: str, found: _Answers, binary: bool) -> MethodCurves:
    odds, n_taken, n_true = from_the_top(found.odds, found.positive)
    thresholds = _between(odds)
    roc = Trace(*roc_rates(n_taken, n_true), thresholds)
    precision = Trace(roc.y[1:], n_true / n_taken, thresholds[1:])

    if binary:
        reliability, gap = _reliability(np.exp(-np.logaddexp(0, -found.odds)), found.positive)
    else:
        reliability, gap = _reliability(found.confidence, found.likeliest_right)
    levels, n_kept, n_wrong = (part[::-1] for part in from_the_top(found.confidence, 1.0 - found.chosen_right))
    rejection = Trace(1 - n_kept / len(found.odds), n_wrong / n_kept, np.append(0, levels[1:]))

    false_rate, true_rate = (np.average(found.taken, weights=own) for own in (1 - found.positive, found.positive))
    return MethodCurves(
        recipe,
        title,
        roc.thinned(),
        precision.thinned(),
        reliability,
        rejection.thinned(),
        auc=float(np.trapezoid(roc.y, roc.x)),
        average_precision=float(np.diff(roc.y) @ precision.y),
        calibration_error=gap,
        operating=(float(false_rate), float(true_rate)),
    )


def probability_curves(scene: Scene, recipes: Sequence[Recipe]) -> ProbabilityCurves:
    """For the class in question, on the rows that the Scores panel tests. The first recipe must be able to fit."""
    focus, protocol = scene.in_question, plan(scene, repeats=1)
    position, name, size = scene.position_of(focus), scene.name_of(focus), scene.sizes[focus.label]
    truths, answers = [], [list[_Answers | str]() for _ in recipes]
    for index in range(protocol.n_splits):
        checkpoint("Testing", index / protocol.n_splits)
        split = make_split(scene, protocol, index)
        truths.append(split.test.y[:, focus.label])
        if size < 2:
            break
        chances = Chances.of_split(scene, split)
        truth = chances.by_label[focus.label] if chances else truths[-1] == np.arange(size)[:, None]
        for own, found in zip(answers, split_predictions([(scene, recipe) for recipe in recipes], split)):
            own.append(found if isinstance(found, str) else _Answers.of(found, truth, focus.label, position))
    positive = np.concatenate(truths) == position
    if positive.all() or not positive.any():
        raise ClassifuseError(f"The curves need tested rows both of “{name}” and of another class.")

    binary, methods, failures = size == 2, list[MethodCurves](), []
    for recipe, title, parts in zip(recipes, titles_of(scene, recipes), answers):
        if problem := next((part for part in parts if isinstance(part, str)), None):
            if not methods:
                raise ClassifuseError(problem)
            failures.append((title, problem))
            continue
        pooled = _Answers(*map(np.concatenate, zip(*(vars(part).values() for part in parts))))
        methods.append(_curves(recipe, title, pooled, binary))
    return ProbabilityCurves(protocol, name, binary, methods, failures)
