"""A table from text whose cells are parted by a separator."""

import csv
import io
import re
from dataclasses import replace
from typing import Any

import clevercsv
import numpy as np
import pandas

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from ..base.jobs import checkpoint
from ..base.limits import CELLS, CLASSES, COLUMNS, ROWS
from .grid import grid_table, wrong_width
from .header import Row
from .layout import TableLayout, are_codes, find_layout, head_rows, with_doubt
from .table import SEPARATORS, Table, TableFile

SAMPLE = 16_000  # characters; finding the separator of a whole large file would take many seconds
WORDS_IN_A_CLASS = 3
_AFTER_DECIMAL_COMMA = re.compile(r"\d,\d+ ?([;\t|])")
_POINT_FOR_COMMA = str.maketrans(",.", ".,")
_COMMENT_MARK = re.compile(r"^# (?!of\b)")  # numpy puts one before its header


class _Watched(io.BytesIO):
    """Reports progress, and can be cancelled, as the parser reads."""

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self.size = len(content)

    def read(self, size: int | None = -1, /) -> bytes:
        checkpoint("Reading rows", self.tell() / max(self.size, 1))
        return super().read(size)


def read_delimited(text: str, file: TableFile) -> Table:
    separator = file.separator or _separator(text)
    head = _head(text, separator, file.name)
    if not file.separator:
        _refuse_two_readings(head, separator, file.name)
    padded = separator == "\t" and _padded_with_tabs(head)
    if padded:
        text = re.sub(r"[\t ]*\t", "\t", text).replace("\t\n", "\n")
        head = _head(text, separator, file.name)
    file = replace(file, separator=separator)
    layout = find_layout(head, file)
    COLUMNS.check(layout.widest, file.name)
    body = text.split("\n", layout.start)[layout.start :]
    if not body or not body[0].strip():
        raise ClassifuseError(f"{file.name} has no rows below its header.")
    text = body[0].rstrip("\n")
    n_rows = n_lines = text.count("\n") + 1
    if n_rows > ROWS.most or n_rows * len(layout.names) > CELLS.most:
        n_rows -= len(re.findall(r"\n(?=\n)", text))
    ROWS.check(n_rows, file.name)
    CELLS.check(n_rows * len(layout.names), file.name)

    frame = _parse(text, separator, layout, file.name)
    if late := _late_points(frame, layout, sum(row.end > layout.start for row in head)):
        layout = with_doubt(layout, late)
        frame = _parse(text, separator, layout, file.name)
    if separator == " " or padded:  # an empty cell would shift the rest of its row
        for number, line in enumerate(text.split("\n"), layout.start + 1):
            cells = line.split("\t" if padded else None)
            if any(cells) and len(cells) < len(layout.names):
                raise wrong_width(number, "too few cells", layout, file.name)
    rows = _row_numbers(text, n_lines, len(frame), separator) + layout.start
    return grid_table(frame, rows, layout, file)


def _separator(text: str) -> str:
    """Only the delimiter is taken: a sample without quotes would switch quoting off for later rows."""
    dialect = clevercsv.Detector().detect(text[:SAMPLE], delimiters=list(SEPARATORS))
    return (dialect and dialect.delimiter) or ","  # a single column has none


def _refuse_two_readings(rows: list[Row], separator: str, name: str) -> None:
    """Without a header, 1,5;a could be parted at either mark. And “big dog” could be one cell or two."""
    if separator == " " and all(len(row.cells) <= WORDS_IN_A_CLASS and not any(row.numbers) for row in rows):
        raise ClassifuseError(
            f"{name} could have columns parted by spaces, or one column. For one, give “comma” as its separator.",
            "separator",
        )
    marks = {found and found[1] for found in (_AFTER_DECIMAL_COMMA.search(separator.join(r.cells)) for r in rows[-5:])}
    if len(marks) == 1 and (other := marks.pop()) and other != separator:
        raise ClassifuseError(
            f"The separator of {name} could be “{SEPARATORS[other]}” or “{SEPARATORS[separator]}”. Say which.",
            "separator",
        )


