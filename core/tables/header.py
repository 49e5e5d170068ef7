"""Which of a table's first rows names its columns, and where its data start."""

import itertools
import re
from collections import Counter
from dataclasses import dataclass

from .cells import CellNumber, is_gap, read_number, tidy
from .vocabulary import LABEL_HEADINGS

_ORANGE_TYPE = re.compile(r"[cdst]|continuous|discrete|string|text|time")
_ORANGE_ROLES = {"class": "label", "c": "label"} | dict.fromkeys(("meta", "m", "ignore", "i", "weight", "w"), "ignore")


@dataclass(frozen=True)
class Row:
    end: int  # lines up to and including this row
    cells: list[str]
    numbers: list[CellNumber | None]

    @classmethod
    def of(cls, end: int, record: list[str]) -> Row:
        cells = list(map(tidy, record))
        return cls(end, cells, list(map(read_number, cells)))

    @property
    def filled(self) -> int:
        return sum(not is_gap(cell) for cell in self.cells)


def commonest(values: list[int]) -> int:
    return max(Counter(values).items(), key=lambda item: (item[1], item[0]))[0]


def orange_declarations(rows: list[Row]) -> tuple[dict[int, str], set[int]] | None:
    """The roles and the nominal columns, if the second line has Orange's types and the third its flags."""
    if len(rows) < 4 or rows[1].end != 2:
        return None
    types, flags = rows[1].cells, [cell.split() for cell in rows[2].cells] if rows[2].end == 3 else []
    if not any(map(_ORANGE_TYPE.fullmatch, types)) or not all(
        _ORANGE_TYPE.fullmatch(c) or " " in c for c in types if c
    ):
        return None
    if any(word not in _ORANGE_ROLES and "=" not in word for words in flags for word in words):
        return None
    roles = {index: _ORANGE_ROLES[word] for index, words in enumerate(flags) for word in words if "=" not in word}
    return roles, {index for index, kind in enumerate(types) if kind in ("d", "discrete") or " " in kind}


def _recurs(row: Row, column: int, below: list[Row]) -> bool:
    cell = row.cells[column : column + 1]
    return bool(cell) and any(other.cells[column : column + 1] == cell for other in below)


def _names_columns(row: Row, below: list[Row], numeric: set[int]) -> bool:
    """Whether a row that could be data is a header all the same, as in 0,1,class or 400,410,420,variety."""
    new = [column for column in range(len(row.cells)) if not _recurs(row, column, below)]
    if any(row.cells[column].lower() in LABEL_HEADINGS for column in new):
        return True
    words = [cell for column, cell in enumerate(row.cells) if column in numeric and not row.numbers[column]]
    if any(cell[:1].isalpha() and not is_gap(cell) for cell in words):
        return True
    numbers = [number.with_point for number in row.numbers if number]
    steps = {round(after - before, 6) for before, after in itertools.pairwise(numbers)}
    if len(numbers) < 3 or not new:
        return False
    # The last column may have been added later, and be numbered on its own.
    counted = row.cells[:-1] if len(row.cells) > 4 or not row.numbers[-1] else row.cells
    counts = any(counted == [str(n) for n in range(start, start + len(counted))] for start in (0, 1))
    named_last = len(row.cells) - 1 in set(new) - numeric and _recurs(below[0], len(row.cells) - 1, below[1:])
    return counts or (named_last and (min(steps) > 0 or max(steps) < 0) and (len(steps) == 1 or len(numbers) > 9))


def _is_data(row: Row, rows: list[Row], numeric: set[int]) -> bool:
    """Whether it is full enough, and has numbers where the others do; or without those, names that recur."""
    if 2 * row.filled <= commonest([other.filled for other in rows[-9:]]):
        return False
    below = [other for other in rows if other.end > row.end]
    if not numeric:
        return 2 * sum(_recurs(row, column, below) for column in range(len(row.cells))) > len(row.cells)
    cells = [column for column in numeric if column < len(row.cells) and not is_gap(row.cells[column])]
    count = sum(row.numbers[column] is not None for column in cells)
    return 2 * count > len(cells)


def _holds_units(row: Row, below: list[Row], numeric: set[int]) -> bool:
    for column, cell in enumerate(row.cells):
        if re.match(r"[<>~+\-]?\s*\d", cell) if column in numeric else cell and _recurs(row, column, below):
            return False
    return any(cell and not is_gap(cell) for column, cell in enumerate(row.cells) if column in numeric)


def _is_title(row: Row, below: list[Row], numeric: set[int], width: int) -> bool:
    """Whether a nearly empty row at the top is no part of the data, as a row with many gaps would be."""

    def belongs(column: int) -> bool:
        if is_gap(row.cells[column]):
            return True
        return row.numbers[column] is not None if column in numeric else _recurs(row, column, below)

    return len(row.cells) != width or not all(map(belongs, range(width)))


def find_header(
    rows: list[Row], numeric: set[int], width: int, n_used: int, wanted: bool | None
) -> tuple[Row | None, int]:
    """The header, if there is one, and how many lines come before the data.

    Of the `width` columns, only `n_used` hold anything in these rows. The others may still have names.
    """
    first = next((index for index, row in enumerate(rows[:60]) if _is_data(row, rows, numeric)), None)
    # A title has fewer cells than the header, and a line of prose may have more.
    above = [
        row for row in rows[: 20 if first is None else first] if 2 * row.filled > n_used and len(row.cells) <= width + 1
    ]

    def n_headings(row: Row) -> int:
        most = width if row.cells[0] else width - 1
        return min(len(set(row.cells) - {""}), most)

    header = max(above, key=n_headings, default=None)
    first = first or 0
    if header is None and (
        wanted or not first < len(rows) - 1 or _names_columns(rows[first], rows[first + 1 :], numeric)
    ):
        header = rows[first]
    if header is None or wanted is False:
        leading = rows[:first] if 2 * rows[0].filled <= n_used else []
        titles = [row for row in leading if _is_title(row, rows[first:], numeric, width)]
        return None, titles[-1].end if titles else 0
    below = [row for row in rows if row.end > header.end]
    if len(below) > 1 and _holds_units(below[0], below[1:], numeric):
        return header, below[0].end
    return header, header.end
