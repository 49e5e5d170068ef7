"""The experiment that varies one quantity."""

from collections.abc import Callable
from typing import Any

from ...core.base.params import parse_numbers
from ...core.display.charts import error_chart
from ...core.evaluation.protocol import plan
from ...core.evaluation.quantities import QUANTITIES
from ...core.evaluation.sweep import Curves, sweep_steps, usual_recipes
from ...core.fitting.lineup import Lineup
from ...core.scene.recipes import titles_of, variants
from ...core.scene.scene import Scene
from ...core.scene.slide import SweepResult
from ..document import Document
from ..fields import Picker, Text, TickList, named, text_label
from ..theme import Theme
from .chart import ChartView
from .studies import StudyPage


class SweepPage(StudyPage):
    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__(document, "Run plots each method's error as one quantity varies, over repeated draws.")
        self.theme = theme
        self._shape: object = None
        self.quantity = named(Picker(), "Quantity", "What to vary")
        self.values = named(Text(), "Values", "The values to try, between commas")
        self.methods = named(TickList(), "Methods to sweep", "Tick the methods to plot")
        self.quantity.edited.connect(self._suggest)
        self.chart = named(ChartView(), "Error curves", "Bands are 95% intervals")
        self.results.addWidget(self.chart, 1)
        self.add_settings(text_label("Vary"), self.quantity, self.values, text_label("Methods"), self.methods)
        self.set_theme(theme)

    def follow(self) -> None:
        super().follow()
        scene = self.document.scene
        shape = scene.recipe, scene.views, scene.designed, len(scene.labels)
        if shape != self._shape:
            self._shape, before = shape, self.quantity.value()
            self.quantity.set_options(
                {n: quantity.param.title for n, quantity in QUANTITIES.items() if quantity.applies(scene)}
            )
            if before in self.quantity.values:
                self.quantity.show_value(before)
            if self.quantity.value() != before:
                self._suggest(self.quantity.value())
            recipes = [recipe for recipe in variants(scene, scene.recipe) if recipe.method.name != "bayes"]
            self.methods.show_values(dict(zip(recipes, titles_of(scene, recipes))), usual_recipes(scene), 11)

    def _suggest(self, name: str) -> None:
        self.values.show_value(", ".join(f"{value:g}" for value in QUANTITIES[name].values))

    def lineup(self, scene: Scene) -> Lineup:
        return Lineup(scene, self.methods.ticked())

    def work(self, scene: Scene, protocol: dict[str, int]) -> Callable[[], Any]:
        name, text, recipes = self.quantity.value(), self.values.text(), self.methods.ticked()
        return lambda: map(
            Curves.result, sweep_steps(scene, name, parse_numbers(text), recipes, plan(scene, **protocol))
        )

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.chart.set_text_size(theme.small_text)
        self.show_result(self.result)

    def show_result(self, result: SweepResult | None) -> None:
        self.result, look = result, self.theme.look
        chart = error_chart(result, look) if result else None
        self.chart.show_chart(chart, look)
        if chart:
            self.status.setText(chart.note)
