"""Tables from pandas."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..base.names import listing
from .column import Column
from .table import Note, Table, TableFile


def is_frame(value: object) -> bool:
    """A data frame or a series."""
    return hasattr(value, "iloc")


def _counts_rows(index: Any) -> bool:
    return index.name is None and bool(np.array_equal(index, np.arange(len(index))))


def _table(name: str, frame: Any, with_index: bool) -> Table:
    frame = frame.to_frame() if frame.ndim == 1 else frame
    columns, nested = [], []
    for heading, series in frame.items():
        try:
            columns.append(Column.of(str(heading).strip(), series, None))
        except TypeError:  # its cells cannot be hashed
            nested.append(str(heading))
    heading = str(frame.index.name or "index")
    if with_index and all(column.name != heading for column in columns):
        columns.insert(0, Column.of(heading, frame.index.to_flat_index().to_series(), None))
    notes = (Note(f"Left out of {name}, for holding lists or records: {listing(nested, 8)}."),) if nested else ()
    return Table(TableFile(name, b""), columns, np.arange(1, len(frame) + 1), notes=notes)


def frame_tables(frames: Mapping[str, Any]) -> dict[str, Table]:
    """The indexes become columns too, unless they all merely count the rows."""
    with_index = not all(_counts_rows(frame.index) for frame in frames.values())
    return {name: _table(name, frame, with_index) for name, frame in frames.items()}
