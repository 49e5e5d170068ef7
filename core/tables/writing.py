"""Tables out: CSV in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.jobs import checkpoint

Columns = list[tuple[str, Array]]


def safe_text(text: str) -> str:
    """A spreadsheet would run text that starts like a formula. A leading apostrophe stops that."""
    formula = text.lstrip()[:1] in ("=", "+", "-", "@") or text[:1] in ("\t", "\r")
    return "'" + text if formula and not re.fullmatch(r"[+-]\d+(\.\d+)?", text) else text


def _encoded(text: str) -> bytes:
    # Excel needs the byte-order mark to read anything but ASCII as UTF-8.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _csv_text(rows: Iterable[Sequence[Any]]) -> str:
    stream = io.StringIO()
    cells = ([safe_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(stream, lineterminator="\n").writerows(cells)
    return stream.getvalue()


def rows_csv(rows: Iterable[Sequence[Any]]) -> bytes:
    return _encoded(_csv_text(rows))


def columns_csv(columns: Columns) -> bytes:
    """Text columns must come from `text_column`. Formatting a column at a time is several times faster."""
    import msgspec

    def cells(values: Array) -> list[str]:
        if values.dtype == object:
            return list(values)
        return msgspec.json.encode(values.tolist()).decode()[1:-1].replace("null", "").split(",")

    parts, total = [_csv_text([[name for name, _ in columns]])], len(columns[0][1])
    step = 1_000_000 // len(columns) + 1
    for start in range(0, total, step):
        checkpoint("Writing", start / total)
        block = [cells(values[start : start + step]) for _, values in columns]
        parts.append("\n".join(map(",".join, zip(*block))) + "\n")
    return _encoded("".join(parts))


def text_column(names: Sequence[str], positions: Array) -> Array:
    plain = re.compile(r"(?:\w[\w .:/-]*)?")  # needs no quoting, and most ids are like this
    cells = [name if plain.fullmatch(name) else _csv_text([[name]])[:-1] for name in names]
    return np.asarray(np.array(cells, object)[positions])
