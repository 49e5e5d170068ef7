"""The Curves section: the class in question, the two thresholds as numbers, and the rivals."""

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from ...core.display.curve_charts import curve_recipes
from ...core.display.panels import tiles_of, with_tile
from ...core.display.tracks import Track, tracks_of
from ...core.scene.recipe import OperatingPoint, Recipe
from ...core.scene.recipes import titles_of, variants, with_threshold, without_operating_point
from ...core.scene.scene import Scene
from ..document import Document
from ..fields import Number, TickList, form_layout, named, text_label
from ..play_button import PlayButton
from ..theme import Theme
from .focus import FocusPicker
from .section import Section


def _with_probability(scene: Scene, probability: float) -> Scene:
    """As the threshold. With 0 there is none."""
    if probability <= 0:
        return with_threshold(scene, None)
    return with_threshold(scene, OperatingPoint.log_odds_of(probability))


class CurvesSection(Section):
    """It shows in the Curves view, and elsewhere only while a threshold is at work."""

    def __init__(self, document: Document, theme: Theme) -> None:
        self.in_view = False
        super().__init__(document, theme, "Curves", "Thresholds, and the methods whose probabilities are judged")
        self.focus = FocusPicker(document)
        tip = "The class is chosen where it is at least this probable. Type 0 to take the likeliest class."
        self.threshold = named(Number(0, 1, zero="Likeliest class"), "Threshold", tip)
        tip = "No class is given where none is this probable. Type 0 to answer everywhere."
        self.reject = named(Number(0, 1, zero="Never"), "Reject below", tip)
        self.rivals = named(TickList(), "Rivals", "Tick the methods to draw. Compare shows the same ones.")
        holder = QWidget()
        rows = form_layout(holder)
        for title, field in (("Class", self.focus), ("Threshold", self.threshold), ("Reject below", self.reject)):
            rows.addRow(text_label(title, wrap=False), field)
        for field in (self.threshold, self.reject):
            field.setSingleStep(0.05)
        PlayButton(
            self.threshold, document, lambda: Track("Threshold", (0.025, 0.975), _with_probability, limits=(0, 1))
        )
        PlayButton(self.reject, document, lambda: tracks_of(document.scene)["reject"])
        self.add(holder, self.rivals)
        self.threshold.edited.connect(self._set_threshold)
        self.reject.edited.connect(lambda p: document.edit("Set the reject threshold", lambda s: replace(s, reject=p)))
        self.rivals.edited.connect(self._tick)

    def applies(self) -> bool:
        scene = self.document.scene
        return self.editing and (self.in_view or bool(scene.reject or scene.recipe.operating_point))

    def watched(self) -> object:
        scene = self.document.scene
        return scene.recipe, scene.tiles, scene.labels, scene.views, scene.focus, scene.reject, self.in_view

    def refresh(self) -> None:
        scene = self.document.scene
        self.focus.show_scene(scene)
        point = scene.recipe.operating_point
        self.threshold.show_value(max(point.probability, 1e-100) if point else 0)
        self.reject.show_value(scene.reject)
        self.rivals.setVisible(self.in_view)
        own, *shown = map(without_operating_point, curve_recipes(scene))
        recipes = [recipe for recipe in dict.fromkeys([*variants(scene, own), *shown]) if recipe != own]
        self.rivals.show_values(dict(zip(recipes, titles_of(scene, recipes))), shown, 6)

    def _set_threshold(self, probability: float) -> None:
        self.document.edit("Set the threshold", lambda scene: _with_probability(scene, probability))

    def _tick(self, recipe: Recipe, ticked: bool) -> None:
        def change(scene: Scene) -> Scene:
            if ticked:
                return with_tile(scene, recipe, shown=True)
            for own in dict.fromkeys(tile.recipe for tile in tiles_of(scene)):
                if own and without_operating_point(own) == recipe:
                    scene = with_tile(scene, own, shown=False)
            return scene

        self.document.edit("Change the rivals", change)
