"""A table before and after reading."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from ..base.arrays import Array
from .column import Column

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "spaces"}


@dataclass(frozen=True)
class TableFile:
    """A table's bytes, and how to read them. Whatever is None gets detected."""

    name: str
    content: bytes
    encoding: str | None = None
    separator: str | None = None  # " " stands for any run of white space
    decimal: str | None = None
    usual_decimal: str | None = None  # taken if the file shows no decimal mark of its own
    header: bool | None = None
    sheet: str | None = None
    folder: str = ""  # its name, which tells apart files that are called the same

    @property
    def stem(self) -> str:
        """The name without its extensions. What follows the point in “gpt-3.5” is none."""
        return re.sub(r"(?<=.)\.[^\W\d]\w*(\.(gz|bz2|xz))?$", "", self.name)


@dataclass(frozen=True)
class Note:
    """A row that was left out, or a guess that could matter."""

    text: str
    setting: str = ""  # the one that changes it, as for `ClassifuseError`


@dataclass(frozen=True)
class Table:
    file: TableFile  # with what was detected filled in
    columns: list[Column]
    rows: Array  # (n,) each row's number in the file, from 1
    sheets: tuple[str, ...] = ()
    gap_spellings: frozenset[str] = frozenset()  # how its number columns mark gaps
    # For a table that was joined from several files. The first of them gives the rows.
    files: tuple[str, ...] = ()
    id: int | None = None  # the column that they were matched by

    notes: tuple[Note, ...] = ()
    sparse: bool = False  # a column that it lacks is all zeros

    @cached_property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def file_widths(self) -> Counter[str]:
        """How many columns come from each of its files."""
        return Counter(column.file for column in self.columns)
