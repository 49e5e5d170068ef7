"""What the text of one cell means: a gap, a number or a name."""

import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

FEW = 12  # distinct values, up to which a column may well hold classes
LARGEST_EXACT = 2**53  # of the whole numbers that a float holds
# These are never a class. The words may be, in a column of names.
GAP_MARKS = frozenset({"", "?", ".", "..", "--", "---", "–", "—", "nan", "-nan", "<na>", "#n/a", "#na", "\\n"})
SENTINELS = (-99999, -9999, -999.9, -999, -99.9, -99, 999, 9999, 99999)  # numbers that people use to mark gaps
GAP_WORDS = frozenset({"na", "n/a", "n.a.", "null", "none", "nil", "missing", "-"})
_SHEET_ERROR = re.compile(r"#(div/0!|value!|ref!|name\?|num!|null!)")

_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_DRESSING = re.compile(r"""^(?:'|=")|"$|[$€£¥]\s*|\s*[$€£¥%]$""")
_SYMBOL = re.compile("[$€£¥%]")
_SPACED = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_MEASURE = re.compile(r"[+\-−]?[\d.,]*\d\s*([^\W\d_]{1,4}(?:/[^\W\d_]{1,4})?|°[CF]?)")
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?", re.ASCII),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?", re.ASCII),
}


class CellNumber(NamedTuple):
    """A cell's value under each decimal mark. They differ only for the likes of 1,234."""

    with_point: float
    with_comma: float
    mark: str  # the decimal mark that the cell gives away, if any


def tidy(cell: str) -> str:
    """The cell without padding, single quotes, or the apostrophe that keeps a spreadsheet from running it."""
    text = unicodedata.normalize("NFC", cell).strip().strip("\u200b\ufeff")
    if len(text) > 1 and text[0] == text[-1] == "'":
        return text[1:-1]
    return text[1:] if text[:2] in ("'=", "'+", "'-", "'@") else text


def is_gap_mark(text: str) -> bool:
    return text.lower() in GAP_MARKS or _SHEET_ERROR.fullmatch(text.lower()) is not None


def is_gap(text: str) -> bool:
    return is_gap_mark(text) or text.lower() in GAP_WORDS


@lru_cache(maxsize=1024)  # a wide table repeats a few values
def read_number(text: str) -> CellNumber | None:
    if not _PLAIN.fullmatch(text):
        text = _SPACED.sub("", _DRESSING.sub("", text.replace("−", "-")))
        if re.fullmatch(r"[+-]?(inf|infinity)", text.lower()):
            return CellNumber(float(text), float(text), "")
        if text.startswith("(") and text.endswith(")"):  # an accountant's minus
            text = "-" + text[1:-1]
    if _EITHER.fullmatch(text):
        whole, part = float(re.sub("[.,]", "", text)), float(text.replace(",", "."))
        return CellNumber(part, whole, "") if "." in text else CellNumber(whole, part, "")
    for mark, other in (".,", ",."):
        digits = text.replace(other, "") if _GROUPED[mark].fullmatch(text) else text
        if other not in digits and _PLAIN.fullmatch(digits := digits.replace(",", ".")):
            return CellNumber(float(digits), float(digits), mark if mark in text or other in text else "")
    return None


def common_unit(texts: Iterable[str]) -> str:
    """The unit that follows every number, as "mm" does in 39.1 mm; or nothing."""
    units = {match[1] if (match := _MEASURE.fullmatch(text)) else "" for text in texts if not is_gap(text)}
    return units.pop() if len(units) == 1 else ""


def symbol_in(text: str) -> str:
    """The currency or per cent sign in a number, or nothing."""
    match = _SYMBOL.search(text)
    return match[0] if match else ""


def number_name(value: float) -> str:
    return str(int(value)) if value.is_integer() and abs(value) < LARGEST_EXACT else repr(value)


def class_name(text: str) -> str:
    """The name of a class. 1, 1.0 and 1,0 are one class; 007 keeps its zeros."""
    whole = re.fullmatch(r"\+?(-?(?:0|[1-9]\d*))(?:[.,]0{1,2}|\.0*)?", text, re.ASCII)
    return whole[1] if whole else " ".join(text.split())


def natural_order(name: str) -> tuple[float, list[tuple[str, int, str]], str]:
    """Sorts numbers by value, and v2 before v10."""
    runs = [(word.casefold(), len(digits), digits) for word, digits in re.findall(r"(\D*)0*(\d*)", name)]
    return float(name) if _PLAIN.fullmatch(name) else math.inf, runs, name
