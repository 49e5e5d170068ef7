"""Taking a scene's model away, as an estimator or a saved pipeline."""

import io
from typing import Any

import joblib
import numpy as np
import pandas
from sklearn.pipeline import Pipeline

from ..fitting.models import fitted
from ..scene.recipes import specification_of
from ..scene.sampling import training, truth
from ..scene.scene import Scene
from .classifiers import SpecifiedClassifier
from .columns import ColumnsByName


def scene_estimator(scene: Scene) -> SpecifiedClassifier:
    """An unfitted estimator for a scene's method.

    Parameters
    ----------
    scene : Scene
        As from `load_scene`.

    Returns
    -------
    SpecifiedClassifier
        Fit it to `training_rows(scene)`, or to other rows with the same columns and classes.
    """
    return SpecifiedClassifier(specification_of(scene, scene.recipe), [list(label.names) for label in scene.labels])


def training_rows(scene: Scene, true_parameters: bool = False) -> tuple[Any, ...]:
    """A scene's training samples, as the arguments of an estimator's `fit`.

    Parameters
    ----------
    scene : Scene
        As from `load_scene`.
    true_parameters : bool, default=False
        Give the blobs themselves, as the arguments of `fit_gaussians`.

    Returns
    -------
    X : pandas.DataFrame
    y : ndarray of shape (n,) or (n, n_labels)
        The classes' names.
    *rest : ndarray
        The groups, if the scene has any; or the blobs' covariances and counts.
    """
    data = truth(scene) if true_parameters else training(scene)
    y = np.column_stack([np.array(label.names, object)[classes] for label, classes in zip(scene.labels, data.y.T)])
    groups = None if data.groups is None else pandas.Series(data.groups, dtype="category")  # plainly not weights
    rest = (data.covariances, data.counts) if true_parameters else (groups,)
    x = pandas.DataFrame(data.x, columns=[feature.name for feature in scene.features])
    return x, y[:, 0] if y.shape[1] == 1 else y, *(part for part in rest if part is not None)


def scene_pipeline(scene: Scene) -> Pipeline:
    """A scene's model, fitted.

    Parameters
    ----------
    scene : Scene
        As from `load_scene`.

    Returns
    -------
    sklearn.pipeline.Pipeline
        It takes a data frame of raw rows, and matches its columns by name.
    """
    model = scene_estimator(scene).adopt(fitted(scene, scene.recipe))
    return Pipeline([("columns", ColumnsByName(scene.features, scene.id_name)), ("model", model)])


def model_file(scene: Scene) -> bytes:
    """The fitted pipeline, for `joblib.load`."""
    stream = io.BytesIO()
    joblib.dump(scene_pipeline(scene), stream)
    return stream.getvalue()
