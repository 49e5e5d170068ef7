"""What each column is for, with guesses for whatever the user leaves open."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from ..base.limits import CLASSES
from ..base.names import find_names, joint_name
from .classes import CaseAnswer, NaAnswer, likely_classes
from .column import Column
from .kinds import guess_id, holds_classes, is_bookkeeping, is_copy, is_id, names_people
from .labels import is_called_label, label_candidates
from .outputs import OutputFinder, holds_votes
from .table import Table

MOST_OWN_VIEWS = 50
# What only the user can settle, and the answers.
QUESTIONS = {"case": ("merge", "keep"), "na": ("class", "missing"), "sentinel": ("missing", "value")}


@dataclass(frozen=True)
class Roles:
    """Columns by position, and the answers to what is ambiguous."""

    labels: tuple[int, ...]
    features: tuple[int, ...]
    views: dict[int, str] = field(default_factory=dict)  # the name of each feature column's view
    group: int | None = None
    split: int | None = None
    id: int | None = None  # it goes with each row into exported predictions
    case: CaseAnswer = None
    na: NaAnswer = None
    sentinel: Literal["missing", "value"] | None = None  # for numbers such as −999


def guess_views(names: list[str]) -> list[str]:
    """A view for each column: its prefix, as in fou_0, if prefixes group most columns.

    Otherwise each column is its own view, unless they are too many to be separate sources of evidence.
    """
    for pattern in (r"(?=.*[^\W\d])(.+?)[_.\- ]?\d+", r"(?=.*[^\W\d])(.+?)[_.:\- ].+"):  # 410 has no prefix
        prefixes = [match[1] if (match := re.fullmatch(pattern, name)) else name for name in names]
        spelling = {prefix.casefold(): prefix for prefix in reversed(prefixes)}
        prefixes = [spelling[prefix.casefold()] for prefix in prefixes]
        shared = [count for count in Counter(prefixes).values() if count > 1]
        if len(shared) > 1 and sum(shared) >= 0.75 * len(names):
            return prefixes
    return names if len(names) <= MOST_OWN_VIEWS else ["all features"] * len(names)


def _guess_features(table: Table, free: Sequence[int], labels: Sequence[int]) -> list[int]:
    """Numbers and categories, but no free text and no copy of a label. Of several files, no names but votes."""
    columns = table.columns

    def is_feature(column: Column) -> bool:
        if column.role or (labels and is_called_label(table, column) and column.numeric):
            return False
        return not column.gaps.all() if column.numeric else holds_classes(column) and not table.files

    features = [index for index in free if index not in labels and is_feature(columns[index])]
    features = [index for index in features if not any(is_copy(table, columns[index], columns[i]) for i in labels)]
    if table.files and labels:
        return features + _votes(table, features, free, columns[labels[0]])
    return features


def _votes(table: Table, features: Sequence[int], free: Sequence[int], label: Column) -> list[int]:
    """The predicted classes in those files that hold nothing else."""
    featureless = set(table.files[1:]) - {table.columns[index].file for index in features}
    left = [index for index in free if table.columns[index].file in featureless]
    return [index for index in left if holds_votes(table, table.columns[index], label.classes[1])]


def _group_columns(
    table: Table, features: Sequence[int], classes: tuple[Array, list[str]] | None
) -> tuple[dict[int, str], set[int]]:
    """Each feature's view, and the features that are only a model's other notes, such as its best class.

    `classes` are those of the label, if there is just one.
    """
    columns, views = table.columns, dict[int, str]()
    if classes:
        finder = OutputFinder(table, *classes, features)
        for name, members in finder.sets().items():
            if views.keys().isdisjoint(members) and finder.several_columns(members):
                views |= dict.fromkeys(members, name)
    rest = [index for index in features if index not in views]
    if not table.files:
        numbers = [index for index in rest if columns[index].numeric and not columns[index].view]
        views |= {index: columns[index].view or columns[index].name for index in rest}
        return views | dict(zip(numbers, guess_views([columns[index].name for index in numbers]))), set()

    file_of_model = {name: columns[index].file for index, name in views.items()}
    models = Counter(file_of_model.values())
    views = {index: name if models[columns[index].file] > 1 else columns[index].file for index, name in views.items()}
    extras = {index for index in rest if models[columns[index].file]}
    return views | {index: columns[index].file for index in rest}, extras


def guess_roles(
    table: Table,
    labels: Sequence[str] | None = None,
    features: Sequence[str] | None = None,
    group: str | None = None,
    split: str | None = None,
    views: Sequence[Sequence[str]] | None = None,
    case: CaseAnswer = None,
    na: NaAnswer = None,
    id: str | None = None,
    sentinel: Literal["missing", "value"] | None = None,
) -> Roles:
    """Roles from the given column names. Give `group="none"` to stop one being guessed."""
    columns = table.columns

    def find(names: Sequence[str] | None) -> list[int]:
        return find_names(table.names, names, f"column in {table.file.name}") if names else []

    view_columns = [find(names) for names in views or ()]
    label_columns, split_columns = find(labels), find(split)
    feature_columns = find(features) or [index for view in view_columns for index in view]
    group_columns = [] if group == "none" else find(group)
    id_columns = find(None if table.files or id == "none" else id) if table.id is None else [table.id]
    taken = [*label_columns, *feature_columns, *group_columns, *split_columns]
    taken += set(id_columns) - set(group_columns)
    chosen = bool(feature_columns)
    if twice := [index for index, count in Counter(taken).items() if count > 1]:
        raise ClassifuseError(f"The column “{columns[twice[0]].name}” has been given two roles.")
    free = sorted(set(range(len(columns))) - set(taken))
    if not label_columns and len(candidates := label_candidates(table, free)) == 1:
        label_columns = candidates
    people = [index for index in free if index not in label_columns and names_people(columns[index])]
    free = [i for i in free if not (i in people or is_id(table, columns[i]) or is_bookkeeping(columns[i]))]
    if group is None:
        group_columns = [index for index in people if 2 <= columns[index].n_distinct < len(table.rows)]
    feature_columns = feature_columns or _guess_features(table, free, label_columns)
    classes = None
    if len(label_columns) == 1 and columns[label_columns[0]].n_distinct <= CLASSES.most:
        classes = likely_classes(table, columns[label_columns[0]], case, na)
    names, extras = _group_columns(table, feature_columns, classes)
    feature_columns = [index for index in feature_columns if chosen or index not in extras]
    for view in view_columns:
        names.update(dict.fromkeys(view, joint_name([columns[index].name for index in view])))
    group_column, split_column = (next(iter(found), None) for found in (group_columns, split_columns))
    used = {*label_columns, *feature_columns, group_column, split_column}
    unused = [index for index in range(len(columns)) if index not in used]
    id_column = id_columns[0] if id_columns else guess_id(table, unused)
    return Roles(
        tuple(label_columns),
        tuple(feature_columns),
        names,
        group_column,
        split_column,
        id_column,
        case,
        na,
        sentinel,
    )
