"""From a scene to its fitted model."""

from ..models.fit import FittedModel, fit_model
from ..models.training import TrainingSet
from ..scene.recipes import specification_of, uses_truth
from ..scene.sampling import training, truth
from ..scene.scene import Recipe, Scene
from .cache import cache_for


def training_set(scene: Scene) -> TrainingSet:
    return TrainingSet(training(scene), cache_for(scene).within("samples"))


def fit_recipe(scene: Scene, recipe: Recipe, rows: TrainingSet) -> FittedModel:
    """Fit to `rows`, or to the true blobs if the recipe asks for them."""
    if uses_truth(scene, recipe):
        rows = TrainingSet(truth(scene), cache_for(scene).within("truth"))
    return fit_model(specification_of(scene, recipe), rows)


def fitted(scene: Scene, recipe: Recipe) -> FittedModel:
    """The recipe fitted to the scene's samples. Recolouring, renaming classes and zooming never refit."""
    key = (specification_of(scene, recipe), uses_truth(scene, recipe))
    return cache_for(scene).get(key, lambda: fit_recipe(scene, recipe, training_set(scene)))
