"""The examples that come with the package, as the gallery shows them."""

from pathlib import Path

import msgspec

from ...resources import ROOT
from ..scene.file import SUFFIX

EXAMPLES = ROOT / "examples"
FIRST_EXAMPLE = "product-rule"  # what the window opens when given nothing

# The example with which each group begins, and the group's title.
GROUP_OPENERS = {
    FIRST_EXAMPLE: "The product rule",
    "sum-equals-product": "Product against sum",
    "matrix": "Trading hints",
    "penguins": "Real data",
}


def examples() -> dict[str, Path]:
    """By name, in teaching order. The files are called NN-name.json."""
    return {path.stem.partition("-")[2]: path for path in sorted(EXAMPLES.glob(f"*{SUFFIX}"))}


def example_groups() -> dict[str, list[Path]]:
    groups: dict[str, list[Path]] = {}
    title = ""
    for name, path in examples().items():
        title = GROUP_OPENERS.get(name, title)
        groups.setdefault(title, []).append(path)
    return groups


def thumbnail_of(example: Path) -> Path:
    return ROOT / "thumbnails" / f"{example.stem.partition('-')[2]}.png"


class _Words(msgspec.Struct):
    title: str
    caption: str


class _Example(msgspec.Struct):
    scene: _Words


def example_words(path: Path) -> tuple[str, str]:
    """Its title and caption, read without unpacking its rows."""
    words = msgspec.json.decode(path.read_bytes(), type=_Example).scene
    return words.title, words.caption
