"""Saying beforehand that a job will take many minutes or gigabytes."""

import math
from collections.abc import Hashable, Sequence

from ..base.limits import FIT_BYTES
from ..models.classifiers.catalogue import classifier_kind
from ..models.classifiers.effort import Effort, classifier_effort
from ..models.fit import expert_views
from ..models.registry import method_of
from ..models.specification import Choice
from ..models.training import INNER_FOLDS
from ..scene.recipe import Recipe
from ..scene.recipes import n_occupied, specification_of
from ..scene.scene import Scene

LONG_SECONDS = 120
LARGE_BYTES = 2e9


def _fits(scene: Scene, recipe: Recipe) -> dict[Hashable, Effort]:
    """Each classifier that a recipe fits, under a key that is the same wherever that fit is shared."""
    specification, method, n = specification_of(scene, recipe), method_of(recipe.method), scene.n_samples
    if len(scene.labels) > 1:
        if method.name in ("majority", "bayes"):
            return {}
        choice = recipe.classifier if method.uses_classifier else Choice("lda")
        n_classes = min(math.prod(scene.sizes), n_occupied(scene))
        return {(method.name, choice): classifier_effort(choice, n, len(scene.features), n_classes)}

    fits: dict[Hashable, Effort] = {}
    for view in expert_views(specification):
        choice, shape = specification.classifier_of(view), (len(view.features), scene.sizes[0])
        fits[view.features, choice] = classifier_effort(choice, n, *shape)
        if method.holds_out and not classifier_kind(choice).holds_out:
            inner = classifier_effort(choice, n - n // INNER_FOLDS, *shape)
            fits[view.features, choice, "inner folds"] = Effort(INNER_FOLDS * inner.seconds)
    return fits


def effort_of(scene: Scene, recipes: Sequence[Recipe], n_splits: int = 1) -> Effort:
    """For fitting the recipes to each of so many sets of rows."""
    fits = {key: effort for recipe in recipes for key, effort in _fits(scene, recipe).items()}
    return sum((effort for effort in fits.values() if effort.memory <= FIT_BYTES.most), Effort()).repeated(n_splits)


def time_in_words(seconds: float) -> str:
    if seconds > 7200:
        return f"{seconds / 3600:,.0f} hours"
    return f"{seconds / 60:.0f} minutes" if seconds >= 90 else "a minute"


def effort_warning(scene: Scene, recipes: Sequence[Recipe], n_splits: int = 1) -> str:
    """Empty for a job of ordinary size."""
    effort, needs = effort_of(scene, recipes, n_splits), []
    if effort.seconds >= LONG_SECONDS:
        needs.append(time_in_words(effort.seconds))
    if effort.memory >= LARGE_BYTES:
        needs.append(f"{effort.memory / 1e9:.0f} GB of memory")
    return f"This may take about {' and '.join(needs)}." if needs else ""
