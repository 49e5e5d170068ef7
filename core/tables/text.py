"""From a table's bytes to its text: unpacking, workbooks and decoding."""

import csv
import gzip
import io
import locale
import re
import sys
import zipfile
import zlib
from collections import Counter
from dataclasses import replace
from typing import Any

from ..base.errors import ClassifuseError
from ..base.jobs import checkpoint
from ..base.limits import CELLS, FILE_BYTES, ROWS
from ..base.names import find_names
from .cells import number_name
from .table import TableFile

WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def table_text(file: TableFile) -> tuple[str, TableFile, tuple[str, ...]]:
    """The text with \\n line ends, the file with what was detected, and a workbook's sheets."""
    content = _unpacked(file)
    if content.startswith(WORKBOOKS):
        return _sheet_text(content, file)
    import chardet

    checkpoint("Decoding")
    # A few accented words cannot tell code pages apart. So, as in a spreadsheet, the choice is Unicode or this
    # machine's Windows code page.
    code_page = locale.getencoding() if sys.platform == "win32" else "cp1252"
    hints: dict[str, Any] = {"include_encodings": ["utf-8", "utf-8-sig", "utf-16", "utf-32", code_page]}
    size = len(content) or 1  # all of it, or an accent far down would be misread
    encoding = file.encoding or chardet.detect(content, prefer_superset=True, max_bytes=size, **hints)["encoding"]
    if encoding is None:
        raise ClassifuseError(f"{file.name} is not a table, a workbook, a scene file or a PNG from Classifuse.")
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read().lstrip("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise ClassifuseError(
            f"{file.name} cannot be read as {encoding}: {error}. Set the encoding.", "encoding"
        ) from error
    return text, replace(file, encoding=encoding), ()


def _checked(stream: io.BufferedIOBase, name: str) -> bytes:
    """All of a stream, given up as soon as it is clearly past the limits."""
    content, marks = io.BytesIO(), Counter[bytes]()
    while chunk := stream.read(1 << 24):
        checkpoint("Reading")
        content.write(chunk)
        marks.update({mark: chunk.count(mark) for mark in (b"\n", b"\r", b",", b";", b"\t")})
        lines = max(marks[b"\n"], marks[b"\r"])
        ROWS.check(lines // 2, name, exact=False)  # every other line may be blank
        CELLS.check(max(marks.values()) - lines, name, exact=False)
        FILE_BYTES.check(content.tell(), name, exact=False)
        if not lines and content.tell() > 1 << 24:
            raise ClassifuseError(f"{name} has no line ends, so it is not a table.")
    return content.getvalue()


def _unpacked(file: TableFile) -> bytes:
    if not file.content.startswith(b"\x1f\x8b"):
        small = len(file.content) < 1 << 26 or file.content.startswith(WORKBOOKS)
        return file.content if small else _checked(io.BytesIO(file.content), file.name)
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(file.content)) as stream:
            return _checked(stream, file.name)
    except (OSError, EOFError, zlib.error) as error:
        raise ClassifuseError(f"{file.name} is a damaged gzip file: {error}.") from error


def _check_workbook_size(content: bytes, name: str) -> None:
    """The workbook library allocates each sheet's whole box, so one stray far cell could exhaust memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        FILE_BYTES.check(sum(member.file_size for member in archive.infolist()), name)
        for member in archive.namelist():
            if "worksheets/" in member and member.endswith(".xml"):
                xml = archive.read(member)
                letters = set(re.findall(rb'<c r="([A-Z]+)\d+"[^>/]*>', xml))
                rows = re.findall(rb'<c r="[A-Z]+(\d+)"[^>/]*>', xml[xml.rfind(b"</c>") - 4000 :][:4004])
                width = max((sum((c - 64) * 26**i for i, c in enumerate(word[::-1])) for word in letters), default=0)
                CELLS.check(width * int(rows[-1] if rows else 0), name)


def _sheet_text(content: bytes, file: TableFile) -> tuple[str, TableFile, tuple[str, ...]]:
    """A sheet as CSV, so that one reader serves both. By default the largest: the first may be notes."""
    from python_calamine import CalamineWorkbook

    def text(cell: Any) -> Any:
        if not isinstance(cell, float):
            return cell
        name = number_name(cell)
        return name + "0" if name[-4:-3] == "." and "e" not in name else name  # 1.234 would be ambiguous

    checkpoint("Reading the workbook")
    try:
        if content.startswith(WORKBOOKS[0]):
            _check_workbook_size(content, file.name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names, merges = book.sheet_names, b"opendocument" not in content[:100]  # the library reads none from .ods
        wanted = [names[find_names(names, file.sheet, "sheet")[0]]] if file.sheet else names
        sheet = max(
            (book.get_sheet_by_name(name, load_merged_cells=merges) for name in wanted),
            key=lambda sheet: sheet.height * sheet.width,
        )
        rows, stream = sheet.to_python(skip_empty_area=False), io.StringIO()
        for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
            for row in rows[top + 1 : bottom + 1] if left == right else ():  # a class merged down over its rows
                row[left : left + 1] = rows[top][left : left + 1]
        csv.writer(stream, lineterminator="\n").writerows(map(text, row) for row in rows)
    except ClassifuseError:
        raise
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":  # as Rust raises them
            raise
        raise ClassifuseError(f"{file.name} is not a workbook that can be read: {error}.") from error
    return stream.getvalue().replace("\r", ""), replace(file, separator=",", sheet=sheet.name), tuple(names)
