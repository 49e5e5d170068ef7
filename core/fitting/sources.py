"""Everything that can be opened: an example, a scene file, an exported picture or a table."""

from __future__ import annotations

from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec

from ...resources import ROOT
from ..base.errors import ClassifuseError
from ..base.files import PathLike, read_file
from ..scene.columns import choose_columns
from ..scene.file import SUFFIX, decode_png, decode_scene
from ..scene.scene import Scene
from ..tables.roles import QUESTIONS
from ..tables.table import TableFile

EXAMPLES = ROOT / "examples"
FIRST_EXAMPLE = "product-rule"  # what the window opens when given nothing


def examples() -> dict[str, Path]:
    """By name, in teaching order. The files are called NN-name.json."""
    return {path.stem.partition("-")[2]: path for path in sorted(EXAMPLES.glob(f"*{SUFFIX}"))}


class _Titled(msgspec.Struct):
    title: str = ""
    scene: _Titled | None = None


def example_title(path: Path) -> str:
    """Read without unpacking the example's rows."""
    scene = msgspec.json.decode(path.read_bytes(), type=_Titled).scene
    return scene.title if scene else path.stem


def locate(source: PathLike) -> Path:
    """The file that a path or an example's name stands for."""
    try:
        if not Path(source).is_dir() and Path(source).exists():
            return Path(source)
    except OSError as error:
        raise ClassifuseError(f"Could not read {source}: {error.strerror}.") from error
    known = examples()
    if str(source) in known:
        return known[str(source)]
    close = get_close_matches(str(source), list(known), n=1)
    if close:
        raise ClassifuseError(f"There is no file or example called “{source}”. Did you mean “{close[0]}”?")
    raise ClassifuseError(f"There is no file or example called “{source}”.", "source")


def open_source(source: PathLike) -> Scene | TableFile:
    path = locate(source)
    content = read_file(path)
    if content.startswith(b"\x89PNG"):
        return decode_png(content, path.name)
    if path.suffix.lower() == SUFFIX or content[:64].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        return decode_scene(content, path.name)
    return TableFile(path.name, content)


def load_scene(source: PathLike, **columns: Any) -> Scene:
    """Open an example, a scene file, an exported PNG or a table.

    Parameters
    ----------
    source : str or path-like
        A file, or an example's name.
    **columns
        `labels` and `features` list the columns to use. For a table, `group`, `split`, `views`, `case` and
        `na` can be given too. What is left out is guessed.

    Returns
    -------
    Scene

    Examples
    --------
    >>> [label.name for label in load_scene("matrix").labels]
    ['s', 'c']
    """
    opened = open_source(source)
    if isinstance(opened, Scene):
        return choose_columns(opened, **columns) if columns else opened
    from ..tables.reader import read_table
    from ..tables.roles import guess_roles
    from .importing import import_table

    table = read_table(opened)
    try:
        return import_table(table, guess_roles(table, **columns)).scene
    except ClassifuseError as error:
        if error.setting in QUESTIONS:
            error.add_note(f"Pass {error.setting}=" + " or ".join(map(repr, QUESTIONS[error.setting])) + ".")
        raise
