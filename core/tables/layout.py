"""How a table is laid out, judged from its first rows: the header and the number columns."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..base.errors import ClassifuseError
from .cells import FEW, SENTINELS, is_gap
from .header import Row, commonest, find_header, orange_declarations
from .table import Note, TableFile

HEAD_ROWS = 200
HEAD_CELLS = 12_000


@dataclass(frozen=True)
class TableLayout:
    decimal: str | None
    names: list[str]  # one for each proper column; "" where the header gives none
    has_header: bool
    start: int  # lines before the first row of data
    widest: int  # the most cells in any of the first rows
    numeric: set[int]  # the columns that the parser may turn into floats
    maybe_codes: set[int]  # those of them with few values so far, which later rows may show to be names
    doubtful_points: set[int]  # the columns in which 3.750 may well be thousands
    gap_spellings: set[str]
    notes: list[Note]
    roles: dict[int, str]  # as the file declares them
    nominal: set[int]


def with_doubt(layout: TableLayout, columns: set[int]) -> TableLayout:
    """With more doubtful points. Their columns stay text, so that each cell can be looked at."""
    return replace(
        layout,
        numeric=layout.numeric - columns,
        maybe_codes=layout.maybe_codes - columns,
        doubtful_points=layout.doubtful_points | columns,
    )


def head_rows(records: Iterable[tuple[int, list[str]]]) -> list[Row]:
    """The first rows that hold anything. Each record is its last line's number, and its cells."""
    rows: list[Row] = []
    for end, record in records:
        if any((row := Row.of(end, record)).cells):
            rows.append(row)
        if len(rows) >= HEAD_ROWS or (len(rows) >= 30 and len(rows) * len(record) > HEAD_CELLS):
            break
    return rows


def are_codes(cells: set[str]) -> bool:
    """Whether these would not survive as floats: 007, a very long id, or a class such as 1.10."""
    lines = "\n".join(cells)
    if re.search(r"(?m)^(0\d+|\d{16,})$", lines):
        return True
    end_in_zero = re.findall(r"(?m)^[1-9]\d*[.,]\d*[1-9]0+$", lines)
    return any(len(cells) <= FEW or cell.rstrip("0") in cells for cell in end_in_zero)


def _may_be_thousands(cells: set[str], separator: str) -> bool:
    """For a text file that shows no decimal mark, so that each point has three digits after it.

    Semicolons go with decimal commas. And whoever writes 3.750 for three and three quarters writes 850.000, not 850.
    """
    pointed = [cell for cell in cells if "." in cell and not is_gap(cell)]
    if separator == ";" and not all(cell.endswith(".000") for cell in pointed):
        return True
    bare = {int(cell) for cell in cells if re.fullmatch(r"-?[1-9]\d{0,2}", cell)}
    return bool(pointed and bare - set(SENTINELS))


def _with_missing_heading(names: list[str], body: list[Row], numeric: set[int], file: TableFile) -> list[str]:
    """R writes no heading over its row names, and some tables have none over their classes."""
    if len({row.cells[0] for row in body}) == len(body) and (0 not in numeric or body[0].cells[0].isdigit()):
        return ["", *names]
    if (0 in numeric) == (len(names) in numeric):
        raise ClassifuseError(f"The header of {file.name} has {len(names)} cells, but its rows have {len(names) + 1}.")
    return [*names, ""] if 0 in numeric else ["column 1", *names]


def find_layout(rows: list[Row], file: TableFile) -> TableLayout:
    if not rows:
        raise ClassifuseError(f"{file.name} is empty.")
    body = rows[len(rows) // 2 :]
    width = commonest([len(row.cells) for row in body])
    votes, used = Counter[int](), set[int]()
    for row in body:
        for column, (cell, number) in enumerate(zip(row.cells, row.numbers)):
            votes[column] += 0 if is_gap(cell) else 1 if number else -1
            used.update([column] if cell else [])
    numeric = {column for column, vote in votes.items() if vote > 0}

    notes, declared = [], orange_declarations(rows)
    header, start = (rows[0], 3) if declared else find_header(rows, numeric, width, min(width, len(used)), file.header)
    if header and not declared and start > header.end:
        notes.append(Note(f"Row {start} of {file.name} was taken for a second header, such as units, and left out."))
    names = header.cells if header else []
    if header and len(names) == width - 1 and width - 1 in used:
        names = _with_missing_heading(names, body, numeric, file)
    names = names + [""] * (width - len(names))

    data = [row for row in rows if row.end > start]
    cells = {column: {row.cells[column] for row in data if column < len(row.cells)} for column in numeric}
    marks = Counter(n.mark for row in data for c, n in enumerate(row.numbers) if n and n.mark and c in numeric)
    decimal = file.decimal or (marks.most_common(1)[0][0] if marks else file.usual_decimal)
    spellings = {cell for column in numeric for cell in cells[column] if is_gap(cell)}
    if decimal == ",":  # 4.980 has a thousands mark, which the parser would take for a decimal point
        numeric = {column for column in numeric if all("." not in cell for cell in cells[column] - spellings)}
    doubtful = set[int]()
    if file.separator and not decimal:
        doubtful = {column for column in numeric if _may_be_thousands(cells[column], file.separator)}
    numeric = {column for column in numeric if not are_codes(cells[column])}
    roles, nominal = declared or ({}, set())
    layout = TableLayout(
        decimal=decimal,
        names=names,
        has_header=header is not None,
        start=start,
        widest=max([len(names), *(len(row.cells) for row in data)]),
        numeric=numeric,
        maybe_codes={column for column in numeric if len(cells[column]) <= FEW},
        doubtful_points=set(),
        gap_spellings=spellings,
        notes=notes,
        roles=roles,
        nominal=nominal,
    )
    return with_doubt(layout, doubtful)