def _head(text: str, separator: str, name: str) -> list[Row]:
    lines = (_COMMENT_MARK.sub("", line.rstrip("\n")) + "\n" for line in io.StringIO(text[:4_000_000]))
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        return head_rows((reader.line_num, record) for record in reader)
    except csv.Error as error:
        raise ClassifuseError(f"{name} cannot be read as a table: {error}.") from error


def _padded_with_tabs(rows: list[Row]) -> bool:
    """Whether tabs are doubled here and there to line up the columns, and not to leave a cell empty."""
    filled = [np.flatnonzero(list(map(bool, row.cells))) for row in rows]
    ends, counts = {int(columns[-1]) for columns in filled}, set(map(len, filled))
    return len(ends) > 1 and len(counts) == 1


def _parse(text: str, separator: str, layout: TableLayout, name: str) -> Any:
    columns = range(layout.widest)
    quoted_commas = layout.decimal == separator == ","
    numbers = set() if quoted_commas else layout.numeric - layout.maybe_codes
    try:
        frame = pandas.read_csv(
            _Watched(text.encode(errors="replace")),
            sep=r"\s+" if separator == " " else separator,
            header=None,
            names=list(columns),
            decimal="," if layout.decimal == "," and separator != "," else ".",
            dtype={column: object for column in columns if column not in numbers},
            na_values={column: ["", *layout.gap_spellings] for column in layout.numeric},
            keep_default_na=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except (ValueError, OverflowError) as error:
        raise _fault(text, separator, layout, name) or ClassifuseError(f"{name} cannot be read: {error}") from error
    if not layout.maybe_codes:
        return frame
    checked = {column: _numbers_unless_codes(frame[column], layout.decimal) for column in layout.maybe_codes}
    return pandas.DataFrame({column: checked.get(column, frame[column]) for column in columns}, copy=False)


def _late_points(frame: Any, layout: TableLayout, n_first: int) -> set[int]:
    """In a file whose first rows show no decimal mark: the columns of whole numbers that later have such as 3.750."""
    late = set()
    for column in () if layout.decimal else layout.numeric:
        if frame[column].dtype.kind == "f":
            values = np.abs(frame[column].to_numpy())
            pointed = values > np.floor(values)
            parts = values[pointed]
            if len(parts) and not pointed[:n_first].any() and (parts == parts.round(3).clip(1, 1000)).all():
                late.add(column)
    return late


def _numbers_unless_codes(cells: Any, decimal: str | None) -> Any:
    """From a series of text. In a file that is sorted by class, 1.10 may come only far below 1.1."""
    checkpoint()
    codes, texts = pandas.factorize(cells.to_numpy())
    if len(texts) <= CLASSES.most and are_codes(set(map(str.strip, texts))):
        return cells
    if decimal == ",":  # a point is then a thousands mark, which only `Column` can read
        texts = np.array([text.translate(_POINT_FOR_COMMA) for text in texts], object)
    try:
        return np.append(texts.astype(float), np.nan)[codes]
    except ValueError:
        return cells


def _fault(text: str, separator: str, layout: TableLayout, name: str) -> ClassifuseError | None:
    """The first row that cannot be split into the table's columns."""
    lines = text.replace("\t", " ").split("\n") if separator == " " else text.split("\n")
    reader, row = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), layout.start + 1
    try:
        for cells in reader:
            if len(cells) > layout.widest:
                return wrong_width(row, f"{len(cells)} cells", layout, name)
            row = layout.start + reader.line_num + 1
    except csv.Error:
        return ClassifuseError(f"Row {row} of {name} opens a quotation mark that is never closed.")
    return None


def _row_numbers(text: str, n_lines: int, n_rows: int, separator: str) -> Array:
    numbers = np.arange(n_rows)
    if n_lines != n_rows:
        padding = " " if separator == "\t" else " \t"
        filled = np.flatnonzero([bool(line.strip(padding)) for line in text.split("\n")])
        numbers = filled if len(filled) == n_rows else numbers  # else some cell spans lines
    return numbers + 1
