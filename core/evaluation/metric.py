"""What a study ranks by, and the priors with which its methods decide for that very measure."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from ..base.params import Param
from ..models.data import Data
from ..models.fit import Prediction
from ..scene.label import Label
from ..scene.sampling import held_out_mask, samples, training
from ..scene.scene import Scene
from .auc import expected_areas, placements
from .chances import Chances
from .tally import LEAST_PROBABILITY, Tally, row_losses

SKEW = 3  # a table is skewed when one class is this many times as common as another
ENOUGH_ROWS = 10  # a recall measured on fewer is mostly noise
FEWEST_ROWS = 5  # the second commonest class is tested with as few as this, or nothing could be balanced


RANKED_BY = Param(
    "metric",
    "Rank by",
    "auto",
    "Automatic is accuracy, or balanced accuracy on a skewed table. AUC and log loss judge the probabilities.",
    options={
        "auto": "Automatic",
        "accuracy": "Accuracy",
        "balanced_accuracy": "Balanced accuracy",
        "auc": "AUC",
        "log_loss": "Log loss",
    },
)


@dataclass(frozen=True, eq=False)
class Metric:
    """A weighted mean of each label's recalls, or its AUC or log loss, averaged over the labels."""

    name: Literal["accuracy", "balanced_accuracy", "weighted_accuracy", "auc", "log_loss"] = "accuracy"
    class_weights: tuple[Array, ...] = ()  # for each label, summing to 1; none for plain accuracy
    too_small: tuple[str, ...] = ()  # the classes that have no weight, in words
    skewed: bool = False  # it was chosen because of the skew, and not by the scene's priors

    @property
    def title(self) -> str:
        return "AUC" if self.name == "auc" else self.name.replace("_", " ")

    @property
    def sign(self) -> int:
        """−1 if less is better."""
        return -1 if self.name == "log_loss" else 1

    @property
    def widest(self) -> float:
        """The most by which two scores can differ."""
        return -math.log(LEAST_PROBABILITY) if self.name == "log_loss" else 1.0

    @property
    def counts_hits(self) -> bool:
        return self.name not in ("auc", "log_loss")

    def judge(
        self, prediction: Prediction, truth: Array, reject: float = 0.0, chances: Chances | None = None
    ) -> tuple[Tally, Array]:
        """The tally, and (n_labels, n) what each row adds to this metric."""
        tally = Tally.expected(prediction, chances, reject) if chances else Tally.of(prediction, truth, reject)
        by_label = zip(prediction.log_proba, truth.T)
        if self.counts_hits:
            return tally, prediction.labels.T == truth.T
        if self.name == "log_loss":
            return tally, np.stack([row_losses(*pair) for pair in by_label])
        areas, merits = zip(*(placements(*pair) for pair in by_label))
        if chances:
            areas = tuple(map(expected_areas, prediction.log_proba, chances.by_label))
        rows = np.array([len(truth) * np.isfinite(own).any() for own in areas])
        means = np.array([np.nanmean(own) if count else 0 for own, count in zip(areas, rows)])
        return dataclasses.replace(tally, areas=np.stack([means * rows, rows])), np.stack(merits)

    def of(self, tally: Tally) -> float:
        if self.name == "log_loss":
            return float(tally.log_loss.mean())
        if self.name == "auc":
            if np.isnan(tally.auc).any():
                raise ClassifuseError("AUC needs two classes among the rows that are tested together. Use fewer folds.")
            return float(tally.auc.mean())
        if not self.class_weights:
            return float(tally.accuracy.mean())
        means = []
        for weights, recalls in zip(self.class_weights, tally.recalls):
            weights = np.where(np.isnan(recalls), 0, weights)  # one fold may lack a class
            means.append(weights @ np.nan_to_num(recalls) / weights.sum() if weights.any() else np.nanmean(recalls))
        return float(np.mean(means))


