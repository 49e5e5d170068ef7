"""Recipes: a scene's choice of method and classifier. Making and naming them."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from ..base.limits import CHAIN_STATES
from ..base.params import Param
from ..models.classifiers.catalogue import GAUSSIAN_COST, SHRINKAGE, classifier_choice, classifier_kind, is_given
from ..models.classifiers.class_columns import with_outputs_matched
from ..models.fit import classifiers_in, expert_views, takes_moments
from ..models.method import Method
from ..models.registry import METHODS, method_choice, method_of
from ..models.specification import Choice, Specification, Threshold, with_params
from .recipe import Focus, OperatingPoint, Recipe
from .scene import Scene

BAYES = Recipe(method_choice("bayes"))


def default_method(n_labels: int) -> Choice:
    """The papers' own."""
    return method_choice("product" if n_labels == 1 else "complementary")


def specification_of(scene: Scene, recipe: Recipe) -> Specification:
    """The model that a recipe stands for in a scene. Everything that fits or exports a scene starts here."""
    views = scene.views if len(scene.labels) == 1 else ()
    specification = Specification(recipe.method, recipe.classifier, views, scene.priors)
    if point := recipe.operating_point:
        threshold = Threshold(point.focus.label, scene.position_of(point.focus), point.log_odds)
        specification = replace(specification, threshold=threshold)
    if any(is_given(specification.classifier_of(view)) for view in views):
        names = [feature.name for feature in scene.features]
        specification = with_outputs_matched(specification, names, scene.labels[0].names)
    return specification


def without_operating_point(recipe: Recipe) -> Recipe:
    return replace(recipe, operating_point=None)


def with_threshold(scene: Scene, log_odds: float | None) -> Scene:
    """On the class in question. With None the likeliest class is taken."""
    point = None if log_odds is None else OperatingPoint(scene.in_question, log_odds)
    return replace(scene, recipe=replace(scene.recipe, operating_point=point))


def with_focus(scene: Scene, focus: Focus) -> Scene:
    """A threshold on another class goes, since no control would show it."""
    point = scene.recipe.operating_point
    recipe = scene.recipe if point and point.focus == focus else without_operating_point(scene.recipe)
    return replace(scene, focus=focus, recipe=recipe)


def switched(recipe: Recipe, name: str) -> Recipe:
    """The recipe with another method, keeping the parameters that the two share. A threshold suits only one."""
    old, new = method_of(recipe.method), METHODS.named(name)
    defaults = {(param.name, param.default) for param in old.params}
    kept = {p.name: recipe.method.params[p.name] for p in new.params if (p.name, p.default) in defaults}
    return replace(recipe, method=method_choice(name, **kept), operating_point=None)


def switched_classifier(old: Choice | None, name: str) -> Choice:
    """Another classifier. From one Gaussian to another, the shrinkage stays."""
    new = classifier_choice(name)
    if old and "shrinkage" in old.params and "shrinkage" in new.params:
        return with_params(new, {"shrinkage": old.params["shrinkage"]})
    return new


def applicable(scene: Scene) -> list[Method]:
    methods = [method for method in METHODS.values() if method.takes(len(scene.labels))]
    return [method for method in methods if scene.designed or not method.needs_truth]


def options_of(scene: Scene, param: Param) -> Mapping[Any, str] | None:
    """A parameter's values and the words for them, if it has a list."""
    if param.among == "views":
        return {view.id: view.name for view in scene.views}
    if param.among == "labels":
        return dict(enumerate(label.name for label in scene.labels))
    return param.options


def variants(scene: Scene, base: Recipe) -> list[Recipe]:
    """Every method that applies, with the base recipe's classifier and shared parameters."""
    recipes = []
    for method in applicable(scene):
        recipe = switched(base, method.name)
        varied = next((param for param in method.params if param.name == method.variant), None)
        options = varied and options_of(scene, varied)
        changes = [{varied.name: value} for value in options] if varied and options else [{}]
        recipes += [replace(recipe, method=with_params(recipe.method, change)) for change in changes]
    return recipes


def classifiers_of(scene: Scene, recipe: Recipe) -> list[Choice]:
    return classifiers_in(specification_of(scene, recipe))


def uses_own_classifier(scene: Scene, recipe: Recipe) -> bool:
    """Whether the recipe's classifier makes any difference."""
    return method_of(recipe.method).uses_classifier and recipe.classifier in classifiers_of(scene, recipe)


