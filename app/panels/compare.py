"""The Compare section: which methods the grid shows, and in what order."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from ...core.base.limits import PANELS
from ...core.display.panels import panels_of, tiles_of, with_tile, with_tiles
from ...core.scene.recipe import Recipe
from ...core.scene.recipes import titles_of, variants
from ...core.scene.scene import Tile
from ...core.scene.structure import put
from ..document import Document
from ..fields import Number, Picker, TickList, form_layout, link, named, row, text_label
from ..theme import Theme
from .section import Section


class CompareSection(Section):
    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__(document, theme, "Compare", "The methods shown side by side")
        self.methods = named(TickList(), "Methods to compare", "Tick the methods to show")
        self.methods.edited.connect(self._tick)
        hint = text_label(
            "For other parameters, change them under Method, then tick the new entry. Click a panel to pick it.",
            "faint",
        )
        self.picked = 0  # the panel that was clicked last
        self.panel = text_label()
        self.label = named(Picker(), "Label of the panel", "Which label the picked panel shows")
        self.label.edited.connect(lambda label: self._swap(lambda tile: [replace(tile, label=label)]))
        self.columns = named(Number(0, PANELS.most, True, "Automatic"), "Columns", "Panels in a row")
        self.columns.edited.connect(lambda n: document.edit("Set the columns", lambda s: replace(s, columns=n)))
        holder = QWidget()
        self.rows = form_layout(holder)
        self.rows.addRow(text_label("Label", wrap=False), self.label)
        self.rows.addRow(text_label("Columns", wrap=False), self.columns)
        buttons = row(
            link("←", "Move the panel earlier", lambda: self._shift(-1)),
            link("→", "Move the panel later", lambda: self._shift(1)),
            link("Copy", "Repeat the panel", lambda: self._swap(lambda tile: [tile, tile])),
            link("Remove", "Remove the panel", lambda: self._swap(lambda tile: [])),
            stretch=True,
        )
        self.add(self.methods, hint, self.panel, buttons, holder)

    def applies(self) -> bool:
        return self.document.scene.comparing

    def watched(self) -> object:
        scene = self.document.scene
        return scene.tiles, scene.columns, scene.recipe, scene.labels, scene.views, scene.designed, self.picked

    def pick(self, index: int) -> None:
        self.picked = index
        self.follow()

    def refresh(self) -> None:
        scene = self.document.scene
        shown = [tile.recipe for tile in tiles_of(scene)]
        offered = variants(scene, scene.recipe)
        recipes = list(dict.fromkeys([scene.recipe, *filter(None, shown), *offered]))
        families = [recipe.method.name for recipe in offered]
        families += [recipe.method.name for recipe in recipes]  # any that are not offered come last
        recipes.sort(key=lambda recipe: (families.index(recipe.method.name), repr(recipe)))
        self.methods.show_values({**dict(zip(recipes, titles_of(scene, recipes))), None: "Samples alone"}, shown, 9)
        self.picked = min(self.picked, len(shown) - 1)
        if shown[self.picked] not in (None, scene.recipe) and scene.recipe in shown:  # that is the one that is framed
            self.picked = shown.index(scene.recipe)
        self.panel.setText(f"Panel {self.picked + 1}: {panels_of(scene)[self.picked].title}")
        self.label.set_options(dict(enumerate(label.name for label in scene.labels)))
        self.label.show_value(tiles_of(scene)[self.picked].label)
        self.rows.setRowVisible(0, len(scene.labels) > 1)
        self.columns.show_value(scene.columns)

    def _use(self, tiles: Sequence[Tile]) -> None:
        self.document.edit("Change the panels", lambda scene: with_tiles(scene, tiles, scene.columns))
        self.reload()

    def _tick(self, recipe: Recipe | None, ticked: bool) -> None:
        self.document.edit("Change the panels", partial(with_tile, recipe=recipe, shown=ticked))
        self.reload()

    def _swap(self, change: Callable[[Tile], list[Tile]]) -> None:
        tiles, index = tiles_of(self.document.scene), self.picked
        self._use(put(tiles, index, *change(tiles[index])))

    def _shift(self, step: int) -> None:
        tiles, index = list(tiles_of(self.document.scene)), self.picked
        if 0 <= index + step < len(tiles):
            tiles.insert(index + step, tiles.pop(index))
            self._use(tiles)
            self.pick(index + step)
