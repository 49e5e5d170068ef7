"""From the cells below a header, of a text file or a sheet, to a table."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from .column import Column, filled_rows
from .layout import TableLayout
from .table import Note, Table, TableFile

_SUMMARY = re.compile(r"((grand |sub)?totals?|sums?|means?|averages?):?", re.IGNORECASE)


def wrong_width(row: int, found: str, layout: TableLayout, name: str) -> ClassifuseError:
    return ClassifuseError(
        f"Row {row} of {name} has {found}, but the table has {len(layout.names)} columns, "
        "so its values cannot be matched to them."
    )


def grid_table(frame: Any, rows: Array, layout: TableLayout, file: TableFile) -> Table:
    """`frame` has numbered columns, and `rows` gives each of its rows' number in the file."""
    for index in frame.columns[len(layout.names) :]:
        filled = np.asarray(frame[index].notna() & (frame[index].astype(str).str.strip() != ""))
        if filled.any():
            raise wrong_width(rows[filled][0], "too many cells", layout, file.name)
    columns, notes = _columns(frame, layout), list(layout.notes)
    last = int(np.flatnonzero(filled_rows(columns)).max(initial=0))
    if _is_total(columns, last):
        notes.append(Note(f"Row {rows[last]} of {file.name} sums up the others, and is left out."))
        columns, rows = _columns(frame.iloc[:last], layout), rows[:last]
    detected = replace(file, decimal=layout.decimal, header=layout.has_header)
    return Table(detected, columns, rows, gap_spellings=frozenset(layout.gap_spellings), notes=tuple(notes))


def _columns(frame: Any, layout: TableLayout) -> list[Column]:
    columns, taken = [], set[str]()
    for index, heading in enumerate(layout.names):
        name = " ".join(heading.split()) or ("row name" if layout.has_header and not index else f"column {index + 1}")
        while name in taken:
            name = f"{name} ({index + 1})"
        taken.add(name)
        column = Column.of(name, frame[index], layout.decimal)
        if heading or not column.gaps.all():
            role, doubtful = layout.roles.get(index, ""), index in layout.doubtful_points
            columns.append(replace(column, role=role, nominal=index in layout.nominal, doubtful_point=doubtful))
    return columns


def _is_total(columns: list[Column], row: int) -> bool:
    """Whether a row has a name of its own, and either says that it is a total or is that of the rows above."""
    if row < 4:
        return False
    texts = [column for column in columns if column.codes is not None and not column.numeric]
    lone = [c.cell(row) for c in texts if c.codes is not None and (c.codes[:row] != c.codes[row]).all()]
    if not lone:
        return False
    numbers = [column.values for column in columns if column.values is not None and np.isfinite(column.values[row])]
    with np.errstate(all="ignore"):
        sums = [values[row] != 0 and np.isclose(np.nansum(values[:row]), values[row], 1e-3, 0) for values in numbers]
    return any(map(_SUMMARY.fullmatch, lone)) or (len(sums) > 1 and all(sums))
