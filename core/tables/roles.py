"""What each column is for, with guesses for whatever the user leaves open."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ..base.errors import ClassifuseError
from ..base.limits import CLASSES, CROSSED_CLASSES
from ..base.names import find_names
from .column import Column
from .outputs import OutputFinder, holds_votes
from .table import Table

_ID = re.compile(r"(.* )?(id|uuid|key|idx)|id .*|index|row( ?(names?|no|number))?|rownames|no|nr|unnamed \d+|#|")
_COUNTER = re.compile(r"index|idx|row( ?(names?|no|number))?|rownames|unnamed \d+|#|")
_GROUP = re.compile(r"(speaker|talker|subject|participant|patient|writer|person|user|animal|session)( ?(id|no))?")
_LABEL = re.compile(r"(.* )?(class|label|target|species|category|digit|outcome|diagnosis)(es|s)?( \d+)?")
_WHEN = re.compile(r"year|date|time ?stamp")
_SPLIT = re.compile(r"split|set|subset|partition|fold")


MOST_OWN_VIEWS = 50
QUESTIONS = {"case": ("merge", "keep"), "na": ("class", "missing")}  # what only the user can settle, and the answers


@dataclass(frozen=True)
class Roles:
    """Columns by position, and the answers to what is ambiguous."""

    labels: tuple[int, ...]
    features: tuple[int, ...]
    views: dict[int, str] = field(default_factory=dict)  # the name of each feature column's view
    group: int | None = None
    split: int | None = None
    id: int | None = None  # it goes with each row into exported predictions
    case: Literal["merge", "keep"] | None = None  # for classes such as Male and male
    na: Literal["class", "missing"] | None = None  # for words such as NA and None among classes


def _words(name: str) -> str:
    return " ".join(re.sub(r"[_.:\-]", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).lower().split())


def is_called_id(name: str) -> bool:
    return _ID.fullmatch(_words(name)) is not None


def is_called_counter(name: str) -> bool:
    """Whether a name is one that programs give to their own numbering of the rows."""
    return _COUNTER.fullmatch(_words(name)) is not None


def _is_id(column: Column) -> bool:
    if is_called_id(column.name):
        return True
    if column.values is None:
        return False
    values = column.values[~column.gaps]
    if len(values) < 10 or not np.isfinite(values).all() or (values[:100] % 1).any() or (values % 1).any():
        return False
    rising = (np.diff(values) > 0).all() and np.median(np.diff(values)) == 1
    return bool(rising or (np.ptp(values) == len(values) - 1 and column.n_distinct == len(values)))


def guess_id(table: Table, free: Sequence[int]) -> int | None:
    """Which of these columns names the rows: one that is called an id or counts them, or else one of distinct names."""
    for index in free:
        if _is_id(table.columns[index]):
            return index
    for index in free:
        column = table.columns[index]
        names_rows = not column.numeric or _GROUP.fullmatch(_words(column.name))
        if names_rows and column.n_distinct == len(table.rows) > 1:
            return index
    return None


def _could_be_label(column: Column) -> bool:
    if column.values is not None and len(np.unique(column.values[:1000])) > CLASSES.most + 1:
        return False
    return 2 <= column.n_distinct <= min(CLASSES.most, max(2, int((~column.gaps).sum()) // 2))


def _is_called_label(table: Table, column: Column) -> bool:
    """A name such as class_3 may also be a model's output for that class."""
    if not (match := _LABEL.fullmatch(_words(column.name))):
        return False
    return not match[4] or (column.discrete and column.file not in table.files[1:])


def _guess_labels(table: Table, free: list[int]) -> list[int]:
    columns = table.columns
    free = [i for i in free if not table.files or columns[i].file == table.files[0]]
    able = [i for i in free if _could_be_label(columns[i]) and not _SPLIT.fullmatch(_words(columns[i].name))]
    named = [i for i in able if _is_called_label(table, columns[i])]
    # A column with very many classes is a label only if it is called one, or if nothing else could be.
    able = [i for i in able if i in named or columns[i].n_distinct <= CROSSED_CLASSES.most] or able
    texts = [i for i in able if not columns[i].numeric and i not in named]
    if many := [i for i in named or texts if columns[i].n_distinct > CROSSED_CLASSES.most]:
        return many[:1]
    if len(named) > 1 or (named and _words(columns[named[0]].name) in ("class", "label", "target")):
        return named[:2]
    first = (named or texts)[:1]
    if first:  # a second label should cross the first, as sex does species, and not nest inside it
        rest = [i for i in texts if i not in first]
        return first + ([max(rest, key=lambda i: _crossing(columns[first[0]], columns[i]))] if rest else [])
    whole = [i for i in able if not any("." in name or "," in name for name in columns[i].classes[1])]
    ends = [i for i in whole if i in (free[0], free[-1]) or _words(columns[i].name) == "y"]
    return (ends or whole)[-1:]


