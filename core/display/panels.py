"""Which plots a scene has, and the samples and outlines that they show. Quick enough for every frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, groupby

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from ..fitting.effort import effort_warning
from ..models.registry import method_of
from ..scene.frame import Frame
from ..scene.label import Class, Label
from ..scene.markers import Markers
from ..scene.odds import OddsFrame, odds_frame
from ..scene.palette import COLOURS
from ..scene.plane import plane_of, slice_note
from ..scene.recipe import Recipe
from ..scene.recipes import title_of, titles_of, variants, without_operating_point
from ..scene.scene import Blob, Scene, Tile
from .look import ELLIPSE

OTHERS = Class(-1, "any other class", "#7f8a94", "circle")
USUAL_TILES = (
    "product",
    "sum",
    "max",
    "min",
    "vote",
    "concatenation",
    "combined",
    "separated",
    "shared-structure",
)


@dataclass(frozen=True)
class Panel:
    recipe: Recipe | None  # None: the samples alone
    label: int
    plane: int  # a position in `frames(scene)`
    title: str
    with_samples: bool = True  # not so beside a panel that shows the samples alone
    with_blobs: bool = True  # their outlines and handles, which are not repeated for each method


def tiles_of(scene: Scene) -> tuple[Tile, ...]:
    """The panels of Compare: the user's, or else the usual rivals."""
    if scene.tiles:
        return scene.tiles
    recipes = [recipe for recipe in variants(scene, scene.recipe) if recipe.method.name in USUAL_TILES]
    recipes = [scene.recipe, *(recipe for recipe in recipes if recipe != without_operating_point(scene.recipe))][:6]
    return tuple(Tile(recipe, label) for label in range(min(len(scene.labels), 2)) for recipe in recipes)


def with_recipe(scene: Scene, recipe: Recipe) -> Scene:
    """Compare keeps its panels, so that a changed method can be added beside the one that it came from."""
    return replace(scene, recipe=recipe, tiles=tiles_of(scene) if scene.comparing else scene.tiles)


def with_tile(scene: Scene, recipe: Recipe | None, shown: bool) -> Scene:
    """A method gets a column of Compare, or loses it: a panel in each row, for that row's label."""
    tiles, columns = tiles_of(scene), scene.columns
    if columns and len(tiles) % columns == 0:
        rows = [tiles[start : start + columns] for start in range(0, len(tiles), columns)]
    else:
        rows = [tuple(run) for _, run in groupby(tiles, lambda tile: tile.label)]
    changed = []
    for old in rows:
        kept = [tile for tile in old if tile.recipe != recipe]
        new = [Tile(recipe, old[0].label)] if shown else []
        changed.append(kept + new if recipe else new + kept)
    lengths = {len(cells) for cells in changed}
    return with_tiles(scene, list(chain(*changed)), lengths.pop() if columns and len(lengths) == 1 else columns)


def with_tiles(scene: Scene, tiles: Sequence[Tile], columns: int) -> Scene:
    if not tiles:
        raise ClassifuseError("Compare needs at least one panel.")
    return replace(scene, tiles=tuple(tiles), columns=columns)


def shown_label(scene: Scene, label: int, frame: Frame) -> Label:
    """The label as a plane draws it. Among log-odds, the classes that are not in question are all one grey."""
    own = scene.labels[label]
    if not isinstance(frame, OddsFrame) or len(own.classes) == 2:
        return own
    asked = own.classes[frame.position]
    colour = COLOURS[0] if asked.colour == OTHERS.colour else asked.colour
    classes = [replace(asked, colour=colour) if class_ is asked else OTHERS for class_ in own.classes]
    return replace(own, classes=tuple(classes))


def shows_rival(scene: Scene) -> bool:
    """Whether the rival has a plot of its own, beside each of the method's."""
    return scene.layers.beside and not scene.comparing and scene.rival is not None


def layer_applies(scene: Scene, layer: str) -> bool:
    """Whether switching it could change the picture."""
    one_label = len(scene.labels) == 1
    needs = {
        "blobs": bool(scene.blobs),
        "strips": one_label and not scene.comparing,
        "bayes": scene.designed,
        "elsewhere": len(scene.features) > 2,
        "inconsistency": not one_label,
        "distances": one_label,
        "beside": scene.rival is not None and not scene.comparing,
    }
    return needs.get(layer, True)


