"""Which column is the label: what the format declares, or else a telling name, or else a place at either end."""

from collections.abc import Sequence

from ..base.limits import CROSSED_CLASSES
from .column import Column
from .kinds import holds_classes, is_bookkeeping, is_copy, is_id, names_people
from .table import Table
from .vocabulary import LABEL_COLUMN, PLAIN_LABELS, words

MOST_COMPARED = 12  # with so many candidates, the user is asked in any case


def is_called_label(table: Table, column: Column) -> bool:
    """A name such as class_3 may also be a model's output for that class, and y a coordinate."""
    if not (match := LABEL_COLUMN.fullmatch(words(column.name))) or not holds_classes(column):
        return False
    if match[0] == "y":
        return column.discrete and "x" not in map(words, table.names)
    return not match[4] or (column.discrete and column.file not in table.files[1:])


def label_candidates(table: Table, free: Sequence[int] | None = None) -> list[int]:
    """The columns that could equally be the label. It is clear only if there is one."""
    columns = table.columns
    free = range(len(columns)) if free is None else free
    free = [i for i in free if not table.files or columns[i].file == table.files[0]]
    if declared := [i for i in free if columns[i].role == "label"]:
        return declared
    free = [i for i in free if not (columns[i].role or is_id(table, columns[i]) or is_bookkeeping(columns[i]))]
    eligible = [i for i in free if holds_classes(columns[i])]
    found = _by_name(table, eligible) or _by_place(table, [i for i in free if not names_people(columns[i])], eligible)
    found = found or [i for i in eligible if names_people(columns[i])]
    found.sort(key=lambda i: columns[i].numeric)  # of two copies, the one with names is kept
    originals: list[int] = []
    for index in found:
        if not any(is_copy(table, columns[index], columns[other]) for other in originals[:MOST_COMPARED]):
            originals.append(index)
    return sorted(originals)


def _by_name(table: Table, eligible: list[int]) -> list[int]:
    """A plain `class` outranks `age class`, but not `survived`."""
    named = {i: words(table.columns[i].name) for i in eligible if is_called_label(table, table.columns[i])}
    if any(name in PLAIN_LABELS for name in named.values()):
        return [i for i, name in named.items() if " " not in name]
    return list(named)


def _by_place(table: Table, free: list[int], eligible: list[int]) -> list[int]:
    """Names at an end outrank whole numbers at the start. Whole numbers at the end outrank nothing."""
    columns = table.columns
    eligible = [i for i in sorted({*free} & {*eligible}) if columns[i].discrete]
    eligible = [i for i in eligible if columns[i].n_distinct <= CROSSED_CLASSES.most] or eligible
    texts = [i for i in eligible if not columns[i].numeric]
    ends = [i for i in eligible if i in (free[0], free[-1])]
    if not texts:
        return ends or eligible
    if free[-1] in texts:
        return [i for i in texts if i in ends]
    return texts + [i for i in ends if i == free[-1]]
