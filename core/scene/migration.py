"""Bringing the JSON of an older scene file up to date. Whatever is malformed is left for validation to name."""

from typing import Any

Json = dict[str, Any]

# Where a default has changed since format 1: the old value, by the name of the method or classifier.
FORMAT_1_DEFAULTS: dict[str, Json] = {
    **{name: {"shrinkage": "none"} for name in ("lda", "qda", "diagonal", "isotropic", "bilinear")},
    "sum": {"prior": True},
    "stacking": {"estimate": "1.0"},
    "shared-structure": {"estimate": "1.0"},
}


def _objects(*values: object) -> list[Json]:
    """The JSON objects among the values, and in those that are lists."""
    found: list[object] = []
    for value in values:
        found += value if isinstance(value, list) else [value]
    return [value for value in found if isinstance(value, dict)]


def _from_format_1(scene: Json) -> None:
    choices = []
    for position, view in enumerate(_objects(scene.get("views"))):
        view["id"] = position  # "single-view" named its view by position, so it still names the same one
        choices.append(view.get("classifier"))
    tiles = [tile.get("recipe") for tile in _objects(scene.get("tiles"))]
    for recipe in _objects(scene.get("recipe"), scene.get("rival"), tiles):
        choices += [recipe.get("method"), recipe.setdefault("classifier", {"name": "lda"})]
    for choice in _objects(choices):
        if isinstance(params := choice.get("params", {}), dict):
            choice["params"] = FORMAT_1_DEFAULTS.get(str(choice.get("name")), {}) | params
    for style in _objects(scene.get("figure")):  # it served every kind of figure, but only the plots took its axes
        style.setdefault("font_size", 9.0)
        shared = {name: value for name, value in style.items() if not name.startswith(("x_", "y_"))}
        scene["charts"] = dict.fromkeys(("confusion", "curves", "sweep"), shared)
    scene["private"] = any(points.get("imported") is True for points in _objects(scene.get("points")))


MIGRATIONS = {1: _from_format_1}  # from each format to the next


def migrate(document: Json, version: int) -> None:
    """Change a file's JSON, in place, from its own format to the newest."""
    for scene in _objects(document.get("scene")):
        for step in range(version, len(MIGRATIONS) + 1):
            MIGRATIONS[step](scene)
