"""Fonts for exported figures: finding ones that have the user's characters, and embedding them in SVG."""

import base64
import io
import logging
import re
import textwrap
from difflib import get_close_matches
from functools import lru_cache

from matplotlib import font_manager, ft2font
from matplotlib.textpath import text_to_path

from ..base.errors import ClassifuseError

BASE = "DejaVu Sans"
ROOMY_CHARACTER = 1.0  # in font sizes. Text that would fit at this width need not be measured
FEWEST_CHARACTERS = 6
# These ship with matplotlib. Each has the set of fonts that goes with it in mathematics.
GENERIC = {"sans-serif": (BASE, "dejavusans"), "serif": ("STIXGeneral", "stix")}


def family_named(font: str) -> str:
    """The installed family that a style's font stands for."""
    installed = {entry.name.casefold(): entry.name for entry in font_manager.fontManager.ttflist}
    known = installed | {name: family for name, (family, _) in GENERIC.items()} | {"": BASE}
    if (wanted := font.strip().casefold()) not in known:
        close = "".join(f" Did you mean “{known[name]}”?" for name in get_close_matches(wanted, known, n=1))
        raise ClassifuseError(f"The font “{font}” is not installed. Use sans-serif, serif, or one that is.{close}")
    return known[wanted]


@lru_cache(maxsize=16)
def families_for(characters: frozenset[str], base: str) -> tuple[str, ...]:
    """The base family, then whichever installed ones are needed to draw the rest of the characters."""
    families, missing = [], {ord(character) for character in characters if character.isprintable()}
    upright = [f for f in font_manager.fontManager.ttflist if f.style == "normal" and f.weight in (400, "normal")]
    for entry in sorted(upright, key=lambda f: (f.name != base, f.name != BASE, "Sans" not in f.name, f.name)):
        if entry.name not in families and "Last Resort" not in entry.name:
            try:
                face = ft2font.FT2Font(entry.fname)
            except OSError, RuntimeError:  # removed since matplotlib listed it, or a bitmap font
                continue
            if covered := {code for code in missing if face.get_char_index(code)}:
                families.append(entry.name)
                missing -= covered
        if not missing:
            break
    return tuple(dict.fromkeys([base, *families]))


def with_embedded_fonts(svg: bytes, families: tuple[str, ...], text: str) -> bytes:
    """The SVG with just the glyphs that it uses, so that its text looks the same on any machine."""
    from fontTools import subset, ttLib

    logging.getLogger("fontTools").setLevel(logging.ERROR)
    rules = []
    for family in families:
        path = font_manager.findfont(font_manager.FontProperties(family=[family]))
        with ttLib.TTFont(str(path), fontNumber=path.face_index, recalcTimestamp=False) as font:
            cutter = subset.Subsetter(subset.Options(hinting=False))
            cutter.populate(text=text)
            cutter.subset(font)
            font.flavor, stream = "woff", io.BytesIO()
            font.save(stream)
        source = "data:font/woff;base64," + base64.b64encode(stream.getvalue()).decode()
        rules.append(f"@font-face{{font-family:'{family}';src:url({source})}}")
    style = f"<defs>\n<style>{''.join(rules)}</style>".encode()
    return re.sub(rb"<defs>", lambda _: style, svg, count=1)


def text_width(text: str, size: float) -> float:
    """Of its longest line, in points, in matplotlib's present font."""
    font = font_manager.FontProperties(size=size)
    return max(float(text_to_path.get_text_width_height_descent(line, font, False)[0]) for line in text.split("\n"))


def wrap(text: str, size: float, points: float, whole_words: bool) -> str:
    """On as few lines as fit in a width."""
    text = " ".join(text.split())
    columns = len(text)
    if not text or columns * size * ROOMY_CHARACTER < points:
        return text
    while (
        width := text_width(wrapped := textwrap.fill(text, columns, break_long_words=not whole_words), size)
    ) > points:
        if columns <= FEWEST_CHARACTERS:
            break
        columns = max(FEWEST_CHARACTERS, min(columns - 1, int(1.1 * columns * points / width)))
    return wrapped
