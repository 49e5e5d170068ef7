"""The Experiment tab: the ranking and the sweep."""

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QTabWidget

from ...core.scene.slide import Slide
from ..document import Document
from ..theme import Theme
from .ranking import RankingPage
from .sweep import SweepPage


class Experiment(QTabWidget):
    ranking_export_wanted = Signal(object)
    sweep_export_wanted = Signal(object, bool)  # the result, and whether as a figure

    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__()
        self.ranking, self.sweep = RankingPage(document), SweepPage(document, theme)
        self.setAccessibleName("Experiments")
        self.setDocumentMode(True)
        self.addTab(self.ranking, "Which method wins?")
        self.addTab(self.sweep, "Vary one quantity")
        self.ranking.export.clicked.connect(self._export_ranking)
        menu = QMenu(self)
        menu.addAction("Figure…", lambda: self._export_sweep(True))
        menu.addAction("CSV…", lambda: self._export_sweep(False))
        self.sweep.export.setMenu(menu)

    def with_results(self, slide: Slide, in_view: bool) -> Slide:
        """Those that are finished, and still speak of the scene."""
        if self.ranking.finished:
            slide = replace(slide, ranking=self.ranking.result)
        if self.sweep.finished:
            slide = replace(slide, sweep=self.sweep.result)
        if in_view and self.currentWidget() is self.ranking:
            return replace(slide, page="ranking") if slide.ranking else slide
        return replace(slide, page="sweep") if in_view and slide.sweep else slide

    def show_slide(self, slide: Slide) -> None:
        self.ranking.start_from(slide.ranking)
        self.sweep.start_from(slide.sweep)
        if slide.page in ("ranking", "sweep"):
            self.setCurrentWidget(self.ranking if slide.page == "ranking" else self.sweep)

    def set_editing(self, editing: bool) -> None:
        self.tabBar().setVisible(editing)
        for page in (self.ranking, self.sweep):
            page.set_editing(editing)

    def set_theme(self, theme: Theme) -> None:
        self.ranking.table.set_text_size(theme.text)
        self.sweep.set_theme(theme)

    def _export_ranking(self) -> None:
        self.ranking_export_wanted.emit(self.ranking.result)

    def _export_sweep(self, as_figure: bool) -> None:
        self.sweep_export_wanted.emit(self.sweep.result, as_figure)
