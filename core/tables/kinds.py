"""What kind of thing a column holds, going by its name and its cells."""

import re
from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array
from ..base.limits import CLASSES
from .cells import SENTINELS
from .column import Column
from .table import Table
from .vocabulary import words

_COUNTER = re.compile(r"index|idx|row( ?(names?|no|number))?|rownames|unnamed \d+|#|")
_ID = re.compile(r"(.* )?(id|uuid|idx|code number)|id .*|.* key|nr")
# These must also tell the rows apart: NO is a gas too, and a song has a key.
_MAYBE_ID = re.compile(r"no|key|id(case|code|no|nr|num|number)|(case|customer|item|record|row|sample)id")
_PERSON = re.compile(
    r"(speaker|talker|subj|subject|participant|patient|writer|person|user|animal|session)( ?(id|no|nr|num|number|#))?"
)
_WHEN = re.compile(r"year|date|time ?stamp")
_SPLIT = re.compile(r"split|set|subset|partition|fold")
_NAMELESS = re.compile(r"(column )?\d+")
LEAST_SERIAL_NUMBER = 10_000
ROWS_TO_A_COPY = 5  # distinct ones, for each class. In fewer, an honest feature can well part the classes exactly


def is_called_id(column: Column) -> bool:
    name = words(column.name)
    if _MAYBE_ID.fullmatch(name):
        return tells_rows_apart(column)
    return _ID.fullmatch(name) is not None or is_called_counter(column)


def is_called_counter(column: Column) -> bool:
    """Whether it has a name that programs give to their own numbering of the rows. An index may also be measured."""
    name = words(column.name)
    return column.discrete if name == "index" else _COUNTER.fullmatch(name) is not None


def tells_rows_apart(column: Column) -> bool:
    if not column.discrete:
        return False
    return column.n_distinct > (0.9 if column.numeric else 0.5) * len(column.gaps)


def names_people(column: Column) -> bool:
    return _PERSON.fullmatch(words(column.name)) is not None


def is_bookkeeping(column: Column) -> bool:
    """Whether it says when a row was taken, or which split it is in."""
    return any(pattern.fullmatch(words(column.name)) for pattern in (_WHEN, _SPLIT))


def is_id(table: Table, column: Column) -> bool:
    """Whether it is called an id, counts the rows, or leads the table with serial numbers."""
    if is_called_id(column):
        return True
    if column.values is None or column.view:
        return False
    values = column.values[~column.gaps]
    if len(values) < 10 or not np.isfinite(values).all() or (values[:100] % 1).any() or (values % 1).any():
        return False
    rising = bool((np.diff(values) > 0).all())
    leads = column is table.columns[0] and (rising or _NAMELESS.fullmatch(column.name))
    if leads and np.median(values) >= LEAST_SERIAL_NUMBER and column.n_distinct >= 0.9 * len(values):
        return True
    counts = rising and np.median(np.diff(values)) == 1
    return bool(counts or (np.ptp(values) == len(values) - 1 and column.n_distinct == len(values)))


def guess_id(table: Table, free: Sequence[int]) -> int | None:
    """Which of these columns names the rows: one that is an id, or else one of distinct names."""
    for index in free:
        if is_id(table, table.columns[index]):
            return index
    for index in free:
        column = table.columns[index]
        if (not column.numeric or names_people(column)) and column.n_distinct == len(table.rows) > 1:
            return index
    return None


def holds_classes(column: Column) -> bool:
    """Whether its values are few enough, and recur enough, to be classes or categories."""
    if column.values is not None and len(np.unique(column.values[:1000])) > CLASSES.most + 1:
        return False
    return 2 <= column.n_distinct <= CLASSES.most and column.n_distinct <= max(2, int((~column.gaps).sum()) // 2)


def is_copy(table: Table, column: Column, label: Column) -> bool:
    """Whether a column gives the label away, being the same classes under other names."""
    if not holds_classes(column) or column.n_distinct != label.n_distinct or not column.discrete:
        return False
    known = ~column.gaps & ~label.gaps
    pairs = np.unique(column.classes[0][known] * (len(label.classes[1]) + 1) + label.classes[0][known])
    return len(pairs) == label.n_distinct and _has_distinct_rows(table, known, ROWS_TO_A_COPY * label.n_distinct)


def _has_distinct_rows(table: Table, rows: Array, least: int) -> bool:
    if rows.sum() < least or any(column.n_distinct >= least for column in table.columns):
        return bool(rows.sum() >= least)
    return len(np.unique([column.classes[0][rows] for column in table.columns], axis=1).T) >= least


def find_sentinel(values: Array) -> float | None:
    """A number such as −999 that lies far from the other values. Further if above, where long tails usually are."""
    extremes = (np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf))
    for sentinel in (float(value) for value in extremes if value in SENTINELS):
        others = values[(values != sentinel) & ~np.isnan(values)]
        if len(others) and np.abs(others - sentinel).min() > np.ptp(others) * (1 if sentinel < 0 else 3):
            return sentinel
    return None
