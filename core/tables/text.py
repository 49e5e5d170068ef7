"""From a file's bytes to its text: unpacking and decoding."""

import bz2
import gzip
import io
import locale
import lzma
import sys
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..base.errors import ClassifuseError
from ..base.jobs import checkpoint
from ..base.limits import CELLS, FILE_BYTES, ROWS
from .table import Note, Table, TableFile

_PACKINGS: dict[tuple[bytes, ...], tuple[str, Callable[[Any], Any]]] = {
    (b"\x1f\x8b",): ("gzip", gzip.open),
    tuple(b"BZh%d1AY" % level for level in range(1, 10)): ("bzip2", bz2.open),
    (b"\xfd7zXZ",): ("xz", lzma.open),
}
_NAMES_TO_SEARCH = 200


def unpacked(file: TableFile) -> bytes:
    for signatures, (packing, opener) in _PACKINGS.items():
        if file.content.startswith(signatures):
            try:
                with opener(io.BytesIO(file.content)) as stream:
                    return _checked(stream, file.name)
            except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
                raise ClassifuseError(f"{file.name} is a damaged {packing} file: {error}.") from error
    return file.content


def decoded(content: bytes, file: TableFile) -> tuple[str, TableFile]:
    """The text with \\n line ends, and the file with its encoding."""
    import chardet

    if len(content) >= 1 << 26:
        _checked(io.BytesIO(content), file.name)
    checkpoint("Decoding")
    # A few accented words cannot tell code pages apart. So, as in a spreadsheet, the choice is Unicode or this
    # machine's Windows code page.
    code_page = locale.getencoding() if sys.platform == "win32" else "cp1252"
    hints: dict[str, Any] = {"include_encodings": ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", code_page]}
    size = len(content) or 1  # all of it, or an accent far down would be misread
    encoding = file.encoding or chardet.detect(content, prefer_superset=False, max_bytes=size, **hints)["encoding"]
    if encoding is None:
        raise ClassifuseError(f"{file.name} is not a table, a workbook, a scene file or a PNG from Classifuse.")
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read().lstrip("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise ClassifuseError(
            f"{file.name} cannot be read as {encoding}: {error}. Set the encoding.", "encoding"
        ) from error
    if "\0" in text:
        raise ClassifuseError(f"{file.name} holds zero bytes, so it is damaged or in another encoding.")
    return text, replace(file, encoding=encoding)


def code_page_notes(table: Table) -> list[Note]:
    """A code page is only a guess, which the user can check by a name that depends on it."""
    encoding = table.file.encoding
    if encoding is None or encoding.lower().startswith(("utf", "ascii")):
        return []
    names = [*table.names, *(text for column in table.columns for text in column.texts[:_NAMES_TO_SEARCH])]
    example = next((f", which gives “{name[:40]}”" for name in names if not name.isascii()), "")
    said = f"{table.file.name} is not Unicode, and was read as {encoding}{example}."
    return [Note(f"{said} If that is wrong, set the encoding.", "encoding")]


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