def guess_labels(table: Table) -> list[int]:
    return _guess_labels(table, [index for index, column in enumerate(table.columns) if not _is_id(column)])


def _crossing(first: Column, second: Column) -> tuple[float, int]:
    known = ~first.gaps & ~second.gaps
    pairs = np.unique(first.classes[0][known] * (len(second.classes[1]) + 1) + second.classes[0][known])
    return min(1.0, len(pairs) / (first.n_distinct * second.n_distinct)), second.n_distinct


def guess_views(names: list[str]) -> list[str]:
    """A view for each column: its prefix, as in fou_0, if prefixes group most columns.

    Otherwise each column is its own view, unless they are too many to be separate sources of evidence.
    """
    for pattern in (r"(.+?)[_.\- ]?\d+", r"(.+?)[_.:\- ].+"):
        prefixes = [match[1] if (match := re.fullmatch(pattern, name)) else name for name in names]
        spelling = {prefix.casefold(): prefix for prefix in reversed(prefixes)}
        prefixes = [spelling[prefix.casefold()] for prefix in prefixes]
        shared = [count for count in Counter(prefixes).values() if count > 1]
        if len(shared) > 1 and sum(shared) >= 0.75 * len(names):
            return prefixes
    return names if len(names) <= MOST_OWN_VIEWS else ["all features"] * len(names)


def _is_copy(column: Column, label: Column) -> bool:
    """Whether a column gives the label away, being the same classes under other names."""
    if not _could_be_label(column) or column.n_distinct != label.n_distinct:
        return False
    known = ~column.gaps & ~label.gaps
    pairs = np.unique(column.classes[0][known] * (len(label.classes[1]) + 1) + label.classes[0][known])
    return len(pairs) == label.n_distinct and int(known.sum()) >= 5 * label.n_distinct


def _votes(table: Table, features: Sequence[int], free: Sequence[int], label: Column) -> list[int]:
    """The predicted classes in those files that hold nothing else."""
    silent = set(table.files[1:]) - {table.columns[index].file for index in features}
    left = [index for index in free if table.columns[index].file in silent]
    return [index for index in left if holds_votes(table, table.columns[index], label.classes[1])]


def _group_columns(table: Table, features: Sequence[int], labels: Sequence[int]) -> tuple[dict[int, str], set[int]]:
    """Each feature's view, and the features that are only a model's other notes, such as its best class."""
    columns, views = table.columns, dict[int, str]()
    if len(labels) == 1 and columns[labels[0]].n_distinct <= CLASSES.most:
        finder = OutputFinder(table, *columns[labels[0]].classes, features)
        for name, members in finder.sets().items():
            if views.keys().isdisjoint(members) and finder.several_columns(members):
                views |= dict.fromkeys(members, name)
    rest = [index for index in features if index not in views]
    if not table.files:
        return views | dict(zip(rest, guess_views([columns[index].name for index in rest]))), set()

    models = Counter(columns[index].file for index in {name: index for index, name in views.items()}.values())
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
    case: Literal["merge", "keep"] | None = None,
    na: Literal["class", "missing"] | None = None,
    id: str | None = None,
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
    free = [index for index in range(len(columns)) if index not in set(taken)]
    people = [index for index in free if _GROUP.fullmatch(_words(columns[index].name))]
    free = [index for index in free if index not in people and not _is_id(columns[index])]
    free = [index for index in free if not _WHEN.fullmatch(_words(columns[index].name))]
    label_columns = label_columns or _guess_labels(table, free)
    if not label_columns and people:
        label_columns = [people.pop(0)]
    if group is None:
        group_columns = [index for index in people if 2 <= columns[index].n_distinct < len(table.rows)]
    feature_columns = feature_columns or [
        index
        for index in free
        if index not in label_columns
        and columns[index].numeric
        and not columns[index].gaps.all()
        and not _SPLIT.fullmatch(_words(columns[index].name))
        and not (_is_called_label(table, columns[index]) and _could_be_label(columns[index]))
    ]
    if table.files and label_columns and not chosen:
        label = columns[label_columns[0]]
        feature_columns = [index for index in feature_columns if not _is_copy(columns[index], label)]
        feature_columns += _votes(table, feature_columns, free, label)
    names, extras = _group_columns(table, feature_columns, label_columns)
    feature_columns = [index for index in feature_columns if chosen or index not in extras]
    for view in view_columns:
        name = " + ".join(columns[index].name for index in view[:3])
        names.update(dict.fromkeys(view, f"{name} …" if len(view) > 3 else name))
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
    )
