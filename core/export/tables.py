"""A scene's samples and predictions, as CSV."""

import numpy as np

from ..base.arrays import Array
from ..evaluation.held_out import held_out_predictions
from ..fitting.models import fitted
from ..fitting.new_rows import feature_rows, id_column_for
from ..models.fit import Prediction
from ..models.threshold import doubtful
from ..scene.sampling import held_out_mask, samples
from ..scene.scene import Scene
from ..tables.table import Table
from ..tables.writing import Columns, columns_csv, text_column


def _id_column(name: str, ids: Array) -> tuple[str, Array]:
    """`ids` is a row of UTF-8 bytes for each sample."""
    distinct, positions = np.unique(np.ascontiguousarray(ids).view(f"S{ids.shape[1]}").ravel(), return_inverse=True)
    return name, text_column([text.decode(errors="replace") for text in distinct.tolist()], positions)


def _sample_columns(scene: Scene) -> Columns:
    data, points, columns = samples(scene), scene.points, Columns()
    if points and points.ids:
        drawn = scene.n_samples - scene.n_points  # the blobs' samples come first, and have no id
        columns.append(_id_column(points.id_name, np.pad(points.ids.array, ((drawn, 0), (0, 0)))))
    columns += [(label.name, text_column(label.names, classes)) for label, classes in zip(scene.labels, data.y.T)]
    columns += [(feature.name, values) for feature, values in zip(scene.features, data.x.T)]
    if points and data.groups is not None and not (points.ids and points.id_name == points.group_name):
        columns.append((points.group_name or "group", data.groups))
    if (test := held_out_mask(scene)) is not None:
        columns.append(("split", text_column(["train", "test"], test.astype(int))))
    return columns


def _prediction_columns(scene: Scene, found: Prediction, prefix: str) -> Columns:
    columns = [
        (prefix + label.name, text_column(label.names, chosen)) for label, chosen in zip(scene.labels, found.labels.T)
    ]
    for label, log_proba in zip(scene.labels, found.log_proba):
        columns += [(f"P({label.name}={name})", np.exp(values)) for name, values in zip(label.names, log_proba.T)]
    columns.append(("tied", found.tied.any(axis=1).astype(int)))
    if scene.reject:
        rejected = np.any([doubtful(log_proba.T, scene.reject) for log_proba in found.log_proba], axis=0)
        columns.append(("rejected", rejected.astype(int)))
    return columns


def samples_csv(scene: Scene) -> bytes:
    return columns_csv(_sample_columns(scene))


def sample_predictions_csv(scene: Scene) -> bytes:
    """The scene's samples, each with the prediction of a model that was fitted without it."""
    found, fold = held_out_predictions(scene)
    places = [*(f"fold {number + 1}" for number in range(fold.max() + 1)), "the test rows"]
    held_out = ("held out in", text_column(places, fold))
    return columns_csv([*_sample_columns(scene), *_prediction_columns(scene, found, "predicted "), held_out])


def predictions_csv(scene: Scene, table: Table) -> bytes:
    """One line for each of a table's rows, in order, after its id if it has one."""
    found = fitted(scene, scene.recipe).predict(feature_rows(scene.features, table), probabilities=True)
    columns = _prediction_columns(scene, found, "")
    if column := id_column_for(scene, table):
        columns.insert(0, _id_column(column.name, column.encoded()))
    return columns_csv(columns)
