"""The experiment that varies one quantity."""

import html
from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from ...core.evaluation.protocol import plan
from ...core.evaluation.quantities import QUANTITIES
from ...core.evaluation.sweep import Curves, sweep_steps, usual_recipes
from ...core.methods.recipes import titles_of, variants
from ...core.params import parse_numbers
from ...core.scene.scene import Scene
from ..document import Document
from ..fields import Picker, Text, TickList, named, text_label
from ..theme import Theme
from .studies import StudyPage

SYMBOLS = ("o", "t1", "s", "d", "t", "+", "star", "x")


class SweepPage(StudyPage):
    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__(document, "Run plots each method's error as one quantity varies, over repeated draws.")
        self.curves: Curves | None = None
        self.theme = theme
        self._shape: object = None
        self.quantity = named(Picker(), "Quantity", "What to vary")
        self.values = named(Text(), "Values", "The values to try, between commas")
        self.methods = named(TickList(), "Methods to sweep", "Tick the methods to plot")
        self.quantity.edited.connect(self._suggest)
        self.chart = named(pg.PlotWidget(enableMenu=False), "Error curves", "Bands are 95% intervals")
        self.chart.setMouseEnabled(False, False)
        self.chart.hideButtons()
        self.chart.setAcceptDrops(False)
        self.legend = self.chart.addLegend(offset=(-10, 10), verSpacing=-6)
        self.results.addWidget(self.chart, 1)
        self.add_settings(text_label("Vary"), self.quantity, self.values, text_label("Methods"), self.methods)
        self.receive(None)

    def follow(self) -> None:
        super().follow()
        scene = self.document.scene
        shape = scene.recipe, scene.views, scene.designed, len(scene.labels)
        if shape != self._shape:
            self._shape, before = shape, self.quantity.value()
            self.quantity.set_options({n: each.param.title for n, each in QUANTITIES.items() if each.applies(scene)})
            if self.quantity.value() != before:
                self._suggest(self.quantity.value())
            recipes = [recipe for recipe in variants(scene, scene.recipe) if recipe.method.name != "bayes"]
            self.methods.show_values(dict(zip(recipes, titles_of(scene, recipes))), usual_recipes(scene), 11)

    def _suggest(self, name: str) -> None:
        self.values.show_value(", ".join(f"{value:g}" for value in QUANTITIES[name].values))

    def work(self, scene: Scene, protocol: dict[str, int]) -> Callable[[], Any]:
        name, text, recipes = self.quantity.value(), self.values.text(), self.methods.ticked()
        return lambda: sweep_steps(scene, name, parse_numbers(text), recipes, plan(scene, **protocol))

    def has_results(self) -> bool:
        return self.curves is not None

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.receive(self.curves)

    def receive(self, result: Curves | None) -> None:
        self.curves, look, chart = result, self.theme.look, self.chart
        chart.clear()
        chart.setBackground(look.paper)
        self.legend.setLabelTextColor(look.ink)
        self.legend.setBrush(look.paper + "c0")
        for axis in (chart.getAxis("left"), chart.getAxis("bottom")):
            axis.setPen(look.faint)
            axis.setTextPen(look.ink)
            axis.enableAutoSIPrefix(False)
            axis.setVisible(result is not None)
        if result is None:
            return
        self.status.setText(result.describe())
        quantity = QUANTITIES[result.quantity]
        x = np.log(result.values) if quantity.logarithmic else np.array(result.values, float)
        chart.getAxis("bottom").setTicks([[(place, f"{value:g}") for place, value in zip(x, result.values)]])
        chart.setLabels(left=result.measure, bottom=quantity.param.title)
        for index, (title, errors, *band) in enumerate(zip(result.titles, result.errors, *result.bands)):
            bayes = result.recipes[index].method.name == "bayes"
            colour = look.ink if bayes else look.series(index)
            chart.addItem(pg.FillBetweenItem(*(pg.PlotCurveItem(x, 100 * edge) for edge in band), colour + "28"))
            pen = pg.mkPen(colour, width=2, style=Qt.PenStyle.DashLine if bayes else Qt.PenStyle.SolidLine)
            marks = {
                "symbol": SYMBOLS[index % len(SYMBOLS)],
                "symbolBrush": colour,
                "symbolPen": None,
                "symbolSize": 8,
            }
            chart.plot(x, 100 * errors, pen=pen, name=html.escape(title), antialias=True, **({} if bayes else marks))
