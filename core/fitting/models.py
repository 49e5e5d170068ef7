"""From a scene to its fitted model."""

from msgspec.structs import replace

from ..models.classifiers.catalogue import classifier_kind, roughened
from ..models.fit import FittedModel, fit_model
from ..models.specification import Specification
from ..models.training import TrainingSet
from ..scene.recipe import Recipe
from ..scene.recipes import classifiers_of, specification_of, uses_truth
from ..scene.sampling import training, truth
from ..scene.scene import Scene
from .cache import cache_for

SAMPLES, TRUTH = "samples", "truth"  # the parts of the cache for what is fitted to each


def training_set(scene: Scene) -> TrainingSet:
    return TrainingSet(training(scene), cache_for(scene).within(SAMPLES))


def fit_recipe(scene: Scene, recipe: Recipe, rows: TrainingSet) -> FittedModel:
    """Fit to `rows`, or to the true blobs if the recipe asks for them."""
    if uses_truth(scene, recipe):
        rows = TrainingSet(truth(scene), cache_for(scene).within(TRUTH))
    return fit_model(specification_of(scene, recipe), rows)


def fit_key(scene: Scene, recipe: Recipe) -> tuple[str, Specification]:
    """All that a fit depends on, besides the data."""
    return TRUTH if uses_truth(scene, recipe) else SAMPLES, specification_of(scene, recipe)


def fitted(scene: Scene, recipe: Recipe) -> FittedModel:
    """The recipe fitted to the scene's samples. Recolouring, renaming classes and zooming never refit."""
    part, specification = fit_key(scene, recipe)  # it is kept where `fit_model` looks for the model inside a threshold
    return cache_for(scene).within(part).get(specification, lambda: fit_recipe(scene, recipe, training_set(scene)))


def roughly_fitted(scene: Scene, recipe: Recipe) -> FittedModel:
    """With fewer trees or epochs, for a first picture."""
    views = tuple(replace(view, classifier=view.classifier and roughened(view.classifier)) for view in scene.views)
    return fitted(replace(scene, views=views), replace(recipe, classifier=roughened(recipe.classifier)))


def rows_in_model(scene: Scene) -> str:
    """A warning if the scene's fitted model holds imported rows, which anyone who has its file could read."""
    if not scene.private or scene.points is None:
        return ""
    kinds = map(classifier_kind, classifiers_of(scene, scene.recipe))
    if holder := next((kind for kind in kinds if kind.keeps_rows), None):
        return f"This model holds training rows, as “{holder.title}” may need them. Anyone with the file can read them."
    if 1 in scene.points.classes.row_counts.values():
        return "This model holds a training row, as the mean of a class of one. Anyone with the file can read it."
    return ""
