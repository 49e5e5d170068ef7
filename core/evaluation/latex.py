"""A table that fits the text width of LaTeX's `article`, and compiles under pdflatex without any package."""

import math
import re
import textwrap
import unicodedata
from collections.abc import Sequence

TEXT_WIDTH = 345  # points
LEAST_NAMES = 95  # for the first column, which wraps
PADDING = 3
LONGEST_WORD = 11  # in a heading; a longer word may break
MOST_LINES = 40  # a float cannot run over a page

_GREEK = (
    r"\alpha \beta \gamma \delta \varepsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu \xi o \pi \rho \varsigma "
    r"\sigma \tau \upsilon \varphi \chi \psi \omega"
)
_CAPITALS = r"A B \Gamma \Delta E Z H \Theta I K \Lambda M N \Xi O \Pi P - \Sigma T \Upsilon \Phi X \Psi \Omega"
_SYMBOLS = {"±": r"\pm", "−": "-", "×": r"\times", "≤": r"\leq", "≥": r"\geq", "°": r"^\circ", "→": r"\to"}
_SYMBOLS |= {chr(ord("α") + n): name for n, name in enumerate(_GREEK.split())}
_SYMBOLS |= {chr(ord("Α") + n): rf"\mathrm{{{name}}}" for n, name in enumerate(_CAPITALS.split())}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc"))
_TEXT = {character: "\\" + character for character in "&%$#_{}"} | {
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "…": r"\dots{}"},
    **{"“": "``", "”": "''", "‘": "`", "’": "'", "–": "--", "—": "---"},
    **{
        letter: rf"\{name}{{}}" for letter, name in zip("ßæÆøØłŁœŒ", ("ss", "ae", "AE", "o", "O", "l", "L", "oe", "OE"))
    },
}


def _character(character: str) -> str:
    if character in _TEXT:
        return _TEXT[character]
    if character.isascii() and character.isprintable():
        return character
    base, *marks = list(unicodedata.normalize("NFKD", character))
    if base in _SYMBOLS and all(map(unicodedata.combining, marks)):
        return f"${_SYMBOLS[base]}$"
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return rf"\{_ACCENTS[marks[0]]}{{{base}}}"
    if not character.isprintable():
        return "{}"
    # pdflatex has no font for it, so there it gets its number. XeLaTeX and LuaLaTeX get the character.
    return rf"\ifdefined\Umathcode {character}\else{{[}}{ord(character):04X}{{]}}\allowbreak\fi{{}}"


def _escaped(text: str, longest: int = 18) -> str:
    """Words of more than `longest` characters may be broken."""
    text = re.sub(r"(?<=-)(?=-)", "\u200b", unicodedata.normalize("NFC", text))  # or two hyphens would make a dash
    words = [re.findall(rf".{{1,{longest}}}", word) for word in text.split()]
    return " ".join(r"\allowbreak{}".join("".join(map(_character, piece)) for piece in word) for word in words)


def _length(text: str) -> float:
    """In points, in \\footnotesize, erring on the long side."""
    return sum(9 if c in "MWmw%±−" else 4.4 if c.isascii() and not c.isupper() else 6.8 for c in text)


def _heading_words(heading: str) -> list[str]:
    return [piece for word in heading.split() for piece in textwrap.wrap(word, LONGEST_WORD)]


def _width(column: Sequence[str]) -> float:
    """Only the heading wraps."""
    heading, *cells = column
    return max(map(_length, [*_heading_words(heading), *cells]))


def _pages(rows: Sequence[Sequence[str]], names_width: float) -> list[list[Sequence[str]]]:
    pages: list[list[Sequence[str]]] = [[]]
    used = 0
    for row in rows:
        lines = math.ceil(1.2 * _length(row[0]) / names_width) or 1
        if pages[-1] and used + lines > MOST_LINES:
            pages.append([])
            used = 0
        pages[-1].append(row)
        used += lines
    return pages


def _heading(text: str, width: float) -> str:
    return rf"\parbox[b]{{{width:.1f}pt}}{{\raggedleft {_escaped(text, LONGEST_WORD)}\strut}}"


def _tabular(rows: Sequence[Sequence[str]], widths: Sequence[float]) -> list[str]:
    names = rf"\dimexpr\linewidth-{sum(widths) + 2 * PADDING * len(widths) + 1:.1f}pt\relax"
    lines = [[_escaped(rows[0][0]), *map(_heading, rows[0][1:], widths)]]
    for name, *cells in rows[1:]:
        lines.append([rf"\parbox[t]{{{names}}}{{\raggedright {_escaped(name)}\strut}}", *map(_escaped, cells)])
    first, *body = (" & ".join(cells) + r" \\" for cells in lines)
    opening = rf"\begin{{tabular}}{{@{{}}l{'r' * len(widths)}@{{}}}}"
    return [opening, r"\hline", first, r"\hline", *body, r"\hline", r"\end{tabular}"]


def latex_table(rows: Sequence[Sequence[str]], caption: str, note: str) -> str:
    """`rows` begins with the header. Columns and rows that do not fit go on in a further table."""
    widths = [_width(column) for column in zip(*rows)]
    parts: list[list[int]] = [[]]
    for column in range(1, len(widths)):
        if sum(widths[n] + 2 * PADDING for n in [*parts[-1], column]) > TEXT_WIDTH - LEAST_NAMES:
            parts.append([])
        parts[-1].append(column)
    lines: list[str] = []
    for columns in parts:
        for page in _pages(rows[1:], TEXT_WIDTH - sum(widths[n] + 2 * PADDING for n in columns)):
            shown = [[row[0], *(row[n] for n in columns)] for row in (rows[0], *page)]
            title = "The table above, continued." if lines else _escaped(caption)
            lines += [
                r"\begin{table}",
                rf"\caption{{{title}}}",
                rf"\smallskip\footnotesize\setlength{{\tabcolsep}}{{{PADDING}pt}}\renewcommand{{\arraystretch}}{{1.15}}",
            ]
            lines += [*_tabular(shown, [widths[n] for n in columns]), r"\end{table}", ""]
    return "\n".join([*lines, rf"{{\raggedright {_escaped(note)}\par}}", ""])