def sets_methods_together(scene: Scene) -> bool:
    return scene.comparing or shows_rival(scene)


def panels_of(scene: Scene) -> list[Panel]:
    cells: list[tuple[Tile, int]]  # each panel's tile, and which of two linked plots it is
    if scene.comparing:
        cells = [(tile, 0) for tile in tiles_of(scene)]
    else:
        mixed = scene.plane.projection or scene.plane.by_label or odds_frame(scene)
        cells = [
            (Tile(recipe, label), linked)
            for linked in range(1 if mixed else len(scene.plane.axes))
            for label in range(len(scene.labels))
            for recipe in ([scene.recipe, scene.rival] if shows_rival(scene) else [scene.recipe])
        ]
    titles: dict[Recipe | None, str] = {None: "Samples"}
    if sets_methods_together(scene):
        recipes = [tile.recipe for tile, _ in cells if tile.recipe]
        titles |= dict(zip(recipes, titles_of(scene, recipes)))
        plain = {recipe: method_of(recipe.method).title for recipe in recipes}
        if shows_rival(scene) and len(set(plain.values())) == 2:  # their names are enough to tell them apart
            titles.update(plain.items())
    panels, outlined = [], set()
    for tile, linked in cells:
        name = scene.labels[tile.label].name if len(scene.labels) > 1 else ""
        title = ": ".join(filter(None, [name, titles.get(tile.recipe)]))
        with_samples = tile.recipe is None or (Tile(None, tile.label), 0) not in cells
        with_blobs = with_samples and (tile.label, linked) not in outlined
        if with_blobs:
            outlined.add((tile.label, linked))
        plane = plane_of(scene, tile.label) + linked
        panels.append(Panel(tile.recipe, tile.label, plane, title, with_samples, with_blobs))
    return panels


def own_axes(panels: Sequence[Panel], columns: int) -> list[tuple[bool, bool]]:
    """Whether each panel shows its axes, across and up. It leaves them to a neighbour on the same plane."""
    planes = [panel.plane for panel in panels]
    shown = []
    for index, plane in enumerate(planes):
        below = planes[index + columns] if index + columns < len(planes) else None
        left = planes[index - 1] if index % columns else None
        shown.append((below != plane, left != plane))
    return shown


def shown_recipes(scene: Scene) -> list[Recipe]:
    """The scene's own, and then those of the other panels."""
    return list(dict.fromkeys([scene.recipe, *(panel.recipe for panel in panels_of(scene) if panel.recipe)]))


def showing_warning(scene: Scene) -> str:
    """If drawing and scoring the scene is a large job."""
    return effort_warning(scene, shown_recipes(scene), n_splits=2 if scene.designed else 6)


def shared_notes(scene: Scene, frame: Frame, markers: Markers) -> list[str]:
    """What needs saying only once for all the panels of a plane."""
    rival = f"Rival: {title_of(scene, scene.rival)}" if scene.rival and scene.comparing else ""
    return [note for note in (slice_note(scene, frame), markers.note, rival) if note]


def columns_of(
    scene: Scene,
    count: int,
    room: tuple[float, float],
    margins: tuple[float, float] = (0, 0),
    shape: float | None = None,
    gaps: float = 0.85,
) -> int:
    """How many panels go in a row, to give the data the most room.

    Each panel loses the `margins` across and up. `shape` is the data's width over their height, if they must keep it.
    A grid with an empty cell is worth only `gaps` of its room.
    """
    if scene.comparing and scene.columns:
        return min(scene.columns, count)
    if shows_rival(scene):
        return 2

    def width_of_the_data(columns: int) -> float:
        width, height = room[0] / columns - margins[0], room[1] / math.ceil(count / columns) - margins[1]
        return min(width, (shape or 1.15) * height) * (1 if count % columns == 0 else gaps)

    return max(range(1, count + 1), key=width_of_the_data)


_CIRCLE = np.exp(1j * np.linspace(0, math.tau, 73)).view(float).reshape(-1, 2)


def outline_of(blob: Blob, frame: Frame) -> Array:
    """(n, 2) a closed ellipse in plot coordinates."""
    root = np.linalg.cholesky(frame.covariance(blob))
    return np.asarray(frame.project(np.array(blob.centre)) + ELLIPSE * _CIRCLE @ root.T)
