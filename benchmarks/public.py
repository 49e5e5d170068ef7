"""Finding the public tables, which are not part of the project, in the folders that a benchmark is given."""

from collections.abc import Sequence
from pathlib import Path

from classifuse.resources import ROOT


def find_table(name: str, folders: Sequence[Path]) -> Path | None:
    """Among the package's own tables first."""
    return next((path for folder in (ROOT / "data", *folders) for path in folder.rglob(name)), None)
