"""A scene's samples and predictions, as CSV."""

import numpy as np

from ..base.arrays import Array
from ..fitting.models import fitted
from ..scene.sampling import held_out_mask, samples
from ..scene.scene import Scene
from ..tables.writing import Columns, columns_csv, text_column


def _sample_columns(scene: Scene) -> tuple[Columns, Array]:
    data = samples(scene)
    columns = [(label.name, text_column(label.names, classes)) for label, classes in zip(scene.labels, data.y.T)]
    columns += [(feature.name, values) for feature, values in zip(scene.features, data.x.T)]
    if scene.points and data.groups is not None:
        columns.append((scene.points.group_name or "group", data.groups))
    if (test := held_out_mask(scene)) is not None:
        columns.append(("split", text_column(["train", "test"], test.astype(int))))
    return columns, data.x


def _prediction_columns(scene: Scene, x: Array, prefix: str) -> Columns:
    found = fitted(scene, scene.recipe).predict(x, probabilities=True)
    columns = [
        (prefix + label.name, text_column(label.names, chosen)) for label, chosen in zip(scene.labels, found.labels.T)
    ]
    for label, log_proba in zip(scene.labels, found.log_proba):
        columns += [(f"P({label.name}={name})", np.exp(values)) for name, values in zip(label.names, log_proba.T)]
    return [*columns, ("tied", found.tied.any(axis=1).astype(int))]


def samples_csv(scene: Scene) -> bytes:
    return columns_csv(_sample_columns(scene)[0])


def sample_predictions_csv(scene: Scene) -> bytes:
    """The scene's samples beside its method's predictions for them. Training rows flatter a method."""
    columns, x = _sample_columns(scene)
    return columns_csv(columns + _prediction_columns(scene, x, "predicted "))


def predictions_csv(scene: Scene, x: Array) -> bytes:
    """One line for each row of `x`, in order."""
    return columns_csv(_prediction_columns(scene, x, ""))
