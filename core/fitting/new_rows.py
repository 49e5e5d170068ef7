"""Reading a further table for a scene that exists, in the way that its own table was read."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Array
from ..base.blocks import Block, IntBlock, TextBlock
from ..base.errors import ClassifuseError
from ..base.names import find_names, listing
from ..scene.scene import Feature, Points, Scene
from ..scene.validation import validated
from ..tables.cells import class_name, is_gap
from ..tables.column import Column, filled_rows
from ..tables.kinds import guess_id
from ..tables.table import Table
from .importing import Imported, leave_out

GAP, UNKNOWN = -1, -2


def usual_decimal(features: Sequence[Feature]) -> str | None:
    marks = Counter(feature.decimal for feature in features if feature.decimal)
    return marks.most_common(1)[0][0] if marks else None


class _ByName:
    """A table's columns, in any letter case."""

    def __init__(self, table: Table) -> None:
        self.table, self.names = table, table.names
        self.exact = dict(zip(self.names, table.columns))
        self.folded = {name.casefold() for name in self.names}

    def __contains__(self, name: str) -> bool:
        return name.casefold() in self.folded

    def __getitem__(self, name: str) -> Column:
        if name in self.exact and len(self.exact) == len(self.names):
            return self.exact[name]
        return self.table.columns[find_names(self.names, name, f"column in {self.table.file.name}", patterns=False)[0]]


def _slots(table: Table, column: Column, known: Sequence[str], what: str) -> Array:
    """Each row's position among the known names, or `GAP`. Any other name is an error."""
    codes, names = column.classes
    folded = [class_name(name).casefold() for name in known]

    def slot(name: str) -> int:
        if name in known:
            return known.index(name)
        if folded.count(name.casefold()) == 1:
            return folded.index(name.casefold())
        return GAP if is_gap(name) else UNKNOWN

    slots = np.array([*map(slot, names), GAP])[codes]
    if (slots == UNKNOWN).any():
        row = int(np.argmax(slots == UNKNOWN))
        raise ClassifuseError(
            f"{column.place(table.rows, row, table.file.name)}: the training rows have no {what} "
            f"“{column.cell(row)}”, only {listing(known, 8)}. Correct it, or empty the cell to make a gap."
        )
    return np.asarray(slots)


def feature_rows(features: Sequence[Feature], table: Table) -> Array:
    """(rows, features). Columns go by the names in the training table, or else by the features' own names."""
    columns = _ByName(table)
    as_trained = all(feature.heading in columns for feature in features if not feature.filler)
    if not as_trained and all(feature.name in columns for feature in features):  # such as exported samples
        features = [replace(feature, column=None, level=None) for feature in features]
    x = np.zeros((len(table.rows), len(features)))
    levels: dict[str, dict[int, str]] = defaultdict(dict)  # of each column of categories, by their features
    for index, feature in enumerate(features):
        if feature.filler or (table.sparse and feature.heading not in columns):
            continue
        if feature.level is not None:
            levels[feature.heading][index] = feature.level
            continue
        column = columns[feature.heading]
        column = dataclasses.replace(column, known_unit=feature.unit, decimal=column.decimal or feature.decimal)
        x[:, index] = column.numbers(table.rows, logarithms=feature.logarithm, sentinel=feature.sentinel)
    for heading, own in levels.items():
        slots = _slots(table, columns[heading], list(own.values()), "category")
        for slot, index in enumerate(own):
            x[:, index] = np.where(slots == GAP, np.nan, slots == slot)
    return x


def joined_like(
    features: Sequence[Feature], tables: Sequence[Table], id_name: str, labels: Sequence[str] = ()
) -> Table:
    """New files as one table, each standing for one of the files that the features came from."""
    from ..tables.joining import join_new_tables

    wanted = defaultdict(list)
    for feature in features:
        if feature.file:
            wanted[feature.file].append(feature.heading)
    return join_new_tables(tables, wanted, id_name or None, labels)


def id_column_for(scene: Scene, table: Table) -> Column | None:
    """The table's id column: the one that its files were joined on, or that the scene's table had, or a guess."""
    if table.id is not None:
        return table.columns[table.id]
    columns, points = _ByName(table), scene.points
    own = points.id_name if points and points.ids else ""
    if own in columns and points and own != points.group_name:
        return columns[own]
    used = {feature.heading.casefold() for feature in scene.features}
    used |= {name.casefold() for name in (*(label.name for label in scene.labels), own)}
    guess = guess_id(table, [index for index, name in enumerate(table.names) if name.casefold() not in used])
    if guess is not None:
        return table.columns[guess]
    if own in columns:
        return columns[own]
    return None


def _stacked_ids(old: Array, new: Array) -> TextBlock:
    width = max(old.shape[1], new.shape[1])
    return TextBlock(np.vstack([np.pad(ids, ((0, 0), (0, width - ids.shape[1]))) for ids in (old, new)]))


def with_test_table(scene: Scene, table: Table) -> Imported:
    """The scene with a second table's rows as its only test rows."""
    columns, keep = _ByName(table), filled_rows(table.columns)
    notes, classes = list(table.notes), []
    for label in scene.labels:
        slots = _slots(table, columns[label.name], label.names, "class")
        leave_out(table, keep, slots == GAP, f"no value for “{label.name}” in {table.file.name}", notes)
        classes.append(np.array(label.ids)[slots])
    x = feature_rows(scene.features, table)
    no_value = np.isnan(x) | [feature.filler for feature in scene.features]
    leave_out(table, keep, np.asarray(no_value.all(axis=1)), f"no feature has a value in {table.file.name}", notes)
    if not keep.any():
        raise ClassifuseError(f"{table.file.name} has no labelled rows to test on.")
    x, class_ids = x[keep], np.column_stack(classes)[keep]
    points = Points(Block(x), IntBlock(class_ids))
    if old := scene.points:
        points = replace(old, x=old.x.extended(x), classes=old.classes.extended(class_ids))
        if old.folds:
            points = replace(points, folds=old.folds.extended(np.zeros(len(x))))
        if old.groups:
            fresh = np.arange(len(x))
            if old.group_name in columns:
                codes = columns[old.group_name].classes[0][keep]
                fresh = np.where(codes < 0, codes.max() + 1 + fresh, codes)
            points = replace(points, groups=old.groups.extended(old.groups.largest + 1 + fresh))
        if old.ids:
            ids = columns[old.id_name].encoded()[keep] if old.id_name in columns else np.zeros((len(x), 1), np.uint8)
            points = replace(points, ids=_stacked_ids(old.ids.array, ids))
    held_out = IntBlock(np.arange(scene.n_points + len(x)) >= scene.n_points)
    return Imported(validated(replace(scene, points=replace(points, imported=True, held_out=held_out))), notes)
