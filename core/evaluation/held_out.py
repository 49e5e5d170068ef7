"""Predictions for rows that a model was not fitted to. Every score is worked out from these."""

from collections.abc import Hashable, Iterator, Sequence

from ..base.errors import ClassifuseError
from ..base.jobs import checkpoint, quietly
from ..fitting.models import fit_recipe
from ..models.fit import FittedModel, Prediction, predict_together
from ..scene.recipes import specification_of, uses_truth
from ..scene.scene import Recipe, Scene
from .protocol import Split

Entry = tuple[Scene, Recipe]  # scenes in one study have the same samples, and may differ in their views

BATCH_VALUES = 16_000_000  # of probabilities, for the methods that are predicted together


def split_predictions(entries: Sequence[Entry], split: Split) -> Iterator[Prediction | str]:
    """For each entry, its probabilities for each of the split's test rows, or why there are none."""
    size = BATCH_VALUES // (len(split.test) * sum(split.test.sizes)) + 1
    for start in range(0, len(entries), size):
        yield from _predict_batch(entries[start : start + size], split)


@quietly()
def _predict_batch(entries: Sequence[Entry], split: Split) -> list[Prediction | str]:
    keys: list[Hashable] = [(specification_of(scene, recipe), uses_truth(scene, recipe)) for scene, recipe in entries]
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
