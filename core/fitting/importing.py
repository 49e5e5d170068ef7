"""From a table to a scene."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Array
from ..base.blocks import Block, IntBlock, TextBlock
from ..base.errors import ClassifuseError
from ..base.jobs import checkpoint
from ..base.limits import CLASSES, check_shape
from ..base.names import listing
from ..models.registry import method_choice
from ..models.specification import View
from ..scene.plane import with_projection, with_telling_axes
from ..scene.scene import Feature, Points, Recipe, Scene
from ..scene.structure import make_labels
from ..scene.validation import validated
from ..tables.classes import compacted, read_classes
from ..tables.column import Column
from ..tables.roles import Roles
from ..tables.table import Note, Table

TEST_WORDS = {"test", "testing", "val", "valid", "validation", "dev", "holdout", "eval"}
TRAIN_WORDS = {"train", "training", "learn"}
_MARKS: dict[str | None, Literal[".", ","]] = {".": ".", ",": ","}
MANY_FEATURES = 10  # past this, two features say little, so the discriminant plane is shown


@dataclass(frozen=True)
class Imported:
    scene: Scene
    notes: list[Note]  # every row left out, with the reason, and every guess that could matter


def leave_out(table: Table, keep: Array, lacking: Array, reason: str, notes: list[Note]) -> None:
    if len(rows := table.rows[keep & lacking]):
        count = "1 row" if len(rows) == 1 else f"{len(rows):,} rows"
        notes.append(Note(f"{count} left out: {reason} (row {listing([str(row) for row in rows[:6]], 5)})."))
    keep &= ~lacking


def filled_rows(table: Table) -> Array:
    return np.asarray(~np.logical_and.reduce([column.gaps for column in table.columns]))


def import_table(table: Table, roles: Roles) -> Imported:
    columns, notes = table.columns, list[Note]()
    choices = f"The columns of {table.file.name} are: {listing(table.names, 12)}."
    if not roles.labels:
        raise ClassifuseError(f"Choose a label column, with 2 to {CLASSES.most} classes. {choices}", "labels")
    check_shape(len(table.rows), len(roles.features), {})
    keep = filled_rows(table)
    classes = {}
    for column in (columns[index] for index in roles.labels):
        CLASSES.check(column.n_distinct, f"the label “{column.name}”")
        classes[column.name] = read_classes(table, column, roles, notes)
        leave_out(table, keep, classes[column.name][0] < 0, f"no value for “{column.name}”", notes)
    features, values, views = _read_features(table, roles, keep, notes)
    if len(features) < 2:
        raise ClassifuseError(f"Choose at least two feature columns. {choices}", "features")
    check_shape(int(keep.sum()), len(features), {})
    x = np.column_stack(values)
    empty = np.zeros(len(keep), bool)
    empty[keep] = np.isnan(x).all(axis=1)
    x = x[~empty[keep]] if empty.any() else x
    leave_out(table, keep, empty, "no feature has a value", notes)
    if gaps := int(np.isnan(x).any(axis=1).sum()):
        filling = "A gap gets its feature's mean, unless its whole view is empty."
        notes.append(Note(f"{gaps:,} rows have gaps and are kept. {filling}"))
    classes = {name: compacted(codes[keep], names) for name, (codes, names) in classes.items()}
    for name, (codes, names) in classes.items():
        for slot in np.flatnonzero(np.bincount(codes) == 1)[:3]:
            row = table.rows[keep][codes == slot][0]
            lone = f"Only row {row} has “{names[slot]}” for “{name}”."
            notes.append(Note(f"{lone} If that is a typing mistake, correct it."))
        if len(names) < 2:
            raise ClassifuseError(f"The label “{name}” needs two or more classes, but has {len(names)}.")
    check_shape(len(x), len(features), {name: len(names) for name, (_, names) in classes.items()})

    points = Points(Block(x), IntBlock(np.column_stack([codes for codes, _ in classes.values()])), imported=True)
    if roles.group is not None:
        points = _with_groups(points, table, columns[roles.group], roles, keep, notes)
    if roles.split is not None:
        points = replace(points, held_out=IntBlock(_test_rows(table, columns[roles.split], keep)))
    if (id_column := roles.group if roles.id is None else roles.id) is not None:
        points = replace(points, id_name=columns[id_column].name, ids=TextBlock(columns[id_column].encoded()[keep]))
    labels = make_labels({name: names for name, (_, names) in classes.items()})
    recipe = Recipe(method_choice("product" if len(labels) == 1 else "shared-structure"))
    title = PurePath(table.file.name.removesuffix(".gz")).stem
    scene = validated(Scene(tuple(features), labels, views, recipe, points=points, title=title))
    with suppress(ClassifuseError):  # rows that cannot be fitted, or span no plane, keep the first two features
        if len(features) > MANY_FEATURES:
            scene = validated(with_projection(scene, "discriminant"))
        elif len(features) > 2 and not roles.ordered:
            scene = with_telling_axes(scene)
    return Imported(scene, notes)


def _read_features(
    table: Table, roles: Roles, keep: Array, notes: list[Note]
) -> tuple[list[Feature], list[Array], tuple[View, ...]]:
    """A column of names becomes one 0-or-1 feature for each name, all in the same view."""
    features, values, views = list[Feature](), list[Array](), defaultdict[str, list[int]](list)
    for done, index in enumerate(roles.features):
        checkpoint("Reading features", done / len(roles.features))
        column, start = table.columns[index], len(features)
        if column.numeric:
            features.append(Feature(column.name, unit=column.unit, decimal=_MARKS.get(column.decimal_mark)))
            values.append(column.numbers(table.rows, keep))
        else:
            CLASSES.check(column.n_distinct, f"the feature “{column.name}”, which holds names")
            codes, names = read_classes(table, column, roles, notes)
            codes, names = compacted(codes[keep], names)
            check_shape(len(codes), len(features) + len(names), {})
            features += [Feature(f"{column.name}: {name}", column.name, name) for name in names]
            values += [np.where(codes < 0, np.nan, codes == slot) for slot in range(len(names))]
        if keep.any() and (len(features) == start or np.isnan(values[-1]).all()):
            raise ClassifuseError(f"The feature “{column.name}” has no values.")
        views[roles.views.get(index) or column.name] += range(start, len(features))
    return features, values, tuple(View(number, name, tuple(views[name])) for number, name in enumerate(views))


def _with_groups(points: Points, table: Table, column: Column, roles: Roles, keep: Array, notes: list[Note]) -> Points:
    codes, names = read_classes(table, column, roles, notes)
    codes = codes[keep]
    codes[codes < 0] = len(names) + np.arange((codes < 0).sum())  # a row without a group is its own
    notes.append(Note(f"Rows with the same “{column.name}” stay together in every split.", "group"))
    return replace(points, group_name=column.name, groups=IntBlock(codes))


def _test_rows(table: Table, column: Column, keep: Array) -> Array:
    codes, names = column.classes
    words = np.array([*(name.lower() for name in names), ""])[codes[keep]]
    test, train = np.isin(words, list(TEST_WORDS)), np.isin(words, list(TRAIN_WORDS))
    if not (test | train).all():
        row = np.flatnonzero(keep)[~(test | train)][0]
        place = f"Row {table.rows[row]}, column “{column.name}”"
        raise ClassifuseError(f"{place}: “{column.cell(row)}” is neither “train” nor “test”.")
    if not test.any() or not train.any():
        raise ClassifuseError(f"The split column “{column.name}” needs both “train” and “test” rows.")
    return np.asarray(test)
