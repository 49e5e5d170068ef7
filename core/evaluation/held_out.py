"""Predictions for rows that a model was not fitted to. Every score is worked out from these."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from ..base.jobs import checkpoint, quietly
from ..fitting.models import fit_key, fit_recipe
from ..models.fit import FittedModel, Prediction, predict_together
from ..scene.contents import keep_points
from ..scene.recipe import Recipe
from ..scene.sampling import held_out_mask
from ..scene.scene import Scene
from .protocol import Split, cross_validation, make_split, plan

Entry = tuple[Scene, Recipe]  # scenes in one study have the same samples, and may differ in their views

BATCH_VALUES = 16_000_000  # of probabilities, for the methods that are predicted together


def split_predictions(entries: Sequence[Entry], split: Split) -> Iterator[Prediction | str]:
    """For each entry, its probabilities for each of the split's test rows, or why there are none."""
    size = BATCH_VALUES // (len(split.test) * sum(split.test.sizes)) + 1
    for start in range(0, len(entries), size):
        yield from _predict_batch(entries[start : start + size], split)


@quietly()
def _predict_batch(entries: Sequence[Entry], split: Split) -> list[Prediction | str]:
    keys: list[Hashable] = [fit_key(scene, recipe) for scene, recipe in entries]
    found: dict[Hashable, Prediction | str] = {}
    models: dict[Hashable, FittedModel] = {}
    for key, (scene, recipe) in zip(keys, entries):
        checkpoint()
        if kept := split.test_cache.find(key):
            found[key] = kept
            continue
        try:
            models[key] = fit_recipe(scene, recipe, split.training)
        except ClassifuseError as error:
            found[key] = str(error)
    for key, prediction in zip(models, _predict(list(models.values()), split)):
        found[key] = prediction
        if isinstance(prediction, Prediction):
            split.test_cache.keep(key, prediction)
    return [found[key] for key in keys]


def _predict(models: list[FittedModel], split: Split) -> Sequence[Prediction | str]:
    if not models:
        return []
    try:
        return predict_together(models, split.test.x, True, split.test_cache)
    except ClassifuseError as error:
        if len(models) == 1:
            return [str(error)]
    return [_predict([model], split)[0] for model in models]  # one that fails must not stop the others


def held_out_predictions(scene: Scene) -> tuple[Prediction, Array]:
    """For every sample, the scene's method fitted without it, and the fold that it was in.

    A scene's own test rows have the fold −1. Its training rows are cross-validated among themselves.
    """
    n, test = scene.n_samples, held_out_mask(scene)
    shape = (n, len(scene.sizes))
    result = Prediction(np.empty(shape, np.intp), np.empty(shape, bool), [np.empty((n, size)) for size in scene.sizes])
    fold = np.full(n, -1)

    def fill(rows: Array, within: Scene, split: Split) -> None:
        (found,) = split_predictions([(within, scene.recipe)], split)
        if isinstance(found, str):
            raise ClassifuseError(found)
        result.labels[rows], result.tied[rows] = found.labels, found.tied
        for table, part in zip(result.log_proba, found.log_proba):
            table[rows] = part

    training_rows, training_scene = np.arange(n), scene
    if test is not None:
        fill(np.flatnonzero(test), scene, make_split(scene, plan(scene), 0))
        training_rows, training_scene = np.flatnonzero(~test), keep_points(scene, ~test[n - scene.n_points :])
    protocol = cross_validation(training_scene)
    for number in range(protocol.folds):
        checkpoint("Predicting", number / protocol.folds)
        split = make_split(training_scene, protocol, number)
        fold[training_rows[split.rows]] = number
        fill(training_rows[split.rows], training_scene, split)
    return result, fold