def tested_rows(scene: Scene) -> Data:
    data, test = samples(scene), held_out_mask(scene)
    return data if test is None else data.take(test)


def _testable(scene: Scene, label: int, tested: Data) -> Array:
    """A mask of the classes with enough rows to test, and with rows left to learn from meanwhile."""
    size, train = scene.sizes[label], training(scene)
    counts = np.bincount(tested.y[:, label], minlength=size)
    counts[np.bincount(train.y[:, label], minlength=size) == 0] = 0
    if tested.groups is not None and held_out_mask(scene) is None:
        classes_of_groups = np.unique(np.column_stack([tested.groups, tested.y[:, label]]), axis=0)[:, 1]
        counts[np.bincount(classes_of_groups, minlength=size) < 2] = 0
    second_largest = np.sort(counts)[-2] if size > 1 else 0
    return np.asarray(counts >= np.clip(second_largest, FEWEST_ROWS, ENOUGH_ROWS))


def _with_equal_priors(label: Label, testable: Array, frequencies: Array) -> Label:
    """A class that is too small to test keeps its own share. With an equal one, it would take its neighbours' rows."""
    if testable[frequencies > 0].all():
        return replace(label, priors="equal")
    priors = np.where(testable, frequencies[testable].mean(), np.maximum(frequencies, 1e-9)).round(9).tolist()
    classes = tuple(replace(class_, prior=prior) for class_, prior in zip(label.classes, priors))
    return replace(label, priors="typed", classes=classes)


def _unweighted(scene: Scene, name: str) -> Metric:
    if name != "auc":
        return Metric("log_loss" if name == "log_loss" else "accuracy")
    tested = tested_rows(scene)
    present = [tested.frequencies(label) > 0 for label in range(len(scene.labels))]
    return Metric("auc", tuple(mask / mask.sum() for mask in present))


def choose_metric(scene: Scene, name: str = "auto") -> tuple[Metric, Scene]:
    """The metric for a scene, and the scene with the priors that suit it.

    Plain accuracy goes with the observed priors. On a skewed table it would reward ignoring the rare classes,
    so there balanced accuracy goes with equal priors. Typed priors weight the recalls. A designed scene's
    proportions are meant, so by default it is ranked by plain accuracy.
    """
    RANKED_BY.checked(name)
    automatic = name == "auto"
    if name in ("accuracy", "auc", "log_loss") or (automatic and scene.designed):
        return _unweighted(scene, name), scene
    tested, everything = tested_rows(scene), samples(scene)
    testable = [_testable(scene, label, tested) for label in range(len(scene.labels))]
    frequencies = [everything.frequencies(label) for label in range(len(scene.labels))]
    shares = [share[mask] for share, mask in zip(frequencies, testable) if mask.any()]
    skewed = any(share.max() >= SKEW * share.min() * (1 - 1e-12) for share in shares)
    kinds = {label.priors for label in scene.labels}
    if automatic and kinds == {"observed"} and not skewed:
        return Metric(), scene

    labels, weights, too_small = [], [], []
    for index, (label, mask) in enumerate(zip(scene.labels, testable)):
        counts = np.bincount(tested.y[:, index], minlength=len(mask))
        if mask.sum() < 2:
            mask = counts > 0
        wanted = np.where(mask, (automatic and label.class_weights) or 1.0, 0)
        weights.append(wanted / wanted.sum())
        too_small += [f"“{label.names[slot]}”" for slot in np.flatnonzero(~mask & (counts > 0))]
        labels.append(_with_equal_priors(label, mask, frequencies[index]) if label.priors == "observed" else label)
    balanced = all(np.ptp(share[share > 0]) < 1e-9 for share in weights)
    metric = Metric(
        "balanced_accuracy" if balanced else "weighted_accuracy",
        tuple(weights),
        tuple(too_small),
        skewed=automatic and skewed and "observed" in kinds,
    )
    return metric, replace(scene, labels=tuple(labels))