def other_classifiers(scene: Scene, recipe: Recipe) -> list[str]:
    """Each view and its classifier, in words, unless all that are fitted are the recipe's own."""
    specification, method = specification_of(scene, recipe), method_of(recipe.method)
    views = expert_views(specification) if method.uses_classifier else ()
    choices = [specification.classifier_of(view) for view in views]
    if all(choice == recipe.classifier or is_given(choice) for choice in choices):
        return []
    return [f"{view.name}: {choice.name}" for view, choice in zip(views, choices)]


def can_use_truth(scene: Scene, recipe: Recipe) -> bool:
    return scene.designed and takes_moments(specification_of(scene, recipe))


def uses_truth(scene: Scene, recipe: Recipe) -> bool:
    return METHODS[recipe.method.name].needs_truth or (recipe.true_parameters and can_use_truth(scene, recipe))


def _settings(scene: Scene, params: Iterable[Param], values: Mapping[str, Any], always: str | None) -> list[str]:
    words = []
    for param in params:
        value = values[param.name]
        if param.applies(values) and (value != param.default or param.name == always):
            if options := options_of(scene, param):
                word = options[value] if param.among else (param.phrases or {}).get(value, options[value].lower())
                words.append(f"{word} first" if param.among == "labels" else word)
            elif isinstance(value, bool):
                words.append(param.title.lower() if value else f"no {param.title.lower()}")
            else:
                words.append(f"{param.symbol}={value:g}")
    return words


def probability_text(log_odds: float) -> str:
    """With as many digits as it takes to tell it from 0 and 1."""
    rest = math.exp(-np.logaddexp(0, abs(log_odds)))
    if log_odds < 0:
        return f"{rest:.2g}"
    return f"1 − {rest:.1g}" if rest < 5e-4 else f"{1 - rest:.{2 if rest > 0.05 else 3}f}"


def title_of(scene: Scene, recipe: Recipe) -> str:
    """Such as "Complementary, hint experts, L=1": the method, and whatever is not a default."""
    return titles_of(scene, [recipe])[0]


def titles_of(scene: Scene, recipes: Sequence[Recipe]) -> list[str]:
    """Titles that also name the defaults in which the recipes differ."""
    with_own = [recipe for recipe in recipes if uses_own_classifier(scene, recipe)]
    with_classifier = len({recipe.classifier.name for recipe in with_own}) > 1
    choices = {(r.method.name, r.method.params.get(METHODS[r.method.name].variant or "")) for r in recipes}
    estimated = [recipe for recipe in with_own if not uses_truth(scene, recipe)]
    shrinkages = {recipe.classifier.params.get("shrinkage") for recipe in estimated} - {None}
    siblings, titles = Counter(name for name, _ in choices), []
    for recipe in recipes:
        method, kind = METHODS[recipe.method.name], classifier_kind(recipe.classifier)
        optional = any(param.options for param in method.params if param.name == method.variant)
        always = method.variant if siblings[method.name] > 1 or not optional else None
        words = [method.title, *_settings(scene, method.params, recipe.method.params, always)]
        if uses_own_classifier(scene, recipe):
            if with_classifier:
                words.append(kind.name)
            # Shrinkage is named only where it tells two recipes apart.
            told = [param for param in kind.params if param is not SHRINKAGE or len(shrinkages) > 1]
            words += _settings(scene, told, recipe.classifier.params, None)
        if uses_truth(scene, recipe) and not method.needs_truth:
            words.append("true parameters")
        if point := recipe.operating_point:
            words.append(f"{scene.name_of(point.focus)} from {probability_text(point.log_odds)}")
        titles.append(", ".join(words))
    return titles


def n_occupied(scene: Scene) -> int:
    """How many class combinations have samples, or a few more."""
    return len(scene.blobs) + (len(scene.points.classes.row_counts) if scene.points else 0)


def cost_of(scene: Scene, recipe: Recipe) -> float:
    """Rough nanoseconds to classify one point. Budgets use this and not a clock, so results repeat."""
    n_cells, n_labels = min(math.prod(scene.sizes), n_occupied(scene) + CHAIN_STATES.most), len(scene.labels)
    kinds = [classifier_kind(choice) for choice in classifiers_of(scene, recipe)]
    classifying = sum(kind.cost for kind in kinds) or GAUSSIAN_COST
    if any(kind.cost > GAUSSIAN_COST for kind in kinds):  # only Gaussians cost the same at any width
        classifying *= 1 + len(scene.features) / 8
    combining = method_of(recipe.method).cost(n_cells if n_labels < 3 else min(n_cells, CHAIN_STATES.most) ** 2)
    return float(n_cells * n_labels * classifying + combining)
