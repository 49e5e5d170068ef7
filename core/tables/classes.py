"""Reading a column as classes, and settling what is ambiguous about them."""

from collections import defaultdict
from typing import Literal

import numpy as np

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from .cells import GAP_WORDS
from .column import Column
from .table import Note, Table

CaseAnswer = Literal["merge", "keep"] | None  # for classes such as Male and male
NaAnswer = Literal["class", "missing"] | None  # for words such as NA and None among classes


def read_classes(
    table: Table, column: Column, case: CaseAnswer, na: NaAnswer, notes: list[Note]
) -> tuple[Array, list[str]]:
    """Each row's class (−1 for a gap) and the class names."""
    codes, names = column.classes
    counts = np.bincount(codes + 1, minlength=len(names) + 1)[1:]
    target = np.arange(len(names))
    for slot, name in enumerate(names):
        if name.lower() in GAP_WORDS and not _is_class(table, column, slot, counts, na, notes):
            target[slot] = -1
    spellings = defaultdict(list)
    for slot in np.flatnonzero(target >= 0).tolist():
        spellings[names[slot].casefold()].append(slot)
    for slots in (slots for slots in spellings.values() if len(slots) > 1):
        if case is None:
            seen = " and ".join(f"“{names[slot]}” (row {table.rows[codes == slot][0]})" for slot in slots)
            raise ClassifuseError(
                f"In the column “{column.name}”, {seen} differ only in case. Merge them, or keep them apart.", "case"
            )
        if case == "merge":
            target[slots] = max(slots, key=lambda slot: counts[slot])
    return compacted(np.append(target, -1)[codes], names)


def likely_classes(table: Table, column: Column, case: CaseAnswer, na: NaAnswer) -> tuple[Array, list[str]]:
    """`read_classes` with the usual answers, for guesses that are made before the user is asked."""
    try:
        return read_classes(table, column, case or "merge", na, [])
    except ClassifuseError:
        return read_classes(table, column, case or "merge", "missing", [])


def compacted(codes: Array, names: list[str]) -> tuple[Array, list[str]]:
    """Without the names that no row has."""
    used = np.bincount(codes + 1, minlength=len(names) + 1)[1:] > 0
    return np.append(np.cumsum(used) - 1, -1)[codes], [name for name, kept in zip(names, used) if kept]


def _is_class(table: Table, column: Column, slot: int, counts: Array, na: NaAnswer, notes: list[Note]) -> bool:
    """Whether a word such as NA or None names a class.

    It does if it is about as common as the other classes. If the file's numbers also use it for gaps,
    only the user knows.
    """
    if na:
        return na == "class"
    codes, names = column.classes
    word, common = names[slot], counts[slot] >= 0.4 * counts.sum() / len(counts)
    first_row = table.rows[codes == slot][0]
    where = f"row {first_row}" if counts[slot] == 1 else f"{counts[slot]:,} rows, first row {first_row}"
    said = f"“{word}” in the column “{column.name}” ({where})"
    marks_gaps = word in table.gap_spellings or any(c.numeric and word in c.texts for c in table.columns)
    if common and marks_gaps:
        raise ClassifuseError(f"{said} could be a class or a missing value. Say which.", "na")
    if common:
        notes.append(Note(f"{said} was read as a class. If it marks gaps, say so.", "na"))
    else:
        notes.append(Note(f"{said} was read as a missing value. If it is a class, say so.", "na"))
    return bool(common)
