"""A classifier that was fitted elsewhere, with its rows, as a scene and a model that can be drawn."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pandas

from ..base.arrays import Array
from ..base.blocks import Block, IntBlock
from ..base.errors import ClassifuseError
from ..base.limits import CLASSES, check_shape
from ..base.logspace import log
from ..models.classifiers.base import FittedClassifier
from ..models.fit import FittedModel
from ..models.model import Decision, Model
from ..models.query import Query
from ..models.registry import method_choice
from ..models.specification import View
from ..scene.parting import with_first_picture
from ..scene.recipe import Recipe
from ..scene.scene import Feature, Points, Scene
from ..scene.settings import Layers
from ..scene.structure import make_labels
from ..scene.validation import validated

JITTER = "Jitter, which the model does not see"
CHUNK_VALUES = 1_000_000


def _as_frame(values: Any, prefix: str) -> Any:
    if isinstance(values, pandas.DataFrame):
        return values
    if isinstance(values, pandas.Series):
        return values.to_frame(prefix if values.name is None else values.name)
    array = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
    if array.ndim not in (1, 2):
        raise ClassifuseError(f"{prefix} must be a table, but has the shape {array.shape}.")
    frame = pandas.DataFrame(array).infer_objects()
    return frame.add_prefix(prefix) if array.ndim == 2 else frame.set_axis([prefix], axis=1)


@dataclass(frozen=True, eq=False)
class _Input:
    """One of the model's columns, and the features that stand for it."""

    cells: Any  # a series
    features: slice
    levels: Any  # for a column of names: those, with a 0-or-1 feature each

    def restored(self, x: Array, as_seen: bool) -> Any:
        """From (n, d) features. With `as_seen`, a number becomes the nearest one that the column holds."""
        own = x[:, self.features]
        if self.levels is not None:
            return pandas.Series(self.levels.take(np.nan_to_num(own).argmax(axis=1))).where(~np.isnan(own[:, 0]))
        if not as_seen or not len(seen := np.unique(self.cells.dropna())):
            return own[:, 0]
        nearest = seen[((seen[1:] + seen[:-1]) / 2).searchsorted(np.nan_to_num(own[:, 0]))]
        return np.where(np.isnan(own[:, 0]), np.nan, nearest) if np.isnan(own).any() else nearest


class OutsideModel(Model):
    """Its regions are those of the estimator's own `predict`. Probabilities, if it has any, only shade them."""

    def __init__(self, estimator: Any, inputs: list[_Input], classes: list[Any], named: bool) -> None:
        self.estimator, self.inputs, self.classes, self.named = estimator, inputs, classes, named
        self.as_seen = False

    def classifiers(self) -> list[FittedClassifier]:
        return []

    def _table(self, x: Array) -> Any:
        if not self.as_seen and all(own.levels is None for own in self.inputs):
            table = x[:, : len(self.inputs)]
            return pandas.DataFrame(table, columns=[own.cells.name for own in self.inputs]) if self.named else table
        frame = pandas.DataFrame({own.cells.name: own.restored(x, self.as_seen) for own in self.inputs})
        return frame if self.named else frame.to_numpy()

    def decide(self, query: Query) -> list[Decision]:
        x = query.rows() if query.missing is None else np.where(query.missing.T, np.nan, query.rows())
        try:
            chosen = np.asarray(self.estimator.predict(table := self._table(x))).reshape(query.n, -1)
        except ValueError, IndexError:
            if self.as_seen:
                raise
            self.as_seen = True  # a model of counts or categories takes only the kind of value that it was fitted to
            return self.decide(query)
        probabilities = cache(partial(self.estimator.predict_proba, table)) if self.shades else None
        decisions = []
        for label, classes in enumerate(self.classes):
            labels = classes.get_indexer(chosen[:, label])
            if labels.min(initial=0) < 0:
                raise ClassifuseError(f"The model predicts {chosen[labels.argmin(), label]!r}, which is not a class.")
            decisions.append(Decision(labels, np.zeros(query.n, bool), partial(self._log_proba, probabilities)))
        return decisions

    @property
    def shades(self) -> bool:
        return (
            len(self.classes) == 1 and hasattr(self.estimator, "predict_proba") and hasattr(self.estimator, "classes_")
        )

    def _log_proba(self, probabilities: Callable[[], Any] | None) -> Array:
        assert probabilities
        known = np.asarray(probabilities()).T
        result = np.zeros((len(self.classes[0]), known.shape[1]))
        result[self.classes[0].get_indexer(np.ravel(self.estimator.classes_))] = known
        return log(result)


