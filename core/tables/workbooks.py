"""A table from a sheet of an Excel or OpenDocument workbook."""

import io
import re
import zipfile
from dataclasses import replace
from typing import Any

import numpy as np
import pandas
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ..base.errors import ClassifuseError
from ..base.jobs import checkpoint
from ..base.limits import CELLS, FILE_BYTES
from ..base.names import find_names, listing
from .cells import number_name
from .formats import check_size
from .grid import grid_table
from .layout import find_layout, head_rows
from .table import Note, Table, TableFile

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
LAST_CELL_BYTES = 4000  # of a sheet's XML, in which its last cell is looked for


def read_workbook(content: bytes, file: TableFile) -> Table:
    checkpoint("Reading the workbook")
    try:
        cells, sheet, sheets = _sheet_cells(content, file)
    except ClassifuseError:
        raise
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":  # as Rust raises them
            raise
        raise ClassifuseError(f"{file.name} is not a workbook that can be read: {error}.") from error
    layout = find_layout(head_rows((number, list(map(_text, row))) for number, row in enumerate(cells, 1)), file)
    body = cells[layout.start :]
    check_size(len(body), layout.widest, file)
    frame = pandas.DataFrame({index: _series(column) for index, column in enumerate(zip(*body))})
    table = grid_table(frame, np.arange(len(body)) + layout.start + 1, layout, replace(file, sheet=sheet))
    others = [f"“{name}”" for name in sheets if name != sheet and not file.sheet]
    said = f"Of {file.name}, the largest sheet was read, “{sheet}”. It also has {listing(others, 12)}."
    return replace(table, sheets=sheets, notes=(Note(said, "sheet"), *table.notes) if others else table.notes)


def _text(cell: Any) -> str:
    if not isinstance(cell, float):
        return str(cell)
    name = number_name(cell)
    return name + "0" if name[-4:-3] == "." and "e" not in name else name  # 1.234 would be ambiguous


def _series(cells: tuple[Any, ...]) -> Any:
    if all(type(cell) in (float, int) or cell == "" for cell in cells):
        return pandas.Series([np.nan if cell == "" else cell for cell in cells], dtype=float)
    return pandas.Series(list(map(_text, cells)), dtype=object)


def _column_number(letters: bytes) -> int:
    """1 for A, and 27 for AA."""
    return sum((letter - ord("A") + 1) * int(26**place) for place, letter in enumerate(reversed(letters)))


def _check_archive(content: bytes, name: str) -> None:
    """The workbook library allocates each sheet's whole box, so one stray far cell could exhaust memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.namelist()
        if "content.xml" not in members and not any(member.startswith("xl/") for member in members):
            raise ClassifuseError(f"{name} is a zip archive, of {listing(members, 4)}. Unpack it first.")
        FILE_BYTES.check(sum(member.file_size for member in archive.infolist()), name)
        for member in members:
            if "worksheets/" in member and member.endswith(".xml"):
                xml = archive.read(member)
                letters = set(re.findall(rb'<c r="([A-Z]+)\d+"[^>/]*>', xml))
                end = xml.rfind(b"</c>")
                rows = re.findall(rb'<c r="[A-Z]+(\d+)"[^>/]*>', xml[max(0, end - LAST_CELL_BYTES) : end])
                width = max(map(_column_number, letters), default=0)
                CELLS.check(width * int(rows[-1] if rows else 0), name)


def _sheet_cells(content: bytes, file: TableFile) -> tuple[list[list[Any]], str, tuple[str, ...]]:
    """A sheet's cells and name, and all the names. By default the largest that shows: the first may be notes."""
    if content.startswith(SIGNATURES[0]):
        _check_archive(content, file.name)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    wanted = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if file.sheet:
        wanted = [names[find_names(names, file.sheet, "sheet")[0]]]
    merges = b"opendocument" not in content[:100]  # the library reads none from .ods
    sheet = max(
        (book.get_sheet_by_name(name, load_merged_cells=merges) for name in wanted),
        key=lambda sheet: sheet.height * sheet.width,
    )
    rows = sheet.to_python(skip_empty_area=False)
    merged = sheet.merged_cell_ranges if merges else None
    for (top, left), (bottom, right) in merged or ():
        if left == right:  # a class merged down over its rows
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
    return rows, sheet.name, tuple(names)
