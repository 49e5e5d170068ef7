"""Everything that can be opened: an example, a scene file, an exported picture or a table."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ..base.errors import ClassifuseError
from ..base.files import PathLike, read_file
from ..scene.columns import choose_columns
from ..scene.file import SUFFIX, decode_png, decode_scene
from ..scene.scene import Scene
from ..tables.frames import frame_tables, is_frame
from ..tables.roles import QUESTIONS
from ..tables.table import Table, TableFile
from .examples import examples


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
    return TableFile(_as_text(path.name), content, folder=_as_text(path.absolute().parent.name))


def _as_text(name: str) -> str:
    """A file's name may hold bytes that are no text, and so could not be saved as a title."""
    return name.encode(errors="replace").decode()


def table_file(source: PathLike) -> TableFile:
    opened = open_source(source)
    if isinstance(opened, Scene):
        raise ClassifuseError(f"{source} is a scene, but a table is needed here.")
    return opened


def open_sources(sources: Sequence[PathLike]) -> Scene | list[TableFile]:
    """One scene, or the files of one table."""
    if len(sources) != 1:
        return list(map(table_file, sources))
    opened = open_source(sources[0])
    return opened if isinstance(opened, Scene) else [opened]


def tables_of(source: Any, usual_decimal: str | None = None) -> list[Table]:
    """The tables in a file or a data frame, or in a list of them, or in a dictionary that names them."""
    from ..tables.reader import read_table

    if isinstance(source, Mapping):
        parts = {str(name): part for name, part in source.items()}
    elif isinstance(source, list | tuple):
        parts = {f"table {number}": part for number, part in enumerate(source, 1)}
    else:
        parts = {"the data frame": source}
    if not parts or not all(is_frame(part) or isinstance(part, str | os.PathLike) for part in parts.values()):
        raise ClassifuseError("Columns are matched by name, so this needs a data frame, a file, or a list of those.")

    tables = frame_tables({name: part for name, part in parts.items() if is_frame(part)})
    for name, part in parts.items():
        if name not in tables:
            file = replace(table_file(part), usual_decimal=usual_decimal)
            tables[name] = read_table(file)
            if isinstance(source, Mapping):
                tables[name] = replace(tables[name], file=replace(tables[name].file, name=f"{name}.csv"))
    return [tables[name] for name in parts]


def load_scene(source: Any, **columns: Any) -> Scene:
    """Open an example, a scene file, an exported PNG, a table, or several tables to be joined.

    Parameters
    ----------
    source : str, path-like, pandas.DataFrame, or a list or dict of those
        A file, or an example's name. Several are the truth and one for each view, which a dict's keys name.
    **columns
        `labels` and `features` list the columns to use. For a table, `id`, `group`, `split`, `views`, `case`,
        `na` and `sentinel` can be given too. What is left out is guessed.

    Returns
    -------
    Scene

    Examples
    --------
    >>> [label.name for label in load_scene("matrix").labels]
    ['s', 'c']
    """
    if isinstance(source, list | tuple) and len(source) == 1:
        source = source[0]
    opened = open_source(source) if isinstance(source, str | os.PathLike) else source
    if isinstance(opened, Scene):
        if unfit := sorted(columns.keys() - {"labels", "features"}):
            raise ClassifuseError(f"“{unfit[0]}” can be given for a table, but not for a scene.")
        return choose_columns(opened, **columns) if columns else opened
    from ..tables.joining import join_tables
    from ..tables.reader import read_table
    from ..tables.roles import guess_roles
    from .importing import import_table

    tables = [read_table(opened)] if isinstance(opened, TableFile) else tables_of(source)
    table = join_tables(tables, columns.get("id"), columns.get("labels"))
    try:
        return import_table(table, guess_roles(table, **columns)).scene
    except ClassifuseError as error:
        if error.setting in QUESTIONS:
            error.add_note(f"Pass {error.setting}=" + " or ".join(map(repr, QUESTIONS[error.setting])) + ".")
        if error.setting == "labels":
            error.add_note("Pass labels=[...].")
        raise
