"""Crossing methods with classifiers, in the same way for the window and for every command."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from ..models.classifiers.catalogue import classifier_choice
from ..models.registry import method_of
from ..models.specification import Choice
from ..scene.scene import Recipe, Scene
from ..scene.structure import without_view_classifiers


class Lineup(NamedTuple):
    scene: Scene  # the one that the recipes are meant for
    recipes: list[Recipe]


def classifier_for(scene: Scene, name: str, /, **params: Any) -> Choice:
    """A classifier by name. If it is the scene's own, the parameters not given stay as the scene has them."""
    own = scene.recipe.classifier
    return classifier_choice(name, **(own.params | params if name == own.name else params))


def cross(scene: Scene, methods: Sequence[Recipe], classifiers: Sequence[Choice]) -> Lineup:
    """Every method with every classifier, which then serves in every view. With none, the scene's own stay."""
    recipes = list(methods)
    if classifiers:
        scene = without_view_classifiers(scene)
        recipes = [
            replace(recipe, classifier=classifier if method_of(recipe.method).uses_classifier else classifiers[0])
            for classifier in classifiers
            for recipe in methods
        ]
    return Lineup(replace(scene, recipe=recipes[0]), list(dict.fromkeys(recipes)))
