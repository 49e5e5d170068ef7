"""The Curves view: four charts beside the plot. Dragging on two of them sets the thresholds."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from ...core.display.curve_charts import (
    CHART_NAMES,
    curve_charts,
    curve_recipes,
    curve_summary,
    nearest_threshold,
    reject_for,
)
from ...core.evaluation.probability_curves import ProbabilityCurves, probability_curves
from ...core.scene.recipes import with_threshold, without_operating_point
from ...core.scene.scene import Scene
from ..document import Document
from ..fields import named, text_label
from ..follower import Follower
from ..theme import Theme
from .chart import ChartView
from .grids import Grids

EVERY_MS = 200
STALE_MS = 900
TIPS = (
    "Drag the point to trade false alarms for misses. The regions follow.",
    "For the class in question, at every threshold.",
    "Honest probabilities lie on the diagonal.",
    "Drag the point to turn away the doubtful rows. Their region goes blank.",
)


def _work(scene: Scene) -> tuple[Scene, ProbabilityCurves]:
    return scene, probability_curves(scene, curve_recipes(scene))


def _subject_of(scene: Scene) -> object:
    """What the curves themselves depend on. A threshold only picks a point on them."""
    recipes = list(map(without_operating_point, curve_recipes(scene)))
    return scene.data_key, scene.labels, scene.views, recipes, scene.in_question


class CurveView(QWidget):
    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__()
        self.document, self.theme = document, theme
        self.result: tuple[Scene, ProbabilityCurves] | None = None
        self._asked: object = None
        self._subject_of_result: object = None
        self._known = document.scene, _subject_of(document.scene)
        self.charts = [named(ChartView(compact=True), name, tip) for name, tip in zip(CHART_NAMES, TIPS)]
        self.summary, self.status = Grids(theme, "Areas under the curves"), text_label("", "faint")
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 4, 12, 6)
        layout.setSpacing(4)
        for index, chart in enumerate(self.charts):
            layout.addWidget(chart, *divmod(index, 2))
            chart.released.connect(self.follow)
        layout.addWidget(self.summary, 2, 0, 1, 2)
        layout.addWidget(self.status, 3, 0, 1, 2)
        self.charts[0].dragged.connect(self._drag_threshold)
        self.charts[3].dragged.connect(self._drag_reject)

        self.worker = Follower(self, document, lambda: partial(_work, document.scene), EVERY_MS, STALE_MS, 0.3)
        self.worker.delivered.connect(self._receive)
        self.worker.failed.connect(self._clear)
        self.worker.went_stale.connect(self._mark_stale)
        document.changed.connect(self.follow)
        self.status.setText("Testing…")
        self.set_theme(theme)

    @property
    def _subject(self) -> object:
        """That of the document's scene. A drag asks for it several times a frame."""
        if self._known[0] is not self.document.scene:
            self._known = self.document.scene, _subject_of(self.document.scene)
        return self._known[1]

    @property
    def _current(self) -> ProbabilityCurves | None:
        """The curves, if they are still those of the document's scene."""
        if self.result and self._subject_of_result == self._subject:
            return self.result[1]
        return None

    def follow(self) -> None:
        if not self.isVisible():
            return
        scene = self.document.scene
        if curves := self._current:
            for view, chart in zip(self.charts, curve_charts(scene, curves, self.theme.look)):
                view.move_handle(chart)
        wanted = self._subject, scene.recipe
        if wanted != self._asked and not any(chart.gesture for chart in self.charts):
            self._asked = wanted
            self.worker.ask(outdated=curves is None)

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        for chart in self.charts:
            chart.set_text_size(14 if theme.projector else 12)
        if self.result:
            self._receive(self.result)
        else:
            self._clear(self.status.text())

    def _receive(self, result: tuple[Scene, ProbabilityCurves]) -> None:
        self.result = scene, curves = result
        self._subject_of_result = _subject_of(scene)
        if self._current:
            scene = self.document.scene
        for view, chart in zip(self.charts, curve_charts(scene, curves, self.theme.look)):
            view.show_chart(chart, self.theme.look)
        self.summary.show_grids([curve_summary(curves, self.theme.look)], self.theme)
        failures = [f"“{title}” could not be fitted: {reason}" for title, reason in curves.failures]
        self.status.setText(" ".join([f"{curves.protocol.describe()}.", *failures]))

    def _mark_stale(self) -> None:
        if not self._current:
            self._clear("Testing…")

    def _clear(self, message: str) -> None:
        self.result = None
        for view in self.charts:
            view.show_chart(None, self.theme.look)
        self.summary.show_grids([], self.theme)
        self.status.setText(message)

    def _drag_threshold(self, place: tuple[float, float], gesture: object) -> None:
        if curves := self._current:
            log_odds = nearest_threshold(curves.methods[0].roc, place)
            self.document.edit("Move the threshold", partial(with_threshold, log_odds=log_odds), gesture)

    def _drag_reject(self, place: tuple[float, float], gesture: object) -> None:
        if curves := self._current:
            reject = reject_for(curves.methods[0].rejection, place[0])
            self.document.edit("Move the reject threshold", lambda scene: replace(scene, reject=reject), gesture)

    def showEvent(self, event: QShowEvent) -> None:
        self.follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self._asked = None
        self.worker.cancel()
