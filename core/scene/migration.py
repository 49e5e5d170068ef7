"""Bringing the JSON of an older scene file up to date. Whatever is malformed is left for validation to name."""

from typing import Any

Json = dict[str, Any]


def _objects(*values: object) -> list[Json]:
    """The JSON objects among the values, and in those that are lists."""
    found: list[object] = []
    for value in values:
        found += value if isinstance(value, list) else [value]
    return [value for value in found if isinstance(value, dict)]


def _from_format_1(scene: Json) -> None:
    # "single-view" named its view by position, so with these ids it names the same one.
    for position, view in enumerate(_objects(scene.get("views"))):
        view["id"] = position


MIGRATIONS = {1: _from_format_1}  # from each format to the next


def migrate(document: Json, version: int) -> None:
    """Change a file's JSON, in place, from its own format to the newest."""
    for scene in _objects(document.get("scene")):
        for step in range(version, len(MIGRATIONS) + 1):
            MIGRATIONS[step](scene)
