"""The Experiment tab: the ranking and the sweep."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QTabWidget

from ..document import Document
from ..theme import Theme
from .ranking import RankingPage
from .sweep import SweepPage


class Experiment(QTabWidget):
    ranking_export_wanted = Signal(object)
    curves_export_wanted = Signal(object, bool)  # the curves, and whether as a figure

    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__()
        self.ranking, self.sweep = RankingPage(document), SweepPage(document, theme)
        self.setAccessibleName("Experiments")
        self.setDocumentMode(True)
        self.addTab(self.ranking, "Which method wins?")
        self.addTab(self.sweep, "Vary one quantity")
        self.ranking.export.clicked.connect(self._export_ranking)
        menu = QMenu(self)
        menu.addAction("Figure…", lambda: self._export_curves(True))
        menu.addAction("CSV…", lambda: self._export_curves(False))
        self.sweep.export.setMenu(menu)

    def _export_ranking(self) -> None:
        if self.ranking.ranking:
            self.ranking_export_wanted.emit(self.ranking.ranking)

    def _export_curves(self, as_figure: bool) -> None:
        if self.sweep.curves:
            self.curves_export_wanted.emit(self.sweep.curves, as_figure)
