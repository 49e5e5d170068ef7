"""The experiment that ranks every method."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QPlainTextEdit, QPushButton, QTableWidget, QTableWidgetItem

from ...core.classifiers.catalogue import CLASSIFIERS
from ...core.evaluation import report
from ...core.evaluation.protocol import plan
from ...core.evaluation.ranking import Ranking, contenders, rank
from ...core.figures.panels import with_recipe
from ...core.methods.recipes import classifier_choice
from ...core.scene.scene import Scene
from ..document import Document
from ..fields import TickList, named, plain_tip, row, text_label
from .studies import StudyPage


class RankingPage(StudyPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Run tests every method that applies, on the same fresh draws or folds.")
        self.ranking: Ranking | None = None
        self._own = ""
        self.classifiers = named(TickList(), "Classifiers to try", "Each is tried with every method")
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
        self.results.addWidget(row(self.use, hint))
        self.use.setFixedWidth(self.use.sizeHint().width() + 16)
        self.add_settings(text_label("Classifiers"), self.classifiers)
        self.receive(None)

    def follow(self) -> None:
        super().follow()
        if (own := self.document.scene.recipe.classifier.name) != self._own:
            kept = set(self.classifiers.ticked()) - {self._own}
            self.classifiers.show_values(
                {k.name: f"{k.name}: {k.title}" for k in CLASSIFIERS.values()}, {*kept, own}, 10
            )
            self._own = own

    def work(self, scene: Scene, protocol: dict[str, int]) -> Callable[[], Any]:
        own = scene.recipe.classifier
        choices = [own if name == own.name else classifier_choice(name) for name in self.classifiers.ticked()]
        return lambda: rank(scene, contenders(scene, choices), plan(scene, **protocol))

    def has_results(self) -> bool:
        return self.ranking is not None

    def receive(self, result: Ranking | None) -> None:
        self.ranking = result
        header, *rows = report.table(result) if result else [[]]
        verdict, *findings = report.findings(result) if result else [""]
        self.verdict.setText(verdict)
        self.findings.setPlainText("\n".join(findings))
        self.use.setEnabled(bool(result))
        self.table.setColumnCount(len(header))
        self.table.setRowCount(len(rows))
        self.table.setHorizontalHeaderLabels(header)
        if result:
            self.status.setText(" ".join(report.protocol_lines(result)))
            for number, (cells, entry) in enumerate(zip(rows, result.rows)):
                for column, text in enumerate(cells):
                    item = QTableWidgetItem(text)
                    side = Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft
                    item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
                    item.setToolTip(plain_tip(f"Recall. {report.recall_text(result.scene, entry.tally)}"))
                    self.table.setItem(number, column, item)
            self.table.selectRow([entry.standing for entry in result.rows].index("best"))

    def _use(self) -> None:
        if self.ranking and self.table.currentRow() >= 0:
            recipe = self.ranking.rows[self.table.currentRow()].recipe
            self.document.edit("Change the method", partial(with_recipe, recipe=recipe))
