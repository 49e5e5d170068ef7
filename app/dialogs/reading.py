"""Reading a file without holding up the window."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ...core.base.files import stamp_of
from ...core.base.process import in_process
from ...core.fitting.sources import open_source, table_file
from ...core.scene.extent import data_extent
from ...core.scene.file import SUFFIX
from ...core.scene.plane import frames
from ...core.scene.scene import Scene
from ...core.scene.validation import validated
from ...core.tables.table import TableFile
from ..state import State, state_for
from .prompts import wait_for

LARGE_BYTES = 4_000_000  # parsing more than this would hold the interpreter long enough to be felt


def warmed(scene: Scene) -> Scene:
    """Have the rows work out the statistics that the window will ask of them. Runs on a worker's thread."""
    validated(scene)
    for frame in frames(scene):
        data_extent(scene, frame)
    if scene.points:
        _ = scene.points.x.column_ranges
    return scene


def _read(path: Path) -> State | TableFile:
    stamp = stamp_of(path)
    work = partial(open_source, path)
    large_scene = path.suffix.lower() in (SUFFIX, ".png") and path.is_file() and path.stat().st_size > LARGE_BYTES
    opened = in_process(work) if large_scene else work()
    return state_for(path, warmed(opened), stamp) if isinstance(opened, Scene) else opened


def read_source(parent: QWidget, path: Path) -> State | TableFile | None:
    """None if the user cancels. Raises `ClassifuseError`."""
    return wait_for(parent, f"Opening {path.name}…", partial(_read, path))


def read_table_files(parent: QWidget, paths: Sequence[Path]) -> list[TableFile] | None:
    """None if the user cancels. Raises `ClassifuseError`."""
    return wait_for(parent, f"Opening {len(paths)} files…", lambda: list(map(table_file, paths)))
