"""From the common options to a scene and its recipes."""

from argparse import Namespace
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from ...core.base.errors import ClassifuseError
from ...core.base.names import find_names, look_up
from ...core.base.params import Param
from ...core.fitting.effort import effort_warning
from ...core.fitting.lineup import Lineup, classifier_for, cross, own_method
from ...core.models.classifiers.catalogue import CLASSIFIERS
from ...core.models.registry import METHODS, method_choice
from ...core.models.specification import Choice
from ...core.scene.recipe import Focus, OperatingPoint, Recipe
from ...core.scene.recipes import options_of, switched
from ...core.scene.scene import Scene
from ...core.scene.structure import change_label
from ...core.scene.validation import validated
from ...core.tables.table import Note
from .inputs import source_scene
from .notes import say

TRUTHS = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}


def _member(scene: Scene, param: Param, text: str) -> Any:
    """A view or a label, by name or else by position."""
    options = options_of(scene, param) or {}
    names = list(options.values())
    if text not in names and text.isdigit() and int(text) < len(names):
        return list(options)[int(text)]
    return list(options)[find_names(names, text, "view" if param.among == "views" else "label")[0]]


def parse_settings(pairs: Iterable[str], params: Iterable[Param], owner: str, scene: Scene) -> dict[str, Any]:
    """Checked values from NAME=VALUE words. A bare name turns a switch on."""
    known = {key: param for param in params for key in (param.name, param.symbol or param.name)}
    values: dict[str, Any] = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        param = look_up(known, name.replace("-", "_"), f"parameter of {owner}")
        value: Any = text
        if isinstance(param.default, bool):
            value = TRUTHS.get(text.lower(), text) if equals else True
        elif param.among:
            value = _member(scene, param, text)
        else:
            with suppress(ValueError):
                value = type(param.default)(text)
        values[param.name] = param.checked(value)
    return values


def classifiers(options: Namespace, scene: Scene) -> list[Choice]:
    choices = []
    for name, *pairs in (word.split(":") for word in options.classifier or ()):
        choices.append(
            classifier_for(scene, name, **parse_settings(pairs, CLASSIFIERS.named(name).params, name, scene))
        )
    return choices


def methods(options: Namespace, scene: Scene) -> list[Recipe]:
    recipes = []
    for name, *pairs in (word.split(":") for word in options.method or ()):
        kept = switched(scene.recipe, name).method.params
        params = kept | parse_settings(pairs, METHODS.named(name).params, name, scene)
        recipes.append(
            validated(replace(scene, recipe=replace(scene.recipe, method=method_choice(name, **params)))).recipe
        )
    return recipes


def lineup(options: Namespace, scene: Scene, usual: Sequence[Recipe] = ()) -> Lineup:
    """Every given method with every given classifier. With no method given, the usual ones or the scene's own."""
    given = classifiers(options, scene)
    scene, recipes = cross(scene, methods(options, scene) or usual or [own_method(scene, given)], given)
    if options.threshold is None:
        return Lineup(scene, recipes)
    first = replace(recipes[0], operating_point=_operating_point(options, scene))
    return Lineup(validated(replace(scene, recipe=first)), [first, *recipes[1:]])


def _operating_point(options: Namespace, scene: Scene) -> OperatingPoint:
    if not 0 < options.threshold < 1:
        raise ClassifuseError(f"--threshold must lie between 0 and 1, unlike {options.threshold:g}.")
    return OperatingPoint(scene.in_question, OperatingPoint.log_odds_of(options.threshold))


def announce(scene: Scene, recipes: Sequence[Recipe], n_splits: int = 1) -> None:
    """Before a job that will take many minutes or gigabytes."""
    if warning := effort_warning(scene, recipes, n_splits):
        say([Note(f"{warning} Ctrl-C stops it.")])


def one_recipe(options: Namespace, scene: Scene) -> Scene:
    scene, recipes = lineup(options, scene)
    if len(recipes) > 1:
        raise ClassifuseError("This command takes one method and one classifier.")
    return scene


def _with_priors(scene: Scene, texts: list[str]) -> Scene:
    if len(texts) not in (1, len(scene.labels)):
        raise ClassifuseError(f"Give --priors once, or once for each of the {len(scene.labels)} labels.")
    for index, (label, text) in enumerate(zip(scene.labels, texts * len(scene.labels))):
        if text in ("observed", "equal"):
            scene = change_label(scene, index, priors=text)
            continue
        weights = {}
        for slot, word in enumerate(text.split(",")):
            name, _, number = word.rpartition("=")
            slot = find_names(label.names, name, f"class of {label.name}", patterns=False)[0] if name else slot
            with suppress(ValueError):
                weights[slot] = float(number)
        if sorted(weights) != list(range(len(label.classes))):
            wanted = ",".join(f"{name}=N" for name in label.names)
            raise ClassifuseError(f"--priors must be observed, equal, or a number for each class: {wanted}.")
        classes = tuple(replace(class_, prior=weights[slot]) for slot, class_ in enumerate(label.classes))
        scene = change_label(scene, index, priors="typed", classes=classes)
    return scene


def _with_focus(scene: Scene, text: str) -> Scene:
    """A class by its name, or as LABEL=NAME."""
    choices = {
        f"{label.name}={class_.name}" if "=" in text else class_.name: Focus(index, class_.id)
        for index, label in reversed(list(enumerate(scene.labels)))
        for class_ in label.classes
    }
    return replace(scene, focus=list(choices.values())[find_names(list(choices), text, "class", patterns=False)[0]])


def scene_from(options: Namespace) -> Scene:
    """SOURCE with every option applied, except those that choose the methods."""
    scene = source_scene(options)
    if options.priors:
        scene = _with_priors(scene, options.priors)
    if options.focus is not None:
        scene = _with_focus(scene, options.focus)
    if options.reject is not None:
        scene = replace(scene, reject=options.reject)
    scene = validated(scene)
    if options.threshold is not None:
        scene = validated(
            replace(scene, recipe=replace(scene.recipe, operating_point=_operating_point(options, scene)))
        )
    return scene
