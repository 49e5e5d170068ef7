"""From the common options to a scene and its recipes."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace as changed
from typing import Any

from msgspec.structs import replace

from ...core.base.errors import ClassifuseError
from ...core.base.names import find_names, look_up
from ...core.base.params import Param
from ...core.fitting.lineup import Lineup, classifier_for, cross, own_method
from ...core.fitting.new_rows import usual_decimal
from ...core.fitting.sources import open_source
from ...core.models.classifiers.catalogue import CLASSIFIERS
from ...core.models.registry import METHODS, method_choice
from ...core.models.specification import Choice
from ...core.scene.columns import choose_columns
from ...core.scene.recipes import options_of, switched
from ...core.scene.scene import Recipe, Scene
from ...core.scene.structure import change_label, new_views, with_views
from ...core.scene.validation import validated
from ...core.tables.roles import QUESTIONS
from ...core.tables.table import SEPARATORS, Note, Table, TableFile

SEPARATOR_NAMES = {name: mark for mark, name in SEPARATORS.items()}
DECIMAL_NAMES = {"point": ".", "comma": ","}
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


HINTS = {
    "source": "`classifuse examples` lists the examples.",
    "decimal": "Use --decimal point or --decimal comma.",
    "group": "Use --group to choose another column, or none.",
    **{name: "Use " + " or ".join(f"--{name} {answer}" for answer in QUESTIONS[name]) + "." for name in QUESTIONS},
}


def with_option(message: str, setting: str) -> str:
    """A message from the core, with the option for the setting that it concerns."""
    if not setting:
        return message
    return f"{message} {HINTS.get(setting, f'Use --{setting}.')}"


def say(notes: Iterable[Note]) -> None:
    for note in notes:
        print(with_option(note.text, note.setting), file=sys.stderr)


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
    return cross(scene, methods(options, scene) or usual or [own_method(scene, given)], given)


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


def _read(file: TableFile, options: Namespace) -> Table:
    from ...core.tables.reader import read_table

    marks: dict[str, Any] = {
        "separator": SEPARATOR_NAMES.get(options.separator),
        "decimal": DECIMAL_NAMES.get(options.decimal),
    }
    return read_table(changed(file, encoding=options.encoding, header=options.header, **marks))


def further_table(path: str, options: Namespace, scene: Scene) -> Table:
    """A table besides SOURCE. --sheet is for SOURCE if that is a table, and else for this one."""
    opened = open_source(path)
    if isinstance(opened, Scene):
        raise ClassifuseError(f"{path} is a scene, but a table is needed here.")
    opened = changed(opened, usual_decimal=usual_decimal(scene.features))
    return _read(opened if options.source_is_table else changed(opened, sheet=options.sheet), options)


def _import(file: TableFile, options: Namespace) -> Scene:
    from ...core.fitting.importing import import_table
    from ...core.tables.roles import guess_roles

    table = _read(changed(file, sheet=options.sheet), options)
    given = (
        options.labels,
        options.features,
        options.group,
        options.split,
        options.view,
        options.case,
        options.na,
    )
    roles = guess_roles(table, *given)
    imported = import_table(table, roles)

    def listed(columns: Iterable[int]) -> str:
        names = [table.names[column] for column in columns]
        return ", ".join(names) if len(names) <= 12 else f"{len(names)} columns, {names[0]} to {names[-1]}"

    how = f"sheet “{table.file.sheet}”" if table.sheets else f"{table.file.encoding}"
    guesses = f"Read {file.name} ({how}). Labels: {listed(roles.labels)}. Features: {listed(roles.features)}."
    unused = set(range(len(table.columns))) - {*roles.labels, *roles.features, roles.group, roles.split, roles.id}
    if roles.id is not None:
        guesses += f" Id: {table.names[roles.id]}."
    if unused and not options.features:
        guesses += f" Not used: {listed(sorted(unused))}."
    say([Note(guesses), *imported.notes])
    return imported.scene


def _adapt(scene: Scene, options: Namespace) -> Scene:
    own_group = scene.points.group_name if scene.points else ""
    if options.split or (options.group or "none").casefold() not in ("none", own_group.casefold()):
        raise ClassifuseError("--group and --split name a table's columns. A scene keeps those it was imported with.")
    if options.group == "none" and scene.points:
        scene = replace(scene, points=replace(scene.points, groups=None, group_name=""))
    scene = choose_columns(scene, options.labels, options.features)
    if options.view:
        names = [feature.name for feature in scene.features]
        groups = [(" + ".join(view), tuple(find_names(names, view, "feature"))) for view in options.view]
        scene = with_views(scene, new_views(scene, groups))
    return scene


def scene_from(options: Namespace) -> Scene:
    """SOURCE with the table options, priors and test table applied; not yet the methods."""
    opened = open_source(options.source)
    options.source_is_table = isinstance(opened, TableFile)
    scene = _import(opened, options) if isinstance(opened, TableFile) else _adapt(opened, options)
    if options.test:
        from ...core.fitting.new_rows import with_test_table

        if options.split:
            raise ClassifuseError("Give --split or --test, not both.")
        imported = with_test_table(scene, further_table(options.test, options, scene))
        scene = imported.scene
        say(imported.notes)
    return validated(_with_priors(scene, options.priors) if options.priors else scene)
