"""One column of a table, which can be read as numbers or as classes."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from ..base.limits import CELLS, LARGEST_VALUE
from ..models.classifiers.given import NO_CHANCE
from .cells import (
    FEW,
    LARGEST_EXACT,
    CellNumber,
    class_name,
    common_unit,
    is_gap,
    is_gap_mark,
    natural_order,
    number_name,
    read_number,
    symbol_in,
    tidy,
)

SAMPLE = 2_000  # distinct cells that are enough to tell a column's kind


@dataclass(frozen=True, eq=False)
class Column:
    """Either `values`, when the parser read every cell as a number, or `codes` into `texts`."""

    name: str
    values: Array | None = None  # NaN is a gap
    codes: Array | None = None
    texts: tuple[str, ...] = ()
    decimal: str | None = None  # the file's decimal mark, if known
    doubtful_point: bool = False  # unless a cell shows the mark, 3.750 is as much a question as 3,750
    known_unit: str | None = None  # what the same column had in training; None to find out from the cells
    file: str = ""  # in a table joined from several files: the name of this column's
    own_rows: Array | None = None  # and each cell's row number there
    # What the file's format declares about it.
    role: str = ""  # "label" or "ignore"
    view: str = ""
    nominal: bool = False  # it holds names, even if they look like numbers

    @classmethod
    def of(cls, name: str, series: Any, decimal: str | None) -> Column:
        """From a pandas Series. Whole numbers that a float would round, such as long ids, are kept as text."""
        if series.dtype.kind in "iuf":
            values = series.to_numpy(float, na_value=np.nan)
            if series.dtype.kind == "f" or not (np.abs(values) >= LARGEST_EXACT).any():
                return cls(name, values, decimal=decimal)
        codes, distinct = series.factorize()
        texts = (*(tidy(str(cell)) for cell in distinct.tolist()), "")
        return cls(name, None, codes % len(texts), texts, decimal)  # code −1, an empty cell, reads the last text

    def take(self, positions: Array, rows: Array) -> Column:
        """The cells at some positions, with a gap for each −1. `rows` numbers all the cells."""
        if self.values is not None:
            return replace(self, values=np.append(self.values, np.nan)[positions], own_rows=rows[positions])
        assert self.codes is not None
        return replace(self, codes=np.append(self.codes, len(self.texts) - 1)[positions], own_rows=rows[positions])

    def cell(self, row: int) -> str:
        if self.values is None:
            assert self.codes is not None
            return self.texts[int(self.codes[row])]
        return "" if np.isnan(self.values[row]) else number_name(float(self.values[row]))

    @cached_property
    def gaps(self) -> Array:
        if self.values is not None:
            return np.asarray(np.isnan(self.values))
        return np.asarray(np.array([is_gap(text) for text in self.texts])[self.codes])

    def encoded(self) -> Array:
        """(n, width): each cell's text as UTF-8 bytes, padded with zeros."""
        if self.values is None:
            longest = max(map(len, self.texts))
            CELLS.check(len(self.gaps) * longest // 4, f"the ids in the column “{self.name}”", exact=False)
            cells = np.array([text.encode(errors="replace") for text in self.texts])[self.codes]
        elif (np.abs(self.values) < LARGEST_EXACT).all() and not (self.values % 1).any():
            cells = self.values.astype(np.int64).astype(f"S{len(str(int(np.abs(self.values).max()))) + 1}")
        else:
            cells = np.array([self.cell(row).encode() for row in range(len(self.values))])
        return np.asarray(cells.view(np.uint8).reshape(len(cells), -1))

    @cached_property
    def _suffix(self) -> str:
        """A few values with a unit, such as doses, are more likely to be classes."""
        if self.known_unit is not None:
            return self.known_unit
        return common_unit(self.texts[:SAMPLE]) if len(self.texts) > FEW else ""

    @cached_property
    def unit(self) -> str:
        """What comes with the numbers: a unit, or a currency or per cent sign."""
        return self._suffix or next(filter(None, map(symbol_in, self.texts[:SAMPLE])), "")

    def _number(self, text: str) -> CellNumber | None:
        if self.known_unit is not None and symbol_in(text) not in ("", self.known_unit):
            return None
        return read_number(text.removesuffix(self._suffix).rstrip())

    @cached_property
    def _found(self) -> list[CellNumber | None]:
        return [CellNumber(np.nan, np.nan, "") if is_gap(text) else self._number(text) for text in self.texts]

    @cached_property
    def decimal_mark(self) -> str | None:
        """The one that its own cells show, or else the file's. None if they show both."""
        marks = {number.mark for number in self._found if number} - {""}
        if len(marks) > 1:
            return None
        return marks.pop() if marks else self.decimal

    def _kind_of(self, text: str) -> str:
        if text.isdigit():
            return "whole"
        if self._number(text):
            return "number"
        return "name" if re.search(r"[^\W\d]|\d\+", text) else "other"

    @cached_property
    def numeric(self) -> bool:
        """Whether most cells are numbers. The others are then mistakes to report, not classes.

        But whole numbers among many cells with letters, as in ticket numbers or 2, 4, more, are names.
        """
        if self.nominal or self.codes is None:
            return not self.nominal
        counts = zip(self.texts[:SAMPLE], np.bincount(self.codes).tolist())
        kinds = Counter[str]()
        for text, count in counts:
            if not is_gap(text):
                kinds[self._kind_of(text)] += count
        if not kinds["number"] and kinds["name"] > max(1, kinds.total() / 10):
            return False
        return 2 * (kinds["whole"] + kinds["number"]) > kinds.total()

    @cached_property
    def discrete(self) -> bool:
        """Whether it holds names or whole numbers, and not measurements."""
        if self.values is None:
            return not self.numeric or not any("." in text or "," in text for text in self.texts[:SAMPLE])
        return not (self.values[np.isfinite(self.values)] % 1).any()

    def numbers(
        self, rows: Array, used: Array | slice = slice(None), logarithms: bool = False, sentinel: float | None = None
    ) -> Array:
        """The used cells as floats. `rows` numbers all the cells, for the error when one is not a number."""
        values = self.values if self.values is not None else self._parsed(rows, used)
        values = without_sentinel(values[used], sentinel)
        if logarithms:
            values = np.where(values == -np.inf, NO_CHANCE, values)
        if (huge := np.abs(values) > LARGEST_VALUE).any():
            place = self._first_place(rows, used, huge)
            raise ClassifuseError(f"{place}: the value is infinite or beyond ±1e100.")
        return values

    def place(self, rows: Array, position: int, file: str = "") -> str:
        """Where a cell is, for a message. `rows` numbers the table's rows, unless the column has a file of its own."""
        row, file = (rows if self.own_rows is None else self.own_rows)[position], self.file or file
        return f"Row {row} of {file}, column “{self.name}”" if file else f"Row {row}, column “{self.name}”"

    def _first_place(self, rows: Array, used: Array | slice, faulty: Array) -> str:
        return self.place(rows, np.arange(len(rows))[used][faulty][0])

    def _parsed(self, rows: Array, used: Array | slice) -> Array:
        assert self.codes is not None
        found, decimal = self._found, self.decimal_mark
        values = np.full(len(found), np.nan)
        for code in np.flatnonzero(np.bincount(self.codes[used], minlength=1)).tolist():
            number, text = found[code], self.texts[code]
            in_doubt = decimal is None and ("," in text or self.doubtful_point)
            if number is None or (in_doubt and number.with_point != number.with_comma):
                cell = f"{self._first_place(rows, used, self.codes[used] == code)}: “{text}”"
                if number is None and self.known_unit:
                    raise ClassifuseError(f"{cell} is not a number in “{self.known_unit}”, as in the training rows.")
                if number is None:
                    in_training = self.known_unit is None
                    remedy = "empty the cell, or leave out the column" if in_training else "or leave the cell empty"
                    raise ClassifuseError(f"{cell} is not a number. Correct it, {remedy}.")
                readings = f"{number.with_point:g} or {number.with_comma:g}"
                raise ClassifuseError(f"{cell} could be {readings}. Set the decimal mark.", "decimal")
            values[code] = number.with_comma if decimal == "," else number.with_point
        return np.asarray(values[self.codes])

    @cached_property
    def classes(self) -> tuple[Array, list[str]]:
        """Each row's position among the sorted class names (−1 for a gap mark), and those names."""
        if self.values is not None:
            distinct, codes = np.unique(self.values, return_inverse=True)
            names = [number_name(value) for value in distinct[~np.isnan(distinct)].tolist()]
            return np.where(codes < len(names), codes, -1), names
        named = [None if is_gap_mark(text) else class_name(text) for text in self.texts]
        names = sorted({name for name in named if name is not None}, key=natural_order)
        slots: dict[str | None, int] = {name: slot for slot, name in enumerate(names)}
        return np.array([slots.get(name, -1) for name in named])[self.codes], names

    @cached_property
    def n_distinct(self) -> int:
        if self.values is None:
            names = {class_name(text).casefold() for text in self.texts if not is_gap(text)}
            if len(names) == 1 and not self.numeric:  # as with + and -, the other class may be called like a gap
                return 1 + any(is_gap(text) and not is_gap_mark(text) for text in self.texts)
            return len(names)
        return len(np.unique(self.values[~self.gaps]))


def without_sentinel(values: Array, sentinel: float | None) -> Array:
    """With a gap for each number that only marks one."""
    return values if sentinel is None else np.where(values == sentinel, np.nan, values)


def filled_rows(columns: list[Column]) -> Array:
    """A mask of the rows that hold anything."""
    return np.asarray(~np.logical_and.reduce([column.gaps for column in columns]))
