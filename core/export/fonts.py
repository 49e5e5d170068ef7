"""Fonts for exported figures: finding ones that have the user's characters, and embedding them in SVG."""

import base64
import io
import logging
import re
from functools import lru_cache

from matplotlib import font_manager, ft2font

BASE = "DejaVu Sans"  # ships with matplotlib


@lru_cache(maxsize=16)
def families_for(characters: frozenset[str]) -> tuple[str, ...]:
    """The base family, then whichever installed ones are needed to draw the rest of the characters."""
    families, missing = [], {ord(character) for character in characters if character.isprintable()}
    upright = [f for f in font_manager.fontManager.ttflist if f.style == "normal" and f.weight in (400, "normal")]
    for entry in sorted(upright, key=lambda f: (f.name != BASE, "Sans" not in f.name, f.name)):
        if entry.name not in families and "Last Resort" not in entry.name:
            try:
                face = ft2font.FT2Font(entry.fname)
            except (OSError, RuntimeError):  # removed since matplotlib listed it, or a bitmap font
                continue
            if covered := {code for code in missing if face.get_char_index(code)}:
                families.append(entry.name)
                missing -= covered
        if not missing:
            break
    return tuple(dict.fromkeys([BASE, *families]))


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