def _features(frame: Any) -> tuple[list[Feature], Array, list[_Input]]:
    features, values, inputs = list[Feature](), list[Array](), []
    for name, cells in frame.items():
        start, levels = len(features), None
        if cells.dtype.kind in "iuf":
            features.append(Feature(str(name)))
            values.append(cells.to_numpy(float, na_value=np.nan))
        else:
            codes, levels = cells.factorize()
            CLASSES.check(len(levels), f"the column “{name}”, which holds names")
            features += [Feature(f"{name}: {level}", str(name), str(level)) for level in levels]
            values += [np.where(codes < 0, np.nan, codes == slot) for slot in range(len(levels))]
        inputs.append(_Input(cells, slice(start, len(features)), levels))
    if len(features) == 1:
        features.append(Feature(JITTER))
        values.append(np.random.RandomState(0).random_sample(len(frame)))
    return features, np.column_stack(values), inputs


def outside_scene(estimator: Any, X: Any, y: Any) -> tuple[Scene, FittedModel]:
    """The scene's own recipe only stands in for the model."""
    if not hasattr(estimator, "predict"):
        raise ClassifuseError(f"With X and y, this needs a fitted classifier, and not {type(estimator).__name__}.")
    frame, truth = _as_frame(X, "x"), _as_frame(y, "class")
    if len(frame) != len(truth) or frame.empty:
        raise ClassifuseError(
            f"X has {len(frame):,} rows and y has {len(truth):,}. They need the same number, above 0."
        )
    if truth.isna().any(axis=None):
        raise ClassifuseError("y has a missing value. Drop such rows first.")
    known = getattr(estimator, "classes_", [[]] * truth.shape[1])
    known = [known] if truth.shape[1] == 1 and np.ndim(known) == 1 else known
    known = [[0, 1]] * truth.shape[1] if np.isscalar(known[0]) else known  # a multi-label model lists its labels
    classes = [
        pandas.Index(np.asarray(cells)).unique().union(own).sort_values()
        for own, (_, cells) in zip(known, truth.items())
    ]
    features, x, inputs = _features(frame)
    check_shape(len(x), len(features), {str(name): len(own) for name, own in zip(truth, classes)})
    labels = make_labels({str(name): list(map(str, own)) for name, own in zip(truth, classes)})
    codes = np.column_stack([own.get_indexer(cells) for own, (_, cells) in zip(classes, truth.items())])
    named = hasattr(estimator, "feature_names_in_") or (frame is X and not hasattr(estimator, "n_features_in_"))
    if hasattr(estimator, "feature_names_in_") and frame is not X:
        inputs = [
            dataclasses.replace(own, cells=own.cells.rename(name))
            for own, name in zip(inputs, estimator.feature_names_in_)
        ]
    model = OutsideModel(estimator, inputs, classes, named)
    scene = Scene(
        tuple(features),
        labels,
        (View(0, "All features", tuple(range(len(features)))),),
        Recipe(method_choice("majority")),
        points=Points(Block(x), IntBlock(codes), imported=True),
        layers=Layers(shading=model.shades, strips=False),
    )
    assert scene.points
    fitted = FittedModel(
        model, scene.points.x.column_means, scene.sizes, CHUNK_VALUES // len(features), thread_safe=False
    )
    return with_first_picture(validated(scene)), fitted
