"""Crossing methods with classifiers, in the same way for the window and for every command."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from ..models.classifiers.catalogue import is_given, resolved_classifier
from ..models.registry import method_of
from ..models.specification import Choice, with_params
from ..scene.recipe import Recipe
from ..scene.recipes import default_method, switched_classifier
from ..scene.scene import Scene
from ..scene.structure import without_view_classifiers


class Lineup(NamedTuple):
    scene: Scene  # the one that the recipes are meant for
    recipes: list[Recipe]


def classifier_for(scene: Scene, name: str, /, **params: Any) -> Choice:
    """A classifier by name. The parameters not given stay as the scene has them, as far as they apply."""
    own = scene.recipe.classifier
    return resolved_classifier(with_params(own if name == own.name else switched_classifier(own, name), params))


def own_method(scene: Scene, classifiers: Sequence[Choice]) -> Recipe:
    """The scene's recipe. If classifiers are asked for and its method takes none, the papers' method instead."""
    if classifiers and not method_of(scene.recipe.method).uses_classifier:
        return replace(scene.recipe, method=default_method(len(scene.labels)))
    return scene.recipe


def cross(scene: Scene, methods: Sequence[Recipe], classifiers: Sequence[Choice]) -> Lineup:
    """Every method with every classifier, which then serves in every view. With none, the scene's own stay."""
    recipes = list(methods)
    if classifiers:
        scene = without_view_classifiers(scene, keep_given=all(map(is_given, classifiers)))
        recipes = [
            replace(recipe, classifier=classifier if method_of(recipe.method).uses_classifier else classifiers[0])
            for classifier in classifiers
            for recipe in methods
        ]
    return Lineup(replace(scene, recipe=recipes[0]), list(dict.fromkeys(recipes)))
