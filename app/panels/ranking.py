"""The experiment that ranks every method."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QPlainTextEdit, QPushButton, QTableWidget, QTableWidgetItem

from ...core.display.panels import with_recipe
from ...core.evaluation import report
from ...core.evaluation.findings import recall_text, shown_rows
from ...core.evaluation.metric import RANKED_BY
from ...core.evaluation.protocol import plan
from ...core.evaluation.ranking import Ranking, contenders, rank
from ...core.fitting.lineup import Lineup, classifier_for
from ...core.models.classifiers.catalogue import CLASSIFIERS, is_given
from ...core.models.specification import Choice
from ...core.scene.recipes import specification_of, without_operating_point
from ...core.scene.scene import Scene
from ...core.scene.slide import RankingResult
from ...core.scene.structure import with_priors_of, without_view_classifiers
from ..document import Document
from ..fields import TickList, named, plain_tip, row, text_label
from ..forms import Form
from .studies import StudyPage, inputs_of


class RankingPage(StudyPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Run tests every method that applies, on the same fresh draws or folds.")
        self.ranking: Ranking | None = None
        self._own: str | None = ""  # the classifier that every view uses, if there is one
        self._overrides = False  # the ranking ran with the ticked classifiers in every view
        self.mixed = text_label("With none ticked, each view keeps its own.", "faint")
        self.classifiers = named(TickList(), "Classifiers to try", "Each is tried with every method")
        self.ranked_by = Form([RANKED_BY])
        self.table = named(QTableWidget(), "Ranking", "The methods, best first")
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.table.setTabKeyNavigation(False)
        self.table.setShowGrid(False)
        self.table.setAlternatingRowColors(True)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(24)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.horizontalHeader().setHighlightSections(False)
        self.table.activated.connect(self._use)
        self.verdict = text_label("", "strong")
        self.findings = named(QPlainTextEdit(), "Findings", "The findings, in words")
        self.findings.setReadOnly(True)
        self.findings.setTabChangesFocus(True)
        self.use = named(QPushButton("Use this method"), "Use this method", "Make the picked row the scene's method")
        self.use.clicked.connect(self._use)
        self.results.addWidget(self.verdict)
        self.results.addWidget(self.table, 3)
        self.results.addWidget(self.findings, 1)
        hint = text_label("Then take it away: File ▸ Copy as Python, or File ▸ Export ▸ Model.", "faint")
        self.taking = row(self.use, hint)
        self.results.addWidget(self.taking)
        self.use.setFixedWidth(self.use.sizeHint().width() + 16)
        self.add_settings(text_label("Classifiers"), self.classifiers, self.mixed, self.ranked_by)
        self.receive(None)

    def follow(self) -> None:
        super().follow()
        scene = self.document.scene
        own: str | None = scene.recipe.classifier.name
        if any(view.classifier for view in specification_of(scene, scene.recipe).views):
            own = None
        self.mixed.setVisible(own is None)
        if own != self._own:
            ticked = {*self.classifiers.ticked(), own} - {self._own}
            titles = {kind.name: f"{kind.name}: {kind.title}" for kind in CLASSIFIERS.values()}
            self.classifiers.show_values(titles, ticked, 10)
            self._own = own

    def _ticked(self, scene: Scene) -> list[Choice]:
        return [classifier_for(scene, name) for name in self.classifiers.ticked()]

    def lineup(self, scene: Scene) -> Lineup:
        return contenders(scene, self._ticked(scene))

    def work(self, scene: Scene, protocol: dict[str, int]) -> Callable[[], Any]:
        classifiers, metric = self._ticked(scene), self.ranked_by.values["metric"]
        self._overrides = not all(map(is_given, classifiers))
        return lambda: rank(*contenders(scene, classifiers), plan(scene, **protocol), metric=metric)

    def covers(self, scene: Scene) -> bool:
        if self.ranking and inputs_of(scene) == inputs_of(self.ranking.scene):
            return any(row.recipe in (scene.recipe, without_operating_point(scene.recipe)) for row in self.ranking.rows)
        return super().covers(scene)

    def has_results(self) -> bool:
        return self.ranking is not None

    def set_editing(self, editing: bool) -> None:
        super().set_editing(editing)
        for widget in (self.taking, self.findings):
            widget.setVisible(editing)

    def receive(self, result: Ranking | None) -> None:
        self.ranking = result
        self.use.setEnabled(bool(result))
        self.show_result(report.as_result(result) if result else None)
        if result:
            for number, entry in enumerate(shown_rows(result)):
                for cell in filter(None, (self.table.item(number, n) for n in range(self.table.columnCount()))):
                    cell.setToolTip(plain_tip(f"Recall. {recall_text(result.scene, entry.tally)}"))
            self.table.selectRow([entry.standing for entry in shown_rows(result)].index("best"))

    def show_result(self, result: RankingResult | None) -> None:
        self.result = result
        header, *rows = result.table if result else [()]
        self.verdict.setText(result.verdict if result else "")
        self.findings.setPlainText("\n".join(result.findings) if result else "")
        self.table.setColumnCount(len(header))
        self.table.setRowCount(len(rows))
        self.table.setHorizontalHeaderLabels(header)
        if result:
            self.status.setText(result.protocol)
        for number, cells in enumerate(rows):
            for column, text in enumerate(cells):
                item = QTableWidgetItem(text)
                side = Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft
                item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
                self.table.setItem(number, column, item)

    def _use(self) -> None:
        if self.ranking is None or self.table.currentRow() < 0:
            return
        recipe, ranked = shown_rows(self.ranking)[self.table.currentRow()].recipe, self.ranking.scene

        def change(scene: Scene) -> Scene:
            """To the model that was ranked, with its priors and its classifier in every view."""
            scene = with_priors_of(scene, ranked)
            return with_recipe(without_view_classifiers(scene) if self._overrides else scene, recipe)

        self.document.edit("Change the method", change)
