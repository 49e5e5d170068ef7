"""How a table's text is laid out, judged from its first rows: separator, header and number columns."""

import csv
import io
import itertools
import re
from collections import Counter
from dataclasses import dataclass

from ..base.errors import ClassifuseError
from .cells import CellNumber, is_gap, read_number, tidy
from .table import TableFile

HEAD_ROWS = 200
HEAD_CELLS = 12_000


@dataclass(frozen=True)
class TextLayout:
    separator: str
    decimal: str | None
    names: list[str]  # one for each proper column; "" where the header gives none
    has_header: bool
    start: int  # lines before the first row of data
    widest: int  # the most cells in any of the first rows
    numeric: set[int]  # the columns that the parser may turn into floats
    gap_spellings: set[str]


@dataclass(frozen=True)
class _Row:
    end: int  # lines up to and including this row
    cells: list[str]
    numbers: list[CellNumber | None]

    @property
    def filled(self) -> int:
        return sum(not is_gap(cell) for cell in self.cells)


def _commonest(values: list[int]) -> int:
    return max(Counter(values).items(), key=lambda item: (item[1], item[0]))[0]


def _head(text: str, separator: str) -> list[_Row]:
    lines = (line.rstrip("\n") + "\n" for line in io.StringIO(text[:4_000_000]))
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: list[_Row] = []
    for record in reader:
        cells = [tidy(cell) for cell in record]
        if any(cells):
            rows.append(_Row(reader.line_num, cells, [read_number(cell) for cell in cells]))
        if len(rows) >= HEAD_ROWS or (len(rows) >= 30 and len(rows) * len(cells) > HEAD_CELLS):
            break
    return rows


def _separator(text: str) -> str:
    lines = list(itertools.islice((m[0][:2000] for m in re.finditer(r"[^\n]*\S[^\n]*", text[:400_000])), 40))
    candidates = [mark for mark in "\t;|," if _commonest([line.count(mark) for line in lines])] or [" "]
    found = candidates[0]
    if len(candidates) > 1:
        import clevercsv

        # Only the delimiter is taken: a sample without quotes would switch quoting off for later rows.
        dialect = clevercsv.Detector().detect("\n".join(lines)[:16_000], delimiters=candidates)
        found = (dialect and dialect.delimiter) or found
    spaced = found not in lines[0] and len({len(line.split()) for line in lines}) == 1 and len(lines[0].split()) > 1
    return " " if spaced else found


def _names_columns(row: _Row, body: list[_Row], numeric: set[int]) -> bool:
    """Whether a first row of mostly numbers is a header all the same, as in 0,1,2,class."""
    numbers = [number.with_point for column, number in enumerate(row.numbers) if number and column in numeric]
    if len(numbers) > 2 and numbers == list(range(len(numbers))) and row.cells[-2].isdigit():
        return True
    for column, cell in enumerate(row.cells):
        below = Counter(other.cells[column] for other in body if column < len(other.cells))
        if column in numeric and not row.numbers[column] and cell[:1].isalpha() and not is_gap(cell):
            return True
        named = re.fullmatch(r"class(es)?|labels?|target|species|category|type|group|y", cell.lower())
        if named and cell not in below:
            return True
    return False


def _header_index(rows: list[_Row], numeric: set[int], width: int) -> tuple[int | None, int]:
    """The header's position among the rows, if there is one, and that of the first row of numbers."""

    def is_data(row: _Row) -> bool:
        cells = [column for column in numeric if column < len(row.cells) and not is_gap(row.cells[column])]
        count = sum(row.numbers[column] is not None for column in cells)
        return 2 * count > len(cells) and 2 * row.filled > _commonest([other.filled for other in rows[-9:]])

    first = next((index for index, row in enumerate(rows) if is_data(row)), None)
    if first is None:
        return max(range(min(len(rows), 20)), key=lambda index: rows[index].filled), 0
    # A title has fewer cells than the header, and a line of prose may have more.
    above = [index for index in range(first) if 2 * rows[index].filled > width and len(rows[index].cells) <= width + 1]
    if above:
        return max(
            reversed(above), key=lambda index: min(rows[index].filled, width - (not rows[index].cells[0]))
        ), first
    return first if _names_columns(rows[first], rows[first + 1 :], numeric) else None, first


def find_layout(text: str, file: TableFile) -> TextLayout:
    if not text[:400_000].strip():
        raise ClassifuseError(f"{file.name} is empty.")
    separator = file.separator or _separator(text)
    try:
        rows = _head(text, separator)
    except csv.Error as error:
        raise ClassifuseError(f"{file.name} cannot be read as a table: {error}.") from error
    if not rows:
        raise ClassifuseError(f"{file.name} is empty.")
    body = rows[len(rows) // 2 :]
    width = _commonest([len(row.cells) for row in body])
    votes, used = Counter[int](), set[int]()
    for row in body:
        for column, (cell, number) in enumerate(zip(row.cells, row.numbers)):
            votes[column] += 0 if is_gap(cell) else 1 if number else -1
            used.update([column] if cell else [])
    numeric = {column for column, vote in votes.items() if vote > 0}

    header, first = _header_index(rows, numeric, min(width, len(used)))
    if file.header is not None:
        header = (first if header is None else header) if file.header else None
        first = 0 if header is None and rows[0].filled * 2 > width else first
    names = [] if header is None else rows[header].cells
    if header is not None and len(names) == width - 1 and width - 1 in used:
        labels = [row.cells[0] for row in body]
        if len(set(labels)) < len(labels):
            raise ClassifuseError(f"The header of {file.name} has {len(names)} cells, but its rows have {width}.")
        names = ["", *names]  # R writes no heading over its row names
    names = names + [""] * (width - len(names))
    start = rows[header].end if header is not None else rows[first - 1].end if first else 0

    data = [row for row in rows if row.end > start]
    marks = Counter(n.mark for row in data for c, n in enumerate(row.numbers) if n and n.mark and c in numeric)
    decimal = file.decimal or (marks.most_common(1)[0][0] if marks else file.usual_decimal)
    spellings = {cell for row in data for c, cell in enumerate(row.cells) if c in numeric and is_gap(cell)}
    if decimal == ",":  # 4.980 has a thousands mark, which the parser would take for a decimal point
        numeric -= {c for row in data for c, cell in enumerate(row.cells) if "." in cell and not is_gap(cell)}
    # Codes such as 007 and very long ids would not survive as floats.
    numeric -= {c for row in data for c, cell in enumerate(row.cells) if re.fullmatch(r"0\d+|\d{16,}", cell)}
    widest = max([len(names), *(len(row.cells) for row in data)])
    return TextLayout(separator, decimal, names, header is not None, start, widest, numeric, spellings)
