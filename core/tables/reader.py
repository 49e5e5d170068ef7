"""The one table reader, behind drop, Open, paste and the command line."""

import io
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from ..base.jobs import checkpoint
from ..base.limits import CELLS, COLUMNS, ROWS
from .column import Column
from .layout import TextLayout, find_layout
from .table import Table, TableFile
from .text import table_text


class _Watched(io.BytesIO):
    """Reports progress, and can be cancelled, as the parser reads."""

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self.size = len(content)

    def read(self, size: int | None = -1, /) -> bytes:
        checkpoint("Reading rows", self.tell() / max(self.size, 1))
        return super().read(size)


def read_table(file: TableFile) -> Table:
    text, file, sheets = table_text(file)
    if "\0" in text:
        raise ClassifuseError(f"{file.name} holds zero bytes, so it is damaged or in another encoding.")
    layout = find_layout(text, file)
    COLUMNS.check(layout.widest, file.name)
    body = text.split("\n", layout.start)[layout.start :]
    if not body or not body[0].strip():
        raise ClassifuseError(f"{file.name} has no rows below its header.")
    text = body[0].rstrip("\n")
    n_rows = text.count("\n") + 1
    if n_rows > ROWS.most or n_rows * len(layout.names) > CELLS.most:
        n_rows -= len(re.findall(r"\n(?=\n)", text))
    ROWS.check(n_rows, file.name)
    CELLS.check(n_rows * len(layout.names), file.name)

    frame = _parse(text, layout, file.name)
    rows = _row_numbers(text, len(frame), layout)
    columns = [Column.of(name, frame[index], layout.decimal) for index, name in enumerate(_names(layout))]
    _check_widths(text, frame, rows, layout, file.name)
    kept = [column for column, name in zip(columns, layout.names) if name or not column.gaps.all()]
    detected = replace(file, separator=layout.separator, decimal=layout.decimal, header=layout.has_header)
    return Table(detected, kept, rows, sheets, frozenset(layout.gap_spellings))


def _parse(text: str, layout: TextLayout, name: str) -> Any:
    columns = range(layout.widest)
    try:
        return pandas.read_csv(
            _Watched(text.encode(errors="replace")),
            sep=r"\s+" if layout.separator == " " else layout.separator,
            header=None,
            names=list(columns),
            decimal="," if layout.decimal == "," and layout.separator != "," else ".",
            dtype={column: object for column in columns if column not in layout.numeric or _quoted_commas(layout)},
            na_values={column: ["", *layout.gap_spellings] for column in layout.numeric},
            keep_default_na=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except (ValueError, OverflowError) as error:
        if long := re.search(r"in line (\d+), saw (\d+)", str(error)):
            raise _wrong_width(int(long[1]) + layout.start, f"{long[2]} cells", layout, name) from error
        if quote := re.search(r"EOF inside string starting at row (\d+)", str(error)):
            row = int(quote[1]) + layout.start + 1
            raise ClassifuseError(f"Row {row} of {name} opens a quotation mark that is never closed.") from error
        raise ClassifuseError(f"{name} cannot be read as a table: {error}") from error


def _quoted_commas(layout: TextLayout) -> bool:
    return layout.decimal == layout.separator == ","


def _wrong_width(row: int, found: str, layout: TextLayout, name: str) -> ClassifuseError:
    return ClassifuseError(
        f"Row {row} of {name} has {found}, but the table has {len(layout.names)} columns, "
        "so its values cannot be matched to them."
    )


def _check_widths(text: str, frame: Any, rows: Array, layout: TextLayout, name: str) -> None:
    def empty(column: int) -> Array:
        return np.asarray(frame[column].isna() | (frame[column].astype(str).str.strip() == ""))

    for column in range(len(layout.names), layout.widest):
        if not empty(column).all():
            raise _wrong_width(rows[~empty(column)][0], "too many cells", layout, name)
    if layout.separator == " ":  # an empty cell would shift the rest of its row
        for number, line in enumerate(text.split("\n"), layout.start + 1):
            if 0 < len(line.split()) < len(layout.names):
                raise _wrong_width(number, "too few cells", layout, name)


def _row_numbers(text: str, n_rows: int, layout: TextLayout) -> Array:
    numbers = np.arange(n_rows)
    if text.count("\n") + 1 != n_rows:
        padding = " " if layout.separator == "\t" else " \t"
        filled = np.flatnonzero([bool(line.strip(padding)) for line in text.split("\n")])
        numbers = filled if len(filled) == n_rows else numbers  # else some cell spans lines
    return numbers + layout.start + 1


def _names(layout: TextLayout) -> list[str]:
    names: dict[str, None] = {}
    for number, heading in enumerate(layout.names, 1):
        name = " ".join(heading.split()) or ("row name" if layout.has_header and number == 1 else f"column {number}")
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)
