"""From a table to a scene."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Array
from ..base.blocks import Block, IntBlock, TextBlock
from ..base.errors import ClassifuseError
from ..base.jobs import checkpoint
from ..base.limits import CLASSES, CROSSED_CLASSES, check_shape
from ..base.names import listing
from ..models.registry import method_choice
from ..models.specification import View
from ..scene.parting import with_first_picture
from ..scene.recipe import Recipe
from ..scene.scene import Feature, Points, Scene
from ..scene.structure import make_labels
from ..scene.validation import validated
from ..tables.classes import compacted, read_classes
from ..tables.column import Column, filled_rows, without_sentinel
from ..tables.kinds import find_sentinel
from ..tables.labels import label_candidates
from ..tables.outputs import OutputFinder, SavedOutputs, holds_votes
from ..tables.roles import Roles
from ..tables.table import Note, Table

FILLER = "(no second feature)"
TEST_WORDS = {"test", "testing", "val", "valid", "validation", "dev", "holdout", "eval"}
TRAIN_WORDS = {"train", "training", "learn"}
_MARKS: dict[str | None, Literal[".", ","]] = {".": ".", ",": ","}


@dataclass(frozen=True)
class Imported:
    scene: Scene
    notes: list[Note]  # every row left out, with the reason, and every guess that could matter


def leave_out(table: Table, keep: Array, lacking: Array, reason: str, notes: list[Note]) -> None:
    if len(rows := table.rows[keep & lacking]):
        count = "1 row" if len(rows) == 1 else f"{len(rows):,} rows"
        notes.append(Note(f"{count} left out: {reason} (row {listing([str(row) for row in rows[:6]], 5)})."))
    keep &= ~lacking


def _refuse_measurement(label: Column, choices: str) -> None:
    """Numbers can be the names of many classes, but then those classes recur."""
    if label.numeric and label.n_distinct > CROSSED_CLASSES.most:
        n_lone = int((np.bincount(label.classes[0] + 1)[1:] == 1).sum())
        if n_lone > label.n_distinct / 10:
            raise ClassifuseError(
                f"“{label.name}” looks like a measurement, and not a class: it has {label.n_distinct} different "
                f"values, and {n_lone} of them occur only once. {choices}",
                "labels",
            )


def import_table(table: Table, roles: Roles, for_drawing: bool = True) -> Imported:
    """Finding the planes of a wide table takes seconds, which a scene that is never drawn can do without."""
    columns, notes = table.columns, list(table.notes)
    choices = f"The columns of {table.file.name} are: {listing(table.names, 12)}."
    if len(table.sheets) > 1:
        choices += f" That is the sheet “{table.file.sheet}”, of: {listing(table.sheets, 12)}."
    if not roles.labels and len(candidates := label_candidates(table)) > 1:
        could_be = listing([f"“{columns[index].name}”" for index in candidates], 12)
        raise ClassifuseError(f"Several columns could be the label: {could_be}. Choose one or more.", "labels")
    if not roles.labels:
        raise ClassifuseError(f"Choose a label column, with 2 to {CLASSES.most} classes. {choices}", "labels")
    check_shape(len(table.rows), len(roles.features), {})
    keep = filled_rows(table.columns)
    classes = {}
    for column in (columns[index] for index in roles.labels):
        CLASSES.check(column.n_distinct, f"the label “{column.name}”")
        _refuse_measurement(column, choices)
        classes[column.name] = read_classes(table, column, roles.case, roles.na, notes)
        leave_out(table, keep, classes[column.name][0] < 0, f"no value for “{column.name}”", notes)
    outputs = _find_outputs(table, roles, *next(iter(classes.values())), notes) if len(classes) == 1 else {}
    features, values, views = _read_features(table, roles, outputs, keep, notes)
    if not features:
        raise ClassifuseError(f"Choose a feature column. {choices}", "features")
    check_shape(int(keep.sum()), len(features), {})
    x = np.column_stack(values)
    empty = np.zeros(len(keep), bool)
    empty[keep] = np.isnan(x).all(axis=1)
    x = x[~empty[keep]] if empty.any() else x
    leave_out(table, keep, empty, "no feature has a value", notes)
    if gaps := int(_partly_filled(x, views if table.files else ()).sum()):
        filling = "A gap gets its feature's mean, unless its whole view is empty."
        kept = "1 row has gaps and is kept" if gaps == 1 else f"{gaps:,} rows have gaps and are kept"
        notes.append(Note(f"{kept}. {filling}"))
    classes = {name: compacted(codes[keep], names) for name, (codes, names) in classes.items()}
    for name, (codes, names) in classes.items():
        notes += _lone_names(name, codes, names, table.rows[keep])
        if len(names) < 2:
            raise ClassifuseError(f"The label “{name}” needs two or more classes, but has {len(names)}.")
    check_shape(len(x), len(features), {name: len(names) for name, (_, names) in classes.items()})

    if len(features) == 1:
        features, x = [*features, Feature(FILLER, filler=True)], np.column_stack([x, np.zeros(len(x))])
    points = Points(Block(x), IntBlock(np.column_stack([codes for codes, _ in classes.values()])), imported=True)
    if roles.group is not None:
        points = _with_groups(points, table, columns[roles.group], roles, keep, notes)
    if roles.split is not None:
        points = replace(points, held_out=IntBlock(_test_rows(table, columns[roles.split], keep)))
        if roles.group is not None:
            _refuse_leak(points, columns[roles.group], keep)
    if (id_column := roles.group if roles.id is None else roles.id) is not None:
        points = replace(points, id_name=columns[id_column].name, ids=TextBlock(columns[id_column].encoded()[keep]))
    labels = make_labels({name: names for name, (_, names) in classes.items()})
    recipe = Recipe(method_choice(_first_method(points)))
    sources = dict.fromkeys(feature.file for feature in features if feature.file)
    title = listing(list(sources), 3) if len(sources) > 1 else table.file.stem  # not the name of the labels' file
    scene = validated(Scene(tuple(features), labels, views, recipe, points=points, title=title))
    return Imported(with_first_picture(scene) if for_drawing else scene, notes)


def _lone_names(column: str, codes: Array, names: list[str], rows: Array) -> list[Note]:
    lone = np.flatnonzero(np.bincount(codes + 1)[1:] == 1)[:3]
    said = [f"Only row {rows[codes == slot][0]} has “{names[slot]}” for “{column}”." for slot in lone]
    return [Note(f"{sentence} If that is a typing mistake, correct it.") for sentence in said]


def _first_method(points: Points) -> str:
    """Shared structure predicts only the combinations that it has seen. Lone ones show how often that will fail."""
    n_rows, n_labels = points.classes.shape
    if n_labels == 1:
        return "learned-product"
    n_lone = sum(count == 1 for count in points.classes.row_counts.values())
    return "separated" if n_labels > 2 and n_lone > n_rows / 10 else "shared-structure"


def _partly_filled(x: Array, views: Sequence[View]) -> Array:
    """A mask of the rows with a gap, other than where one of the views is wholly empty."""
    gaps = np.isnan(x)
    for columns in (list(view.features) for view in views):
        gaps[:, columns] &= ~gaps[:, columns].all(axis=1, keepdims=True)
    return np.asarray(gaps.any(axis=1))


def _view_columns(table: Table, roles: Roles) -> dict[str, list[int]]:
    views = defaultdict(list)
    for index in roles.features:
        views[roles.views.get(index) or table.columns[index].name].append(index)
    return views


def _find_outputs(
    table: Table, roles: Roles, classes: Array, names: list[str], notes: list[Note]
) -> dict[str, SavedOutputs]:
    found = OutputFinder(table, classes, names, roles.features).among(_view_columns(table, roles))
    kinds = [
        f"{listing([name for name, outputs in found.items() if outputs.meaning == meaning], 12)} ({meaning})"
        for meaning in dict.fromkeys(outputs.meaning for outputs in found.values())
    ]
    if kinds:
        notes.append(Note(f"Taken as saved outputs, and not refitted: {'; '.join(kinds)}.", "classifier"))
    return found


def _decimal_mark(table: Table, column: Column) -> Literal[".", ","] | None:
    """Text with only the likes of 1.734 shows no mark. It was read with a point, so new rows will be too."""
    if column.decimal_mark is None and table.file.separator is not None and not column.discrete:
        return "."
    return _MARKS.get(column.decimal_mark)


def _read_features(
    table: Table, roles: Roles, outputs: dict[str, SavedOutputs], keep: Array, notes: list[Note]
) -> tuple[list[Feature], list[Array], tuple[View, ...]]:
    """A column of names becomes one 0-or-1 feature for each name, all in the same view."""
    features, values, positions = list[Feature](), list[Array](), dict[int, range]()
    on_a_log_scale = [saved for saved in outputs.values() if saved.classifier.params["scale"] != "probabilities"]
    logarithms = {index for saved in on_a_log_scale for index in saved.columns}
    class_names = table.columns[roles.labels[0]].classes[1]
    kept_rows = table.rows[keep]
    for done, index in enumerate(roles.features):
        checkpoint("Reading features", done / len(roles.features))
        column, start = table.columns[index], len(features)
        source = Feature(column.name, file=column.file or None, logarithm=index in logarithms)
        if column.numeric and not holds_votes(table, column, class_names):
            numbers = column.numbers(table.rows, keep, source.logarithm)
            sentinel = None if source.logarithm else _sentinel(column, numbers, kept_rows, roles)
            features.append(replace(source, unit=column.unit, decimal=_decimal_mark(table, column), sentinel=sentinel))
            values.append(without_sentinel(numbers, sentinel))
        else:
            CLASSES.check(column.n_distinct, f"the feature “{column.name}”, which holds names")
            codes, names = read_classes(table, column, roles.case, roles.na, notes)
            codes, names = compacted(codes[keep], names)
            check_shape(len(codes), len(features) + len(names), {})
            notes += _lone_names(column.name, codes, names, kept_rows)[:1]
            features += [
                replace(source, name=f"{column.name}: {name}", column=column.name, level=name) for name in names
            ]
            values += [np.where(codes < 0, np.nan, codes == slot) for slot in range(len(names))]
        if keep.any() and (len(features) == start or np.isnan(values[-1]).all()):
            raise ClassifuseError(f"The feature “{column.name}” has no values.")
        positions[index] = range(start, len(features))

    views = []
    for number, (name, columns) in enumerate(_view_columns(table, roles).items()):
        saved = outputs.get(name)
        own = tuple(position for index in (saved.columns if saved else columns) for position in positions[index])
        views.append(View(number, name, own, saved.classifier if saved else None))
    return features, values, tuple(views)


def _sentinel(column: Column, numbers: Array, rows: Array, roles: Roles) -> float | None:
    sentinel = None if roles.sentinel == "value" else find_sentinel(numbers)
    if sentinel is not None and roles.sentinel is None:
        place = f"In the column “{column.name}”, {sentinel:g} (row {rows[numbers == sentinel][0]})"
        raise ClassifuseError(f"{place} could be a value or the mark of a missing one. Say which.", "sentinel")
    return sentinel


def _refuse_leak(points: Points, group: Column, keep: Array) -> None:
    assert points.groups and points.held_out
    groups, test = points.groups.array, points.held_out.array.astype(bool)
    if (leaking := test & np.isin(groups, groups[~test])).any():
        name = group.cell(int(np.flatnonzero(keep)[leaking][0]))
        raise ClassifuseError(
            f"“{name}” in the column “{group.name}” has both training and test rows, so the split breaks up a group.",
            "group",
        )


def _with_groups(points: Points, table: Table, column: Column, roles: Roles, keep: Array, notes: list[Note]) -> Points:
    codes, names = read_classes(table, column, roles.case, roles.na, notes)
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
        place = column.place(table.rows, row)
        raise ClassifuseError(f"{place}: “{column.cell(row)}” is neither “train” nor “test”.")
    if not test.any() or not train.any():
        raise ClassifuseError(f"The split column “{column.name}” needs both “train” and “test” rows.")
    return np.asarray(test)
