"""Recipes: a scene's choice of method and classifier. Making, naming and fitting them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from threading import Lock
from typing import Any

from cachetools import LRUCache
from msgspec.structs import replace

from ..classifiers.catalogue import classifier_kind, make_classifier
from ..data import Data
from ..errors import PANELS
from ..params import Param, resolve
from ..scene.sampling import training, truth
from ..scene.scene import Choice, Recipe, Scene, View
from ..scene.values import Params
from .declaration import Method, Setup, ViewSetup
from .registry import METHODS, Fitted, fit, method_named

_LOCK = Lock()


def method_choice(name: str, /, **params: Any) -> Choice:
    return Choice(name, Params(resolve(method_named(name).params, params, name)))


def classifier_choice(name: str, /, **params: Any) -> Choice:
    return Choice(name, Params(resolve(classifier_kind(name).params, params, name)))


BAYES = Recipe(method_choice("bayes"))


def default_method(n_labels: int) -> Choice:
    return method_choice("product" if n_labels == 1 else "complementary")


def switched(recipe: Recipe, name: str) -> Recipe:
    """The recipe with another method, keeping the parameters that the two share."""
    old, new = METHODS[recipe.method.name], method_named(name)
    defaults = {(param.name, param.default) for param in old.params}
    kept = {p.name: recipe.method.params[p.name] for p in new.params if (p.name, p.default) in defaults}
    return replace(recipe, method=method_choice(name, **kept))


def fits_shape(scene: Scene, method: Method) -> bool:
    return method.labels[0] <= len(scene.labels) <= method.labels[1]


def applicable(scene: Scene) -> list[Method]:
    return [m for m in METHODS.values() if fits_shape(scene, m) and (scene.designed or not m.needs_truth)]


def options_of(scene: Scene, param: Param) -> Mapping[Any, str] | None:
    """A parameter's values and the words for them, if it has a list."""
    if param.among is None:
        return param.options
    return dict(enumerate(part.name for part in getattr(scene, param.among)))


def variants(scene: Scene, base: Recipe) -> list[Recipe]:
    """Every method that applies, with the base recipe's classifier and shared parameters."""
    recipes = []
    for method in applicable(scene):
        recipe = switched(base, method.name)
        varied = next((param for param in method.params if param.name == method.each), None)
        options = varied and options_of(scene, varied)
        changes = [{varied.name: value} for value in options] if varied and options else [{}]
        recipes += [replace(recipe, method=Choice(method.name, recipe.method.params | c)) for c in changes]
    return recipes


def classifiers_of(scene: Scene, recipe: Recipe) -> list[Choice]:
    method = METHODS[recipe.method.name]
    if not method.uses_classifier:
        return []
    return [view.classifier or recipe.classifier for view in scene.views] if method.uses_views else [recipe.classifier]


def can_use_truth(scene: Scene, recipe: Recipe) -> bool:
    gaussian = all(classifier_kind(choice.name).covariance for choice in classifiers_of(scene, recipe))
    return scene.designed and gaussian and METHODS[recipe.method.name].takes_moments


def uses_truth(scene: Scene, recipe: Recipe) -> bool:
    return METHODS[recipe.method.name].needs_truth or (recipe.true_parameters and can_use_truth(scene, recipe))


def _settings(scene: Scene, params: Iterable[Param], values: Mapping[str, Any], always: str | None) -> list[str]:
    words = []
    for param in params:
        value = values[param.name]
        if param.applies(values) and (value != param.default or param.name == always):
            if options := options_of(scene, param):
                word = options[value] if param.among else options[value].lower()
                words.append(f"{word} first" if param.among == "labels" else word)
            elif isinstance(value, bool):
                words.append(("" if value else "no ") + param.title.lower())
            else:
                words.append(f"{param.symbol}={value:g}")
    return words


def title_of(scene: Scene, recipe: Recipe) -> str:
    """Such as "Complementary, hint experts, L=1": the method, and whatever is not a default."""
    return titles_of(scene, [recipe])[0]


def titles_of(scene: Scene, recipes: Sequence[Recipe]) -> list[str]:
    """Titles that also name the defaults in which the recipes differ."""
    with_classifier = len({recipe.classifier.name for recipe in recipes if classifiers_of(scene, recipe)}) > 1
    choices = {(r.method.name, r.method.params.get(METHODS[r.method.name].each or "")) for r in recipes}
    siblings, titles = Counter(name for name, _ in choices), []
    for recipe in recipes:
        method, kind = METHODS[recipe.method.name], classifier_kind(recipe.classifier.name)
        optional = any(param.options for param in method.params if param.name == method.each)
        always = method.each if siblings[method.name] > 1 or not optional else None
        words = [method.title, *_settings(scene, method.params, recipe.method.params, always)]
        if recipe.classifier in classifiers_of(scene, recipe):
            words += [kind.name] * with_classifier + _settings(scene, kind.params, recipe.classifier.params, None)
        if uses_truth(scene, recipe) and not method.needs_truth:
            words.append("true parameters")
        titles.append(", ".join(words))
    return titles


def cost_of(scene: Scene, recipe: Recipe) -> float:
    """Rough nanoseconds to classify one point. Budgets use this and not a clock, so results repeat."""
    cells = 1
    for size in scene.sizes:
        cells *= size
    each = sum(classifier_kind(choice.name).cost for choice in classifiers_of(scene, recipe)) or 8
    own = METHODS[recipe.method.name].cost(cells if len(scene.labels) < 3 else cells**2)
    wide = 1 + len(scene.features) / 8 if each > 8 * len(scene.views) else 1
    return float(cells * len(scene.labels) * each * wide + own)


@lru_cache(maxsize=16)
def _view_setups(views: tuple[View, ...], default: Choice) -> tuple[ViewSetup, ...]:
    choices = [view.classifier or default for view in views]
    return tuple(
        ViewSetup(v.name, v.features, make_classifier(c.name, c.params), v.weight) for v, c in zip(views, choices)
    )


def fit_recipe(scene: Scene, recipe: Recipe, data: Data) -> Fitted:
    """Fit to `data`, or to the true blobs if the recipe asks for them."""
    views = _view_setups(scene.views, recipe.classifier)
    setup = Setup(make_classifier(recipe.classifier.name, recipe.classifier.params), views, recipe.method.params)
    return fit(METHODS[recipe.method.name], truth(scene) if uses_truth(scene, recipe) else data, setup)


def fitted(scene: Scene, recipe: Recipe) -> Fitted:
    """The recipe fitted to the scene's samples. Recolouring, renaming classes and zooming never refit."""
    data, key = training(scene), (scene.views, recipe)
    with _LOCK:
        recent: LRUCache[object, Fitted] = data.memo.setdefault("models", LRUCache(PANELS.most + 4))
        model = recent.get(key)
    if model is None:
        model = fit_recipe(scene, recipe, data)
        with _LOCK:
            recent[key] = model
    return model
